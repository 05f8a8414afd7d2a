//! The public sets of queries. None is a part of this project.

use super::script::{pattern, statements};
use super::{Engine, Options, Workload};
use anyhow::{Context, Result};
use ivd_testbed::{install, process};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each repository, with the commit that the figures are for.
const PREDICTIONS: &str = "bird-bench/mini_dev/4d970a9a97b172101840c661d74cc5a5e1c6ffa4";
const BIRD_SCHEMAS: &str =
    "HKUSTDial/NL2SQL-Bugs-Benchmark/9cb75ddbf3f64120cdc254df6048601e85b039ee";
const TPC_DS: &str = "cwida/tpcds-result-reproduction/61ba82e7f6868760dcfbfa4347fe06cfd67a798f";
const JOIN_ORDER: &str = "gregrahn/join-order-benchmark/a39603662e023e449cb2121997a5034df9e02ebf";
const REGRESSION: &str = "pganalyze/libpg_query/680f5ee67c6fdae497c8d1edfadd02b9b8eac74f";

const BIRD_DATABASES: &str = "california_schools codebase_community debit_card_specializing \
    european_football_2 superhero toxicology";

/// The regression tests whose objects the others use.
const REGRESSION_SETUP: &str = "test_setup date time timetz timestamp timestamptz interval box \
    circle line lseg path polygon create_aggregate create_operator";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Set {
    BirdPostgresql,
    BirdMysql,
    BirdSqlite,
    TpcDs,
    JoinOrder,
    Regression,
    Spider,
}

impl Set {
    pub fn title(self) -> &'static str {
        match self {
            Self::BirdPostgresql => "Models' queries, PostgreSQL",
            Self::BirdMysql => "Models' queries, MySQL",
            Self::BirdSqlite => "Models' queries, SQLite",
            Self::TpcDs => "TPC-DS",
            Self::JoinOrder => "Join Order Benchmark",
            Self::Regression => "PostgreSQL's regression suite",
            Self::Spider => "Spider",
        }
    }

    pub(super) fn workloads(self, options: &Options) -> Result<Vec<Workload>> {
        let checkout = |repository| checkout(options, repository);
        match self {
            Self::BirdPostgresql => bird(options, Engine::Postgres, "_postgresql"),
            Self::BirdMysql => bird(options, Engine::MySql, "_mysql"),
            Self::BirdSqlite => bird(options, Engine::Sqlite, "_sqlite"),
            Self::TpcDs => {
                let root = checkout(TPC_DS)?;
                scripts(&root.join("tools/tpcds.sql"), &root.join("query_qualification"))
            }
            Self::JoinOrder => folder(&checkout(JOIN_ORDER)?),
            Self::Regression => {
                regression(&checkout(REGRESSION)?.join("test/sql/postgres_regress"))
            }
            Self::Spider => spider(options),
        }
    }
}

fn checkout(options: &Options, repository: &str) -> Result<PathBuf> {
    let (path, commit) = repository.rsplit_once('/').context("no commit")?;
    let name = path.rsplit('/').next().unwrap_or(path);
    if let Some(checkouts) = &options.checkouts {
        return Ok(checkouts.join(name));
    }
    let url = format!("https://github.com/{path}/archive/{commit}.tar.gz");
    install::once(name, &url, |folder| {
        fs::create_dir_all(folder)?;
        let unpack =
            "curl --fail --silent --show-error --location $0 | tar xz --strip-components=1";
        process::output(Command::new("sh").args(["-c", unpack, &url]).current_dir(folder))
            .context("give checkouts with --checkouts instead")?;
        Ok(())
    })
}

fn files(folder: &Path, part: &str) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = entries.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|it| it.file_name().is_some_and(|it| it.to_string_lossy().contains(part)));
    Ok(files)
}

/// The queries among some statements, those of views too.
fn queries(statements: &[String]) -> Vec<String> {
    let query = pattern(
        r"(?is)^(?:create\s+(?:or replace\s+)?view\s.*?\bas\b)?([(\s]*(?:select|with|values|table)\b.*)",
    );
    statements.iter().filter_map(|it| Some(query.captures(it)?[1].to_owned())).collect()
}

fn scripts(schema: &Path, folder: &Path) -> Result<Vec<Workload>> {
    let others = files(folder, ".sql")?.into_iter().filter(|it| it != schema);
    let others = others.map(|it| statements(&it)).collect::<Result<Vec<_>>>()?;
    let annotations = fs::canonicalize(folder.join("annotations.csv")).ok();
    let (schema, queries) = (statements(schema)?, queries(&others.concat()));
    Ok(vec![Workload { engine: Engine::Postgres, schema, annotations, queries }])
}

pub(super) fn folder(folder: &Path) -> Result<Vec<Workload>> {
    scripts(&folder.join("schema.sql"), folder)
}

/// Each test's queries are prepared on all that it creates, since nothing is dropped.
fn regression(folder: &Path) -> Result<Vec<Workload>> {
    let temporary = pattern(r"(?i)^(create\s+(?:or replace\s+)?)temp(?:orary)?\s");
    let creates = pattern(
        r"(?i)^(create\s+(or replace\s+)?(unlogged |unique |materialized |recursive )?(table|view|type|domain|function|aggregate|operator|sequence|schema|cast|collation|index)|alter\s+table\s+\S+\s+(add|attach))\s",
    );
    let schema = |all: &[String]| {
        let lasting = all.iter().map(|it| temporary.replace(it, "$1").into_owned());
        lasting.filter(|it| creates.is_match(it)).collect::<Vec<_>>()
    };
    let setup = REGRESSION_SETUP.split(' ').map(|it| statements(&folder.join(format!("{it}.sql"))));
    let setup = schema(&setup.collect::<Result<Vec<_>>>()?.concat());
    let workload = |file: PathBuf| {
        let all = statements(&file)?;
        let schema = [setup.clone(), schema(&all)].concat();
        let others: Vec<_> = all.into_iter().filter(|it| !creates.is_match(it)).collect();
        Ok(Workload {
            engine: Engine::Postgres,
            schema,
            annotations: None,
            queries: queries(&others),
        })
    };
    files(folder, ".sql")?.into_iter().map(workload).collect()
}

fn json(file: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(
        &fs::read(file).with_context(|| format!("cannot read {}", file.display()))?,
    )?)
}

fn bird(options: &Options, engine: Engine, suffix: &str) -> Result<Vec<Workload>> {
    let schemas = json(&checkout(options, BIRD_SCHEMAS)?.join("prompts/schema_dev.json"))?;
    let files =
        files(&checkout(options, PREDICTIONS)?.join("llm/exp_result/sql_output_kg"), suffix)?;
    let files = files.iter().map(|it| json(it)).collect::<Result<Vec<_>>>()?;
    let members = |it: &Value| {
        it.as_object().into_iter().flat_map(|it| it.values().cloned()).collect::<Vec<_>>()
    };
    let predictions: Vec<_> = files.iter().flat_map(members).collect();
    let workload = |name: &str| {
        let end = format!("\t----- bird -----\t{name}");
        let own = predictions.iter().filter_map(|it| it.as_str()?.strip_suffix(&end));
        let queries =
            own.map(|it| it.trim().trim_end_matches(';').to_owned()).filter(|it| !it.is_empty());
        let schema = members(&schemas[name]["tables"])
            .iter()
            .map(|it| bird_table(engine, it))
            .collect::<Option<_>>()?;
        Some(Workload { engine, schema, annotations: None, queries: queries.collect() })
    };
    BIRD_DATABASES
        .split(' ')
        .map(|it| workload(it).with_context(|| format!("no schema of {it}")))
        .collect()
}

/// BIRD's tables are SQLite's. The other engines get their columns and primary keys.
fn bird_table(engine: Engine, table: &Value) -> Option<String> {
    if engine == Engine::Sqlite {
        return table["ddl"].as_str().map(str::to_owned);
    }
    let spell = |name: &Value| match name.as_str().unwrap_or_default() {
        name if engine == Engine::MySql => format!("`{name}`"),
        name if name.contains([' ', '-']) => format!("\"{name}\""),
        name => format!("\"{}\"", name.to_lowercase()),
    };
    let key = table["primary_keys"].as_array()?;
    let column = |it: &Value| {
        let data_type = match (engine, it["type"].as_str().unwrap_or_default()) {
            (Engine::Postgres, "INTEGER") => "bigint",
            (Engine::Postgres, "DATETIME") => "timestamptz",
            (Engine::MySql, "TEXT") if key.contains(&it["name"]) => "varchar(255)",
            (_, other) => other,
        };
        format!("{} {data_type}", spell(&it["name"]))
    };
    let mut parts: Vec<_> = table["columns"].as_array()?.iter().map(column).collect();
    if !key.is_empty() {
        parts.push(format!(
            "PRIMARY KEY ({})",
            key.iter().map(spell).collect::<Vec<_>>().join(", ")
        ));
    }
    Some(format!("CREATE TABLE {} ({})", spell(&table["name"]), parts.join(", ")))
}

/// Spider-Syn has Spider's training queries, with other words only in the questions.
fn spider(options: &Options) -> Result<Vec<Workload>> {
    let mut questions = options.spider.dev()?;
    questions.extend(options.spider.syn("train_spider", "SpiderQuestion")?);
    let workloads = options.spider.schemas()?.into_iter().map(|schema| {
        let tables = schema.tables.iter().filter(|it| !it.is_sqlites_own());
        let own = questions.iter().filter(|it| it.schema == schema.name);
        Workload {
            engine: Engine::Sqlite,
            schema: tables.map(|it| it.ddl(str::to_owned, "")).collect(),
            annotations: None,
            queries: own.map(|it| it.sql.clone()).collect(),
        }
    });
    Ok(workloads.collect())
}
