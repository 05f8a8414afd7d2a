//! `ivd__describe_object`: a routine, a trigger, an index, an enum, or the source of a view.

mod entry;

use crate::database::find_column;
use crate::meaning::spell_codes;
use crate::model::{Column, Part, Table};
use crate::query::Hit;
use crate::rows::MAX_RESULT_BYTES;
use crate::{Arguments, DATABASE, Database, Parameter, STORAGE_PREFIX, Tool, ToolError};
use crate::{endpoint, to_json, typed_name};
use entry::Entry;
use ivd_catalog::model::COLUMN;
use ivd_catalog::names::same;
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__describe_object",
    title: "Describe an object",
    description: "Describes a procedure or function with its parameters, a trigger, an index, or \
        an enum with its values. Gives source text, a view's too, if the operator allows it.",
    parameters: &[NAME, OFFSET, DATABASE],
    run,
};

const NAME: Parameter = Parameter::text("name", "The object's name.").required();
const OFFSET: Parameter =
    Parameter::integer("offset", "Source characters to skip.", 0..=u32::MAX, 0);

/// PostgreSQL's tables may each have a trigger of one name.
const MAX_OBJECTS: usize = 50;

/// Whole names come first in a search, so these hold every object of the name.
const MAX_HITS: u32 = 200;

/// Leaves room for the rest, and for the escapes of line ends and quotes.
const MAX_SOURCE_BYTES: usize = MAX_RESULT_BYTES * 2 / 3;

#[derive(Serialize)]
struct Description<'a> {
    database: &'a str,
    name: &'a str,
    found: bool,
    objects: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let typed = arguments.required_text(&NAME)?;
    let offset = arguments.integer(&OFFSET)? as usize;
    let database = Database::open(arguments)?;

    let objects = typed_name::find(&typed, |name| database.catalog.objects(name));
    let table = match database.find(&typed) {
        Err(_) if !objects.is_empty() => None,
        found => found?.map(|subject| subject.table),
    };
    let view_source = table.as_ref().and_then(|table| database.catalog.view_source(table.id));
    let is_unknown = objects.is_empty() && table.is_none();
    let column = if is_unknown { named_column(&database, &typed)? } else { None };
    let search = || database.search_names(&typed_name::plain(&typed), None, MAX_HITS);
    let hits = if is_unknown && column.is_none() { search() } else { Vec::new() };
    let codes =
        column.as_ref().map(|(table, column)| codes(&database, table, column)).unwrap_or_default();

    let mut entries: Vec<_> = objects.iter().take(MAX_OBJECTS).map(Entry::object).collect();
    entries.extend(table.as_ref().map(|it| Entry::table(it, view_source.as_deref())));
    entries.extend(column.as_ref().map(|(table, column)| Entry::column(table, column, &codes)));
    // `IVD$OBJECTS` may list what the engine's own catalog does not.
    let is_named = |hit: &&Hit| hit.kind != COLUMN && same(&hit.name, &typed_name::plain(&typed));
    entries.extend(hits.iter().filter(is_named).map(Entry::listed));

    let mut notes = Vec::new();
    if entries.is_empty() {
        notes.push(no_such_object(&typed, &hits));
    }
    if objects.len() > MAX_OBJECTS {
        notes.push(format!(
            "These are {MAX_OBJECTS} of {} objects of this name. ivd__describe_table gives a \
             table's own with the sections indexes and triggers.",
            objects.len()
        ));
    }
    if let Some(table) = &table {
        let filters = database.catalog.standing_filters(table.id, Some(STORAGE_PREFIX));
        notes.extend(database.filter_note(table, &filters));
        notes.push(format!("ivd__describe_table gives the columns of {}.", table.name));
    }
    notes.extend(source_note(&mut entries, offset));
    notes.extend(database.notes(&[Part::Objects]));
    let (database, found) = (&database.summary.database, !entries.is_empty());
    Ok(to_json(&Description { database, name: &typed, found, objects: entries, notes }))
}

/// `TABLE.COLUMN`, since MySQL's enums have no name of their own.
fn named_column(database: &Database, typed: &str) -> Result<Option<(Table, Column)>, ToolError> {
    let Some((table, column)) = typed_name::split_last(typed) else { return Ok(None) };
    let Some(subject) = database.find(table)? else { return Ok(None) };
    let columns = database.catalog.columns(subject.table.id);
    Ok(find_column(&columns, column)?.map(|column| (subject.table, column.clone())))
}

/// Those that say more than an enum's members do.
fn codes(database: &Database, table: &Table, column: &Column) -> Vec<String> {
    let mut lists = database.catalog.codes(table.id, Some(STORAGE_PREFIX));
    lists.retain(|list| {
        let has_labels = list.codes.iter().any(|code| code.label.is_some());
        list.column == column.name && (has_labels || column.enum_values.is_none())
    });
    lists.iter().map(spell_codes).collect()
}

fn no_such_object(typed: &str, hits: &[Hit]) -> String {
    let near = hits.iter().filter(|hit| hit.kind != COLUMN).take(5);
    let near = match near.map(|hit| hit.name.as_str()).collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        names => format!(" Names that hold it: {}.", names.join(", ")),
    };
    format!(
        "There is no object {typed}.{near} ivd__search_objects finds one by a part of its name."
    )
}

/// Cuts the sources to one page, and says what is not shown.
fn source_note(entries: &mut [Entry<'_>], offset: usize) -> Option<String> {
    if entries.iter().any(|entry| entry.can_have_source) && !endpoint::shows_source() {
        return Some(SOURCE_IS_HIDDEN.to_owned());
    }
    let mut sources: Vec<_> = entries.iter_mut().filter_map(|it| it.source.as_mut()).collect();
    let share = MAX_SOURCE_BYTES / sources.len().max(1);
    for source in &mut sources {
        **source = source.char_indices().nth(offset).map_or("", |(at, _)| &source[at..]);
    }
    // One offset serves all, so all are cut after as many characters.
    let fitting = |source: &str| {
        let head = &source[..source.floor_char_boundary(share)];
        let lines = head.rfind('\n').map_or(head, |end| &head[..=end]);
        (source.len() > share).then(|| lines.chars().count())
    };
    let shown = sources.iter().filter_map(|source| fitting(source)).min()?;
    for source in &mut sources {
        **source = source.char_indices().nth(shown).map_or(**source, |(at, _)| &source[..at]);
    }
    Some(format!("SOURCE is cut. Call again with offset {} for the rest.", offset + shown))
}

/// Why a result has no source text.
pub(crate) const SOURCE_IS_HIDDEN: &str =
    "This endpoint shows no source text. Its operator can set show_source = true.";
