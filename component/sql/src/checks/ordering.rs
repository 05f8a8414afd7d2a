//! What a query with DISTINCT may be sorted by.

use super::grouping::loose_columns;
use crate::dialect::DistinctOrder;
use crate::plan::{ExprId, ExprKind, Plan, Query, QueryKind};
use crate::{Dialect, Problems};
use std::collections::BTreeSet;

pub fn check(plan: &Plan, dialect: &Dialect, problems: &mut Problems) {
    let is_known = |key: &ExprId| plan.within(*key).all(|(_, it)| it.kind != ExprKind::Unresolved);
    for (id, query) in
        plan.each_query().filter(|(_, it)| it.kind == QueryKind::Select && !it.is_open)
    {
        if query.order_by.is_empty()
            || !dialect.grouping.reads_order_of(query)
            || !query.is_distinct && query.distinct_on.is_empty()
        {
            continue;
        }
        if !query.order_by.iter().chain(&query.distinct_on).all(is_known) {
            continue;
        }
        if let Some(key) = key_before_distinct_on(plan, query) {
            let message =
                "ORDER BY must start with the expressions of DISTINCT ON. Put those first.";
            problems.error(plan[key].at, message.to_owned());
        }
        let selected: BTreeSet<_> =
            query.outputs.iter().filter_map(|it| Some(plan[it.value?].fingerprint)).collect();
        for key in query.order_by.iter().copied().filter(|_| query.is_distinct) {
            let is_refused = match dialect.grouping.distinct_order {
                DistinctOrder::Any => false,
                DistinctOrder::SelectedColumns => {
                    !loose_columns(plan, id, key, &selected, problems).is_empty()
                }
                DistinctOrder::SelectedExpressions => !selected.contains(&plan[key].fingerprint),
            };
            if is_refused {
                let message = "With DISTINCT, ORDER BY takes only what is selected. Select it too, or use GROUP BY in place of DISTINCT.";
                problems.error(plan[key].at, message.to_owned());
            }
        }
    }
}

/// The first key of ORDER BY that is not one of DISTINCT ON, while some of those are still to come.
fn key_before_distinct_on(plan: &Plan, query: &Query) -> Option<ExprId> {
    let all: BTreeSet<_> = query.distinct_on.iter().map(|it| plan[*it].fingerprint).collect();
    let mut missing = all.clone();
    let other = query.order_by.iter().find(|key| {
        missing.remove(&plan[**key].fingerprint);
        !all.contains(&plan[**key].fingerprint)
    });
    other.copied().filter(|_| !missing.is_empty())
}
