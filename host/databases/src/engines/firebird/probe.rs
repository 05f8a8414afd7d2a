//! Tells whether a database has changed.
//!
//! Firebird has no counter of commits, but it numbers its transactions as they start. If none
//! was open beside one of ours, and only ours have started since, then nothing was committed.
//! Otherwise the system tables are scanned: each of their rows has the number of its writer.

use super::session::Transaction;
use crate::engines::{Result, Version};
use rsfbclient_rust::RawValue;
use std::time::Instant;

#[derive(Default)]
pub struct Probe {
    /// How many transactions that are not ours had started, at the last look.
    others: Option<i64>,
    /// Stands for the present stretch with no other transaction, if there is one.
    lull: Option<Version>,
    /// The digest of the system tables, and the lull that it was taken in.
    schema: Option<(Version, Version)>,
}

impl Probe {
    /// The same value only for as long as nothing is committed.
    pub fn lull(&mut self, transaction: &mut Transaction<'_>) -> Result<Option<Version>> {
        let ours = number(transaction, "SELECT CURRENT_TRANSACTION FROM RDB$DATABASE")?;
        let others = ours - transaction.ordinal();
        if self.others.replace(others).is_some_and(|before| before != others) {
            // The monitoring tables are dear on a busy server, so they wait for a quiet moment.
            self.lull = None;
        } else if self.lull.is_none()
            && number(transaction, "SELECT MON$OLDEST_ACTIVE FROM MON$DATABASE")? == ours
        {
            self.lull = Some(Version::of(&(ours, Instant::now())));
        }
        Ok(self.lull)
    }

    pub fn schema_version(&mut self, transaction: &mut Transaction<'_>) -> Result<Version> {
        let lull = self.lull(transaction)?;
        if let Some((digest, _)) = self.schema.filter(|(_, taken_in)| Some(*taken_in) == lull) {
            return Ok(digest);
        }
        let mut sums = Vec::new();
        transaction
            .stream(include_str!("sql/probe.sql"), |row, _| sums.push(format!("{row:?}")))?;
        let digest = Version::of(&sums);
        self.schema = lull.map(|lull| (digest, lull));
        Ok(digest)
    }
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
