//! Starts a transaction, and runs the queries in `sql/`, each of which starts with `scope.sql`.

use super::Postgres;
use super::row::{Cell, Row};
use super::settings::{SearchPath, Settings};
use crate::engines::Result;
use std::time::Duration;
use tokio_postgres::types::{ToSql, Type};

/// Long enough for a quick `ALTER` to commit, and well within the default `max_wait`.
const LOCK_TIMEOUT: Duration = Duration::from_millis(300);

/// The catalogs' statistics are stale just after a migration, and a nested loop chosen by them
/// would make the load quadratic. Starting workers takes longer than these queries do.
pub const SETUP: &str = "SET LOCAL enable_nestloop = off; SET LOCAL work_mem = '16MB'; \
                         SET LOCAL max_parallel_workers_per_gather = 0;";

macro_rules! sql {
    ($name:literal) => {
        concat!(include_str!("sql/scope.sql"), include_str!(concat!("sql/", $name, ".sql")))
    };
}
pub(super) use sql;

/// The statements that start a transaction, and set all that we need for it alone.
pub fn begin(settings: &Settings, query_timeout: Duration, has_no_charset: bool) -> String {
    let mut begin = format!(
        "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off; \
         SET LOCAL statement_timeout = {}; SET LOCAL lock_timeout = {};",
        query_timeout.as_millis().clamp(1, i32::MAX as u128),
        LOCK_TIMEOUT.as_millis()
    );
    if has_no_charset {
        // Or the server would refuse to send whatever is not UTF-8.
        begin += "SET LOCAL client_encoding = 'SQL_ASCII';";
    }
    if let Some(path) = &settings.search_path {
        begin += &format!("SELECT set_config('search_path', {}, true);", search_path(path));
    }
    begin
}

/// An expression that takes each name as it is written or in lower case, whichever exists.
fn search_path(path: &SearchPath) -> String {
    let literal = |text: &str| format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"));
    if path.names.contains('"') {
        return literal(&path.names);
    }
    let schemas = path.names.split(',').map(str::trim).map(|name| {
        let (written, folded) = (literal(name), literal(&name.to_ascii_lowercase()));
        let (first, second) = if path.is_literal { (written, folded) } else { (folded, written) };
        let existing = format!("SELECT nspname::text FROM pg_namespace WHERE nspname = {first}");
        format!("quote_ident(coalesce(({existing}), {second}))")
    });
    format!("pg_catalog.concat_ws(',', {})", schemas.collect::<Vec<_>>().join(", "))
}

/// An open transaction.
pub struct Session<'a> {
    pub link: &'a Postgres,
    /// Tables whose expressions are not asked for, since printing one waits for its table's lock.
    pub locked: &'a [u32],
    /// The tables whose parts are asked for. With none, all.
    pub wanted: Option<&'a [u32]>,
}

impl Session<'_> {
    /// Gives each row to `read` as it arrives.
    pub fn each(&self, sql: &str, read: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let parameters: [(&(dyn ToSql + Sync), _); 3] = [
            (&self.link.target.schemas, Type::TEXT_ARRAY),
            (&self.locked, Type::OID_ARRAY),
            (&self.wanted, Type::OID_ARRAY),
        ];
        self.link.each(sql, &parameters, read)
    }

    pub fn map<T>(&self, sql: &str, mut read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, |row| read(row).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// The first column of each row.
    pub fn list<T: Cell>(&self, sql: &str) -> Result<Vec<T>> {
        self.map(sql, |row| row.try_get(0))
    }
}
