//! `ALTER TABLE`.

use super::table::{add_element, find_column};
use super::{Applied, Failure, column, constraint, data_type};
use crate::draft::{Draft, DraftTable};
use crate::tokens::{Cursor, Result};
use ivd_catalog::model::{Column, PRIMARY_KEY, Table, is_view};
use ivd_catalog::names::same;

/// The actions that add to a table, and so must wait until it is made.
const ADDITIONS: &str = "ADD|ALTER|MODIFY|CHANGE|ATTACH PARTITION|COMMENT";
const STATES: &str = "CHECK CONSTRAINT|NOCHECK CONSTRAINT|ENABLE|DISABLE|VALIDATE CONSTRAINT|\
    MODIFY CONSTRAINT";
const STORAGE: &str = "ADD PARTITION|ADD SUPPLEMENTAL|ADD OVERFLOW|ADD SYSTEM VERSIONING|\
    MODIFY PARTITION|MODIFY LOB|MODIFY DEFAULT|DROP PARTITION|DROP PERIOD|ALTER INDEX|\
    ALTER CONSTRAINT";

pub fn table(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    sql.eat("IF EXISTS");
    sql.eat("ONLY");
    let name = draft.table_name(&sql.name()?);
    let start = sql;
    sql.eat_any("*|WITH CHECK|WITH NOCHECK");
    let checking = start.before(&sql);
    if sql.eat("ATTACH PARTITION") {
        let partition = draft.table_name(&sql.name()?);
        let found = draft.tables.get_mut(&partition).ok_or(Failure::Unknown(partition))?;
        found.partition_of = Some(name);
        return Ok(());
    }
    // It is out of the draft while it changes, since its new keys look up other tables there.
    let Some(mut table) = draft.tables.remove(&name) else {
        let is_awaited = sql.is_at_any(ADDITIONS) && !name.starts_with('#');
        return if is_awaited { Err(Failure::Unknown(name)) } else { Ok(()) };
    };
    let (known_keys, mut outcome, mut last_verb) = (table.table.constraints.len(), Ok(()), None);
    for action in sql.split(",").filter(|_| !is_view(&table.table.kind)).collect::<Vec<_>>() {
        outcome = outcome.and(apply(&mut table, action, &mut last_verb, checking, draft));
    }
    for key in table.table.constraints.iter_mut().skip(known_keys) {
        constraint::mark_state(key, checking);
    }
    draft.tables.insert(&name, table);
    Ok(outcome?)
}

/// One item between commas. T-SQL says `ADD` only before the first of several.
fn apply(
    table: &mut DraftTable,
    mut sql: Cursor<'_>,
    last_verb: &mut Option<&'static str>,
    checking: Cursor<'_>,
    draft: &Draft,
) -> Result<()> {
    if sql.is_at_any(STORAGE) {
        return Ok(());
    }
    if sql.is_at_any(STATES) {
        let Some(mut name) = sql.after("CONSTRAINT") else { return Ok(()) };
        let name = if name.is_at("ALL") { None } else { Some(name.identifier()?) };
        let keys = table.table.constraints.iter_mut();
        for key in keys.filter(|it| name.as_ref().is_none_or(|name| same(name, &it.name))) {
            constraint::mark_state(key, checking);
            constraint::mark_state(key, sql);
        }
        return Ok(());
    }
    let continues = draft.dialect.script.runs_statements_together;
    let verb = sql.eat_any("ADD|MODIFY|ALTER|DROP|CHANGE|RENAME|COMMENT");
    *last_verb = verb.or(last_verb.filter(|_| continues));
    sql.eat("COLUMN");
    sql.eat_any("IF NOT EXISTS|IF EXISTS");
    match *last_verb {
        Some("ADD" | "MODIFY") => {
            // Oracle puts several in brackets, and no comma between two actions.
            while !sql.is_empty() {
                let (group, rest) = (sql.group(), sql.until("ADD|MODIFY"));
                let mut elements = group.unwrap_or(rest).split(",");
                elements.try_for_each(|element| add_element(table, element, draft))?;
                sql.step();
            }
        }
        Some("ALTER") => {
            let name = sql.identifier()?;
            let at = table
                .table
                .column_position(&name)
                .ok_or("it names a column that its table lacks")?;
            alter_column(&mut table.table, at, sql, draft)?;
        }
        Some("DROP") => drop_element(&mut table.table, sql)?,
        Some("COMMENT") => table.table.description = sql.after("=").unwrap_or(sql).literal(),
        Some(_) => return Err("a rename is not followed; export the schema as it is now"),
        None => {}
    }
    Ok(())
}

fn alter_column(table: &mut Table, at: usize, mut sql: Cursor<'_>, draft: &Draft) -> Result<()> {
    let Table { columns, constraints, .. } = table;
    let column = &mut columns[at];
    let actions = "SET DEFAULT|DROP DEFAULT|SET NOT NULL|DROP NOT NULL|SET DATA TYPE|TYPE|\
                   ADD GENERATED|SET|DROP|ADD|RESET|RESTART|POSITION|OPTIONS|TO";
    let start = sql;
    match sql.eat_any(actions) {
        Some("SET DEFAULT") => column.default_value = column::default_value(sql),
        Some("DROP DEFAULT") => column.default_value = None,
        Some(action @ ("SET NOT NULL" | "DROP NOT NULL")) => {
            column.nullable = Some(action == "DROP NOT NULL");
        }
        Some("SET DATA TYPE" | "TYPE") => {
            column.data_type = Some(data_type::read(&mut sql, draft)?);
            column::read(sql.until("USING"), draft, column, constraints)?;
        }
        Some("ADD GENERATED") => {
            column::read(start.with(&start.tokens[1..]), draft, column, constraints)?;
        }
        Some("TO") => return Err("a rename is not followed; export the schema as it is now"),
        Some(_) => {}
        None => column::read(sql, draft, column, constraints)?,
    }
    Ok(())
}

fn drop_element(table: &mut Table, mut sql: Cursor<'_>) -> Result<()> {
    if sql.eat("PRIMARY KEY") {
        table.constraints.retain(|it| it.kind != PRIMARY_KEY);
    } else if sql.eat_any("CONSTRAINT|FOREIGN KEY|CHECK|INDEX|KEY").is_some() {
        sql.eat("IF EXISTS");
        let name = sql.identifier()?;
        table.constraints.retain(|it| !same(&it.name, &name));
    } else {
        let names = if sql.is_at("(") { sql.column_list()? } else { vec![sql.identifier()?] };
        for name in names {
            let Ok(Column { name, .. }) = find_column(table, &name).cloned() else { continue };
            table.columns.retain(|it| it.name != name);
            table.constraints.retain(|key| key.columns.iter().all(|it| !same(&it.name, &name)));
        }
    }
    Ok(())
}
