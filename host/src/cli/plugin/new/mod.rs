//! `ivd-mcp plugin new`

mod templates;

use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use templates::Language;

/// The name goes inside a tool's, which has at most 64 characters.
const MAX_NAME_LENGTH: usize = 40;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ivd-mcp plugin new reports --lang rust
  ivd-mcp plugin new . --lang python --name reports")]
pub struct Args {
    /// The project's folder, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The language to write it in
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    lang: Language,
    /// The plugin's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let unwritable = || format!("cannot write a project to {}", args.folder.display());
    ensure_vacant(&args.folder).with_context(unwritable)?;
    let name = match &args.name {
        Some(name) => identifier(name)?,
        None => identifier(&folder_name(&args.folder).with_context(unwritable)?)?,
    };
    let template = args.lang.template();
    for (path, text) in template.files(&name) {
        write_new(&args.folder.join(path), &text).with_context(unwritable)?;
    }
    let steps = template.fill(
        "Wrote the plugin my_plugin, whose tools are in {{source}}. It needs {{needs}}.\n\n  \
         {{build}}\n  {{test}}\n  ivd-mcp call ivd__my_plugin_select table=order --config ivd.toml",
        &name,
    );
    crate::cli::print(format_args!("{steps}\n\nRun those in {}.", args.folder.display()))
}

/// A repository that was just made counts as empty.
fn ensure_vacant(folder: &Path) -> Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) if error.kind() == ErrorKind::NotADirectory => {
            bail!("a file is in the way; name a new or empty folder")
        }
        entries => entries?,
    };
    for entry in entries {
        let name = entry?.file_name();
        ensure!(
            name == ".git",
            "it is not empty, as it holds {}; name a new or empty folder",
            name.display()
        );
    }
    Ok(())
}

fn folder_name(folder: &Path) -> Result<String> {
    let name = match folder.file_name() {
        Some(name) => name.to_owned(),
        None => folder.canonicalize()?.file_name().unwrap_or_default().to_owned(),
    };
    Ok(name.to_string_lossy().into_owned())
}

/// The one spelling that suits a crate, an npm package, a file and a tool.
fn identifier(name: &str) -> Result<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    ensure!(
        name.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && name.chars().all(is_plain)
            && name.len() <= MAX_NAME_LENGTH,
        "{name:?} cannot be a plugin's name; give --name one that starts with a letter, and has \
         at most {MAX_NAME_LENGTH} ASCII letters, digits, `_` and `-`"
    );
    Ok(name.to_ascii_lowercase().replace('-', "_"))
}

fn write_new(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("it has no folder")?)?;
    Ok(crate::cli::write_new(path, text.as_bytes())?)
}
