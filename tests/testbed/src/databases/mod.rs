//! Real databases: each new and empty, on a server that this process starts when first asked.

pub mod firebird;
pub mod mariadb;
pub mod mysql;
pub mod pgbouncer;
pub mod postgres;
mod server;
mod session;
pub mod sqlite;

use anyhow::Result;
pub use server::{Brand, Certificates, DatabaseServer, ServedDatabase};
pub use session::Session;
use std::io::{Seek, Write};
use std::process::Command;

/// One database, as its owner reaches it.
pub trait Database: Send + Sync {
    /// `sqlite`, `firebird`, `postgresql`, `mysql` or `mariadb`.
    fn engine(&self) -> &'static str;

    /// The URL to give to ivd-mcp.
    fn url(&self) -> String;

    /// Runs and commits a script with the engine's own client, and gives what that printed.
    /// The first statement that fails is an error.
    fn execute(&self, script: &str) -> Result<String>;

    /// The script that the engine's own tool writes of it, with the rows where that has them.
    fn dump(&self) -> Result<String> {
        anyhow::bail!("no tool dumps this {} database", self.engine())
    }
}

/// Runs a client with `script` as its input.
fn feed(client: &mut Command, script: &str) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    writeln!(input, "{script}")?;
    input.rewind()?;
    crate::process::output(client.stdin(input))
}
