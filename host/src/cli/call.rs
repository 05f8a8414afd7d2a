//! `ivd-mcp call`

use super::sources::Files;
use crate::Host;
use crate::host::EventKind;
use crate::mcp::client::{self, ErrorReply};
use crate::sandbox::Message;
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use serde_json::{Map, Value};
use std::io::IsTerminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ivd-mcp call ivd__search_objects text=fatura scope=ALL --url erp.db
  ivd-mcp call ivd__describe_table table=CARI database=ERP --config ivd.toml")]
pub struct Args {
    /// The tool, such as ivd__describe_table or help_index
    tool: String,
    /// Its arguments
    #[arg(value_name = "KEY=VALUE")]
    arguments: Vec<String>,
    /// A database URL, or a running server's http:// endpoint
    #[arg(short, long)]
    url: Option<String>,
    /// Which endpoint of the config answers [default: the first]
    #[arg(long, value_name = "PATH")]
    endpoint: Option<String>,
    /// Which of its roles to be, where it has any
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    #[command(flatten)]
    files: Files,
}

pub async fn run(args: Args) -> Result<()> {
    let mut arguments = Map::new();
    for pair in &args.arguments {
        let (key, value) =
            pair.split_once('=').context("write each argument as key=value, such as table=CARI")?;
        arguments.insert(key.to_owned(), value.into());
    }
    let body = client::call_tool(&args.tool, &arguments.into());
    let is_remote = |url: &&String| url.starts_with("http://") || url.starts_with("https://");
    let lacks_scheme =
        |url: &String| !url.contains("://") && url.contains(':') && url.ends_with("/mcp");
    ensure!(!args.url.iter().any(lacks_scheme), "start a server's URL with http://");
    let reply = match args.url.as_ref().filter(is_remote) {
        Some(_) if args.role.is_some() => {
            bail!("a server gives the role of the token in IVD_MCP_TOKEN; leave out --role")
        }
        Some(url) => ask_server(url, body).await?,
        None => ask_component(&args, body).await?,
    };

    let result = match client::result_of(&reply).context("that is no MCP endpoint")? {
        Ok(result) => result,
        Err(ErrorReply { code: Some(code), message }) => bail!("{message} ({code})"),
        Err(ErrorReply { code: None, message }) => bail!("{message}"),
    };
    let text = client::text_in(&result).context("the reply has no text")?;
    // A person gets it indented, and a pipe gets the very bytes that an agent would.
    match serde_json::from_str::<Value>(text) {
        Ok(json) if std::io::stdout().is_terminal() => super::print(format_args!("{json:#}")),
        _ => super::print(text),
    }
}

async fn ask_component(args: &Args, body: Bytes) -> Result<Bytes> {
    let mut config = args.files.load(args.url.as_slice(), None)?;
    // Nobody else is waiting, and there is no second call to get what a slow load has found.
    config.limits.time = config.limits.time.max(std::time::Duration::from_secs(120));
    let records = config.databases.iter_mut().map(|record| &mut record.options);
    for options in records.chain(config.master.as_mut().map(|master| &mut master.options)) {
        options.max_wait = config.limits.time;
    }
    let progress = super::progress::spinner("Reading the catalog");
    let host = Host::start(config).await?;
    // Its author would take the earlier version's result for that of the new build.
    for plugin in host.plugins().plugins {
        let refusal = plugin.history.last().filter(|it| it.kind == EventKind::Refused);
        if let Some(reason) = refusal.and_then(|it| it.reason.as_ref()) {
            let name = &plugin.name;
            progress.suspend(|| {
                eprintln!("warning: the last version of the plugin {name} was refused: {reason}");
            });
        }
    }
    let state = host.state();
    let message = Message { body, ..Message::default() };
    let endpoint = state.chosen_endpoint(args.endpoint.as_deref())?;
    Ok(endpoint.for_role(args.role.as_deref())?.answer(&message, "call").await.into_body())
}

async fn ask_server(url: &str, body: Bytes) -> Result<Bytes> {
    let client = reqwest::Client::builder().timeout(std::time::Duration::from_secs(120)).build()?;
    let mut request = client.post(url).header("content-type", "application/json").body(body);
    if let Ok(token) = std::env::var("IVD_MCP_TOKEN") {
        request = request.bearer_auth(token);
    }
    let reply = async { request.send().await?.bytes().await };
    reply
        .await
        .map_err(reqwest::Error::without_url)
        .context("the server does not answer; check --url")
}
