//! A rate limit for each caller, in bounded memory.

use super::Refusal;
use crate::config::access::Rate;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use http::StatusCode;
use http::header::RETRY_AFTER;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::num::NonZeroU32;

/// While more callers than this have a count, they share as many counts between them, at random.
const MAX_ACCOUNTS: u64 = 50_000;

/// Whose count a request goes on.
#[derive(Hash)]
pub enum Account<'a> {
    Named(&'a str),
    Address(Option<IpAddr>),
}

impl Account<'_> {
    /// An IPv6 client has a whole /64 to choose from.
    pub fn of_address(address: Option<IpAddr>) -> Self {
        Self::Address(address.map(|address| match address {
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            IpAddr::V4(_) => address,
        }))
    }
}

pub struct RateLimit {
    pub rate: Rate,
    /// By hash, so that a long name takes no more room than a short one.
    counts: DefaultKeyedRateLimiter<u64>,
    hasher: RandomState,
    /// A sweep visits every count, so it is itself limited.
    sweeps: DefaultDirectRateLimiter,
}

impl RateLimit {
    /// There is none for an interval of zero, which limits nothing.
    pub fn new(rate: Rate) -> Option<Self> {
        Some(Self {
            counts: RateLimiter::keyed(Quota::with_period(rate.interval)?.allow_burst(rate.burst)),
            sweeps: RateLimiter::direct(Quota::per_second(NonZeroU32::MIN)),
            hasher: RandomState::new(),
            rate,
        })
    }

    pub fn charge(&self, account: &Account<'_>) -> Result<(), Refusal> {
        let is_full = || self.counts.len() as u64 >= MAX_ACCOUNTS;
        let mut key = self.hasher.hash_one(account);
        if is_full() {
            if self.sweeps.check().is_ok() {
                self.counts.retain_recent();
            }
            if is_full() {
                key %= MAX_ACCOUNTS;
            }
        }
        self.counts.check_key(&key).map_err(|until| {
            let wait = until.wait_time_from(self.counts.clock().now());
            let seconds = (wait.as_secs_f64().ceil() as u64).max(1);
            let why =
                "You are over this endpoint's `rate_limit`. Wait as long as Retry-After says.";
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, why).with(RETRY_AFTER, seconds.into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_flood_of_addresses_takes_bounded_memory() {
        let rate = Rate { interval: Duration::from_secs(3600), burst: NonZeroU32::MIN };
        let limit = RateLimit::new(rate).unwrap();
        let callers = 3 * MAX_ACCOUNTS as u32;
        let account = |number: u32| Account::of_address(Some(number.to_be_bytes().into()));
        let served = (0..callers).filter(|it| limit.charge(&account(*it)).is_ok()).count() as u64;
        assert!(served > MAX_ACCOUNTS, "newcomers are still served once it is full");
        assert!(limit.counts.len() as u64 <= 2 * MAX_ACCOUNTS);
    }
}
