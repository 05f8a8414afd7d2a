//! Wakes a stream's worker from the host's thread, for as long as the stream is there.
//!
//! A cancelled task ends in its own time, perhaps while Envoy takes its workers down. A call to
//! Envoy then could reach one that is gone.

use parking_lot::Mutex;
use std::sync::Arc;

/// Locked only while one event is queued, so a worker never waits for the host's work.
type Shared = Arc<Mutex<Option<Box<dyn Fn() + Send>>>>;

/// The worker's end. Once it is dropped, no call is under way and none will begin.
pub struct Permit(Shared);

/// The task's end, which calls when it is dropped.
pub struct OnDrop(Shared);

pub fn pair(wake: impl Fn() + Send + 'static) -> (Permit, OnDrop) {
    let shared: Shared = Arc::new(Mutex::new(Some(Box::new(wake))));
    (Permit(Arc::clone(&shared)), OnDrop(shared))
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        if let Some(wake) = &*self.0.lock() {
            wake();
        }
    }
}
