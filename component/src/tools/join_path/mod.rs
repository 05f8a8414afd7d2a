//! `ivd__join_path`: the shortest ways to connect some tables, as SQL.

mod path;

use crate::model::{Part, Table};
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, index, to_json};
use ivd_discovery::joining::{self, Plan};
use path::{Path, Writer};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__join_path",
    title: "Join tables",
    description: "Gives the FROM … JOIN … ON clause that connects tables, best first. It adds link \
        tables, and says where rows multiply or a join is a guess.",
    parameters: &[TABLES, DATABASE],
    run,
};

const TABLES: Parameter = Parameter::list("tables", "2 to 10 names. Repeat one for a self-join.")
    .required()
    .max_bytes(4_000);

const MAX_TABLES: usize = 10;
const MAX_PATHS: usize = 6;
/// MySQL joins no more than 61 tables, and SQLite 64.
const MAX_JOINS: usize = 60;

pub(super) const NEEDED: &[Part] = &[Part::Tables, Part::Columns];
pub(super) const DRAWN_ON: &[Part] =
    &[Part::Tables, Part::Columns, Part::Relations, Part::RefTables];

#[derive(Serialize)]
struct Found<'a> {
    database: &'a str,
    found: bool,
    paths: Vec<Path>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let names = arguments.list(&TABLES)?;
    if !(2..=MAX_TABLES).contains(&names.len()) {
        return Err(ToolError::InvalidArgument(format!(
            "The argument `tables` needs from 2 to {MAX_TABLES} names, and has {}. To join a table \
             to itself, name it twice.",
            names.len()
        )));
    }
    let database = Database::open(arguments)?;
    database.require(NEEDED)?;

    let mut notes = Vec::new();
    let tables = find_all(&database, &names, &mut notes)?;
    let paths = if tables.len() == names.len() {
        paths(&database, &tables, &mut notes)?
    } else {
        Vec::new()
    };
    notes.extend(database.notes(DRAWN_ON));
    Ok(to_json(&Found {
        database: &database.summary.database,
        found: !paths.is_empty(),
        paths,
        notes,
    }))
}

/// The tables that go by these names, view first. Each name that is not found gets a note.
pub(super) fn find_all(
    database: &Database,
    names: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<Table>, ToolError> {
    let mut tables = Vec::new();
    for name in names {
        match database.find(name)? {
            Some(subject) => {
                notes.extend(subject.storage_note().filter(|_| subject.named_storage));
                tables.push(subject.table);
            }
            None => notes.push(database.no_such_table(name)),
        }
    }
    Ok(tables)
}

/// Where there is none, a note says why.
fn paths(
    database: &Database,
    tables: &[Table],
    notes: &mut Vec<String>,
) -> Result<Vec<Path>, ToolError> {
    let index = index::open(database)?;
    let (mut wanted, mut repeated) = (Vec::new(), Vec::new());
    for table in tables {
        if wanted.contains(&table.id) { repeated.push(table) } else { wanted.push(table.id) }
    }
    let trees = joining::trees(&index.graph, &wanted).unwrap_or_else(|apart| {
        let apart = tables.iter().filter(|table| apart.contains(&table.id));
        let apart: Vec<&str> = apart.map(|table| table.name.as_str()).collect();
        notes.push(format!(
            "No references lead from {} to {}, and no names suggest one. Compare their columns \
             with ivd__describe_table.",
            tables[0].name,
            apart.join(" or ")
        ));
        Vec::new()
    });

    let (mut plans, mut refusal) = (Vec::new(), None);
    'trees: for tree in &trees {
        if tree.steps.len() > MAX_JOINS {
            refusal =
                Some(format!("These tables are over {MAX_JOINS} joins apart. Name nearer ones."));
            continue;
        }
        let mut plan = Plan::new(&index, wanted[0], tree);
        for table in &repeated {
            if !plan.repeat(&index, table.id) {
                refusal =
                    Some(format!("No reference joins {} a second time. Name it once.", table.name));
                continue 'trees;
            }
        }
        plans.push(plan);
    }
    notes.extend(refusal.filter(|_| plans.is_empty()));

    let writer =
        Writer { database, graph: &index.graph, spelling: database.spelling(), wanted: &wanted };
    let all = plans.iter().flat_map(|plan| [plan.clone()].into_iter().chain(plan.variants()));
    Ok(all.take(MAX_PATHS).filter_map(|plan| writer.path(&plan)).collect())
}
