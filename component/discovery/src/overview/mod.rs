//! The map of a catalog: its tables by subject, and its habits. It is drawn once, at indexing.

mod areas;
mod habits;
#[cfg(test)]
mod tests;

use crate::bytes::{Reader, Write};
use crate::finding::network::Network;
use crate::finding::terms::Corpus;
use crate::finding::titles::Prefixes;
use crate::joining::Join;
use crate::profile::Profiles;

/// What an agent should know of a catalog before its first question.
#[derive(Debug, Default)]
pub struct Overview {
    /// How the catalog names and marks things, in sentences.
    pub habits: Vec<String>,
    /// Every table but the copies of a family's leader, the most central first.
    pub tables: Vec<Placed>,
}

/// A table on the map.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// Its id.
    pub table: u32,
    /// The most central table of its area. None for a table that has nothing to do with any other.
    pub area: Option<u32>,
}

impl Overview {
    pub(crate) fn new(
        profiles: &Profiles,
        corpus: &Corpus,
        prefixes: &Prefixes,
        network: &Network,
        joins: &[Vec<Join>],
    ) -> Self {
        let tables = areas::place(profiles, corpus, prefixes, network);
        Self { habits: habits::learn(profiles, joins, &tables), tables }
    }

    pub(crate) fn write(&self) -> Vec<u8> {
        let mut blob = Vec::new();
        blob.list(&self.habits, |blob, habit| blob.text(habit));
        blob.list(&self.tables, |blob, placed| {
            blob.number(placed.table);
            blob.number(placed.area.map_or(0, |head| head + 1));
        });
        blob
    }

    pub(crate) fn read(blob: &[u8]) -> Self {
        let mut reader = Reader(blob);
        Self {
            habits: reader.list(|it| it.text().map(str::to_owned)),
            tables: reader
                .list(|it| Some(Placed { table: it.number()?, area: it.number()?.checked_sub(1) })),
        }
    }
}
