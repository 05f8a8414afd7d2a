//! Lets a few pieces of work run at a time, without letting stuck ones hold up the rest.

use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, oneshot};

#[derive(Clone)]
pub struct Turns {
    free: Arc<Semaphore>,
    lease: Duration,
}

/// The next may begin once this is dropped, or its lease is over.
pub struct Turn {
    _ended: oneshot::Sender<()>,
}

impl Turns {
    /// Work that outlasts `lease` goes on, but no longer counts.
    pub fn new(at_once: usize, lease: Duration) -> Self {
        Self { free: Arc::new(Semaphore::new(at_once)), lease }
    }

    /// In order of arrival.
    pub async fn take(&self) -> Turn {
        let permit = Arc::clone(&self.free).acquire_owned().await;
        let (ended, end) = oneshot::channel();
        let held = tokio::time::timeout(self.lease, end);
        tokio::spawn(async move {
            let _ = held.await;
            drop(permit);
        });
        Turn { _ended: ended }
    }
}
