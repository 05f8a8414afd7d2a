//! What a server has done and is doing, by the counters that it shows to any account.

use super::server::Server;
use super::session::Session;
use crate::engines::{Result, Version};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// The counters come first, so that a statement which they count and which has not ended still
/// shows in the variables.
const QUERIES: [&str; 2] = [
    "SHOW GLOBAL STATUS WHERE Variable_name LIKE 'Com%' \
     OR Variable_name LIKE 'Innodb_system_rows%ed' OR Variable_name IN ('Threads_running', \
     'Ongoing_anonymous_transaction_count', 'Slave_running', 'Slaves_connected', 'Slaves_running')",
    "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('event_scheduler', 'gtid_owned', \
     'gtid_slave_pos', 'innodb_read_only', 'slave_parallel_mode', 'slave_parallel_threads')",
];

/// The beginnings of counters' names, after `Com_`.
const DDL: [&str; 7] = ["alter", "create", "drop", "grant", "import", "rename", "revoke"];
const READING: [&str; 4] = ["admin", "select", "show", "stmt"];

/// A statement is counted as it starts, and in whichever database.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// Statements that could change the catalog.
    pub ddl: u64,
    /// Those that could change or commit a row.
    pub writes: u64,
    /// Rows written to MySQL 8's system tables, among which is its dictionary.
    pub system_rows: Option<u64>,
    /// The last transaction that MariaDB has replicated, in each stream. Nothing tells whether it
    /// is at work on the next.
    pub replicated: String,
    /// No other statement is running, but for such a one.
    pub is_quiet: bool,
    /// Another server writes its files, as on Aurora's replicas, so its counters say nothing.
    pub shares_storage: bool,
}

/// Counters and variables, by name.
#[derive(Default)]
struct Status(HashMap<String, String>);

impl Activity {
    pub fn read(session: &mut Session) -> Result<Self> {
        let mut status = Status::default();
        for sql in QUERIES {
            session.show(sql, |row| _ = status.0.insert(row.text(0).into(), row.text(1).into()))?;
        }
        let starts = |kind: &str, kinds: &[&str]| kinds.iter().any(|start| kind.starts_with(start));
        let is_ddl = |kind: &str| starts(kind, &DDL) && !kind.contains("temporary");
        // MySQL's replication is no running thread, but holds an identifier for each transaction.
        let is_replicating = !status.text("gtid_owned").is_empty()
            || status.number("Ongoing_anonymous_transaction_count") > 0;
        let running = status.number("Threads_running");
        Ok(Self {
            ddl: status.sum("Com_", is_ddl).unwrap_or(0),
            writes: status.sum("Com_", |kind| !starts(kind, &READING)).unwrap_or(0),
            system_rows: status.sum("Innodb", |_| !session.server.is_mariadb),
            replicated: status.text("gtid_slave_pos").to_owned(),
            is_quiet: running == status.idle_threads(&session.server) && !is_replicating,
            shares_storage: status.is_on("innodb_read_only"),
        })
    }

    /// There is none while a statement that has been counted may yet commit.
    pub fn data_version(&self) -> Option<Version> {
        let is_sure = self.is_quiet && !self.shares_storage;
        is_sure.then(|| Version::of(&(self.writes, &self.replicated)))
    }
}

impl Status {
    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn number(&self, name: &str) -> u64 {
        self.text(name).parse().unwrap_or(0)
    }

    fn is_on(&self, name: &str) -> bool {
        self.text(name) == "ON"
    }

    /// Of those with this prefix whose rest is wanted, if there are any.
    fn sum(&self, prefix: &str, is_wanted: impl Fn(&str) -> bool) -> Option<u64> {
        let names = self.0.keys().filter(|name| name.strip_prefix(prefix).is_some_and(&is_wanted));
        names.map(|name| self.number(name)).reduce(u64::wrapping_add)
    }

    /// `Threads_running` with nobody else at work. Too low a guess costs loads, and too high a
    /// one would hide a statement.
    fn idle_threads(&self, server: &Server) -> u64 {
        let counts_scheduler = server.is_at_least((8, 0, 0), Some((10, 3, 0)));
        let ours_and_scheduler = 1 + u64::from(counts_scheduler && self.is_on("event_scheduler"));
        if !server.is_mariadb {
            return ours_and_scheduler;
        }
        let (senders, appliers) = (self.number("Slaves_connected"), self.number("Slaves_running"));
        let receiver = u64::from(self.is_on("Slave_running"));
        let has_workers = appliers > 0 && self.text("slave_parallel_mode") != "none";
        let workers = if has_workers { self.number("slave_parallel_threads") } else { 0 };
        ours_and_scheduler + senders + receiver + appliers + workers
    }
}
