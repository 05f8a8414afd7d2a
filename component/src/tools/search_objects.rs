//! `ivd__search_objects`: finds objects by a part of their name, description or attributes.

use crate::model::Part;
use crate::query::{HitPage, SearchField, SearchQuery, Window};
use crate::rows::{Row, row};
use crate::{Arguments, DATABASE, Database, Parameter, STORAGE_PREFIX, Tool, ToolError, to_json};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__search_objects",
    title: "Search the catalog",
    description: "Finds tables, views, columns, procedures and other objects that contain a \
        text, ignoring case and accents. It is one literal substring, with no wildcards: give a \
        short stem such as \"fatura\", and scope ALL when names find nothing.",
    parameters: &[TEXT, SCOPE, TYPE, SCHEMA, LIMIT, OFFSET, DATABASE],
    run,
};

const TEXT: Parameter = Parameter::text("text", "The substring to find.").required();
const SCOPE: Parameter =
    Parameter::choice("scope", "", &["NAME", "DESCRIPTION", "ATTRIBUTES", "ALL"]);
const TYPE: Parameter =
    Parameter::text("type", "Only TABLE (views too), VIEW, COLUMN, PROCEDURE, TRIGGER, INDEX…");
const SCHEMA: Parameter = Parameter::text("schema", "Only this schema.");
const LIMIT: Parameter = Parameter::integer("limit", "", 1..=500, 50);
const OFFSET: Parameter = Parameter::integer("offset", "", 0..=u32::MAX, 0);

/// Each set's scope, its key in the result, and the text that it looks at.
const SETS: [(&str, &str, SearchField); 3] = [
    ("NAME", "byName", SearchField::Name),
    ("DESCRIPTION", "byDescription", SearchField::Description),
    ("ATTRIBUTES", "byAttribute", SearchField::Attribute),
];

struct Found<'a> {
    database: &'a str,
    text: &'a str,
    scope: &'a str,
    offset: u32,
    /// No page where the catalog lacks what the set needs.
    sets: Vec<(&'static str, Option<HitPage>)>,
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let scope = arguments.choice(&SCOPE)?;
    let trimmed = |parameter| Ok(arguments.text(parameter)?.map(|text| text.trim().to_owned()));
    let mut query = SearchQuery {
        text: arguments.required_text(&TEXT)?,
        field: SearchField::Name,
        storage_prefix: Some(STORAGE_PREFIX.to_owned()),
        kind: trimmed(&TYPE)?,
        schema: trimmed(&SCHEMA)?,
        window: Window { offset: arguments.integer(&OFFSET)?, limit: arguments.integer(&LIMIT)? },
    };
    let database = Database::open(arguments)?;
    database.require(&[Part::Objects, Part::Tables, Part::Columns])?;
    if scope == "ATTRIBUTES" {
        database.require(&[Part::Attributes])?;
    }
    if let Some(unnamed) = database.dialect().and_then(|dialect| dialect.unnamed_schema) {
        query.schema.take_if(|schema| schema.eq_ignore_ascii_case(unnamed));
    }

    let mut sets = Vec::new();
    for (_, key, field) in SETS.into_iter().filter(|set| set.0 == scope || scope == "ALL") {
        query.field = field;
        let lacks = field == SearchField::Attribute && database.missing(Part::Attributes).is_some();
        sets.push((key, (!lacks).then(|| database.catalog.search(&query))));
    }
    let notes = match scope {
        "ALL" => database.notes(&[Part::Objects, Part::Attributes]),
        _ => database.notes(&[Part::Objects]),
    };
    let (database, offset) = (&database.summary.database, query.window.offset);
    Ok(to_json(&Found { database, text: &query.text, scope, offset, sets, notes }))
}

fn rows(page: &HitPage) -> Vec<Row<'_, 6>> {
    let rows = page.hits.iter().map(|hit| {
        row! {
            "OBJECT_TYPE" => &hit.kind,
            "OBJECT_NAME" => &hit.name,
            "PARENT_NAME" => &hit.parent,
            "DESCRIPTION" => &hit.description,
            "ATTRIBUTE_NAME" => &hit.attribute_name,
            "ATTRIBUTE_VALUE" => &hit.attribute_value;
            &hit.extra
        }
    });
    rows.collect()
}

impl Found<'_> {
    fn pages(&self) -> impl Iterator<Item = (&'static str, &HitPage)> {
        self.sets.iter().filter_map(|(key, page)| Some((*key, page.as_ref()?)))
    }
}

impl Serialize for Found<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("database", self.database)?;
        map.serialize_entry("text", self.text)?;
        map.serialize_entry("scope", self.scope)?;
        for (key, page) in &self.sets {
            map.serialize_entry(key, &page.as_ref().map(rows))?;
        }
        map.serialize_entry("total", &Totals(self))?;
        let has_more =
            |page: &HitPage| self.offset.saturating_add(page.hits.len() as u32) < page.total;
        map.serialize_entry("truncated", &self.pages().any(|(_, page)| has_more(page)))?;
        if !self.notes.is_empty() {
            map.serialize_entry("notes", &self.notes)?;
        }
        map.end()
    }
}

struct Totals<'a>(&'a Found<'a>);

impl Serialize for Totals<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.pages().map(|(key, page)| (key, page.total)))
    }
}
