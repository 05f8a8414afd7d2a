//! Runs a component's `prepare` once for each snapshot, and keeps its blobs.
//!
//! Every endpoint with that snapshot reads the same blobs. So `prepare` gets a store that holds
//! nothing of the endpoint which happened to ask first, nor of the time at which it did.

use super::budget::Budget;
use super::code::{Code, Linked};
use super::linker::linker;
use super::store::{Guest, Role};
use super::{Digest, Fault};
use crate::config::limits::Limits;
use crate::own_thread;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use ivd_catalog::{Blobs, Snapshot};
use ivd_wit::host::{OpenCatalog, PreparingPre, endpoint, query};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::Duration;
use wasmtime::Result;
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtxBuilder};

pub type Prepared = Shared<BoxFuture<'static, Result<Arc<Blobs>, Fault>>>;

/// What a run depends on beside its snapshot: whether source is shown, and its time and memory.
type Settings = (bool, Duration, u64);

/// One component's `prepare`, and what it has made.
pub struct Preparer {
    digest: Digest,
    /// A component need not export `prepare`.
    export: Option<Linked<PreparingPre<Guest<Preparing>>>>,
    cache: Mutex<Vec<(Weak<Snapshot>, Settings, Prepared)>>,
}

impl Preparer {
    pub fn new(code: &Arc<Code>) -> Arc<Self> {
        let export = code.link(|compiled| {
            let linked = linker::<Preparing>(compiled.engine())?.instantiate_pre(compiled)?;
            Ok(PreparingPre::new(linked)?)
        });
        Arc::new(Self { digest: code.digest, export: export.ok(), cache: Mutex::default() })
    }

    /// A failure is kept too, since a second run on the same snapshot would cost as much to fail.
    pub fn blobs(self: &Arc<Self>, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        let snapshot = Arc::downgrade(&catalog.snapshot);
        let settings = (catalog.shows_source, limits.prepare_time, limits.prepare_memory.as_u64());
        let mut cache = self.cache.lock();
        cache.retain(|(snapshot, _, prepared)| {
            snapshot.strong_count() > 0
                && !matches!(prepared.peek(), Some(Err(Fault::NoInstance(_))))
        });
        if let Some(known) = cache.iter().find(|it| it.0.ptr_eq(&snapshot) && it.1 == settings) {
            return known.2.clone();
        }
        let catalog = OpenCatalog { stale: None, ..catalog.clone() };
        // A task of its own, so that a caller who hangs up does not cancel it for the others. On a
        // busy worker, a guest that yields at each tick would get a hundredth of the time.
        let task = tokio::spawn(own_thread::run(Arc::clone(self).run(catalog, limits.clone())));
        let lost = Fault::NoInstance("its thread has ended");
        let prepared = task.map(|done| done.ok().flatten().unwrap_or(Err(lost))).boxed().shared();
        cache.push((snapshot, settings, prepared.clone()));
        prepared
    }

    async fn run(
        self: Arc<Self>,
        catalog: OpenCatalog,
        limits: Limits,
    ) -> Result<Arc<Blobs>, Fault> {
        let (budget, database) = (Budget::for_prepare(&limits), catalog.database.clone());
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
        Ok(Arc::new(blobs))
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
