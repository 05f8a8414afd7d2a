//! Tells whether something was down at any point of a call.

use anyhow::Result;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The count is odd while it is down.
#[derive(Default)]
pub struct Downtime(AtomicU64);

impl Downtime {
    /// It is down for as long as `outage` runs.
    pub fn during(&self, outage: impl FnOnce() -> Result<()>) -> Result<()> {
        self.0.fetch_add(1, SeqCst);
        outage()?;
        self.0.fetch_add(1, SeqCst);
        Ok(())
    }

    pub fn is_on(&self) -> bool {
        self.0.load(SeqCst) % 2 == 1
    }

    /// Runs something whose failure is excused only if it was down at some point of that.
    pub fn excusing<T>(&self, action: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let before = self.0.load(SeqCst);
        match action() {
            Err(_) if before % 2 == 1 || self.0.load(SeqCst) != before => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}
