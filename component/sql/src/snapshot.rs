//! A snapshot as a [`Schema`], for callers that hold one and are no component.

use crate::schema::{Column, Keys, Parameter, Reference, Routine, Schema, Table};
use crate::{Dialect, Server};
use ivd_catalog::archived::{self, Direction, Text};
use ivd_catalog::model::PRIMARY_KEY;
use ivd_catalog::{NamedObject, SnapshotRef};

/// A snapshot, in which a table with `storage_prefix` before a view's name stores that view.
pub struct SnapshotSchema<'a> {
    snapshot: &'a SnapshotRef,
    storage_prefix: &'a str,
}

impl<'a> SnapshotSchema<'a> {
    /// With an empty prefix there are no pairs.
    pub fn new(snapshot: &'a SnapshotRef, storage_prefix: &'a str) -> Self {
        Self { snapshot, storage_prefix }
    }

    /// The rules of the server that the snapshot came from.
    pub fn dialect(&self) -> Option<Dialect> {
        let catalog = self.snapshot.catalog();
        let setting = |field: &'a archived::Field| match &field.value {
            archived::Value::Text(it) | archived::Value::Number(it) => Some((&*field.name, &**it)),
            archived::Value::Boolean(_) => None,
        };
        Dialect::of(&Server {
            dialect: &catalog.dialect,
            engine: &catalog.engine,
            version: catalog.version.as_deref(),
            default_schema: catalog.default_schema.as_deref(),
            settings: catalog.extra.iter().filter_map(setting).collect(),
        })
    }

    fn table(&self, id: u32) -> Option<Table> {
        self.snapshot.table(id).map(|it| Table {
            id,
            name: it.name.owned(),
            schema: it.schema.owned(),
            bare_name: it.bare_name.owned(),
        })
    }

    fn view_first(&self, id: u32) -> Option<Table> {
        self.view_over(id).or_else(|| self.table(id))
    }
}

impl Schema for SnapshotSchema<'_> {
    fn tables(&self, name: &str) -> Vec<Table> {
        self.snapshot.lookup(name).into_iter().filter_map(|id| self.table(id)).collect()
    }

    fn nearest_tables(&self, name: &str) -> Vec<Table> {
        self.snapshot.similar(name, 1).into_iter().filter_map(|id| self.view_first(id)).collect()
    }

    fn view_over(&self, table: u32) -> Option<Table> {
        self.table(
            self.snapshot.pair(table, self.storage_prefix).filter(|it| it.view != table)?.view,
        )
    }

    fn columns(&self, table: u32) -> Vec<Column> {
        let column = |it: &archived::Column| Column {
            name: it.name.owned(),
            data_type: it.data_type.owned(),
            is_generated: it.generated.is_some(),
        };
        self.snapshot.table(table).iter().flat_map(|it| it.columns.iter()).map(column).collect()
    }

    fn routines(&self, name: &str) -> Vec<Routine> {
        let parameter = |it: &archived::Parameter| Parameter {
            name: it.name.owned(),
            is_input: !matches!(it.direction, Direction::Output),
            is_output: !matches!(it.direction, Direction::Input),
            has_default: it.default_value.is_some(),
        };
        let routine = |object| match object {
            NamedObject::Routine(it) => Some(Routine {
                name: it.name.owned(),
                kind: it.kind.owned(),
                parameters: it.parameters.iter().map(parameter).collect(),
                returns: it.returns.owned(),
                selectable: it.selectable,
            }),
            _ => None,
        };
        self.snapshot.objects(name).into_iter().filter_map(routine).collect()
    }

    fn has_sequence(&self, name: &str) -> bool {
        let objects = self.snapshot.objects(name);
        objects.iter().any(|it| matches!(it, NamedObject::Definition(it) if it.kind == "SEQUENCE"))
    }

    fn lists_procedure(&self, _: &str) -> bool {
        false
    }

    fn keys(&self, table: u32) -> Option<Keys> {
        let keys =
            self.snapshot.table(table)?.constraints.iter().filter(|it| it.kind == PRIMARY_KEY);
        let references = self.snapshot.references(table).iter().filter_map(|it| {
            Some(Reference {
                target: self.view_first(it.target.as_ref()?.to_native())?,
                columns: it
                    .columns
                    .iter()
                    .map(|it| (it.name.owned(), it.referenced.owned()))
                    .collect(),
            })
        });
        Some(Keys {
            table: self.view_first(table)?,
            primary: keys.flat_map(|key| key.columns.iter().map(|it| it.name.owned())).collect(),
            references: references.collect(),
        })
    }
}
