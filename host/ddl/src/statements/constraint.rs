//! Keys and checks, on a column or on a table.

use crate::draft::Draft;
use crate::tokens::{Cursor, Result};
use ivd_catalog::model::{
    CHECK, Constraint, FOREIGN_KEY, Field, KeyColumn, PRIMARY_KEY, UNIQUE, Value,
};
use ivd_catalog::relationships::{ENFORCED, PERIOD, VALIDATED};

/// Reads a key or check, if one comes next. `column` is the one that it is written on.
pub fn read(
    sql: &mut Cursor<'_>,
    draft: &Draft,
    column: Option<&str>,
) -> Result<Option<Constraint>> {
    let kind = match sql.is_at("REFERENCES") {
        true => FOREIGN_KEY,
        false => match sql.eat_any("PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK") {
            Some(kind) => kind,
            None => return Ok(None),
        },
    };
    let mut key = Constraint { kind: kind.to_owned(), ..Constraint::default() };
    if kind == CHECK {
        sql.eat("NOT FOR REPLICATION");
        let clause = sql.group().ok_or("a check lacks its condition")?;
        key.check_clause = Some(clause.unwrapped().text().to_owned());
        return Ok(Some(key));
    }
    let options = "KEY|INDEX|CLUSTERED|NONCLUSTERED|HASH|NULLS NOT DISTINCT|NULLS DISTINCT";
    while sql.eat_any(options).is_some() {}
    if column.is_none() && !sql.is_at_any("(|USING") {
        // MySQL names the key's index here, and that is a unique key's name too.
        key.name = Some(sql.identifier()?).filter(|_| kind == UNIQUE).unwrap_or_default();
    }
    sql.eat_any("USING BTREE|USING HASH");
    key.columns = match (sql.group(), column) {
        (Some(list), _) => list.split(",").map(key_column).collect::<Result<_>>()?,
        (None, Some(column)) => vec![KeyColumn::new(column, None)],
        (None, None) => Vec::new(),
    };
    if key.columns.is_empty() {
        return Err("a key lacks its columns");
    }
    if kind == FOREIGN_KEY {
        sql.eat("REFERENCES").then_some(()).ok_or("a foreign key lacks its REFERENCES")?;
        key.referenced_table = Some(draft.table_name(&sql.name()?));
        let referenced = sql.group().into_iter().flat_map(|list| list.split(","));
        for (own, other) in key.columns.iter_mut().zip(referenced) {
            own.referenced = Some(key_column(other)?.name);
        }
    }
    if kind == PRIMARY_KEY {
        key.name = draft.dialect.primary_key_name.unwrap_or_default().to_owned();
    }
    Ok(Some(key))
}

fn key_column(mut item: Cursor<'_>) -> Result<KeyColumn> {
    let is_period = item.tokens.len() > 1 && item.eat("PERIOD") || item.has("WITHOUT OVERLAPS");
    let name = if item.is_at("(") { item.text().to_owned() } else { item.identifier()? };
    let period = is_period.then(|| Field { name: PERIOD.into(), value: Value::Boolean(true) });
    Ok(KeyColumn { name, referenced: None, extra: period.into_iter().collect() })
}

/// Notes where some words say that a constraint does not hold, or holds again.
pub fn mark_state(key: &mut Constraint, words: Cursor<'_>) {
    if words.has("DISABLE|NOT ENFORCED|NOCHECK CONSTRAINT") {
        key.mark(ENFORCED, Value::Boolean(false));
    } else if words.has("ENABLE|CHECK CONSTRAINT") {
        key.mark(ENFORCED, None);
    }
    if words.has("NOVALIDATE|NOT VALID|WITH NOCHECK") {
        key.mark(VALIDATED, Value::Boolean(false));
    } else if words.has("VALIDATE|WITH CHECK") {
        key.mark(VALIDATED, None);
    }
}
