//! Constraints, with what each does not vouch for.

use super::row::Row;
use crate::engines::{Result, remote};
use ivd_catalog::Catalog;
use ivd_catalog::model::{Constraint, Field, KeyColumn, Table, Value};
use ivd_catalog::relationships::{ENFORCED, PERIOD, VALIDATED};

/// Stands for a part of a key that cannot be printed.
pub const EXPRESSION: &str = "(expression)";

pub fn constraint(row: &Row, catalog: &Catalog, loaded: &[String]) -> Result<Constraint> {
    let mut referenced = row.try_get::<_, Vec<String>>("target_columns")?.into_iter();
    let names: Vec<Option<String>> = row.try_get("columns")?;
    let columns = names.into_iter().map(|name| {
        KeyColumn::new(name.unwrap_or_else(|| EXPRESSION.to_owned()), referenced.next())
    });
    let target: Option<(String, String)> =
        Option::zip(row.try_get("target_schema")?, row.try_get("target")?);
    let mut constraint = Constraint {
        name: row.try_get("name")?,
        kind: row.try_get("kind")?,
        columns: columns.collect(),
        referenced_table: target
            .map(|(schema, name)| remote::key_target(catalog, loaded, &schema, &name)),
        check_clause: row.try_get("check_clause")?,
        extra: Vec::new(),
    };
    if let (Some(range), true) = (constraint.columns.last_mut(), row.try_get("has_period")?) {
        range.extra.push(Field { name: PERIOD.to_owned(), value: Value::Boolean(true) });
    }
    match (row.try_get("is_enforced")?, row.try_get("is_validated")?) {
        (false, _) => constraint.mark(ENFORCED, Value::Boolean(false)),
        (true, false) => constraint.mark(VALIDATED, Value::Boolean(false)),
        (true, true) => {}
    }
    Ok(constraint)
}

/// `NOT NULL NOT VALID` binds new rows alone, so it shows as a check on a column that may be null.
pub fn add_null_check(table: &mut Table, mut check: Constraint) {
    for key in std::mem::take(&mut check.columns) {
        if let Some(at) = table.column_position(&key.name) {
            table.columns[at].nullable = Some(true);
        }
    }
    table.constraints.push(check);
}
