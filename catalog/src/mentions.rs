//! Finds the learned joins that name a table.

use crate::TableFinder;
use crate::supplement::LearnedJoin;
use rkyv::{Archive, Serialize};

/// Each table's id, with the position of each learned join that names it. Sorted.
#[derive(Archive, Serialize)]
pub(crate) struct Mentions(Vec<(u32, u32)>);

impl Mentions {
    pub(crate) fn new(joins: &[LearnedJoin], finder: &TableFinder) -> Self {
        let mut mentions = Vec::new();
        for (at, join) in (0..).zip(joins) {
            let tables = [&join.table, &join.other].into_iter().filter_map(|it| finder.find(it));
            mentions.extend(tables.map(|table| (table as u32, at)));
        }
        mentions.sort_unstable();
        Self(mentions)
    }
}

impl ArchivedMentions {
    pub(crate) fn of(&self, table: u32) -> impl Iterator<Item = usize> {
        let rest = &self.0[self.0.partition_point(|row| row.0 < table)..];
        rest.iter().take_while(move |row| row.0 == table).map(|row| row.1.to_native() as usize)
    }
}
