//! Runs the queries in `sql/`, each of which starts with `scope.sql`.

use super::Postgres;
use crate::engines::Result;
use futures_util::TryStreamExt;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSqlOwned, ToSql, Type};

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

/// An open transaction.
pub struct Session<'a> {
    pub link: &'a Postgres,
    /// Tables whose expressions are not asked for, since printing one waits for its table's lock.
    pub locked: &'a [u32],
}

impl Session<'_> {
    /// Gives each row to `read` as it arrives.
    pub fn each(&self, sql: &str, mut read: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let parameters: [(&(dyn ToSql + Sync), _); 2] =
            [(&self.link.target.schemas, Type::TEXT_ARRAY), (&self.locked, Type::OID_ARRAY)];
        self.link.run(async {
            let mut rows = std::pin::pin!(self.link.client.query_typed_raw(sql, parameters).await?);
            while let Some(row) = rows.try_next().await? {
                read(&row)?;
            }
            Ok(())
        })
    }

    pub fn map<T>(&self, sql: &str, mut read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, |row| read(row).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// The first column of each row.
    pub fn list<T: FromSqlOwned>(&self, sql: &str) -> Result<Vec<T>> {
        self.map(sql, |row| Ok(row.try_get(0)?))
    }
}
