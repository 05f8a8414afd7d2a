//! What belongs to a schema and to no table: routines, types and sequences.

use super::row::Row;
use super::types::Types;
use crate::engines::Result;
use ivd_catalog::Catalog;
use ivd_catalog::model::{Definition, Direction, Field, Parameter, Routine, Value};
use ivd_catalog::supplement::Dependency;

/// The name as the catalog spells it.
pub fn name_and_schema(row: &Row, catalog: &Catalog) -> Result<(String, Option<String>)> {
    let (name, schema): (String, Option<String>) = (row.try_get("name")?, row.try_get("schema")?);
    Ok((catalog.qualify(schema.as_deref(), &name), schema))
}

pub fn routine(row: &Row, catalog: &Catalog) -> Result<Routine> {
    let (name, schema) = name_and_schema(row, catalog)?;
    Ok(Routine {
        name,
        schema,
        kind: row.try_get("kind")?,
        parameters: parameters(row)?,
        returns: row.try_get("returns")?,
        selectable: row.try_get("selectable")?,
        description: row.try_get("description")?,
        source: row.try_get("source")?,
        extra: Vec::new(),
    })
}

/// Only `types` has an entry for each. The other lists are empty where they would say nothing.
fn parameters(row: &Row) -> Result<Vec<Parameter>> {
    let list = |name| row.try_get::<_, Vec<String>>(name);
    let (names, modes) = (list("names")?, list("modes")?);
    let defaults: Vec<Option<String>> = row.try_get("defaults")?;
    let parameter = |(at, data_type): (usize, String)| Parameter {
        name: names.get(at).filter(|name| !name.is_empty()).cloned(),
        direction: match modes.get(at).map(String::as_str) {
            Some("o" | "t") => Direction::Output,
            Some("b") => Direction::Both,
            _ => Direction::Input,
        },
        data_type: match modes.get(at).map(String::as_str) {
            Some("v") => format!("VARIADIC {data_type}"),
            _ => data_type,
        },
        default_value: defaults.get(at).cloned().flatten(),
        description: None,
    };
    Ok(list("types")?.into_iter().enumerate().map(parameter).collect())
}

pub fn definition(row: &Row, catalog: &Catalog, types: &Types) -> Result<Definition> {
    let ((name, schema), oid) = (name_and_schema(row, catalog)?, row.try_get("type")?);
    let rules = [
        ("IS_NULLABLE", types.is_not_null(oid).then_some(Value::Boolean(false))),
        ("DEFAULT_VALUE", types.default_value(oid).map(Value::Text)),
        ("CHECK_CLAUSE", row.try_get::<_, Option<String>>("check_clause")?.map(Value::Text)),
    ];
    let field =
        |(name, value): (&str, Option<Value>)| Some(Field { name: name.into(), value: value? });
    Ok(Definition {
        name,
        schema,
        kind: row.try_get("kind")?,
        data_type: row.try_get("data_type")?,
        values: types.enum_values(oid),
        description: row.try_get("description")?,
        extra: rules.into_iter().filter_map(field).collect(),
    })
}

pub fn owner(row: &Row, catalog: &Catalog) -> Result<Dependency> {
    let (schema, table): (String, String) = (row.try_get("owner_schema")?, row.try_get("owner")?);
    Ok(Dependency {
        object: name_and_schema(row, catalog)?.0,
        on: catalog.qualify(Some(&schema), &table),
        column: row.try_get("column")?,
    })
}
