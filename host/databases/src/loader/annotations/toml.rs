//! Annotations in TOML: `[table.NAME]`, and `[table.NAME.column.NAME]`.

use super::{Annotation, Fact};
use ::toml::de::DeValue;
use ivd_settings::ConfigError;
use ivd_settings::reader::{Section, read_in};
use ivd_settings::setting::{Setting, Surroundings};
use std::path::Path;

pub fn read(text: &str) -> Result<Vec<Annotation>, ConfigError> {
    let around = Surroundings { folder: Path::new(""), expands_variables: false };
    let mut all = Vec::new();
    read_in(text, "annotations", &around, |root| {
        root.named("table", "A table's annotations.", |table, section| {
            let mut add = |column: Option<&str>, facts: Vec<(usize, Fact)>| {
                let annotation = |(line, fact)| Annotation {
                    line,
                    table: table.into(),
                    column: column.map(Into::into),
                    fact,
                };
                all.extend(facts.into_iter().map(annotation));
            };
            add(None, shared_facts(section));
            add(
                None,
                section
                    .tables("reference", "A reference.", reference)
                    .into_iter()
                    .flatten()
                    .collect(),
            );
            section.named("column", "A column's annotations.", |column, section| {
                let target: Option<String> =
                    section.optional("ref_table", "TABLE or TABLE.COLUMN.");
                let reference =
                    target.map(|target| (section.line("ref_table"), Fact::reference(&target)));
                add(Some(column), shared_facts(section).into_iter().chain(reference).collect());
            });
        });
    })?;
    Ok(all)
}

/// What a table and a column can both have.
fn shared_facts(section: &mut Section<'_>) -> Vec<(usize, Fact)> {
    let mut facts = Vec::from_iter(
        section.optional("description", "Replaces the comment.").map(Fact::Description),
    );
    let mut leaves =
        |key, about| section.optional(key, about).map_or(Vec::new(), |Leaves(leaves)| leaves);
    for (path, text) in leaves("caption", "A caption for each language.") {
        facts.push(Fact::Caption { language: path.into_iter().next(), text });
    }
    for (path, value) in leaves("attributes", "Base values.") {
        facts.push(Fact::attribute(&path.join("."), &value, None));
    }
    for (mut path, value) in leaves("when", "The attributes that apply under each condition.") {
        let condition = (!path.is_empty()).then(|| path.remove(0));
        facts.push(Fact::attribute(&path.join("."), &value, condition.as_deref()));
    }
    if facts.iter().any(|fact| matches!(fact, Fact::Attribute { name, .. } if name.is_empty())) {
        let key = if section.has("when") { "when" } else { "attributes" };
        section.problem(
            key,
            "a value has no name; write attributes.NAME = … or when.\"CONDITION\".NAME = …",
        );
    }
    facts.into_iter().map(|fact| (section.line(""), fact)).collect()
}

fn reference(section: &mut Section<'_>) -> Option<(usize, Fact)> {
    let columns = section.required("columns", "This table's columns, in key order.");
    let target = section.required("ref_table", "The table that they refer to.");
    let referenced = section.optional("ref_columns", "Its columns. Default: its primary key.");
    let fact = Fact::Reference {
        columns: columns?,
        target: target?,
        referenced: referenced.unwrap_or_default(),
    };
    Some((section.line("ref_table"), fact))
}

/// Each plain value under a key, with the keys that lead to it. To TOML, `ui.width` is two keys.
struct Leaves(Vec<(Vec<String>, String)>);

impl Setting for Leaves {
    fn read(value: &DeValue<'_>, _: &Surroundings<'_>) -> Result<Self, String> {
        Self::of(value)
    }
}

impl Leaves {
    fn of(value: &DeValue<'_>) -> Result<Self, String> {
        let text = match value {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(time) => time.to_string(),
            DeValue::Array(_) => return Err("cannot hold a list; write it as one text".into()),
            DeValue::Table(table) => {
                let mut leaves = Vec::new();
                for (key, value) in table {
                    let under = |(path, text)| ([vec![key.to_string()], path].concat(), text);
                    leaves.extend(Self::of(value.get_ref())?.0.into_iter().map(under));
                }
                return Ok(Self(leaves));
            }
        };
        Ok(Self(vec![(Vec::new(), text)]))
    }
}
