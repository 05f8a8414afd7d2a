//! A snapshot as a [`Schema`], for callers that hold one and are no component.

use crate::schema::{Column, Definition, INVISIBLE, Parameter, Routine, Schema, Table};
use crate::{Dialect, Server};
use ivd_catalog::archived::{self, Direction, Text};
use ivd_catalog::codes::CodeList;
use ivd_catalog::families::Families;
use ivd_catalog::model::is_view;
use ivd_catalog::relationships::{Relationship, UniqueKey};
use ivd_catalog::types::{DataType, Signature};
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
}

impl Schema for SnapshotSchema<'_> {
    fn table(&self, id: u32) -> Option<Table> {
        self.snapshot.table(id).map(|it| Table {
            id,
            name: it.name.owned(),
            schema: it.schema.owned(),
            bare_name: it.bare_name.owned(),
            is_view: is_view(&it.kind),
            is_partial: it.note.is_some(),
        })
    }

    fn tables(&self, name: &str) -> Vec<Table> {
        self.snapshot.lookup(name).into_iter().filter_map(|id| self.table(id)).collect()
    }

    fn nearest_tables(&self, name: &str) -> Vec<Table> {
        let nearest = self.snapshot.similar(name, 1).into_iter();
        nearest.filter_map(|id| self.view_over(id).or_else(|| self.table(id))).collect()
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
            nullable: it.nullable.as_ref().copied(),
            identity: it.identity.owned(),
            is_generated: it.generated.is_some(),
            is_invisible: it.extra.iter().any(|it| {
                it.name == INVISIBLE && matches!(it.value, archived::Value::Boolean(true))
            }),
        };
        self.snapshot.table(table).iter().flat_map(|it| it.columns.iter()).map(column).collect()
    }

    fn relationships(&self, table: u32) -> Vec<Relationship> {
        self.snapshot.relationships(table, Some(self.storage_prefix))
    }

    fn unique_keys(&self, table: u32) -> Vec<UniqueKey> {
        self.snapshot.unique_keys(table, Some(self.storage_prefix))
    }

    /// A snapshot holds none.
    fn guesses(&self, _: u32, _: u32) -> Vec<Relationship> {
        Vec::new()
    }

    fn families(&self) -> Families {
        self.snapshot.families(Some(self.storage_prefix))
    }

    fn codes(&self, table: u32) -> Vec<CodeList> {
        self.snapshot.codes(table, Some(self.storage_prefix))
    }

    fn standing_filters(&self, table: u32) -> Vec<String> {
        let filters = self.snapshot.standing_filters(table, Some(self.storage_prefix));
        filters.into_iter().map(str::to_owned).collect()
    }

    fn routines(&self, name: &str) -> Vec<Routine> {
        let parameter = |it: &archived::Parameter| Parameter {
            name: it.name.owned(),
            data_type: it.data_type.owned(),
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

    fn definitions(&self, name: &str) -> Vec<Definition> {
        let definition = |object| match object {
            NamedObject::Definition(it) => Some(Definition {
                name: it.name.owned(),
                kind: it.kind.owned(),
                values: it.values.owned(),
            }),
            _ => None,
        };
        self.snapshot.objects(name).into_iter().filter_map(definition).collect()
    }

    fn lists_procedure(&self, _: &str) -> bool {
        false
    }

    fn data_types(&self, name: &str) -> Vec<DataType> {
        self.snapshot.data_types(name)
    }

    fn signatures(&self, name: &str) -> Vec<Signature> {
        self.snapshot.signatures(name)
    }

    fn nearest_functions(&self, name: &str) -> Vec<String> {
        self.snapshot.similar_functions(name, 3)
    }
}
