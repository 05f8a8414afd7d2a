//! The FROM clause: its items, and how joins put them together.

use super::expressions::argument_value;
use super::scope::{Column, Scope, Shape, Source, Tables};
use super::{Checker, parts, typed};
use crate::dialect::RepeatedNames;
use sqlparser::ast::{
    Expr, Ident, Join, JoinConstraint, JoinOperator, JsonTableColumn, TableAlias, TableFactor,
    TableWithJoins,
};
use sqlparser::tokenizer::Location;

/// What SQLite reads only when it knows the whole FROM clause and the select list.
#[derive(Default)]
pub struct Pending<'q>(Vec<&'q Expr>);

impl Checker<'_> {
    /// Adds the items of a FROM clause to those in `all`.
    pub(super) fn tables<'q>(
        &mut self,
        items: &'q [TableWithJoins],
        mut all: Tables,
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        for item in items {
            let first = self.factor(&item.relation, &outer.with(&all), outer, pending);
            if self.dialect.from.is_flat {
                all.append(first);
                all = self.joined(all, &item.joins, outer, outer, pending);
            } else {
                let joined = self.joined(first, &item.joins, &outer.with(&all), outer, pending);
                self.add(&mut all, joined);
            }
        }
        all
    }

    pub(super) fn finish(&mut self, pending: Pending<'_>, scope: &Scope<'_>) {
        pending.0.into_iter().for_each(|expr| self.condition(Some(expr), scope));
    }

    fn later<'q>(&mut self, expr: &'q Expr, scope: &Scope<'_>, pending: &mut Pending<'q>) {
        if self.dialect.from.is_flat {
            pending.0.push(expr)
        } else {
            self.condition(Some(expr), scope)
        }
    }

    /// `beside` is what a lateral item sees apart from `left`, and `outer` what any item sees.
    fn joined<'q>(
        &mut self,
        mut left: Tables,
        joins: &'q [Join],
        beside: &Scope<'_>,
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        for join in joins {
            let constraint = constraint(&join.join_operator);
            // The parser reads `a JOIN b JOIN c ON …` as `a JOIN (b JOIN c ON …)`.
            let (factor, further) = match (&join.relation, constraint) {
                (
                    TableFactor::NestedJoin { table_with_joins: inner, alias: None },
                    JoinConstraint::None,
                ) if self.dialect.from.joins_from_left => (&inner.relation, inner.joins.as_slice()),
                (factor, _) => (factor, [].as_slice()),
            };
            let mut right = self.factor(factor, &beside.with(&left), outer, pending);
            let shared = self.share(&mut left, &mut right, constraint);
            self.add(&mut left, right);
            left.columns.splice(..0, shared.iter().cloned());
            match constraint {
                JoinConstraint::On(condition) => self.later(condition, &outer.with(&left), pending),
                JoinConstraint::UsingAlias(_, alias) => {
                    let shape = Shape { columns: shared, is_open: false };
                    let (name, label) = (self.dialect.fold(alias), typed(&[alias]));
                    let source = Source { name, label, shape, ..Source::default() };
                    left.append(Tables::of(Source { needs_qualifier: true, ..source }));
                }
                _ => {}
            }
            left = self.joined(left, further, beside, outer, pending);
        }
        left
    }

    /// Takes the columns of USING or NATURAL out of both sides, and gives them once.
    fn share(&mut self, left: &mut Tables, right: &mut Tables, by: &JoinConstraint) -> Vec<Column> {
        let names: Vec<(String, Option<&Ident>)> = match by {
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                let idents = names.iter().filter_map(|name| parts(name).pop());
                idents.map(|ident| (self.dialect.fold(ident), Some(ident))).collect()
            }
            JoinConstraint::Natural
                if self.afford(left.columns.len().saturating_mul(right.columns.len())) =>
            {
                let names = left.columns.iter().map(|column| &*column.name);
                let shared = names.filter(|name| !self.matching(&right.columns, name).is_empty());
                shared.map(|name| (name.to_owned(), None)).collect()
            }
            _ => Vec::new(),
        };
        let mut shared = Vec::new();
        for (name, ident) in names {
            let found = [&mut *left, &mut *right].map(|side| {
                let mut lenient =
                    Tables { is_lenient: self.dialect.from.using_takes_first, ..side.clone() };
                self.afford(10 * side.columns.len());
                let column = self.matching(&side.columns, &name).first().copied().cloned();
                if let Some(ident) = ident {
                    self.column(&[ident], &Scope::empty(&lenient));
                }
                lenient.columns.retain(|column| !self.dialect.same(&column.name, &name));
                side.columns = lenient.columns;
                column
            });
            shared.extend(found.iter().flatten().next().cloned());
            self.note_equality(found, ident.map_or(Location::empty(), |ident| ident.span.start));
        }
        shared
    }

    fn add(&mut self, all: &mut Tables, more: Tables) {
        self.afford(all.sources.len() * more.sources.len());
        let repeats = self.dialect.from.repeated_names;
        for source in more.sources.iter().filter(|it| !it.name.is_empty()) {
            // Two tables of one name may be in two schemas.
            let clashes = |other: &Source| match (&source.hidden_name, &other.hidden_name) {
                (Some(_), Some(_)) => true,
                _ => repeats == RepeatedNames::Refused && source.label == other.label,
            };
            let mut named =
                all.sources.iter().filter(|it| self.dialect.same_table(&it.name, &source.name));
            if repeats != RepeatedNames::Allowed && named.any(|other| clashes(other)) {
                let name = crate::excerpt(&source.name);
                let message = format!("Two tables are called {name}. Give each its own alias.");
                self.problems.error(Location::empty(), message);
            }
        }
        all.append(more);
    }

    pub(super) fn factor<'q>(
        &mut self,
        factor: &'q TableFactor,
        beside: &Scope<'_>,
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        let unknown = |name: &str| Source {
            name: name.to_owned(),
            label: name.to_owned(),
            shape: Shape::open(),
            ..Source::default()
        };
        let (source, alias) = match factor {
            TableFactor::Table { name, alias, args, with_ordinality, .. } => {
                let arguments = args.as_ref().map(|it| it.args.as_slice());
                for value in arguments.into_iter().flatten().filter_map(argument_value) {
                    self.later(value, beside, pending);
                }
                (numbered(self.relation(&parts(name), arguments), *with_ordinality), alias)
            }
            TableFactor::Function { name, args, alias, with_ordinality, .. } => {
                self.expressions(args.iter().filter_map(argument_value), beside);
                (numbered(self.relation(&parts(name), Some(args)), *with_ordinality), alias)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let output = self.query(subquery, if *lateral { beside } else { outer });
                let shape = self.derived(output, alias.as_ref());
                let label = "the subquery".to_owned();
                return self.aliased(Source { label, shape, ..Source::default() }, alias.as_ref());
            }
            TableFactor::NestedJoin { table_with_joins: inner, alias } => {
                let first = self.factor(&inner.relation, beside, outer, pending);
                let joined = self.joined(first, &inner.joins, beside, outer, pending);
                if alias.is_none() {
                    return joined;
                }
                let shape = self.copy(&joined.columns, joined.is_open());
                if self.dialect.from.is_flat {
                    // The tables inside keep their names beside the alias.
                    let mut all = self.aliased(Source { shape, ..unknown("join") }, alias.as_ref());
                    all.sources.extend(joined.sources);
                    return all;
                }
                (Source { shape, ..unknown("join") }, alias)
            }
            TableFactor::UNNEST { array_exprs, alias, .. } => {
                self.expressions(array_exprs, beside);
                (unknown("unnest"), alias)
            }
            TableFactor::JsonTable { json_expr, columns, alias, .. } => {
                self.expression(json_expr, beside);
                let mut shape = Shape::default();
                self.json_columns(columns, &mut shape.columns);
                (Source { shape, ..unknown("json_table") }, alias)
            }
            TableFactor::XmlTable { alias, .. } | TableFactor::TableFunction { alias, .. } => {
                (unknown("a table function"), alias)
            }
            _ => (unknown("an item of FROM"), &None),
        };
        let shape = match alias {
            Some(alias) => self.renamed(source.shape, alias),
            None => source.shape,
        };
        self.aliased(Source { shape, ..source }, alias.as_ref())
    }

    fn aliased(&mut self, source: Source, alias: Option<&TableAlias>) -> Tables {
        Tables::of(self.called(source, alias.map(|alias| &alias.name)))
    }

    pub(super) fn called(&mut self, mut source: Source, alias: Option<&Ident>) -> Source {
        if let Some(alias) = alias {
            source.hidden_name =
                Some(std::mem::replace(&mut source.name, self.dialect.fold(alias)));
            source.label = format!("{} {}", source.label, typed(&[alias]));
        }
        let origin = source.shape.columns.last().and_then(|column| column.origin);
        self.qualifiers.extend(origin.map(|origin| (origin, source.name.clone())));
        source.shape.columns.iter_mut().for_each(|column| column.id = self.new_id());
        source
    }

    fn json_columns(&self, declared: &[JsonTableColumn], columns: &mut Vec<Column>) {
        for column in declared {
            match column {
                JsonTableColumn::Named(it) => {
                    columns.push(Column::named(&self.dialect.fold(&it.name)))
                }
                JsonTableColumn::ForOrdinality(it) => {
                    columns.push(Column::named(&self.dialect.fold(it)))
                }
                JsonTableColumn::Nested(nested) => self.json_columns(&nested.columns, columns),
            }
        }
    }
}

fn numbered(mut source: Source, with_ordinality: bool) -> Source {
    if with_ordinality && !source.shape.is_open {
        source.shape.columns.push(Column::named("ordinality"));
    }
    source
}

fn constraint(operator: &JoinOperator) -> &JoinConstraint {
    use JoinOperator::*;
    match operator {
        Join(it) | Inner(it) | Left(it) | LeftOuter(it) | Right(it) | RightOuter(it) => it,
        FullOuter(it) | CrossJoin(it) | StraightJoin(it) => it,
        _ => &JoinConstraint::None,
    }
}
