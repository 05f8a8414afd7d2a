//! `ivd-mcp stdio`

use super::signals;
use super::sources::Sources;
use crate::Host;
use crate::stdio::View;
use anyhow::Result;
use std::io::IsTerminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Which endpoint of the config answers [default: the first]
    #[arg(long, value_name = "PATH")]
    endpoint: Option<String>,
    /// Which of its roles to be, where it has any
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let host = Host::start_warm(args.sources.load(None)?).await?;
    let path = host.state().chosen_endpoint(args.endpoint.as_deref())?.config().path.clone();
    let view = View { path, role: args.role };
    view.endpoint(&host)?;
    let stop = signals::until_stopped(&host)?;
    let _supervisor = host.supervise_files();
    host.state().warm();
    if std::io::stdin().is_terminal() {
        eprintln!("Waiting for MCP messages, one a line. To try a tool, use `ivd-mcp call`.");
    }
    // A client signals only once it has stopped waiting for replies.
    tokio::select! {
        outcome = crate::stdio::serve(host, view) => outcome,
        () = stop => Ok(()),
    }
}
