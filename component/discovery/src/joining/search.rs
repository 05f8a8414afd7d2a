//! Finds the cheapest trees that connect some tables in the graph.

use super::costs::{Costs, JOIN};
use super::graph::{Edge, Graph, Step};
use ivd_catalog::families::{Families, Variant};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// MySQL joins no more than 61 tables, and SQLite 64.
pub const MAX_JOINS: usize = 60;

/// The search for alternatives ends after it has looked at this many edges.
const MAX_EFFORT: usize = 60_000;
const MAX_TREES: usize = 3;

#[derive(Clone, Default)]
pub struct Tree {
    pub(super) steps: Vec<Step>,
    cost: u32,
}

/// Two tables, the lower id first.
type Ends = (u32, u32);

pub struct Search<'a> {
    pub graph: &'a Graph,
    pub families: &'a Families,
    /// Tables in between must agree with it, as with each other and with those that are wanted.
    pub variant: Option<&'a Variant>,
    pub wanted: &'a [u32],
    /// Steps between wanted tables that the graph lacks.
    pub(super) extra: &'a [Step],
    pub effort: usize,
}

impl Tree {
    pub fn reaches(&self, table: u32) -> bool {
        self.steps.iter().any(|step| step.edge.other == table)
    }
}

impl Search<'_> {
    /// The best tree and its rivals. Where there is none, the tree over as many of the wanted
    /// tables as can be reached from the first.
    pub fn trees(&mut self) -> Result<Vec<Tree>, Tree> {
        let (graph, wanted) = (self.graph, self.wanted);
        // A tree that grows greedily depends on where it starts, and must not start at a hub.
        let mut roots: Vec<u32> = wanted.iter().copied().filter(|it| !graph.is_hub(*it)).collect();
        let mut trees = vec![self.grow(wanted[0], &[])?];
        let root = if roots.is_empty() { wanted[0] } else { roots.remove(0) };
        if root != wanted[0]
            && let Ok(tree) = self.grow(root, &[])
        {
            trees = vec![tree];
        }
        let limit = self.effort + MAX_EFFORT;
        for other in roots.into_iter().filter(|_| wanted.len() > 2) {
            if self.effort < limit {
                trees.extend(self.grow(other, &[]));
            }
        }
        // Each alternative does without one more edge of a tree that is known.
        let mut known = vec![(trees[0].clone(), Vec::new())];
        for at in 0..MAX_TREES {
            let Some((tree, banned)) = known.get(at).cloned() else { break };
            for ends in self.shape(&tree) {
                let banned = [banned.as_slice(), &[ends]].concat();
                let other = (self.effort < limit).then(|| self.grow(root, &banned).ok()).flatten();
                if let Some(other) = other.filter(|other| self.is_new(other, &trees)) {
                    trees.push(other.clone());
                    known.push((other, banned));
                }
            }
        }
        trees.sort_by_cached_key(|tree| (tree.cost, self.shape(tree)));
        let mut shown: Vec<Tree> = Vec::new();
        for tree in trees {
            let is_rival = shown.first().is_none_or(|best| self.rivals(&tree, best));
            if shown.len() < MAX_TREES && is_rival && self.is_new(&tree, &shown) {
                shown.push(tree);
            }
        }
        Ok(shown)
    }

    /// The copies of a table in between count as one, or each would give an alternative.
    fn ends(&self, step: &Step) -> Ends {
        let [a, b] = [step.from, step.edge.other].map(|table| match self.families.of(table) {
            Some(family)
                if !self.wanted.contains(&table) && !self.graph.crosses_variants(table) =>
            {
                family.members[0]
            }
            _ => table,
        });
        (a.min(b), a.max(b))
    }

    fn shape(&self, tree: &Tree) -> Vec<Ends> {
        let mut shape: Vec<Ends> = tree.steps.iter().map(|step| self.ends(step)).collect();
        shape.sort_unstable();
        shape
    }

    fn is_new(&self, tree: &Tree, known: &[Tree]) -> bool {
        known.iter().all(|other| self.shape(other) != self.shape(tree))
    }

    /// Whether a tree is worth showing beside the best one.
    fn rivals(&self, tree: &Tree, best: &Tree) -> bool {
        let is_between = |table: &u32| !self.wanted.contains(table);
        let mut between = best.steps.iter().map(|it| it.edge.other).filter(is_between).peekable();
        let is_detour = tree.steps.len() > best.steps.len()
            && (between.peek().is_some() || self.wanted.len() > 2)
            && between.all(|table| tree.reaches(table));
        let is_worse_in = |flaw: &dyn Fn(&Edge) -> bool| {
            let [own, theirs] = [tree, best].map(|it| it.steps.iter().any(|step| flaw(&step.edge)));
            own && !theirs
        };
        tree.cost <= best.cost + best.cost / 2 + JOIN + 2
            && !is_detour
            && !is_worse_in(&|edge| is_between(&edge.other) && self.graph.is_hub(edge.other))
            && !is_worse_in(&|edge| edge.is_guess)
            && !is_worse_in(&|edge| edge.is_doubtful)
            && !is_worse_in(&Edge::is_audit)
    }

    /// Adds the nearest missing table again and again. Hubs come last, so that no path leans on one.
    fn grow(&mut self, root: u32, banned: &[Ends]) -> Result<Tree, Tree> {
        let (mut tree, mut members) = (Tree::default(), vec![root]);
        loop {
            let missing = self.wanted.iter().filter(|it| !members.contains(it));
            let (hubs, others): (Vec<u32>, Vec<u32>) =
                missing.partition(|it| self.graph.is_hub(**it));
            if hubs.is_empty() && others.is_empty() {
                return Ok(tree);
            }
            let mut nearest = |goals: &[u32]| self.nearest(&members, &tree.steps, goals, banned);
            let Some((cost, steps)) = nearest(&others).or_else(|| nearest(&hubs)) else {
                return Err(tree);
            };
            tree.cost += cost;
            members.extend(steps.iter().map(|step| step.edge.other));
            tree.steps.extend(steps);
        }
    }

    /// Dijkstra's search. A state is a table, and whether many rows of the one before refer to it.
    fn nearest(
        &mut self,
        members: &[u32],
        tree: &[Step],
        goals: &[u32],
        banned: &[Ends],
    ) -> Option<(u32, Vec<Step>)> {
        if goals.is_empty() {
            return None;
        }
        let state = |table: u32, is_parent: bool| 2 * table as usize + usize::from(is_parent);
        let mut costs = vec![u32::MAX; 2 * self.graph.ids()];
        let mut came_by: Vec<Option<(usize, Edge)>> = vec![None; costs.len()];
        let mut queue = BinaryHeap::new();
        for &table in members {
            let is_parent = tree.iter().any(|it| it.target() == table && !it.edge.is_one_to_one);
            // No step leads back into the tree.
            costs[state(table, false)..=state(table, true)].fill(0);
            queue.push(Reverse((0, state(table, is_parent))));
        }
        // The cost of the best way to a goal so far, past which nothing need be queued.
        let mut bound = u32::MAX;
        let prices = Costs { graph: self.graph, wanted: self.wanted };
        let mut path: Vec<Step> = Vec::new();
        while let Some(Reverse((cost, at))) = queue.pop() {
            let table = (at / 2) as u32;
            if cost > costs[at] {
                continue;
            }
            path.clear();
            let back = std::iter::successors(came_by[at], |(before, _)| came_by[*before]);
            let back = back.map(|(before, edge)| Step { from: (before / 2) as u32, edge });
            path.extend(back.take(MAX_JOINS + 1));
            if goals.contains(&table) {
                path.reverse();
                return Some((cost, path));
            }
            let extra = self.extra.iter().filter(|step| step.from == table).map(|step| step.edge);
            self.effort += self.graph.edges(table).len();
            for edge in self.graph.edges(table).chain(extra) {
                let step = Step { from: table, edge };
                let to = state(edge.other, edge.is_outgoing && !edge.is_one_to_one);
                if cost + JOIN > costs[to].min(bound) {
                    continue;
                }
                let Some(price) = prices.of(&step, at % 2 == 1, &path) else { continue };
                let next = cost + price;
                if next < costs[to].min(bound)
                    && self.may_enter(edge.other, members, &path)
                    && !banned.contains(&self.ends(&step))
                {
                    (costs[to], came_by[to]) = (next, Some((at, edge)));
                    queue.push(Reverse((next, to)));
                    bound = if goals.contains(&edge.other) { next } else { bound };
                }
            }
        }
        None
    }

    /// Whether a table is not on the path yet, and is of the same variant as all others.
    fn may_enter(&self, table: u32, members: &[u32], path: &[Step]) -> bool {
        let passed =
            || path.iter().map(|step| step.from).chain(path.first().map(|it| it.edge.other));
        let mut others = self.wanted.iter().chain(members).copied().chain(passed());
        passed().all(|other| other != table)
            && self.families.variant(table).filter(|_| !self.wanted.contains(&table)).is_none_or(
                |own| {
                    self.variant.is_none_or(|chosen| own.agrees(chosen))
                        && others.all(|other| self.graph.agree(self.families, table, other))
                },
            )
    }
}
