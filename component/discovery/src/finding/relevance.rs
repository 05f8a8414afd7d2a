//! How much of a request each table answers, together with its neighbours.
//!
//! A table that lacks a word borrows a part of its neighbours' score for it. So tables that answer
//! the question together rise together, and the table that links them with them.

use super::network::Network;

/// How many joins away a table may borrow from.
const STEPS: usize = 2;
/// How much of a score is for the table's own words alone.
const OWN: f32 = 0.3;
/// What is left of a score at a table that is referred to, and at one that refers.
const TO_PARENT: f32 = 0.75;
const TO_CHILD: f32 = 0.82;
/// A smaller share is not worth the time.
const MIN_SHARE: f32 = 0.03;

/// Given each table's own score for each word and entity, its relevance: 1 for the best.
pub fn spread(words: Vec<Vec<f32>>, network: &Network) -> Vec<f32> {
    let loans = loans(network);
    let mut totals = vec![0.0; network.nodes.len()];
    for own in words {
        let mut reach = own.clone();
        for _ in 0..STEPS {
            let before = reach.clone();
            for &(borrower, lender, share) in &loans {
                let lent = before[lender] * share;
                if lent > reach[borrower] {
                    reach[borrower] = lent;
                }
            }
        }
        for (total, (own, reach)) in totals.iter_mut().zip(own.iter().zip(reach)) {
            *total += OWN * own + (1.0 - OWN) * reach;
        }
    }
    totals.iter_mut().zip(&network.nodes).for_each(|(total, it)| *total *= it.standing.liveness);
    let best = totals.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    totals.into_iter().map(|total| total / best).collect()
}

/// Each borrower and lender, and the share of a score that goes from one to the other.
fn loans(network: &Network) -> Vec<(usize, usize, f32)> {
    let mut loans = Vec::new();
    for (borrower, node) in network.nodes.iter().enumerate() {
        loans.extend(network.neighbours(borrower).iter().map(|lender| {
            let room = node.room.min(network.nodes[lender.table].room);
            let direction = if lender.is_parent { TO_CHILD } else { TO_PARENT };
            (borrower, lender.table, room * direction * lender.sureness)
        }));
    }
    loans.retain(|(.., share)| *share >= MIN_SHARE);
    loans
}
