//! `ivd-mcp component`

mod keys;

use super::control::{self, Control, passes};
use super::print;
use super::sources::Files;
use crate::swap::{Artifact, BUILT_IN, Purpose, write_atomically};
use crate::{Config, Host};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ivd-mcp component check tools.wasm --config ivd.toml
  ivd-mcp component swap tools.wasm --config ivd.toml
  ivd-mcp component rollback --config ivd.toml")]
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
    /// Write the built-in component to a file
    Export { file: PathBuf },
    /// Verify, compile and try a component, and show how its tools differ, with no swap
    Check {
        file: PathBuf,
        /// A database to try it on, beside those of the config
        #[arg(short, long)]
        url: Vec<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Put a component in service, if it passes the check
    Swap {
        file: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Bring back the previous component
    Rollback(Target),
    /// Show the components in service, and their history
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a component's signature to FILE.minisig
    Sign(keys::Sign),
    /// Make a pair of keys to sign with
    Keygen(keys::Generate),
}

#[derive(clap::Args)]
struct Target {
    /// An endpoint with a component of its own [default: those that share one]
    #[arg(long, value_name = "PATH")]
    endpoint: Option<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let files = Files { config: args.config, component: args.component };
    match args.command {
        Command::Export { file } => export(&file),
        Command::Check { file, url, target } => {
            let config = files.load(&url, None)?;
            let artifact = read(&file, &config)?;
            let (host, target) = (Host::open(config, Purpose::Attach).await?, target.slot());
            let options = target.options(Some(&artifact));
            print(passes(&target, &host.check(artifact.wasm.into(), options).await?))
        }
        Command::Swap { file, target } => {
            let control = Control::new(files.load(&[], None)?)?;
            let artifact = read(&file, &control.config)?;
            print(control.swap(artifact, &file, target.slot()).await?)
        }
        Command::Rollback(target) => {
            print(Control::new(files.load(&[], None)?)?.roll_back(target.slot()).await?)
        }
        Command::Status { json } => {
            let status = Control { config: files.load(&[], None)? }.status().await?;
            match json {
                true => print(serde_json::to_string_pretty(&status)?),
                false => status.components.iter().try_for_each(print),
            }
        }
        Command::Sign(sign) => sign.run(),
        Command::Keygen(generate) => generate.run(),
    }
}

fn export(file: &Path) -> Result<()> {
    // A pipe or a device, such as /dev/stdout, cannot be replaced.
    match file.symlink_metadata() {
        Ok(existing) if !existing.is_file() => std::fs::write(file, BUILT_IN)
            .with_context(|| format!("cannot write {}", file.display())),
        _ => write_atomically(file, BUILT_IN),
    }
}

fn read(file: &Path, config: &Config) -> Result<Artifact> {
    Artifact::read(file, config.limits.component_size.as_u64())
        .with_context(|| format!("cannot use the component {}", file.display()))
}

impl Target {
    fn slot(self) -> control::Target {
        control::Target::Component(self.endpoint)
    }
}
