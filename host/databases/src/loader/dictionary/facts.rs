//! Turns the rows of a dictionary's query into annotations. A column's name says what it holds.

use crate::engines::Rows;
use crate::loader::annotations::{Annotation, Fact};
use crate::loader::view_row::{ViewRow, known_rows};
use ivd_catalog::codes::Code;
use ivd_settings::problems::suggest;
use std::collections::{BTreeMap, HashSet};

const COLUMNS: [&str; 15] = [
    "TABLE_NAME",
    "COLUMN_NAME",
    "LANGUAGE_CODE",
    "CAPTION",
    "DESCRIPTION",
    "REFERENCED_TABLE",
    "REFERENCED_COLUMN",
    "REFERENCE_CONDITION",
    "CODE",
    "CODE_LABEL",
    "ORDINAL_POSITION",
    "CODE_LINES",
    "STANDING_FILTER",
    "ATTRIBUTE_NAME",
    "ATTRIBUTE_VALUE",
];

/// The error says what is wrong with the query's columns.
pub fn annotations(line: usize, rows: &Rows) -> Result<Vec<Annotation>, String> {
    check_columns(rows)?;
    let mut rows = known_rows(rows);
    // Where two rows disagree, the same one must win each time.
    rows.sort_by_key(ViewRow::cells);
    let mut annotations = Vec::new();
    let mut code_lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in &rows {
        let Some(table) = row.name("TABLE_NAME") else { continue };
        let column = row.name("COLUMN_NAME");
        let annotation =
            |fact| Annotation { line, table: table.clone(), column: column.clone(), fact };
        annotations.extend(facts(row).map(annotation));
        if let Some(value) = row.name("CODE") {
            let place = (row.number("ORDINAL_POSITION"), row.number("CODE"), value.clone());
            let code = Code { value, label: row.name("CODE_LABEL") };
            code_lists.entry((table, column)).or_default().push((place, code));
        }
    }
    for ((table, column), mut codes) in code_lists {
        codes.sort_by(|a, b| a.0.cmp(&b.0));
        let fact = codes_fact(codes.into_iter().map(|(_, code)| code));
        annotations.extend(fact.map(|fact| Annotation { line, table, column, fact }));
    }
    Ok(annotations)
}

/// A column that we did not know would be lost in silence.
fn check_columns(rows: &Rows) -> Result<(), String> {
    let is_known = |name: &&String| COLUMNS.iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
    if let Some(unknown) = rows.columns.iter().find(|name| !is_known(name)) {
        return Err(format!(
            "the query gives the unknown column {unknown}{}",
            suggest(unknown, COLUMNS.into_iter())
        ));
    }
    match rows.position("TABLE_NAME") {
        None if !rows.columns.is_empty() => Err("the query must give TABLE_NAME".to_owned()),
        _ => Ok(()),
    }
}

fn facts(row: &ViewRow<'_>) -> impl Iterator<Item = Fact> {
    let language = row.name("LANGUAGE_CODE");
    let caption =
        row.name("CAPTION").map(|text| Fact::Caption { language: language.clone(), text });
    let description = row.name("DESCRIPTION").map(|text| match language {
        Some(language) => Fact::TranslatedDescription { language, text },
        None => Fact::Description(text),
    });
    let reference = row.name("REFERENCED_TABLE").map(|target| Fact::Reference {
        columns: Vec::new(),
        target,
        referenced: row.name("REFERENCED_COLUMN").into_iter().collect(),
        condition: row.name("REFERENCE_CONDITION"),
    });
    let codes = row.text("CODE_LINES").and_then(|text| {
        let values = text.lines().map(str::trim).filter(|value| !value.is_empty());
        codes_fact(values.map(|value| Code { value: value.to_owned(), label: None }))
    });
    let attribute = row.name("ATTRIBUTE_NAME").zip(row.name("ATTRIBUTE_VALUE"));
    let attribute = attribute.map(|(name, value)| Fact::attribute(&name, &value, None));
    let filter = row.name("STANDING_FILTER").map(Fact::Filter);
    [caption, description, reference, codes, attribute, filter].into_iter().flatten()
}

/// With each value once. An empty list says nothing.
fn codes_fact(codes: impl Iterator<Item = Code>) -> Option<Fact> {
    let mut seen = HashSet::new();
    let codes: Vec<_> = codes.filter(|code| seen.insert(code.value.clone())).collect();
    (!codes.is_empty()).then(|| Fact::codes(&codes))
}
