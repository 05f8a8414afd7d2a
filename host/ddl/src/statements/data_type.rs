//! Reads a type, and spells it as the live database would.

use crate::draft::Draft;
use crate::tokens::{Cursor, Kind, Name, Result};

/// The words that go on with a type after its first.
const LATER_WORDS: &str = "VARYING|PRECISION|UNSIGNED|SIGNED|ZEROFILL|WITH TIME ZONE|\
    WITH LOCAL TIME ZONE|WITHOUT TIME ZONE|YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|TO|RAW|ARRAY|BINARY|\
    LARGE OBJECT";

pub fn read(sql: &mut Cursor<'_>, draft: &Draft) -> Result<String> {
    let mut spelled = String::new();
    if let Some(words) = sql.eat_any("NATIONAL|LONG VARCHAR|REF|SETOF|TYPE OF COLUMN|TYPE OF") {
        spelled = format!("{words} ");
    }
    if spelled != "LONG VARCHAR " {
        spelled += &name(sql, draft)?;
    }
    let mut is_octets = false;
    loop {
        let start = *sql;
        if let Some(arguments) = sql.group() {
            spelled += &format!("({})", compact(arguments));
        } else if sql.eat("[") {
            let bounds = sql.until("]").split(",").map(compact).map(|range| {
                let lacks_start = draft.dialect.shows_lower_bounds && !range.contains(':');
                if lacks_start { format!("1:{range}") } else { range }
            });
            spelled += &format!("[{}]", bounds.collect::<Vec<_>>().join(","));
            sql.step();
        } else if sql.eat("%") {
            spelled += &format!("%{}", sql.step().text());
        } else if sql.eat("SUB_TYPE") {
            let sign = if sql.eat("-") { "-" } else { "" };
            spelled += " SUB_TYPE ";
            spelled += &match format!("{sign}{}", sql.step().text()).to_uppercase() {
                number if number == "0" => "BINARY".to_owned(),
                number if number == "1" => "TEXT".to_owned(),
                other => other,
            };
        } else if sql.eat_any("CHARACTER SET|CHARSET|SEGMENT SIZE").is_some() {
            is_octets |= sql.step().is_at("OCTETS");
        } else if sql.eat_any(LATER_WORDS).is_some() {
            spelled += &format!(" {}", compact(start.before(sql)));
        } else {
            // The one character set that changes what a value is.
            return Ok(spelled.trim_end().to_owned()
                + if is_octets { " CHARACTER SET OCTETS" } else { "" });
        }
    }
}

/// Without the default schema, and without brackets, which scripts put around every type.
fn name(sql: &mut Cursor<'_>, draft: &Draft) -> Result<String> {
    let start = *sql;
    let Name { schema, bare } = sql.name().map_err(|_| "a type is missing")?;
    let written = start.before(sql).text();
    let is_default = |schema: &String| {
        let name = Name { schema: Some(schema.clone()), bare: bare.clone() };
        schema == "sys" || schema == "pg_catalog" || draft.qualify(&name) == bare
    };
    Ok(match &schema {
        Some(schema)
            if is_default(schema) && written.ends_with('"') && draft.dialect.has_overloads =>
        {
            format!("\"{bare}\"")
        }
        Some(schema) if is_default(schema) => bare,
        Some(schema) if written.starts_with('[') => format!("{schema}.{bare}"),
        None if written.starts_with('[') => bare,
        _ => written.to_owned(),
    })
}

/// With a space only between two words.
fn compact(sql: Cursor<'_>) -> String {
    let (mut text, mut follows_word) = (String::new(), false);
    for at in 0..sql.tokens.len() {
        let one = sql.with(&sql.tokens[at..=at]);
        let is_word = sql.tokens[at].kind != Kind::Symbol
            || one.text().starts_with(|it: char| it.is_ascii_digit());
        text += if is_word && follows_word { " " } else { "" };
        text += one.text();
        follows_word = is_word;
    }
    text
}

/// The members of `enum('a','b')` or `set('a','b')`.
pub fn enum_values(mut data_type: Cursor<'_>) -> Vec<String> {
    let members = data_type.eat_any("ENUM|SET").and_then(|_| data_type.group());
    members.into_iter().flat_map(|it| it.split(",")).filter_map(|mut it| it.literal()).collect()
}
