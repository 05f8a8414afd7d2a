//! PostgreSQL 12 and later. It reads `pg_catalog`, which needs no grant.

mod any_query;
mod changes;
mod connect;
mod digests;
mod keys;
mod native;
mod objects;
mod partitions;
mod probe;
mod row;
mod session;
mod settings;
mod type_system;
mod types;
mod verifier;

use super::remote::{self, Driver, GRACE};
use super::{Connection, Engine, Previous, Result, Rows, Stamps, Target, Version};
use connect::Connected;
use digests::Digests;
use encoding_rs::{Encoding, UTF_8};
use futures_util::TryStreamExt;
use ivd_catalog::{Catalog, Supplement};
use probe::Probe;
use row::Row;
use session::{Session, sql};
use settings::Settings;
use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};

pub const ENGINE: Engine = Engine {
    name: "postgresql",
    schemes: &["postgres", "postgresql", "pg", "pgsql", "psql", "postgis"],
    check_url: |url| Settings::read(url).map(|settings| settings.warnings),
    connect: |target| Ok(Box::new(Postgres::open(target)?)),
};

struct Postgres {
    client: Client,
    driver: Driver,
    target: Target,
    probe: Probe,
    /// Of text that is not UTF-8.
    charset: &'static Encoding,
    /// Starts a transaction. Nothing is set for longer, so a pooler may stand in between.
    begin: String,
    /// Of the server's present run, the database and the account.
    identity: Version,
    digests: Option<Digests>,
    /// The row estimates at the first probe. They change too often to be followed, but a snapshot
    /// on disk must not keep its own for ever.
    estimates: Option<Version>,
    /// The tables that the last load had to go round, since others had locked them.
    locked: Vec<u32>,
    /// Replaced when those locks change.
    epoch: Option<Version>,
}

impl Postgres {
    fn open(target: &Target) -> Result<Self> {
        let settings = Settings::read(&target.url).map_err(remote::bad_url)?;
        let connect_timeout = settings.connect_timeout.unwrap_or(target.connect_timeout);
        let (driver, Connected { client, probe, identity, has_no_charset }) =
            connect::connect(&settings, connect_timeout)?;
        Ok(Self {
            client,
            driver,
            target: Target { connect_timeout, ..target.clone() },
            probe,
            charset: settings.charset.as_deref().map_or(UTF_8, row::encoding),
            begin: session::begin(&settings, target.query_timeout, has_no_charset),
            identity,
            digests: None,
            estimates: None,
            locked: Vec::new(),
            epoch: None,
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
        self.transaction(session::SETUP, || work(&Session { link: self, locked, wanted: None }))
    }

    /// Gives each row to `read` as it arrives. The statement has no name, so none is left behind.
    fn each(
        &self,
        sql: &str,
        parameters: &[(&(dyn ToSql + Sync), Type)],
        mut read: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        self.run(async {
            let rows = self.client.query_typed_raw(sql, parameters.iter().cloned()).await?;
            let mut rows = std::pin::pin!(rows);
            while let Some(row) = rows.try_next().await? {
                read(&Row { row, charset: self.charset })?;
            }
            Ok(())
        })
    }

    fn commits(&self) -> Result<Version> {
        // It waits for nothing, so a server that is slow to answer it is gone.
        let limit = ("connect_timeout", self.target.connect_timeout);
        let commits = self.driver.run(limit, self.probe.commits(&self.client))?;
        Ok(Version::of(&(self.identity, commits)))
    }

    fn identify(&self) -> Result<Version> {
        self.run(self.probe.identity(&self.client))
    }

    fn locked_now(&self) -> Result<Vec<u32>> {
        self.on_catalog(&[], |session| session.list(sql!("locked")))
    }
}

impl Connection for Postgres {
    fn native_catalog(&mut self) -> Result<Catalog> {
        Ok(self.changed_catalog(None)?.0)
    }

    fn changed_catalog(&mut self, previous: Option<Previous<'_>>) -> Result<(Catalog, Stamps)> {
        let read = |session: &Session<'_>| native::read(session, previous);
        self.locked.clear();
        match self.on_catalog(&[], read) {
            // One long `TRUNCATE` or `VACUUM FULL` must not hide every other table.
            Err(error) if error == remote::locked() => {
                self.locked = self.locked_now()?;
                self.on_catalog(&self.locked, read)
            }
            outcome => outcome,
        }
    }

    fn was_hindered(&self) -> bool {
        !self.locked.is_empty()
    }

    fn supplement(&mut self, catalog: &Catalog) -> Result<Supplement> {
        self.on_catalog(&[], |session| {
            let mut supplement = Supplement::default();
            supplement.dependencies =
                session.map(sql!("owners"), |row| objects::owner(row, catalog))?;
            supplement.type_system = type_system::read(session)?;
            Ok(supplement)
        })
    }

    fn schema_version(&mut self) -> Result<Version> {
        let digests = Digests::read(self, self.digests)?;
        self.digests = Some(digests);
        if self.estimates.is_none() {
            let estimates = self.on_catalog(&[], |it| it.list::<String>(sql!("estimates")))?;
            self.estimates = Some(Version::of(&estimates));
        }
        if !self.locked.is_empty() && self.locked_now()? != self.locked {
            self.epoch = Some(Version::unique());
        }
        Ok(Version::of(&(digests.catalog, self.estimates, self.epoch)))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        self.commits().map(Some)
    }

    fn memory(&self) -> Option<String> {
        serde_json::to_string(&self.digests).ok()
    }

    fn recall(&mut self, memory: &str) {
        self.digests = serde_json::from_str(memory).unwrap_or_default();
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.transaction("", || any_query::fetch(self, sql))
    }
}
