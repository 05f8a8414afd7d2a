//! The tables around some others, for a diagram.

use super::graph::Graph;
use ivd_catalog::families::Families;
use std::collections::BTreeSet;

/// Nearest first, and at each distance, the tables that are referred to before those that refer.
/// All are of one variant.
pub fn around(graph: &Graph, families: &Families, named: &[u32], depth: u32) -> Vec<u32> {
    let mut seen = BTreeSet::new();
    let mut found: Vec<u32> = named.iter().copied().filter(|id| seen.insert(*id)).collect();
    // One table for each variant that a neighbour has brought in.
    let mut variants: Vec<u32> = Vec::new();
    let mut start = 0;
    for _ in 0..depth {
        // All of the catalog is behind a hub.
        let rim = found[start..].iter().filter(|id| !graph.is_hub(**id) || named.contains(id));
        let edges = rim.flat_map(|id| graph.edges(*id).map(|edge| (*id, edge)));
        let mut edges: Vec<_> = edges.filter(|(_, edge)| !edge.is_doubtful).collect();
        edges.sort_by_key(|(_, edge)| (edge.is_audit(), edge.is_guess, !edge.is_outgoing));
        start = found.len();
        for (from, table) in edges.into_iter().map(|(from, edge)| (from, edge.other)) {
            let agrees = |other: &u32| graph.agree(families, table, *other);
            let is_narrower =
                families.variant(table).is_some_and(|it| families.variant(from) != Some(it))
                    && !graph.crosses_variants(table);
            let fits = !is_narrower || (named.iter().any(agrees) && variants.iter().all(agrees));
            if fits && seen.insert(table) {
                let is_new = |it: &u32| families.variant(*it) != families.variant(table);
                variants.extend((is_narrower && variants.iter().all(is_new)).then_some(table));
                found.push(table);
            }
        }
    }
    found
}
