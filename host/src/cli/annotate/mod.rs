//! `ivd-mcp annotate`

mod dictionary;

use super::sources::{NO_DATABASE, Sources};
use crate::Config;
use crate::config::database::Database;
use crate::registry::Registry;
use anyhow::{Context, Result, anyhow, bail, ensure};
use dictionary::Dictionary;
use ivd_catalog::names::same;
use ivd_databases::loader::Loader;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ivd-mcp annotate shop.db
  ivd-mcp annotate --config ivd.toml --database ERP --tables 50 --delimiter ';' --output erp.csv")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// The file to write, which must not exist
    #[arg(short, long, value_name = "FILE", default_value = "dictionary.csv")]
    output: PathBuf,
    /// Which database, where there are several
    #[arg(long, value_name = "NAME")]
    database: Option<String>,
    /// Only so many of the core tables [default: all]
    #[arg(long, value_name = "COUNT")]
    tables: Option<std::num::NonZeroUsize>,
    /// Excel wants ; where decimals are written with a comma
    #[arg(long, default_value = ",", value_parser = [",", ";"])]
    delimiter: String,
}

pub async fn run(args: Args) -> Result<()> {
    let (config, file) = (args.sources.load(None)?, args.output.display());
    ensure!(!args.output.exists(), "{file} exists, and is kept; choose another file with --output");
    let is_toml = args.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    ensure!(!is_toml, "the dictionary is a CSV file; give --output a name that ends in .csv");
    let database = Arc::new(chosen(&config, args.database.as_deref()).await?);

    let spinner = super::progress::spinner("Reading the catalog");
    let (tables, delimiter) =
        (args.tables.map_or(usize::MAX, usize::from), args.delimiter.as_bytes()[0]);
    let make = move || {
        let loaded =
            Loader::new(database).revalidate().map_err(|error| anyhow!("{}", error.text()))?;
        Dictionary::of(
            &loaded.context("the catalog could not be read")?.snapshot,
            tables,
            delimiter,
        )
    };
    let dictionary = tokio::task::spawn_blocking(make).await??;
    drop(spinner);

    super::write_new(&args.output, &dictionary.csv)
        .with_context(|| format!("cannot write {file}; choose another file with --output"))?;
    let Dictionary { tables, all_tables, guesses, .. } = dictionary;
    let path = toml::Value::from(file.to_string());
    super::print(format_args!(
        "Wrote {file} (tables: {tables} of {all_tables}; guessed references: {guesses}). Next:\n\n  \
         Fill in what you know, and put yes or no under `confirmed` beside each guess.\n  \
         Add `annotations = {path}` to the database in the config.\n  \
         Run `ivd-mcp check` with that config."
    ))
}

async fn chosen(config: &Config, name: Option<&str>) -> Result<Database> {
    let records = Registry::new(config, None).records().await;
    let all: Vec<_> = records.iter().map(|record| record.config()).collect();
    let named = all.iter().find(|it| name.map_or(all.len() == 1, |name| same(&it.name, name)));
    match named {
        Some(database) => Ok(Database::clone(database)),
        None if all.is_empty() => bail!(NO_DATABASE),
        None => {
            let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
            bail!("give --database with one of {}", names.join(", "))
        }
    }
}
