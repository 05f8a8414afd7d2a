//! Which of a query's sources have just one row, once the rows of some others are given.

use super::Review;
use super::conditions::Conditions;
use crate::plan::{ColumnRef, SourceId};
use std::collections::HashSet;

/// Of the work limit, for one look at a source or an equality.
const STEPS: usize = 20;

pub struct Determined {
    sources: HashSet<SourceId>,
    columns: HashSet<ColumnRef>,
}

impl Determined {
    /// Follows equalities and unique keys, from one row of each of `sources` and one value of each
    /// of `columns`.
    pub fn by(
        review: &mut Review<'_>,
        conditions: &Conditions,
        sources: &[SourceId],
        columns: &[ColumnRef],
    ) -> Self {
        let mut known = Self {
            sources: sources.iter().copied().collect(),
            columns: columns.iter().chain(&conditions.constants).copied().collect(),
        };
        while review
            .problems
            .afford(STEPS * (conditions.sources.len() + conditions.equalities.len()))
        {
            let before = known.sources.len() + known.columns.len();
            for pair in &conditions.equalities {
                if pair.iter().any(|it| known.has_column(*it)) {
                    known.columns.extend(pair);
                }
            }
            for source in conditions.sources.iter().copied() {
                let is_known =
                    |place: &usize| known.has_column(ColumnRef { source, place: *place });
                if review.keys(source).iter().any(|key| key.iter().all(is_known)) {
                    known.sources.insert(source);
                }
            }
            if before == known.sources.len() + known.columns.len() {
                break;
            }
        }
        known
    }

    pub fn has(&self, source: SourceId) -> bool {
        self.sources.contains(&source)
    }

    pub fn has_column(&self, column: ColumnRef) -> bool {
        self.has(column.source) || self.columns.contains(&column)
    }
}
