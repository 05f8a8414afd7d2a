//! What a data dictionary adds to a load, written with names and with patterns.

use super::Bench;
use super::report::{self, Table};
use anyhow::{Result, ensure};
use ivd_testbed::{Server, generated};
use serde_json::{Value, json};
use std::fmt::Write;
use std::time::Duration;

const COLUMNS: usize = 100_000;
const SCALE: usize = 10;
const RUNS: usize = 5;

/// How a dictionary names table number `at`.
type Naming = fn(usize) -> String;

/// No two patterns are the same, and none has a fixed start or end to search by.
const NAMINGS: [(&str, Naming); 2] =
    [("Names", generated::table_name), ("A pattern for each table", |at| format!("*_{at:05}*"))];

pub fn run(bench: &Bench) -> Result<String> {
    let sizes = [1, SCALE].map(|scale| bench.scaled(COLUMNS / generated::COLUMNS) * scale);
    let [few, many] =
        sizes.map(|it| format!("{} columns", report::count((it * generated::COLUMNS) as u64)));
    let mut table = Table::new(&["Tables go by", &few, &many, "Growth"]);
    for (label, naming) in NAMINGS {
        let [small, large] = added_time(bench, sizes, naming)?;
        let growth = large.div_duration_f64(small);
        table.row(&[
            &label,
            &report::time(small),
            &report::time(large),
            &format!("{growth:.1} times"),
        ]);
    }
    Ok(format!(
        "The time that a CSV dictionary adds to a first load from SQLite. It describes every column, \
         lists the codes of one in eight, and gives each table a standing filter and a conditional \
         reference. Each figure is the median of {RUNS} loads with it, less that of {RUNS} without, \
         all taking turns.\n\n{table}"
    ))
}

fn added_time(bench: &Bench, sizes: [usize; 2], naming: Naming) -> Result<[Duration; 2]> {
    let mut configs = Vec::new();
    for tables in sizes {
        let plain = format!("[[database]]\nurl = '{}'\nmax_wait = '5m'\n", bench.sqlite(tables)?);
        let file = bench.path("dictionary.csv");
        std::fs::write(&file, dictionary(tables, naming)?)?;
        configs.push((format!("{plain}annotations = '{}'", file.display()), true));
        configs.push((plain, false));
    }
    let mut samples = vec![Vec::new(); configs.len()];
    for _ in 0..RUNS {
        for ((config, is_annotated), samples) in configs.iter().zip(&mut samples) {
            samples.push(load_time(bench, config, *is_annotated)?);
        }
    }
    let medians: Vec<_> = samples.iter_mut().map(|it| report::percentile(it, 0.5)).collect();
    Ok([0, 2].map(|at| medians[at].saturating_sub(medians[at + 1]).max(Duration::from_millis(1))))
}

/// Its texts are short, so that a million rows stay under the size limit of a file.
fn dictionary(tables: usize, naming: Naming) -> Result<String> {
    let mut csv = String::from("table,column,description,values,filter,ref_table,when\n");
    for at in 0..tables {
        let last = generated::last_column(at);
        writeln!(csv, "{},,Table {at},,{last} IS NOT NULL", naming(at))?;
        writeln!(csv, ",id,Its number")?;
        writeln!(csv, ",parent_id,Its owner,,,{},id > {at}", generated::table_name(at / 2))?;
        for column in 2..generated::COLUMNS {
            let name = generated::column_name(at, column);
            let values = if name.ends_with("status") { "1=Open|2=Paid|3=Void" } else { "" };
            writeln!(csv, ",{name},Fact {column} of record {at},{values}")?;
        }
    }
    Ok(csv)
}

/// As the server's log tells it.
fn load_time(bench: &Bench, config: &str, is_annotated: bool) -> Result<Duration> {
    let file = bench.path("ivd.toml");
    std::fs::write(&file, config)?;
    let mut command = bench.command();
    command
        .args(["serve", "--listen", "127.0.0.1:0", "--log-format", "json", "--config"])
        .arg(file);
    let mut server = Server::start(&mut command, &bench.path("log"))?;
    let time = super::loading::logged_load_time(&mut server)?;
    let table: Value =
        server.result("ivd__describe_table", json!({"table": generated::table_name(1)}));
    ensure!(
        table["standing_filters"].is_array() == is_annotated,
        "the dictionary was not read: {table}"
    );
    Ok(time)
}
