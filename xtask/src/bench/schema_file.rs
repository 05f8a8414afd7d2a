//! How long a script of the schema takes to load, and what its rows cost.

use super::Bench;
use super::report::{self, Table};
use anyhow::Result;
use ivd_testbed::{Server, generated};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TABLES: usize = 2_000;
const SCALE: usize = 10;
const ROW_MEGABYTES: usize = 2_000;
const RUNS: usize = 3;

pub fn run(bench: &Bench) -> Result<String> {
    let (few, rows) = (bench.scaled(TABLES), bench.scaled(ROW_MEGABYTES));
    let mut table = Table::new(&["Tables", "Rows", "Load", "Peak memory"]);
    for (tables, megabytes, runs) in [(few, 0, RUNS), (few * SCALE, 0, RUNS), (few, rows, 1)] {
        let file = script(bench, tables, megabytes)?;
        let mut samples = (0..runs).map(|_| load(bench, &file)).collect::<Result<Vec<_>>>()?;
        let (time, memory) = report::percentile(&mut samples, 0.5);
        let (tables, rows) = (report::count(tables as u64), format!("{megabytes} MB"));
        table.row(&[&tables, &rows, &report::time(time), &report::megabytes(memory)]);
    }
    Ok(format!(
        "A first load from a T-SQL script, whose tables have {} columns. Without rows, it is the \
         median of {RUNS}.\n\n{table}",
        generated::COLUMNS
    ))
}

fn script(bench: &Bench, tables: usize, row_megabytes: usize) -> Result<PathBuf> {
    let path = bench.path("schema.sql");
    let mut file = BufWriter::new(File::create(&path)?);
    generated::statements(tables).try_for_each(|sql| writeln!(file, "{sql} ON [PRIMARY]\nGO"))?;
    let row = format!("INSERT [t] ([id], [memo]) VALUES (4711, N'{}')\n", "it''s; ".repeat(30));
    (0..row_megabytes * 1_000_000 / row.len()).try_for_each(|_| file.write_all(row.as_bytes()))?;
    file.flush()?;
    Ok(path)
}

fn load(bench: &Bench, script: &Path) -> Result<(Duration, u64)> {
    let mut command = bench.command();
    command.args(["serve", "--listen", "127.0.0.1:0", "--log-format", "json"]);
    command.arg(format!("schema:{}?dialect=mssql", script.display()));
    let mut server = Server::start(&mut command, &bench.path("log"))?;
    let time = super::loading::logged_load_time(&mut server)?;
    Ok((time, server.process.peak_bytes()?))
}
