//! The expressions that have syntax of their own, such as CASE, ARRAY and EXTRACT.

use super::Resolver;
use super::scope::Scope;
use super::tree::field_name;
use crate::plan::{ExprId, ExprKind, Literal, Location, Type};
use sqlparser::ast::{AccessExpr, CaseWhen, Expr, Ident, Subscript, TrimWhereField};

impl Resolver<'_> {
    pub(super) fn form(&mut self, expr: &Expr, scope: &Scope<'_>) -> ExprId {
        match expr {
            Expr::Case { case_token, operand, conditions, else_result, .. } => {
                let id = self.case(operand.as_deref(), conditions, else_result.as_deref(), scope);
                self.plan[id].at = case_token.0.span.start;
                id
            }
            Expr::TypedString(literal) => {
                let value = self.literal(&literal.value);
                self.cast(value, &literal.data_type)
            }
            Expr::Interval(interval) => {
                let value = self.expression(&interval.value, scope);
                self.cast_to(value, self.typer.rules.named("interval"))
            }
            Expr::Prefixed { value: expr, .. } => {
                let value = self.expression(expr, scope);
                self.node_on(ExprKind::Other, vec![value], Type::default())
            }
            Expr::Array(array) => self.array(&array.elem, scope),
            Expr::CompoundFieldAccess { root, access_chain } => {
                self.access(root, access_chain, scope)
            }
            Expr::Wildcard(star) => self.leaf(ExprKind::Other, star.0.span.start),
            other => self.keyword_call(other, scope).unwrap_or_else(|| {
                let message = "An expression is of a kind that is not checked.".to_owned();
                self.problems.unchecked(Location::empty(), message);
                self.leaf(ExprKind::Unresolved, Location::empty())
            }),
        }
    }

    /// A call with keywords between its arguments, as the function that it stands for.
    fn keyword_call(&mut self, expr: &Expr, scope: &Scope<'_>) -> Option<ExprId> {
        let forms = &self.dialect.functions;
        let (name, arguments): (_, Vec<Option<&Expr>>) = match expr {
            Expr::Extract { field, expr, .. } => {
                let value = self.expression(expr, scope);
                let unit = Literal::Text(field.to_string().trim_matches('\'').to_lowercase());
                let unit = self.leaf(ExprKind::Literal(unit), self.plan[value].at);
                return Some(self.plain_call(forms.extract, vec![unit, value]));
            }
            Expr::Position { expr, r#in } => ("position", vec![Some(expr), Some(r#in)]),
            Expr::Substring { expr, substring_from: None, substring_for: Some(length), .. } => {
                // The length is cast, so any type will do.
                let [value, length] = [expr, length].map(|it| self.expression(it, scope));
                let length = self.cast_to(length, self.typer.rules.named("integer"));
                return Some(self.plain_call("substring", vec![value, length]));
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                ("substring", vec![Some(expr), substring_from.as_deref(), substring_for.as_deref()])
            }
            Expr::Trim { expr, trim_where, trim_what, trim_characters } => {
                let name = match trim_where {
                    Some(TrimWhereField::Leading) => forms.trim[1],
                    Some(TrimWhereField::Trailing) => forms.trim[2],
                    _ => forms.trim[0],
                };
                let characters = trim_characters.iter().flatten().map(Some);
                (
                    name,
                    [Some(&**expr), trim_what.as_deref()].into_iter().chain(characters).collect(),
                )
            }
            Expr::Overlay { expr, overlay_what, overlay_from, overlay_for } => (
                "overlay",
                vec![Some(expr), Some(overlay_what), Some(overlay_from), overlay_for.as_deref()],
            ),
            _ => return None,
        };
        let arguments = self.expressions(arguments.into_iter().flatten(), scope);
        Some(self.plain_call(name, arguments))
    }

    pub(super) fn at_time_zone(
        &mut self,
        moment: ExprId,
        zone: &Expr,
        scope: &Scope<'_>,
    ) -> ExprId {
        let zone = self.expression(zone, scope);
        match self.dialect.functions.time_zone {
            Some(name) => self.plain_call(name, vec![zone, moment]),
            None => self.node_on(ExprKind::Other, vec![moment, zone], Type::default()),
        }
    }

    fn case(
        &mut self,
        subject: Option<&Expr>,
        branches: &[CaseWhen],
        otherwise: Option<&Expr>,
        scope: &Scope<'_>,
    ) -> ExprId {
        let subject = subject.map(|it| self.expression(it, scope));
        let (mut operands, mut results) = (Vec::from_iter(subject), Vec::new());
        for branch in branches {
            let test = self.expression(&branch.condition, scope);
            match subject {
                Some(subject) => self.require_operator("=", subject, test),
                None => self.require_boolean(test, "WHEN"),
            }
            let result = self.expression(&branch.result, scope);
            operands.extend([test, result]);
            results.push(result);
        }
        if let Some(otherwise) = otherwise.map(|it| self.expression(it, scope)) {
            operands.push(otherwise);
            // ELSE has the first say in the type.
            results.insert(0, otherwise);
        }
        let data_type = self.common(&results, "CASE");
        self.node_on(ExprKind::Case { has_subject: subject.is_some() }, operands, data_type)
    }

    pub(super) fn common(&mut self, values: &[ExprId], place: &str) -> Type {
        let at = values.last().map_or(Location::empty(), |last| self.plan[*last].at);
        self.accept(at, self.typer.rules.common(&self.operands(values), place))
    }

    /// A cast around it gives each item its type, so it is typed only where its items agree.
    fn array(&mut self, items: &[Expr], scope: &Scope<'_>) -> ExprId {
        let items = self.expressions(items, scope);
        let element = self.typer.rules.common(&self.operands(&items), "ARRAY").unwrap_or_default();
        self.node_on(ExprKind::Other, items, self.typer.rules.array_of(&element))
    }

    /// `t.tags[1]` and `(address).city`.
    fn access(&mut self, root: &Expr, mut chain: &[AccessExpr], scope: &Scope<'_>) -> ExprId {
        let mut value = if let Expr::Identifier(first) = root {
            let further = chain.iter().map_while(field_name);
            let name: Vec<_> = std::iter::once(first).chain(further).collect();
            chain = &chain[name.len() - 1..];
            self.name(&name, scope)
        } else {
            self.expression(root, scope)
        };
        // Several subscripts in a row go into one array.
        for steps in
            chain.chunk_by(|a, b| [a, b].iter().all(|it| matches!(it, AccessExpr::Subscript(_))))
        {
            value = match &steps[0] {
                AccessExpr::Dot(_) => self.field(value, field_name(&steps[0])),
                AccessExpr::Subscript(_) => self.subscripts(value, steps, scope),
            };
        }
        value
    }

    fn subscripts(&mut self, array: ExprId, steps: &[AccessExpr], scope: &Scope<'_>) -> ExprId {
        let (mut operands, mut is_slice) = (vec![array], false);
        for step in steps {
            match step {
                AccessExpr::Subscript(Subscript::Index { index }) => {
                    operands.push(self.expression(index, scope))
                }
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, .. }) => {
                    is_slice = true;
                    operands.extend(self.expressions(lower_bound.iter().chain(upper_bound), scope));
                }
                AccessExpr::Dot(_) => {}
            }
        }
        let element = self.typer.rules.element(&self.plan[array].data_type);
        let element = self.accept(self.plan[array].at, element);
        let data_type = if is_slice { self.typer.rules.array_of(&element) } else { element };
        self.node_on(ExprKind::Other, operands, data_type)
    }

    /// A name that is no field may be a function's, so it is no mistake.
    fn field(&mut self, row: ExprId, name: Option<&Ident>) -> ExprId {
        let name = name.map(|it| self.dialect.fold(it)).unwrap_or_default();
        if let ExprKind::Row(source) = self.plan[row].kind {
            // It is a column, and only that column counts as being read.
            let place = self.plan[source].columns.iter().position(|it| *it.name == name);
            let column = place.map(|place| crate::plan::ColumnRef { source, place });
            let at = self.plan[row].at;
            self.plan.exprs.truncate(row.0);
            return self.leaf(column.map_or(ExprKind::Unresolved, ExprKind::Column), at);
        }
        self.afford(crate::problems::STEPS_TO_ASK_THE_CATALOG);
        let fields = self.typer.rules.fields(&self.plan[row].data_type).unwrap_or_default();
        let data_type = fields.into_iter().find(|it| it.0 == name).map(|it| it.1);
        self.node_on(ExprKind::Other, vec![row], data_type.unwrap_or_default())
    }
}
