//! A tree of tables, put in the order of a `FROM` clause, with the joins that each step could use.

use super::joins::{Join, Origin};
use super::search::Tree;
use crate::Index;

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
    pub fn new(index: &Index<'_>, first: u32, tree: &Tree) -> Self {
        let mut plan = Self { first, joined: Vec::new() };
        let mut edges: Vec<[u32; 2]> =
            tree.steps.iter().map(|step| [step.from, step.link.other]).collect();
        let leads_on = |plan: &Self, (at, [a, b]): (usize, &[u32; 2])| {
            let from = |known, new| Some((at, plan.place(known)?, new));
            from(*a, *b).or_else(|| from(*b, *a))
        };
        while let Some((at, to, table)) =
            edges.iter().enumerate().find_map(|edge| leads_on(&plan, edge))
        {
            edges.remove(at);
            if plan.place(table).is_none() {
                let ways = ways(index, plan.table(to), table);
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
    pub fn repeat(&mut self, index: &Index<'_>, table: u32) -> bool {
        // By a reference that competes with one in use, as a delivery address beside a billing one.
        for to in 0..=self.joined.len() {
            let neighbour = self.table(to);
            if neighbour != table && self.join_unused(index, to, table) {
                return true;
            }
        }
        let last =
            self.tables().enumerate().filter(|(_, it)| *it == table).last().map_or(0, |it| it.0);
        let own = ways(index, table, table);
        if !own.is_empty() {
            self.joined.push(Joined { table, to: last, ways: own });
            return true;
        }
        // Or through a table that refers to it twice, as a bill of materials does.
        let links = index.graph.links(table).filter(|link| !link.is_outgoing && link.is_repeated);
        for link in links {
            let mut ways = ways(index, table, link.other);
            ways.retain(|way| !way.is_forward && !way.join.is_audit);
            if ways.len() > 1 && self.place(link.other).is_none() {
                self.joined.push(Joined { table: link.other, to: last, ways });
                return self.join_unused(index, self.joined.len(), table);
            }
        }
        false
    }

    /// Joins `table` by the references that the table in place `to` has to it and does not use yet.
    fn join_unused(&mut self, index: &Index<'_>, to: usize, table: u32) -> bool {
        let is_here = |at: usize, joined: &Joined| joined.to == to || at + 1 == to;
        let here = self.joined.iter().enumerate().filter(|(at, joined)| is_here(*at, joined));
        let used: Vec<Join> = here.map(|(_, joined)| joined.ways[0].join.clone()).collect();
        let mut ways = ways(index, self.table(to), table);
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
    pub fn variants(&self) -> impl Iterator<Item = Self> {
        let choices = self.joined.iter().enumerate();
        choices.flat_map(|(at, it)| (1..it.ways.len()).map(move |way| (at, way))).map(
            |(at, way)| {
                let mut variant = self.clone();
                variant.joined[at].ways.swap(0, way);
                variant
            },
        )
    }
}

/// The references between two tables, the likeliest first.
fn ways(index: &Index<'_>, known: u32, new: u32) -> Vec<Way> {
    let mut ways = Vec::new();
    for (from, to, is_forward) in [(known, new, true), (new, known, false)] {
        let joins = index.joins_from(from).into_iter().filter(|join| join.to == to);
        ways.extend(joins.map(|join| Way { join, is_forward }));
    }
    ways.sort_by_key(|way| (way.join.is_audit, way.join.origin == Origin::Guess));
    ways
}
