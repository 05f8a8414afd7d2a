//! Counts votes for tables.
//!
//! Each thing that a request needs has a vote, which it splits among the tables that could be that
//! thing. So the second table of one need competes fairly with the first of another. Then the
//! likely tables vote for those that link them, and for their own neighbours.

use super::network::Network;

/// How many tables share a vote, and how many of the likeliest ones vote for others.
const CANDIDATES: usize = 16;
const VOTERS: usize = 8;
/// The needs vote this often, each time in view of the others' last votes.
const ROUNDS: usize = 3;

/// A table that fits half as well has an eighth of the odds.
const FIT_POWER: i32 = 3;
/// How much the odds of a table rise with each certain one that it joins, where none gives 1.
const JOIN: f32 = 2.0;
/// The votes of two certain tables for what links them, and of one for its parents and children.
const LINK: f32 = 0.6;
const PARENTS: f32 = 0.3;
const CHILDREN: f32 = 0.2;
/// What is left for a link that both tables refer to, which only says what they have in common.
const SHARED_PARENT: f32 = 0.3;

/// Tables, each with a number, the highest first.
pub type Shares = Vec<(usize, f32)>;

/// An entity, or a word of the question.
pub struct Need {
    pub votes: f32,
    /// By table: how well it fits, up to 1.
    pub fits: Vec<f32>,
}

pub struct Tally<'a> {
    network: &'a Network,
    relevance: &'a [f32],
    /// By table.
    pub votes: Vec<f32>,
}

impl<'a> Tally<'a> {
    pub fn new(network: &'a Network, relevance: &'a [f32]) -> Self {
        Self { network, relevance, votes: vec![0.0; relevance.len()] }
    }

    pub fn cast(&mut self, ballot: impl IntoIterator<Item = (usize, f32)>) {
        ballot.into_iter().for_each(|(table, share)| self.votes[table] += share);
    }

    /// Lets the needs agree on tables that join, and gives how each voted. A need that no table
    /// fits well casts only a part of its votes.
    pub fn count(&mut self, needs: &[Need]) -> Vec<Shares> {
        let odds = |need: &Need| {
            let fitting = need.fits.iter().enumerate().filter(|(_, fit)| **fit > 0.0);
            let odds = best(
                fitting.map(|(at, fit)| (at, fit.powi(FIT_POWER) * self.appeal(at))),
                CANDIDATES,
            );
            (need.votes * need.fits.iter().copied().fold(0.0, f32::max), odds)
        };
        let odds: Vec<(f32, Shares)> = needs.iter().map(odds).collect();
        let mut ballots = vec![Shares::new(); needs.len()];
        for _ in 0..ROUNDS {
            for ((votes, odds), ballot) in odds.iter().zip(&mut ballots) {
                self.cast(ballot.iter().map(|(table, share)| (*table, -share)));
                *ballot = split(*votes, odds.iter().map(|it| (it.0, it.1 * self.joined(it.0))));
                self.cast(ballot.iter().copied());
            }
        }
        ballots
    }

    /// The likely tables vote for those that a query on them would need too.
    pub fn bring_neighbours(&mut self) {
        let mut voters = best(self.votes.iter().copied().enumerate(), VOTERS);
        voters.iter_mut().for_each(|(_, votes)| *votes = votes.min(1.0));
        let mut ballots = Vec::new();
        for (at, &(table, votes)) in voters.iter().enumerate() {
            ballots.push(self.for_neighbours(table, true, PARENTS * votes));
            ballots.push(self.for_neighbours(table, false, CHILDREN * votes));
            let apart =
                voters[..at].iter().filter(|it| self.network.between(table, it.0).is_none());
            ballots.extend(apart.map(|it| self.for_links(table, it.0, LINK * votes * it.1)));
        }
        self.cast(ballots.into_iter().flatten());
    }

    fn for_neighbours(&self, table: usize, is_parent: bool, votes: f32) -> Shares {
        let side = self.network.neighbours(table).iter().filter(|it| it.is_parent == is_parent);
        self.for_joins(votes, side.map(|it| (it.table, it.sureness)))
    }

    fn for_links(&self, table: usize, other: usize, votes: f32) -> Shares {
        let links = self.network.neighbours(table).iter().filter_map(|near| {
            let far = self.network.between(other, near.table)?;
            let direction = if near.is_parent && far.is_parent { SHARED_PARENT } else { 1.0 };
            Some((near.table, near.sureness * far.sureness * direction))
        });
        self.for_joins(votes, links)
    }

    /// Splits votes among tables, each with how surely it joins.
    fn for_joins(&self, votes: f32, joins: impl Iterator<Item = (usize, f32)> + Clone) -> Shares {
        let surest = joins.clone().map(|(_, sureness)| sureness).fold(0.0, f32::max);
        split(votes * surest, joins.map(|(table, sureness)| (table, sureness * self.appeal(table))))
    }

    /// The odds of a table among others that fit or join as well.
    fn appeal(&self, table: usize) -> f32 {
        self.relevance[table] * self.network.nodes[table].standing.weight()
    }

    fn joined(&self, table: usize) -> f32 {
        let neighbours = self.network.neighbours(table).iter();
        1.0 + JOIN
            * neighbours.map(|it| it.sureness * self.votes[it.table].clamp(0.0, 1.0)).sum::<f32>()
    }
}

fn split(votes: f32, odds: impl Iterator<Item = (usize, f32)>) -> Shares {
    let odds = best(odds, CANDIDATES);
    let all: f32 = odds.iter().map(|(_, odds)| odds).sum();
    odds.into_iter().map(|(table, odds)| (table, votes * odds / all)).collect()
}

/// The tables with the highest scores above 0.
pub fn best(scores: impl Iterator<Item = (usize, f32)>, limit: usize) -> Shares {
    let mut best: Shares = scores.filter(|(_, score)| *score > 0.0).collect();
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if limit < best.len() {
        best.select_nth_unstable_by(limit, order);
        best.truncate(limit);
    }
    best.sort_unstable_by(order);
    best
}
