//! Tells from a server's activity whether the catalog may have changed since it was loaded.
//!
//! MySQL has no version of its schema, and a digest of `information_schema` costs as much as a
//! load. It counts DDL, but as it starts, and an `ALTER` may end an hour later. So a load is known
//! to hold on one of two grounds, and is otherwise repeated:
//!
//! - no DDL was running then, and none has started since;
//! - MySQL 8 has not written to its dictionary since.

use super::activity::Activity;
use crate::engines::Result;
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};

/// How long a write to the dictionary may take to be committed.
const COMMIT_TIME: Duration = Duration::from_secs(1);

/// For what no counter tells, as where a proxy gives us the counters of another server.
const MAX_AGE: Duration = Duration::from_secs(600);

#[derive(Default, Serialize, Deserialize)]
pub struct Probe {
    last: Option<Load>,
}

/// How things stood just before a load.
#[derive(Serialize, Deserialize)]
struct Load {
    at: SystemTime,
    activity: Activity,
    /// MariaDB's replication was not in the middle of any DDL that `activity` counts.
    replication_was_clear: bool,
    dictionary: Option<Dictionary>,
    /// When it was first seen so.
    dictionary_since: SystemTime,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Dictionary {
    rows_written: u64,
    /// `CREATE TABLE … SELECT` writes its rows long before it commits.
    tables: usize,
}

impl Probe {
    /// Gives `now` where the catalog must be loaded again.
    pub fn last_possible_change(
        &mut self,
        activity: Activity,
        now: SystemTime,
        count_tables: impl FnOnce() -> Result<usize>,
    ) -> Result<SystemTime> {
        let is_recent = |last: &&Load| {
            now.duration_since(last.at).is_ok_and(|age| age < MAX_AGE) && !activity.shares_storage
        };
        let last = self.last.as_ref().filter(is_recent);
        if let Some(last) = last.filter(|last| last.no_ddl_has_run(&activity)) {
            return Ok(last.at);
        }
        let dictionary = match activity.system_rows {
            Some(rows_written) => Some(Dictionary { rows_written, tables: count_tables()? }),
            None => None,
        };
        let unwritten = last.filter(|last| dictionary.is_some() && dictionary == last.dictionary);
        if let Some(last) = unwritten.filter(|last| last.saw_whole_dictionary(&activity)) {
            return Ok(last.at);
        }
        self.last = Some(Load {
            at: now,
            replication_was_clear: last.is_some_and(|last| last.replication_moved_on(&activity)),
            dictionary,
            dictionary_since: unwritten.map_or(now, |last| last.dictionary_since),
            activity,
        });
        Ok(now)
    }
}

impl Load {
    fn no_ddl_has_run(&self, now: &Activity) -> bool {
        let then = &self.activity;
        then.is_quiet
            && then.ddl == now.ddl
            && (self.replication_was_clear || then.replicated == now.replicated)
    }

    /// Within one stream nothing overtakes DDL, so a step there shows that any has ended.
    fn replication_moved_on(&self, now: &Activity) -> bool {
        let then = &self.activity;
        let has_one_stream = !now.replicated.contains(',');
        then.ddl == now.ddl && has_one_stream && then.replicated != now.replicated
    }

    /// Whether all that had been written to it was committed. Only quiet makes that certain, so
    /// the first quiet is taken for one more load.
    fn saw_whole_dictionary(&self, now: &Activity) -> bool {
        self.activity.is_quiet || (self.at >= self.dictionary_since + COMMIT_TIME && !now.is_quiet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which a probe every five seconds leads to a load.
    fn loads(until: u64, activity_at: impl Fn(u64) -> Activity) -> Vec<u64> {
        let (start, mut probe) = (SystemTime::now(), Probe::default());
        let is_load = |second: &u64| {
            let now = start + Duration::from_secs(*second);
            probe.last_possible_change(activity_at(*second), now, || Ok(1)) == Ok(now)
        };
        (0..=until).step_by(5).filter(is_load).collect()
    }

    fn activity(ddl: impl Into<u64>, is_quiet: bool) -> Activity {
        Activity { ddl: ddl.into(), is_quiet, ..Activity::default() }
    }

    #[test]
    fn a_catalog_that_was_loaded_in_quiet_is_trusted_on_a_busy_server() {
        assert_eq!(loads(600, |second| activity(false, second == 0)), [0, 600]);
    }

    #[test]
    fn while_ddl_may_be_running_every_probe_tells_of_a_change() {
        let altering = |second| activity(second >= 10, !(10..25).contains(&second));
        assert_eq!(loads(200, altering), [0, 10, 15, 20, 25]);
    }

    #[test]
    fn temporary_tables_cause_no_load_where_the_dictionary_is_counted() {
        let busy = |second| Activity { system_rows: Some(second / 150), ..activity(second, false) };
        assert_eq!(loads(200, busy), [0, 5, 150, 155]);
    }

    #[test]
    fn a_replica_is_loaded_when_its_ddl_ends_and_not_for_each_transaction_after() {
        let replica = |streams: &str, second: u64| {
            let position = if (20..60).contains(&second) { 20 } else { second };
            Activity {
                replicated: format!("{streams}0-1-{position}"),
                ..activity(second >= 20, true)
            }
        };
        assert_eq!(loads(200, |second| replica("", second)), [0, 5, 20, 60]);
        assert_eq!(loads(15, |second| replica("1-2-7,", second)), [0, 5, 10, 15]);
    }

    #[test]
    fn a_server_that_shares_its_storage_is_always_loaded() {
        assert_eq!(
            loads(10, |_| Activity { shares_storage: true, ..activity(false, true) }),
            [0, 5, 10]
        );
    }
}
