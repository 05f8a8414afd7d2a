//! Indexes.

use super::{Applied, Failure};
use crate::draft::Draft;
use crate::tokens::{Cursor, Result};
use ivd_catalog::model::Index;

pub fn create(draft: &mut Draft, mut sql: Cursor<'_>, modifiers: Cursor<'_>) -> Applied {
    // A full-text index of SQL Server has no name, nor need one of PostgreSQL have.
    let name = if sql.is_at("ON") { None } else { Some(sql.name()?.bare) };
    let mut sql = sql.after("ON").ok_or("an index lacks its table")?;
    if sql.is_at("CLUSTER") {
        return Ok(());
    }
    sql.eat("ONLY");
    let table = draft.table_name(&sql.name()?);
    let owner = draft.tables.get_mut(&table).ok_or_else(|| Failure::Unknown(table.clone()))?;
    // Before the columns may come a method, as in `USING btree`. A column store has no list.
    sql.until("(|WITH|ON");
    let index = Index {
        columns: sql.group().map(columns).unwrap_or_default(),
        unique: modifiers.has("UNIQUE"),
        predicate: sql.after("WHERE").map(|mut it| it.until("WITH|ON").unwrapped().text().into()),
        system: name.is_none(),
        name: name
            .unwrap_or_else(|| format!("{}_idx{}", owner.table.bare_name, owner.indexes.len())),
        table: table.clone(),
        ..Index::default()
    };
    draft.index_owners.insert(&index.name, table);
    owner.indexes.retain(|it| it.name != index.name);
    owner.indexes.push(index);
    Ok(())
}

/// One that stands among a table's columns, as `KEY by_name (name)`.
pub fn inline(mut sql: Cursor<'_>, table: &str) -> Result<Index> {
    while sql.eat_any("FULLTEXT|SPATIAL|VECTOR|KEY|INDEX").is_some() {}
    let name = if sql.is_at_any("(|USING") { None } else { Some(sql.identifier()?) };
    let unique = sql.until("(").has("UNIQUE");
    let columns = sql.group().map(columns).unwrap_or_default();
    Ok(Index {
        name: name.or_else(|| columns.first().cloned()).ok_or("an index lacks its columns")?,
        table: table.to_owned(),
        description: sql.after("COMMENT").and_then(|mut it| it.literal()),
        unique,
        columns,
        ..Index::default()
    })
}

/// Each column's name, or an expression as it is written.
fn columns(list: Cursor<'_>) -> Vec<String> {
    let term = |mut item: Cursor<'_>| {
        let term = item.until("ASC|DESC|NULLS|COLLATE");
        let mut rest = term;
        let name = rest.identifier().ok();
        // MySQL's `name(10)` indexes the start of a column.
        let is_length = |it: Cursor<'_>| it.text().parse::<u32>().is_ok();
        let is_plain = rest.group().map_or(rest.peek().is_none_or(|it| it.is_name()), is_length);
        name.filter(|_| is_plain).unwrap_or_else(|| term.unwrapped().text().to_owned())
    };
    list.split(",").map(term).collect()
}
