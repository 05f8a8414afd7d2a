//! Set operations and VALUES, whose columns each take the type that their parts share.

use super::query::Body;
use super::scope::{Relation, Scope, Tables};
use super::{Resolver, STEPS_TO_COPY_A_COLUMN};
use crate::dialect::SetOrder;
use crate::plan::{Clause, ExprId, Location, Output, QueryId, QueryKind};
use crate::types::Operand;
use sqlparser::ast::{SetExpr, SetQuantifier, Values};

impl Resolver<'_> {
    pub(super) fn compound(
        &mut self,
        mut first: &SetExpr,
        outer: &Scope<'_>,
        defines: Option<usize>,
    ) -> Body {
        let (mut others, mut last_quantifier) = (Vec::new(), None);
        while let SetExpr::SetOperation { left, right, set_quantifier, .. } = first {
            last_quantifier.get_or_insert(*set_quantifier);
            others.push(&**right);
            first = left;
        }
        self.clause = Clause::From;
        let mut parts = vec![self.nested(|it| it.body(first, outer, None))];
        let first = parts[0].0;
        if let Some(place) = defines {
            self.start_recursion(first, place);
        }
        parts.extend(
            others.into_iter().rev().map(|other| self.nested(|it| it.body(other, outer, None))),
        );
        let ids: Vec<_> = parts.iter().map(|part| part.0).collect();
        self.unite(&ids);
        if defines.is_some_and(|place| self.is_recursive(place)) {
            self.require_types_of(first, ids[ids.len() - 1]);
        }
        if last_quantifier != Some(SetQuantifier::All) {
            self.make_distinct();
        }
        self.own().kind = QueryKind::Compound(ids);

        let mut tables = self.result();
        if self.dialect.aliases.set_order == SetOrder::AnyQuery {
            tables.is_lenient = true;
            for (_, part) in parts {
                tables.columns.extend(part.selected);
                tables.append(part.tables);
            }
        }
        Body { tables, ..Body::default() }
    }

    /// The later queries of a recursive CTE see the columns of the first, by the CTE's names.
    fn start_recursion(&mut self, first: QueryId, place: usize) {
        let mut shape = self.shape_of(first);
        let listed = &self.ctes[place].shape;
        for (field, listed) in shape.fields.iter_mut().zip(&listed.fields) {
            field.name = listed.name.clone();
        }
        shape.fields.extend(listed.fields.iter().skip(shape.fields.len()).cloned());
        shape.is_open &= listed.is_open;
        self.ctes[place].shape = shape;
    }

    fn require_types_of(&mut self, first: QueryId, last: QueryId) {
        let [own, later, all] = [first, last, self.current].map(|it| &self.plan[it].outputs);
        let checked = own.iter().zip(later).zip(all).try_for_each(|((own, later), all)| {
            self.typer.rules.recursion(
                &self.typer.settled(&own.data_type),
                &later.data_type,
                &all.data_type,
            )
        });
        self.accept(self.plan[first].at, checked);
    }

    /// Gives the present query the outputs that its parts share.
    fn unite(&mut self, parts: &[QueryId]) {
        let first = &self.plan[parts[0]];
        let (at, width, is_open) = (first.at, first.width(), first.is_open);
        let mut outputs = first.outputs.clone();
        let odd = parts.iter().map(|it| &self.plan[*it]).find(|it| it.width() != width);
        let is_alike = odd.is_none() && !is_open;
        let wrong = parts.iter().find_map(|it| {
            Some((self.plan[*it].at, self.plan[*it].width().filter(|it| Some(*it) != width)?))
        });
        if let (Some(wanted), Some((at, found))) = (width, wrong) {
            let message = format!(
                "The queries of a set operation have {wanted} and {found} columns. Give each the same number."
            );
            self.problems.error(at, message);
        }
        self.afford(outputs.len() * STEPS_TO_COPY_A_COLUMN);
        for (place, output) in outputs.iter_mut().enumerate() {
            let values: Vec<_> = parts
                .iter()
                .filter(|_| is_alike)
                .map(|it| self.output_operand(*it, place))
                .collect();
            let common = self.typer.rules.common(&values, "A set operation");
            (output.value, output.data_type) = (None, self.accept(at, common));
        }
        let own = self.own();
        (own.at, own.outputs, own.is_open) = (at, outputs, is_open);
    }

    pub(super) fn output_operand(&self, query: QueryId, place: usize) -> Operand<'_> {
        let output = &self.plan[query].outputs[place];
        output.value.map_or((&output.data_type).into(), |value| self.operand(value))
    }

    pub(super) fn values(&mut self, values: &Values, outer: &Scope<'_>) -> Body {
        self.own().at =
            values.rows.first().map_or(Location::empty(), |row| row.opening_token.0.span.start);
        let rows = self.rows(values, outer);
        let (stem, first) = self.dialect.output.values_columns;
        for place in 0..rows.first().map_or(0, Vec::len) {
            let column: Vec<_> = rows.iter().filter_map(|row| row.get(place).copied()).collect();
            let data_type = self.common(&column, "VALUES");
            let name = format!("{stem}{}", first + place).into();
            self.own().outputs.push(Output { name, value: None, data_type, is_secret: false });
        }
        self.own().is_open = rows.iter().flatten().any(|it| self.plan.may_spread(*it));
        self.own().kind = QueryKind::Values(rows);
        Body { tables: self.result(), ..Body::default() }
    }

    pub(super) fn rows(&mut self, values: &Values, scope: &Scope<'_>) -> Vec<Vec<ExprId>> {
        self.clause = Clause::Values;
        let width = values.rows.first().map_or(0, |row| row.content.len());
        if let Some(odd) = values.rows.iter().find(|row| row.content.len() != width) {
            let message = "The rows of VALUES differ in length. Give each the same.".to_owned();
            self.problems.error(odd.opening_token.0.span.start, message);
        }
        values.rows.iter().map(|row| self.expressions(&row.content, scope)).collect()
    }

    /// The outputs of the present query, as a table for its ORDER BY.
    fn result(&mut self) -> Tables {
        let relation = Relation::new("", "the result", self.own().at, self.shape_of(self.current));
        self.source(relation, None)
    }
}
