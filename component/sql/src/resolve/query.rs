//! Queries and their clauses.

use super::Resolver;
use super::from::Pending;
use super::scope::{Column, Scope, Tables};
use crate::plan::{Clause, QueryId};
use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, LimitClause, NamedWindowExpr, OrderByKind, Query, Select,
    SelectItem, SetExpr,
};

/// What the ORDER BY of a query sees.
#[derive(Default)]
pub struct Body {
    pub tables: Tables,
    /// The names of a select list.
    pub selected: Vec<Column>,
    pub has_star: bool,
}

impl Resolver<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: &Scope<'_>) -> QueryId {
        self.nested(|it| it.ordered(query, outer, None)).0
    }

    /// Fills in the present query. `defines` is the place in `self.ctes` of a CTE that the query
    /// is, and may refer to.
    pub(super) fn ordered(
        &mut self,
        query: &Query,
        outer: &Scope<'_>,
        defines: Option<usize>,
    ) -> Body {
        let (ctes_around, windows_around) = (self.ctes.len(), self.windows.len());
        if let Some(with) = &query.with {
            self.with(with, outer);
        }
        let body = self.body(&query.body, outer, defines);
        if let Some(OrderByKind::Expressions(order)) = query.order_by.as_ref().map(|it| &it.kind) {
            self.clause = Clause::OrderBy;
            let keys: Vec<_> =
                order.iter().map(|key| self.sort_key(&key.expr, &body, outer)).collect();
            self.own().order_by.extend(keys);
        }
        self.limit(query, outer);
        self.drop_ctes(ctes_around);
        self.windows.truncate(windows_around);
        body
    }

    fn limit(&mut self, query: &Query, outer: &Scope<'_>) {
        self.clause = Clause::Limit;
        let (count, offset) = match &query.limit_clause {
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|it| &it.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
            None => (None, None),
        };
        let fetched =
            query.fetch.as_ref().filter(|it| !it.with_ties).and_then(|it| it.quantity.as_ref());
        // In MySQL's routines, and in `LIMIT ALL`, a bare word here is no column.
        let [count, _] = [count.or(fetched), offset].map(|it| {
            it.filter(|it| !matches!(it, Expr::Identifier(_))).map(|it| self.expression(it, outer))
        });
        self.own().limit = count.or(self.own().limit);
    }

    pub(super) fn body(
        &mut self,
        body: &SetExpr,
        outer: &Scope<'_>,
        defines: Option<usize>,
    ) -> Body {
        match body {
            SetExpr::Select(select) => self.select(select, outer),
            SetExpr::Query(query) => self.ordered(query, outer, defines),
            SetExpr::SetOperation { .. } => self.compound(body, outer, defines),
            SetExpr::Values(values) => self.values(values, outer),
            SetExpr::Table(table) => {
                let name: Vec<_> = table.schema_name.iter().chain(&table.table_name).collect();
                let relation = self.relation(&name, None, outer);
                let tables = self.mention(relation, None);
                let mut selected = Vec::new();
                self.expand(&tables.columns, tables.is_open(), super::start(&name), &mut selected);
                Body { tables, selected, has_star: true }
            }
            SetExpr::Insert(it)
            | SetExpr::Update(it)
            | SetExpr::Delete(it)
            | SetExpr::Merge(it) => {
                self.write(it, outer);
                Body::default()
            }
        }
    }

    fn select(&mut self, select: &Select, outer: &Scope<'_>) -> Body {
        let start = select.select_token.0.span.start;
        self.own().at = start;
        if let Some(table) = self.dialect.from.required_table.filter(|_| select.from.is_empty()) {
            let message = format!("This engine needs a FROM. With no table, write FROM {table}.");
            self.problems.error(start, message);
        }
        self.windows.extend(select.named_window.iter().map(|it| self.dialect.fold(&it.0)));
        let mut pending = Pending::default();
        let tables = self.tables(&select.from, Tables::default(), outer, &mut pending);
        self.clause = Clause::Select;
        let selected = self.output(&select.projection, &outer.with(&tables));

        let scope = |aliases| outer.with(&tables).seeing(&selected, aliases);
        let (filter, grouped) =
            (scope(self.dialect.aliases.filter), scope(self.dialect.aliases.having));
        self.finish(pending, &filter);
        self.filter(select.selection.as_ref(), &filter);
        if let GroupByExpr::Expressions(keys, modifiers) = &select.group_by
            && !keys.is_empty()
        {
            self.own().has_grouping_sets = !modifiers.is_empty();
            self.group_by(keys, &grouped);
        }
        self.clause = Clause::Having;
        self.own().having = select.having.as_ref().map(|it| self.condition(it, "HAVING", &grouped));
        self.clause = Clause::Window;
        for window in &select.named_window {
            if let NamedWindowExpr::WindowSpec(window) = &window.1 {
                let keys = self.window(window, &grouped);
                self.own().windows.extend(keys);
            }
        }
        let is_star = |item: &SelectItem| {
            matches!(item, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..))
        };
        let body = Body { tables, selected, has_star: select.projection.iter().any(is_star) };
        self.clause = Clause::OrderBy;
        match &select.distinct {
            Some(Distinct::On(keys)) => {
                self.own().distinct_on =
                    keys.iter().map(|key| self.sort_key(key, &body, outer)).collect();
            }
            Some(Distinct::Distinct) => self.make_distinct(),
            _ => {}
        }
        body
    }

    pub(super) fn filter(&mut self, condition: Option<&Expr>, scope: &Scope<'_>) {
        self.clause = Clause::Where;
        self.own().filter = condition.map(|it| self.condition(it, "WHERE", scope));
    }

    pub(super) fn make_distinct(&mut self) {
        self.own().is_distinct = true;
        let mut outputs = self.plan[self.current].outputs.iter();
        let checked = outputs.try_for_each(|it| self.typer.rules.comparable(&it.data_type));
        self.accept(self.plan[self.current].at, checked);
    }
}
