//! How soon a new plugin answers, and what plugins add to a call and to the list of tools.

use super::load::{Call, Load};
use super::report::{Table, count, percentile, time};
use super::{Bench, UNCACHED};
use anyhow::{Result, ensure};
use ivd_testbed::generated::{last_column, table_name};
use ivd_testbed::{Endpoint, Server, guests, process};
use serde_json::json;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const TABLES: usize = 2000;
const NEW_FILES: usize = 9;
const PLUGINS: usize = 10;

/// Two loads that are compared take turns of a second, so that a slow spell falls on both.
const ROUNDS: usize = 5;

const TOOL: &str = "ivd__plugin_0";

/// A server, and its folder of plugins.
struct Stage {
    server: Server,
    folder: PathBuf,
}

/// A URL, and requests with text that only a right reply holds.
type Traffic<'a> = (&'a str, Vec<(String, String)>);

pub fn run(bench: &Bench) -> Result<String> {
    let tables = bench.scaled(TABLES);
    let first = first_reply(bench, tables)?;
    let [none, many] = [0, PLUGINS].map(|plugins| Stage::new(bench, tables, plugins, UNCACHED));
    let (none, many) = (none?, many?);
    let calls = calls(bench, &many.server, tables)?;

    let mut lists = Table::new(&["`tools/list`", "No plugins", "Ten plugins", "Ratio"]);
    let mut compare_lists = |case: &str, none: &Stage, many: &Stage| {
        let last = format!("ivd__plugin_{}", PLUGINS - 1);
        let [without, with] = in_turns(bench, [none.list("help_index"), many.list(&last)])?;
        let ratio = format!("{:.2}", with.div_duration_f64(without));
        lists.row(&[&case, &micros(without), &micros(with), &ratio]);
        anyhow::Ok(())
    };
    compare_lists("Answered anew", &none, &many)?;
    let [none, many] = [0, PLUGINS].map(|plugins| Stage::new(bench, tables, plugins, ""));
    compare_lists("From a kept reply", &none?, &many?)?;
    Ok(format!("{first}\n\n{calls}\n{lists}"))
}

fn plugin(number: usize, says: &str) -> Result<Vec<u8>> {
    guests::plugin(&json!({"tools": [format!("ivd__plugin_{number}")], "says": says}))
}

/// From a file that no cache has seen, through its compilation and trial, to its first reply.
fn first_reply(bench: &Bench, tables: usize) -> Result<String> {
    let Stage { server, folder } = Stage::start(bench.tiered_command(), bench, tables, 0, "")?;
    let (mut samples, mut bytes) = (Vec::new(), 0);
    for number in 0..bench.scaled(NEW_FILES) {
        let (wasm, next) = (plugin(number, "newly")?, folder.join("next"));
        let message = Endpoint::tool_message(&format!("ivd__plugin_{number}"), json!({}));
        bytes = wasm.len() as u64;
        fs::write(&next, wasm)?;
        let start = Instant::now();
        fs::rename(next, folder.join(format!("{number}.wasm")))?;
        while !server.try_send("POST", &message)?.body.contains("newly") {
            ensure!(start.elapsed() < process::TIMEOUT, "the server did not take up the file");
            std::thread::sleep(Duration::from_millis(1));
        }
        samples.push(start.elapsed());
        // The next is not to share the processor with this one's optimiser.
        let optimised = || server.process.log().matches("optimised the code").count();
        process::wait_for("the optimiser", || {
            (bench.is_quick || optimised() > number).then_some(())
        })?;
    }
    let (median, slowest) = (percentile(&mut samples, 0.5), percentile(&mut samples, 1.0));
    Ok(format!(
        "From the arrival of a new Rust plugin of {} kB to its first reply, on {} tables: {}, the \
         median of {}, and {} at the slowest.",
        bytes / 1000,
        count(tables as u64),
        time(median),
        samples.len(),
        time(slowest),
    ))
}

fn calls(bench: &Bench, server: &Server, tables: usize) -> Result<Table> {
    let about_tables = |tool, deed: Option<&str>| -> Vec<Call> {
        let call = |at| {
            let mut arguments = json!({"table": table_name(at)});
            deed.into_iter().for_each(|deed| arguments["do"] = deed.into());
            Call { tool, arguments, expected: last_column(at) }
        };
        (0..tables).map(call).collect()
    };
    let bare =
        |tool, expected: &str| vec![Call { tool, arguments: json!({}), expected: expected.into() }];
    let describe = || about_tables("ivd__describe_table", None);
    let headings = ["A plugin that", "p50", "Built-in tool", "p50", "Ratio"];
    let mut table = Table::new(&headings);
    for (case, own, built_in) in [
        ("gives a fixed text", bare(TOOL, "steadily"), bare("help_index", "start")),
        ("lists a table's columns", about_tables(TOOL, Some("lists_columns")), describe()),
        (
            "also quotes and joins, by the toolkit",
            about_tables(TOOL, Some("writes_sql")),
            describe(),
        ),
    ] {
        // The first call on a snapshot may wait for the index.
        process::wait_for("the index", || own[0].send(server).ok())?;
        let tool = format!("`{}`", built_in[0].tool);
        let traffic = [own, built_in].map(|calls| (&*server.url, Call::exchanges(&calls)));
        let [own, built_in] = in_turns(bench, traffic)?;
        let ratio = format!("{:.2}", own.div_duration_f64(built_in));
        table.row(&[&case, &micros(own), &tool, &micros(built_in), &ratio]);
    }
    Ok(table)
}

/// The median time of a request of each kind, on one connection.
fn in_turns(bench: &Bench, traffic: [Traffic<'_>; 2]) -> Result<[Duration; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..bench.scaled(ROUNDS) {
        for ((url, exchanges), samples) in traffic.iter().zip(&mut samples) {
            let load = Load { url, calls: &[], connections: 1, seconds: 1, rate: None };
            samples.push(load.run_with(exchanges)?.p50);
        }
    }
    Ok(samples.map(|mut samples| percentile(&mut samples, 0.5)))
}

fn micros(time: Duration) -> String {
    format!("{} µs", count(time.as_micros() as u64))
}

impl Stage {
    fn new(bench: &Bench, tables: usize, plugins: usize, config: &str) -> Result<Self> {
        Self::start(bench.command(), bench, tables, plugins, config)
    }

    fn start(
        command: std::process::Command,
        bench: &Bench,
        tables: usize,
        plugins: usize,
        config: &str,
    ) -> Result<Self> {
        // So that the built-in component's optimised code is in the cache.
        process::output(bench.command().args(["call", "help_index"]))?;
        let (folder, url) = (bench.path("plugins"), bench.sqlite(tables)?);
        fs::create_dir(&folder)?;
        for number in 0..plugins {
            fs::write(folder.join(format!("{number}.wasm")), plugin(number, "steadily")?)?;
        }
        let config = format!("{config}\nplugins = {folder:?}\n[[database]]\nurl = {url:?}");
        let server = bench.serve_with(command, &config)?;
        // The catalog's first load is no part of any figure.
        ensure!(server.describe(&table_name(1))["found"] == true, "the catalog has no table");
        Ok(Self { server, folder })
    }

    fn list(&self, expected: &str) -> Traffic<'_> {
        (&self.server.url, vec![(expected.to_owned(), Endpoint::message("tools/list", json!({})))])
    }
}
