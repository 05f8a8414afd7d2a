//! What each tool costs, what one costly caller does to the others, and how soon a start answers.

use super::load::{Call, Load};
use super::report::{Table, percentile, time};
use super::{Bench, UNCACHED};
use anyhow::Result;
use ivd_testbed::generated::{last_column, parent, table_name};
use ivd_testbed::{Server, process};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

const SECONDS: usize = 2;
const BYSTANDERS_RATE: usize = 500;
const STARTS: usize = 9;

pub fn run(bench: &Bench) -> Result<String> {
    let tables = bench.scaled(2000);
    let url = bench.sqlite(tables)?;
    let server = bench.serve(&format!("{UNCACHED}\n[[database]]\nurl = '{url}'"))?;
    let (each, neighbours) =
        (each_tool(bench, &server, tables)?, costly_callers(bench, &server, tables)?);
    Ok(format!("{each}\n{neighbours}\n{}", warm_start(bench)?))
}

fn call(tool: &'static str, arguments: Value, expected: impl Into<String>) -> Call {
    Call { tool, arguments, expected: expected.into() }
}

fn describe(at: usize) -> Call {
    call("ivd__describe_table", json!({"table": table_name(at)}), last_column(at))
}

/// A call of each tool that concerns table number `at`.
pub fn calls_about(at: usize) -> [Call; 12] {
    let (name, above) = (table_name(at), parent(at).unwrap_or(0));
    let (father, grandfather) = (table_name(above), table_name(parent(above).unwrap_or(0)));
    let question = format!("What is the total amount of each {name} by status?");
    let entities = [name.as_str(), "customer|client|partner", "invoice line|order line"];
    let sql = format!(
        "SELECT a.{}, count(*) FROM {name} a JOIN {father} b ON a.parent_id = b.id GROUP BY 1",
        last_column(at)
    );
    [
        call("ivd__list_databases", json!({}), r#"\"connects\":true"#),
        call("ivd__list_tables", json!({"pattern": format!("*{}", &name[1..])}), &name),
        call("ivd__overview", json!({}), "areas"),
        call("ivd__find_tables", json!({"question": question, "entities": entities}), &name),
        call("ivd__search_objects", json!({"text": &name[1..], "scope": "ALL"}), &name),
        describe(at),
        call("ivd__effective_attributes", json!({"object": name.to_uppercase()}), &name),
        call("ivd__describe_object", json!({"name": name.to_uppercase()}), &name),
        call("ivd__join_path", json!({"tables": [name, grandfather]}), &father),
        call("ivd__diagram", json!({"tables": [name], "depth": 2}), &father),
        call("ivd__check_sql", json!({"sql": sql}), r#"\"ok\":true"#),
        call("help_search", json!({"text": "storage"}), "view-first"),
    ]
}

fn each_tool(bench: &Bench, server: &Server, tables: usize) -> Result<Table> {
    let all: Vec<_> = (5..tables).step_by(7).map(calls_about).collect();
    let mut table = Table::new(&["Tool", "p50", "p99"]);
    for (at, first) in all[0].iter().enumerate() {
        // The first call on a snapshot may wait for the index.
        process::wait_for("the index", || first.send(server).ok())?;
        let calls: Vec<_> = all.iter().map(|calls| calls[at].clone()).collect();
        let it = Load {
            url: &server.url,
            calls: &calls,
            connections: 1,
            seconds: bench.scaled(SECONDS),
            rate: None,
        }
        .run()?;
        table.row(&[&format!("`{}`", first.tool), &time(it.p50), &time(it.p99)]);
    }
    Ok(table)
}

fn costly_callers(bench: &Bench, server: &Server, tables: usize) -> Result<Table> {
    let calls: Vec<_> = (0..tables).map(describe).collect();
    let bystanders = Load {
        url: &server.url,
        calls: &calls,
        connections: 16,
        seconds: bench.scaled(2 * SECONDS),
        rate: Some(BYSTANDERS_RATE),
    };
    let undisturbed = bystanders.run()?.p99;
    let mut table = Table::new(&["One caller sends, without pause", "The others' p99", "Ratio"]);
    table.row(&[&"nothing", &time(undisturbed), &""]);

    let far_apart: Vec<_> = (1..=8).map(|step| table_name(step * (tables - 1) / 8)).collect();
    let unknown: Vec<_> = (0..1500).map(|at| format!("(SELECT x FROM lost_{at})")).collect();
    for (what, costly) in [
        ("a body of 4 MB", call("help_index", json!({"padding": vec![0; 2_000_000]}), "start")),
        (
            "a search that everything matches",
            call(
                "ivd__search_objects",
                json!({"text": "e", "scope": "ALL", "limit": 500}),
                "truncated",
            ),
        ),
        (
            "SQL with 1,500 unknown tables",
            call(
                "ivd__check_sql",
                json!({"sql": format!("SELECT {}", unknown.join(","))}),
                "lost_0",
            ),
        ),
        (
            "a join of 8 distant tables",
            call("ivd__join_path", json!({"tables": far_apart}), "JOIN"),
        ),
    ] {
        costly.send(server)?;
        let (message, stop) = (costly.message(1), AtomicBool::new(false));
        let p99 = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !stop.load(Ordering::Relaxed) {
                    server.send("POST", &message);
                }
            });
            let measured = bystanders.run();
            stop.store(true, Ordering::Relaxed);
            measured
        })?
        .p99;
        let ratio = p99.div_duration_f64(undisturbed);
        table.row(&[&what, &time(p99), &format!("{ratio:.1}")]);
    }
    Ok(table)
}

fn warm_start(bench: &Bench) -> Result<String> {
    let (first, mut times) =
        (call("ivd__describe_table", json!({"table": "FATURA"}), "GENEL_TOPLAM"), Vec::new());
    for _ in 0..bench.scaled(STARTS) {
        let start = Instant::now();
        let mut server = Server::start(
            bench.command().args(["demo", "--listen", "127.0.0.1:0"]),
            &bench.path("log"),
        )?;
        first.send(&server)?;
        times.push(start.elapsed());
        server.process.signal("TERM")?;
        server.process.wait()?;
    }
    let median = percentile(&mut times, 0.5);
    Ok(format!(
        "From a second start of `ivd-mcp demo` to its first answer: {}, the median of {STARTS} starts.",
        time(median)
    ))
}
