//! PgBouncer, from Debian, in front of one PostgreSQL database.

use super::session::{Session, scratch_folder};
use super::{Database, ServedDatabase, feed, postgres};
use crate::install;
use crate::process::{Daemon, free_port};
use anyhow::Result;
use std::process::Command;

/// It pools by transaction, and has one connection to the server, which all clients share.
pub struct Pooled {
    port: u16,
    _process: Daemon,
    _sweeper: Session,
}

impl Pooled {
    /// Starts a pooler of the caller's own.
    pub fn start(database: &ServedDatabase) -> Result<Self> {
        let root = install::debian("pgbouncer", &["pgbouncer"])?;
        let ((folder, sweeper), port) = (scratch_folder()?, free_port()?);
        let (name, server_port) = (&database.name, database.server.port());
        let config = format!(
            "[databases]\npooled = host=127.0.0.1 port={server_port} dbname={name} user=postgres\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        );
        std::fs::write(folder.join("pgbouncer.ini"), config)?;
        let mut command = Command::new(root.join("usr/sbin/pgbouncer"));
        command.env("LD_LIBRARY_PATH", install::debian_libraries(&root));
        command.args(postgres::is_root()?.then_some("--user=nobody"));
        command.arg(folder.join("pgbouncer.ini"));
        let mut process = Daemon::start(&mut command, &folder.join("log"))?;
        process.wait_until(|log| log.contains("process up").then_some(()))?;
        Ok(Self { port, _process: process, _sweeper: sweeper })
    }
}

impl Database for Pooled {
    fn engine(&self) -> &'static str {
        postgres::BRAND.engine
    }

    fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/pooled", self.port)
    }

    fn execute(&self, script: &str) -> Result<String> {
        feed(&mut postgres::client(&postgres::programs()?, self.port, Some("pooled")), script)
    }
}
