//! A look at a database, which any number of callers share.

use crate::config::database::Options;
use crate::telemetry::{blocking_in_trace, in_trace};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use ivd_databases::engines::{DatabaseError, Result};
use std::time::Duration;
use tokio::time::Instant;

/// By default what was read is trusted this long, or for `COST_FACTOR` times what its revalidation
/// took, so that we keep the database busy for little of the time.
const MIN_DEFAULT_AGE: Duration = Duration::from_secs(2);
const COST_FACTOR: u32 = 10;

/// A call after this part of that time starts the next revalidation, and does not wait for it. So
/// under steady load nobody waits for a probe, which on a large catalog takes a tenth of a second.
const DUE_AFTER: f64 = 0.75;

/// A caller that can do without a database retries it this often, and waits this long for it.
pub const RETRY_INTERVAL: Duration = Duration::from_secs(1);
pub const BRIEF_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Revalidation {
    pub started: Instant,
    pub done: Shared<BoxFuture<'static, ()>>,
}

impl Revalidation {
    /// Runs `work`, which is given its start. It is a task of its own, so that a caller who hangs
    /// up does not cancel it for the others.
    pub fn spawn<Work: Future<Output = ()> + Send + 'static>(
        work: impl FnOnce(Instant) -> Work,
    ) -> Self {
        let started = Instant::now();
        Self { started, done: tokio::spawn(in_trace(work(started))).map(drop).boxed().shared() }
    }
}

/// Runs a driver's `work` where it may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let crashed = |_| Err(DatabaseError::Unreachable("its driver crashed; see the log".into()));
    tokio::task::spawn_blocking(blocking_in_trace(work)).await.unwrap_or_else(crashed)
}

/// A revalidation that has ended.
pub struct Attempt {
    pub began: Instant,
    pub failure: Option<DatabaseError>,
    took: Duration,
    /// A first load is no revalidation, and its cost would keep an early change hidden for long.
    is_first_load: bool,
}

impl Attempt {
    pub fn ended<T>(began: Instant, outcome: &Result<T>, is_first_load: bool) -> Self {
        let failure = outcome.as_ref().err().cloned();
        Self { began, failure, took: began.elapsed(), is_first_load }
    }

    /// Leaves out time that cost the database nothing.
    pub fn less(self, overhead: Duration) -> Self {
        Self { took: self.took.saturating_sub(overhead), ..self }
    }

    /// Whether it still speaks for a caller who came at `arrived`.
    pub fn holds(&self, options: &Options, arrived: Instant) -> bool {
        self.began + self.max_age(options) >= arrived
    }

    /// Whether it will soon hold no longer.
    pub fn is_due(&self, options: &Options, arrived: Instant) -> bool {
        self.began + self.max_age(options).mul_f64(DUE_AFTER) < arrived
    }

    fn max_age(&self, options: &Options) -> Duration {
        let cost = if self.is_first_load { Duration::ZERO } else { self.took };
        match self.failure {
            // The database may be back, and only a new try tells.
            Some(_) => Duration::ZERO,
            None => options.max_age.unwrap_or(MIN_DEFAULT_AGE.max(cost * COST_FACTOR)),
        }
    }

    /// Whether it failed too lately to try again for a caller that can do without.
    pub fn has_just_failed(&self) -> bool {
        self.failure.is_some() && self.began.elapsed() < RETRY_INTERVAL
    }

    /// Whether it failed only after a wait, so that the next will most likely hang too.
    pub fn hung(&self) -> bool {
        self.failure.is_some() && self.took > BRIEF_WAIT
    }
}
