//! Comparisons of values and of rows: with one, with a list, and with a subquery.

use super::scope::Scope;
use super::tree::without_brackets;
use super::{Resolver, parts};
use crate::plan::{Comparison, ExprId, ExprKind, Literal, QueryId, SubqueryUse};
use crate::types::{Checked, Operand};
use sqlparser::ast::{BinaryOperator, Expr, InTarget};

impl Resolver<'_> {
    /// What `left` is compared with.
    pub(super) fn compared(&mut self, left: ExprId, right: &Expr, scope: &Scope<'_>) -> ExprId {
        let is_constant = matches!(self.plan[left].kind, ExprKind::Literal(_));
        self.expects_text = !is_constant && matches!(right, Expr::Identifier(_));
        let right = self.expression(right, scope);
        self.expects_text = false;
        right
    }

    pub(super) fn compare(&mut self, comparison: Comparison, operands: Vec<ExprId>) -> ExprId {
        self.require_operator(comparison.symbol(), operands[0], operands[1]);
        let [left, right] = [0, 1].map(|side| &self.plan[operands[side]]);
        let checked = match (&left.kind, &right.kind) {
            (ExprKind::Row(source), ExprKind::Literal(Literal::Text(_) | Literal::Number(_))) => {
                let name = crate::excerpt(&self.plan[*source].name);
                Err(format!("{name} is a table's whole row, and no constant is one. Name one of its columns.").into())
            }
            (ExprKind::Column(_), ExprKind::Literal(Literal::Text(text))) => {
                self.typer.rules.compare_column(&left.data_type, text)
            }
            _ => Ok(()),
        };
        self.accept(left.at, checked);
        self.test(ExprKind::Compare(comparison), operands)
    }

    pub(super) fn is_distinct(
        &mut self,
        left: ExprId,
        negated: bool,
        right: &Expr,
        scope: &Scope<'_>,
    ) -> ExprId {
        let operands = vec![left, self.expression(right, scope)];
        // With a bare NULL it is a test for null, which every type has.
        if operands.iter().all(|it| self.plan[*it].kind != ExprKind::Literal(Literal::Null)) {
            self.require_operator("=", left, operands[1]);
        }
        self.test(ExprKind::IsDistinct { negated }, operands)
    }

    pub(super) fn between(
        &mut self,
        left: ExprId,
        negated: bool,
        bounds: [&Expr; 2],
        scope: &Scope<'_>,
    ) -> ExprId {
        let [low, high] = bounds.map(|bound| self.compared(left, bound, scope));
        let checked = self.pairwise(">=", left, low).and_then(|()| self.pairwise("<=", left, high));
        self.accept(self.plan[left].at, checked);
        self.test(ExprKind::Between { negated }, vec![left, low, high])
    }

    pub(super) fn is_in(
        &mut self,
        left: ExprId,
        negated: bool,
        target: &InTarget,
        scope: &Scope<'_>,
    ) -> ExprId {
        let mut operands = vec![left];
        match target {
            InTarget::Subquery(query) => {
                let test = self.subquery(query, SubqueryUse::In { negated }, Some(left), scope);
                return self.against_subquery("=", left, test);
            }
            InTarget::List(items) => {
                operands.extend(items.iter().map(|item| self.compared(left, item, scope)))
            }
            InTarget::Unnest(array) => {
                operands.push(self.expression(array, scope));
                return self.test(ExprKind::Other, operands);
            }
            InTarget::Table { name, args } => {
                self.relation(&parts(name), args.as_deref(), scope);
                return self.test(ExprKind::Other, operands);
            }
        }
        // The items are compared as one type where they have one, and else one by one.
        let rules = &self.typer.rules;
        let symbol = if negated { "<>" } else { "=" };
        let as_one = rules.common(&self.operands(&operands), "IN");
        let as_one = as_one
            .and_then(|common| rules.operator(symbol, &[self.operand(left), (&common).into()]));
        if as_one.is_err() || self.plan[left].kind == ExprKind::Tuple {
            let checked =
                operands[1..].iter().try_for_each(|item| self.pairwise(symbol, left, *item));
            self.accept(self.plan[left].at, checked);
        }
        self.test(ExprKind::In { negated }, operands)
    }

    /// `= ANY (…)` and `> ALL (…)`, of a subquery or an array.
    pub(super) fn quantified(
        &mut self,
        left: ExprId,
        operator: &BinaryOperator,
        is_all: bool,
        right: &Expr,
        scope: &Scope<'_>,
    ) -> ExprId {
        let symbol = operator.to_string();
        if let Expr::Subquery(query) = without_brackets(right) {
            let usage = match (operator, is_all) {
                (BinaryOperator::Eq, false) | (BinaryOperator::NotEq, true) => {
                    SubqueryUse::In { negated: is_all }
                }
                _ => SubqueryUse::Quantified,
            };
            let test = self.subquery(query, usage, Some(left), scope);
            return self.against_subquery(&symbol, left, test);
        }
        let array = self.expression(right, scope);
        let rules = &self.typer.rules;
        let element = rules.element(&self.plan[array].data_type);
        let checked =
            element.and_then(|it| rules.operator(&symbol, &[self.operand(left), (&it).into()]));
        self.accept(self.plan[left].at, checked);
        self.test(ExprKind::Other, vec![left, array])
    }

    fn against_subquery(&mut self, symbol: &str, left: ExprId, test: ExprId) -> ExprId {
        if let ExprKind::Subquery(query, _) = self.plan[test].kind {
            let own = self.row(left).unwrap_or_else(|| vec![self.operand(left)]);
            let checked = self.each_pair(symbol, &own, &self.result_row(query));
            self.accept(self.plan[left].at, checked);
        }
        test
    }

    pub(super) fn require_operator(&mut self, symbol: &str, left: ExprId, right: ExprId) {
        self.accept(self.plan[left].at, self.pairwise(symbol, left, right));
    }

    /// Two rows are compared field by field.
    fn pairwise(&self, symbol: &str, left: ExprId, right: ExprId) -> Checked<()> {
        match (self.row(left), self.row(right), &self.plan[right].kind) {
            (Some(left), Some(right), _) => self.each_pair(symbol, &left, &right),
            (Some(left), None, ExprKind::Subquery(query, SubqueryUse::Value)) => {
                self.each_pair(symbol, &left, &self.result_row(*query))
            }
            _ => self.each_pair(symbol, &[self.operand(left)], &[self.operand(right)]),
        }
    }

    /// Rows of different lengths are a later pass's to tell.
    fn each_pair(&self, symbol: &str, left: &[Operand<'_>], right: &[Operand<'_>]) -> Checked<()> {
        let mut pairs = left.iter().zip(right).filter(|_| left.len() == right.len());
        pairs.try_for_each(|(left, right)| {
            self.typer.rules.operator(symbol, &[*left, *right]).map(drop)
        })
    }

    fn row(&self, id: ExprId) -> Option<Vec<Operand<'_>>> {
        (self.plan[id].kind == ExprKind::Tuple).then(|| self.operands(&self.plan[id].operands))
    }

    fn result_row(&self, query: QueryId) -> Vec<Operand<'_>> {
        let outputs = self.plan[query].outputs.iter().filter(|_| !self.plan[query].is_open);
        outputs.map(|output| (&output.data_type).into()).collect()
    }
}
