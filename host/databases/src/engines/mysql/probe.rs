//! Tells from the server's counters whether the catalog may have changed.
//!
//! MySQL has no version of its schema, and a digest of `information_schema` costs as much as a
//! load. It does count the statements of each kind, for any account to see; but it counts them as
//! they start, and an `ALTER` may end an hour later. So the counters vouch for a load only if
//! nothing else was running then. Any other load is repeated, ever less often, until one is.

use super::session::Session;
use crate::engines::{Result, Version};
use std::time::{Duration, Instant};

/// How long a load is trusted while a statement from before it may still be running.
const MIN_TRUST: Duration = Duration::from_secs(1);
const MAX_TRUST: Duration = Duration::from_secs(60);

/// Some replicas, such as Aurora's, take changes without running a statement.
const MAX_AGE: Duration = Duration::from_secs(600);

const STATUS: &str = "SHOW GLOBAL STATUS WHERE Variable_name LIKE 'Com%' \
    OR Variable_name LIKE 'Innodb_system_rows%ed' OR Variable_name = 'Threads_running'";

/// The beginnings of counters' names, after `Com_`.
const DEFINING: [&str; 7] = ["alter", "create", "drop", "grant", "import", "rename", "revoke"];
const READING: [&str; 4] = ["admin", "select", "show", "stmt"];

#[derive(Clone, Copy, Debug)]
pub struct Signs {
    /// Of the statements started that could change the catalog.
    defining: Version,
    /// Of those that could change or commit a row.
    writing: Version,
    /// Of the writes to MySQL 8's dictionary, which come as such a statement ends.
    dictionary: Option<Version>,
    /// No other statement is running.
    is_quiet: bool,
}

impl Signs {
    pub fn read(session: &mut Session) -> Result<Self> {
        let (mut defining, mut writing, mut dictionary, mut running) = (0u64, 0u64, None, None);
        let has_dictionary = !session.server.is_mariadb;
        // It waits for nothing, so a server that is slow to answer it is gone.
        session.query(("connect_timeout", session.target.connect_timeout), STATUS, |row| {
            let (name, count) = (row.text(0), row.number::<u64>(1).unwrap_or(0));
            if let Some(kind) = name.strip_prefix("Com_") {
                let is_in = |kinds: &[&str]| kinds.iter().any(|start| kind.starts_with(start));
                defining += if is_in(&DEFINING) && !kind.contains("temporary") { count } else { 0 };
                writing += if is_in(&READING) { 0 } else { count };
            } else if name == "Threads_running" {
                running = Some(count);
            } else if name.starts_with("Innodb") && has_dictionary {
                *dictionary.get_or_insert(0) += count;
            }
        })?;
        Ok(Self {
            defining: Version::of(&defining),
            writing: Version::of(&writing),
            dictionary: dictionary.as_ref().map(Version::of),
            is_quiet: running.is_some_and(|running| running <= session.server.idle_threads),
        })
    }

    /// There is none while a statement that has been counted may yet commit.
    pub fn data_version(&self) -> Option<Version> {
        self.is_quiet.then_some(self.writing)
    }
}

#[derive(Default)]
pub struct Watch(Option<Doubt>);

/// A moment at which the catalog may have changed, and so was loaded.
#[derive(Clone, Copy)]
struct Doubt {
    at: Instant,
    signs: Signs,
    /// When `signs.defining` was first seen.
    defined: Instant,
    /// Every write that `signs.dictionary` counts had been committed.
    dictionary_had_settled: bool,
}

impl Watch {
    pub fn last_doubt(&mut self, signs: Signs, now: Instant) -> Instant {
        let doubt = match self.0 {
            Some(last) if last.holds(signs, now) => last,
            last => {
                let same = last.filter(|last| last.signs.defining == signs.defining);
                Doubt {
                    at: now,
                    signs,
                    defined: same.map_or(now, |last| last.defined),
                    dictionary_had_settled: signs.is_quiet
                        || last.is_some_and(|last| {
                            last.signs.dictionary == signs.dictionary && now >= last.at + MIN_TRUST
                        }),
                }
            }
        };
        self.0.insert(doubt).at
    }
}

impl Doubt {
    fn holds(&self, signs: Signs, now: Instant) -> bool {
        let age = now - self.at;
        // Temporary tables count as defining in MySQL, but never reach its dictionary.
        let same_dictionary =
            signs.dictionary.is_some() && signs.dictionary == self.signs.dictionary;
        let trust = (self.at - self.defined).clamp(MIN_TRUST, MAX_TRUST);
        let may_have_ended = !self.signs.is_quiet && (signs.is_quiet || age >= trust);
        age < MAX_AGE
            && (same_dictionary && self.dictionary_had_settled
                || signs.defining == self.signs.defining && !may_have_ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which a probe every five seconds leads to a load.
    fn loads(until: u64, signs_at: impl Fn(u64) -> (u64, Option<u64>, bool)) -> Vec<u64> {
        let (start, mut watch) = (Instant::now(), Watch::default());
        let is_load = |second: &u64| {
            let (defining, dictionary, is_quiet) = signs_at(*second);
            let (defining, dictionary) =
                (Version::of(&defining), dictionary.as_ref().map(Version::of));
            let now = start + Duration::from_secs(*second);
            watch.last_doubt(Signs { defining, writing: defining, dictionary, is_quiet }, now)
                == now
        };
        (0..=until).step_by(5).filter(is_load).collect()
    }

    #[test]
    fn a_catalog_that_was_loaded_in_quiet_is_trusted_on_a_busy_server() {
        assert_eq!(loads(700, |second| (0, None, second == 0))[..2], [0, 600]);
    }

    #[test]
    fn a_long_alter_is_seen_when_it_ends() {
        let signs = |second| (u64::from(second >= 10), None, !(10..45).contains(&second));
        assert_eq!(loads(200, signs), [0, 10, 15, 20, 30, 45]);
    }

    #[test]
    fn a_server_that_is_never_quiet_is_loaded_ever_less_often() {
        assert_eq!(loads(200, |_| (0, None, false)), [0, 5, 10, 20, 40, 80, 140, 200]);
    }

    #[test]
    fn temporary_tables_cause_no_load_where_the_dictionary_is_counted() {
        assert_eq!(loads(200, |second| (second, Some(second / 150), false)), [0, 5, 150, 155]);
    }
}
