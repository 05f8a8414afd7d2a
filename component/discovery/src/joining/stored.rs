//! The joins that one request may use: those in the index, and those by shared code columns.

use super::graph::Graph;
use super::join::Join;
use super::key_columns::{KeyColumn, Side, long_shots, shared_code};
use crate::key::{Key, Store};

/// With more named tables than this, their columns are not compared.
const MAX_COMPARED: usize = 10;
const MAX_CANDIDATES: usize = 5;

/// The joins of a catalog, as a request that names some tables sees them.
pub struct Joins<'a> {
    pub(super) graph: &'a Graph,
    store: &'a dyn Store,
    /// The named tables.
    sides: Vec<Side>,
    /// For each two of those with no likely join of their own, the code column that they share.
    pub(super) shared_codes: Vec<Join>,
}

impl<'a> Joins<'a> {
    pub(crate) fn new(graph: &'a Graph, store: &'a dyn Store, named: &[u32]) -> Self {
        let compared = named.iter().copied().filter(|_| named.len() <= MAX_COMPARED);
        let blobs = store.read_each(compared, Key::JoinColumns).into_iter();
        let sides: Vec<Side> = blobs.map(|(id, blob)| (id, KeyColumn::read_all(&blob))).collect();
        let are_joined = |a: u32, b: u32| {
            graph.edges(a).any(|edge| edge.other == b && !edge.is_doubtful && !edge.is_audit())
        };
        let apart = pairs(&sides).filter(|(a, b)| !are_joined(a.0, b.0));
        let shared_codes = apart.filter_map(|(a, b)| shared_code(a, b)).collect();
        Self { graph, store, sides, shared_codes }
    }

    /// Every way in which a table refers to another. A doubtful one counts only for named tables.
    pub fn of(&self, table: u32) -> Vec<Join> {
        let is_named = |id: u32| self.sides.iter().any(|side| side.0 == id);
        let shared = self.shared_codes.iter().filter(|join| join.from == table).cloned();
        let mut joins = Join::read_all(table, &self.store.read(Key::Joins(table)));
        joins.retain(|join| !join.is_doubtful || (is_named(join.from) && is_named(join.to)));
        joins.extend(
            shared
                .filter(|it| !joins.iter().any(|known| known.equates_like(it)))
                .collect::<Vec<_>>(),
        );
        joins
    }

    /// The likeliest pairs of columns between the named tables that `are_apart`.
    pub(super) fn candidates(&self, are_apart: impl Fn(u32, u32) -> bool) -> Vec<Join> {
        let apart = pairs(&self.sides).filter(|(a, b)| are_apart(a.0, b.0));
        let mut found: Vec<(f64, Join)> =
            apart.flat_map(|(a, b)| long_shots(a, b, MAX_CANDIDATES)).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().take(MAX_CANDIDATES).map(|(_, join)| join).collect()
    }
}

fn pairs(sides: &[Side]) -> impl Iterator<Item = (&Side, &Side)> {
    (0..sides.len()).flat_map(|at| sides[..at].iter().zip(std::iter::repeat(&sides[at])))
}
