//! A description as JSON, with Netsim's keys.

use super::cut::{Draft, List, Rows};
use super::found::Found;
use super::indexed;
use super::sections::Section;
use crate::model::{Attribute, Caption, CodeList, Column, Index, Part, Trigger};
use crate::rows::{self, Row, row};
use crate::to_json;
use serde::{Serialize, Serializer};

/// One section of a result.
#[derive(Serialize)]
#[serde(untagged)]
enum Slot<T> {
    NotChosen,
    /// Null: the catalog cannot tell.
    Unknown,
    Filled(T),
}

impl<T> Slot<T> {
    fn of(is_chosen: bool, fill: impl FnOnce() -> Option<T>) -> Self {
        if is_chosen { fill().map_or(Self::Unknown, Self::Filled) } else { Self::NotChosen }
    }

    fn is_out(&self) -> bool {
        matches!(self, Self::NotChosen)
    }
}

impl<Row: Serialize> Slot<Vec<Row>> {
    fn rows(&mut self) -> Option<&mut dyn Rows> {
        match self {
            Self::Filled(rows) => Some(rows),
            _ => None,
        }
    }
}

type Listed<'a, const KEYS: usize> = Slot<Vec<Row<'a, KEYS>>>;

#[derive(Serialize)]
pub struct Description<'a> {
    database: &'a str,
    table_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    requested_name: Option<&'a str>,
    found: bool,
    table: Option<Row<'a, 3>>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    columns: Listed<'a, 5>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    relations: Listed<'a, 6>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    references_out: Slot<Vec<ReferenceRow<'a>>>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    references_in: Listed<'a, 2>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    attributes: Listed<'a, 5>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    localization: Listed<'a, 4>,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage_table: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage_note: Option<String>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    storage_relations: Listed<'a, 6>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    storage_attributes: Listed<'a, 5>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    storage_localization: Listed<'a, 4>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    standing_filters: Vec<String>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    indexes: Listed<'a, 6>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    triggers: Listed<'a, 5>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    row_estimate: Slot<u64>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    codes: Slot<Vec<CodesRow<'a>>>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    enum_values: Listed<'a, 2>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    generated_columns: Listed<'a, 3>,
    #[serde(skip_serializing_if = "Slot::is_out", serialize_with = "as_one_text")]
    source: Slot<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    inferred: Slot<Vec<&'a indexed::Inferred>>,
    #[serde(skip_serializing_if = "Slot::is_out")]
    family: Slot<Vec<&'a indexed::Member>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl<'a> Description<'a> {
    pub fn new(found: &'a Found<'a>) -> Self {
        use Section::*;
        let Found { database, request, typed, subject, facts, extras, indexed, notes } = found;
        let table = subject.map(|subject| &subject.table);
        let storage_table = subject.and_then(|it| it.storage.as_ref()).map(|it| it.name.as_str());
        let chosen = |section| request.sections.has(section);
        let stored = |section| chosen(section) && storage_table.is_some();
        let has = |part| database.missing(part).is_none();
        let attributes = |all: &'a [Attribute]| {
            has(Part::Attributes).then(|| all.iter().map(|it| rows::attribute(None, it)).collect())
        };
        let captions = |all: &'a [Caption]| {
            has(Part::Localization).then(|| all.iter().map(rows::caption).collect())
        };
        let (own, storage, columns) = (&facts.own, &facts.storage, || facts.columns.iter());
        Self {
            database: &database.summary.database,
            table_name: table.map_or(*typed, |table| &table.name),
            requested_name: storage_table.filter(|_| subject.is_some_and(|it| it.named_storage)),
            found: table.is_some(),
            table: table.map(rows::table),
            columns: Slot::of(chosen(Columns), || Some(columns().map(rows::column).collect())),
            relations: Slot::of(chosen(Relations), || Some(rows::relations(&own.constraints))),
            references_out: Slot::of(chosen(ReferencesOut), || {
                has(Part::RefTables).then(|| references_out(found))
            }),
            references_in: Slot::of(chosen(ReferencesIn), || {
                has(Part::RefTables).then(|| references_in(found))
            }),
            attributes: Slot::of(chosen(Attributes), || attributes(&own.attributes)),
            localization: Slot::of(chosen(Localization), || captions(&own.captions)),
            storage_table,
            storage_note: subject.and_then(|subject| subject.storage_note()),
            storage_relations: Slot::of(stored(Relations), || {
                Some(rows::relations(&storage.constraints))
            }),
            storage_attributes: Slot::of(stored(Attributes), || attributes(&storage.attributes)),
            storage_localization: Slot::of(stored(Localization), || captions(&storage.captions)),
            standing_filters: facts
                .filters
                .iter()
                .map(|sql| database.spell_condition(sql))
                .collect(),
            indexes: Slot::of(chosen(Indexes), || Some(extras.indexes.iter().map(index).collect())),
            triggers: Slot::of(chosen(Triggers), || {
                Some(extras.triggers.iter().map(trigger).collect())
            }),
            row_estimate: Slot::of(chosen(RowEstimate), || extras.row_estimate),
            codes: Slot::of(chosen(Codes), || Some(extras.codes.iter().map(codes).collect())),
            enum_values: Slot::of(chosen(EnumValues), || {
                Some(columns().filter_map(members).collect())
            }),
            generated_columns: Slot::of(chosen(GeneratedColumns), || {
                Some(columns().filter_map(generated).collect())
            }),
            source: Slot::of(chosen(Source), || extras.source_lines()),
            inferred: Slot::of(chosen(Inferred), || Some(indexed.inferred.iter().collect())),
            family: Slot::of(chosen(Family), || Some(indexed.family.iter().collect())),
            notes: notes.clone(),
        }
    }
}

impl Draft for Description<'_> {
    fn lists(&mut self) -> Vec<List<'_>> {
        let lists = [
            (Section::Columns, [self.columns.rows(), None]),
            (Section::Relations, [self.relations.rows(), self.storage_relations.rows()]),
            (Section::ReferencesOut, [self.references_out.rows(), None]),
            (Section::ReferencesIn, [self.references_in.rows(), None]),
            (Section::Attributes, [self.attributes.rows(), self.storage_attributes.rows()]),
            (Section::Localization, [self.localization.rows(), self.storage_localization.rows()]),
            (Section::Indexes, [self.indexes.rows(), None]),
            (Section::Triggers, [self.triggers.rows(), None]),
            (Section::Codes, [self.codes.rows(), None]),
            (Section::EnumValues, [self.enum_values.rows(), None]),
            (Section::GeneratedColumns, [self.generated_columns.rows(), None]),
            (Section::Source, [self.source.rows(), None]),
            (Section::Inferred, [self.inferred.rows(), None]),
            (Section::Family, [self.family.rows(), None]),
        ];
        lists
            .map(|(section, parts)| List { section, parts: parts.into_iter().flatten().collect() })
            .into()
    }

    fn notes(&mut self) -> &mut Vec<String> {
        &mut self.notes
    }

    fn text(&self) -> String {
        to_json(self)
    }
}

fn as_one_text<S: Serializer>(lines: &Slot<Vec<&str>>, serializer: S) -> Result<S::Ok, S::Error> {
    match lines {
        Slot::Filled(lines) => serializer.serialize_str(&lines.concat()),
        _ => serializer.serialize_none(),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct ReferenceRow<'a> {
    column_name: &'a str,
    referenced_table: &'a str,
    referenced_view: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
}

fn references_out<'a>(found: &'a Found<'_>) -> Vec<ReferenceRow<'a>> {
    let rows = found.facts.references_out.iter().map(|it| ReferenceRow {
        column_name: &it.declared.column,
        referenced_table: &it.declared.target_name,
        referenced_view: it.view.as_deref(),
        condition: it.condition(found.database),
    });
    rows.collect()
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct CodesRow<'a> {
    column_name: &'a str,
    codes: Vec<Row<'a, 2>>,
    is_enforced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter_text: Option<&'a str>,
}

fn codes(list: &CodeList) -> CodesRow<'_> {
    CodesRow {
        column_name: &list.column,
        codes: list
            .codes
            .iter()
            .map(|it| row! { "VALUE" => &it.value, "LABEL" => &it.label })
            .collect(),
        is_enforced: list.enforced,
        filter_text: list.condition.as_deref(),
    }
}

fn references_in<'a>(found: &'a Found<'_>) -> Vec<Row<'a, 2>> {
    let rows = found.facts.references_in.iter();
    rows.map(|it| row! { "TABLE_NAME" => &it.table, "COLUMN_NAME" => &it.column }).collect()
}

fn index(index: &Index) -> Row<'_, 6> {
    row! {
        "INDEX_NAME" => &index.name,
        "TABLE_NAME" => &index.table,
        "COLUMNS" => &index.columns,
        "IS_UNIQUE" => Some(index.unique),
        "PREDICATE" => &index.predicate,
        "DESCRIPTION" => &index.description;
        &index.extra
    }
}

fn trigger(trigger: &Trigger) -> Row<'_, 5> {
    row! {
        "TRIGGER_NAME" => &trigger.name,
        "TABLE_NAME" => &trigger.table,
        "FIRES" => &trigger.fires,
        "IS_ENABLED" => Some(trigger.enabled),
        "DESCRIPTION" => &trigger.description;
        &trigger.extra
    }
}

fn members(column: &Column) -> Option<Row<'_, 2>> {
    Some(row! { "COLUMN_NAME" => &column.name, "VALUES" => column.enum_values.as_ref()? })
}

fn generated(column: &Column) -> Option<Row<'_, 3>> {
    (column.generated.is_some() || column.identity.is_some()).then(|| {
        row! {
            "COLUMN_NAME" => &column.name,
            "EXPRESSION" => column.generated.as_ref().filter(|it| !it.is_empty()),
            "IDENTITY" => &column.identity,
        }
    })
}
