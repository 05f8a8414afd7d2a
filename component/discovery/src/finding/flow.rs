//! Spreads scores along references, less through the tables that many others are next to.

use crate::joining::Graph;

/// What is left of a score at a table that is referred to, and at one that refers.
const TO_PARENT: f32 = 0.75;
const TO_CHILD: f32 = 0.82;
/// What is left of that over a doubtful reference, or through a hub.
const OVER_GUESS: f32 = 0.55;
const OVER_AUDIT: f32 = 0.2;
const THROUGH_HUB: f32 = 0.5;
/// A table with this many neighbours lends each of them half as much, and borrows half as much.
const CROWD: f32 = 40.0;

/// Each way that a score can go, in the order of the tables that borrow.
pub struct Flow(Vec<Way>);

struct Way {
    borrower: usize,
    lender: usize,
    share: f32,
}

impl Flow {
    pub fn new(graph: &Graph) -> Self {
        let room = |table| {
            let crowded = CROWD / (CROWD + graph.edges(table).len() as f32);
            if graph.is_hub(table) { THROUGH_HUB * crowded } else { crowded }
        };
        let rooms: Vec<f32> = (0..graph.ids() as u32).map(room).collect();
        let mut ways = Vec::new();
        for borrower in 0..graph.ids() {
            ways.extend(graph.edges(borrower as u32).map(|edge| {
                let lender = edge.other as usize;
                let share = rooms[borrower].min(rooms[lender])
                    * if edge.is_outgoing { TO_CHILD } else { TO_PARENT }
                    * if edge.is_guess { OVER_GUESS } else { 1.0 }
                    * if edge.is_audit() { OVER_AUDIT } else { 1.0 };
                Way { borrower, lender, share }
            }));
        }
        Self(ways)
    }

    /// Each table's own score, or the best that a neighbour lends it.
    pub fn step(&self, scores: &[f32]) -> Vec<f32> {
        let mut next = scores.to_vec();
        for way in &self.0 {
            let lent = scores[way.lender] * way.share;
            if lent > next[way.borrower] {
                next[way.borrower] = lent;
            }
        }
        next
    }

    /// Whose score a table has after a step: a neighbour's, or its own.
    pub fn lender(&self, scores: &[f32], table: usize) -> usize {
        let first = self.0.partition_point(|way| way.borrower < table);
        let ways = self.0[first..].iter().take_while(|way| way.borrower == table);
        let offers = ways.map(|way| (way.lender, scores[way.lender] * way.share));
        offers.fold((table, scores[table]), |best, it| if it.1 > best.1 { it } else { best }).0
    }
}
