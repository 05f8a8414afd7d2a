//! Annotations in TOML: `[table.NAME]`, `[table.NAME.column.NAME]` and `[term.NAME]`.

use super::annotation::{Annotation, Fact, Reading, TermEntry};
use ::toml::de::DeValue;
use ivd_catalog::codes::{self, Code};
use ivd_settings::ConfigError;
use ivd_settings::reader::{Section, read_in};
use ivd_settings::setting::{Setting, Surroundings};
use std::path::Path;

/// Each with its line.
type Facts = Vec<(usize, Fact)>;

pub fn read(text: &str) -> Result<Reading, ConfigError> {
    let around = Surroundings { folder: Path::new(""), expands_variables: false };
    let mut reading = Reading::default();
    read_in(text, "annotations", &around, |root| {
        root.named("table", "A table's annotations.", |table, section| {
            let mut add = |column: Option<&str>, facts: Facts| {
                let annotation = |(line, fact)| Annotation {
                    line,
                    table: table.into(),
                    column: column.map(Into::into),
                    fact,
                };
                reading.annotations.extend(facts.into_iter().map(annotation));
            };
            add(None, table_facts(section));
            let references = section.tables("reference", "A reference.", reference);
            for (column, fact) in references.into_iter().flatten() {
                add(column.as_deref(), vec![fact]);
            }
            section.named("column", "A column's annotations.", |column, section| {
                add(Some(column), column_facts(section));
            });
        });
        root.named("term", "A business word.", |name, section| {
            reading.terms.push(TermEntry {
                line: section.line("tables"),
                name: name.into(),
                definition: section.optional("definition", "What it means."),
                synonyms: section.optional("synonyms", "Other words for it.").unwrap_or_default(),
                tables: section.optional("tables", "The tables that hold it.").unwrap_or_default(),
            });
        });
    })?;
    Ok(reading)
}

fn table_facts(section: &mut Section<'_>) -> Facts {
    let when = leaves(section, "when", WHEN);
    let mut facts = shared_facts(section, when);
    let filters = texts(section, "filter", "The conditions that rows must meet to count.");
    facts.extend(filters.map(|(line, text)| (line, Fact::Filter(text))));
    facts
}

fn column_facts(section: &mut Section<'_>) -> Facts {
    let target: Option<String> = section.optional("ref_table", "TABLE or TABLE.COLUMN.");
    let values = section.optional("values", "Codes, such as \"1=Loan|2=Refund\".");
    // As one text, `when` is the condition of those two keys.
    let mut when = leaves(section, "when", WHEN);
    let is_theirs = target.is_some() || values.is_some();
    let condition = when.pop_if(|(path, _)| is_theirs && path.is_empty()).map(|(_, text)| text);

    let mut facts = shared_facts(section, when);
    let reference = target.map(|target| Fact::reference(&target, condition.as_deref()));
    facts.extend(reference.map(|fact| (section.line("ref_table"), fact)));
    let values = values.map(|Values(text)| Fact::Values { text, condition });
    facts.extend(values.map(|fact| (section.line("values"), fact)));
    let rejected = texts(section, "not_ref_table", "Tables that it only seems to refer to.");
    facts.extend(rejected.map(|(line, target)| (line, Fact::NoReference(target))));
    facts
}

const WHEN: &str = "The attributes that apply under each condition.";

/// What a table and a column can both have.
fn shared_facts(section: &mut Section<'_>, when: Vec<Leaf>) -> Facts {
    let mut facts = Vec::from_iter(
        section.optional("description", "Replaces the comment.").map(Fact::Description),
    );
    for (path, text) in leaves(section, "caption", "A caption for each language.") {
        facts.push(Fact::Caption { language: path.into_iter().next(), text });
    }
    for (path, value) in leaves(section, "attributes", "Base values.") {
        facts.push(Fact::attribute(&path.join("."), &value, None));
    }
    for (mut path, value) in when {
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

/// A reference from one column is that column's annotation, so its name may be a pattern.
fn reference(section: &mut Section<'_>) -> Option<(Option<String>, (usize, Fact))> {
    let columns = section.required("columns", "This table's columns, in key order.");
    let target = section.required("ref_table", "The table that they refer to.");
    let referenced = section.optional("ref_columns", "Its columns. Default: its primary key.");
    let condition = section.optional("when", "The condition under which they do.");
    let mut columns: Vec<String> = columns?;
    let only = if columns.len() == 1 { columns.pop() } else { None };
    let referenced = referenced.unwrap_or_default();
    let fact = Fact::Reference { columns, target: target?, referenced, condition };
    Some((only, (section.line("ref_table"), fact)))
}

/// One text or a list of them, each with the key's line.
fn texts(
    section: &mut Section<'_>,
    key: &'static str,
    about: &'static str,
) -> impl Iterator<Item = (usize, String)> + use<> {
    let (line, texts) = (section.line(key), section.optional::<Vec<String>>(key, about));
    texts.into_iter().flatten().map(move |text| (line, text))
}

fn leaves(section: &mut Section<'_>, key: &'static str, about: &'static str) -> Vec<Leaf> {
    section.optional(key, about).map_or(Vec::new(), |Leaves(leaves)| leaves)
}

/// Codes as one text, from that text, a list of values, or a table of values and labels.
struct Values(String);

impl Setting for Values {
    fn read(value: &DeValue<'_>, _: &Surroundings<'_>) -> Result<Self, String> {
        let text = |value| plain(value).ok_or("must be like \"1=Loan|2=Refund\"");
        Ok(Self(match value {
            DeValue::Table(table) => {
                let mut entries = Vec::from_iter(table);
                entries.sort_by_key(|(key, _)| key.span().start);
                let mut codes = Vec::new();
                for (key, label) in entries {
                    let label = Some(text(label.get_ref())?);
                    codes.push(Code { value: key.get_ref().to_string(), label });
                }
                codes::format(&codes)
            }
            DeValue::Array(items) => {
                let items = items.iter().map(|item| text(item.get_ref()));
                items.collect::<Result<Vec<_>, _>>()?.join("|")
            }
            other => text(other)?,
        }))
    }
}

/// A plain value, with the keys that lead to it. To TOML, `ui.width` is two keys.
type Leaf = (Vec<String>, String);

struct Leaves(Vec<Leaf>);

impl Setting for Leaves {
    fn read(value: &DeValue<'_>, _: &Surroundings<'_>) -> Result<Self, String> {
        Self::of(value)
    }
}

impl Leaves {
    fn of(value: &DeValue<'_>) -> Result<Self, String> {
        let DeValue::Table(table) = value else {
            let text = plain(value).ok_or("cannot hold a list; write it as one text")?;
            return Ok(Self(vec![(Vec::new(), text)]));
        };
        let mut leaves = Vec::new();
        for (key, value) in table {
            let under = |(path, text)| ([vec![key.to_string()], path].concat(), text);
            leaves.extend(Self::of(value.get_ref())?.0.into_iter().map(under));
        }
        Ok(Self(leaves))
    }
}

fn plain(value: &DeValue<'_>) -> Option<String> {
    Some(match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(time) => time.to_string(),
        DeValue::Array(_) | DeValue::Table(_) => return None,
    })
}
