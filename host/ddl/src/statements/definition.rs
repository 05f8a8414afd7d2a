//! Domains, types, sequences, exceptions and synonyms.

use super::{Applied, Failure, column, constraint, data_type};
use crate::draft::{Draft, DraftDefinition, definition_key};
use crate::tokens::{Cursor, Name, Result};
use ivd_catalog::model::{Column, Constraint, Definition, Field, Value};
use ivd_catalog::supplement::Dependency;

/// In an object type, what is no attribute.
const METHODS: &str =
    "MEMBER|STATIC|CONSTRUCTOR|MAP|ORDER|OVERRIDING|NOT|FINAL|INSTANTIABLE|PRAGMA";

pub fn create(draft: &mut Draft, mut sql: Cursor<'_>, kind: &str) -> Applied {
    let (schema, name) = draft.place(&sql.name()?);
    let kind = if kind == "GENERATOR" { "SEQUENCE" } else { kind };
    let definition = Definition { name, schema, kind: kind.to_owned(), ..Definition::default() };
    let mut new = DraftDefinition { definition, ..DraftDefinition::default() };
    match kind {
        "DOMAIN" => {
            domain(&mut new, sql.after("AS").filter(|_| sql.is_at("AS")).unwrap_or(sql), draft)?
        }
        "TYPE" if sql.eat("FROM") => domain(&mut new, sql, draft)?,
        "TYPE" => user_type(&mut new, sql, draft)?,
        "EXCEPTION" => new.definition.extra.extend(sql.literal().map(|it| text("MESSAGE", it))),
        "SYNONYM" => {
            new.definition.extra.extend(sql.after("FOR").map(|it| text("FOR", it.text().into())))
        }
        _ => {}
    }
    draft.definitions.insert(&definition_key(kind, &new.definition.name), new);
    Ok(())
}

fn text(name: &str, value: String) -> Field {
    Field { name: name.to_owned(), value: Value::Text(value) }
}

fn domain(new: &mut DraftDefinition, sql: Cursor<'_>, draft: &Draft) -> Result<()> {
    let mut checks = Vec::new();
    column::read(sql, draft, &mut new.rules, &mut checks)?;
    let DraftDefinition { definition, rules, .. } = new;
    definition.kind = "DOMAIN".to_owned();
    definition.data_type.clone_from(&rules.data_type);
    let nullable = rules.nullable.map(Value::Boolean);
    definition.extra.extend(nullable.map(|value| Field { name: "IS_NULLABLE".to_owned(), value }));
    definition.extra.extend(rules.default_value.clone().map(|it| text("DEFAULT_VALUE", it)));
    checks.into_iter().for_each(|check| add_check(definition, check));
    Ok(())
}

fn add_check(domain: &mut Definition, check: Constraint) {
    let Some(clause) = check.check_clause else { return };
    match domain.extra.iter_mut().find(|field| field.name == "CHECK_CLAUSE") {
        Some(field) => field.value = Value::Text(format!("({}) AND ({clause})", field.value)),
        None => domain.extra.push(text("CHECK_CLAUSE", clause)),
    }
}

fn user_type(new: &mut DraftDefinition, mut sql: Cursor<'_>, draft: &Draft) -> Applied {
    sql.until("AS|IS|UNDER");
    if sql.eat("UNDER") {
        let name = data_type::read(&mut sql.until("("), draft)?;
        let parent = draft.user_type(&name, new.definition.schema.as_deref());
        new.fields = parent.ok_or(Failure::Unknown(name))?.fields.clone();
    }
    sql.eat_any("AS|IS");
    if sql.is_at("ENUM") {
        new.definition.kind = "ENUM".to_owned();
        new.definition.values = data_type::enum_values(sql);
    } else if sql.is_at("RANGE") {
        new.definition.kind = "RANGE".to_owned();
    } else if sql.is_at_any("TABLE OF|VARRAY|VARYING ARRAY") {
        new.definition.data_type = Some(sql.until(";").text().to_owned());
    } else if let Some(fields) = sql.eat_any("OBJECT|TABLE").map_or(sql, |_| sql).group() {
        let is_field =
            |it: &Cursor<'_>| !it.is_at_any(METHODS) && !it.is_at_any("PRIMARY|UNIQUE|CHECK|INDEX");
        for mut field in fields.split(",").filter(is_field) {
            let name = field.identifier()?;
            let data_type = data_type::read(&mut field, draft).ok();
            new.fields.push(Column { name, data_type, ..Column::default() });
        }
        let field = |it: &Column| format!("{} {}", it.name, it.data_type.as_deref().unwrap_or(""));
        let fields: Vec<_> = new.fields.iter().map(field).collect();
        new.definition.data_type = Some(format!("({})", fields.join(", ")));
    }
    Ok(())
}

/// A domain's later check, or an enum's later value.
pub fn alter_type(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    let name = draft.qualify(&sql.name()?);
    if !sql.eat("ADD") {
        return Ok(());
    }
    let value = sql
        .after("VALUE")
        .and_then(|mut it| it.after("EXISTS").unwrap_or(it.until("BEFORE|AFTER")).literal());
    sql.until("CHECK");
    let check = constraint::read(&mut sql, draft, None)?;
    let found = draft.definitions.get_mut(&definition_key("TYPE", &name));
    let definition = &mut found.ok_or(Failure::Unknown(name))?.definition;
    definition.values.extend(value);
    check.into_iter().for_each(|check| add_check(definition, check));
    Ok(())
}

/// `ALTER SEQUENCE s OWNED BY t.c`, which hiding follows.
pub fn own_sequence(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    sql.eat("IF EXISTS");
    let object = draft.qualify(&sql.name()?);
    let mut path = sql.after("OWNED BY").and_then(|mut it| it.path().ok()).unwrap_or_default();
    if let (column @ Some(_), false) = (path.pop(), path.is_empty()) {
        let on = draft.table_name(&Name::of(path));
        draft.dependencies.push(Dependency { object, on, column });
    }
    Ok(())
}
