//! A tree of tables, put in the order of a `FROM` clause, with the joins that each step could use.

use super::graph::Edge;
use super::join::{Join, Role};
use super::search::Tree;
use super::stored::Joins;
use ivd_catalog::relationships::Origin;
use std::cmp::Reverse;

/// The first table, and those that are joined to it.
#[derive(Clone)]
pub struct Plan {
    first: u32,
    /// In the order of the clause.
    pub joined: Vec<Joined>,
}

/// A table after the first.
#[derive(Clone)]
pub struct Joined {
    table: u32,
    /// The place in the clause of the table that it is joined to.
    pub to: usize,
    /// Never empty. The first is the one in use, and the rest compete with it.
    pub ways: Vec<Way>,
}

/// A join, in one direction.
#[derive(Clone, PartialEq)]
pub struct Way {
    /// The reference.
    pub join: Join,
    /// Whether the earlier table refers to the new one.
    pub is_forward: bool,
}

impl Plan {
    /// Starts a tree's clause at `first`.
    pub(super) fn new(joins: &Joins<'_>, first: u32, tree: &Tree) -> Self {
        let mut plan = Self { first, joined: Vec::new() };
        let mut edges: Vec<[u32; 2]> =
            tree.steps.iter().map(|step| [step.from, step.edge.other]).collect();
        let leads_on = |plan: &Self, (at, [a, b]): (usize, &[u32; 2])| {
            let from = |known, new| Some((at, plan.place(known)?, new));
            from(*a, *b).or_else(|| from(*b, *a))
        };
        while let Some((at, to, table)) =
            edges.iter().enumerate().find_map(|edge| leads_on(&plan, edge))
        {
            edges.remove(at);
            if plan.place(table).is_none() {
                let ways = joins.between(plan.table(to), table);
                plan.joined.push(Joined { table, to, ways });
            }
        }
        plan
    }

    /// In the order of the clause.
    pub fn tables(&self) -> impl Iterator<Item = u32> {
        [self.first].into_iter().chain(self.joined.iter().map(|joined| joined.table))
    }

    fn table(&self, place: usize) -> u32 {
        place.checked_sub(1).map_or(self.first, |at| self.joined[at].table)
    }

    fn place(&self, table: u32) -> Option<usize> {
        self.tables().position(|it| it == table)
    }

    /// Joins a table that is there once more. False where no reference gives it a second role.
    pub(super) fn repeat(&mut self, joins: &Joins<'_>, table: u32) -> bool {
        // By a reference that competes with one in use, as a delivery address beside a billing one.
        for to in 0..=self.joined.len() {
            let neighbour = self.table(to);
            if neighbour != table && self.join_unused(joins, to, table) {
                return true;
            }
        }
        let last =
            self.tables().enumerate().filter(|(_, it)| *it == table).last().map_or(0, |it| it.0);
        let own = joins.between(table, table);
        if !own.is_empty() {
            self.joined.push(Joined { table, to: last, ways: own });
            return true;
        }
        // Or through a table that refers to it twice, as a bill of materials does.
        let edges = joins.graph.edges(table);
        for edge in edges.filter(|edge| !edge.is_outgoing && edge.is_repeated) {
            let mut ways = joins.between(table, edge.other);
            ways.retain(|way| !way.is_forward && way.join.role != Role::Audit);
            if ways.len() > 1 && self.place(edge.other).is_none() {
                self.joined.push(Joined { table: edge.other, to: last, ways });
                return self.join_unused(joins, self.joined.len(), table);
            }
        }
        false
    }

    /// Joins `table` by the references that the table in place `to` has to it and does not use yet.
    fn join_unused(&mut self, joins: &Joins<'_>, to: usize, table: u32) -> bool {
        let is_here = |at: usize, joined: &Joined| joined.to == to || at + 1 == to;
        let here = self.joined.iter().enumerate().filter(|(at, joined)| is_here(*at, joined));
        let used: Vec<Join> = here.map(|(_, joined)| joined.ways[0].join.clone()).collect();
        let mut ways = joins.between(self.table(to), table);
        ways.retain(|way| way.is_forward && !used.contains(&way.join));
        if ways.is_empty() {
            return false;
        }
        for (_, joined) in self.joined.iter_mut().enumerate().filter(|(at, it)| is_here(*at, it)) {
            joined.ways.retain(|way| way.join != ways[0].join);
        }
        self.joined.push(Joined { table, to, ways });
        true
    }

    /// The plans that differ from this one in a single reference.
    pub fn alternatives(&self) -> impl Iterator<Item = Self> {
        let choices = self.joined.iter().enumerate();
        choices.flat_map(|(at, it)| (1..it.ways.len()).map(move |way| (at, way))).map(
            |(at, way)| {
                let mut other = self.clone();
                other.joined[at].ways.swap(0, way);
                other
            },
        )
    }
}

impl Joins<'_> {
    /// The joins between two tables, the likeliest first.
    fn between(&self, known: u32, new: u32) -> Vec<Way> {
        let mut ways: Vec<Way> = Vec::new();
        for (from, to, is_forward) in [(known, new, true), (new, known, false)] {
            let joins = self.of(from).into_iter();
            ways.extend(joins.filter(|join| join.to == to).map(|join| Way { join, is_forward }));
        }
        ways.sort_by_key(|Way { join, .. }| {
            let (doubt, audit, guess, role) = Edge::of(join).rank();
            (
                doubt,
                audit,
                guess,
                join.origin == Origin::Sql,
                Reverse(join.uses),
                role,
                join.is_optional,
            )
        });
        let mut kept: Vec<Way> = Vec::new();
        for way in ways {
            let outdoes = |better: &Way| {
                (way.join.is_doubtful
                    && !better.join.is_doubtful
                    && better.join.role != Role::Audit)
                    || (known != new && way.join.is_guess() && way.join.equates_like(&better.join))
            };
            if !kept.iter().any(outdoes) {
                kept.push(way);
            }
        }
        kept
    }
}
