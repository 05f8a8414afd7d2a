//! INSERT, UPDATE, DELETE and MERGE.

use super::from::Pending;
use super::scope::{Scope, Shape, Source, Tables};
use super::{Checker, parts, start};
use sqlparser::ast::{
    Assignment, AssignmentTarget, ConflictTarget, Delete, FromTable, Ident, Insert, Merge,
    MergeAction, MergeClauseKind, MergeInsertKind, MergeUpdateKind, ObjectName, OnConflictAction,
    OnInsert, OutputClause, SelectItem, SetExpr, Statement, TableObject, TableWithJoins, Update,
    UpdateTableFromKind,
};
use sqlparser::tokenizer::Location;

impl Checker<'_> {
    /// Gives the columns of its RETURNING.
    pub(super) fn write(&mut self, statement: &Statement, outer: &Scope<'_>) -> Shape {
        let (tables, returning) = match statement {
            Statement::Insert(it) => (self.insert(it, outer), it.returning.as_deref()),
            Statement::Update(it) => (self.update(it, outer), it.returning.as_deref()),
            Statement::Delete(it) => (self.delete(it, outer), it.returning.as_deref()),
            Statement::Merge(it) => match &it.output {
                Some(OutputClause::Returning { select_items, .. }) => {
                    (self.merge(it, outer), Some(select_items.as_slice()))
                }
                _ => (self.merge(it, outer), None),
            },
            _ => return Shape::open(),
        };
        self.returning(returning.unwrap_or_default(), &tables, outer)
    }

    fn returning(&mut self, items: &[SelectItem], tables: &Tables, outer: &Scope<'_>) -> Shape {
        let mut versions = Tables::default();
        if self.dialect.writes.returns_old_and_new {
            ["old", "new"].into_iter().for_each(|name| versions.append(self.twin(tables, name)));
        }
        let own_name = tables.sources.first().and_then(|target| target.hidden_name.as_ref());
        if let Some(name) = own_name.filter(|_| self.dialect.writes.returns_target_only) {
            versions = self.twin(tables, name);
        }
        self.output(items, &outer.with(&versions).with(tables))
    }

    /// The table that is written, under a name such as `excluded`.
    fn twin(&self, tables: &Tables, name: &str) -> Tables {
        let name = self.dialect.fold(&Ident::new(name));
        tables.sources.first().map_or_else(Tables::default, |target| {
            let mut shape = target.shape.clone();
            shape.columns.iter_mut().for_each(|column| column.origin = None);
            Tables::of(Source { name, shape, needs_qualifier: true, ..Source::clone(target) })
        })
    }

    /// A CTE cannot be written, so it hides no table that is.
    fn without_ctes<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let ctes = std::mem::take(&mut self.ctes);
        let resolved = resolve(self);
        self.ctes = ctes;
        resolved
    }

    fn insert(&mut self, insert: &Insert, outer: &Scope<'_>) -> Tables {
        let TableObject::TableName(name) = &insert.table else { return Tables::default() };
        let source = self.without_ctes(|it| it.relation(&parts(name), None));
        let target =
            Tables::of(self.called(source, insert.table_alias.as_ref().map(|it| &it.alias)));
        let around =
            if self.dialect.writes.values_see_target { outer.with(&target) } else { *outer };
        let given = insert.source.as_ref().map(|query| match &*query.body {
            SetExpr::Values(_) => self.ordered(query, &around, None),
            _ => self.ordered(query, outer, None),
        });
        let width = given.as_ref().and_then(|given| given.output.width());
        self.inserted(&insert.columns, width, &target, start(&parts(name)));
        self.assign(&insert.assignments, &target, &around);

        let mut seen = target.clone();
        match &insert.on {
            Some(OnInsert::DuplicateKeyUpdate(assignments)) => {
                seen.is_lenient = true;
                seen.append(given.map(|given| given.tables).unwrap_or_default());
                if let Some(alias) = &insert.insert_alias {
                    let row = parts(&alias.row_alias).pop().map_or("", |name| &name.value);
                    let names = alias.col_aliases.iter().flatten().map(|it| it.value.as_str());
                    let shape = Shape::of(names);
                    seen.append(self.twin(&target, row));
                    seen.append(Tables::of(Source {
                        name: row.to_owned(),
                        shape,
                        ..Source::default()
                    }));
                }
                self.assign(assignments, &target, &outer.with(&seen));
            }
            Some(OnInsert::OnConflict(conflict)) => {
                if let Some(ConflictTarget::Columns { columns, predicate }) =
                    &conflict.conflict_target
                {
                    columns
                        .iter()
                        .for_each(|name| drop(self.column(&[name], &Scope::empty(&target))));
                    self.expressions(predicate, &outer.with(&target));
                }
                if let OnConflictAction::DoUpdate(update) = &conflict.action {
                    seen.append(self.twin(&target, "excluded"));
                    if self.dialect.writes.excluded_is_ambiguous {
                        seen.columns.extend(target.columns.iter().cloned());
                    }
                    self.assign(&update.assignments, &target, &outer.with(&seen));
                    self.expressions(&update.selection, &outer.with(&seen));
                }
            }
            _ => {}
        }
        target
    }

    /// The columns that an INSERT lists, and whether it has a value for each.
    fn inserted(
        &mut self,
        names: &[ObjectName],
        given: Option<usize>,
        target: &Tables,
        at: Location,
    ) {
        names.iter().for_each(|name| self.written_column(name, target));
        let all = target.columns.len();
        let fitting = match names.len() {
            0 if target.is_open() => return,
            // The rest get their defaults, or may be invisible.
            0 if self.dialect.writes.may_omit_values => 0..=all,
            0 => target.columns.iter().filter(|column| !column.is_generated).count()..=all,
            listed => listed..=listed,
        };
        if let Some(given) = given.filter(|given| !fitting.contains(given)) {
            let message = format!(
                "The INSERT has {} columns and {given} values. List the columns, and give a value \
                 for each.",
                fitting.end()
            );
            self.problems.error(at, message);
        }
    }

    fn written_column(&mut self, name: &ObjectName, target: &Tables) {
        let mut name = parts(name);
        if self.dialect.writes.sets_fields {
            name.truncate(1);
        }
        let scope = Scope::empty(target);
        // Here a word is never a text, a variable or a whole row.
        if let ([bare], [source]) = (name.as_slice(), target.sources.as_slice())
            && self.afford(target.columns.len())
            && self.matching(&target.columns, &self.dialect.fold(bare)).is_empty()
            && !self.may_have(source, bare)
        {
            return self.not_in(source, bare, &scope);
        }
        self.column(&name, &scope);
    }

    fn assign(&mut self, assignments: &[Assignment], target: &Tables, scope: &Scope<'_>) {
        for Assignment { target: names, value } in assignments {
            let names = match names {
                AssignmentTarget::ColumnName(name) => std::slice::from_ref(name),
                AssignmentTarget::Tuple(names) => names,
            };
            names.iter().for_each(|name| self.written_column(name, target));
            self.expression(value, scope);
        }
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
        self.condition(update.selection.as_ref(), &scope);
        self.expressions(update.order_by.iter().map(|key| &key.expr), &scope);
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
        delete.tables.iter().for_each(|name| drop(self.star_of(&parts(name), &scope)));
        self.condition(delete.selection.as_ref(), &scope);
        self.expressions(delete.order_by.iter().map(|key| &key.expr), &scope);
        tables
    }

    fn merge(&mut self, merge: &Merge, outer: &Scope<'_>) -> Tables {
        let pending = &mut Pending::default();
        let target = self.without_ctes(|it| it.factor(&merge.table, outer, outer, pending));
        let mut tables = target.clone();
        tables.append(self.factor(&merge.source, outer, outer, pending));
        self.condition(Some(&merge.on), &outer.with(&tables));
        for clause in &merge.clauses {
            // Where no rows match, only one of the two tables is in sight.
            tables.is_lenient = !matches!(clause.clause_kind, MergeClauseKind::Matched);
            let scope = outer.with(&tables);
            self.expressions(&clause.predicate, &scope);
            if let MergeAction::Update(update) = &clause.action
                && let MergeUpdateKind::Set(assignments) = &update.kind
            {
                self.assign(assignments, &target, &scope);
            } else if let MergeAction::Insert(insert) = &clause.action
                && let MergeInsertKind::Values(values) = &insert.kind
            {
                let width = self.values(values, &scope).width();
                self.inserted(&insert.columns, width, &target, insert.insert_token.0.span.start);
            }
        }
        tables
    }
}
