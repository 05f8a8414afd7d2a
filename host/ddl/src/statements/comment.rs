//! `COMMENT ON`, and SQL Server's extended property `MS_Description`.

use super::{Applied, Failure};
use crate::draft::{Draft, definition_key};
use crate::tokens::{Cursor, Name};
use ivd_catalog::model::Column;
use ivd_catalog::names::same;

/// The parameters of `sp_addextendedproperty`, in order.
const PARAMETERS: [&str; 8] = [
    "@name",
    "@value",
    "@level0type",
    "@level0name",
    "@level1type",
    "@level1name",
    "@level2type",
    "@level2name",
];

pub fn comment_on(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    sql.eat_any("MATERIALIZED|FOREIGN|EXTERNAL");
    let kinds = "TABLE|VIEW|COLUMN|INDEX|PROCEDURE PARAMETER|FUNCTION PARAMETER|PARAMETER|PROCEDURE|\
                 FUNCTION|TRIGGER|TYPE|DOMAIN|SEQUENCE|GENERATOR|EXCEPTION|PACKAGE";
    let Some(kind) = sql.eat_any(kinds) else { return Ok(()) };
    let mut path = sql.path()?;
    let arguments = sql.group().map(|it| it.split(",").count());
    let mut rest = sql.after("IS").ok_or("a comment lacks its text")?;
    let text = rest.literal();
    if !rest.is_empty() && !rest.is_at("NULL") {
        return Err("a comment's text does not end where it should; a quote may be missing".into());
    }
    let part = if kind == "COLUMN" || kind.ends_with("PARAMETER") { path.pop() } else { None };
    let kind = match kind {
        "COLUMN" => "TABLE",
        "GENERATOR" => "SEQUENCE",
        _ if part.is_some() => "PROCEDURE",
        other => other,
    };
    describe(draft, &Target { kind, name: Name::of(path), part, arguments }, text)
}

pub fn extended_property(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    let procedures = ["sp_addextendedproperty", "sp_updateextendedproperty"];
    if !sql.name().is_ok_and(|it| procedures.iter().any(|known| same(known, &it.bare))) {
        return Ok(());
    }
    let mut values: [Option<String>; 8] = Default::default();
    for (mut at, mut argument) in sql.split(",").enumerate() {
        if let Some(named) = PARAMETERS.iter().position(|it| argument.eat(&format!("{it} ="))) {
            at = named;
        }
        let is_known = !argument.is_at("NULL") && !argument.text().starts_with('@');
        let value = argument.literal().or_else(|| argument.identifier().ok());
        if let Some(place) = values.get_mut(at) {
            *place = value.filter(|_| is_known);
        }
    }
    let [Some(property), text, _, schema, Some(kind), Some(bare), part_kind, part] = values else {
        return Ok(());
    };
    // Microsoft's own samples use both names.
    if !same(&property, "MS_Description") && !same(&property, "Description") {
        return Ok(());
    }
    let (kind, part_kind) = (kind.to_uppercase(), part_kind.map(|it| it.to_uppercase()));
    let target = match (part_kind.as_deref(), part) {
        (Some("COLUMN"), _) if kind != "TABLE" && kind != "VIEW" => return Ok(()),
        (None | Some("COLUMN" | "PARAMETER"), part) => {
            Target { kind: &kind, name: Name { schema, bare }, part, arguments: None }
        }
        (Some(kind), Some(bare)) => {
            Target { kind, name: Name { schema: None, bare }, part: None, arguments: None }
        }
        (Some(_), None) => return Ok(()),
    };
    describe(draft, &target, text)
}

/// What a comment is on.
struct Target<'a> {
    kind: &'a str,
    name: Name,
    /// A column or a parameter.
    part: Option<String>,
    /// How many parameters are listed, to tell overloads apart.
    arguments: Option<usize>,
}

fn describe(draft: &mut Draft, target: &Target<'_>, text: Option<String>) -> Applied {
    let Target { kind, name, part, arguments } = target;
    let (table, qualified) = (draft.table_name(name), draft.qualify(name));
    let description = match *kind {
        "TABLE" | "VIEW" if draft.tables.get(&table).is_none() => {
            // A composite type's fields take comments as columns do.
            let is_type = draft.user_type(&qualified, None).is_some();
            return if is_type { Ok(()) } else { Err(Failure::Unknown(table)) };
        }
        "TABLE" | "VIEW" => draft.tables.get_mut(&table).and_then(|it| match part {
            None => Some(&mut it.table.description),
            Some(column) => {
                let at = it.table.column_position(column).or_else(|| {
                    // The columns of a `SELECT *` are not known yet.
                    it.query.as_ref()?;
                    it.described.push(Column {
                        name: column.clone(),
                        description: text.clone(),
                        ..Column::default()
                    });
                    None
                })?;
                Some(&mut it.table.columns[at].description)
            }
        }),
        "INDEX" => (draft.index_owners.get(&name.bare))
            .and_then(|owner| draft.tables.get_mut(owner))
            .and_then(|it| it.indexes.iter_mut().find(|it| same(&it.name, &name.bare)))
            .map(|it| &mut it.description),
        "TRIGGER" => (draft.triggers.items.iter_mut().flatten())
            .rfind(|it| same(&it.name, &name.bare))
            .map(|it| &mut it.description),
        "PROCEDURE" | "FUNCTION" => draft.routines.get_mut(&qualified).and_then(|overloads| {
            let fits = overloads.iter().rposition(|it| Some(it.parameters.len()) == *arguments);
            let routine = match fits {
                Some(at) => &mut overloads[at],
                None => overloads.last_mut()?,
            };
            let Some(part) = part else { return Some(&mut routine.description) };
            let mut parameters = routine.parameters.iter_mut();
            Some(&mut parameters.find(|it| it.name.iter().any(|it| same(it, part)))?.description)
        }),
        kind => (draft.definitions.get_mut(&definition_key(kind, &qualified)))
            .map(|it| &mut it.definition.description),
    };
    if let Some(description) = description {
        *description = text.filter(|text| !text.is_empty());
    }
    Ok(())
}
