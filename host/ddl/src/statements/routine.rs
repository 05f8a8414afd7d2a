//! Procedures, functions, packages and triggers. Of each, only the heading is read.

use super::{Applied, Failure, data_type, definition};
use crate::draft::Draft;
use crate::tokens::{Cursor, Name, Result};
use ivd_catalog::model::{Direction, Parameter, Routine, Trigger};
use ivd_catalog::names::same;

pub fn create(draft: &mut Draft, mut sql: Cursor<'_>, kind: &str, whole: Cursor<'_>) -> Applied {
    let (schema, name) = draft.place(&sql.name()?);
    let source = Some(whole.text().to_owned());
    let mut routine = Routine { name, schema, source, ..heading(sql, kind, draft)? };
    // In Firebird it is the body that makes a procedure one to select from.
    routine.selectable |= whole.tokens.iter().any(|token| token.is("SUSPEND"));
    add(draft, routine, draft.dialect.has_overloads);
    Ok(())
}

fn add(draft: &mut Draft, routine: Routine, may_overload: bool) {
    let mut overloads = draft.routines.remove(&routine.name).unwrap_or_default();
    overloads.retain(|it| {
        it.kind != routine.kind || may_overload && it.parameters != routine.parameters
    });
    let name = routine.name.clone();
    overloads.push(routine);
    draft.routines.insert(&name, overloads);
}

/// What follows a routine's name.
fn heading(mut sql: Cursor<'_>, kind: &str, draft: &Draft) -> Result<Routine> {
    let mut routine = Routine { kind: kind.to_owned(), ..Routine::default() };
    // T-SQL needs no brackets, and may put `AS` between a parameter's name and its type.
    let inputs = sql.group().unwrap_or_else(|| {
        let start = sql;
        while sql.peek().is_some_and(|it| it.value.starts_with('@')) {
            sql.step();
            sql.eat("AS");
            sql.until(",|AS|WITH|FOR");
            sql.eat(",");
        }
        start.before(&sql)
    });
    routine.parameters = parameters(inputs, Direction::Input, draft)?;
    if sql.eat_any("RETURNS|RETURN").is_some() && kind == "FUNCTION" || sql.is_at("(") {
        if sql.peek().is_some_and(|it| it.value.starts_with('@')) {
            sql.step();
        }
        let is_table = sql.eat("TABLE");
        if let Some(outputs) = sql.group() {
            routine.parameters.extend(parameters(outputs, Direction::Output, draft)?);
        }
        if kind == "FUNCTION" {
            routine.returns =
                Some(if is_table { "TABLE".into() } else { data_type::read(&mut sql, draft)? });
            routine.selectable = is_table || draft.dialect.has_overloads || sql.is_at("PIPELINED");
        }
    }
    let traits = sql.until("BEGIN|AS|IS|RETURN|SELECT");
    routine.description = traits.after("COMMENT").and_then(|mut it| it.literal());
    Ok(routine)
}

fn parameters(list: Cursor<'_>, usual: Direction, draft: &Draft) -> Result<Vec<Parameter>> {
    let mode = |sql: &mut Cursor<'_>| match sql.eat_any("IN OUT|INOUT|IN|OUT|VARIADIC")? {
        "IN OUT" | "INOUT" => Some(Direction::Both),
        "OUT" => Some(Direction::Output),
        _ => Some(Direction::Input),
    };
    let parameter = |mut sql: Cursor<'_>| {
        let mut direction = mode(&mut sql);
        // PostgreSQL's may be a type alone.
        let mut as_type = sql;
        let is_unnamed = data_type::read(&mut as_type, draft).is_ok()
            && (as_type.is_empty() || as_type.is_at_any("DEFAULT|="));
        let name = if is_unnamed { None } else { Some(sql.identifier()?) };
        direction = direction.or_else(|| mode(&mut sql));
        sql.eat_any("AS|NOCOPY");
        let data_type = data_type::read(&mut sql, draft).unwrap_or_default();
        let default = sql.after("DEFAULT|=|:=").map(|mut it| it.until("OUTPUT|OUT|READONLY"));
        Ok(Parameter {
            name,
            direction: direction
                .or(sql.has("OUTPUT|OUT").then_some(Direction::Both))
                .unwrap_or(usual),
            data_type,
            default_value: default.map(|it| it.text().to_owned()),
            description: None,
        })
    };
    let is_key = |it: &Cursor<'_>| it.is_at_any("PRIMARY KEY|UNIQUE|CHECK|CONSTRAINT");
    list.split(",").filter(|it| !is_key(it)).map(parameter).collect()
}

/// Each routine that a package declares is `PACKAGE.NAME`, as SQL calls it.
pub fn package(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    definition::create(draft, sql, "PACKAGE")?;
    let (schema, package) = draft.place(&sql.name()?);
    for mut member in sql.after("AS|IS").into_iter().flat_map(|it| it.split(";")) {
        member.eat("BEGIN");
        let Some(kind) = member.eat_any("PROCEDURE|FUNCTION") else { continue };
        let name = format!("{package}.{}", member.identifier()?);
        let routine = Routine { name, schema: schema.clone(), ..heading(member, kind, draft)? };
        add(draft, routine, true);
    }
    Ok(())
}

pub fn trigger(draft: &mut Draft, mut sql: Cursor<'_>, whole: Cursor<'_>) -> Applied {
    let name = sql.name()?.bare;
    let heading =
        { sql }.until("AS|BEGIN|DECLARE|EXECUTE FUNCTION|EXECUTE PROCEDURE|FOR EACH|COMPOUND");
    let owner = if sql.eat("FOR") && !sql.is_at_any("INSERT|UPDATE|DELETE") {
        Some(sql)
    } else {
        heading.after("ON NESTED TABLE").map_or(heading.after("ON"), |it| it.after("OF"))
    };
    let others = "DATABASE|SCHEMA|ALL SERVER|CONNECT|DISCONNECT|TRANSACTION";
    let table = match owner.filter(|it| !it.is_at_any(others)) {
        Some(mut owner) => Some(known_table(draft, &owner.name()?)?),
        None => None,
    };
    let moment = ["BEFORE", "INSTEAD OF"].into_iter().find(|it| heading.has(it)).unwrap_or("AFTER");
    let events: Vec<_> = ["INSERT", "UPDATE", "DELETE", "TRUNCATE"]
        .into_iter()
        .filter(|it| heading.has(it))
        .collect();
    let key = format!("{} {name}", table.as_deref().unwrap_or_default());
    let trigger = Trigger {
        fires: format!(
            "{moment} {}",
            if events.is_empty() { "DDL".into() } else { events.join(" OR ") }
        ),
        enabled: !heading.has("INACTIVE"),
        source: Some(whole.text().to_owned()),
        name,
        table,
        ..Trigger::default()
    };
    draft.triggers.insert(&key, trigger);
    Ok(())
}

fn known_table(draft: &Draft, name: &Name) -> Result<String, Failure> {
    let name = draft.table_name(name);
    if draft.tables.get(&name).is_some() { Ok(name) } else { Err(Failure::Unknown(name)) }
}

pub fn alter_trigger(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    let name = sql.name()?.bare;
    if sql.is_at_any("DISABLE|INACTIVE") {
        let triggers = draft.triggers.items.iter_mut().flatten();
        triggers.filter(|it| same(&it.name, &name)).for_each(|it| it.enabled = false);
    }
    Ok(())
}
