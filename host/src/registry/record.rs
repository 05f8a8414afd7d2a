//! One database: its last snapshot, and the revalidation that keeps that fresh.

use super::budget::{Budget, Holder, Holding};
use super::login::LoginCheck;
use super::meter::Meter;
use super::revalidation::{Attempt, BRIEF_WAIT, Revalidation, blocking};
use super::source::{Revalidated, Source};
use super::state::{Held, Opened, State, still_loading};
use crate::cache;
use crate::config::database::Database;
use ivd_catalog::Snapshot;
use ivd_databases::engines::{DatabaseError, Result};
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
    budget: Arc<Budget>,
    source: Mutex<Source>,
    connected: Arc<AtomicBool>,
    waiting: Semaphore,
    state: Mutex<State>,
    login: LoginCheck,
    pub meter: Arc<Meter>,
}

/// What a listing says of a database that has not failed.
pub enum Surveyed {
    Loaded(Opened),
    NotLoaded,
    NotTried,
}

impl Record {
    pub(super) fn new(config: Database, budget: &Arc<Budget>) -> Arc<Self> {
        let config = Arc::new(config);
        let source = Source::new(Arc::clone(&config), Arc::clone(&budget.cache));
        let record = Arc::new(Self {
            config,
            budget: Arc::clone(budget),
            connected: source.connected(),
            meter: Arc::clone(&source.meter),
            source: Mutex::new(source),
            waiting: Semaphore::new(MAX_WAITING),
            state: Mutex::default(),
            login: LoginCheck::default(),
        });
        budget.watch(Arc::<Self>::downgrade(&record));
        record
    }

    pub fn config(&self) -> &Database {
        &self.config
    }

    /// Whether its last login worked, though an idle connection may since have been closed.
    pub fn is_connected(&self) -> bool {
        self.connected.load(Ordering::Relaxed)
    }

    /// How long ago its snapshot was known to be right.
    pub fn snapshot_age(&self) -> Option<Duration> {
        self.state.lock().held.as_ref()?.age()
    }

    /// A fresh snapshot, or the last one after `max_wait`. With none to give, it waits until
    /// `deadline`.
    pub async fn open(self: &Arc<Self>, deadline: Instant) -> Result<Opened> {
        self.open_as(true, deadline).await
    }

    async fn open_as(self: &Arc<Self>, is_use: bool, deadline: Instant) -> Result<Opened> {
        let (arrived, options) = (Instant::now(), &self.config.options);
        loop {
            let running = {
                let mut state = self.state.lock();
                state.used = state.used.max(is_use.then_some(arrived));
                if state.holds(options, arrived) {
                    if is_use && state.last.as_ref().is_some_and(|it| it.is_due(options, arrived)) {
                        self.revalidate(&mut state);
                    }
                    return state.outcome(options);
                }
                self.revalidate(&mut state)
            };
            let _waiting = crate::telemetry::wait("catalog");
            // Counted from its start, so that a stuck revalidation does not stall every caller.
            let wait = deadline.min(running.started.min(arrived) + options.max_wait);
            if timeout_at(wait, running.done.clone()).await.is_err() {
                return self.stale_or_first(running, deadline).await;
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
        self.retry_if_down(pause).await?;
        self.open(deadline).await
    }

    async fn retry_if_down(self: &Arc<Self>, pause: Duration) -> Result<()> {
        let (arrived, options) = (Instant::now(), &self.config.options);
        loop {
            let (retry, wait, error) = {
                let mut state = self.state.lock();
                let (Some(last), Err(error)) = (&state.last, state.outcome(options)) else {
                    return Ok(());
                };
                let is_back = error.is_unconnected() && self.is_connected();
                let pause = if is_back { Duration::ZERO } else { pause };
                if last.began + pause >= arrived {
                    return Err(error);
                }
                let wait = if last.hung() { Duration::ZERO } else { BRIEF_WAIT };
                (self.revalidate(&mut state), wait, error)
            };
            if timeout_at(retry.started + wait, retry.done).await.is_err() {
                return if self.is_connected() { Ok(()) } else { Err(error) };
            }
        }
    }

    /// How it is doing. It begins no first load, and leaves no new connection open.
    pub(super) async fn survey(self: &Arc<Self>, deadline: Instant) -> Result<Surveyed> {
        let options = &self.config.options;
        let is_active = {
            let state = self.state.lock();
            let can_probe = state.has_connection || state.holds(options, Instant::now());
            state.running.is_some() || (state.held.is_some() && can_probe)
        };
        if is_active {
            self.retry_if_down(Duration::ZERO).await?;
            return match self.open_as(false, deadline).await {
                Err(error) if error == still_loading() && self.is_connected() => {
                    Ok(Surveyed::NotLoaded)
                }
                opened => opened.map(Surveyed::Loaded),
            };
        }
        let record = Arc::clone(self);
        let log_in = move || record.source.lock().ping();
        let login = self.login.run(log_in, &self.budget.logins, options, deadline).await;
        let mut state = self.state.lock();
        if let Some(Err(error @ DatabaseError::Refused(_))) = &login {
            state.note_failure(error);
        }
        match (login, state.stale(options)) {
            (Some(Err(error)), stale) if !options.serve_stale || stale.is_none() => Err(error),
            (_, Some(stale)) => Ok(Surveyed::Loaded(stale)),
            (None, None) => Ok(Surveyed::NotTried),
            (Some(_), None) => match state.failure() {
                Some(error @ DatabaseError::Query(_)) => Err(error.clone()),
                _ => Ok(Surveyed::NotLoaded),
            },
        }
    }

    /// Begins its first load, and does not wait for it.
    pub fn warm(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if state.last.is_none() {
            state.used = Some(Instant::now());
            self.revalidate(&mut state);
        }
    }

    /// Past `max_wait`. A caller for whom there is no last snapshot must wait on.
    async fn stale_or_first(&self, running: Revalidation, deadline: Instant) -> Result<Opened> {
        let (options, mut permit) = (&self.config.options, None);
        loop {
            {
                let mut state = self.state.lock();
                if let Some(held) = &mut state.held {
                    held.awaits_login &= !self.is_connected();
                }
                if let Some(stale) = state.stale(options) {
                    return Ok(stale);
                }
                permit = permit.or_else(|| self.waiting.try_acquire().ok());
                if permit.is_none() && !self.is_connected() {
                    return Err(state.failure().cloned().unwrap_or_else(silent));
                }
            }
            // One from the disk can serve as soon as the login is accepted.
            let look_again = deadline.min(Instant::now() + BRIEF_WAIT);
            if timeout_at(look_again, running.done.clone()).await.is_ok() {
                return self.state.lock().outcome(options);
            }
            if look_again == deadline {
                return Err(still_loading());
            }
        }
    }

    /// Joins the running revalidation, or starts one.
    fn revalidate(self: &Arc<Self>, state: &mut State) -> Revalidation {
        let start = || Revalidation::spawn(|started| Arc::clone(self).refresh(started));
        state.running.get_or_insert_with(start).clone()
    }

    async fn refresh(self: Arc<Self>, started: Instant) {
        let (is_first_load, record) = (self.snapshot().is_none(), Arc::clone(&self));
        let outcome = blocking(move || record.read()).await;
        let mut attempt = Attempt::ended(started, &outcome, is_first_load);
        if let Ok(Revalidated { snapshot, overhead, .. }) = &outcome {
            attempt = attempt.less(*overhead);
            // The last one serves until the new one has all that callers use of it.
            if let Some(last) = self.snapshot().filter(|last| !Arc::ptr_eq(last, snapshot)) {
                cache::follow(&last, snapshot, &self.config.name.as_str().into()).await;
            }
        }
        let is_unsaved = outcome.as_ref().is_ok_and(|it| it.is_unsaved);
        self.finish(attempt, outcome.map(|it| it.snapshot));
        if is_unsaved {
            tokio::task::spawn_blocking(move || self.source.lock().save_time());
        }
    }

    fn read(&self) -> Result<Revalidated> {
        let mut source = self.source.lock();
        if source.has_moved() {
            let mut state = self.state.lock();
            (state.held, state.last) = (None, None);
        }
        if self.snapshot().is_none()
            && let Some((snapshot, age)) = source.restore()
        {
            let verified = age.map(|age| (Instant::now(), age));
            self.state.lock().held = Some(Held { snapshot, verified, awaits_login: true });
        }
        source.revalidate(self.snapshot())
    }

    fn finish(&self, attempt: Attempt, outcome: Result<Arc<Snapshot>>) {
        let (database, verified) = (&self.config.name, Some((attempt.began, Duration::ZERO)));
        self.login.forget();
        let mut state = self.state.lock();
        let is_routine = state.has_connection && state.last.is_some();
        let failed_before = state.last.replace(attempt).and_then(|last| last.failure);
        (state.running, state.has_connection) = (None, self.is_connected());
        let replaced = match outcome {
            Ok(snapshot) => {
                if failed_before.is_some() {
                    tracing::info!(database, "the database answers again");
                }
                if !is_routine {
                    // Its callers may have waited so long that it would count as idle.
                    state.used = Some(Instant::now());
                }
                state.held.replace(Held { snapshot, verified, awaits_login: false })
            }
            Err(error) => {
                if failed_before.as_ref() != Some(&error) {
                    tracing::warn!(database, cause = error.text(), "cannot read the catalog");
                }
                state.note_failure(&error);
                None
            }
        };
        // Freeing a large snapshot takes too long to hold the lock for.
        drop(state);
        drop(replaced);
        if !is_routine {
            self.budget.has_grown();
        }
    }

    fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.state.lock().held.as_ref().map(|held| Arc::clone(&held.snapshot))
    }
}

impl Holder for Record {
    fn holding(&self) -> Holding {
        let state = self.state.lock();
        Holding {
            idle: state.used.map_or(Duration::MAX, |used| used.elapsed()),
            has_connection: state.has_connection,
            snapshot: state.held.as_ref().map(|held| Arc::clone(&held.snapshot)),
        }
    }

    fn close_connection(self: Arc<Self>) {
        let mut state = self.state.lock();
        if state.running.is_none() {
            state.has_connection = false;
            drop(state);
            // Saying goodbye to a server that hangs takes its whole timeout.
            tokio::task::spawn_blocking(move || self.source.lock().disconnect());
        }
    }

    fn drop_snapshot(&self) {
        // The disk may lose its copy, and then there would be nothing to serve in an outage.
        if self.config.options.serve_stale {
            return;
        }
        let Some(mut source) = self.source.try_lock() else { return };
        let mut state = self.state.lock();
        if state.running.is_none() {
            (state.held, state.last) = (None, None);
            drop(state);
            source.forget();
            tracing::debug!(database = self.config.name, "let go of the snapshot");
        }
    }
}

fn silent() -> DatabaseError {
    DatabaseError::Unreachable("it has not answered yet; try again soon".into())
}
