//! Queries: their common table expressions, set operations and clauses.

use super::from::Pending;
use super::scope::{Column, Scope, Shape, Source, Tables};
use super::{Checker, STEPS_TO_COPY_A_COLUMN};
use crate::dialect::SetOrder;
use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, LimitClause, NamedWindowExpr, OrderByKind, Query, Select,
    SelectItem, SetExpr, Values, With,
};
use sqlparser::tokenizer::Location;

/// What the body of a query gives, and what its ORDER BY sees.
#[derive(Default)]
pub struct Body {
    pub output: Shape,
    pub tables: Tables,
    pub is_compound: bool,
    pub has_star: bool,
    pub start: Option<Location>,
}

impl From<Shape> for Body {
    fn from(output: Shape) -> Self {
        let source =
            Source { label: "the result".to_owned(), shape: output.clone(), ..Source::default() };
        Self { output, tables: Tables::of(source), ..Self::default() }
    }
}

impl Checker<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: &Scope<'_>) -> Shape {
        self.ordered(query, outer, None).output
    }

    /// `defines` is the place in `self.ctes` of a CTE that the query is, and may refer to.
    pub(super) fn ordered(
        &mut self,
        query: &Query,
        outer: &Scope<'_>,
        defines: Option<usize>,
    ) -> Body {
        let ctes_around = self.ctes.len();
        if let Some(with) = &query.with {
            self.with(with, outer);
        }
        let body = self.body(&query.body, outer, defines);
        if let Some(OrderByKind::Expressions(order)) = query.order_by.as_ref().map(|it| &it.kind) {
            order.iter().for_each(|key| self.sort_key(&key.expr, &body, outer));
        }
        if let Some(LimitClause::LimitOffset { limit, offset, .. }) = &query.limit_clause {
            // In MySQL's routines, and in `LIMIT ALL`, a bare word here is no column.
            let counts = limit.iter().chain(offset.iter().map(|offset| &offset.value));
            self.expressions(counts.filter(|it| !matches!(it, Expr::Identifier(_))), outer);
        }
        self.ctes.truncate(ctes_around);
        body
    }

    fn with(&mut self, with: &With, outer: &Scope<'_>) {
        let first = self.ctes.len();
        let see_each_other = with.recursive || self.dialect.from.is_always_recursive;
        if see_each_other {
            let names = with.cte_tables.iter().map(|cte| self.dialect.fold(&cte.alias.name));
            self.ctes.extend(names.map(|name| (name, Shape::open())));
        }
        for (place, cte) in (first..).zip(&with.cte_tables) {
            if see_each_other {
                self.ctes[place].1 = self.renamed(Shape::open(), &cte.alias);
            }
            let defines = see_each_other.then_some(place);
            let output = self.ordered(&cte.query, outer, defines).output;
            let shape = self.derived(output, Some(&cte.alias));
            if see_each_other {
                self.ctes[place].1 = shape;
            } else {
                self.ctes.push((self.dialect.fold(&cte.alias.name), shape));
            }
        }
    }

    fn body(&mut self, body: &SetExpr, outer: &Scope<'_>, defines: Option<usize>) -> Body {
        match body {
            SetExpr::Select(select) => self.select(select, outer),
            SetExpr::Query(query) => self.ordered(query, outer, defines),
            SetExpr::SetOperation { .. } => self.compound(body, outer, defines),
            SetExpr::Values(values) => self.values(values, outer).into(),
            SetExpr::Table(table) => {
                let name: Vec<_> = table.schema_name.iter().chain(&table.table_name).collect();
                self.relation(&name, None).shape.into()
            }
            SetExpr::Insert(it)
            | SetExpr::Update(it)
            | SetExpr::Delete(it)
            | SetExpr::Merge(it) => self.write(it, outer).into(),
        }
    }

    fn compound(&mut self, mut first: &SetExpr, outer: &Scope<'_>, defines: Option<usize>) -> Body {
        let mut others = Vec::new();
        while let SetExpr::SetOperation { left, right, .. } = first {
            others.push(&**right);
            first = left;
        }
        let first = self.body(first, outer, defines);
        if let Some(place) = defines {
            let shape = &mut self.ctes[place].1;
            // The names that the CTE lists come first.
            shape.columns.extend(first.output.columns.iter().skip(shape.columns.len()).cloned());
            shape.is_open &= first.output.is_open;
        }
        let mut all = Body { is_compound: true, start: first.start, ..first.output.into() };
        let sees_inside = self.dialect.aliases.set_order == SetOrder::AnyQuery;
        if sees_inside {
            all.tables.is_lenient = true;
            all.tables.append(first.tables);
        }
        for other in others.into_iter().rev() {
            let other = self.body(other, outer, None);
            if let (Some(wanted), Some(width)) = (all.output.width(), other.output.width())
                && wanted != width
            {
                self.problems.error(
                    other.start.unwrap_or(Location::empty()),
                    format!(
                        "The queries of a set operation have {wanted} and {width} columns. Give \
                         each the same number."
                    ),
                );
            }
            if sees_inside {
                all.tables.columns.extend(other.output.columns);
                all.tables.append(other.tables);
            }
        }
        all
    }

    pub(super) fn values(&mut self, values: &Values, outer: &Scope<'_>) -> Shape {
        let width = values.rows.first().map_or(0, |row| row.content.len());
        for row in &values.rows {
            self.expressions(&row.content, outer);
            if row.content.len() != width {
                let message = "The rows of VALUES differ in length. Give each the same.".to_owned();
                self.problems.error(row.opening_token.0.span.start, message);
            }
        }
        let (stem, first) = self.dialect.output.values_columns;
        let name = |place: usize| format!("{stem}{}", first + place);
        let columns = (0..width).map(|place| Column::named(&name(place))).collect();
        Shape { columns, is_open: false }
    }

    fn select(&mut self, select: &Select, outer: &Scope<'_>) -> Body {
        let start = select.select_token.0.span.start;
        if let Some(table) = self.dialect.from.required_table.filter(|_| select.from.is_empty()) {
            let message = format!("This engine needs a FROM. With no table, write FROM {table}.");
            self.problems.error(start, message);
        }
        let mut pending = Pending::default();
        let tables = self.tables(&select.from, Tables::default(), outer, &mut pending);
        let output = self.output(&select.projection, &outer.with(&tables));

        let scope = |aliases| outer.with(&tables).seeing(&output.columns, aliases);
        let filter = scope(self.dialect.aliases.filter);
        let grouped = scope(self.dialect.aliases.having);
        self.finish(pending, &filter);
        self.condition(select.selection.as_ref(), &filter);
        if let GroupByExpr::Expressions(keys, _) = &select.group_by {
            keys.iter().for_each(|key| self.group_key(key, &output, &grouped));
        }
        self.expressions(&select.having, &grouped);
        for window in &select.named_window {
            if let NamedWindowExpr::WindowSpec(window) = &window.1 {
                self.window(window, &grouped);
            }
        }
        self.afford(output.columns.len() * STEPS_TO_COPY_A_COLUMN);
        let has_star = select.projection.iter().any(|item| {
            matches!(item, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..))
        });
        let body = Body { output, tables, has_star, is_compound: false, start: Some(start) };
        if let Some(Distinct::On(keys)) = &select.distinct {
            keys.iter().for_each(|key| self.sort_key(key, &body, outer));
        }
        body
    }
}
