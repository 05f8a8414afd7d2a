//! What plugins may ask of the built-in tools. Nothing here reaches a plugin.

use crate::dialect::table_name;
use crate::error::excerpt;
use crate::json::Members;
use crate::model::{self, ColumnPair, Table};
use crate::query::Catalog;
use crate::toolbox::Toolbox;
use crate::tools::join_path::path::Writer;
use crate::{Arguments, Database, Tool, ToolError, index};
use ivd_discovery::joining::{Cardinality, Join};
use ivd_protocol::DATABASE_ARGUMENT;
use ivd_sql::Spelling;
use ivd_wit::guest::extensible::toolkit::{self, Guest};
use serde_json::value::{RawValue, to_raw_value};
use std::cell::Cell;
use std::marker::PhantomData;

/// The tools that a component has beside the built-in ones.
pub trait OwnTools {
    /// In the order that `tools/list` gives them.
    const TOOLS: &'static [Tool];
}

/// The export `toolkit` of a component.
pub struct Toolkit<Component>(PhantomData<Component>);

impl<Component: OwnTools> Guest for Toolkit<Component> {
    fn find_table(catalog: &Catalog, name: String) -> Result<Table, String> {
        let database = reopen(catalog)?;
        let subject = database.find(&name).map_err(ToolError::into_text)?;
        subject.map(|it| it.table).ok_or_else(|| database.no_such_table(&name))
    }

    fn quote(catalog: &Catalog, name: String) -> String {
        spelling(catalog).quote(&name).into_owned()
    }

    fn quote_table(catalog: &Catalog, table: Table) -> String {
        table_name(spelling(catalog), &table)
    }

    fn joins(catalog: &Catalog, table: u32) -> Result<Vec<toolkit::Join>, String> {
        let database = reopen(catalog)?;
        let Some(table) = database.catalog.table(table) else { return Ok(Vec::new()) };
        let table = database.subject(table).table.id;
        let index = index::open(&database).map_err(ToolError::into_text)?;
        let writer =
            Writer { database: &database, graph: &index.graph, spelling: database.spelling() };
        Ok(index
            .joins_around(table)
            .filter(|it| !it.is_doubtful)
            .filter_map(|it| seen_from(table, it, &writer))
            .collect())
    }

    fn built_in_tools() -> Vec<String> {
        Toolbox::new(Component::TOOLS).all().map(|tool| tool.name.to_owned()).collect()
    }

    fn call_built_in(catalog: &Catalog, name: String, arguments: String) -> Result<String, String> {
        crate::log_panics();
        let tool = Toolbox::new(Component::TOOLS).find(&name);
        let tool =
            tool.ok_or_else(|| format!("No built-in tool {} is offered.", excerpt(&name)))?;
        let raw = serde_json::from_str::<&RawValue>(&arguments).map_err(|error| error.to_string());
        let Members(mut members) = raw
            .and_then(|raw| Members::of(Some(raw)))
            .map_err(|why| format!("The arguments for {name} must be a JSON object: {why}."))?;
        let database = to_raw_value(&catalog.summary().database).map_err(|it| it.to_string())?;
        members.retain(|(key, _)| key != DATABASE_ARGUMENT);
        members.push((DATABASE_ARGUMENT.into(), &*database));
        tool.call(&Arguments(Members(members))).map_err(ToolError::into_text)
    }
}

/// The same snapshot, since a request sees only one of each database.
fn reopen(catalog: &Catalog) -> Result<Database, String> {
    Database::named(Some(&catalog.summary().database)).map_err(ToolError::into_text)
}

/// A plugin quotes name after name, so the last database's is kept for the instance's life.
fn spelling(catalog: &Catalog) -> Spelling {
    thread_local! {
        static LAST: Cell<Option<(String, Spelling)>> = const { Cell::new(None) };
    }
    let database = catalog.summary().database;
    let known = LAST.take().filter(|(name, _)| *name == database).map(|(_, spelling)| spelling);
    let spelling = known.or_else(|| Some(reopen(catalog).ok()?.spelling()));
    LAST.set(spelling.map(|spelling| (database, spelling)));
    spelling.unwrap_or(Spelling::ALWAYS_QUOTED)
}

fn seen_from(table: u32, join: Join, writer: &Writer<'_>) -> Option<toolkit::Join> {
    let outgoing = join.from == table;
    let pair = |(column, referenced)| ColumnPair { column, referenced: Some(referenced) };
    Some(toolkit::Join {
        other: writer.database.catalog.table(if outgoing { join.to } else { join.from })?,
        outgoing,
        condition: writer.sole_condition(&join)?,
        cardinality: match join.cardinality {
            Cardinality::ManyToOne => model::Cardinality::ManyToOne,
            Cardinality::OneToOne => model::Cardinality::OneToOne,
            Cardinality::ManyToMany => model::Cardinality::ManyToMany,
        },
        guess: join.reason.map(|reason| reason.to_string()),
        columns: join.columns.into_iter().map(pair).collect(),
        extra: Vec::new(),
    })
}
