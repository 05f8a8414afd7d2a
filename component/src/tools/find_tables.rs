//! `ivd__find_tables`: the tables that a question is about.

use super::list_tables::Heading;
use crate::model::{Part, Table};
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, index, to_json};
use ivd_discovery::{MAX_WORDS, Question, Ranked};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__find_tables",
    title: "Find tables",
    description: "Start here. Ranks the tables that a question needs, link tables too, with \
        their columns.",
    parameters: &[QUESTION, LIMIT, DATABASE],
    run,
};

const QUESTION: Parameter =
    Parameter::text("question", "In plain English or Turkish.").required().max_bytes(2_000);
const LIMIT: Parameter = Parameter::integer("limit", "", 1..=50, 10);

const NEEDED: &[Part] = &[Part::Tables, Part::Columns];
const OPTIONAL: &[Part] = &[Part::Relations, Part::RefTables, Part::Attributes, Part::Localization];

const MAX_MATCHED_COLUMNS: usize = 8;
/// The best tables show their other columns too, which often saves a call to describe each.
const TABLES_IN_FULL: usize = 5;
const MAX_OTHER_COLUMNS: usize = 24;
const MAX_NEIGHBOURS: usize = 5;

#[derive(Serialize)]
struct Found<'a> {
    database: &'a str,
    question: &'a str,
    tables: Vec<Row<'a>>,
    dialect: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Row<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    /// Of 100, which is the first table's.
    score: u32,
    matched_columns: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_columns: Vec<String>,
    /// How many columns are in neither list.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_columns: Option<usize>,
    /// The tables of this result that it refers to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<&'a str>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let text = arguments.required_text(&QUESTION)?;
    let limit = arguments.integer(&LIMIT)?;
    let database = Database::open(arguments)?;
    database.require(NEEDED)?;

    let (index, question) = (index::open(&database)?, Question::read(&text));
    let ranked = index.rank(&question, limit as usize).into_iter();
    let found: Vec<(Table, Ranked)> =
        ranked.filter_map(|it| Some((database.catalog.table(it.table)?, it))).collect();

    let mut notes = database.notes(&[NEEDED, OPTIONAL].concat());
    if question.is_cut {
        notes.push(format!("Only the first {MAX_WORDS} words that carry meaning were used."));
    }
    if found.is_empty() {
        notes.push(
            "No table has a word of this question. Name the things that it is about, in other \
             words, or see ivd__list_tables."
                .to_owned(),
        );
    }
    let row = |at: usize| {
        let (table, ranked) = &found[at];
        let is_referred = |other: &&Table| {
            index
                .graph
                .edges(table.id)
                .any(|edge| edge.other == other.id && edge.is_outgoing && !edge.is_guess)
        };
        let referred = found.iter().map(|(other, _)| other).filter(is_referred);
        let columns = database.catalog.columns(table.id);
        let matched = &ranked.columns[..ranked.columns.len().min(MAX_MATCHED_COLUMNS)];
        let room = if at < TABLES_IN_FULL { MAX_OTHER_COLUMNS } else { 0 };
        let others: Vec<usize> =
            (0..columns.len()).filter(|at| !matched.contains(at)).take(room).collect();
        let names = |places: &[usize]| {
            places.iter().filter_map(|at| Some(columns.get(*at)?.name.clone())).collect()
        };
        Row {
            heading: Heading::of(&database, table),
            score: (100.0 * ranked.score / found[0].1.score).ceil().min(100.0) as u32,
            matched_columns: names(matched),
            other_columns: names(&others),
            more_columns: columns
                .len()
                .checked_sub(matched.len() + others.len())
                .filter(|more| *more > 0),
            references: referred.take(MAX_NEIGHBOURS).map(|other| other.name.as_str()).collect(),
        }
    };
    let (summary, tables) = (&database.summary, (0..found.len()).map(row).collect());
    Ok(to_json(&Found {
        database: &summary.database,
        question: &text,
        tables,
        dialect: &summary.dialect,
        notes,
    }))
}
