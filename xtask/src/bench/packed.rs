//! `ivd__describe_table` from a packed component, on a fresh instance for each request.

use super::Bench;
use super::load::{Call, Load};
use super::report::{Table, count, megabytes, time};
use anyhow::Result;
use ivd_testbed::{generated, process};
use serde_json::json;
use std::time::Instant;

const TABLES: usize = 2_000;

pub fn run(bench: &Bench) -> Result<String> {
    let mut table = Table::new(&["Tables", "File", "`pack` takes", "Describe, p50", "p99"]);
    measure(bench, bench.scaled(TABLES), &mut table)?;
    measure(bench, bench.scaled(TABLES * 10), &mut table)?;
    Ok(format!(
        "A packed component on this host's wasmtime, which has no database configured. One \
         connection asks for tables at random, and each request gets a fresh instance. Times \
         include HTTP over loopback.\n\n{table}"
    ))
}

fn measure(bench: &Bench, tables: usize, table: &mut Table) -> Result<()> {
    let (url, file) = (bench.sqlite(tables)?, bench.path("packed.wasm"));
    // So that no row's `pack` pays for compiling the tools.
    process::output(bench.command().args(["call", "help_index"]))?;
    let start = Instant::now();
    process::output(bench.command().args(["pack", &url, "--output"]).arg(&file))?;
    let packing = start.elapsed();

    let server = bench.serve(&format!(
        "[component]\npath = '{}'\n[limits]\ncomponent_size = '1GiB'\nmemory = '1GiB'\n\
         kept_replies = 0",
        file.display()
    ))?;
    let describe = |name: String| Call {
        tool: "ivd__describe_table",
        expected: format!(r#"\"table_name\":\"{name}\",\"found\":true"#),
        arguments: json!({"table": name}),
    };
    let calls: Vec<_> = (0..tables).map(generated::table_name).map(describe).collect();
    let seconds = bench.scaled(10);
    let measured =
        Load { url: &server.url, calls: &calls, connections: 1, seconds, rate: None }.run()?;
    table.row(&[
        &count(tables as u64),
        &megabytes(file.metadata()?.len()),
        &time(packing),
        &time(measured.p50),
        &time(measured.p99),
    ]);
    Ok(())
}
