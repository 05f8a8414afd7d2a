//! Calls of functions, with the clauses that aggregates and windows have.

use super::scope::{Scope, Tables};
use super::{Resolver, parts, start, typed};
use crate::dialect::{DistinctOrder, listed};
use crate::plan::{Call, Clause, ExprId, ExprKind, Location, Role, SubqueryUse, Type};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::syntax::{UNKNOWN, UNKNOWN_AGGREGATE};
use crate::types::{CallSite, Callee};
use sqlparser::ast::{
    DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, Ident, WindowSpec, WindowType,
};
use std::collections::BTreeSet;

/// The resolved arguments of a call.
#[derive(Default)]
pub struct Arguments {
    pub values: Vec<ExprId>,
    /// Of the last values.
    names: Vec<String>,
    has_star: bool,
}

/// What else a call has.
#[derive(Default)]
pub struct Clauses {
    /// The keys of WITHIN GROUP.
    ordered: Vec<ExprId>,
    /// Those of ORDER BY, FILTER and OVER.
    others: Vec<ExprId>,
    is_distinct: bool,
    has_aggregate_clause: bool,
    has_window: bool,
}

impl Resolver<'_> {
    pub(super) fn call(&mut self, function: &Function, scope: &Scope<'_>) -> ExprId {
        let name = parts(&function.name);
        let is_word = |word: &str| matches!(name[..], [it] if it.quote_style.is_none() && listed(word, &it.value));
        let (mut arguments, mut clauses) = (Arguments::default(), Clauses::default());
        match &function.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) if is_word("ARRAY") => {
                return self.subquery(query, SubqueryUse::Array, None, scope);
            }
            FunctionArguments::Subquery(query) => {
                arguments.values.push(self.subquery(query, SubqueryUse::Value, None, scope));
            }
            FunctionArguments::List(list) => {
                arguments = self.arguments(&name, &list.args, scope);
                clauses.is_distinct =
                    list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
                for clause in &list.clauses {
                    if let FunctionArgumentClause::OrderBy(order) = clause {
                        clauses
                            .others
                            .extend(self.expressions(order.iter().map(|it| &it.expr), scope));
                    }
                }
            }
        }
        if clauses.is_distinct
            && matches!(self.dialect.grouping.distinct_order, DistinctOrder::SelectedExpressions)
        {
            self.require_among(&clauses.others, &arguments.values);
        }
        if is_word("ROW") {
            return self.tuple(arguments.values);
        }
        clauses.ordered = self.expressions(function.within_group.iter().map(|it| &it.expr), scope);
        clauses
            .others
            .extend(function.filter.as_ref().map(|it| self.condition(it, "FILTER", scope)));
        clauses.has_aggregate_clause = !clauses.others.is_empty();
        clauses.has_window = function.over.is_some();
        match &function.over {
            Some(WindowType::WindowSpec(window)) => {
                clauses.others.extend(self.window(window, scope))
            }
            Some(WindowType::NamedWindow(name)) => self.require_window(name),
            None => {}
        }
        self.invoke(&name, arguments, clauses).0
    }

    pub(super) fn arguments(
        &mut self,
        function: &[&Ident],
        list: &[FunctionArg],
        scope: &Scope<'_>,
    ) -> Arguments {
        let function = function.last().map_or("", |name| &name.value);
        let mut arguments = Arguments::default();
        for (place, argument) in list.iter().enumerate() {
            let (FunctionArg::Named { arg, .. }
            | FunctionArg::ExprNamed { arg, .. }
            | FunctionArg::Unnamed(arg)) = argument;
            let takes_word = self
                .dialect
                .system
                .word_arguments
                .get(place)
                .is_some_and(|it| listed(it, function));
            arguments.values.push(match arg {
                FunctionArgExpr::Expr(Expr::Identifier(word)) if takes_word => {
                    self.leaf(ExprKind::Other, word.span.start)
                }
                FunctionArgExpr::Expr(value) => self.expression(value, scope),
                FunctionArgExpr::QualifiedWildcard(name) => self.whole_row(&parts(name), scope),
                _ => {
                    arguments.has_star = true;
                    continue;
                }
            });
            if let FunctionArg::Named { name, .. }
            | FunctionArg::ExprNamed { name: Expr::Identifier(name), .. } = argument
            {
                arguments.names.push(self.dialect.fold(name));
            }
        }
        arguments
    }

    fn require_among(&mut self, keys: &[ExprId], arguments: &[ExprId]) {
        let known: BTreeSet<_> = arguments.iter().map(|it| self.plan[*it].fingerprint).collect();
        let is_typed = |it: &ExprId| self.plan[*it].data_type.definition.is_some();
        let other = keys.iter().find(|it| !known.contains(&self.plan[**it].fingerprint));
        if let Some(key) = other.filter(|key| is_typed(key) && arguments.iter().all(is_typed)) {
            let message = "With DISTINCT, an aggregate is sorted only by its arguments. Sort by one of those.";
            self.problems.error(self.plan[*key].at, message.to_owned());
        }
    }

    pub(super) fn window(&mut self, window: &WindowSpec, scope: &Scope<'_>) -> Vec<ExprId> {
        window.window_name.iter().for_each(|name| self.require_window(name));
        let order = window.order_by.iter().map(|it| &it.expr);
        self.expressions(window.partition_by.iter().chain(order), &scope.with(&Tables::default()))
    }

    fn require_window(&mut self, name: &Ident) {
        let wanted = self.dialect.fold(name);
        if self.afford(self.windows.len())
            && !self.windows.iter().any(|it| self.dialect.same(it, &wanted))
        {
            let message =
                format!("There is no window {}. Define it in a WINDOW clause.", typed(&[name]));
            self.problems.error(name.span.start, message);
        }
    }

    /// A call that some syntax stands for.
    pub(super) fn plain_call(&mut self, name: &str, values: Vec<ExprId>) -> ExprId {
        let mut name = Ident::new(name);
        name.span.start =
            values.iter().map(|it| self.plan[*it].at).min().unwrap_or(Location::empty());
        self.invoke(&[&name], values.into(), Clauses::default()).0
    }

    pub(super) fn invoke(
        &mut self,
        name: &[&Ident],
        arguments: Arguments,
        clauses: Clauses,
    ) -> (ExprId, Callee) {
        let at = start(name);
        let mut folded = name.iter().rev().map(|part| self.dialect.fold(part));
        let (bare, schema) = (folded.next().unwrap_or_default(), folded.next());
        let is_affordable = self.afford(STEPS_TO_ASK_THE_CATALOG / 10);
        let site = CallSite {
            schema: schema.as_deref(),
            name: &bare,
            arguments: self.operands(&arguments.values),
            argument_names: &arguments.names,
            ordered: self.operands(&clauses.ordered),
            has_star: arguments.has_star,
            is_distinct: clauses.is_distinct,
            has_aggregate_clause: clauses.has_aggregate_clause,
            has_window: clauses.has_window,
        };
        let checked = match bare.as_str() {
            UNKNOWN_AGGREGATE => Ok(Callee::new(Role::Aggregate, Type::default())),
            UNKNOWN => Ok(Callee::default()),
            // In FROM it takes several arrays.
            "unnest" if self.clause == Clause::From && site.arguments.len() > 1 => {
                Ok(Callee::default())
            }
            _ if !is_affordable => Ok(Callee::default()),
            _ => self.typer.call(&site),
        };
        // Looking for the nearest names goes through every function.
        self.afford(if checked.is_err() { 20 * STEPS_TO_ASK_THE_CATALOG } else { 0 });
        let callee = self.accept(at, checked);
        let call = Call {
            name: bare.to_lowercase().into(),
            role: if clauses.has_window { Role::Window } else { callee.role },
            arguments: arguments.values.len(),
            is_distinct: clauses.is_distinct,
        };
        let operands = [arguments.values, clauses.ordered, clauses.others].concat();
        (self.node(ExprKind::Call(call), operands, callee.data_type.clone(), at), callee)
    }
}

impl From<Vec<ExprId>> for Arguments {
    fn from(values: Vec<ExprId>) -> Self {
        Self { values, ..Self::default() }
    }
}
