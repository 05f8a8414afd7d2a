//! The log, on standard error.

use super::log_queue;
use std::io::IsTerminal;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

#[derive(clap::Args)]
#[group(id = "log")]
#[command(next_help_heading = "Log")]
pub struct Args {
    /// A level, or a filter such as `info,ivd_mcp::call=off`
    #[arg(
        long = "log",
        global = true,
        env = "IVD_MCP_LOG",
        value_name = "FILTER",
        id = "log-filter"
    )]
    filter: Option<String>,
    /// How lines are written
    #[arg(long, global = true, env = "IVD_MCP_LOG_FORMAT", value_enum, default_value_t = Format::Text)]
    log_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Other commands than servers print what they find, and log only what is off.
pub fn start(args: &Args, is_server: bool) {
    let default = if is_server { "warn,ivd_mcp=info" } else { "error" };
    let filter = EnvFilter::new(args.filter.as_deref().unwrap_or(default));
    let colour = std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let writer = match is_server {
        true => BoxMakeWriter::new(|| log_queue::Queue),
        false => BoxMakeWriter::new(std::io::stderr),
    };
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(writer)
        .log_internal_errors(false)
        .with_target(false);
    match args.log_format {
        Format::Text => log.with_ansi(colour).init(),
        Format::Json => log.json().flatten_event(true).init(),
    }
}
