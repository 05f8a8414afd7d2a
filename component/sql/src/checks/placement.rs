//! Where aggregates, windows and set-returning functions may stand.

use crate::dialect::{BareHaving, SetOrder};
use crate::plan::{Clause, ExprId, ExprKind, Plan, Query, QueryId, QueryKind, Role};
use crate::{Dialect, Problems};

pub fn check(plan: &Plan, dialect: &Dialect, problems: &mut Problems) {
    for (id, query) in plan.each_query() {
        aggregates(plan, id, query, dialect, problems);
    }
    // For each query, the last window or set-returning call so far. It is inside any later call
    // that starts before it.
    let mut last_spreading = vec![None::<ExprId>; plan.queries.len()];
    for (id, expr) in plan.each_expr() {
        let (name, role) = match &expr.kind {
            ExprKind::Call(call) => (&call.name, call.role),
            ExprKind::Alias(value) => {
                alias(plan, id, *value, problems);
                continue;
            }
            _ => continue,
        };
        let inner = last_spreading[expr.query.0].filter(|inner| *inner >= expr.first);
        if let Some(inner) = inner.filter(|it| {
            role == Role::Aggregate
                || role == Role::Window && plan[*it].call(Role::Window).is_some()
        }) {
            let message = format!(
                "{} cannot stand inside {name}. Work it out in a subquery.",
                name_of(plan, inner)
            );
            problems.error(plan[inner].at, message);
        }
        let is_allowed = match (role, expr.clause) {
            (Role::Window, clause) => matches!(clause, Clause::Select | Clause::OrderBy),
            (Role::SetReturning, clause) => !matches!(
                clause,
                Clause::On
                    | Clause::Where
                    | Clause::Having
                    | Clause::Limit
                    | Clause::Set
                    | Clause::Returning
            ),
            _ => continue,
        };
        last_spreading[expr.query.0] = Some(id);
        if !is_allowed {
            let (what, place) = (
                if role == Role::Window { "window" } else { "set-returning" },
                expr.clause.keyword(),
            );
            problems.error(expr.at, format!("The {what} function {name} cannot stand in {place}. Select it in a subquery, and use that."));
        }
    }
}

fn name_of(plan: &Plan, call: ExprId) -> &str {
    match &plan[call].kind {
        ExprKind::Call(call) => &call.name,
        _ => "",
    }
}

fn aggregates(plan: &Plan, id: QueryId, query: &Query, dialect: &Dialect, problems: &mut Problems) {
    for pair in query.aggregates.windows(2).filter(|pair| pair[0] >= plan[pair[1]].first) {
        let [inner, outer] = [pair[0], pair[1]].map(|it| name_of(plan, it));
        let message = format!(
            "The aggregate {inner} cannot stand inside {outer}. Work it out in a subquery, and take {outer} of that."
        );
        problems.error(plan[pair[0]].at, message);
    }
    let clause = |aggregate: &ExprId| plan.clause_in(*aggregate, id).unwrap_or(Clause::Select);
    for aggregate in &query.aggregates {
        let (name, clause) = (name_of(plan, *aggregate), clause(aggregate));
        if !clause.takes_aggregates() {
            let remedy = if clause == Clause::Where {
                "Use HAVING, or a subquery"
            } else {
                "Work it out in a subquery"
            };
            problems.error(
                plan[*aggregate].at,
                format!("The aggregate {name} cannot stand in {}. {remedy}.", clause.keyword()),
            );
        }
    }
    if let (QueryKind::Compound(_), SetOrder::Output, Some(key)) =
        (&query.kind, dialect.aliases.set_order, query.aggregates.first())
    {
        problems.error(
            plan[*key].at,
            "A set operation is not sorted by an aggregate. Select it, and sort by its alias."
                .to_owned(),
        );
    }
    let has_in = |wanted: Clause| query.aggregates.iter().find(|it| clause(it) == wanted);
    let may_aggregate =
        |value: ExprId| plan.within(value).any(|(_, it)| it.call(Role::Unknown).is_some());
    let is_plain = || {
        let mut values = query.outputs.iter().filter_map(|it| it.value);
        query.kind == QueryKind::Select
            && query.group_by.is_none()
            && has_in(Clause::Select).or(has_in(Clause::Window)).is_none()
            && !values.any(may_aggregate)
    };
    if let Some(having) =
        query.having.filter(|_| dialect.grouping.bare_having == BareHaving::Refused && is_plain())
    {
        problems.error(plan[having].at, "HAVING needs a GROUP BY, or an aggregate in the select list. Use WHERE for single rows.".to_owned());
    }
    if let Some(key) = has_in(Clause::OrderBy).filter(|_| {
        !dialect.grouping.order_may_aggregate
            && dialect.grouping.reads_order_of(query)
            && has_in(Clause::Having).is_none()
            && is_plain()
    }) {
        let message = format!(
            "ORDER BY has the aggregate {}, and the query has no groups. Add a GROUP BY.",
            name_of(plan, *key)
        );
        problems.error(plan[*key].at, message);
    }
}

/// An alias or a position may bring an aggregate or a window to a clause that takes none.
fn alias(plan: &Plan, id: ExprId, value: ExprId, problems: &mut Problems) {
    let owner = plan[value].query;
    let clause = plan
        .clause_in(id, owner)
        .filter(|it| matches!(it, Clause::On | Clause::Where | Clause::GroupBy | Clause::Having));
    let Some(clause) = clause.filter(|_| problems.afford(value.0 - plan[value].first.0)) else {
        return;
    };
    let is_misplaced = |(inner, expr): &(ExprId, &crate::plan::Expr)| match expr.call(Role::Window)
    {
        Some(_) => expr.query == owner,
        None => clause != Clause::Having && plan[owner].aggregates.binary_search(inner).is_ok(),
    };
    if let Some((call, _)) = plan.within(value).find(is_misplaced) {
        let message = format!(
            "{} names an item with {}, which cannot stand there. Leave it out, or select it in a subquery.",
            clause.keyword(),
            name_of(plan, call)
        );
        problems.error(plan[id].at, message);
    }
}
