//! `ivd__check_sql`: checks SQL against the catalog, and runs nothing.

mod schema;

use crate::model::Part;
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, to_json};
use ivd_sql::{Analysis, Plan, Problem};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__check_sql",
    title: "Check SQL",
    description: "Checks SQL as the engine would, without running it: names, syntax, functions, \
        types and grouping, and what runs but gives a wrong answer. Call it on every query that \
        you write. SEVERITY is error, warning or unchecked.",
    parameters: &[SQL, DATABASE],
    run,
};

/// Each byte can be a token, and a token takes some 70 bytes of the guest's memory.
const MAX_BYTES: usize = 200_000;

/// `*` on a wide table would otherwise bury the problems.
const MAX_COLUMNS: usize = 100;

const SQL: Parameter = Parameter::text("sql", "A SELECT, INSERT, UPDATE, DELETE or MERGE.")
    .required()
    .max_bytes(MAX_BYTES);

#[derive(Serialize)]
struct Report<'a> {
    database: &'a str,
    ok: bool,
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    columns: Vec<OutputColumn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct OutputColumn<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    column_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_type: Option<&'a str>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let sql = arguments.required_text(&SQL)?;
    let database = Database::open(arguments)?;
    database.require(&[Part::Tables, Part::Columns])?;

    let Analysis { plans, problems } = ivd_sql::check(&sql, database.dialect().as_ref(), &database);
    let ok = !problems.has_error();
    let mut notes = database.notes(&[Part::Tables, Part::Columns]);
    notes.extend(problems.notes());
    let mut columns = plans.last().filter(|_| ok).map(output_columns).unwrap_or_default();
    if columns.len() > MAX_COLUMNS {
        notes.push(format!(
            "The query has {} columns. The first {MAX_COLUMNS} are listed.",
            columns.len()
        ));
        columns.truncate(MAX_COLUMNS);
    }
    let database = &database.summary.database;
    Ok(to_json(&Report { database, ok, problems: problems.sorted(), columns, notes }))
}

/// None where some are not known.
fn output_columns(plan: &Plan) -> Vec<OutputColumn<'_>> {
    let outputs =
        plan.queries.first().filter(|it| !it.is_open).into_iter().flat_map(|it| &it.outputs);
    let shown = outputs.filter(|it| !it.is_secret);
    shown
        .map(|it| OutputColumn {
            column_name: &it.name,
            data_type: it.data_type.spelled.as_deref(),
        })
        .collect()
}
