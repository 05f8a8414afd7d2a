//! `cargo xtask beaver`: real databases, with their users' queries (Chen et al., 2024).

use super::TOP;
use super::download::{read, read_list};
use super::measure::{self, Case, Contest};
use super::merged::{Layout, Merged};
use super::schema::{Column, Schema, Table};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The repository, with the commit that the figures are for.
const BEAVER: &str = "peterbaile/beaver/3cd10d436f20d947eb3284a4ec96aeca9becde75";
/// It stands between a database's name and its table's.
const SEPARATOR: &str = "#sep#";
const WAREHOUSE: &str = "dw";

#[derive(clap::Args)]
pub struct Options {
    /// A checkout of github.com/peterbaile/beaver. Without it, the files are downloaded.
    #[arg(long, value_name = "FOLDER")]
    beaver: Option<PathBuf>,
    #[command(flatten)]
    measure: measure::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let checkout = options.beaver.as_deref();
    let schemas = schemas(&read(checkout, BEAVER, "dev_tables.json")?);
    let schemas = schemas.context("dev_tables.json is not BEAVER's")?;
    let (warehouse, others): (Vec<_>, Vec<_>) =
        schemas.into_iter().partition(|it| it.name == WAREHOUSE);
    let contest = Contest::start(&options.measure)?;
    for (label, catalog, file) in [
        ("A warehouse", Merged::new(&warehouse, Layout::Numbered), "dev_dw.json"),
        ("Five applications", Merged::new(&others, Layout::Prefixed), "dev_nw.json"),
    ] {
        let rows = read_list(checkout, BEAVER, file)?;
        let case = |row| case(row, &catalog).with_context(|| format!("no question: {row}"));
        let mut cases: Vec<Case> = rows.iter().map(case).collect::<Result<_>>()?;
        cases.retain(|case| case.tables.len() <= TOP);
        let labels = [label, &cases.len().to_string()];
        contest.print_row(labels, &contest.serve(&catalog)?, &catalog, &cases)?;
    }
    Ok(())
}

fn case(row: &Value, catalog: &Merged) -> Option<Case> {
    let place = |name: &Value| {
        let (schema, table) = name.as_str()?.split_once(SEPARATOR)?;
        catalog.place(schema, table)
    };
    let tables = row["gold_tables"].as_array()?.iter().map(place).collect::<Option<_>>()?;
    Some(Case { question: row["question"].as_str()?.to_owned(), tables })
}

fn schemas(rows: &Value) -> Option<Vec<Schema>> {
    let mut schemas = BTreeMap::<&str, Vec<Table>>::new();
    for row in rows.as_object()?.values() {
        schemas.entry(row["db_id"].as_str()?).or_default().push(table(row)?);
    }
    Some(
        schemas
            .into_iter()
            .map(|(name, tables)| Schema { name: name.to_owned(), tables })
            .collect(),
    )
}

/// The warehouse's tables list no keys.
fn table(row: &Value) -> Option<Table> {
    let list = |key: &str| row[key].as_array().into_iter().flatten();
    let reference = |key: &Value| {
        let (_, table) = key["referenced_table_name"].as_str()?.split_once(SEPARATOR)?;
        Some((table.to_owned(), key["referenced_column_name"].as_str()?.to_owned()))
    };
    let column = |(name, data_type): (&Value, &Value)| {
        let keys = list("foreign_key").filter(|key| key["column_name"] == *name);
        Some(Column {
            name: name.as_str()?.to_owned(),
            data_type: data_type.as_str()?.split([' ', '(']).next()?.to_owned(),
            is_key: list("primary_key").any(|key| key == name),
            references: keys.map(reference).collect::<Option<_>>()?,
        })
    };
    let columns = list("column_names_original").zip(list("column_types")).map(column);
    let name = row["table_name_original"].as_str()?.to_owned();
    Some(Table { name, columns: columns.collect::<Option<_>>()? })
}
