//! `ivd__diagram`: some tables and their neighbours, as a Mermaid ER diagram.

mod mermaid;

use super::join_path::{DRAWN_ON, NEEDED, find_all};
use crate::model::{Column, Table};
use crate::{
    Arguments, DATABASE, Database, Parameter, STORAGE_PREFIX, Tool, ToolError, index, to_json,
};
use ivd_discovery::joining::{Join, Joins, Role, around};
use mermaid::Diagram;
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__diagram",
    title: "Draw tables",
    description: "Draws tables and their neighbours as a Mermaid ER diagram.",
    parameters: &[TABLES, DEPTH, DATABASE],
    run,
};

const TABLES: Parameter = Parameter::list("tables", "Table names.").required().max_bytes(4_000);
const DEPTH: Parameter = Parameter::integer("depth", "", 0..=3, 1);

const MAX_TABLES: usize = 25;
/// Of a table that was named. Its neighbours show only their keys.
const MAX_COLUMNS: usize = 30;
const MAX_KEY_COLUMNS: usize = 8;
const MAX_RELATIONSHIPS: usize = 80;
/// Mermaid refuses to draw over 50,000 characters.
const MAX_BYTES: usize = 40_000;

#[derive(Serialize)]
struct Drawn<'a> {
    database: &'a str,
    found: bool,
    tables: Vec<&'a str>,
    mermaid: Option<String>,
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let (names, depth) = (arguments.list(&TABLES)?, arguments.integer(&DEPTH)?);
    if names.len() > MAX_TABLES {
        return Err(ToolError::InvalidArgument(format!(
            "The argument `tables` has {} names. Give at most {MAX_TABLES}.",
            names.len()
        )));
    }
    let database = Database::open(arguments)?;
    database.require(NEEDED)?;

    let mut notes = Vec::new();
    let named: Vec<u32> = find_all(&database, &names, &mut notes)?.iter().map(|it| it.id).collect();
    let index = index::open(&database)?;
    let ids = around(&index.graph, &index.families(), &named, depth);
    let tables: Vec<Table> =
        ids.iter().take(MAX_TABLES).filter_map(|id| database.catalog.table(*id)).collect();
    let (mermaid, mut cuts) = draw(&database, &index.joins(&named), &tables, &named);
    if ids.len() > MAX_TABLES {
        cuts.push(format!("Only the nearest {MAX_TABLES} of {} tables are drawn. Lower `depth`, or name those that matter.", ids.len()));
    }
    let truncated = !cuts.is_empty();
    notes.extend(cuts.into_iter().chain(database.notes(DRAWN_ON)));
    Ok(to_json(&Drawn {
        database: &database.summary.database,
        found: named.len() == names.len(),
        tables: tables.iter().map(|table| table.name.as_str()).collect(),
        mermaid: (!tables.is_empty()).then_some(mermaid),
        truncated,
        notes,
    }))
}

/// The diagram, and a sentence on each thing that was left out of it.
fn draw(
    database: &Database,
    all: &Joins<'_>,
    tables: &[Table],
    named: &[u32],
) -> (String, Vec<String>) {
    let (mut diagram, mut cuts) = (Diagram::new(), Vec::new());
    let (mut relationships, mut cut_tables) = (Vec::new(), Vec::new());
    for table in tables {
        let joins = all.of(table.id);
        let columns = database.catalog.columns(table.id);
        let mut shown = with_keys(database, table, &columns, &joins);
        let is_named = named.contains(&table.id);
        shown.retain(|(_, keys)| is_named || !keys.is_empty());
        let room = match is_named {
            _ if diagram.0.len() > MAX_BYTES / 2 => 0,
            true => MAX_COLUMNS,
            false => MAX_KEY_COLUMNS,
        };
        if shown.len() > room {
            shown.sort_by_key(|(_, keys)| keys.is_empty());
            shown.truncate(room);
            cut_tables.push(table.name.as_str());
        }
        diagram.entity(&table.name, &shown);
        let target = |join: Join| Some((table, tables.iter().find(|it| it.id == join.to)?, join));
        relationships.extend(joins.into_iter().filter_map(target));
    }
    if !cut_tables.is_empty() {
        cuts.push(format!(
            "Some columns of {} are left out. ivd__describe_table has them.",
            cut_tables.join(", ")
        ));
    }
    relationships.sort_by_key(|(from, to, join)| {
        (!named.contains(&from.id) && !named.contains(&to.id), join.role == Role::Audit)
    });
    for (drawn, (from, to, join)) in relationships.iter().enumerate() {
        if drawn == MAX_RELATIONSHIPS || diagram.0.len() > MAX_BYTES {
            cuts.push(format!(
                "Only {drawn} of {} references are drawn. Name fewer tables.",
                relationships.len()
            ));
            break;
        }
        diagram.relationship(&from.name, &to.name, join);
    }
    (diagram.0, cuts)
}

fn with_keys<'a>(
    database: &Database,
    table: &Table,
    columns: &'a [Column],
    joins: &[Join],
) -> Vec<(&'a Column, Vec<&'static str>)> {
    let keys = database.catalog.unique_keys(table.id, Some(STORAGE_PREFIX));
    let primary = keys.iter().find(|key| key.primary);
    let keys = |column: &Column| {
        let is_primary = primary.is_some_and(|key| key.columns.contains(&column.name));
        let refers =
            joins.iter().flat_map(|join| &join.columns).any(|(own, _)| *own == column.name);
        is_primary.then_some("PK").into_iter().chain(refers.then_some("FK")).collect()
    };
    columns.iter().map(|column| (column, keys(column))).collect()
}
