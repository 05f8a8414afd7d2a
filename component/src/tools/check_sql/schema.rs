//! The host's answers, in the form that the checker asks for.

use crate::meaning::code_lists;
use crate::model::{self, Direction, Mode, Object};
use crate::{Database, STORAGE_PREFIX, index, relationships, rows};
use ivd_catalog::codes::CodeList;
use ivd_catalog::families::Families;
use ivd_catalog::model::is_view;
use ivd_catalog::names::same;
use ivd_catalog::relationships::{ColumnPair, Origin, Relationship, UniqueKey};
use ivd_catalog::types::{DataType, Member, Signature};
use ivd_sql::schema::{Column, Definition, INVISIBLE, Parameter, Routine, Schema, Table};

impl Schema for Database {
    fn table(&self, id: u32) -> Option<Table> {
        self.catalog.table(id).map(table)
    }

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
        self.catalog.columns(table).into_iter().map(column).collect()
    }

    fn relationships(&self, table: u32) -> Vec<Relationship> {
        relationships::relationships(&self.catalog, table, STORAGE_PREFIX)
    }

    fn unique_keys(&self, table: u32) -> Vec<UniqueKey> {
        relationships::unique_keys(&self.catalog, table, STORAGE_PREFIX)
    }

    /// Those that `ivd__join_path` makes for the two. The check goes on without the index, where
    /// that cannot be built.
    fn guesses(&self, table: u32, target: u32) -> Vec<Relationship> {
        let joins = index::open(self).map(|it| it.joins(&[table, target]).of(table));
        let joins = joins.unwrap_or_default().into_iter().filter(|it| it.to == target);
        let pair = |(column, far)| ColumnPair { column, referenced: Some(far) };
        let guesses = joins.filter(|it| it.origin == Origin::Guess).map(|it| {
            Relationship::new(it.from, it.to, it.columns.into_iter().map(pair).collect(), it.origin)
        });
        guesses.collect()
    }

    fn families(&self) -> Families {
        index::open(self).map(|it| it.families()).unwrap_or_default()
    }

    fn codes(&self, table: u32) -> Vec<CodeList> {
        code_lists(&self.catalog, table, STORAGE_PREFIX)
    }

    fn standing_filters(&self, table: u32) -> Vec<String> {
        self.catalog.standing_filters(table, Some(STORAGE_PREFIX))
    }

    fn routines(&self, name: &str) -> Vec<Routine> {
        self.catalog.objects(name).into_iter().filter_map(routine).collect()
    }

    fn definitions(&self, name: &str) -> Vec<Definition> {
        let definition = |object| match object {
            Object::Definition(it) => {
                Some(Definition { name: it.name, kind: it.kind, values: it.values })
            }
            _ => None,
        };
        self.catalog.objects(name).into_iter().filter_map(definition).collect()
    }

    fn lists_procedure(&self, name: &str) -> bool {
        self.summary.mode == Mode::Ivd
            && self.search_names(name, Some("PROCEDURE"), 1).iter().any(|hit| same(&hit.name, name))
    }

    fn data_types(&self, name: &str) -> Vec<DataType> {
        self.catalog.data_types(name).into_iter().map(data_type).collect()
    }

    fn signatures(&self, name: &str) -> Vec<Signature> {
        self.catalog.signatures(name).into_iter().map(signature).collect()
    }

    fn nearest_functions(&self, name: &str) -> Vec<String> {
        self.catalog.similar_functions(name, 3)
    }
}

fn table(it: model::Table) -> Table {
    Table {
        id: it.id,
        is_view: is_view(&it.kind),
        is_partial: it.note.is_some(),
        name: it.name,
        schema: it.schema,
        bare_name: it.bare_name,
    }
}

fn column(it: model::Column) -> Column {
    Column {
        name: it.name,
        data_type: it.data_type,
        nullable: it.nullable,
        identity: it.identity,
        is_generated: it.generated.is_some(),
        is_invisible: rows::flag(&it.extra, INVISIBLE) == Some(true),
    }
}

fn routine(object: Object) -> Option<Routine> {
    let Object::Routine(it) = object else { return None };
    let parameter = |it: model::Parameter| Parameter {
        name: it.name,
        data_type: it.data_type,
        is_input: it.direction != Direction::Output,
        is_output: it.direction != Direction::Input,
        has_default: it.default_value.is_some(),
    };
    let parameters = it.parameters.into_iter().map(parameter).collect();
    Some(Routine {
        name: it.name,
        kind: it.kind,
        parameters,
        returns: it.returns,
        selectable: it.selectable,
    })
}

fn members(all: Vec<model::Member>) -> Vec<Member> {
    all.into_iter().map(|it| Member { name: it.name, data_type: it.data_type }).collect()
}

fn data_type(it: model::DataType) -> DataType {
    DataType {
        name: it.name,
        schema: it.schema,
        bare_name: it.bare_name,
        kind: it.kind,
        category: it.category,
        preferred: it.preferred,
        user_defined: it.user_defined,
        base: it.base,
        labels: it.labels,
        members: members(it.members),
        implicit_casts: it.implicit_casts,
        assignment_casts: it.assignment_casts,
        explicit_casts: it.explicit_casts,
    }
}

fn signature(it: model::Signature) -> Signature {
    Signature {
        name: it.name,
        schema: it.schema,
        kind: it.kind,
        inputs: members(it.inputs),
        defaults: it.defaults,
        variadic: it.variadic,
        returns: it.returns,
        returns_set: it.returns_set,
        outputs: members(it.outputs),
    }
}
