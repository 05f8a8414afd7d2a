//! A connection that is opened when needed, and again after the server has dropped it.

use crate::LOG;
use crate::engines::{Connection, DatabaseUrl, Result, Target, Version};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub struct LazyConnection {
    target: Target,
    /// With an id that no other has.
    connection: Option<(Box<dyn Connection>, Version)>,
    /// What the last connection's probes knew.
    memory: Option<String>,
    /// Why the files that the URL is made from are of no use now.
    url_problem: Option<String>,
    has_moved: bool,
    connected: Arc<AtomicBool>,
}

impl LazyConnection {
    pub fn new(target: Target) -> Self {
        for warning in &target.url.warnings {
            tracing::warn!(target: LOG, url = %target.url, "the URL {warning}");
        }
        Self {
            target,
            connection: None,
            memory: None,
            url_problem: None,
            has_moved: false,
            connected: Arc::default(),
        }
    }

    /// As its files last had it.
    pub fn url(&self) -> &DatabaseUrl {
        &self.target.url
    }

    /// Tells other threads whether it connected when it last tried.
    pub fn connected(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.connected)
    }

    /// Runs `work` with the connection and its id. No error holds the password.
    pub fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut dyn Connection, Version) -> Result<T>,
    ) -> Result<T> {
        self.follow_url();
        let (was_open, start) = (self.connection.is_some(), Instant::now());
        let mut outcome = self.attempt(&mut work);
        // An old connection fails after a restart of the server, which says nothing of a new one.
        // After a timeout, though, callers have waited long enough for the news.
        if was_open && self.connection.is_none() && start.elapsed() < self.target.connect_timeout {
            outcome = self.attempt(&mut work);
        }
        outcome.map_err(|error| error.map_text(|text| self.target.url.redact(text)))
    }

    /// Logs in, and leaves no new connection open. No error holds the password.
    pub fn ping(&mut self) -> Result<()> {
        self.follow_url();
        let outcome = (self.target.url.engine.connect)(&self.target).and_then(|mut it| it.check());
        let is_connected = !outcome.as_ref().is_err_and(|error| error.is_unconnected());
        self.connected.store(is_connected, Ordering::Relaxed);
        outcome.map_err(|error| error.map_text(|text| self.target.url.redact(text)))
    }

    /// The next connection's probes go on where this one's stopped.
    pub fn close(&mut self) {
        if let Some((connection, _)) = self.connection.take() {
            self.memory = connection.memory();
        }
    }

    pub(super) fn memory(&self) -> Option<String> {
        self.connection.as_ref().map_or_else(|| self.memory.clone(), |(it, _)| it.memory())
    }

    pub(super) fn recall(&mut self, memory: Option<String>) {
        (self.connection, self.memory) = (None, memory);
    }

    pub(super) fn has_moved(&mut self) -> bool {
        self.follow_url();
        std::mem::take(&mut self.has_moved)
    }

    /// Reads the URL's files again. A new password waits for the next login, since a file often
    /// gets it before the server does.
    fn follow_url(&mut self) {
        match self.target.url.read_again() {
            Some(Ok(url)) => {
                self.url_problem = None;
                if url != self.target.url {
                    tracing::info!(target: LOG, %url, "the URL's file has changed");
                    if url.identity() != self.target.url.identity() {
                        self.recall(None);
                        self.connected.store(false, Ordering::Relaxed);
                        self.has_moved = true;
                    }
                    self.target.url = url;
                }
            }
            Some(Err(why)) if self.url_problem.as_ref() != Some(&why) => {
                let url = &self.target.url;
                tracing::warn!(target: LOG, %url, "keeping the last URL, as the new one {why}");
                self.url_problem = Some(why);
            }
            _ => {}
        }
    }

    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection, Version) -> Result<T>,
    ) -> Result<T> {
        let opened = self.connection.take().map_or_else(|| self.open(), Ok);
        self.connected.store(opened.is_ok(), Ordering::Relaxed);
        let (mut connection, id) = opened?;
        let outcome = work(connection.as_mut(), id);
        self.connection = Some((connection, id));
        if outcome.as_ref().is_err_and(|error| error.is_unconnected()) {
            self.connected.store(false, Ordering::Relaxed);
            self.close();
        }
        outcome
    }

    fn open(&mut self) -> Result<(Box<dyn Connection>, Version)> {
        let mut connection = (self.target.url.engine.connect)(&self.target)?;
        if let Some(memory) = self.memory.take() {
            connection.recall(&memory);
        }
        Ok((connection, Version::unique()))
    }
}
