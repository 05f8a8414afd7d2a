//! Decides whether a new version faults too often.

use super::loader::Trusted;
use crate::config::component::Rollback;
use crate::sandbox::Fault;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

pub struct Probation<C> {
    /// Answers the requests that the new version fails.
    pub previous: Trusted<C>,
    /// The tools that `previous` lacks.
    pub added: Vec<String>,
    since: SystemTime,
    tally: Tally,
    /// Why it has failed. From then on `previous` answers everything.
    pub failure: OnceLock<String>,
}

/// A request that goes well costs one addition.
#[derive(Default)]
struct Tally {
    requests: AtomicU64,
    /// The count of requests at each of the last faults.
    faults: Mutex<VecDeque<u64>>,
}

impl<C> Probation<C> {
    pub fn new(previous: Trusted<C>, added: Vec<String>, since: SystemTime) -> Self {
        Self { previous, added, since, tally: Tally::default(), failure: OnceLock::new() }
    }

    pub fn lasts(since: SystemTime, rule: &Rollback) -> bool {
        since.elapsed().unwrap_or_default() < rule.probation
    }

    pub fn is_on(&self, rule: &Rollback) -> bool {
        Self::lasts(self.since, rule)
    }

    pub fn count_request(&self) {
        self.tally.requests.fetch_add(1, Ordering::Relaxed);
    }

    /// Counts a fault on a request that `previous` could answer. True if that ends the probation.
    pub fn count_fault(&self, fault: &Fault, rule: &Rollback) -> bool {
        self.tally.fault(rule).is_some_and(|requests| {
            let faults = rule.faults;
            let why = format!("it failed {faults} of {requests} requests; at the last it {fault}");
            self.failure.set(why).is_ok()
        })
    }
}

impl Tally {
    /// How many requests the last faults lie among, if that is too few. Older requests do not
    /// count, so that a good morning cannot hide a bad afternoon.
    fn fault(&self, rule: &Rollback) -> Option<u64> {
        let (mut faults, enough) = (self.faults.lock(), rule.faults as usize);
        let now = self.requests.load(Ordering::Relaxed);
        faults.push_back(now);
        let older = faults.len().checked_sub(enough)?;
        faults.drain(..older);
        let requests = (now - faults.front()? + 1).max(rule.faults.into());
        (u64::from(rule.faults) * 100 >= requests * u64::from(rule.percent)).then_some(requests)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    /// The number of the request at which three faults first make 5%.
    fn fails_at(is_fault: impl Fn(u64) -> bool) -> Option<u64> {
        let rule = Rollback { probation: Duration::MAX, faults: 3, percent: 5 };
        let tally = Tally::default();
        (1..=10_000).find(|number| {
            tally.requests.fetch_add(1, Ordering::Relaxed);
            is_fault(*number) && tally.fault(&rule).is_some()
        })
    }

    #[test]
    fn rare_faults_never_add_up() {
        assert_eq!(fails_at(|number| number % 50 == 0), None);
    }

    #[test]
    fn a_steady_share_fails_at_its_third_fault() {
        assert_eq!(fails_at(|number| number % 20 == 0), Some(60));
    }

    #[test]
    fn a_long_good_run_does_not_hide_later_faults() {
        assert_eq!(fails_at(|number| number > 9000), Some(9003));
    }
}
