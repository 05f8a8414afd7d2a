//! `CREATE TABLE` and `DROP TABLE`.

use super::{Applied, Failure, column, constraint, index, view};
use crate::draft::{Draft, DraftTable};
use crate::tokens::{Cursor, Name, Result};
use ivd_catalog::model::{CHECK, Column, TABLE, Table};

/// Among a table's columns, what is neither a column nor a key.
const OTHER_ELEMENTS: &str = "PERIOD FOR|SUPPLEMENTAL LOG|SCOPE FOR|REF (|EXCLUDE USING|EXCLUDE (";

pub fn create(draft: &mut Draft, mut sql: Cursor<'_>, modifiers: Cursor<'_>) -> Applied {
    let name = sql.name()?;
    let kind = match () {
        () if modifiers.has("GLOBAL") => "GLOBAL TEMPORARY TABLE",
        // It lasts only as long as the script's own session.
        () if modifiers.has("TEMPORARY|TEMP") || name.bare.starts_with('#') => return Ok(()),
        () if modifiers.has("FOREIGN") => "FOREIGN TABLE",
        () if modifiers.has("EXTERNAL") || sql.is_at("EXTERNAL") => "EXTERNAL TABLE",
        () => TABLE,
    };
    let mut table = draft.new_table(&name, kind);
    let outcome = fill(&mut table, sql, draft);
    // A statement that must wait for another table makes nothing yet.
    if !matches!(outcome, Err(Failure::Unknown(_))) {
        draft.add_table(table);
    }
    outcome
}

fn fill(table: &mut DraftTable, mut sql: Cursor<'_>, draft: &Draft) -> Applied {
    if sql.eat("EXTERNAL") {
        sql.until("(");
    }
    sql.eat("SHARING = METADATA");
    let existing = |name: Name| {
        let name = draft.table_name(&name);
        draft.tables.get(&name).map(|it| &it.table).ok_or(Failure::Unknown(name))
    };
    if sql.eat("PARTITION OF") {
        table.partition_of = Some(existing(sql.name()?)?.name.clone());
    } else if sql.eat("OF") {
        table.table.columns = view::fields_of(&mut sql, draft)?;
    } else if sql.eat("LIKE") {
        table.table.columns.clone_from(&existing(sql.name()?)?.columns);
    } else if !sql.is_at("(") && !sql.has("AS") {
        return Err("a table lacks its columns".into());
    }
    let elements = sql.group();
    for mut parent in
        sql.after("INHERITS").and_then(|mut it| it.group()).into_iter().flat_map(|it| it.split(","))
    {
        let parent = existing(parent.name()?)?;
        let is_new = |it: &&Column| table.table.column_position(&it.name).is_none();
        let columns: Vec<_> = parent.columns.iter().filter(is_new).cloned().collect();
        let columns =
            columns.into_iter().map(|it| Column { description: None, identity: None, ..it });
        table.table.columns.extend(columns);
        table
            .table
            .constraints
            .extend(parent.constraints.iter().filter(|it| it.kind == CHECK).cloned());
    }
    let mut outcome = Ok(());
    for mut element in elements.into_iter().flat_map(|it| it.split(",")) {
        if element.eat("LIKE") {
            table.table.columns.extend_from_slice(&existing(element.name()?)?.columns);
        } else {
            outcome = outcome.and(add_element(table, element, draft));
        }
    }
    if let Some(mut comment) = sql.after("COMMENT =|COMMENT") {
        table.table.description = comment.literal().filter(|text| !text.is_empty());
    }
    if let Some(mut key) = sql.after("PARTITION BY") {
        key.step();
        let column = |mut it: Cursor<'_>| it.identifier().ok().filter(|_| !it.is_at("("));
        table.split_by = key.group().map(|list| list.split(",").map(column).collect());
    }
    if let Some(query) = sql.after("AS").filter(|it| it.unwrapped().is_at_any("SELECT|WITH")) {
        view::take_columns(table, query);
    } else if table.table.columns.iter().any(|it| it.data_type.is_none() && it.generated.is_none())
    {
        outcome = outcome.and(Err("a column lacks its type"));
    }
    Ok(outcome?)
}

/// A column, a key, a check or an index.
pub fn add_element(table: &mut DraftTable, mut sql: Cursor<'_>, draft: &Draft) -> Result<()> {
    let mut name = None;
    if sql.eat("CONSTRAINT") && !sql.is_at_any("PRIMARY KEY|FOREIGN KEY|UNIQUE|CHECK") {
        name = Some(sql.identifier()?);
    }
    let DraftTable { table: row, indexes, .. } = table;
    if let Some(mut key) = constraint::read(&mut sql, draft, None)? {
        key.name = name.filter(|_| key.name.is_empty()).unwrap_or(key.name);
        constraint::mark_state(&mut key, sql);
        row.constraints.retain(|it| key.name.is_empty() || it.name != key.name);
        row.constraints.push(key);
        let is_last = !sql.has("CONSTRAINT|FOREIGN KEY|PRIMARY KEY");
        return is_last.then_some(()).ok_or("a comma is missing between two constraints");
    }
    if sql.eat("NOT NULL") {
        find_column(row, &sql.identifier()?)?.nullable = Some(sql.has("NOT VALID"));
    } else if sql.eat("DEFAULT") {
        let start = sql;
        sql.eat("NEXT VALUE FOR");
        sql.until("FOR");
        let value = column::default_value(start.before(&sql));
        sql.step();
        find_column(row, &sql.identifier()?)?.default_value = value;
    } else if draft.dialect.inline_indexes.is_some_and(|words| sql.is_at_any(words)) {
        indexes.push(index::inline(sql, &row.name)?);
    } else if name.is_some() || sql.is_at_any(OTHER_ELEMENTS) {
        return sql
            .is_at_any(OTHER_ELEMENTS)
            .then_some(())
            .ok_or("a constraint is of no known kind");
    } else {
        let name = sql.identifier()?;
        // One that is inherited, or that a type gave, may be stated again.
        let at = row.columns.iter().position(|it| it.name == name).unwrap_or_else(|| {
            row.columns.push(Column { name, ..Column::default() });
            row.columns.len() - 1
        });
        column::read(sql, draft, &mut row.columns[at], &mut row.constraints)?;
    }
    Ok(())
}

pub fn find_column<'a>(table: &'a mut Table, name: &str) -> Result<&'a mut Column> {
    let at = table.column_position(name).ok_or("it names a column that its table lacks")?;
    Ok(&mut table.columns[at])
}

/// A folder often holds a script that undoes the others, so a file drops only its own tables.
pub fn drop(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    sql.eat("IF EXISTS");
    for name in sql.split(",").filter_map(|mut it| it.name().ok()) {
        let name = draft.table_name(&name);
        match draft.tables.get(&name).map(|it| it.file == draft.file) {
            Some(true) => _ = draft.tables.remove(&name),
            Some(false) => {
                draft.conflicts.push(format!("drops {name}, which another file makes; it is kept"))
            }
            None => {}
        }
    }
    Ok(())
}
