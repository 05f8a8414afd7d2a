//! Connects the tables that a request names, and says what stood in the way.

use super::graph::{Edge, Graph, Step};
use super::join::Join;
use super::plan::Plan;
use super::search::{MAX_JOINS, Search, Tree};
use super::stored::Joins;
use ivd_catalog::families::{Families, Variant};
use std::cmp::Reverse;

const MAX_NEIGHBOURS: usize = 5;

/// The answer to a request.
#[derive(Default)]
pub struct Connection {
    /// Best first. Where some tables are left out, these join the rest.
    pub plans: Vec<Plan>,
    /// Why a table is left out, or there is no plan.
    pub obstacles: Vec<Obstacle>,
    /// The likeliest pairs of columns between the tables that are left out and the others.
    pub candidates: Vec<Join>,
    /// The tables in between, in the best plan, for which another copy would do as well.
    pub arbitrary_copies: Vec<u32>,
}

/// Why tables are not joined.
#[derive(Debug, PartialEq)]
pub enum Obstacle {
    /// Nothing leads to this table.
    Unreached {
        /// The table.
        table: u32,
        /// Tables that it and another named one both refer to.
        shared: Vec<u32>,
        /// Tables that may lie between it and another named one, by guesses.
        between: Vec<u32>,
    },
    /// A table is of another variant than one that was named before it.
    OtherVariant {
        /// The table.
        table: u32,
        /// The one before it.
        earlier: u32,
        /// Its copy that agrees with that one.
        copy: Option<u32>,
    },
    /// It was named twice, and no reference gives it a second role.
    NoSecondRole(u32),
    /// The tables are over [`MAX_JOINS`] apart.
    TooFar,
}

impl Joins<'_> {
    /// A table may be named twice. With a variant, the tables in between are of that one.
    pub fn connect(
        &self,
        tables: &[u32],
        families: &Families,
        variant: Option<&Variant>,
    ) -> Connection {
        let (graph, mut obstacles) = (self.graph, Vec::new());
        let (mut wanted, mut repeated) = (Vec::new(), Vec::new());
        for &table in tables {
            match crossing(graph, families, &wanted, table) {
                Some(obstacle) => obstacles.push(obstacle),
                None if wanted.contains(&table) => repeated.push(table),
                None => wanted.push(table),
            }
        }
        let is_wanted = |join: &&Join| wanted.contains(&join.from) && wanted.contains(&join.to);
        let extra: Vec<Step> = self.shared_codes.iter().filter(is_wanted).flat_map(steps).collect();
        // An invoice's number is not its order's. Where keys are declared, a column that is unique
        // on both sides joins two tables only if nothing else does.
        let has_keys = |table| graph.edges(table).any(|edge| !edge.is_guess);
        let is_own_number =
            |it: &Step| it.edge.is_one_to_one && has_keys(it.from) && has_keys(it.edge.other);
        let likely: Vec<Step> = extra.iter().copied().filter(|it| !is_own_number(it)).collect();
        let (group, trees) = largest_group(&wanted, |wanted| {
            let search =
                |extra| Search { graph, families, variant, wanted, extra, effort: 0 }.trees();
            match search(&likely) {
                Err(_) if likely.len() < extra.len() => search(&extra),
                trees => trees,
            }
        });

        let apart: Vec<u32> = wanted.iter().copied().filter(|it| !group.contains(it)).collect();
        obstacles.extend(apart.iter().map(|table| unreached(graph, families, *table, &wanted)));
        let candidates = self.candidates(|a, b| {
            [a, b].iter().all(|it| wanted.contains(it))
                && [a, b].iter().any(|it| apart.contains(it))
        });
        repeated.retain(|table| group.contains(table));
        let (mut plans, mut refusal) = (Vec::new(), None);
        for tree in &trees {
            match plan(self, group[0], tree, &repeated) {
                Ok(plan) => plans.extend(Some(plan).filter(|plan| !plan.joined.is_empty())),
                Err(obstacle) => refusal = refusal.or(Some(obstacle)),
            }
        }
        obstacles.extend(refusal.filter(|_| plans.is_empty()));
        let could_serve = |copy: &&u32| {
            let is_chosen = variant.zip(families.variant(**copy)).is_none_or(|(a, b)| a.agrees(b));
            is_chosen && group.iter().all(|table| families.agree(**copy, *table))
        };
        let is_arbitrary = |table: &u32| {
            let copies = families.of(*table).into_iter().flat_map(|family| &family.members);
            !group.contains(table)
                && !graph.crosses_variants(*table)
                && copies.filter(could_serve).nth(1).is_some()
        };
        let arbitrary_copies =
            plans.iter().take(1).flat_map(Plan::tables).filter(is_arbitrary).collect();
        Connection { plans, obstacles, candidates, arbitrary_copies }
    }
}

fn crossing(graph: &Graph, families: &Families, wanted: &[u32], table: u32) -> Option<Obstacle> {
    let earlier = *wanted.iter().find(|other| !graph.agree(families, table, **other))?;
    let fits = |copy: &u32| wanted.iter().all(|it| it != copy && families.agree(*copy, *it));
    let copy = families.of(table).and_then(|family| family.members.iter().copied().find(fits));
    Some(Obstacle::OtherVariant { table, earlier, copy })
}

fn steps(join: &Join) -> [Step; 2] {
    let edge = Edge::of(join);
    let back = Edge { other: join.from, is_outgoing: false, ..edge };
    [Step { from: join.from, edge }, Step { from: join.to, edge: back }]
}

/// The most tables that can be joined, in the order in which they were named, and their trees.
fn largest_group(
    wanted: &[u32],
    search: impl Fn(&[u32]) -> Result<Vec<Tree>, Tree>,
) -> (Vec<u32>, Vec<Tree>) {
    let (mut rest, mut best) = (wanted.to_vec(), (Vec::new(), Vec::new()));
    while rest.len() > best.0.len() {
        let trees = match search(&rest) {
            Ok(trees) => return (rest, trees),
            Err(partial) => vec![partial],
        };
        let first = rest[0];
        let group: Vec<u32> =
            rest.extract_if(.., |it| *it == first || trees[0].reaches(*it)).collect();
        if group.len() > best.0.len() {
            best = (group, trees);
        }
    }
    best
}

fn plan(joins: &Joins<'_>, first: u32, tree: &Tree, repeated: &[u32]) -> Result<Plan, Obstacle> {
    if tree.steps.len() > MAX_JOINS {
        return Err(Obstacle::TooFar);
    }
    let mut plan = Plan::new(joins, first, tree);
    match repeated.iter().find(|table| !plan.repeat(joins, **table)) {
        Some(table) => Err(Obstacle::NoSecondRole(*table)),
        None => Ok(plan),
    }
}

/// Looks for the neighbours that a table has in common with the other named ones.
fn unreached(graph: &Graph, families: &Families, table: u32, wanted: &[u32]) -> Obstacle {
    let is_telling = |edge: &Edge| !edge.is_doubtful && !wanted.contains(&edge.other);
    let own: Vec<Edge> = graph.edges(table).filter(is_telling).collect();
    let (mut shared, mut between) = (Vec::new(), Vec::new());
    let others = wanted.iter().filter(|other| **other != table);
    for theirs in others.flat_map(|other| graph.edges(*other)).filter(is_telling) {
        let Ok(at) = own.binary_search_by_key(&theirs.other, |edge| edge.other) else { continue };
        match own[at].is_outgoing && theirs.is_outgoing {
            true => shared.push(theirs.other),
            false => between.push(theirs.other),
        }
    }
    let first_copy =
        |table: &mut u32| families.of(*table).map_or(*table, |family| family.members[0]);
    shared.sort_by_key(|table| (graph.referrers(*table), *table));
    between.sort_by_key(|table| (Reverse(graph.referrers(*table)), *table));
    for tables in [&mut shared, &mut between] {
        tables.dedup_by_key(first_copy);
        tables.truncate(MAX_NEIGHBOURS);
    }
    Obstacle::Unreached { table, shared, between }
}
