//! Gives each aggregate to the query whose rows it reads.

use crate::Dialect;
use crate::plan::{ExprId, ExprKind, Plan, QueryId, Role};

pub fn assign(plan: &mut Plan, dialect: &Dialect) {
    let aggregates = plan.each_expr().filter(|(_, expr)| expr.call(Role::Aggregate).is_some());
    let owners: Vec<_> = aggregates.map(|(id, _)| (id, owner(plan, id, dialect))).collect();
    for (aggregate, owner) in owners {
        plan[owner].aggregates.push(aggregate);
    }
}

/// The innermost query whose columns it names, or else the one that it is written in.
fn owner(plan: &Plan, aggregate: ExprId, dialect: &Dialect) -> QueryId {
    let own = plan[aggregate].query;
    let named = plan.within(aggregate).filter_map(|(_, expr)| match expr.kind {
        ExprKind::Column(column) => Some(plan[column.source].query),
        ExprKind::Row(source) => Some(plan[source].query),
        ExprKind::Alias(value) => Some(plan[value].query),
        ExprKind::Unresolved => Some(own),
        _ => None,
    });
    // A query inside the arguments comes later in the plan, and one around the call earlier.
    let innermost = named.filter(|query| *query <= own).max().unwrap_or(own);
    match plan.clause_in(aggregate, innermost) {
        Some(clause)
            if clause.takes_aggregates() || !dialect.grouping.keeps_misplaced_aggregates =>
        {
            innermost
        }
        _ => own,
    }
}
