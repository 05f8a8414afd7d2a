//! How many requests an endpoint answers at once, and how many may wait for that.

use crate::config::limits::Limits;
use crate::telemetry;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// Each endpoint has its own, so that a stuck one starves no other.
pub struct Permits {
    /// Those of the next two.
    sizes: (usize, usize),
    in_flight: Semaphore,
    queued: Semaphore,
}

impl Permits {
    /// Gives `previous` where that is as large, since its requests still hold their permits.
    pub fn new(limits: &Limits, previous: Option<&Arc<Self>>) -> Arc<Self> {
        let sizes = (limits.requests as usize, limits.queue as usize);
        previous.filter(|it| it.sizes == sizes).cloned().unwrap_or_else(|| {
            let (in_flight, queued) = (Semaphore::new(sizes.0), Semaphore::new(sizes.1));
            Arc::new(Self { sizes, in_flight, queued })
        })
    }

    /// There is none where the queue is full, or after `max_wait` in it.
    pub async fn take(&self, max_wait: Duration) -> Option<SemaphorePermit<'_>> {
        if let Ok(permit) = self.in_flight.try_acquire() {
            return Some(permit);
        }
        let _in_queue = self.queued.try_acquire().ok()?;
        let _waiting = telemetry::wait("queue");
        tokio::time::timeout(max_wait, self.in_flight.acquire()).await.ok()?.ok()
    }

    /// How many requests are being answered, and how many wait for their turn.
    pub fn load(&self) -> (usize, usize) {
        let (requests, queue) = self.sizes;
        (requests - self.in_flight.available_permits(), queue - self.queued.available_permits())
    }
}
