//! A query with groups may name only the columns that have one value in each.

use super::{dependence, spell};
use crate::dialect::BareHaving;
use crate::plan::{ColumnRef, ExprId, ExprKind, Plan, QueryId, QueryKind, Role, SubqueryUse};
use crate::{Dialect, Problems, Schema};
use std::collections::BTreeSet;

pub fn check(plan: &Plan, dialect: &Dialect, schema: &dyn Schema, problems: &mut Problems) {
    let rules = &dialect.grouping;
    let tested = plan.exprs.iter().filter_map(|expr| match expr.kind {
        ExprKind::Subquery(query, SubqueryUse::Exists { .. }) if rules.simplifies_subqueries => {
            Some(query)
        }
        _ => None,
    });
    let unread: BTreeSet<_> =
        tested.filter(|it| plan[*it].having.is_none() && plan[*it].outputs.len() > 1).collect();
    for (id, query) in
        plan.each_query().filter(|(id, it)| it.kind == QueryKind::Select && !unread.contains(id))
    {
        let keys = query.group_by.as_deref().unwrap_or_default();
        // A key that is not known may be any column.
        if keys.iter().any(|key| plan[*key].kind == ExprKind::Unresolved) {
            continue;
        }
        if let Some(having) = query.having.filter(|_| rules.having_sees_only_selected) {
            having_columns(plan, id, having, dialect, problems);
        }
        let is_placed = |it: &ExprId| {
            plan.clause_in(*it, id).is_some_and(|clause| rules.may_aggregate_in(clause))
        };
        let is_grouped = query.group_by.is_some()
            || query.aggregates.iter().any(is_placed)
            || query.having.is_some() && rules.bare_having == BareHaving::Groups;
        let Some(dependence) = rules.dependence.filter(|_| is_grouped) else { continue };

        let sorts = rules.sorts_single_row
            || rules.checks_order && query.group_by.is_some() && rules.reads_order_of(query);
        let later =
            query.order_by.iter().chain(&query.distinct_on).chain(&query.windows).filter(|_| sorts);
        let roots = query
            .outputs
            .iter()
            .filter_map(|it| it.value)
            .chain(query.having.filter(|_| !rules.having_sees_only_selected))
            .chain(later.copied());
        let grouped = keys.iter().map(|key| plan[*key].fingerprint).collect();
        let loose: Vec<_> =
            roots.flat_map(|root| loose_columns(plan, id, root, &grouped, problems)).collect();
        if loose.is_empty() {
            continue;
        }
        let determined = dependence::determined(plan, id, dependence, schema, problems);
        for (at, column) in loose.into_iter().filter(|(_, column)| !determined.has(*column)) {
            let name = spell(plan, dialect, column);
            problems.error(plan[at].at, match query.group_by {
                Some(_) => format!("{name} is neither in GROUP BY nor in an aggregate. Add it to GROUP BY, or take its min or max."),
                None => format!("{name} stands beside an aggregate, with no GROUP BY. Group by it, or take its min or max."),
            });
        }
    }
}

/// The columns of a query that an expression names outside its aggregates and outside the
/// expressions with some fingerprints, in the order of the text.
pub fn loose_columns(
    plan: &Plan,
    owner: QueryId,
    root: ExprId,
    covered: &BTreeSet<u64>,
    problems: &mut Problems,
) -> Vec<(ExprId, ColumnRef)> {
    let (mut loose, mut skipped_to) = (Vec::new(), ExprId(usize::MAX));
    if !problems.afford(root.0 - plan[root].first.0) {
        return loose;
    }
    for (id, expr) in plan.within(root).rev() {
        let is_aggregate =
            plan[owner].aggregates.binary_search(&id).is_ok() || expr.call(Role::Unknown).is_some();
        match expr.kind {
            _ if id >= skipped_to => {}
            _ if is_aggregate || covered.contains(&expr.fingerprint) => skipped_to = expr.first,
            ExprKind::Column(column) if plan[column.source].query == owner => {
                loose.push((id, column))
            }
            _ => {}
        }
    }
    loose.reverse();
    loose
}

/// MySQL's HAVING sees a table's column only where the query selects it or groups by it.
fn having_columns(
    plan: &Plan,
    id: QueryId,
    having: ExprId,
    dialect: &Dialect,
    problems: &mut Problems,
) {
    let query = &plan[id];
    let selected = query.outputs.iter().filter_map(|it| it.value);
    let keys = selected.chain(query.group_by.iter().flatten().copied());
    let seen = keys.filter_map(|it| plan.column(it)).collect::<BTreeSet<_>>();
    let around = std::iter::successors(query.parent, |(parent, _)| plan[*parent].parent);
    let outer =
        around.flat_map(|(parent, _)| &plan[parent].sources).flat_map(|it| &plan[*it].columns);
    // The name may also be an alias, or that of an outer query's column.
    let names: Vec<_> =
        query.outputs.iter().map(|it| &it.name).chain(outer.map(|it| &it.name)).collect();
    for (at, column) in loose_columns(plan, id, having, &BTreeSet::new(), problems) {
        let is_named = || names.iter().any(|name| dialect.same(name, &plan[column].name));
        if plan[at].query == id
            && !query.is_open
            && !seen.contains(&column)
            && problems.afford(names.len())
            && !is_named()
        {
            let name = spell(plan, dialect, column);
            let message = format!(
                "HAVING does not see {name}, which is neither selected nor grouped by. Test it in WHERE, or select it."
            );
            problems.error(plan[at].at, message);
        }
    }
}
