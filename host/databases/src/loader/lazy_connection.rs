//! A connection that is opened when needed, and again after the server has dropped it.

use crate::LOG;
use crate::engines::{Connection, DatabaseError, Result, Target};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub struct LazyConnection {
    target: Target,
    connection: Option<Box<dyn Connection>>,
    /// How many it has opened.
    opened: u64,
    connected: Arc<AtomicBool>,
}

impl LazyConnection {
    pub fn new(target: Target) -> Self {
        for warning in &target.url.warnings {
            tracing::warn!(target: LOG, url = %target.url, "the URL {warning}");
        }
        Self { target, connection: None, opened: 0, connected: Arc::default() }
    }

    /// Tells other threads whether there is a connection.
    pub fn connected(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.connected)
    }

    /// Runs `work` with the connection and its number. No error holds the password.
    pub fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut dyn Connection, u64) -> Result<T>,
    ) -> Result<T> {
        let (was_open, start) = (self.connection.is_some(), Instant::now());
        let mut outcome = self.attempt(&mut work);
        // An old connection fails after a restart of the server, which says nothing of a new one.
        // After a timeout, though, callers have waited long enough for the news.
        if was_open && self.connection.is_none() && start.elapsed() < self.target.connect_timeout {
            outcome = self.attempt(&mut work);
        }
        outcome.map_err(|error| error.map_text(|text| self.target.url.redact(text)))
    }

    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection, u64) -> Result<T>,
    ) -> Result<T> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                self.opened += 1;
                (self.target.url.engine.connect)(&self.target)?
            }
        };
        self.connected.store(true, Ordering::Relaxed);
        let outcome = work(connection.as_mut(), self.opened);
        match outcome {
            Err(DatabaseError::Unreachable(_)) => self.connected.store(false, Ordering::Relaxed),
            _ => self.connection = Some(connection),
        }
        outcome
    }
}
