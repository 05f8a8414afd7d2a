//! Counts faults in a row, for `/readyz`.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Fewer may well be one client that repeats one bad request.
const LONG: u64 = 5;

/// A replica that is not ready gets no requests, and so none that could end its streak.
const MEMORY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Streak {
    faults: AtomicU64,
    last: Mutex<Option<Instant>>,
}

impl Streak {
    pub fn add_fault(&self) {
        *self.last.lock() = Some(Instant::now());
        self.faults.fetch_add(1, Relaxed);
    }

    /// Every good call does this, so it writes only where there is a streak.
    pub fn end(&self) {
        if self.faults.load(Relaxed) > 0 {
            self.faults.store(0, Relaxed);
        }
    }

    pub fn is_long(&self) -> bool {
        self.faults.load(Relaxed) >= LONG
            && self.last.lock().is_some_and(|last| last.elapsed() < MEMORY)
    }
}
