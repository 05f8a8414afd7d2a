//! Finds the names in an expression. It keeps a list of what is left to do, since a chain of
//! operators is too deep for recursion.

use super::scope::{Column, Scope, Tables};
use super::{Checker, parts};
use crate::dialect::listed;
use sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArgumentClause, FunctionArguments, Ident, InTarget, Subscript, WindowSpec, WindowType,
};
use sqlparser::tokenizer::Location;

/// The name that an expression is, if it is no more than that.
pub fn as_name(mut expr: &Expr) -> Option<Vec<&Ident>> {
    loop {
        match expr {
            Expr::Identifier(name) => return Some(vec![name]),
            Expr::CompoundIdentifier(names) => return Some(names.iter().collect()),
            Expr::Nested(inner) => expr = inner,
            _ => return None,
        }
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

impl Checker<'_> {
    /// Gives the column that the expression is, if it is no more than that.
    pub(super) fn expression(&mut self, expr: &Expr, scope: &Scope<'_>) -> Option<Column> {
        if let Some(name) = as_name(expr) {
            return self.column(&name, scope);
        }
        self.walk(expr, scope, false);
        None
    }

    pub(super) fn expressions<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
        scope: &Scope<'_>,
    ) {
        all.into_iter().for_each(|expr| self.walk(expr, scope, false));
    }

    /// An ON or a WHERE, whose equalities may join tables.
    pub(super) fn condition(&mut self, expr: Option<&Expr>, scope: &Scope<'_>) {
        if let Some(expr) = expr {
            self.walk(expr, scope, true);
        }
    }

    pub(super) fn window(&mut self, window: &WindowSpec, scope: &Scope<'_>) {
        let order = window.order_by.iter().map(|it| &it.expr);
        self.expressions(window.partition_by.iter().chain(order), &scope.with(&Tables::default()));
    }

    fn walk(&mut self, root: &Expr, scope: &Scope<'_>, joins: bool) {
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            let known = pending.len();
            match expr {
                Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                    self.expression(expr, scope);
                }
                Expr::BinaryOp { left, op: BinaryOperator::Eq, right } if joins => {
                    match (as_name(left), as_name(right)) {
                        (Some(left), Some(right)) => {
                            let columns = [self.column(&left, scope), self.column(&right, scope)];
                            self.note_equality(columns, super::start(&left));
                        }
                        _ => pending.extend([&**left, &**right]),
                    }
                }
                Expr::Subquery(query) | Expr::Exists { subquery: query, .. } => {
                    self.query(query, scope);
                }
                Expr::In { expr, target, .. } => {
                    pending.push(expr);
                    self.in_target(expr, target, scope, &mut pending);
                }
                Expr::Function(function) => self.call(function, scope, &mut pending),
                Expr::MatchAgainst { columns, .. } => {
                    for name in columns {
                        self.column(&parts(name), scope);
                    }
                }
                Expr::QualifiedWildcard(name, _) => {
                    self.star_of(&parts(name), scope);
                }
                Expr::CompoundFieldAccess { root, access_chain } => {
                    self.access(root, access_chain, scope, &mut pending);
                }
                other if push_operands(other, &mut pending) => {}
                _ => {
                    let message = "An expression is of a kind that is not checked.".to_owned();
                    self.problems.unchecked(Location::empty(), message);
                }
            }
            // The first operand is taken first, so that a mistake is told at its first place.
            pending[known..].reverse();
        }
    }

    fn in_target<'e>(
        &mut self,
        tested: &Expr,
        target: &'e InTarget,
        scope: &Scope<'_>,
        pending: &mut Vec<&'e Expr>,
    ) {
        match target {
            InTarget::List(items) => pending.extend(items),
            InTarget::Unnest(array) => pending.push(array),
            InTarget::Table { name, args } => {
                self.relation(&parts(name), args.as_deref());
                pending.extend(args.iter().flatten().filter_map(argument_value));
            }
            InTarget::Subquery(query) => {
                let width = self.query(query, scope).width().unwrap_or(1);
                if let Some(name) = as_name(tested).filter(|_| width > 1) {
                    let message = format!("The subquery of IN has {width} columns. Select one.");
                    self.problems.error(super::start(&name), message);
                }
            }
        }
    }

    fn call<'e>(&mut self, function: &'e Function, scope: &Scope<'_>, pending: &mut Vec<&'e Expr>) {
        let name = parts(&function.name).pop().map_or("", |name| &name.value);
        match &function.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => drop(self.query(query, scope)),
            FunctionArguments::List(list) => {
                for (place, argument) in list.args.iter().enumerate() {
                    pending.extend(argument_value(argument).filter(|value| {
                        !(matches!(value, Expr::Identifier(_))
                            && self
                                .dialect
                                .system
                                .word_arguments
                                .get(place)
                                .is_some_and(|it| listed(it, name)))
                    }));
                }
                for clause in &list.clauses {
                    if let FunctionArgumentClause::OrderBy(order) = clause {
                        pending.extend(order.iter().map(|it| &it.expr));
                    }
                }
            }
        }
        pending.extend(function.within_group.iter().map(|it| &it.expr));
        pending.extend(function.filter.as_deref());
        if let Some(WindowType::WindowSpec(window)) = &function.over {
            self.window(window, scope);
        }
    }

    /// `t.tags[1]` and `(address).city`. The catalog knows no fields of a type.
    fn access<'e>(
        &mut self,
        root: &'e Expr,
        chain: &'e [AccessExpr],
        scope: &Scope<'_>,
        pending: &mut Vec<&'e Expr>,
    ) {
        if let Expr::Identifier(first) = root {
            let further = chain.iter().map_while(|step| match step {
                AccessExpr::Dot(Expr::Identifier(name)) => Some(name),
                _ => None,
            });
            self.column(&std::iter::once(first).chain(further).collect::<Vec<_>>(), scope);
        } else {
            pending.push(root);
        }
        for step in chain {
            if let AccessExpr::Subscript(Subscript::Index { index }) = step {
                pending.push(index);
            }
        }
    }
}

/// Adds the operands of an expression that names nothing itself. False for a kind unknown here.
fn push_operands<'e>(expr: &'e Expr, pending: &mut Vec<&'e Expr>) -> bool {
    use Expr::*;
    match expr {
        Value(_) | TypedString(_) | Prefixed { .. } | Wildcard(_) => {}
        IsFalse(it) | IsNotFalse(it) | IsTrue(it) | IsNotTrue(it) | IsNull(it) | IsNotNull(it) => {
            pending.push(it);
        }
        IsUnknown(it) | IsNotUnknown(it) | Nested(it) | JsonAccess { value: it, .. } => {
            pending.push(it);
        }
        IsJson { expr, .. } | IsNormalized { expr, .. } | UnaryOp { expr, .. } => {
            pending.push(expr)
        }
        Convert { expr, .. } | Cast { expr, .. } | Collate { expr, .. } => pending.push(expr),
        Extract { expr, .. } | Ceil { expr, .. } | Floor { expr, .. } | Named { expr, .. } => {
            pending.push(expr);
        }
        Interval(interval) => pending.push(&interval.value),
        IsDistinctFrom(left, right)
        | IsNotDistinctFrom(left, right)
        | BinaryOp { left, right, .. }
        | AnyOp { left, right, .. }
        | AllOp { left, right, .. }
        | Like { expr: left, pattern: right, .. }
        | ILike { expr: left, pattern: right, .. }
        | SimilarTo { expr: left, pattern: right, .. }
        | RLike { expr: left, pattern: right, .. }
        | AtTimeZone { timestamp: left, time_zone: right }
        | Position { expr: left, r#in: right } => pending.extend([&**left, &**right]),
        MemberOf(test) => pending.extend([&*test.value, &*test.array]),
        Between { expr, low, high, .. } => pending.extend([&**expr, &**low, &**high]),
        Substring { expr, substring_from, substring_for, .. } => {
            pending.push(expr);
            pending.extend(substring_from.as_deref().into_iter().chain(substring_for.as_deref()));
        }
        Trim { expr, trim_what, trim_characters, .. } => {
            pending.push(expr);
            pending.extend(trim_characters.iter().flatten().chain(trim_what.as_deref()));
        }
        Overlay { expr, overlay_what, overlay_from, overlay_for } => {
            pending.extend([&**expr, &**overlay_what, &**overlay_from]);
            pending.extend(overlay_for.as_deref());
        }
        Case { operand, conditions, else_result, .. } => {
            pending.extend(operand.as_deref());
            pending.extend(conditions.iter().flat_map(|when| [&when.condition, &when.result]));
            pending.extend(else_result.as_deref());
        }
        GroupingSets(sets) | Cube(sets) | Rollup(sets) => pending.extend(sets.iter().flatten()),
        Tuple(items) => pending.extend(items),
        Array(array) => pending.extend(&array.elem),
        _ => return false,
    }
    true
}
