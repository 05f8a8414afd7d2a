//! What one instance may use.

use super::Fault;
use crate::config::limits::Limits;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

/// Beyond the reply itself, a call may copy its headers and the like.
const COPY_ALLOWANCE: u64 = 64 * 1024;

/// Each amount comes with the key in `[limits]` that sets it.
pub struct Budget {
    compute: (Duration, &'static str),
    time: (Duration, &'static str),
    pub memory: (u64, &'static str),
    /// The bytes that one call may copy out of the guest.
    pub copy: u64,
}

impl Budget {
    pub fn for_request(limits: &Limits) -> Self {
        Self {
            compute: (limits.compute, "compute"),
            time: (limits.time, "time"),
            memory: (limits.memory.as_u64(), "memory"),
            copy: limits.reply.as_u64() + COPY_ALLOWANCE,
        }
    }

    pub fn for_prepare(limits: &Limits) -> Self {
        let (time, bytes) = ((limits.prepare_time, "prepare_time"), limits.prepare_memory.as_u64());
        Self { compute: time, time, memory: (bytes, "prepare_memory"), copy: bytes }
    }

    /// Runs an instance until it ends or is out of time.
    ///
    /// It is charged the processor time of each poll, which takes in the host's work for its
    /// imports. A guest yields at every tick, so it is stopped soon after it goes over.
    pub async fn enforce<T>(
        &self,
        instance: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let (mut instance, mut spent) = (pin!(instance), Duration::ZERO);
        let metered = poll_fn(|context| {
            let start = thread_time();
            if let Poll::Ready(outcome) = instance.as_mut().poll(context) {
                return Poll::Ready(outcome);
            }
            spent += thread_time().saturating_sub(start);
            match spent > self.compute.0 {
                true => Poll::Ready(Err(Fault::Limit(self.compute.1))),
                false => Poll::Pending,
            }
        });
        tokio::time::timeout(self.time.0, metered).await.unwrap_or(Err(Fault::Limit(self.time.1)))
    }
}

/// The processor time of this thread, so that a busy machine puts no request over its limit.
#[cfg(unix)]
fn thread_time() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Elsewhere the time that passes stands in for it.
#[cfg(not(unix))]
fn thread_time() -> Duration {
    use std::{sync::LazyLock, time::Instant};
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
