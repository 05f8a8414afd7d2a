//! Rows and subqueries must have as many columns as their place takes.

use crate::plan::{Clause, Expr, ExprId, ExprKind, Plan, SubqueryUse};
use crate::{Dialect, Problems};

pub fn check(plan: &Plan, dialect: &Dialect, problems: &mut Problems) {
    let mut is_compared = vec![false; plan.exprs.len()];
    for expr in plan.exprs.iter().filter(|expr| compares(expr)) {
        expr.operands.iter().for_each(|operand| is_compared[operand.0] = true);
        let Some(own) = expr.operands.first().and_then(|it| width(plan, *it, dialect)) else {
            continue;
        };
        match expr.kind {
            ExprKind::Subquery(query, _) => {
                if let Some(found) = plan[query].width().filter(|found| *found != own) {
                    let wanted = if own == 1 { "one".to_owned() } else { own.to_string() };
                    problems.error(
                        expr.at,
                        format!("The subquery has {found} columns. Select {wanted}."),
                    );
                }
            }
            ExprKind::Case { .. } => {}
            _ => {
                let mut others =
                    expr.operands[1..].iter().filter_map(|it| width(plan, *it, dialect));
                if let Some(other) = others.find(|other| *other != own) {
                    let message = format!(
                        "A comparison has {own} values on one side, and {other} on the other. Give both the same."
                    );
                    problems.error(expr.at, message);
                }
            }
        }
    }
    // So are the rows inside a row that is compared.
    for (place, expr) in
        plan.exprs.iter().enumerate().rev().filter(|it| it.1.kind == ExprKind::Tuple)
    {
        expr.operands.iter().for_each(|operand| is_compared[operand.0] = is_compared[place]);
    }
    for (id, expr) in
        plan.each_expr().filter(|(id, it)| !is_compared[id.0] && it.clause != Clause::Set)
    {
        match (&expr.kind, width(plan, id, dialect)) {
            (ExprKind::Subquery(..), Some(found @ 2..)) => {
                problems.error(
                    expr.at,
                    format!(
                        "The subquery has {found} columns, where one value is needed. Select one."
                    ),
                );
            }
            (ExprKind::Tuple, Some(2..)) if !dialect.rows.are_values => {
                problems.error(
                    expr.at,
                    "A list in brackets stands where one value is needed. Remove the brackets."
                        .to_owned(),
                );
            }
            _ => {}
        }
    }
    for expr in plan.exprs.iter().filter(|_| !dialect.rows.limits_tested_subqueries) {
        if let ExprKind::Subquery(query, SubqueryUse::In { .. } | SubqueryUse::Quantified) =
            expr.kind
            && let Some(limit) = plan[query].limit
        {
            let message = "This engine takes no LIMIT in the subquery of IN, ANY or ALL. Put that in a further one: IN (SELECT * FROM (…) t).";
            problems.error(plan[limit].at, message.to_owned());
        }
    }
}

fn compares(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Compare(_)
            | IsDistinct { .. }
            | In { .. }
            | Between { .. }
            | Subquery(..)
            | Case { has_subject: true }
    )
}

/// How many values an operand stands for, where that is sure.
fn width(plan: &Plan, id: ExprId, dialect: &Dialect) -> Option<usize> {
    let expr = &plan[id];
    let may_be_row = || {
        expr.data_type.definition.as_ref().is_none_or(|it| matches!(it.category, 'C' | 'P' | 'X'))
    };
    match expr.kind {
        ExprKind::Tuple if expr.operands.iter().any(|it| plan.may_spread(*it)) => None,
        ExprKind::Tuple => Some(expr.operands.len()),
        ExprKind::Subquery(query, SubqueryUse::Value) if plan[query].width() != Some(1) => {
            plan[query].width()
        }
        _ if dialect.rows.are_values && may_be_row() => None,
        _ => Some(1),
    }
}
