//! `ivd-mcp plugin`

mod new;

use super::control::{Control, Target, passes};
use super::print;
use super::sources::Files;
use crate::swap::{Artifact, Purpose};
use crate::{Config, Host};
use anyhow::{Context, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
To sign a plugin, use `ivd-mcp component sign`.

Examples:
  ivd-mcp plugin new audit --lang rust
  ivd-mcp plugin check audit.wasm --url shop.db
  ivd-mcp plugin add audit.wasm --config ivd.toml
  ivd-mcp plugin rollback audit --config ivd.toml")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The server's TOML config
    #[arg(short, long, global = true, env = "IVD_MCP_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The --component that the server was started with, if any
    #[arg(long, global = true, env = "IVD_MCP_COMPONENT", value_name = "FILE")]
    component: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a project for a plugin, in Rust, JavaScript or Python
    New(new::Args),
    /// Verify, compile and try a plugin, and show its tools, with no change
    Check {
        #[command(flatten)]
        plugin: PluginFile,
        /// A database to try it on, beside those of the config
        #[arg(short, long)]
        url: Vec<String>,
    },
    /// Put a plugin in service, in place of any of that name, if it passes the check
    #[command(visible_alias = "swap")]
    Add(PluginFile),
    /// Take a plugin out of service
    Remove { name: String },
    /// Show the plugins, with their tools and their history
    #[command(visible_alias = "status")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Bring back a plugin's previous version, or one that was removed
    Rollback { name: String },
}

#[derive(clap::Args)]
struct PluginFile {
    file: PathBuf,
    /// What to call it [default: as the config calls this file, or else the file's own name]
    #[arg(long)]
    name: Option<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let files = Files { config: args.config, component: args.component };
    let control = || Control::new(files.load(&[], None)?);
    match args.command {
        Command::New(args) => new::run(&args),
        Command::Check { plugin, url } => {
            let config = files.load(&url, None)?;
            let (name, artifact) = plugin.read(&config)?;
            let host = Host::open(config, Purpose::Attach).await?;
            let target = Target::Plugin(name.clone());
            let options = target.options(Some(&artifact));
            print(passes(&target, &host.check_plugin(name, artifact.wasm.into(), options).await?))
        }
        Command::Add(plugin) => {
            let control = control()?;
            let (name, artifact) = plugin.read(&control.config)?;
            print(control.swap(artifact, &plugin.file, Target::Plugin(name)).await?)
        }
        Command::Remove { name } => print(control()?.remove_plugin(name).await?),
        Command::Rollback { name } => print(control()?.roll_back(Target::Plugin(name)).await?),
        Command::List { json } => match control()?.plugins().await? {
            list if json => print(serde_json::to_string_pretty(&list)?),
            list if list.plugins.is_empty() => print("There are no plugins."),
            list => list.plugins.iter().try_for_each(print),
        },
    }
}

impl PluginFile {
    /// Gives its name too.
    fn read(&self, config: &Config) -> Result<(String, Artifact)> {
        let artifact = Artifact::read(&self.file, config.limits.component_size.as_u64())
            .with_context(|| format!("cannot use the plugin {}", self.file.display()))?;
        let file = self.file.canonicalize()?;
        let is_this_file = |name: &&str| {
            let source = config.plugins.named(name, &config.limits).source;
            source.file().is_some_and(|it| it.canonicalize().is_ok_and(|it| it == file))
        };
        let declared = || config.plugins.declared_names().find(is_this_file);
        let name = self
            .name
            .as_deref()
            .or_else(declared)
            .or(self.file.file_stem().and_then(|it| it.to_str()));
        Ok((name.context("give it a name with --name")?.to_owned(), artifact))
    }
}
