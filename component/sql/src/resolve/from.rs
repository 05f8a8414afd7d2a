//! The items of a FROM clause.

use super::scope::{Binding, Column, Item, Relation, Scope, Shape, Tables};
use super::{Resolver, parts, typed};
use crate::dialect::RepeatedNames;
use crate::plan::{Clause, ColumnRef, Location, Source, SourceId, SourceKind, Type};
use sqlparser::ast::{Expr, Ident, JsonTableColumn, TableFactor, TableWithJoins};

/// What SQLite reads only when it knows the whole FROM clause and the select list: the arguments
/// of tables, and each ON with the place of its join.
#[derive(Default)]
pub struct Pending<'q>(pub Vec<(&'q Expr, Option<usize>)>);

impl Resolver<'_> {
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
        self.clause = Clause::On;
        for (expr, join) in pending.0 {
            let resolved = self.expression(expr, scope);
            join.into_iter().for_each(|place| self.own().joins[place].condition = Some(resolved));
        }
    }

    pub(super) fn add(&mut self, all: &mut Tables, more: Tables) {
        self.afford(all.items.len() * more.items.len());
        let repeats = self.dialect.from.repeated_names;
        for item in
            more.items.iter().filter(|it| !it.name.is_empty() && it.name != crate::syntax::UNKNOWN)
        {
            // Two tables of one name may be in two schemas.
            let clashes = |other: &Item| match (&item.hidden_name, &other.hidden_name) {
                // Where a name has a database before it, that of a subquery has none.
                _ if self.dialect.names.reaches_other_databases
                    && item.is_stored != other.is_stored =>
                {
                    false
                }
                (Some(_), Some(_)) => true,
                (Some(_), None) if repeats == RepeatedNames::AliasesRefused => true,
                (Some(_), None) if repeats == RepeatedNames::AliasesRefused => true,
                (None, None) => repeats == RepeatedNames::Refused && item.label == other.label,
                _ => {
                    repeats == RepeatedNames::Refused
                        && !item.label.contains('.')
                        && !other.label.contains('.')
                }
            };
            let mut named =
                all.items.iter().filter(|it| self.dialect.same_table(&it.name, &item.name));
            if repeats != RepeatedNames::Allowed && named.any(|other| clashes(other)) {
                let at = item.source.map_or(Location::empty(), |it| self.plan[it].at);
                let name = crate::excerpt(&item.name);
                self.problems
                    .error(at, format!("Two tables are called {name}. Give each its own alias."));
            }
        }
        all.append(more);
    }

    /// `beside` is what a lateral item sees, and `outer` what any item sees.
    pub(super) fn factor<'q>(
        &mut self,
        factor: &'q TableFactor,
        beside: &Scope<'_>,
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        self.clause = Clause::From;
        let other = |name: &str, shape| Relation::new(name, name, Location::empty(), shape);
        let (mut relation, alias, is_numbered) = match factor {
            TableFactor::Table { name, alias, args, with_ordinality, .. } => {
                let mut arguments = args.as_ref().map(|it| it.args.as_slice());
                if let Some(later) = arguments.as_mut().filter(|_| self.dialect.from.is_flat) {
                    let values =
                        std::mem::take(later).iter().filter_map(super::tree::argument_value);
                    pending.0.extend(values.map(|value| (value, None)));
                }
                (self.relation(&parts(name), arguments, beside), alias, *with_ordinality)
            }
            TableFactor::Function { name, args, alias, with_ordinality, .. } => {
                (self.relation(&parts(name), Some(args), beside), alias, *with_ordinality)
            }
            TableFactor::UNNEST { array_exprs, alias, with_ordinality, .. } => {
                (self.unnest(array_exprs, beside), alias, *with_ordinality)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let query = self.query(subquery, if *lateral { beside } else { outer });
                let shape = self.derived(query, alias.as_ref());
                let relation = Relation::new("", "the subquery", self.plan[query].at, shape);
                let relation = Relation { kind: SourceKind::Query(query), ..relation };
                return self.mention(relation, alias.as_ref().map(|it| &it.name));
            }
            TableFactor::NestedJoin { table_with_joins: inner, alias } => {
                let first = self.factor(&inner.relation, beside, outer, pending);
                let joined = self.joined(first, &inner.joins, beside, outer, pending);
                return alias.iter().fold(joined, |joined, alias| self.aliased_join(joined, alias));
            }
            TableFactor::JsonTable { json_expr, columns, alias, .. } => {
                let kind = SourceKind::Function(vec![self.expression(json_expr, beside)]);
                (Relation { kind, ..other("json_table", self.json_columns(columns)) }, alias, false)
            }
            TableFactor::TableFunction { alias, .. } => {
                (other("a table function", Shape::open()), alias, false)
            }
            _ => (other("an item of FROM", Shape::open()), &None, false),
        };
        let declared: Vec<_> = relation.shape.fields.iter().map(|it| it.name.clone()).collect();
        if let (Some(alias), [only]) = (alias, &mut relation.shape.fields[..])
            && relation.item.is_scalar
            && *only.name == relation.item.name
        {
            only.name = self.dialect.fold(&alias.name).into();
        }
        // A list with types leaves the number out, and one with names alone may name it.
        let has_types = alias.iter().flat_map(|it| &it.columns).any(|it| it.data_type.is_some());
        let number = Shape::of([("ordinality", self.typer.rules.named("bigint"))]).fields;
        if is_numbered && !relation.shape.is_open {
            relation.shape.fields.extend(number.clone());
        }
        if let Some(alias) = alias {
            relation.shape = self.renamed(relation.shape, alias);
        }
        relation.shape.is_open |= is_numbered && has_types;
        let is_table = matches!(relation.kind, SourceKind::Table(_));
        let tables = self.mention(relation, alias.as_ref().map(|it| &it.name));
        // The plan keeps the catalog's names, which keys and codes go by.
        let fields = self.plan[tables.sources[0]].columns.iter_mut().filter(|_| is_table);
        fields.zip(declared).for_each(|(field, name)| field.name = name);
        tables
    }

    /// Makes a relation a source of the present query.
    pub(super) fn mention(&mut self, relation: Relation, alias: Option<&Ident>) -> Tables {
        let tables = self.source(relation, alias);
        self.own().sources.extend(&tables.sources);
        tables
    }

    /// Adds a source to the plan, and gives its names.
    pub(super) fn source(&mut self, relation: Relation, alias: Option<&Ident>) -> Tables {
        let Relation { kind, mut at, shape, mut item } = relation;
        let source = SourceId(self.plan.sources.len());
        if let Some(alias) = alias {
            item.hidden_name = Some(std::mem::replace(&mut item.name, self.dialect.fold(alias)));
            item.label = format!("{} {}", item.label, typed(&[alias]));
            at = if at == Location::empty() { alias.span.start } else { at };
        }
        let columns = shape.fields.iter().enumerate().map(|(place, field)| Column {
            name: field.name.clone(),
            binding: Binding::Column(ColumnRef { source, place }),
            is_secret: field.is_secret,
            is_invisible: field.is_invisible,
        });
        let item = Item {
            source: Some(source),
            columns: columns.collect(),
            is_open: shape.is_open,
            ..item
        };
        let (query, name, columns) = (self.current, item.name.clone(), shape.fields);
        self.plan.sources.push(Source { kind, query, at, name, columns, is_optional: false });
        Tables::of(item)
    }

    fn json_columns(&self, declared: &[JsonTableColumn]) -> Shape {
        let mut shape = Shape::default();
        for column in declared {
            shape.fields.extend(
                match column {
                    JsonTableColumn::Named(it) => {
                        Shape::of([self.declared(&it.name, Some(&it.r#type))])
                    }
                    JsonTableColumn::ForOrdinality(name) => Shape::of([self.declared(name, None)]),
                    JsonTableColumn::Nested(nested) => self.json_columns(&nested.columns),
                }
                .fields,
            );
        }
        shape
    }

    /// A column that a table function declares. One with no type numbers the rows.
    fn declared(
        &self,
        name: &Ident,
        data_type: Option<&sqlparser::ast::DataType>,
    ) -> (String, Type) {
        let rules = &self.typer.rules;
        let data_type = data_type
            .map_or_else(|| rules.named("integer"), |it| rules.written(it).unwrap_or_default());
        (self.dialect.fold(name), data_type)
    }
}
