//! Resolves an expression, from its first operand outwards.

use super::scope::Scope;
use super::tree::{comparison, leading_operand, without_brackets};
use super::{Resolver, parts, start};
use crate::plan::{ExprId, ExprKind, Literal, Location, QueryId, SubqueryUse, Type};
use sqlparser::ast::{self, BinaryOperator, Expr, Ident, UnaryOperator, Value, ValueWithSpan};

/// Choosing among an operator's overloads takes this many comparisons' time.
const STEPS_TO_TYPE: usize = 300;

impl Resolver<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, scope: &Scope<'_>) -> ExprId {
        let chain: Vec<_> = std::iter::successors(Some(expr), |it| leading_operand(it)).collect();
        self.afford(chain.len() * STEPS_TO_TYPE);
        let mut value = self.primary(chain[chain.len() - 1], scope);
        for operator in chain.into_iter().rev().skip(1) {
            value = self.postfix(operator, value, scope);
        }
        value
    }

    pub(super) fn expressions<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
        scope: &Scope<'_>,
    ) -> Vec<ExprId> {
        all.into_iter().map(|expr| self.expression(expr, scope)).collect()
    }

    /// `place` is the word before it, such as WHERE.
    pub(super) fn condition(&mut self, expr: &Expr, place: &str, scope: &Scope<'_>) -> ExprId {
        let value = self.expression(expr, scope);
        self.require_boolean(value, place);
        value
    }

    pub(super) fn require_boolean(&mut self, value: ExprId, place: &str) {
        self.accept(self.plan[value].at, self.typer.rules.condition(self.operand(value), place));
    }

    /// An expression that does not start with an operand.
    fn primary(&mut self, expr: &Expr, scope: &Scope<'_>) -> ExprId {
        match expr {
            Expr::Identifier(name) => self.name(&[name], scope),
            Expr::CompoundIdentifier(names) => self.name(&Vec::from_iter(names), scope),
            Expr::Value(value) => self.literal(value),
            Expr::UnaryOp { op, expr } => self.prefix(op, expr, scope),
            Expr::Function(function) => self.call(function, scope),
            Expr::Subquery(query) => self.subquery(query, SubqueryUse::Value, None, scope),
            Expr::Exists { subquery, negated } => {
                self.subquery(subquery, SubqueryUse::Exists { negated: *negated }, None, scope)
            }
            Expr::Tuple(items) => {
                let items = self.expressions(items, scope);
                self.tuple(items)
            }
            Expr::QualifiedWildcard(name, _) => self.whole_row(&parts(name), scope),
            other => self.form(other, scope),
        }
    }

    pub(super) fn tuple(&mut self, items: Vec<ExprId>) -> ExprId {
        self.node_on(ExprKind::Tuple, items, self.typer.rules.named("record"))
    }

    /// `t.*` as a value.
    pub(super) fn whole_row(&mut self, name: &[&Ident], scope: &Scope<'_>) -> ExprId {
        let source = self.item(name, scope).and_then(|(item, _)| item.source);
        self.leaf(source.map_or(ExprKind::Unresolved, ExprKind::Row), start(name))
    }

    pub(super) fn literal(&mut self, literal: &ValueWithSpan) -> ExprId {
        let kind = match &literal.value {
            Value::Null => ExprKind::Literal(Literal::Null),
            Value::Boolean(value) => ExprKind::Literal(Literal::Boolean(*value)),
            Value::Number(digits, _) => ExprKind::Literal(Literal::Number(digits.clone())),
            Value::Placeholder(_) => ExprKind::Parameter,
            Value::SingleQuotedString(text)
            | Value::DoubleQuotedString(text)
            | Value::EscapedStringLiteral(text)
            | Value::DollarQuotedString(ast::DollarQuotedString { value: text, .. }) => {
                ExprKind::Literal(Literal::Text(text.clone()))
            }
            _ => ExprKind::Other,
        };
        self.leaf(kind, literal.span.start)
    }

    fn prefix(&mut self, operator: &UnaryOperator, operand: &Expr, scope: &Scope<'_>) -> ExprId {
        if let (UnaryOperator::Minus, Expr::Value(literal)) = (operator, without_brackets(operand))
            && let Value::Number(digits, _) = &literal.value
        {
            let negative = Literal::Number(format!("-{digits}"));
            return self.leaf(ExprKind::Literal(negative), literal.span.start);
        }
        let operands = vec![self.expression(operand, scope)];
        match operator {
            UnaryOperator::Not => self.logical(ExprKind::Not, "NOT", operands),
            _ => self.operator(&operator.to_string(), operands),
        }
    }

    /// An operator that follows an operand, which has been resolved.
    fn postfix(&mut self, expr: &Expr, left: ExprId, scope: &Scope<'_>) -> ExprId {
        let not =
            |negated: &bool, word: &str| format!("{}{word}", if *negated { "NOT " } else { "" });
        let mut pattern = |word: String, pattern: &Expr, escape: &Option<Box<Expr>>| {
            let operands = vec![left, self.compared(left, pattern, scope)];
            self.expressions(escape.as_deref(), scope);
            let test = self.operator(&word, operands);
            self.plan[test].data_type = self.typer.rules.boolean();
            test
        };
        match expr {
            Expr::Like { negated, pattern: right, escape_char, any: false, .. } => {
                pattern(not(negated, "LIKE"), right, escape_char)
            }
            Expr::ILike { negated, pattern: right, escape_char, any: false, .. } => {
                pattern(not(negated, "ILIKE"), right, escape_char)
            }
            Expr::SimilarTo { negated, pattern: right, escape_char, .. } => {
                pattern(not(negated, "SIMILAR TO"), right, escape_char)
            }
            Expr::RLike { negated, pattern: right, .. } => {
                pattern(not(negated, "REGEXP"), right, &None)
            }
            Expr::Like { pattern: right, .. } | Expr::ILike { pattern: right, .. } => {
                let operands = vec![left, self.expression(right, scope)];
                self.test(ExprKind::Other, operands)
            }
            Expr::MemberOf(test) => {
                let operands = vec![left, self.expression(&test.array, scope)];
                self.test(ExprKind::Other, operands)
            }
            Expr::Nested(_) | Expr::Collate { .. } | Expr::Named { .. } => left,
            Expr::BinaryOp { op, right, .. } => self.binary(left, op, right, scope),
            Expr::Cast { data_type, .. } => self.cast(left, data_type),
            Expr::IsNull(_) => self.test(ExprKind::IsNull { negated: false }, vec![left]),
            Expr::IsNotNull(_) => self.test(ExprKind::IsNull { negated: true }, vec![left]),
            Expr::IsJson { .. } | Expr::IsNormalized { .. } => {
                self.test(ExprKind::Other, vec![left])
            }
            Expr::JsonAccess { .. } => self.node_on(ExprKind::Other, vec![left], Type::default()),
            Expr::AtTimeZone { time_zone, .. } => self.at_time_zone(left, time_zone, scope),
            Expr::IsDistinctFrom(_, right) => self.is_distinct(left, false, right, scope),
            Expr::IsNotDistinctFrom(_, right) => self.is_distinct(left, true, right, scope),
            Expr::In { target, negated, .. } => self.is_in(left, *negated, target, scope),
            Expr::Between { negated, low, high, .. } => {
                self.between(left, *negated, [low, high], scope)
            }
            Expr::AnyOp { compare_op, right, .. } => {
                self.quantified(left, compare_op, false, right, scope)
            }
            Expr::AllOp { compare_op, right, .. } => {
                self.quantified(left, compare_op, true, right, scope)
            }
            _ => self.logical(ExprKind::Other, "IS TRUE or IS FALSE", vec![left]),
        }
    }

    fn binary(
        &mut self,
        left: ExprId,
        operator: &BinaryOperator,
        right: &Expr,
        scope: &Scope<'_>,
    ) -> ExprId {
        match operator {
            BinaryOperator::Spaceship | BinaryOperator::Is => {
                return self.is_distinct(left, true, right, scope);
            }
            BinaryOperator::IsNot => return self.is_distinct(left, false, right, scope),
            _ => {}
        }
        if let Some(comparison) = comparison(operator) {
            let operands = vec![left, self.compared(left, right, scope)];
            return self.compare(comparison, operands);
        }
        let operands = vec![left, self.expression(right, scope)];
        match operator {
            BinaryOperator::And => self.logical(ExprKind::And, "AND", operands),
            BinaryOperator::Or => self.logical(ExprKind::Or, "OR", operands),
            BinaryOperator::Overlaps => self.test(ExprKind::Other, operands),
            _ => self.operator(&operator.to_string(), operands),
        }
    }

    /// A node that is true or false.
    pub(super) fn test(&mut self, kind: ExprKind, operands: Vec<ExprId>) -> ExprId {
        self.node_on(kind, operands, self.typer.rules.boolean())
    }

    fn logical(&mut self, kind: ExprKind, word: &str, operands: Vec<ExprId>) -> ExprId {
        operands.iter().for_each(|operand| self.require_boolean(*operand, word));
        self.test(kind, operands)
    }

    fn operator(&mut self, symbol: &str, operands: Vec<ExprId>) -> ExprId {
        if let [left, right] = operands[..]
            && [left, right].iter().all(|it| self.plan[*it].kind == ExprKind::Tuple)
        {
            self.require_operator(symbol, left, right);
            return self.test(ExprKind::Operator(symbol.into()), operands);
        }
        let checked = self.typer.rules.operator(symbol, &self.operands(&operands));
        let data_type = self.accept(self.plan[operands[0]].at, checked);
        self.node_on(ExprKind::Operator(symbol.into()), operands, data_type)
    }

    pub(super) fn cast(&mut self, value: ExprId, name: &ast::DataType) -> ExprId {
        let at = self.plan[value].at;
        let target = self.accept(at, self.typer.rules.written(name));
        self.cast_to(value, target)
    }

    pub(super) fn cast_to(&mut self, value: ExprId, target: Type) -> ExprId {
        self.accept(self.plan[value].at, self.typer.rules.cast(self.operand(value), &target));
        self.node_on(ExprKind::Cast, vec![value], target)
    }

    pub(super) fn subquery(
        &mut self,
        query: &ast::Query,
        usage: SubqueryUse,
        tested: Option<ExprId>,
        scope: &Scope<'_>,
    ) -> ExprId {
        let first = tested.map_or(ExprId(self.plan.exprs.len()), |it| self.plan[it].first);
        let query: QueryId = self.query(query, scope);
        self.settle_outputs(query);
        let only = match &self.plan[query].outputs[..] {
            [only] if !self.plan[query].is_open => only.data_type.clone(),
            _ => Type::default(),
        };
        let data_type = match usage {
            SubqueryUse::Value => only,
            SubqueryUse::Array => self.typer.rules.array_of(&only),
            _ => self.typer.rules.boolean(),
        };
        let at: Location = tested.map_or(self.plan[query].at, |it| self.plan[it].at);
        let id = self.node(ExprKind::Subquery(query, usage), Vec::from_iter(tested), data_type, at);
        self.plan[id].first = first;
        id
    }
}
