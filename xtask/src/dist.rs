//! `cargo xtask dist`: the release archive for this platform.

use anyhow::{Context, Result};
use ivd_testbed::process::{self, cargo, output};
use ivd_testbed::{envoy, workspace};
use sha2::{Digest, Sha256};
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The manual and what it links to, as git's patterns.
const FROM_CHECKOUT: &[&str] = &[
    "LICENSE-*",
    "README.md",
    "CONTRIBUTING.md",
    "docs",
    "examples",
    "wit/mcp",
    "wit/deps",
    "wit/world.wit",
];

/// Files that the program writes itself, and the arguments that make it.
const FROM_PROGRAM: &[(&str, &[&str])] = &[
    ("ivd.schema.json", &["schema"]),
    ("completions/ivd-mcp.bash", &["completions", "bash"]),
    ("completions/ivd-mcp.fish", &["completions", "fish"]),
    ("completions/_ivd-mcp", &["completions", "zsh"]),
    ("completions/_ivd-mcp.ps1", &["completions", "powershell"]),
];

#[derive(clap::Args)]
pub struct Options {
    /// Pack this binary and the Envoy module beside it, and build none
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let program = format!("ivd-mcp{EXE_SUFFIX}");
    let binary = match &options.binary {
        Some(binary) => std::path::absolute(binary)?,
        None => {
            process::run(cargo().args(["build", "--release", "--locked"]))?;
            workspace().join("target/release").join(&program)
        }
    };
    let title = output(Command::new(&binary).arg("--version"))?;
    let version = title.trim().strip_prefix("ivd-mcp ").context("that binary is not ivd-mcp")?;
    let name = format!("ivd-mcp-{version}-{ARCH}-{OS}");

    let stage = tempfile::tempdir()?;
    let folder = stage.path().join(&name);
    fs::copy(&binary, place(&folder, &program)?)?;
    // Envoy loads modules on no other system that we test.
    if cfg!(target_os = "linux") {
        let module = binary.with_file_name(envoy::MODULE);
        fs::copy(&module, folder.join(envoy::MODULE))
            .with_context(|| format!("no {}; `cargo build` makes it too", module.display()))?;
    }
    for (file, arguments) in FROM_PROGRAM {
        fs::write(place(&folder, file)?, output(Command::new(&binary).args(*arguments))?)?;
    }
    fs::write(folder.join("THIRD-PARTY.txt"), crate::notices::collect()?)?;
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--"]).args(FROM_CHECKOUT).current_dir(workspace());
    for file in output(&mut git)?.split_terminator('\0') {
        // Unlike `fs::copy`, it keeps a link to a folder.
        let mut copy = Command::new("cp");
        process::run(copy.arg("-RP").arg(workspace().join(file)).arg(place(&folder, file)?))?;
    }

    let (dist, file) = (workspace().join("target/dist"), format!("{name}.tar.gz"));
    let archive = place(&dist, &file)?;
    let mut tar = Command::new("tar");
    process::run(tar.arg("-czf").arg(&archive).arg(&name).current_dir(stage.path()))?;
    let digest = hex::encode(Sha256::digest(fs::read(&archive)?));
    // The line that `sha256sum --check` reads.
    fs::write(dist.join(format!("{file}.sha256")), format!("{digest}  {file}\n"))?;
    println!("{}", archive.display());
    Ok(())
}

/// The path of `file` in `folder`, with the folders above it made.
fn place(folder: &Path, file: &str) -> Result<PathBuf> {
    let path = folder.join(file);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(path)
}
