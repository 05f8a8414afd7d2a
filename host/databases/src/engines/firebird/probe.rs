//! Tells whether a database has changed.
//!
//! Firebird has no counter of commits, but it numbers its transactions as they start. If none
//! was open beside one of ours, and only ours have started since, then nothing was committed.
//! Otherwise the system tables are scanned: each of their rows has the number of its writer.

use super::session::Transaction;
use crate::engines::{Result, Version};
use rsfbclient_rust::RawValue;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Probe {
    /// How many transactions that are not ours had started, at the last look.
    others: Option<i64>,
    /// Stands for the present stretch with no other transaction, if there is one.
    quiet_period: Option<Version>,
    /// The last digests, and the quiet period that they were taken in.
    last: Option<(Digests, Version)>,
    pub history: Option<History>,
}

/// A stretch in which the numbers of transactions have only grown. A copy of the file that is put
/// back gives its numbers out again, and to other changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct History {
    id: Version,
    newest: i64,
}

/// Of the system tables.
#[derive(Clone, Copy, Hash)]
pub struct Digests {
    pub schema: Version,
    /// Of the grants that may apply to us.
    pub rights: Version,
}

impl Probe {
    /// The same value only for as long as nothing is committed.
    pub fn quiet_period(&mut self, transaction: &mut Transaction<'_>) -> Result<Option<Version>> {
        let ours = number(transaction, "SELECT CURRENT_TRANSACTION FROM RDB$DATABASE")?;
        let history = self.history.filter(|it| it.newest < ours);
        let id = history.map_or_else(Version::unique, |it| it.id);
        self.history = Some(History { id, newest: ours });
        let others = ours - transaction.ordinal();
        if self.others.replace(others).is_some_and(|before| before != others) {
            // The monitoring tables are dear on a busy server, so they wait for a quiet moment.
            self.quiet_period = None;
        } else if self.quiet_period.is_none()
            && number(transaction, "SELECT MON$OLDEST_ACTIVE FROM MON$DATABASE")? == ours
        {
            self.quiet_period = Some(Version::unique());
        }
        Ok(self.quiet_period)
    }

    pub fn history_id(&self) -> Option<Version> {
        self.history.map(|it| it.id)
    }

    pub fn digests(&mut self, transaction: &mut Transaction<'_>) -> Result<Digests> {
        let quiet_period = self.quiet_period(transaction)?;
        if let Some((digests, _)) = self.last.filter(|(_, period)| Some(*period) == quiet_period) {
            return Ok(digests);
        }
        let digests = Digests {
            schema: digest(transaction, include_str!("sql/probe.sql"))?,
            rights: digest(transaction, include_str!("sql/rights.sql"))?,
        };
        self.last = quiet_period.map(|period| (digests, period));
        Ok(digests)
    }
}

fn digest(transaction: &mut Transaction<'_>, sql: &str) -> Result<Version> {
    let mut sums = Vec::new();
    transaction.stream(sql, |row, _| sums.push(format!("{row:?}")))?;
    Ok(Version::of(&sums))
}

fn number(transaction: &mut Transaction<'_>, sql: &str) -> Result<i64> {
    let mut found = 0;
    transaction.stream(sql, |row, _| match row {
        [RawValue::Integer(number)] => found = *number,
        // As dialect 1 gives large numbers.
        [RawValue::Floating(number)] => found = *number as i64,
        _ => {}
    })?;
    Ok(found)
}
