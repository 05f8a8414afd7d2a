//! Answers from the blobs that `prepare` wrote.

use crate::families;
use crate::finding::ranking::{self, Ranked};
use crate::joining::{Graph, Join};
use crate::key::{Key, Store};
use crate::language::question::Question;
use ivd_catalog::families::Families;

/// The index of one snapshot.
pub struct Index<'a> {
    store: &'a dyn Store,
    /// Which tables are next to which.
    pub graph: Graph,
}

impl<'a> Index<'a> {
    /// Reads the graph, and leaves the rest until it is needed.
    pub fn open(store: &'a dyn Store) -> Self {
        Self { store, graph: Graph(store.read(Key::Graph)) }
    }

    /// The best tables for a question, best first.
    pub fn rank(&self, question: &Question, limit: usize) -> Vec<Ranked> {
        ranking::rank(question, &self.graph, limit, self.store)
    }

    /// The tables that are copies of one another. Each call reads them anew.
    pub fn families(&self) -> Families {
        families::read(&self.store.read(Key::Families))
    }

    /// Every way in which a table refers to another, or to itself.
    pub fn joins_from(&self, table: u32) -> Vec<Join> {
        // A table that refers to nothing has no blob.
        serde_json::from_slice(&self.store.read(Key::Joins(table))).unwrap_or_default()
    }
}
