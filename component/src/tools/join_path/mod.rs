//! `ivd__join_path`: the shortest ways to connect some tables, as SQL.

mod obstacles;
pub(crate) mod path;

use crate::model::{Part, Table};
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, index, to_json};
use ivd_catalog::families::Families;
use ivd_discovery::joining::copy_in;
use ivd_discovery::variant_named;
use path::{Candidate, Path, Writer};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__join_path",
    title: "Join tables",
    description: "Gives the FROM … JOIN … ON clause that connects tables, best first, and marks \
        guesses and rows that multiply.",
    parameters: &[TABLES, VARIANT, DATABASE],
    run,
};

const TABLES: Parameter = Parameter::list("tables", "2 to 10 names. Repeat one for a self-join.")
    .required()
    .max_bytes(4_000);
const VARIANT: Parameter = Parameter::text("variant", "");

const MAX_TABLES: usize = 10;
const MAX_PATHS: usize = 6;

pub(super) const NEEDED: &[Part] = &[Part::Tables, Part::Columns];
pub(super) const DRAWN_ON: &[Part] =
    &[Part::Tables, Part::Columns, Part::Relations, Part::RefTables];

#[derive(Default, Serialize)]
struct Found<'a> {
    database: &'a str,
    found: bool,
    paths: Vec<Path>,
    /// The named tables that the paths lack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreached: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate>,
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

    let mut found = Found { database: &database.summary.database, ..Found::default() };
    let tables = find_all(&database, &names, &mut found.notes)?;
    if tables.len() == names.len() {
        connect(&database, &tables, arguments.text(&VARIANT)?.as_deref(), &mut found)?;
    }
    found.notes.extend(database.notes(DRAWN_ON));
    Ok(to_json(&found))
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

fn connect(
    database: &Database,
    tables: &[Table],
    variant: Option<&str>,
    found: &mut Found<'_>,
) -> Result<(), ToolError> {
    let index = index::open(database)?;
    let families = index.families();
    let refusal = |name| index::unknown_variant(name, &variant_names(&families));
    let variant = variant.map(|name| variant_named(&families, name).ok_or_else(|| refusal(name)));
    let variant = variant.transpose()?;
    let copy = |table: &Table| match &variant {
        None => Ok(table.id),
        Some(variant) => copy_in(&families, table.id, variant).ok_or_else(|| {
            ToolError::InvalidArgument(format!(
                "The variant {variant} has no copy of {}. Leave out that table, or `variant`.",
                table.name
            ))
        }),
    };
    let named: Vec<u32> = tables.iter().map(copy).collect::<Result<_, _>>()?;
    let connection = index.joins(&named).connect(&named, &families, variant.as_ref());

    let writer = Writer { database, graph: &index.graph, spelling: database.spelling() };
    let plans = connection.plans.iter();
    let plans = plans.flat_map(|plan| [plan.clone()].into_iter().chain(plan.alternatives()));
    found.paths = plans.take(MAX_PATHS).filter_map(|plan| writer.path(&plan)).collect();
    found.found = connection.obstacles.is_empty() && !found.paths.is_empty();
    found.candidates = connection.candidates.iter().filter_map(|it| writer.candidate(it)).collect();
    obstacles::explain(database, named[0], &connection, &mut found.unreached, &mut found.notes);
    Ok(())
}

fn variant_names(families: &Families) -> Vec<String> {
    families.variants().iter().map(|(variant, _)| variant.to_string()).collect()
}
