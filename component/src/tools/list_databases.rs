//! `ivd__list_databases`: the records of the registry, and how they are doing.

use crate::query::{self, Error};
use crate::{Arguments, DATABASE, Database, Tool, ToolError, to_json};
use ivd_catalog::names::position;
use ivd_protocol::{NOT_LOADED, NOT_TRIED};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__list_databases",
    title: "List the databases",
    description: "Lists the databases: engine, whether each connects, and once loaded its SQL dialect and size.",
    parameters: &[],
    run,
};

const HOW_TO_LOAD: &str = "A database with `loaded: false` is not loaded yet. Any call that names it \
                           in `database` loads it, and this tool then gives its dialect and size.";

#[derive(Serialize)]
struct Listing<'a> {
    databases: Vec<Record<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<[&'a str; 1]>,
}

#[derive(Serialize)]
struct Record<'a> {
    name: &'a str,
    engine: &'a str,
    /// Null where it has not been tried.
    connects: Option<bool>,
    /// Only where it is false, and no error is the cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    loaded: Option<bool>,
    #[serde(flatten)]
    catalog: Option<Facts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct Facts<'a> {
    dialect: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<&'a str>,
    tables: u32,
    columns: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale_seconds: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    // Every `ivd__*` tool takes it, although here it is not worth its place in the schema.
    let wanted = arguments.text(&DATABASE)?;
    let mut records = query::survey();
    if let Some(name) = &wanted {
        let at = position(records.iter().map(|record| record.name.as_str()), name.trim());
        records = at.map(|at| records.swap_remove(at)).into_iter().collect();
        for record in records.iter_mut().filter(|record| awaits_load(record)) {
            record.state = query::Catalog::open(Some(&record.name)).map(|it| it.summary());
        }
    }
    if records.is_empty() {
        // For the error that every other tool gives.
        Database::named(wanted.as_deref())?;
    }
    let notes = records.iter().any(awaits_load).then_some([HOW_TO_LOAD]);
    Ok(to_json(&Listing { databases: records.iter().map(record).collect(), notes }))
}

fn awaits_load(record: &query::Database) -> bool {
    matches!(&record.state, Err(Error::QueryFailed(why)) if why == NOT_LOADED || why == NOT_TRIED)
}

fn record(record: &query::Database) -> Record<'_> {
    let summary = record.state.as_ref().ok();
    Record {
        name: &record.name,
        engine: summary.map_or(&record.engine, |summary| &summary.engine),
        connects: match &record.state {
            Err(Error::QueryFailed(why)) if why == NOT_TRIED => None,
            state => Some(matches!(state, Ok(_) | Err(Error::QueryFailed(_)))),
        },
        loaded: awaits_load(record).then_some(false),
        catalog: summary.map(|summary| Facts {
            dialect: &summary.dialect,
            version: summary.version.as_deref(),
            tables: summary.table_count,
            columns: summary.column_count,
            stale_seconds: summary.stale_seconds,
            notes: summary
                .gaps
                .iter()
                .map(|gap| format!("{} {}.", gap.source, gap.reason))
                .collect(),
        }),
        error: match &record.state {
            _ if awaits_load(record) => None,
            Err(Error::Unreachable(why) | Error::QueryFailed(why)) => Some(why),
            _ => None,
        },
    }
}
