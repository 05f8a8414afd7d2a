//! A table that is read without the condition that its rows must meet to count.

use super::Review;
use crate::plan::{Clause, ColumnRef, QueryKind};
use ivd_catalog::condition;
use std::collections::{HashMap, HashSet};

pub fn check(review: &mut Review<'_>) {
    let plan = review.plan;
    let (mut filters, mut minded) = (HashMap::new(), None);
    for (id, source) in plan.each_source() {
        let query = &plan[source.query];
        let is_written = query.kind == QueryKind::Write && query.sources.first() == Some(&id);
        let Some(table) = review.table(id).filter(|_| !is_written) else { continue };
        let ask = || review.catalog().map(|it| it.standing_filters(table.id)).unwrap_or_default();
        for filter in filters.entry(table.id).or_insert_with(ask).iter() {
            let minded = minded.get_or_insert_with(|| minded_columns(review));
            let is_minded = |name: String| {
                let place = source.columns.iter().position(|it| *it.name == *name);
                place.is_some_and(|place| minded.contains(&ColumnRef { source: id, place }))
            };
            if condition::columns(filter).all(is_minded) {
                continue;
            }
            let spelled = condition::conjunct(condition::spell(filter, |it| review.spell(id, it)));
            let place = if source.is_optional { "its join's ON" } else { "WHERE" };
            let text = format!(
                "{} has a standing filter, and the rows that fail it do not count. Add it to {place}.",
                table.name
            );
            review.warn(source.at, text, vec![spelled]);
        }
    }
}

/// The tables' columns by which the statement chooses or groups rows. Whatever it does with a
/// filter's column, as in asking for the deleted rows, its author knows of it.
fn minded_columns(review: &Review<'_>) -> HashSet<ColumnRef> {
    let plan = review.plan;
    let chooses = |it| matches!(it, Clause::On | Clause::Where | Clause::GroupBy | Clause::Having);
    let choosing = plan.each_expr().filter(|(_, expr)| chooses(expr.clause));
    let aggregated =
        plan.queries.iter().flat_map(|it| &it.aggregates).flat_map(|it| plan.within(*it));
    choosing
        .chain(aggregated)
        .filter_map(|(id, _)| Some(plan.origin(plan.column(id)?)?.1))
        .collect()
}
