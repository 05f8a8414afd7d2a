//! Follows the database that lists more records. While it is down, its last list stands.

use super::budget::Budget;
use super::listing::{Listing, without_urls};
use super::revalidation::{Attempt, BRIEF_WAIT, Revalidation, blocking};
use crate::config::master;
use ivd_databases::engines::{DatabaseError, Result, Version};
use ivd_databases::loader::LazyConnection;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};

pub struct Master {
    config: master::Master,
    budget: Arc<Budget>,
    /// With the digest of the rows that it last gave.
    connection: Mutex<(LazyConnection, Option<Version>)>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    listing: Arc<Listing>,
    last: Option<Attempt>,
    running: Option<Revalidation>,
}

/// How long a caller waits for what MASTER says now.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// It has its answer, unless MASTER has changed.
    Briefly,
    /// It has no answer without MASTER.
    Fully,
}

impl Master {
    /// `previous` lends its records, which stand until this one has been read.
    pub fn new(config: master::Master, previous: Option<&Self>, budget: Arc<Budget>) -> Arc<Self> {
        let previous = previous.filter(|previous| previous.config.url == config.url);
        let listing = previous.map(Self::last_listing).unwrap_or_default();
        Arc::new(Self {
            connection: Mutex::new((LazyConnection::new(config.target()), None)),
            state: Mutex::new(State { listing, ..State::default() }),
            config,
            budget,
        })
    }

    pub fn config(&self) -> &master::Master {
        &self.config
    }

    pub fn last_listing(&self) -> Arc<Listing> {
        Arc::clone(&self.state.lock().listing)
    }

    /// Why its last read failed.
    pub fn failure(&self) -> Option<DatabaseError> {
        self.state.lock().last.as_ref()?.failure.clone()
    }

    /// A fresh list, or the last one where MASTER is slower than `how_long` allows.
    pub async fn listing(self: &Arc<Self>, how_long: Wait) -> Arc<Listing> {
        let (arrived, options) = (Instant::now(), &self.config.options);
        loop {
            let (running, wait) = {
                let mut state = self.state.lock();
                let wait = match (&state.last, how_long) {
                    (Some(last), _) if last.holds(options, arrived) => break,
                    (Some(last), Wait::Briefly) if last.has_just_failed() => break,
                    (Some(last), Wait::Briefly) if last.hung() => Some(Duration::ZERO),
                    (_, Wait::Briefly) => Some(options.max_wait.min(BRIEF_WAIT)),
                    (Some(_), Wait::Fully) => Some(options.max_wait),
                    (None, Wait::Fully) => None,
                };
                (self.revalidate(&mut state), wait)
            };
            let Some(wait) = wait else {
                running.done.await;
                break;
            };
            // Counted from its start, so that a stuck read does not stall every caller.
            if timeout_at(running.started.min(arrived) + wait, running.done).await.is_err() {
                break;
            }
        }
        self.last_listing()
    }

    fn revalidate(self: &Arc<Self>, state: &mut State) -> Revalidation {
        let start = || {
            let (worker, master) = (Arc::clone(self), Arc::clone(self));
            Revalidation::spawn(|began| async move {
                master.finish(began, blocking(move || worker.read()).await);
            })
        };
        state.running.get_or_insert_with(start).clone()
    }

    /// A new list, if the rows have changed.
    fn read(&self) -> Result<Option<Listing>> {
        let (connection, seen) = &mut *self.connection.lock();
        let rows = connection.run(|connection, _| {
            // This is where SQLite notices that its file was replaced.
            connection.schema_version()?;
            connection.rows(&self.config.query).map_err(|error| match error {
                DatabaseError::Query(why) => {
                    DatabaseError::Query(format!("`query` fails: {}", without_urls(&why)))
                }
                other => other,
            })
        })?;
        let digest = Some(Version::of(&rows));
        if *seen == digest {
            return Ok(None);
        }
        let listing =
            Listing::new(&self.config, &rows, &self.last_listing().records, &self.budget)?;
        *seen = digest;
        Ok(Some(listing))
    }

    fn finish(&self, began: Instant, outcome: Result<Option<Listing>>) {
        let mut state = self.state.lock();
        let attempt = Attempt::ended(began, &outcome, state.last.is_none());
        let failed_before = state.last.replace(attempt).and_then(|last| last.failure);
        state.running = None;
        match outcome {
            Ok(Some(listing)) => {
                tracing::info!(records = listing.records.len(), "read the registry in MASTER");
                for row in listing.rejected.iter().filter(|it| !state.listing.rejected.contains(it))
                {
                    tracing::warn!(cause = row.why, "left out a row of MASTER");
                }
                state.listing = Arc::new(listing);
            }
            Ok(None) if failed_before.is_some() => tracing::info!("MASTER answers again"),
            Err(error) if failed_before.as_ref() != Some(&error) => {
                tracing::warn!(cause = error.text(), "cannot read the registry in MASTER");
            }
            _ => {}
        }
    }
}
