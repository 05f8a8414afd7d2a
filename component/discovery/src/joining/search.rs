//! Finds the cheapest trees that connect some tables in the reference graph.

use super::graph::{Graph, Link};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What each step costs.
const JOIN: u32 = 10;
const GUESS: u32 = 60;
const AUDIT: u32 = 100;
/// Two tables that refer to a third only have it in common, and that says less the more tables
/// refer to it. This is the cost for each doubling of those.
const SHARED_PARENT: u32 = 6;
const SHARED_HUB: u32 = 80;
const PAST_HUB: u32 = 8;

/// The search for alternatives ends after it has looked at this many links.
const MAX_EFFORT: usize = 60_000;
const MAX_TREES: usize = 3;

/// A step from a table of the tree to a new one.
#[derive(Clone, Copy)]
pub struct Step {
    pub(super) from: u32,
    pub(super) link: Link,
}

/// Some tables, connected.
#[derive(Clone)]
pub struct Tree {
    /// In the order in which they were found.
    pub steps: Vec<Step>,
    cost: u32,
    /// Whether it goes through a hub that was not asked for.
    uses_hub: bool,
}

/// Two tables, the lower id first.
type Edge = (u32, u32);

impl Step {
    fn edge(&self) -> Edge {
        (self.from.min(self.link.other), self.from.max(self.link.other))
    }
}

impl Tree {
    fn edges(&self) -> Vec<Edge> {
        let mut edges: Vec<Edge> = self.steps.iter().map(Step::edge).collect();
        edges.sort_unstable();
        edges
    }

    /// Whether it is worth showing beside the best one.
    fn rivals(&self, best: &Self, wanted: &[u32]) -> bool {
        let reaches = |table: u32| self.steps.iter().any(|step| step.link.other == table);
        let mut between =
            best.steps.iter().map(|it| it.link.other).filter(|it| !wanted.contains(it)).peekable();
        let is_detour = self.steps.len() > best.steps.len()
            && (between.peek().is_some() || wanted.len() > 2)
            && between.all(reaches);
        let has =
            |tree: &Self, flaw: fn(&Link) -> bool| tree.steps.iter().any(|step| flaw(&step.link));
        let is_worse_in = |flaw| has(self, flaw) && !has(best, flaw);
        self.cost <= best.cost + best.cost / 2 + JOIN
            && !is_detour
            && (best.uses_hub || !self.uses_hub)
            && !is_worse_in(|link| link.is_guess)
            && !is_worse_in(|link| link.is_audit)
    }
}

struct Search<'a> {
    graph: &'a Graph,
    wanted: &'a [u32],
    effort: usize,
}

/// The best tree and its rivals, or else the tables that the first one has no way to.
pub fn trees(graph: &Graph, wanted: &[u32]) -> Result<Vec<Tree>, Vec<u32>> {
    let mut search = Search { graph, wanted, effort: 0 };
    let mut trees = vec![search.grow(wanted[0], &[])?];
    // A tree that grows greedily depends on where it starts, and must not start at a hub.
    let mut roots: Vec<u32> =
        wanted.iter().copied().filter(|table| !graph.is_hub(*table)).collect();
    if graph.is_hub(wanted[0]) && !roots.is_empty() {
        trees = vec![search.grow(roots[0], &[])?];
    }
    let root = if roots.is_empty() { wanted[0] } else { roots.remove(0) };
    let limit = search.effort + MAX_EFFORT;
    for other in roots.into_iter().filter(|_| wanted.len() > 2) {
        if search.effort < limit {
            trees.extend(search.grow(other, &[]));
        }
    }
    // Each alternative does without one more edge of a tree that is known.
    let mut known = vec![(trees[0].clone(), Vec::new())];
    for at in 0..MAX_TREES {
        let Some((tree, banned)) = known.get(at).cloned() else { break };
        for edge in tree.edges() {
            let banned = [banned.as_slice(), &[edge]].concat();
            let other = (search.effort < limit).then(|| search.grow(root, &banned).ok()).flatten();
            if let Some(other) =
                other.filter(|other| trees.iter().all(|it| it.edges() != other.edges()))
            {
                trees.push(other.clone());
                known.push((other, banned));
            }
        }
    }
    trees.sort_by_cached_key(|tree| (tree.cost, tree.edges()));
    let mut shown: Vec<Tree> = Vec::new();
    for tree in trees {
        let is_new = shown.iter().all(|it| it.edges() != tree.edges());
        if is_new
            && shown.len() < MAX_TREES
            && shown.first().is_none_or(|best| tree.rivals(best, wanted))
        {
            shown.push(tree);
        }
    }
    Ok(shown)
}

impl Search<'_> {
    /// Adds the nearest missing table again and again. Hubs come last, so that no path leans on one.
    fn grow(&mut self, root: u32, banned: &[Edge]) -> Result<Tree, Vec<u32>> {
        let mut tree = Tree { steps: Vec::new(), cost: 0, uses_hub: false };
        let mut members = vec![root];
        loop {
            let missing: Vec<u32> =
                self.wanted.iter().copied().filter(|it| !members.contains(it)).collect();
            if missing.is_empty() {
                tree.uses_hub =
                    members.iter().any(|it| self.graph.is_hub(*it) && !self.wanted.contains(it));
                return Ok(tree);
            }
            let (hubs, others): (Vec<u32>, Vec<u32>) =
                missing.iter().partition(|it| self.graph.is_hub(**it));
            let mut nearest = |goals: &[u32]| self.nearest(&members, &tree.steps, goals, banned);
            let (cost, steps) = nearest(&others).or_else(|| nearest(&hubs)).ok_or(missing)?;
            tree.cost += cost;
            members.extend(steps.iter().map(|step| step.link.other));
            tree.steps.extend(steps);
        }
    }

    /// Dijkstra's search. A state is a table, and whether the step to it went along a reference.
    fn nearest(
        &mut self,
        members: &[u32],
        tree: &[Step],
        goals: &[u32],
        banned: &[Edge],
    ) -> Option<(u32, Vec<Step>)> {
        if goals.is_empty() {
            return None;
        }
        let state = |table: u32, is_referred: bool| 2 * table as usize + usize::from(is_referred);
        let mut costs = vec![u32::MAX; 2 * self.graph.ids()];
        let mut came_by: Vec<Option<(usize, Link)>> = vec![None; costs.len()];
        let mut queue = BinaryHeap::new();
        for &table in members {
            let is_target = |step: &Step| {
                table == if step.link.is_outgoing { step.link.other } else { step.from }
            };
            // No step leads back into the tree.
            costs[state(table, false)..=state(table, true)].fill(0);
            queue.push(Reverse((0, state(table, tree.iter().any(is_target)))));
        }
        // The cost of the best way to a goal so far, past which nothing need be queued.
        let mut bound = u32::MAX;
        while let Some(Reverse((cost, at))) = queue.pop() {
            let table = (at / 2) as u32;
            if cost > costs[at] {
                continue;
            }
            if goals.contains(&table) {
                let back = std::iter::successors(came_by[at], |(before, _)| came_by[*before]);
                let mut steps: Vec<Step> =
                    back.map(|(before, link)| Step { from: (before / 2) as u32, link }).collect();
                steps.reverse();
                return Some((cost, steps));
            }
            let before = came_by[at].map(|(before, _)| (before / 2) as u32);
            let tolls = self.tolls(table, at % 2 == 1);
            self.effort += self.graph.links(table).len();
            for link in self.graph.links(table).filter(|link| Some(link.other) != before) {
                let is_goal = goals.contains(&link.other);
                // Whoever asks for the users too wants that reference.
                let is_asked_for = if link.is_outgoing { is_goal } else { members == [table] };
                let next = cost
                    + tolls[usize::from(link.is_outgoing)]
                    + if link.is_guess { GUESS } else { JOIN }
                    + u32::from(link.is_audit) * if is_asked_for { JOIN / 2 } else { AUDIT };
                let to = state(link.other, link.is_outgoing);
                if next < costs[to].min(bound)
                    && !banned.contains(&Step { from: table, link }.edge())
                {
                    (costs[to], came_by[to]) = (next, Some((at, link)));
                    queue.push(Reverse((next, to)));
                    bound = if is_goal { next } else { bound };
                }
            }
        }
        None
    }

    /// What it costs to go on from a table: to one that refers to it, and to one that it refers to.
    fn tolls(&self, table: u32, is_referred: bool) -> [u32; 2] {
        let shared = SHARED_PARENT * (1 + self.graph.referrers(table).max(1).ilog2());
        match (is_referred, self.graph.is_hub(table), self.wanted.contains(&table)) {
            (true, true, _) => [shared + SHARED_HUB, PAST_HUB],
            (true, false, false) => [shared, 0],
            // Where all else is equal, a reference of their own beats a parent that two tables share.
            (true, false, true) => [1, 0],
            (false, true, false) => [PAST_HUB, 0],
            _ => [0, 0],
        }
    }
}
