//! Answers from the blobs that `prepare` wrote.

use crate::families;
use crate::joining::{Graph, Join, Joins};
use crate::key::{Key, Store};
use crate::overview::Overview;
use ivd_catalog::families::Families;
use std::collections::BTreeSet;

/// The index of one snapshot.
pub struct Index<'a> {
    pub(crate) store: &'a dyn Store,
    /// Which tables are next to which.
    pub graph: Graph,
}

impl<'a> Index<'a> {
    /// Reads the graph, and leaves the rest until it is needed.
    pub fn open(store: &'a dyn Store) -> Self {
        Self { store, graph: Graph(store.read(Key::Graph)) }
    }

    /// The catalog's tables by subject, and its habits.
    pub fn overview(&self) -> Overview {
        Overview::read(&self.store.read(Key::Overview))
    }

    /// Every table, the most central first, with one member for each family.
    pub fn core_tables(&self) -> Vec<u32> {
        self.overview().tables.iter().map(|placed| placed.table).collect()
    }

    /// The tables that are copies of one another. Each call reads them anew.
    pub fn families(&self) -> Families {
        families::read(&self.store.read(Key::Families))
    }

    /// The joins for a request that names these tables.
    pub fn joins(&self, named: &[u32]) -> Joins<'_> {
        Joins::new(&self.graph, self.store, named)
    }

    /// Every way in which a table refers to another, or to itself, with the doubtful guesses.
    pub fn joins_from(&self, table: u32) -> Vec<Join> {
        Join::read_all(table, &self.store.read(Key::Joins(table)))
    }

    /// [Those from a table](Self::joins_from), and then every way in which another refers to it.
    pub fn joins_around(&self, table: u32) -> impl Iterator<Item = Join> {
        let incoming = self.graph.edges(table).filter(|edge| !edge.is_outgoing);
        let referrers: BTreeSet<u32> = incoming.map(|edge| edge.other).collect();
        let theirs = referrers.into_iter().flat_map(|referrer| self.joins_from(referrer));
        self.joins_from(table).into_iter().chain(theirs.filter(move |join| join.to == table))
    }
}
