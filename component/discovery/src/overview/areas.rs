//! Groups tables by subject.
//!
//! Tables whose names start alike are one area. A few such join the area of the table that they
//! have most to do with, so that the lines of an order are with the orders, whatever their name.

use super::Placed;
use crate::finding::network::{Neighbour, Network};
use crate::finding::terms::Corpus;
use crate::finding::titles::Prefixes;
use crate::profile::{Profile, Profiles};
use std::cmp::Ordering;
use std::collections::HashMap;

/// A start that more names have, or half of all, is a prefix, and the subject comes after it.
const MAX_NAMESAKES: u32 = 30;
/// An area of its own takes one namesake for so many tables of the catalog, and from 2 to 4.
const TABLES_PER_NAMESAKE: usize = 50;
/// Or else it takes this many tables that refer to its first.
const MIN_REFERRERS: usize = 6;

pub fn place(
    profiles: &Profiles,
    corpus: &Corpus,
    prefixes: &Prefixes,
    network: &Network,
) -> Vec<Placed> {
    let weight = |table: &Profile| network.nodes[table.id as usize].standing.weight();
    let mut tables: Vec<&Profile> = profiles.distinct().collect();
    tables.sort_by(|a, b| weight(b).total_cmp(&weight(a)));

    let crowd = MAX_NAMESAKES.min(tables.len() as u32 / 2);
    let subject = |table: &Profile| {
        let mut name = Prefixes::key(corpus.name_of(table.id));
        let end = (1..name.len()).find(|end| prefixes.count(&name[..*end]) <= crowd);
        name.truncate(end.unwrap_or(name.len()));
        (table.schema.clone(), name)
    };
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for table in &tables {
        let place = *places.entry(subject(table)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(table.id as usize);
    }

    // The groups are in the order of their first tables, so each can only join a more central one.
    let mut heads: Vec<Option<usize>> = vec![None; profiles.ids()];
    let min_namesakes = (tables.len() / TABLES_PER_NAMESAKE).clamp(2, 4);
    let mut sizes = vec![0; profiles.ids()];
    for group in groups {
        let neighbours = network.neighbours(group[0]);
        let referrers = neighbours.iter().filter(|it| !it.is_parent).count();
        let is_small = group.len() < min_namesakes && referrers < MIN_REFERRERS;
        // Best is its owner, then a table that it refers to, then one that refers to it.
        let closeness = |it: &Neighbour| {
            (it.is_parent, it.is_owned, it.sureness * network.nodes[it.table].room)
        };
        let placed = neighbours.iter().filter(|it| is_small && heads[it.table].is_some());
        let closest = placed
            .max_by(|a, b| closeness(a).partial_cmp(&closeness(b)).unwrap_or(Ordering::Equal));
        let head = closest.and_then(|it| heads[it.table]).unwrap_or(group[0]);
        sizes[head] += group.len();
        group.into_iter().for_each(|table| heads[table] = Some(head));
    }
    let placed = |table: &&Profile| {
        let is_area = |head: &usize| sizes[*head] > 1 || network.neighbours(*head).len() > 1;
        Placed {
            table: table.id,
            area: heads[table.id as usize].filter(is_area).map(|it| it as u32),
        }
    };
    tables.iter().map(placed).collect()
}
