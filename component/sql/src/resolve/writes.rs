//! UPDATE, DELETE and MERGE, and what every write returns.

use super::from::Pending;
use super::scope::{Scope, Tables};
use super::{Resolver, parts};
use crate::plan::{Clause, Join, JoinKind, QueryKind};
use sqlparser::ast::{
    Delete, FromTable, Merge, MergeAction, MergeClauseKind, MergeInsertKind, MergeUpdateKind,
    OrderByExpr, OutputClause, SelectItem, Statement, TableWithJoins, Update, UpdateTableFromKind,
};

impl Resolver<'_> {
    pub(super) fn write(&mut self, statement: &Statement, outer: &Scope<'_>) {
        self.own().kind = QueryKind::Write;
        let (keyword, tables, returning) = match statement {
            Statement::Insert(it) => {
                (&it.insert_token, self.insert(it, outer), it.returning.as_deref())
            }
            Statement::Update(it) => {
                (&it.update_token, self.update(it, outer), it.returning.as_deref())
            }
            Statement::Delete(it) => {
                (&it.delete_token, self.delete(it, outer), it.returning.as_deref())
            }
            Statement::Merge(it) => match &it.output {
                Some(OutputClause::Returning { select_items, .. }) => {
                    (&it.merge_token, self.merge(it, outer), Some(select_items.as_slice()))
                }
                _ => (&it.merge_token, self.merge(it, outer), None),
            },
            _ => return self.own().is_open = true,
        };
        self.own().at = keyword.0.span.start;
        returning.into_iter().for_each(|items| self.returning(items, &tables, outer));
    }

    fn returning(&mut self, items: &[SelectItem], tables: &Tables, outer: &Scope<'_>) {
        let mut versions = Tables::default();
        if self.dialect.writes.returns_old_and_new {
            ["old", "new"].into_iter().for_each(|name| versions.append(self.twin(tables, name)));
        }
        let own_name = tables.items.first().and_then(|target| target.hidden_name.as_ref());
        if let Some(name) = own_name.filter(|_| self.dialect.writes.returns_target_only) {
            versions = self.twin(tables, name);
        }
        self.clause = Clause::Returning;
        self.output(items, &outer.with(&versions).with(tables));
    }

    /// A CTE cannot be written, so it hides no table that is.
    pub(super) fn without_ctes<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let ctes = std::mem::take(&mut self.ctes);
        let resolved = resolve(self);
        self.ctes = ctes;
        resolved
    }

    fn written<'q>(
        &mut self,
        items: &'q [TableWithJoins],
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        let writes_joins = self.dialect.writes.writes_joins;
        let mut resolve = |it: &mut Self| it.tables(items, Tables::default(), outer, pending);
        if writes_joins { resolve(self) } else { self.without_ctes(resolve) }
    }

    fn update(&mut self, update: &Update, outer: &Scope<'_>) -> Tables {
        let mut pending = Pending::default();
        let target = self.written(std::slice::from_ref(&update.table), outer, &mut pending);
        let from = match &update.from {
            Some(UpdateTableFromKind::BeforeSet(it) | UpdateTableFromKind::AfterSet(it)) => &it[..],
            None => &[],
        };
        let tables = self.tables(from, target.clone(), outer, &mut pending);
        let scope = outer.with(&tables);
        self.finish(pending, &scope);
        self.assign(&update.assignments, &target, &scope);
        self.filter(update.selection.as_ref(), &scope);
        self.write_order(&update.order_by, &scope);
        if self.dialect.writes.returns_target_only { target } else { tables }
    }

    fn delete(&mut self, delete: &Delete, outer: &Scope<'_>) -> Tables {
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let mut pending = Pending::default();
        // With USING, MySQL's FROM only picks among the tables of that.
        let target = match self.dialect.writes.writes_joins && delete.using.is_some() {
            true => Tables::default(),
            false => self.written(from, outer, &mut pending),
        };
        let using = delete.using.as_deref().unwrap_or_default();
        let tables = self.tables(using, target, outer, &mut pending);
        let scope = outer.with(&tables);
        self.finish(pending, &scope);
        for name in &delete.tables {
            self.item(&parts(name), &scope);
        }
        self.filter(delete.selection.as_ref(), &scope);
        self.write_order(&delete.order_by, &scope);
        tables
    }

    fn write_order(&mut self, keys: &[OrderByExpr], scope: &Scope<'_>) {
        self.clause = Clause::OrderBy;
        self.own().order_by = self.expressions(keys.iter().map(|key| &key.expr), scope);
    }

    fn merge(&mut self, merge: &Merge, outer: &Scope<'_>) -> Tables {
        let pending = &mut Pending::default();
        let target = self.without_ctes(|it| it.factor(&merge.table, outer, outer, pending));
        let source = self.factor(&merge.source, outer, outer, pending);
        let mut both = target.clone();
        both.append(source.clone());
        self.clause = Clause::On;
        let condition = Some(self.condition(&merge.on, "ON", &outer.with(&both)));
        let (left, right) = (target.sources.clone(), source.sources.clone());
        self.own().joins.push(Join { kind: JoinKind::Inner, left, right, condition });
        for clause in &merge.clauses {
            // Where no rows match, a bare name is that of the one table that has a row.
            let around = outer.with(&both);
            let scope = match clause.clause_kind {
                MergeClauseKind::Matched => around,
                MergeClauseKind::NotMatchedBySource => around.with(&target),
                _ => around.with(&source),
            };
            self.clause = Clause::Where;
            clause.predicate.iter().for_each(|it| _ = self.condition(it, "WHEN", &scope));
            if let MergeAction::Update(update) = &clause.action
                && let MergeUpdateKind::Set(assignments) = &update.kind
            {
                self.assign(assignments, &target, &scope);
            } else if let MergeAction::Insert(insert) = &clause.action
                && let MergeInsertKind::Values(values) = &insert.kind
            {
                let mut targets =
                    self.targets(&insert.columns, &target, insert.insert_token.0.span.start);
                // The parser does not keep OVERRIDING here.
                targets.overrides = true;
                self.rows(values, &scope).iter().for_each(|row| self.store_row(&targets, row));
            }
        }
        both
    }
}
