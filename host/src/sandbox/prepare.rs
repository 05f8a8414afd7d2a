//! Runs a component's `prepare` once for each snapshot, and keeps its blobs.
//!
//! Every endpoint with that snapshot reads the same blobs. So `prepare` gets a store that holds
//! nothing of the endpoint which happened to ask first, nor of the time at which it did.

use super::budget::Budget;
use super::code::{Code, Linked};
use super::linker::linker;
use super::store::{Guest, Role};
use super::{Digest, Fault};
use crate::cache::{self, Key, Pending, Recipe};
use crate::config::limits::Limits;
use crate::own_thread;
use futures_util::FutureExt;
use ivd_catalog::{BlobTable, Blobs, Snapshot};
use ivd_wit::host::{OpenCatalog, PreparingPre, endpoint, query};
use std::sync::{Arc, Weak};
use std::time::Duration;
use wasmtime::Result;
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtxBuilder};

pub type Prepared = Pending<BlobTable, Fault>;

/// One component's `prepare`.
pub struct Preparer {
    digest: Digest,
    /// A component need not export `prepare`.
    export: Option<Linked<PreparingPre<Guest<Preparing>>>>,
}

impl Preparer {
    pub fn new(code: &Arc<Code>) -> Arc<Self> {
        let export = code.link(|compiled| {
            let linked = linker::<Preparing>(compiled.engine())?.instantiate_pre(compiled)?;
            Ok(PreparingPre::new(linked)?)
        });
        Arc::new(Self { digest: code.digest, export: export.ok() })
    }

    /// From memory or the disk, or else from a run that all callers share.
    pub fn blobs(self: &Arc<Self>, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        // Most plugins have no index, and must not wait their turn behind those that do.
        if self.export.is_none() {
            let none = Blobs::build(Vec::new()).map(Arc::new).map_err(|_| Indexing::lost());
            return std::future::ready(none).boxed().shared();
        }
        let indexing = Indexing {
            preparer: Arc::downgrade(self),
            digest: self.digest,
            database: catalog.database.clone(),
            shows_source: catalog.shows_source,
            limits: limits.clone(),
        };
        cache::derive(&catalog.snapshot, &indexing)
    }

    /// `database` is for the log.
    async fn run(
        self: Arc<Self>,
        catalog: OpenCatalog,
        database: String,
        limits: Limits,
    ) -> Result<Blobs, Fault> {
        let budget = Budget::for_prepare(&limits);
        let instance = async {
            let Some(export) = &self.export else { return Ok(Vec::new()) };
            let (catalog, limits, budget) = (&catalog, &limits, &budget);
            let run = export.run(limits.prepare_time, |ready| async move {
                let role = Preparing { shows_source: catalog.shows_source };
                let mut store = ready.store(role, limits, budget);
                let catalog = store.data_mut().table.push(catalog.clone());
                let catalog = catalog.map_err(wasmtime::Error::from)?;
                let instance = ready.exports.instantiate_async(&mut store).await?;
                Ok(instance.ivd_mcp_prepare().call_prepare(&mut store, catalog).await?)
            });
            run.await
        };
        let (start, component) = (std::time::Instant::now(), self.digest);
        let blobs = budget.enforce(instance).await.inspect_err(|fault| {
            tracing::error!(database, %component, fault = fault.label(), "indexing failed: the component {fault}");
        })?;
        let blobs = Blobs::build(blobs.into_iter().map(|blob| (blob.key, blob.bytes)).collect());
        let blobs = blobs.map_err(|_| Fault::Limit(budget.memory.1))?;
        let (bytes, ms) = (blobs.bytes().len(), start.elapsed().as_millis() as u64);
        tracing::info!(database, %component, bytes, ms, "indexed the catalog");
        Ok(blobs)
    }
}

/// A run of `prepare`, with all that it depends on beside its snapshot.
#[derive(Clone)]
struct Indexing {
    preparer: Weak<Preparer>,
    digest: Digest,
    database: String,
    shows_source: bool,
    limits: Limits,
}

impl Recipe for Indexing {
    type Output = BlobTable;
    type Error = Fault;

    fn key(&self) -> Key {
        Key::of(&[
            &self.digest.0[..],
            self.database().unwrap_or_default().as_bytes(),
            &[u8::from(self.shows_source)],
            &self.limits.prepare_time.as_millis().to_le_bytes(),
            &self.limits.prepare_memory.as_u64().to_le_bytes(),
        ])
    }

    async fn make(self, snapshot: Arc<Snapshot>) -> Result<Blobs, Fault> {
        let preparer = self.preparer.upgrade().ok_or_else(Self::lost)?;
        let database = self.database().unwrap_or_default().to_owned();
        let catalog =
            OpenCatalog { database, snapshot, stale: None, shows_source: self.shows_source };
        // On a busy worker, a guest that yields at each tick would get a hundredth of the time.
        let run = own_thread::run(preparer.run(catalog, self.database, self.limits));
        run.await.ok_or_else(Self::lost)?
    }

    fn lost() -> Fault {
        Fault::NoInstance("its thread has ended")
    }

    fn is_wanted(&self, failure: Option<&Fault>) -> bool {
        self.preparer.strong_count() > 0 && !matches!(failure, Some(Fault::NoInstance(_)))
    }

    /// The built-in component is not told the record's name, so that copies of a schema share one
    /// index. Any other may put the name in its blobs, which no other record's caller must see.
    fn database(&self) -> Option<&str> {
        (self.digest != Digest::of_built_in()).then_some(&self.database)
    }
}

/// Its imports answer as for an endpoint with no databases and no settings.
#[derive(Default)]
pub struct Preparing {
    /// The catalog tells the same, and blobs are not shared across it.
    shows_source: bool,
}

impl Role for Preparing {
    async fn open(&mut self, _: Option<&str>) -> Result<OpenCatalog, query::Error> {
        Err(query::Error::UnknownDatabase)
    }

    async fn blobs(&self, _: &OpenCatalog) -> Result<Result<Arc<Blobs>, String>> {
        wasmtime::bail!("`prepare` read its own blobs")
    }

    fn set_clocks(wasi: &mut WasiCtxBuilder) {
        wasi.wall_clock(StoppedClock).monotonic_clock(StoppedClock);
    }
}

impl query::Host for Guest<Preparing> {
    async fn database_names(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    async fn survey(&mut self) -> Result<Vec<query::Database>> {
        Ok(Vec::new())
    }
}

impl endpoint::Host for Guest<Preparing> {
    fn is_stdio(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn offers_tool(&mut self, _: String) -> Result<bool> {
        Ok(true)
    }

    fn instructions(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    fn structured_output(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn shows_source(&mut self) -> Result<bool> {
        Ok(self.role.shows_source)
    }

    fn help_topics(&mut self) -> Result<Vec<endpoint::HelpTopic>> {
        Ok(Vec::new())
    }

    fn log(&mut self, level: endpoint::Level, message: String) -> Result<()> {
        self.write_log(level, &message);
        Ok(())
    }
}

struct StoppedClock;

impl HostWallClock for StoppedClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

impl HostMonotonicClock for StoppedClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        0
    }
}
