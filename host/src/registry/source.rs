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
    /// When `probed` was last right, where the shelf has yet to be told.
    unsaved: Option<(Shelf, SystemTime)>,
}

pub struct Revalidated {
    pub snapshot: Arc<Snapshot>,
    /// The time that went to waiting for a turn and to the disk, and so cost the database nothing.
    pub overhead: Duration,
    /// Whether [`Source::save_time`] has something to do.
    pub is_unsaved: bool,
}

impl Source {
    pub fn new(config: Arc<Database>, cache: Arc<Cache>) -> Self {
        let loader = Loader::new(Arc::clone(&config));
        let (meter, probed) = (Arc::default(), Weak::new());
        Self { config, loader, cache, meter, probed, saved: None, unsaved: None }
    }

    pub fn connected(&self) -> Arc<AtomicBool> {
        self.loader.connection().connected()
    }

    /// Whether the URL's file has come to name another database or login, so that the last
    /// snapshot is not even an old one of this.
    pub fn has_moved(&mut self) -> bool {
        self.loader.has_moved()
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
        self.unsaved = None;
        let last = last.filter(|last| self.probed.as_ptr() == Arc::as_ptr(last));
        if last.is_none() {
            self.loader.forget();
        }
        let outcome = self.probe_and_load(last);
        let mut revalidated = outcome.inspect_err(|error| self.note_refusal(error))?;
        let (start, revision) = (Instant::now(), self.loader.revision());
        match self.saved.filter(|(_, saved)| *saved == revision) {
            None => self.save(&self.shelf(), &revalidated.snapshot, began, true),
            Some((at, _)) if at.elapsed() < SAVE_INTERVAL => {}
            Some(_) => self.unsaved = Some((self.shelf(), began)),
        }
        revalidated.overhead += start.elapsed();
        Ok(Revalidated { is_unsaved: self.unsaved.is_some(), ..revalidated })
    }

    /// Writes down the time of a revalidation that found nothing new. No caller need wait for that.
    pub fn save_time(&mut self) {
        if let Some(((shelf, verified), snapshot)) = self.unsaved.take().zip(self.probed.upgrade())
        {
            self.save(&shelf, &snapshot, verified, false);
        }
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
            Ok(Revalidated { snapshot: last.ok_or_else(nothing)?, overhead, is_unsaved: false })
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
        Ok(Revalidated { snapshot, overhead: waited + built.elapsed(), is_unsaved: false })
    }

    fn save(&mut self, shelf: &Shelf, snapshot: &Snapshot, verified: SystemTime, is_new: bool) {
        let is_saved = shelf.save(snapshot, verified, is_new, || self.loader.save());
        self.saved = is_saved.then(|| (Instant::now(), self.loader.revision()));
    }

    fn note_refusal(&mut self, error: &DatabaseError) {
        if matches!(error, DatabaseError::Refused(_)) {
            self.shelf().withhold();
            (self.saved, self.unsaved) = (None, None);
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
