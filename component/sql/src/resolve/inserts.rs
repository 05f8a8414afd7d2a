//! INSERT, and the values that any write stores.

use super::scope::{Binding, Item, Relation, Scope, Shape, Tables};
use super::{Resolver, parts, start};
use crate::dialect::GeneratedColumns;
use crate::plan::{Clause, ColumnRef, ExprId, ExprKind, Location, QueryId, SourceKind, Type};
use crate::syntax::UNKNOWN;
use crate::types::Operand;
use crate::{Severity, excerpt};
use sqlparser::ast::{
    Assignment, AssignmentTarget, ConflictTarget, Expr, Insert, ObjectName, OnConflictAction,
    OnInsert, SetExpr, TableObject,
};

/// The columns that an INSERT gives values to, in order. One that is not known is absent.
pub struct Targets {
    columns: Vec<Option<ColumnRef>>,
    /// They are the table's, since the INSERT lists none.
    are_implied: bool,
    is_open: bool,
    /// It may give a value to an identity column.
    pub overrides: bool,
    at: Location,
}

impl Resolver<'_> {
    pub(super) fn insert(&mut self, insert: &Insert, outer: &Scope<'_>) -> Tables {
        let TableObject::TableName(name) = &insert.table else { return Tables::default() };
        let relation = self.without_ctes(|it| it.relation(&parts(name), None, outer));
        let is_partition = matches!(&relation.kind, SourceKind::Table(it) if !self.dialect.same_table(&it.bare_name, &relation.item.name));
        let target = self.mention(relation, insert.table_alias.as_ref().map(|it| &it.alias));
        let mut targets = self.targets(&insert.columns, &target, start(&parts(name)));
        targets.overrides = insert.overriding.is_some();
        // A partition has the columns of its parent, and may have them in another order.
        if targets.are_implied && is_partition {
            targets.columns.fill(None);
        }
        let around =
            if self.dialect.writes.values_see_target { outer.with(&target) } else { *outer };
        let mut read = Tables::default();
        match insert.source.as_deref().map(|query| (query, &*query.body)) {
            Some((query, SetExpr::Values(values))) if query.with.is_none() => {
                let rows = self.rows(values, &around);
                rows.iter().for_each(|row| self.store_row(&targets, row));
            }
            Some((query, _)) => {
                self.clause = Clause::From;
                let (query, body) = self.nested(|it| it.ordered(query, outer, None));
                self.store_result(&targets, query);
                read = body.tables;
            }
            None => {}
        }
        self.assign(&insert.assignments, &target, &around);
        self.on_conflict(insert, &target, read, outer);
        target
    }

    /// `read` has the tables of the query that gives the rows.
    fn on_conflict(&mut self, insert: &Insert, target: &Tables, read: Tables, outer: &Scope<'_>) {
        let mut seen = target.clone();
        match &insert.on {
            Some(OnInsert::DuplicateKeyUpdate(assignments)) => {
                seen.is_lenient = true;
                seen.append(read);
                if let Some(alias) = &insert.insert_alias {
                    let row = parts(&alias.row_alias).pop().map_or("", |name| &name.value);
                    let names = alias
                        .col_aliases
                        .iter()
                        .flatten()
                        .map(|it| (it.value.as_str(), Type::default()));
                    seen.append(self.twin(target, row));
                    seen.append(self.source(
                        Relation::new(row, row, Location::empty(), Shape::of(names)),
                        None,
                    ));
                }
                self.assign(assignments, target, &outer.with(&seen));
            }
            Some(OnInsert::OnConflict(conflict)) => {
                self.clause = Clause::Where;
                if let Some(ConflictTarget::Columns { columns, predicate }) =
                    &conflict.conflict_target
                {
                    columns
                        .iter()
                        .for_each(|name| drop(self.column(&[name], &Scope::empty(target))));
                    self.expressions(predicate, &outer.with(target));
                }
                if let OnConflictAction::DoUpdate(update) = &conflict.action {
                    seen.append(self.twin(target, "excluded"));
                    if self.dialect.writes.excluded_is_ambiguous {
                        seen.columns.extend(target.columns.iter().cloned());
                    }
                    self.assign(&update.assignments, target, &outer.with(&seen));
                    self.filter(update.selection.as_ref(), &outer.with(&seen));
                }
            }
            _ => {}
        }
    }

    pub(super) fn targets(
        &mut self,
        names: &[ObjectName],
        target: &Tables,
        at: Location,
    ) -> Targets {
        let mut columns = self.written_columns(names, target, self.dialect.writes.inserts_once);
        if names.is_empty() {
            let shown = target.columns.iter().filter(|it| !it.is_invisible);
            columns.extend(shown.map(|it| match it.binding {
                Binding::Column(column) => Some(column),
                Binding::Alias(_) => None,
            }));
            let skips = self.dialect.writes.skips_generated;
            columns.retain(|it| !(skips && it.is_some_and(|it| self.plan[it].is_generated)));
        }
        let are_implied = names.is_empty();
        Targets {
            columns,
            are_implied,
            is_open: are_implied && target.is_open(),
            overrides: false,
            at,
        }
    }

    /// Whether each of some values has its column.
    fn fits(&mut self, targets: &Targets, given: usize) -> bool {
        let wanted = targets.columns.len();
        let may_be_fewer =
            targets.are_implied && (given == 0 || self.dialect.writes.may_omit_values);
        let fits = given == wanted || given < wanted && may_be_fewer;
        if !fits && !targets.is_open {
            let message = format!(
                "The INSERT has {wanted} columns and {given} values. List the columns, and give a value for each."
            );
            self.problems.error(targets.at, message);
        }
        fits && !targets.is_open
    }

    pub(super) fn store_row(&mut self, targets: &Targets, row: &[ExprId]) {
        if !row.iter().any(|it| self.plan.may_spread(*it)) && self.fits(targets, row.len()) {
            let pairs = targets.columns.iter().zip(row);
            pairs.for_each(|(column, value)| self.store(*column, *value, targets.overrides));
        }
    }

    fn store_result(&mut self, targets: &Targets, query: QueryId) {
        let width = self.plan[query].width().filter(|width| self.fits(targets, *width));
        for (place, column) in targets.columns.iter().enumerate().take(width.unwrap_or(0)) {
            match (self.plan[query].outputs[place].value, column) {
                (Some(value), _) => self.store(*column, value, targets.overrides),
                (None, Some(column)) => {
                    let checked = self.check_type(*column, self.output_operand(query, place));
                    self.accept(targets.at, checked);
                    self.require_writable(*column, false, targets.overrides, targets.at);
                }
                (None, None) => {}
            }
        }
    }

    fn store(&mut self, column: Option<ColumnRef>, value: ExprId, overrides: bool) {
        let Some(column) = column else { return };
        let at = self.plan[value].at;
        self.require_writable(column, self.plan[value].kind == ExprKind::Default, overrides, at);
        self.accept(at, self.check_type(column, self.operand(value)));
        self.own().assignments.push((column, value));
    }

    fn check_type(&self, column: ColumnRef, value: Operand<'_>) -> crate::types::Checked<()> {
        let field = &self.plan[column];
        self.typer.rules.assign(
            value,
            if field.is_secret { "A column" } else { &field.name },
            &field.data_type,
        )
    }

    fn require_writable(
        &mut self,
        column: ColumnRef,
        is_default: bool,
        overrides: bool,
        at: Location,
    ) {
        let (field, rule) = (&self.plan[column], self.dialect.writes.generated);
        let name = if field.is_secret { "A column".to_owned() } else { excerpt(&field.name) };
        if field.is_generated && (!is_default || rule == GeneratedColumns::Refused) {
            let severity =
                if rule == GeneratedColumns::Ignored { Severity::Warning } else { Severity::Error };
            self.problems.add(
                severity,
                at,
                format!("{name} is generated, and takes no value. Leave it out."),
                Vec::new(),
            );
        } else if field.is_always_identity
            && !is_default
            && !overrides
            && self.dialect.writes.guards_identity
        {
            let message = format!(
                "{name} is GENERATED ALWAYS. Leave it out, or insert with OVERRIDING SYSTEM VALUE."
            );
            self.problems.error(at, message);
        }
    }

    /// With `once`, a column that is named twice is an error.
    fn written_columns<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n ObjectName>,
        target: &Tables,
        once: bool,
    ) -> Vec<Option<ColumnRef>> {
        let (mut columns, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        for name in names {
            let column = self.written_column(name, target);
            if once && column.is_some_and(|it| !seen.insert(it)) {
                let message =
                    format!("{} is given two values. Remove one.", super::typed(&parts(name)));
                self.problems.error(start(&parts(name)), message);
            }
            columns.push(column);
        }
        columns
    }

    /// Nothing where it is not known, or only a part of it is written.
    fn written_column(&mut self, name: &ObjectName, target: &Tables) -> Option<ColumnRef> {
        let mut name = parts(name);
        let is_part = self.dialect.writes.sets_fields && name.len() > 1;
        name.truncate(if is_part { 1 } else { name.len() });
        let scope = Scope::empty(target);
        // Here a word is never a text, a variable or a whole row.
        if let ([bare], [item]) = (name.as_slice(), target.items.as_slice())
            && self.afford(target.columns.len())
            && self.matching(&target.columns, &self.dialect.fold(bare)).is_empty()
            && !self.may_have(item, bare)
        {
            self.not_in(item, bare, &scope);
            return None;
        }
        match self.column(&name, &scope) {
            ExprKind::Column(column) if !is_part => Some(column),
            _ => None,
        }
    }

    /// A SET clause.
    pub(super) fn assign(
        &mut self,
        assignments: &[Assignment],
        target: &Tables,
        scope: &Scope<'_>,
    ) {
        self.clause = Clause::Set;
        // `tags[1] = x` comes as `tags = "?"(…)`, and several parts of one column may be set.
        let sets_part = |it: &Assignment| matches!(&it.value, Expr::Function(call) if parts(&call.name).iter().all(|it| it.value == UNKNOWN));
        let once = self.dialect.writes.updates_once && !assignments.iter().any(sets_part);
        let names = assignments.iter().flat_map(|it| match &it.target {
            AssignmentTarget::ColumnName(name) => std::slice::from_ref(name),
            AssignmentTarget::Tuple(names) => names,
        });
        let mut columns = self.written_columns(names, target, once).into_iter();
        for assignment in assignments {
            let value = self.expression(&assignment.value, scope);
            let AssignmentTarget::Tuple(names) = &assignment.target else {
                self.store(columns.next().flatten(), value, false);
                continue;
            };
            let columns = columns.by_ref().take(names.len()).collect();
            let at = self.plan[value].at;
            let targets =
                Targets { columns, are_implied: false, is_open: false, overrides: false, at };
            match self.plan[value].kind {
                ExprKind::Tuple => self.store_row(&targets, &self.plan[value].operands.clone()),
                ExprKind::Subquery(query, _) => self.store_result(&targets, query),
                _ => {}
            }
        }
    }

    /// The table that is written, under a name such as `excluded`.
    pub(super) fn twin(&mut self, tables: &Tables, name: &str) -> Tables {
        let Some((target, source)) = tables.items.first().and_then(|it| Some((it, it.source?)))
        else {
            return Tables::default();
        };
        let name = self.dialect.fold(&sqlparser::ast::Ident::new(name));
        let shape = Shape { fields: self.plan[source].columns.clone(), is_open: target.is_open };
        let item = Item { name, needs_qualifier: true, ..Item::clone(target) };
        self.source(Relation { item, ..Relation::new("", "", self.plan[source].at, shape) }, None)
    }
}
