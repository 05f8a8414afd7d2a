//! What a record knows of its database at one moment, and what a caller gets of that.

use super::revalidation::{Attempt, Revalidation};
use crate::config::database::Options;
use ivd_catalog::Snapshot;
use ivd_databases::engines::{DatabaseError, Result};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

#[derive(Default)]
pub struct State {
    pub held: Option<Held>,
    pub last: Option<Attempt>,
    /// However many callers wait, there is one.
    pub running: Option<Revalidation>,
    /// When a call last asked for it. A listing does not count.
    pub used: Option<Instant>,
    pub has_connection: bool,
}

pub struct Held {
    pub snapshot: Arc<Snapshot>,
    /// A moment, and how long before it the snapshot was last known to be right. With none, it
    /// serves nobody until it is revalidated.
    pub verified: Option<(Instant, Duration)>,
    /// It is from the disk, and the database has yet to say whether this login may see it.
    pub awaits_login: bool,
}

/// A snapshot to answer from.
pub struct Opened {
    pub snapshot: Arc<Snapshot>,
    /// Its age, where it could not be revalidated.
    pub stale: Option<Duration>,
}

impl Held {
    pub fn age(&self) -> Option<Duration> {
        self.verified.map(|(moment, before)| moment.elapsed() + before)
    }

    pub fn as_stale(&self) -> Option<Opened> {
        Some(Opened { snapshot: Arc::clone(&self.snapshot), stale: Some(self.age()?) })
    }
}

impl State {
    pub fn failure(&self) -> Option<&DatabaseError> {
        self.last.as_ref()?.failure.as_ref()
    }

    /// Whether the last revalidation still speaks for a caller who came at `arrived`.
    pub fn holds(&self, options: &Options, arrived: Instant) -> bool {
        self.last.as_ref().is_some_and(|last| last.holds(options, arrived))
    }

    /// What the last revalidation came to.
    pub fn outcome(&self, options: &Options) -> Result<Opened> {
        match (self.failure(), &self.held) {
            (Some(error), _) => self.stale(options).ok_or_else(|| error.clone()),
            (None, Some(held)) if self.last.is_some() => {
                Ok(Opened { snapshot: Arc::clone(&held.snapshot), stale: None })
            }
            (None, _) => Err(still_loading()),
        }
    }

    /// The last snapshot, unless the database is known to have failed and the operator wants that
    /// told.
    pub fn stale(&self, options: &Options) -> Option<Opened> {
        let held = self.held.as_ref().filter(|held| !held.awaits_login)?;
        let has_failed = !matches!(self.failure(), None | Some(DatabaseError::Busy(_)));
        held.as_stale().filter(|_| !has_failed || options.serve_stale)
    }

    /// A refused login gets nothing, not even later, when the database no longer answers at all.
    pub fn note_failure(&mut self, error: &DatabaseError) {
        if let Some(held) = &mut self.held {
            held.awaits_login = false;
            held.verified.take_if(|_| matches!(error, DatabaseError::Refused(_)));
        }
    }
}

pub fn still_loading() -> DatabaseError {
    DatabaseError::Busy("it is still connecting or loading; try again in a few seconds".to_owned())
}
