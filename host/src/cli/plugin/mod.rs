//! `ivd-mcp plugin`

mod new;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a project for a plugin, in Rust, JavaScript or Python
    New(new::Args),
}

pub async fn run(args: Args) -> Result<()> {
    match args.command {
        Command::New(args) => new::run(&args),
    }
}
