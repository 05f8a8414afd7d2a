//! The host's answers, in the form that the checker asks for.

use crate::Database;
use crate::model::{self, ColumnPair, Direction, Mode, Object, Origin};
use crate::query::{SearchField, SearchQuery, Window};
use crate::{STORAGE_PREFIX, Subject};
use ivd_catalog::model::PRIMARY_KEY;
use ivd_catalog::names::same;
use ivd_sql::schema::{Column, Keys, Parameter, Reference, Routine, Schema, Table};

fn table(it: model::Table) -> Table {
    Table { id: it.id, name: it.name, schema: it.schema, bare_name: it.bare_name }
}

impl Schema for Database {
    fn tables(&self, name: &str) -> Vec<Table> {
        self.catalog.lookup(name).into_iter().map(table).collect()
    }

    fn nearest_tables(&self, name: &str) -> Vec<Table> {
        let names = self.suggestions(name);
        names.iter().filter_map(|name| self.catalog.lookup(name).pop()).map(table).collect()
    }

    fn view_over(&self, id: u32) -> Option<Table> {
        self.view_of(id).filter(|view| view.id != id).map(table)
    }

    fn columns(&self, table: u32) -> Vec<Column> {
        let column = |it: model::Column| Column {
            name: it.name,
            data_type: it.data_type,
            is_generated: it.generated.is_some(),
        };
        self.catalog.columns(table).into_iter().map(column).collect()
    }

    fn routines(&self, name: &str) -> Vec<Routine> {
        let parameter = |it: model::Parameter| Parameter {
            name: it.name,
            is_input: it.direction != Direction::Output,
            is_output: it.direction != Direction::Input,
            has_default: it.default_value.is_some(),
        };
        let routine = |object| match object {
            Object::Routine(it) => Some(Routine {
                name: it.name,
                kind: it.kind,
                parameters: it.parameters.into_iter().map(parameter).collect(),
                returns: it.returns,
                selectable: it.selectable,
            }),
            _ => None,
        };
        self.catalog.objects(name).into_iter().filter_map(routine).collect()
    }

    fn has_sequence(&self, name: &str) -> bool {
        let is_sequence =
            |it: &Object| matches!(it, Object::Definition(it) if it.kind == "SEQUENCE");
        self.catalog.objects(name).iter().any(is_sequence)
    }

    fn lists_procedure(&self, name: &str) -> bool {
        let query = || SearchQuery {
            text: name.to_owned(),
            field: SearchField::Name,
            storage_prefix: Some(STORAGE_PREFIX.to_owned()),
            kind: Some("PROCEDURE".to_owned()),
            schema: None,
            window: Window { offset: 0, limit: 1 },
        };
        self.summary.mode == Mode::Ivd
            && self.catalog.search(&query()).hits.iter().any(|hit| same(&hit.name, name))
    }

    fn keys(&self, id: u32) -> Option<Keys> {
        let subject = self.subject(self.catalog.table(id)?);
        let shown = self.catalog.columns(subject.table.id);
        let is_shown = |name: &str| shown.iter().any(|column| same(&column.name, name));
        let (mut references, mut declared) = (Vec::new(), Vec::<String>::new());
        for reference in halves(&subject).flat_map(|id| self.catalog.references(id)) {
            let is_own = reference.table == subject.table.id;
            // What a view's column declares takes the place of what its storage column does.
            let is_replaced = |it: &ColumnPair| declared.iter().any(|own| same(own, &it.column));
            if !is_own
                && reference.origin == Origin::RefTable
                && reference.columns.iter().all(is_replaced)
            {
                continue;
            }
            if is_own {
                declared.extend(reference.columns.iter().map(|it| it.column.clone()));
            }
            let Some(target) = reference.target.and_then(|id| self.catalog.table(id)) else {
                continue;
            };
            let target = self.subject(target);
            let mut columns: Vec<_> =
                reference.columns.into_iter().map(|it| (it.column, it.referenced)).collect();
            if let [(column, None)] = columns.clone().as_slice() {
                // The rest of a longer key goes by the same names on both sides.
                let key = primary_key(self, &target);
                let own = key.iter().find(|it| same(it, column));
                let own = own.or_else(|| key.iter().find(|it| !is_shown(it))).or(key.last());
                if own.is_some() && key.iter().all(|it| Some(it) == own || is_shown(it)) {
                    let near = |far| if Some(far) == own { column } else { far };
                    columns =
                        key.iter().map(|far| (near(far).clone(), Some(far.clone()))).collect();
                }
            }
            // A column that only a storage table has is never named.
            let target_columns = target.storage.as_ref().map(|_| self.columns(target.table.id));
            let is_shown_there = |name: &String| {
                target_columns.as_ref().is_none_or(|all| all.iter().any(|it| same(&it.name, name)))
            };
            if columns.iter().all(|(own, far)| is_shown(own) && far.iter().all(is_shown_there)) {
                references.push(Reference { target: table(target.table), columns });
            }
        }
        Some(Keys { primary: primary_key(self, &subject), table: table(subject.table), references })
    }
}

fn halves(subject: &Subject) -> impl Iterator<Item = u32> {
    std::iter::once(subject.table.id).chain(subject.storage.as_ref().map(|table| table.id))
}

fn primary_key(database: &Database, subject: &Subject) -> Vec<String> {
    let mut constraints = halves(subject).flat_map(|id| database.catalog.constraints(id));
    let key = constraints.find(|constraint| constraint.kind == PRIMARY_KEY);
    key.map_or_else(Vec::new, |key| key.columns.into_iter().map(|column| column.name).collect())
}
