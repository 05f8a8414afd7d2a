//! The joins between tables as ranking sees them, with each family as one table.

use super::standing::Standing;
use super::terms::Corpus;
use crate::bytes::{Reader, Write};
use crate::joining::{Graph, Join, Role};
use crate::profile::Profiles;
use ivd_catalog::families::Families;
use std::collections::BTreeMap;
use std::ops::Range;

/// What is left of the sureness of a join that is a guess, of a weak guess, and of a column that
/// says who wrote the row.
const GUESS: f32 = 0.7;
const DOUBTFUL: f32 = 0.6;
const AUDIT: f32 = 0.2;
/// Added to the number of tables, since in a small catalog most may refer to one for good reason.
const FEW_TABLES: f32 = 10.0;
/// A table with this many neighbours says half as much about each, and a hub half of that.
const CROWD: f32 = 40.0;
const HUB: f32 = 0.5;

/// The best join between two tables, as one of them sees it.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub table: usize,
    /// Whether it is the one that is referred to.
    pub is_parent: bool,
    /// Whether the one that refers is a part of the other, as a line is of its order.
    pub is_owned: bool,
    pub sureness: f32,
}

#[derive(Clone, Default)]
pub struct Node {
    pub standing: Standing,
    /// From 1 down: how much it says of a table that it is next to this one.
    pub room: f32,
    neighbours: Range<usize>,
}

#[derive(Default)]
pub struct Network {
    /// By id.
    pub nodes: Vec<Node>,
    neighbours: Vec<Neighbour>,
}

impl Network {
    pub fn build(profiles: &Profiles, corpus: &Corpus, joins: &[Vec<Join>], graph: &Graph) -> Self {
        let mut best = BTreeMap::<(u32, u32), (f32, bool)>::new();
        for join in joins.iter().flatten() {
            let sureness = if join.is_guess() { GUESS } else { 1.0 }
                * if join.is_doubtful { DOUBTFUL } else { 1.0 }
                * if join.role == Role::Audit { AUDIT } else { 1.0 };
            let known = best.entry((profiles.leader(join.from), profiles.leader(join.to)));
            let known = known.or_default();
            *known = (known.0.max(sureness), known.1 || join.role == Role::Owner);
        }
        best.retain(|(from, to), _| from != to);
        // That a table refers to what nearly all do, such as the tenant, says nothing.
        let mut commonness = vec![0.0_f32; profiles.ids()];
        let share = 1.0 / (profiles.distinct().count() as f32 + FEW_TABLES);
        best.keys().for_each(|(_, to)| commonness[*to as usize] += share);
        let ids = 0..profiles.ids() as u32;
        let mut all = vec![Vec::new(); profiles.ids()];
        for ((from, to), (sureness, is_owned)) in best {
            let (from, to) = (from as usize, to as usize);
            let sureness = sureness * (1.0 - commonness[to]);
            all[from].push(Neighbour { table: to, is_parent: true, is_owned, sureness });
            all[to].push(Neighbour { table: from, is_parent: false, is_owned, sureness });
        }
        let mut network = Self::default();
        for (id, mut neighbours) in ids.zip(all) {
            neighbours.sort_by_key(|it| it.table);
            let count = |is_parent: bool| {
                let side = neighbours.iter().filter(|it| it.is_parent == is_parent);
                side.map(|it| it.sureness).sum()
            };
            let table = profiles.get(id).filter(|_| profiles.leader(id) == id);
            let standing =
                table.map(|it| Standing::of(it, profiles, corpus, count(false), count(true)));
            let room = CROWD / (CROWD + neighbours.len() as f32)
                * if graph.is_hub(id) { HUB } else { 1.0 };
            network.push(standing.unwrap_or_default(), room, neighbours);
        }
        network
    }

    fn push(&mut self, standing: Standing, room: f32, more: impl IntoIterator<Item = Neighbour>) {
        let start = self.neighbours.len();
        self.neighbours.extend(more);
        self.nodes.push(Node { standing, room, neighbours: start..self.neighbours.len() });
    }

    /// The member that stands for a table's family here, or else the table itself.
    pub fn leader(&self, table: u32, families: &Families) -> usize {
        let members = families.of(table).into_iter().flat_map(|family| &family.members);
        let mut members = members.map(|id| *id as usize);
        members.find(|id| self.nodes[*id].standing.liveness > 0.0).unwrap_or(table as usize)
    }

    /// By id. Two tables that refer to each other are there twice.
    pub fn neighbours(&self, table: usize) -> &[Neighbour] {
        &self.neighbours[self.nodes[table].neighbours.clone()]
    }

    /// The join between two tables, as the first sees it.
    pub fn between(&self, table: usize, other: usize) -> Option<&Neighbour> {
        let neighbours = self.neighbours(table);
        Some(&neighbours[neighbours.binary_search_by_key(&other, |it| it.table).ok()?])
    }

    pub fn write(&self) -> Vec<u8> {
        let mut blob = Vec::new();
        for (table, Node { standing, room, .. }) in self.nodes.iter().enumerate() {
            [standing.liveness, standing.importance, *room]
                .into_iter()
                .for_each(|it| blob.fraction(it));
            blob.list(self.neighbours(table), |blob, it| {
                let flags = u32::from(it.is_parent) << 1 | u32::from(it.is_owned);
                blob.number((it.table as u32) << 2 | flags);
                blob.fraction(it.sureness);
            });
        }
        blob
    }

    pub fn read(blob: &[u8]) -> Self {
        let (mut network, mut reader) = (Self::default(), Reader(blob));
        while let [Some(liveness), Some(importance), Some(room)] =
            [(); 3].map(|()| reader.fraction())
        {
            let neighbours = (0..reader.number().unwrap_or(0)).map_while(|_| {
                let (number, sureness) = (reader.number()?, reader.fraction()?);
                let (is_parent, is_owned) = (number & 2 != 0, number & 1 != 0);
                Some(Neighbour { table: (number >> 2) as usize, is_parent, is_owned, sureness })
            });
            network.push(Standing { liveness, importance }, room, neighbours);
        }
        network
    }
}
