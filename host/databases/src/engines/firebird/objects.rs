//! Triggers, routines, domains, sequences, exceptions and packages.

use super::select::Row;
use super::session::Transaction;
use super::source;
use super::types::{Types, with_type};
use crate::engines::Result;
use ivd_catalog::Catalog;
use ivd_catalog::model::{Definition, Direction, Field, Parameter, Routine, Trigger, Value};
use std::collections::HashMap;

pub fn read(transaction: &mut Transaction<'_>, types: &Types, catalog: &mut Catalog) -> Result<()> {
    catalog.triggers = transaction.select(include_str!("sql/triggers.sql"), |row| Trigger {
        name: row.name("RDB$TRIGGER_NAME"),
        table: row.text("RDB$RELATION_NAME"),
        fires: fires(row.number("RDB$TRIGGER_TYPE").unwrap_or_default()),
        enabled: !row.flag("RDB$TRIGGER_INACTIVE"),
        description: row.text("RDB$DESCRIPTION"),
        source: row.text("RDB$TRIGGER_SOURCE"),
        extra: Vec::new(),
    })?;
    catalog.routines = read_routines(transaction, types)?;
    let domains = with_type(include_str!("sql/domains.sql"));
    catalog.definitions = transaction.select(&domains, |row| domain(&row, types))?;
    catalog.definitions.extend(transaction.select(include_str!("sql/definitions.sql"), |row| {
        let extra = fields([("MESSAGE", row.text("RDB$MESSAGE").map(Value::Text))]);
        Definition { extra, ..definition(&row, row.name("KIND")) }
    })?);
    Ok(())
}

/// Reads `RDB$TRIGGER_TYPE`, whose bits 13 and 14 tell a trigger's family.
fn fires(code: i64) -> String {
    const OF_DATABASE: [&str; 5] = [
        "CONNECT",
        "DISCONNECT",
        "TRANSACTION START",
        "TRANSACTION COMMIT",
        "TRANSACTION ROLLBACK",
    ];
    let moment = |bits: i64| if bits & 1 == 0 { "BEFORE" } else { "AFTER" };
    match (code >> 13) & 3 {
        1 => format!("ON {}", OF_DATABASE.get((code & 7) as usize).unwrap_or(&"DATABASE EVENT")),
        2 => format!("{} DDL", moment(code)),
        // One more than the code has the moment in its last bit, and then two bits for each event.
        _ => {
            let events = [1, 3, 5].map(|shift| ((code + 1) >> shift) & 3).into_iter();
            let events = events.filter(|event| *event != 0);
            let events = events.map(|event| ["INSERT", "UPDATE", "DELETE"][event as usize - 1]);
            format!("{} {}", moment(code + 1), events.collect::<Vec<_>>().join(" OR "))
        }
    }
}

/// A routine's kind and name. In a package it is `PACKAGE.NAME`, as SQL calls it.
fn routine_key(row: &Row<'_>) -> (String, String) {
    let package = row.text("RDB$PACKAGE_NAME").map(|package| package + ".").unwrap_or_default();
    (row.name("KIND"), package + &row.name("ROUTINE_NAME"))
}

fn read_routines(transaction: &mut Transaction<'_>, types: &Types) -> Result<Vec<Routine>> {
    let routines = transaction.select(include_str!("sql/routines.sql"), |row| {
        let (kind, name) = routine_key(&row);
        let routine = Routine {
            name: name.clone(),
            kind: kind.clone(),
            selectable: row.flag("IS_SELECTABLE"),
            description: row.text("RDB$DESCRIPTION"),
            source: row.text("ROUTINE_SOURCE"),
            ..Routine::default()
        };
        ((kind, name), (row.number("RESULT_AT"), routine))
    })?;
    let mut routines: HashMap<_, _> = routines.into_iter().collect();
    let sql = with_type(include_str!("sql/parameters.sql"));
    let mut parameters = transaction.select(&sql, |row| {
        let parameter = Parameter {
            name: row.text("PARAMETER_NAME"),
            direction: if row.flag("IS_OUTPUT") { Direction::Output } else { Direction::Input },
            data_type: types.spell(&row).unwrap_or_default(),
            default_value: row.text("DEFAULT_SOURCE").map(source::default_value),
            description: row.text("RDB$DESCRIPTION"),
        };
        (routine_key(&row), row.number("PARAMETER_AT").unwrap_or_default(), parameter)
    })?;
    parameters.sort_by_key(|(_, at, parameter)| (parameter.direction, *at));
    for (key, at, parameter) in parameters {
        let Some((result_at, routine)) = routines.get_mut(&key) else { continue };
        if *result_at == Some(at) {
            routine.returns = Some(parameter.data_type.clone());
        }
        // A UDF may return one of its arguments. Any other result is at 0.
        if *result_at != Some(at) || at > 0 {
            routine.parameters.push(parameter);
        }
    }
    Ok(routines.into_values().map(|(_, routine)| routine).collect())
}

fn definition(row: &Row<'_>, kind: String) -> Definition {
    let (name, description) = (row.name("OBJECT_NAME"), row.text("RDB$DESCRIPTION"));
    Definition { name, kind, description, ..Definition::default() }
}

fn domain(row: &Row<'_>, types: &Types) -> Definition {
    let default = row.text("RDB$DEFAULT_SOURCE").map(source::default_value);
    let check = row.text("RDB$VALIDATION_SOURCE").map(source::condition);
    let extra = fields([
        ("IS_NULLABLE", Some(Value::Boolean(!row.flag("RDB$NULL_FLAG")))),
        ("DEFAULT_VALUE", default.map(Value::Text)),
        ("CHECK_CLAUSE", check.map(Value::Text)),
    ]);
    Definition { data_type: types.spell(row), extra, ..definition(row, "DOMAIN".to_owned()) }
}

fn fields<const N: usize>(values: [(&str, Option<Value>); N]) -> Vec<Field> {
    let field = |(name, value): (&str, _)| Some(Field { name: name.to_owned(), value: value? });
    values.into_iter().filter_map(field).collect()
}
