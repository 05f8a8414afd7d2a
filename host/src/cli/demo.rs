//! `ivd-mcp demo`

use super::serve::{Listen, serve};
use super::sources::Files;
use anyhow::Result;
use std::path::PathBuf;

const SCHEMA: &str = include_str!("../../assets/demo.sql");
const CONFIG: &str = include_str!("../../assets/demo.toml");
/// The files that the config names.
const FILES: &[(&str, &str)] = &[
    ("annotations.toml", include_str!("../../assets/demo-annotations.toml")),
    ("queries.sql", include_str!("../../assets/demo-queries.sql")),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listen: Listen,
    /// A component to use in place of the built-in one
    #[arg(long, env = "IVD_MCP_COMPONENT", value_name = "FILE")]
    component: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("ivd-mcp-demo").tempdir()?;
    let script = format!("PRAGMA synchronous = OFF; BEGIN; {SCHEMA} COMMIT;");
    rusqlite::Connection::open(folder.path().join("demo.db"))?.execute_batch(&script)?;
    for (name, text) in FILES {
        std::fs::write(folder.path().join(name), text)?;
    }
    let config = folder.path().join("demo.toml");
    std::fs::write(&config, CONFIG)?;
    let files = Files { config: Some(config), component: args.component };
    serve(files.load(&[], args.listen.listen)?, |origin| super::print(welcome(origin))).await
}

fn welcome(origin: &str) -> String {
    format!(
        r#"The demo ERP is at {origin}/mcp

See what an agent sees:

  {origin}/mcp/console

Ask it:

  curl -s {origin}/mcp -d '{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"ivd__describe_table","arguments":{{"table":"FATURA"}}}}}}'

Or give this to an MCP client:

  {{"mcpServers": {{"ivd": {{"type": "http", "url": "{origin}/mcp"}}}}}}

Ctrl-C stops it.
"#
    )
}
