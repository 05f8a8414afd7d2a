//! Measures `ivd__check_sql` on public queries, with each engine's own PREPARE as the judge.

mod judges;
mod script;
mod sets;

use crate::bench::Bench;
use crate::recall::spider_data;
use anyhow::{Result, ensure};
use clap::ValueEnum;
use judges::Engine;
use serde_json::json;
use sets::Set;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// The sets to measure. With none and no --folder, all of them.
    sets: Vec<Set>,
    /// Measure your own: a PostgreSQL schema.sql, an annotations.csv if there is one, and the
    /// queries and views in the folder's other .sql files
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Holds a checkout of each set's repository, by its name. Without it, they are downloaded.
    #[arg(long, value_name = "FOLDER")]
    checkouts: Option<PathBuf>,
    #[command(flatten)]
    spider: spider_data::Sources,
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Print each query that is missed, unchecked or warned of
    #[arg(long)]
    list: bool,
}

/// One database, and the queries on it.
struct Workload {
    engine: Engine,
    /// Those that fail are passed over.
    schema: Vec<String>,
    annotations: Option<PathBuf>,
    queries: Vec<String>,
}

#[derive(Default)]
struct Tally {
    refused: usize,
    caught: usize,
    valid: usize,
    called_wrong: usize,
    unchecked: usize,
    warned: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench::new(options.binary.clone(), false)?;
    let is_all = options.sets.is_empty() && options.folder.is_none();
    let chosen = if is_all { Set::value_variants() } else { &options.sets };
    let public = chosen.iter().map(|set| (set.title().to_owned(), set.workloads(options)));
    let own = options.folder.iter().map(|it| (it.display().to_string(), sets::folder(it)));

    println!("| Set | Refused | Caught | Valid | Called wrong | Unchecked | Warned of |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut all_called_wrong = 0;
    for (title, workloads) in public.chain(own) {
        let mut tally = Tally::default();
        for workload in workloads? {
            tally.add(&bench, workload, options.list)?;
        }
        let Tally { refused, caught, valid, called_wrong, unchecked, warned } = tally;
        let share = |count: usize, of: usize| match of {
            0 => String::new(),
            _ => format!("{:.1}%", 100.0 * count as f64 / of as f64),
        };
        let [caught, unchecked, warned] =
            [share(caught, refused), share(unchecked, valid), share(warned, valid)];
        println!(
            "| {title} | {refused} | {caught} | {valid} | {called_wrong} | {unchecked} | {warned} |"
        );
        all_called_wrong += called_wrong;
    }
    ensure!(all_called_wrong == 0, "queries that their engine accepts were called wrong");
    Ok(())
}

impl Tally {
    fn add(&mut self, bench: &Bench, mut workload: Workload, lists: bool) -> Result<()> {
        workload.queries.sort();
        workload.queries.dedup();
        let (database, accepted) = workload.engine.judge(&workload.schema, &workload.queries)?;
        let mut config =
            format!("[[database]]\nname = 'DB'\nurl = '{}'\nmax_age = '1h'\n", database.url());
        config.extend(workload.annotations.map(|it| format!("annotations = '{}'", it.display())));
        let server = bench.serve(&config)?;
        for (sql, is_valid) in workload.queries.iter().zip(accepted) {
            let verdict = server.result("ivd__check_sql", json!({"sql": sql}));
            let problems = verdict["problems"].as_array().cloned().unwrap_or_default();
            let has = |severity: &str| problems.iter().any(|it| it["SEVERITY"] == severity);
            if is_valid {
                self.valid += 1;
                self.called_wrong += usize::from(has("error"));
                self.unchecked += usize::from(has("unchecked"));
                self.warned += usize::from(has("warning"));
            } else {
                self.refused += 1;
                self.caught += usize::from(has("error"));
            }
            let is_notable = if is_valid { !problems.is_empty() } else { !has("error") };
            if (is_valid && has("error")) || (lists && is_notable) {
                let judged = if is_valid { "valid" } else { "refused" };
                eprintln!("{judged}: {sql}\n{}\n", verdict["problems"]);
            }
        }
        Ok(())
    }
}
