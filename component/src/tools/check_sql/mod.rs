//! `ivd__check_sql`: resolves the names in SQL against the catalog, and runs nothing.

mod schema;

use crate::model::Part;
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, to_json};
use ivd_sql::Problem;
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__check_sql",
    title: "Check SQL",
    description: "Checks SQL against the catalog without running it: unknown or ambiguous \
        names, with the nearest ones, and joins that contradict the keys. Call it on every \
        query that you write. SEVERITY is error, warning or unchecked.",
    parameters: &[SQL, DATABASE],
    run,
};

/// Each byte can be a token, and a token takes some 70 bytes of the guest's memory.
const MAX_BYTES: usize = 200_000;

const SQL: Parameter = Parameter::text("sql", "A SELECT, INSERT, UPDATE, DELETE or MERGE.")
    .required()
    .max_bytes(MAX_BYTES);

#[derive(Serialize)]
struct Report<'a> {
    database: &'a str,
    ok: bool,
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let sql = arguments.required_text(&SQL)?;
    let database = Database::open(arguments)?;
    database.require(&[Part::Tables, Part::Columns])?;

    let problems = ivd_sql::check(&sql, database.dialect().as_ref(), &database);
    let mut notes = database.notes(&[Part::Tables, Part::Columns]);
    notes.extend(problems.overflow_note());
    Ok(to_json(&Report {
        database: &database.summary.database,
        ok: !problems.has_error(),
        problems: problems.sorted(),
        notes,
    }))
}
