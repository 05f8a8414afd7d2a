//! The command line: a file for each command.

mod annotate;
mod call;
mod check;
mod component;
mod control;
mod demo;
pub mod embedded;
mod init;
mod log;
mod log_queue;
pub mod memory;
mod pack;
mod plugin;
mod progress;
mod serve;
mod signals;
mod sources;
mod stdio;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

/// Gives AI agents a database's catalog over MCP, and cannot read a row.
#[derive(Parser)]
#[command(name = "ivd-mcp", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: log::Args,
}

const EXAMPLES: &str = "\
Examples:
  ivd-mcp demo
  ivd-mcp serve shop.db postgres://reader@localhost/erp
  ivd-mcp serve --config ivd.toml
  ivd-mcp call ivd__describe_table table=customer --url shop.db";

#[derive(Subcommand)]
enum Command {
    /// Serve a small Turkish ERP, with no set-up
    Demo(demo::Args),
    /// Write a commented config for some databases
    Init(init::Args),
    /// Serve MCP over HTTP
    Serve(serve::Args),
    /// Serve MCP on standard input and output (also spelled -MCP)
    Stdio(stdio::Args),
    /// Call one tool, and print its result
    Call(call::Args),
    /// Connect to every database, and say what was found and what is missing
    Check(check::Args),
    /// Write a data dictionary to fill in, with the references to confirm
    Annotate(annotate::Args),
    /// Write one component that holds the catalogs, for any WASI-HTTP runtime
    Pack(pack::Args),
    /// Export, check, sign, swap or roll back the tool logic
    Component(component::Args),
    /// Write, check, add, remove, list or roll back plugins
    Plugin(plugin::Args),
    /// Print the JSON Schema of the config
    #[command(after_help = "Example:\n  ivd-mcp schema > ivd.schema.json")]
    Schema,
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(ivd-mcp completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Netsim's spelling, which no argument parser would take for one word.
    if let Some(first) = arguments.get_mut(1).filter(|first| first.eq_ignore_ascii_case("-MCP")) {
        *first = "stdio".into();
    }
    let cli = Cli::parse_from(arguments);
    let is_server = matches!(cli.command, Command::Demo(_) | Command::Serve(_) | Command::Stdio(_));
    log::start(&cli.log, is_server);
    let outcome = run(cli.command);
    log_queue::drain();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    let answers_calls = matches!(
        command,
        Command::Demo(_) | Command::Serve(_) | Command::Stdio(_) | Command::Call(_)
    );
    // Dropped after the runtime, so that it sends the spans of the last calls too.
    let _telemetry = answers_calls.then(crate::Telemetry::from_env).transpose()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Demo(args) => demo::run(args).await,
            Command::Init(args) => init::run(&args).await,
            Command::Serve(args) => serve::run(args).await,
            Command::Stdio(args) => stdio::run(args).await,
            Command::Call(args) => call::run(args).await,
            Command::Check(args) => check::run(args).await,
            Command::Annotate(args) => annotate::run(args).await,
            Command::Pack(args) => pack::run(args).await,
            Command::Component(args) => component::run(args).await,
            Command::Plugin(args) => plugin::run(args).await,
            Command::Schema => print(format_args!("{:#}", crate::Config::schema())),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "ivd-mcp", &mut script);
                print(String::from_utf8_lossy(&script))
            }
        }
    });
    // A thread that waits on a silent database must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// Prints a result. A reader that has left, as `head` does, is no error.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Never replaces a file. Half of one would stand in the way of the next try.
fn write_new(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let written = std::fs::File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| _ = std::fs::remove_file(path))
}
