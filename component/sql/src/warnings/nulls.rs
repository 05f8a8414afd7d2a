//! Conditions that a null makes neither true nor false.

use super::Review;
use crate::dialect::listed;
use crate::plan::{
    ColumnRef, Comparison, ExprId, ExprKind, JoinKind, Literal, Plan, Query, QueryId, SubqueryUse,
};

/// Functions that give null for a null, on every engine that has them.
const STRICT_FUNCTIONS: &str =
    "abs date day extract length lower month round strftime substr substring trim upper year";

pub fn check(review: &mut Review<'_>) {
    let plan = review.plan;
    let is_null = |id: &ExprId| plan[*id].kind == ExprKind::Literal(Literal::Null);
    // A schema that calls no column NOT NULL, not even a key, says nothing by leaving it out.
    let is_declared = plan.each_source().any(|(id, source)| {
        review.table(id).is_some() && source.columns.iter().any(|it| it.nullable == Some(false))
    });
    for expr in &plan.exprs {
        let text = match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Compare(comparison), operands) if operands.iter().any(is_null) => {
                let test = if *comparison == Comparison::Equal { "IS NULL" } else { "IS NOT NULL" };
                format!(
                    "{} NULL is never true, not even for a null. Write {test}.",
                    comparison.symbol()
                )
            }
            (ExprKind::In { negated: true }, [_, list @ ..]) if list.iter().any(is_null) => {
                "NOT IN is never true with a NULL in its list. Take that out.".to_owned()
            }
            (ExprKind::In { negated: false }, [_, list @ ..]) if list.iter().any(is_null) => {
                "A NULL in the list of IN matches nothing. Write OR … IS NULL.".to_owned()
            }
            (ExprKind::Case { has_subject: true }, [_, branches @ ..])
                if branches.chunks_exact(2).any(|it| is_null(&it[0])) =>
            {
                "WHEN NULL matches nothing. Write CASE WHEN … IS NULL.".to_owned()
            }
            (kind, operands) => {
                let excluded = excluded_by(plan, kind, operands).filter(|_| is_declared);
                let Some(column) = excluded.and_then(|it| nullable_output(review, it)) else {
                    continue;
                };
                let column = review.spell_column(column);
                format!(
                    "NOT IN gives no row at all if {column} is null in any row of the subquery, \
                     and it may be. Write NOT EXISTS, or add {column} IS NOT NULL to the subquery."
                )
            }
        };
        review.warn(expr.at, text, Vec::new());
    }
    plan.queries.iter().for_each(|query| check_outer_joins(review, query));
}

/// The subquery of a NOT IN.
fn excluded_by(plan: &Plan, kind: &ExprKind, operands: &[ExprId]) -> Option<QueryId> {
    match (kind, operands.first().map(|it| &plan[*it].kind)) {
        (ExprKind::Subquery(query, SubqueryUse::In { negated: true }), _)
        | (ExprKind::Not, Some(ExprKind::Subquery(query, SubqueryUse::In { negated: false }))) => {
            Some(*query)
        }
        _ => None,
    }
}

/// The column that a query gives, if a null can get through.
fn nullable_output(review: &mut Review<'_>, query: QueryId) -> Option<ColumnRef> {
    let (plan, query) = (review.plan, &review.plan[query]);
    let value = query.outputs.first()?.value.filter(|it| plan[*it].nullable == Some(true))?;
    let column = plan.column(value).filter(|it| !plan[*it].is_secret)?;
    // Engines call every column of a view nullable, and SQLite most of those of a primary key.
    let table = review.table(column.source).filter(|it| !it.is_view)?;
    let keys = review.catalog()?.unique_keys(table.id);
    let is_key = keys
        .iter()
        .any(|key| key.primary && key.columns.iter().any(|it| **it == *plan[column].name));
    let inner =
        query.joins.iter().filter(|it| it.kind == JoinKind::Inner).filter_map(|it| it.condition);
    let mut conditions = inner.chain(query.filter).chain(query.having);
    let is_sifted = conditions.any(|it| never_null(plan, it, |it| it).contains(&column));
    (!is_sifted && (!is_key || plan[column.source].is_optional)).then_some(column)
}

fn check_outer_joins(review: &mut Review<'_>, query: &Query) {
    let plan = review.plan;
    let optional = query.joins.iter().flat_map(|join| match join.kind {
        JoinKind::Left => &join.right[..],
        JoinKind::Right => &join.left,
        _ => &[],
    });
    let mut optional: Vec<_> = optional.copied().collect();
    let terms = query.filter.filter(|_| !optional.is_empty()).map(|it| plan.conjuncts(it));
    let terms = terms.unwrap_or_default();
    // Who writes IS NOT NULL means to drop the rows with no match.
    for term in terms.iter().filter(|it| plan[**it].kind == ExprKind::IsNull { negated: true }) {
        let meant = never_null(plan, *term, |it| it.source);
        optional.retain(|it| !meant.contains(it));
    }
    for term in terms {
        for source in
            never_null(plan, term, |it| it.source).into_iter().filter(|it| optional.contains(it))
        {
            let name = review.title(source);
            let text = format!(
                "This condition on {name} drops the rows that have no match in it, so its outer \
                 join acts as an inner one. Move the condition into that join's ON, or write JOIN."
            );
            review.warn(plan[term].at, text, Vec::new());
        }
    }
}

/// The columns, as `key` names them, of which a null keeps a condition from being true.
fn never_null<K: Copy + Ord>(
    plan: &Plan,
    condition: ExprId,
    key: impl Fn(ColumnRef) -> K,
) -> Vec<K> {
    let first = plan[condition].first.0;
    let mut sets: Vec<Vec<K>> = Vec::new();
    for (id, expr) in plan.within(condition) {
        let is_logical =
            |it: &ExprId| matches!(plan[*it].kind, ExprKind::And | ExprKind::IsNull { .. });
        let deciding = match &expr.kind {
            // NOT of what is false is true, and only NOT of null is null.
            ExprKind::Not | ExprKind::Compare(_) if expr.operands.iter().any(is_logical) => 0,
            ExprKind::And
            | ExprKind::Or
            | ExprKind::Not
            | ExprKind::Cast
            | ExprKind::Compare(_) => usize::MAX,
            ExprKind::Operator(sign) if is_strict(sign) => usize::MAX,
            ExprKind::In { .. } | ExprKind::Between { .. } | ExprKind::IsNull { negated: true } => {
                1
            }
            ExprKind::Subquery(_, SubqueryUse::In { negated: false }) => 1,
            ExprKind::Call(call) if listed(STRICT_FUNCTIONS, &call.name) => call.arguments,
            _ => 0,
        };
        let operands = expr.operands.iter().take(deciding);
        let operands =
            operands.filter_map(|it| sets.get_mut(it.0.checked_sub(first)?).map(std::mem::take));
        let merged = operands.reduce(|mut all, next| {
            match expr.kind {
                ExprKind::Or => all.retain(|it| next.contains(it)),
                _ => all.extend(next),
            }
            all
        });
        sets.push(merged.unwrap_or_else(|| plan.column(id).map(&key).into_iter().collect()));
    }
    let mut found = sets.pop().unwrap_or_default();
    found.sort_unstable();
    found.dedup();
    found
}

fn is_strict(operator: &str) -> bool {
    listed("+ - * / % LIKE ILIKE", operator.trim_start_matches("NOT "))
}
