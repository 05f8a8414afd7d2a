//! Runs queries, and hands on their rows as they arrive.

use super::connect::connect;
use super::errors::code;
use super::server::Server;
use super::settings::Settings;
use crate::engines::remote::{self, Driver, GRACE};
use crate::engines::{Result, Rows, Target};
use ivd_catalog::model::Value;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn};
use std::borrow::Cow;
use std::str::FromStr;
use std::time::Duration;

const SYSTEM_SCHEMAS: &str = "'information_schema', 'mysql', 'performance_schema', 'sys'";

pub struct Session {
    connection: Conn,
    driver: Driver,
    pub server: Server,
    pub target: Target,
}

/// A row of text.
pub struct Row(mysql_async::Row);

impl Row {
    fn bytes(&self, at: usize) -> Option<&[u8]> {
        match self.0.as_ref(at)? {
            mysql_async::Value::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn get(&self, at: usize) -> Option<Cow<'_, str>> {
        self.bytes(at).map(String::from_utf8_lossy)
    }

    /// Empty for a null.
    pub fn text(&self, at: usize) -> Cow<'_, str> {
        self.get(at).unwrap_or_default()
    }

    /// Absent where it is empty, as a comment that nobody wrote is.
    pub fn filled(&self, at: usize) -> Option<String> {
        self.get(at).filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    pub fn number<T: FromStr>(&self, at: usize) -> Option<T> {
        self.get(at)?.parse().ok()
    }
}

impl Session {
    pub fn open(target: &Target) -> Result<Self> {
        let settings = Settings::read(&target.url).map_err(remote::bad_url)?;
        let connect_timeout = settings.connect_timeout.unwrap_or(target.connect_timeout);
        let driver = Driver::new(settings.address.clone())?;
        let connecting = connect(&settings, target.query_timeout);
        let (connection, server) = driver.run(("connect_timeout", connect_timeout), connecting)?;
        Ok(Self {
            connection,
            driver,
            server,
            target: Target { connect_timeout, ..target.clone() },
        })
    }

    /// Runs a statement that waits for nothing, so that a server that is slow to answer it is gone.
    pub fn show(&mut self, sql: &str, read: impl FnMut(&Row)) -> Result<()> {
        self.query(("connect_timeout", self.target.connect_timeout), sql, read)
    }

    /// Selects from a view of `information_schema`, whose column `schema` must be one that we load.
    /// That column comes first in each row.
    pub fn each(
        &mut self,
        view: &str,
        schema: &str,
        columns: &str,
        read: impl FnMut(&Row),
    ) -> Result<()> {
        self.each_where(view, schema, columns, "TRUE", read)
    }

    pub fn each_where(
        &mut self,
        view: &str,
        schema: &str,
        columns: &str,
        condition: &str,
        read: impl FnMut(&Row),
    ) -> Result<()> {
        let named = Some(&self.target.schemas[..]).filter(|named| !named.is_empty());
        let named = named.unwrap_or(self.server.database.as_slice());
        let named: Vec<_> = named.iter().map(|name| self.server.literal(name)).collect();
        // MariaDB keeps to one folder only for a plain `=`.
        let scope = match named.as_slice() {
            [] => format!("NOT IN ({SYSTEM_SCHEMAS})"),
            [only] => format!("= {only}"),
            several => format!("IN ({})", several.join(", ")),
        };
        let sql = format!(
            "SELECT {schema}, {columns} FROM information_schema.{view} \
             WHERE {schema} {scope} AND {condition}"
        );
        self.query(self.query_limit(), &sql, read)?;
        self.check_warnings()
    }

    /// A table that is locked or being altered is left out with only a warning.
    fn check_warnings(&mut self) -> Result<()> {
        let mut worst = Ok(());
        if self.connection.get_warnings() > 0 {
            self.query(self.query_limit(), "SHOW WARNINGS", |row| match row.number(1) {
                Some(code::LOCK_TIMEOUT | code::SKIPPED_FOR_DDL) => worst = Err(remote::locked()),
                Some(code::MARIADB_TOO_SLOW) => worst = Err(remote::too_slow()),
                _ => {}
            })?;
        }
        worst
    }

    fn query_limit(&self) -> (&'static str, Duration) {
        ("query_timeout", self.target.query_timeout.saturating_add(GRACE))
    }

    fn query(
        &mut self,
        limit: (&str, Duration),
        sql: &str,
        mut read: impl FnMut(&Row),
    ) -> Result<()> {
        self.driver.run(limit, async {
            let result = self.connection.query_iter(sql).await?;
            Ok(result.for_each_and_drop(|row| read(&Row(row))).await?)
        })
    }

    pub fn rows(&mut self, sql: &str) -> Result<Rows> {
        let limit = self.query_limit();
        // Preparing refuses a second statement, which could make the session writable.
        let columns = self.driver.run(limit, async {
            let statement = self.connection.prep(sql).await?;
            let columns = statement.columns();
            self.connection.close(statement).await?;
            Ok(columns)
        })?;
        if columns.is_empty() {
            return Err(remote::not_a_query());
        }
        let mut rows = Ok(Rows::new(columns.iter().map(|it| it.name_str().into()).collect()));
        self.query(limit, sql, |row| {
            let cells = columns.iter().enumerate().map(|(at, column)| value(row, at, column));
            if let Ok(Err(too_many)) = rows.as_mut().map(|rows| rows.push(cells.collect())) {
                rows = Err(too_many);
            }
        })?;
        rows
    }
}

fn value(row: &Row, at: usize, column: &Column) -> Option<Value> {
    let kind = column.column_type();
    Some(if kind == mysql_async::consts::ColumnType::MYSQL_TYPE_BIT {
        let number = row.bytes(at)?.iter().fold(0, |high, low| high << 8 | u64::from(*low));
        Value::Number(number.to_string())
    } else if kind.is_numeric_type() {
        remote::number(row.get(at)?.into())
    } else {
        Value::Text(row.get(at)?.into())
    })
}
