//! The registry as one endpoint sees it. A component has no other way to a database, so the pin
//! and the patterns hold whatever it asks.

use super::master::Wait;
use super::narrowing::Narrowing;
use super::record::Surveyed;
use super::revalidation::RETRY_INTERVAL;
use super::state::Opened;
use super::{Record, Registry};
use crate::cache;
use crate::config::endpoint::Endpoint;
use futures_util::future::join_all;
use ivd_catalog::names::same;
use ivd_databases::engines::DatabaseError;
use ivd_protocol::{NOT_LOADED, NOT_TRIED};
use ivd_wit::host::OpenCatalog;
use ivd_wit::host::query::Error as OpenError;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout};

/// When no record connects, the error gives the causes of this many.
const MAX_FAILURES_TOLD: usize = 5;

/// Records that are tried beside one that is slow to connect. Each costs a login and a load.
const MAX_TRIED_AHEAD: usize = 16;

pub struct Scope {
    pub registry: Arc<Registry>,
    endpoint: Arc<Endpoint>,
    narrowing: Option<Narrowing>,
}

impl Scope {
    pub fn new(registry: Arc<Registry>, endpoint: Arc<Endpoint>) -> Self {
        let narrowing = Narrowing::new(endpoint.visibilities());
        Self { registry, endpoint, narrowing }
    }

    /// In registry order. It waits for MASTER as [`Registry::records`] does.
    pub async fn records(&self) -> Vec<Arc<Record>> {
        match &self.endpoint.pin {
            Some(pin) => self.registry.find(pin).await.into_iter().collect(),
            None => self.registry.records().await.to_vec(),
        }
    }

    /// As [`Self::records`], but where it knows of any, it hardly waits for MASTER.
    pub async fn known_records(&self) -> Vec<Arc<Record>> {
        let registry = &self.registry;
        if self.endpoint.pin.is_some() || registry.known().is_empty() {
            return self.records().await;
        }
        registry.joined(&*registry.listing(Wait::Briefly).await)
    }

    /// Opens the named record; or else the default; or else the first that connects.
    pub async fn open(
        &self,
        name: Option<&str>,
        deadline: Instant,
    ) -> Result<OpenCatalog, OpenError> {
        let (name, pin) = (name.map(str::trim), self.endpoint.pin.as_deref());
        if name.zip(pin).is_some_and(|(name, pin)| !same(name, pin)) {
            return Err(OpenError::UnknownDatabase);
        }
        let Some(wanted) = name.or(pin).or(self.endpoint.default_database.as_deref()) else {
            return self.first_that_connects(deadline).await;
        };
        if let Some(record) = self.registry.find(wanted).await {
            return self.open_record(&record, deadline).await;
        }
        let trouble = match self.registry.last_listing().rejection(wanted) {
            Some(why) => Some(format!("Database {wanted} cannot be used: in MASTER, {why}.")),
            None => self.master_trouble(),
        };
        Err(match (trouble, name, pin) {
            (Some(trouble), ..) => OpenError::Unreachable(trouble),
            (None, Some(_), _) => OpenError::UnknownDatabase,
            (None, None, Some(_)) => OpenError::NoDatabase,
            (None, None, None) => OpenError::Unreachable(format!(
                "The default database {wanted} is not registered. Name another in `database`."
            )),
        })
    }

    /// Set where a record may be missing only because MASTER cannot be read.
    fn master_trouble(&self) -> Option<String> {
        let why = self.registry.master_failure()?;
        // The cause names MASTER's host and user, and a pinned endpoint shows no other database.
        let why = if self.endpoint.pin.is_some() { "the server's log has the cause" } else { &why };
        Some(format!("The registry of databases in MASTER cannot be read: {why}."))
    }

    pub async fn open_record(
        &self,
        record: &Arc<Record>,
        deadline: Instant,
    ) -> Result<OpenCatalog, OpenError> {
        self.show(record, record.open(deadline).await).await
    }

    /// As [`Self::open_record`], without waiting on one that is known to be down.
    pub async fn open_unless_down(
        &self,
        record: &Arc<Record>,
        deadline: Instant,
    ) -> Result<OpenCatalog, OpenError> {
        self.show(record, record.open_unless_down(Duration::ZERO, deadline).await).await
    }

    /// How each of `records` is doing. It loads none, unless there is only one: any call would.
    pub async fn survey(
        &self,
        records: &[Arc<Record>],
        deadline: Instant,
    ) -> Vec<Result<OpenCatalog, OpenError>> {
        if let [only] = records {
            return vec![self.open_unless_down(only, deadline).await];
        }
        join_all(records.iter().map(|record| self.survey_one(record, deadline))).await
    }

    async fn survey_one(
        &self,
        record: &Arc<Record>,
        deadline: Instant,
    ) -> Result<OpenCatalog, OpenError> {
        match record.survey(deadline).await {
            Ok(Surveyed::Loaded(opened)) => self.show(record, Ok(opened)).await,
            Ok(Surveyed::NotLoaded) => Err(OpenError::QueryFailed(NOT_LOADED.to_owned())),
            Ok(Surveyed::NotTried) => Err(OpenError::QueryFailed(NOT_TRIED.to_owned())),
            Err(error) => self.show(record, Err(error)).await,
        }
    }

    async fn first_that_connects(&self, deadline: Instant) -> Result<OpenCatalog, OpenError> {
        let (arrived, registry, mut failures) = (Instant::now(), &self.registry, Vec::new());
        if let Some(outcome) = self.first_of(&registry.configured, deadline, &mut failures).await {
            return outcome;
        }
        // Only now does the answer depend on MASTER.
        let how_long =
            if registry.last_listing().records.is_empty() { Wait::Fully } else { Wait::Briefly };
        let records = registry.joined(&*registry.listing(how_long).await);
        let listed = &records[registry.configured.len()..];
        if let Some(outcome) = self.first_of(listed, deadline, &mut failures).await {
            return outcome;
        }
        // All were down a moment ago. Unless that was this caller's own finding, try each
        // again and wait for it, in case one is just back.
        if !records.is_empty() && arrived.elapsed() < RETRY_INTERVAL {
            let retries = records.iter().map(|record| Box::pin(self.open_record(record, deadline)));
            if let Ok((catalog, _)) = futures_util::future::select_ok(retries).await {
                return Ok(catalog);
            }
        }
        if failures.len() > MAX_FAILURES_TOLD {
            let untold = failures.drain(MAX_FAILURES_TOLD..).len();
            failures.push(format!("Nor do {untold} more."));
        }
        failures.extend(self.master_trouble());
        Err(match failures.is_empty() {
            true => OpenError::NoDatabase,
            false => OpenError::Unreachable(failures.join(" ")),
        })
    }

    /// The outcome of the first of these that connects. The causes of the others go to `failures`.
    async fn first_of(
        &self,
        records: &[Arc<Record>],
        deadline: Instant,
        failures: &mut Vec<String>,
    ) -> Option<Result<OpenCatalog, OpenError>> {
        for (at, record) in records.iter().enumerate() {
            let mut attempt = std::pin::pin!(record.open_unless_down(RETRY_INTERVAL, deadline));
            let patience = record.config().options.max_wait.min(RETRY_INTERVAL);
            let opened = match timeout(patience, &mut attempt).await {
                Ok(opened) => opened,
                Err(_) => {
                    // Should this one be dead, the timeouts of the next ones run beside its own.
                    if !record.is_connected() {
                        records[at + 1..].iter().take(MAX_TRIED_AHEAD).for_each(Record::warm);
                    }
                    attempt.await
                }
            };
            let is_down =
                opened.as_ref().is_err_and(DatabaseError::is_unconnected) || !record.is_connected();
            match self.show(record, opened).await {
                Err(OpenError::Unreachable(why)) if is_down => failures.push(why),
                outcome => return Some(outcome),
            }
        }
        None
    }

    async fn show(
        &self,
        record: &Record,
        opened: Result<Opened, DatabaseError>,
    ) -> Result<OpenCatalog, OpenError> {
        let database = &record.config().name;
        let explain = |error| match error {
            DatabaseError::Unreachable(why) | DatabaseError::Refused(why) => {
                OpenError::Unreachable(format!("Database {database} does not connect: {why}."))
            }
            DatabaseError::Busy(why) => {
                OpenError::Unreachable(format!("Database {database} is not ready: {why}."))
            }
            DatabaseError::Query(why) => {
                OpenError::QueryFailed(format!("The catalog of {database} cannot be read: {why}."))
            }
        };
        let Opened { mut snapshot, stale } = opened.map_err(explain)?;
        if let Some(narrowing) = &self.narrowing {
            snapshot = cache::derive(&snapshot, narrowing).await.map_err(explain)?;
        }
        let shows_source = self.endpoint.show_source;
        Ok(OpenCatalog { database: database.clone(), snapshot, stale, shows_source })
    }
}
