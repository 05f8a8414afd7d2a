//! Makes a catalog of the draft, with what could not be known until the last statement.

use crate::draft::{Draft, DraftDefinition, DraftTable};
use crate::reader::Reader;
use crate::{Schema, partitions, views};
use ivd_catalog::model::{Column, Field, PRIMARY_KEY, SCRIPT, SOURCE, Table, Value, is_view};
use ivd_catalog::{Catalog, Supplement};

/// Domains over domains go no deeper in practice, and a script may make a ring of them.
const MAX_TYPE_DEPTH: usize = 16;

pub fn schema(reader: Reader) -> Schema {
    let Reader { mut draft, version, problems, incomplete, .. } = reader;
    let parts = partitions::merge(&mut draft);
    for at in 0..draft.tables.items.len() {
        let Some(mut table) = draft.tables.items[at].take() else { continue };
        complete(&mut table.table, &draft);
        draft.tables.items[at] = Some(table);
    }
    for (table, line) in incomplete {
        let note = format!(
            "The statement at line {line} of its schema file could not be read whole, so this \
             table may lack columns, keys or comments."
        );
        let mark = |it: &mut DraftTable| _ = it.table.note.get_or_insert_with(|| note.clone());
        match table {
            Some(name) => draft.tables.get_mut(&name).into_iter().for_each(mark),
            None => draft.tables.items.iter_mut().flatten().for_each(mark),
        }
    }

    let is_mariadb = version.as_ref().is_some_and(|it| it.contains("MariaDB"));
    let mut catalog = Catalog {
        engine: if is_mariadb { "mariadb" } else { draft.dialect.name }.to_owned(),
        dialect: draft.variant.unwrap_or(draft.dialect.name).to_owned(),
        version: version.and_then(|it| Some(it.split('-').next()?.to_owned())),
        default_schema: draft.default_schema.flatten(),
        extra: vec![Field { name: SOURCE.to_owned(), value: Value::Text(SCRIPT.to_owned()) }],
        ..Catalog::default()
    };
    let mut tables: Vec<_> = draft.tables.into_items().collect();
    views::resolve(&mut tables, &catalog);
    for DraftTable { table, indexes, .. } in tables {
        catalog.tables.push(table);
        catalog.indexes.extend(indexes);
    }
    catalog.definitions =
        draft.definitions.into_items().map(|it| it.definition).chain(parts).collect();
    catalog.routines = draft.routines.into_items().flatten().collect();
    catalog.triggers = draft.triggers.into_items().collect();
    let mut supplement = Supplement::default();
    supplement.dependencies = draft.dependencies;
    Schema { catalog, supplement, problems }
}

fn complete(table: &mut Table, draft: &Draft) {
    let Table { columns, constraints, schema, kind, name, .. } = table;
    // A script that makes its tables with no schema may refer to a later one with its schema.
    let targets = constraints.iter_mut().filter_map(|key| key.referenced_table.as_mut());
    for target in targets.filter(|it| schema.is_none() && draft.tables.get(it).is_none()) {
        let bare = target.rsplit('.').next().unwrap_or_default();
        if bare == name || draft.tables.get(bare).is_some() {
            *target = bare.to_owned();
        }
    }
    for column in columns {
        inherit(column, draft, schema.as_deref());
        let in_key = |name: &str| {
            let keys = constraints.iter().filter(|key| key.kind == PRIMARY_KEY);
            keys.flat_map(|key| &key.columns).any(|it| ivd_catalog::names::same(&it.name, name))
        };
        if !is_view(kind) {
            column.nullable = Some(column.nullable != Some(false) && !in_key(&column.name));
        }
    }
}

/// Gives a column what its domain or enum says.
fn inherit(column: &mut Column, draft: &Draft, schema: Option<&str>) {
    let beneath = |it: &Option<String>| draft.user_type(it.as_deref()?, schema);
    let layers =
        std::iter::successors(beneath(&column.data_type), |it| beneath(&it.rules.data_type));
    for DraftDefinition { definition, rules, .. } in layers.take(MAX_TYPE_DEPTH) {
        column.enum_values.clone_from(&definition.values);
        // SQL Server's `NULL` overrules its type, and elsewhere the word changes nothing.
        column.nullable = column.nullable.or(rules.nullable);
        column.default_value = column.default_value.take().or_else(|| rules.default_value.clone());
        if draft.dialect.expands_domains && rules.data_type.is_some() {
            column.data_type.clone_from(&rules.data_type);
        }
    }
}
