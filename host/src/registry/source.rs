//! Where a record's snapshots come from: the disk and the database. All of it blocks.

use super::meter::Meter;
use crate::cache::{Cache, Shelf};
use crate::config::database::Database;
use ivd_catalog::Snapshot;
use ivd_databases::engines::{DatabaseError, Result};
use ivd_databases::loader::{Loaded, Loader};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};
use tokio::runtime::Handle;

/// The time of a revalidation that found nothing new is written down at most this often.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

pub struct Source {
    config: Arc<Database>,
    loader: Loader,
    cache: Arc<Cache>,
    pub meter: Arc<Meter>,
    /// The snapshot that the loader's probes speak of.
    probed: Weak<Snapshot>,
    /// When the shelf was last written, and with which revision of the loader.
    saved: Option<(Instant, u64)>,
}

pub struct Revalidated {
    pub snapshot: Arc<Snapshot>,
    /// The time that went to waiting for a turn and to the disk, and so cost the database nothing.
    pub overhead: Duration,
}

impl Source {
    pub fn new(config: Arc<Database>, cache: Arc<Cache>) -> Self {
        let loader = Loader::new(Arc::clone(&config));
        Self { config, loader, cache, meter: Arc::default(), probed: Weak::new(), saved: None }
    }

    pub fn connected(&self) -> Arc<AtomicBool> {
        self.loader.connection().connected()
    }

    /// The last snapshot on disk, with its age unless it is withheld or the clock was set back.
    pub fn restore(&mut self) -> Option<(Arc<Snapshot>, Option<Duration>)> {
        let saved = self.shelf().restore()?;
        let can_probe = saved.probe_state.is_some_and(|state| self.loader.restore(&state));
        self.probed = if can_probe { Arc::downgrade(&saved.snapshot) } else { Weak::new() };
        self.saved = None;
        let (database, tables) = (&self.config.name, saved.snapshot.table_count());
        tracing::info!(database, tables, "found a snapshot on disk");
        Some((saved.snapshot, saved.verified.and_then(|at| at.elapsed().ok())))
    }

    /// Gives `last` if that is still right, and else a new snapshot.
    pub fn revalidate(&mut self, last: Option<Arc<Snapshot>>) -> Result<Revalidated> {
        let began = SystemTime::now();
        let last = last.filter(|last| self.probed.as_ptr() == Arc::as_ptr(last));
        if last.is_none() {
            self.loader.forget();
        }
        let outcome = self.probe_and_load(last);
        let mut revalidated = outcome.inspect_err(|error| self.note_refusal(error))?;
        let start = Instant::now();
        self.save(&revalidated.snapshot, began);
        revalidated.overhead += start.elapsed();
        Ok(revalidated)
    }

    /// Logs in, and reads nothing.
    pub fn ping(&mut self) -> Result<()> {
        self.loader.ping().inspect_err(|error| self.note_refusal(error))
    }

    pub fn disconnect(&mut self) {
        self.loader.disconnect();
    }

    /// Lets go of what served to revalidate the last snapshot.
    pub fn forget(&mut self) {
        self.loader.forget();
        self.probed = Weak::new();
    }

    /// A URL that is read from a file may have come to name another database, or another login.
    fn shelf(&self) -> Shelf {
        let now =
            Database { url: self.loader.connection().url().clone(), ..(*self.config).clone() };
        Shelf::new(Arc::clone(&self.cache), &now.identity())
    }

    fn probe_and_load(&mut self, last: Option<Arc<Snapshot>>) -> Result<Revalidated> {
        let start = Instant::now();
        let unchanged = |last: Option<Arc<Snapshot>>, overhead| {
            let nothing = || DatabaseError::Busy("its catalog was not loaded; try again".into());
            Ok(Revalidated { snapshot: last.ok_or_else(nothing)?, overhead })
        };
        let change = self.meter.probes.run(&self.config.name, || self.loader.probe())?;
        let Some(change) = change else { return unchanged(last, Duration::ZERO) };

        let queued = Instant::now();
        let _turn = Handle::current().block_on(self.cache.turns().take());
        let waited = queued.elapsed();
        let load = || self.loader.load(change, last.as_ref().map(|last| &***last));
        let loaded = self.meter.loads.run(&self.config.name, load)?;
        let Some(loaded) = loaded else { return unchanged(last, waited) };
        announce(&self.config.name, &loaded, start.elapsed() - waited);

        let built = Instant::now();
        self.probed = Weak::new();
        let snapshot = self.cache.share(loaded.snapshot);
        (self.probed, self.saved) = (Arc::downgrade(&snapshot), None);
        Ok(Revalidated { snapshot, overhead: waited + built.elapsed() })
    }

    fn save(&mut self, snapshot: &Snapshot, verified: SystemTime) {
        let revision = self.loader.revision();
        let current = self.saved.filter(|(_, saved)| *saved == revision);
        if current.is_some_and(|(at, _)| at.elapsed() < SAVE_INTERVAL) {
            return;
        }
        let is_saved =
            self.shelf().save(snapshot, verified, current.is_none(), || self.loader.save());
        self.saved = is_saved.then(|| (Instant::now(), revision));
    }

    fn note_refusal(&mut self, error: &DatabaseError) {
        if matches!(error, DatabaseError::Refused(_)) {
            self.shelf().withhold();
            self.saved = None;
        }
    }
}

fn announce(database: &str, loaded: &Loaded, took: Duration) {
    let (tables, columns) = (loaded.snapshot.table_count(), loaded.snapshot.column_count());
    tracing::info!(database, tables, columns, ms = took.as_millis() as u64, "loaded the catalog");
    if let Some(first) = loaded.warnings.first() {
        let count = loaded.warnings.len();
        tracing::warn!(database, count, first, "parts were skipped; `ivd-mcp check` lists them");
    }
    if let Some(first) = loaded.annotation_problems.first() {
        let count = loaded.annotation_problems.len();
        tracing::warn!(
            database,
            count,
            first,
            "annotations have problems; `ivd-mcp check` lists them"
        );
    }
}
