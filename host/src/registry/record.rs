//! One database: its last snapshot, and the revalidation that keeps that fresh.

use super::revalidation::{Attempt, BRIEF_WAIT, Revalidation};
use super::snapshots::Snapshots;
use crate::config::database::Database;
use ivd_databases::engines::{DatabaseError, Result};
use ivd_databases::loader::{Loaded, Loader};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

/// Callers that may wait on for a connection past `max_wait`. Each holds one of its endpoint's
/// permits, which calls to other databases need too.
const MAX_WAITING: usize = 8;

pub struct Record {
    config: Arc<Database>,
    loader: Mutex<Loader>,
    connected: Arc<AtomicBool>,
    waiting: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With the time at which it was last known to be right.
    snapshot: Option<(Arc<Snapshots>, Instant)>,
    last: Option<Attempt>,
    /// However many callers wait, there is one.
    running: Option<Revalidation>,
}

impl State {
    fn failure(&self) -> Option<&DatabaseError> {
        self.last.as_ref()?.failure.as_ref()
    }
}

/// A snapshot to answer from.
pub struct Opened {
    pub snapshots: Arc<Snapshots>,
    /// Its age, where it could not be revalidated.
    pub stale: Option<Duration>,
}

impl Record {
    pub fn new(config: Database) -> Arc<Self> {
        let config = Arc::new(config);
        let loader = Loader::new(Arc::clone(&config));
        Arc::new(Self {
            config,
            connected: loader.connection().connected(),
            loader: Mutex::new(loader),
            waiting: Semaphore::new(MAX_WAITING),
            state: Mutex::default(),
        })
    }

    pub fn config(&self) -> &Database {
        &self.config
    }

    pub fn is_connected(&self) -> bool {
        self.connected.load(Ordering::Relaxed)
    }

    /// How long ago its snapshot was known to be right.
    pub fn snapshot_age(&self) -> Option<Duration> {
        self.state.lock().snapshot.as_ref().map(|(_, verified)| verified.elapsed())
    }

    /// A fresh snapshot, or the last one after `max_wait`. With none to give, it waits until
    /// `deadline`.
    pub async fn open(self: &Arc<Self>, deadline: Instant) -> Result<Opened> {
        let arrived = Instant::now();
        let max_wait = self.config.options.max_wait;
        loop {
            let running = {
                let mut state = self.state.lock();
                if state.last.as_ref().is_some_and(|it| it.holds(&self.config.options, arrived)) {
                    return self.outcome(&state);
                }
                self.revalidate(&mut state)
            };
            // Counted from its start, so that a stuck revalidation does not stall every caller.
            let wait = deadline.min(running.started.min(arrived) + max_wait);
            if timeout_at(wait, running.done.clone()).await.is_err() {
                if let Some(stale) = self.stale(&self.state.lock()) {
                    return Ok(stale);
                }
                self.wait_for_load(running, deadline).await?;
                return self.outcome(&self.state.lock());
            }
        }
    }

    /// As [`Self::open`], but one that is known to be down costs the caller next to nothing. It
    /// is not tried again within `pause` of its last try.
    pub async fn open_unless_down(
        self: &Arc<Self>,
        pause: Duration,
        deadline: Instant,
    ) -> Result<Opened> {
        let arrived = Instant::now();
        loop {
            let (retry, wait, error) = {
                let mut state = self.state.lock();
                let (Some(last), Err(error)) = (&state.last, self.outcome(&state)) else { break };
                let is_back = error.is_unconnected() && self.is_connected();
                let pause = if is_back { Duration::ZERO } else { pause };
                if last.began + pause >= arrived {
                    return Err(error);
                }
                let wait = if last.hung() { Duration::ZERO } else { BRIEF_WAIT };
                (self.revalidate(&mut state), wait, error)
            };
            if timeout_at(retry.started + wait, retry.done).await.is_err() {
                if !self.is_connected() {
                    return Err(error);
                }
                break;
            }
        }
        self.open(deadline).await
    }

    /// Begins its first load, and does not wait for it.
    pub fn warm(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if state.last.is_none() {
            self.revalidate(&mut state);
        }
    }

    fn outcome(&self, state: &State) -> Result<Opened> {
        match (state.failure(), &state.snapshot) {
            (Some(error), _) => self.stale(state).ok_or_else(|| error.clone()),
            (_, Some((snapshots, _))) => {
                Ok(Opened { snapshots: Arc::clone(snapshots), stale: None })
            }
            (_, None) => Err(still_loading()),
        }
    }

    /// The last snapshot, unless the database is known to have failed and the operator wants that told.
    fn stale(&self, state: &State) -> Option<Opened> {
        let (snapshots, verified) = state.snapshot.as_ref()?;
        let has_failed = !matches!(state.failure(), None | Some(DatabaseError::Busy(_)));
        (!has_failed || self.config.options.serve_stale)
            .then(|| Opened { snapshots: Arc::clone(snapshots), stale: Some(verified.elapsed()) })
    }

    /// Waits on past `max_wait`, as a caller with no snapshot must.
    async fn wait_for_load(&self, running: Revalidation, deadline: Instant) -> Result<()> {
        let permit = self.waiting.try_acquire();
        if permit.is_err() && !self.is_connected() {
            let known = self.state.lock().failure().cloned();
            let silent =
                || DatabaseError::Unreachable("it has not answered yet; try again soon".into());
            return Err(known.unwrap_or_else(silent));
        }
        timeout_at(deadline, running.done).await.map_err(|_| still_loading())
    }

    /// Joins the running revalidation, or starts one.
    fn revalidate(self: &Arc<Self>, state: &mut State) -> Revalidation {
        let start = || {
            let (worker, record) = (Arc::clone(self), Arc::clone(self));
            Revalidation::start(
                move || worker.loader.lock().revalidate(),
                move |started, outcome| record.finish(started, outcome),
            )
        };
        state.running.get_or_insert_with(start).clone()
    }

    fn finish(&self, started: Instant, outcome: Result<Option<Loaded>>) {
        let (database, took) = (&self.config.name, started.elapsed());
        let mut state = self.state.lock();
        let attempt = Attempt::ended(started, &outcome, state.snapshot.is_none());
        let failed_before = state.last.replace(attempt).and_then(|last| last.failure);
        state.running = None;
        match outcome {
            Ok(loaded) => {
                let kept = state.snapshot.take().map(|(snapshots, _)| snapshots);
                let snapshots = loaded.map(|loaded| announce(database, loaded, took)).or(kept);
                state.snapshot = snapshots.map(|snapshots| (snapshots, started));
                if failed_before.is_some() {
                    tracing::info!(database, "the database answers again");
                }
            }
            Err(error) if failed_before.as_ref() != Some(&error) => {
                tracing::warn!(database, cause = error.text(), "cannot read the catalog");
            }
            Err(_) => {}
        }
    }
}

fn announce(database: &str, loaded: Loaded, took: Duration) -> Arc<Snapshots> {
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
    Arc::new(Snapshots::new(loaded.snapshot))
}

fn still_loading() -> DatabaseError {
    DatabaseError::Busy("it is still connecting or loading; try again in a few seconds".to_owned())
}
