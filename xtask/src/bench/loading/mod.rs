//! What it costs to load a catalog, and to keep it fresh, on each engine.

mod databases;
mod freshness;

use super::Bench;
use super::report::{self, Table};
use anyhow::Result;
use databases::ENGINES;
pub use databases::{count_queries, generated_postgres};
use ivd_testbed::databases::Database;
use ivd_testbed::{Server, generated};
use serde_json::{Value, json};
use std::time::Duration;

const TABLES: usize = 2_000;
const SCALE: usize = 10;
const RUNS: usize = 5;

/// The median of some loads.
struct Loading {
    time: Duration,
    peak_bytes: u64,
    queries: Option<u64>,
}

#[derive(Default)]
struct Samples {
    times: Vec<Duration>,
    peaks: Vec<u64>,
    queries: Option<u64>,
}

impl Samples {
    fn median(mut self) -> Loading {
        let time = report::percentile(&mut self.times, 0.5);
        let peak_bytes = report::percentile(&mut self.peaks, 0.5);
        Loading { time, peak_bytes, queries: self.queries }
    }
}

pub fn run(bench: &Bench) -> Result<String> {
    let tables = bench.scaled(TABLES);
    let [few, many] = [tables, tables * SCALE].map(|tables| report::count(tables as u64));
    let mut table = Table::new(&[
        "Engine",
        &format!("{few} tables"),
        &format!("{many} tables"),
        "Growth",
        "Statements",
        "Peak memory",
    ]);
    let mut databases = Vec::new();
    for (engine, generate) in ENGINES {
        eprintln!("loading from {engine}");
        let database = generate(tables)?;
        let [small, large] = measure(bench, [&*database, &*generate(tables * SCALE)?])?;
        let growth = large.time.div_duration_f64(small.time);
        let queries = small.queries.zip(large.queries);
        table.row(&[
            &engine,
            &report::time(small.time),
            &report::time(large.time),
            &format!("{growth:.1} times"),
            &queries.map_or("not counted".to_owned(), |(few, many)| format!("{few} and {many}")),
            &[small, large].map(|it| report::megabytes(it.peak_bytes)).join(" and "),
        ]);
        databases.push((engine, database));
    }
    Ok(format!(
        "A first load, from connecting to the finished snapshot, of tables with {} columns each. \
         It is the median of {RUNS}, with the sizes taking turns, on a database server that has \
         been read once. That server counts the statements; the memory is that of the whole \
         `ivd-mcp` process.\n\n{table}\n{}",
        generated::COLUMNS,
        freshness::run(bench, &databases)?
    ))
}

/// The databases take turns, so that a change in the machine's speed does not show as growth.
fn measure(bench: &Bench, databases: [&dyn Database; 2]) -> Result<[Loading; 2]> {
    let mut samples = [Samples::default(), Samples::default()];
    for (database, samples) in databases.into_iter().zip(&mut samples) {
        samples.queries = count_queries(database, || serve(bench, database).map(drop))?;
    }
    for _ in 0..RUNS {
        for (database, samples) in databases.into_iter().zip(&mut samples) {
            let (server, time) = serve(bench, database)?;
            samples.times.push(time);
            samples.peaks.push(server.process.peak_bytes()?);
        }
    }
    Ok(samples.map(Samples::median))
}

/// A server with default settings that has loaded the catalog, and how long it says that took.
fn serve(bench: &Bench, database: &dyn Database) -> Result<(Server, Duration)> {
    let mut command = bench.command();
    command.args(["serve", "--listen", "127.0.0.1:0", "--log-format", "json", &database.url()]);
    command.args(["--log", "warn,ivd_mcp=info,ivd_mcp::call=off,ivd_mcp::loader=debug"]);
    let mut server = Server::start(&mut command, &bench.path("log"))?;
    let time = logged_load_time(&mut server)?;
    Ok((server, time))
}

/// Has a server of generated tables load them, and reads from its JSON log how long that took.
pub fn logged_load_time(server: &mut Server) -> Result<Duration> {
    server.call("ivd__describe_table", json!({"table": generated::table_name(0)}));
    let millis = server.process.wait_until(|log| {
        let line = log.lines().find(|line| line.contains("loaded the catalog"))?;
        serde_json::from_str::<Value>(line).ok()?["ms"].as_u64()
    })?;
    Ok(Duration::from_millis(millis.max(1)))
}
