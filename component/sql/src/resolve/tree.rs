//! Small questions about the parser's tree.

use crate::dialect::listed;
use crate::excerpt;
use crate::plan::{Comparison, Location};
use sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident,
    ObjectName,
};

pub fn parts(name: &ObjectName) -> Vec<&Ident> {
    name.0.iter().filter_map(|part| part.as_ident()).collect()
}

pub fn start(name: &[&Ident]) -> Location {
    name.first().map_or(Location::empty(), |first| first.span.start)
}

/// A name as it was typed, for a message.
pub fn typed(name: &[&Ident]) -> String {
    let part = |part: &&Ident| match part.quote_style {
        Some('[') => format!("[{}]", part.value),
        Some(quote) => format!("{quote}{}{quote}", part.value),
        None => part.value.clone(),
    };
    excerpt(&name.iter().map(part).collect::<Vec<_>>().join("."))
}

pub fn without_brackets(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// The name that an expression is, if it is no more than that.
pub fn as_name(expr: &Expr) -> Option<Vec<&Ident>> {
    match without_brackets(expr) {
        Expr::Identifier(name) => Some(vec![name]),
        Expr::CompoundIdentifier(names) => Some(names.iter().collect()),
        _ => None,
    }
}

/// The operand that an operator follows. A chain of these is too deep for recursion.
pub fn leading_operand(expr: &Expr) -> Option<&Expr> {
    use Expr::*;
    Some(match expr {
        IsFalse(it) | IsNotFalse(it) | IsTrue(it) | IsNotTrue(it) | IsNull(it) | IsNotNull(it) => {
            it
        }
        IsUnknown(it) | IsNotUnknown(it) | IsDistinctFrom(it, _) | IsNotDistinctFrom(it, _) => it,
        Nested(it) | JsonAccess { value: it, .. } | AtTimeZone { timestamp: it, .. } => it,
        BinaryOp { left, .. } | AnyOp { left, .. } | AllOp { left, .. } => left,
        IsJson { expr, .. } | IsNormalized { expr, .. } | Cast { expr, .. } => expr,
        Collate { expr, .. } | In { expr, .. } | Between { expr, .. } | Named { expr, .. } => expr,
        Like { expr, .. } | ILike { expr, .. } | SimilarTo { expr, .. } | RLike { expr, .. } => {
            expr
        }
        MemberOf(test) => &test.value,
        _ => return None,
    })
}

pub fn comparison(operator: &BinaryOperator) -> Option<Comparison> {
    Some(match operator {
        BinaryOperator::Eq => Comparison::Equal,
        BinaryOperator::NotEq => Comparison::NotEqual,
        BinaryOperator::Lt => Comparison::Less,
        BinaryOperator::LtEq => Comparison::LessOrEqual,
        BinaryOperator::Gt => Comparison::Greater,
        BinaryOperator::GtEq => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

pub fn field_name(step: &AccessExpr) -> Option<&Ident> {
    match step {
        AccessExpr::Dot(Expr::Identifier(name)) => Some(name),
        _ => None,
    }
}

pub fn argument_value(argument: &FunctionArg) -> Option<&Expr> {
    let (FunctionArg::Named { arg, .. }
    | FunctionArg::ExprNamed { arg, .. }
    | FunctionArg::Unnamed(arg)) = argument;
    match arg {
        FunctionArgExpr::Expr(value) => Some(value),
        _ => None,
    }
}

/// The keys inside ROLLUP, CUBE or GROUPING SETS. Some dialects read the first two as calls.
pub fn grouping_sets(key: &Expr) -> Option<Vec<&Expr>> {
    match key {
        Expr::Rollup(sets) | Expr::Cube(sets) | Expr::GroupingSets(sets) => {
            Some(sets.iter().flatten().collect())
        }
        Expr::Function(function) => match (&parts(&function.name)[..], &function.args) {
            ([name], FunctionArguments::List(list)) if listed("ROLLUP CUBE", &name.value) => {
                Some(list.args.iter().filter_map(argument_value).collect())
            }
            _ => None,
        },
        _ => None,
    }
}
