//! PostgreSQL 12 and later. It reads `pg_catalog`, which needs no grant.

mod connect;
mod native;
mod objects;
mod session;
mod settings;
mod types;
mod verifier;

use super::remote::{self, Driver, GRACE};
use super::{Connection, Engine, Result, Rows, Target, Version};
use futures_util::TryStreamExt;
use ivd_catalog::model::Value;
use ivd_catalog::{Catalog, Supplement};
use session::{Session, sql};
use settings::Settings;
use std::time::{Duration, Instant};
use tokio_postgres::types::Type;
use tokio_postgres::{Client, SimpleQueryMessage};

pub const ENGINE: Engine = Engine {
    name: "postgresql",
    schemes: &["postgres", "postgresql", "pg"],
    check_url: |url| Settings::read(url).map(drop),
    connect: |target| Ok(Box::new(Postgres::open(target)?)),
};

/// Long enough for a quick `ALTER` to commit, and well within the default `max_wait`.
const LOCK_TIMEOUT: Duration = Duration::from_millis(300);

struct Postgres {
    client: Client,
    driver: Driver,
    target: Target,
    /// Starts a transaction. Nothing is set for longer, so a pooler may stand in between.
    begin: String,
    /// The catalog's digest, and the commits that it was taken after.
    digest: Option<(Version, Version)>,
    /// The tables that the last load had to go round, since others had locked them.
    locked: Vec<u32>,
    /// Since when equal digests have meant equal catalogs.
    epoch: Instant,
}

impl Postgres {
    fn open(target: &Target) -> Result<Self> {
        let settings = Settings::read(&target.url).map_err(remote::bad_url)?;
        let connect_timeout = settings.connect_timeout.unwrap_or(target.connect_timeout);
        let driver = Driver::new(settings.address.clone())?;
        let client =
            driver.run(("connect_timeout", connect_timeout), connect::connect(&settings))?;
        let mut begin = format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off; \
             SET LOCAL statement_timeout = {}; SET LOCAL lock_timeout = {};",
            target.query_timeout.as_millis().clamp(1, i32::MAX as u128),
            LOCK_TIMEOUT.as_millis()
        );
        if let Some(path) = &settings.search_path {
            let path = path.replace('\\', r"\\").replace('\'', "''");
            begin += &format!("SELECT set_config('search_path', E'{path}', true);");
        }
        let target = Target { connect_timeout, ..target.clone() };
        Ok(Self {
            client,
            driver,
            target,
            begin,
            digest: None,
            locked: Vec::new(),
            epoch: Instant::now(),
        })
    }

    fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.driver.run(("query_timeout", self.target.query_timeout.saturating_add(GRACE)), work)
    }

    /// Runs `work` in a read-only transaction, which is never committed.
    fn transaction<T>(&self, setup: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let execute = |sql: &str| self.run(async { Ok(self.client.batch_execute(sql).await?) });
        let outcome = execute(&format!("{}{setup}", self.begin)).and_then(|()| work());
        if !matches!(outcome, Err(super::DatabaseError::Unreachable(_))) {
            execute("ROLLBACK")?;
        }
        outcome
    }

    /// Runs queries on the catalog, which keep away from the `locked` tables.
    fn on_catalog<T>(
        &self,
        locked: &[u32],
        work: impl FnOnce(&Session<'_>) -> Result<T>,
    ) -> Result<T> {
        self.transaction(session::SETUP, || work(&Session { link: self, locked }))
    }

    /// Changes with each commit that wrote anything, anywhere on the server.
    fn commits(&self) -> Result<Version> {
        // It waits for nothing, so a server that is slow to answer it is gone.
        self.driver.run(("connect_timeout", self.target.connect_timeout), async {
            let sql = "SELECT pg_catalog.txid_current_snapshot()::text";
            Ok(Version::of(&self.client.query_typed_one(sql, &[]).await?.try_get::<_, &str>(0)?))
        })
    }

    fn locked_now(&self) -> Result<Vec<u32>> {
        self.on_catalog(&[], |session| session.list(sql!("locked")))
    }

    async fn fetch(&self, sql: &str) -> Result<Rows> {
        // Preparing refuses a second statement, which could end the read-only transaction.
        let statement = self.client.prepare(sql).await?;
        let columns = statement.columns();
        if columns.is_empty() {
            return Err(remote::not_a_query());
        }
        let mut rows = Rows::new(columns.iter().map(|it| it.name().to_owned()).collect());
        // As text, which every type has.
        let mut messages = std::pin::pin!(self.client.simple_query_raw(sql).await?);
        while let Some(message) = messages.try_next().await? {
            if let SimpleQueryMessage::Row(row) = message {
                let cells = columns.iter().enumerate().map(|(at, column)| {
                    Ok(row.try_get(at)?.map(|text| value(text, column.type_())))
                });
                rows.push(cells.collect::<Result<_>>()?)?;
            }
        }
        Ok(rows)
    }
}

impl Connection for Postgres {
    fn native_catalog(&mut self) -> Result<Catalog> {
        self.locked.clear();
        match self.on_catalog(&[], native::read) {
            // One long `TRUNCATE` or `VACUUM FULL` must not hide every other table.
            Err(error) if error == remote::locked() => {
                self.locked = self.locked_now()?;
                self.on_catalog(&self.locked, native::read)
            }
            outcome => outcome,
        }
    }

    fn supplement(&mut self, catalog: &Catalog) -> Result<Supplement> {
        self.on_catalog(&[], |session| {
            let mut supplement = Supplement::default();
            supplement.dependencies =
                session.map(sql!("owners"), |row| objects::owner(row, catalog))?;
            Ok(supplement)
        })
    }

    fn schema_version(&mut self) -> Result<Version> {
        let commits = self.commits()?;
        let digest = match self.digest {
            Some((known, digest)) if known == commits => digest,
            _ => Version::of(&self.on_catalog(&[], |it| it.list::<String>(sql!("digest")))?),
        };
        self.digest = Some((commits, digest));
        if !self.locked.is_empty() && self.locked_now()? != self.locked {
            self.epoch = Instant::now();
        }
        Ok(Version::of(&(digest, self.epoch)))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        self.commits().map(Some)
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.transaction("", || self.run(self.fetch(sql)))
    }
}

fn value(text: &str, data_type: &Type) -> Value {
    match *data_type {
        Type::BOOL => Value::Boolean(text == "t"),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::OID => Value::Number(text.to_owned()),
        Type::NUMERIC | Type::FLOAT4 | Type::FLOAT8 => remote::number(text.to_owned()),
        _ => Value::Text(text.to_owned()),
    }
}
