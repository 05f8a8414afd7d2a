//! The servers that are compared, each set up at its best for the work.

use crate::bench::load::Call;
use crate::bench::{Bench, UNCACHED};
use anyhow::{Context, Result};
use ivd_testbed::databases::{Database, ServedDatabase};
use ivd_testbed::process::{Daemon, free_port, output};
use ivd_testbed::{Endpoint, generated, install};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

/// Different tables are asked for, spread over the whole catalog.
const DISTINCT_CALLS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Describe,
    Search,
}

/// A tool and its arguments, for a table's name.
type Ask = fn(&str) -> (&'static str, Value);

pub struct Contender {
    pub name: &'static str,
    pub is_peer: bool,
    command: fn(&Bench, &ServedDatabase, u16) -> Result<Command>,
    describe: Ask,
    search: Option<Ask>,
}

pub const OURS: Contender = Contender {
    name: "ivd-mcp, repeated calls",
    is_peer: false,
    command: |bench, database, port| ours(bench, database, port, "", ""),
    describe: |name| ("ivd__describe_table", json!({"table": name})),
    search: Some(|text| ("ivd__search_objects", json!({"text": text}))),
};

pub const OURS_UNCACHED: Contender = Contender {
    name: "ivd-mcp, uncached",
    command: |bench, database, port| ours(bench, database, port, UNCACHED, ""),
    ..OURS
};

/// The fastest of the peers.
pub const TOOLBOX: Contender = Contender {
    name: "MCP Toolbox 1.15, tuned SQL",
    is_peer: true,
    command: toolbox,
    describe: |name| ("describe", json!({"name": name})),
    search: Some(|text| ("search", json!({"text": text}))),
};

/// Those that the ratios are of, which alone are tried on the large catalog too.
pub const MAIN: &[Contender] = &[OURS, OURS_UNCACHED, TOOLBOX];

pub const OTHERS: &[Contender] = &[
    Contender {
        name: "ivd-mcp, uncached, `max_age = 0`",
        command: |bench, database, port| ours(bench, database, port, UNCACHED, "max_age = 0"),
        ..OURS
    },
    Contender {
        name: "MCP Toolbox 1.15, own tool",
        describe: |name| ("list_tables", json!({"table_names": name})),
        search: None,
        ..TOOLBOX
    },
    Contender {
        name: "DBHub 2.1",
        is_peer: true,
        command: dbhub,
        describe: |name| {
            (
                "search_objects",
                json!({"object_type": "table", "schema": "public", "pattern": name, "detail_level": "full"}),
            )
        },
        search: Some(|text| {
            (
                "search_objects",
                json!({"object_type": "table", "schema": "public", "pattern": format!("%{text}%")}),
            )
        }),
    },
    Contender {
        name: "postgres-mcp 0.3",
        is_peer: true,
        command: postgres_mcp,
        describe: |name| {
            ("get_object_details", json!({"schema_name": "public", "object_name": name}))
        },
        search: Some(|text| {
            let sql = format!(
                "SELECT relname::text FROM pg_class WHERE relkind = 'r' AND strpos(relname, '{text}') > 0 LIMIT 50"
            );
            ("execute_sql", json!({"sql": sql}))
        }),
    },
];

/// A contender that has given its first answer.
pub struct Running {
    pub contender: &'static Contender,
    pub process: Daemon,
    pub endpoint: Endpoint,
    pub first_answer: Duration,
}

impl Contender {
    /// What a right reply must hold is never in the request, so an echo does not pass.
    pub fn calls(&self, work: Work, tables: usize) -> Option<Vec<Call>> {
        let ask = if work == Work::Describe { self.describe } else { self.search? };
        let call = |at| {
            let name = generated::table_name(at);
            let (tool, arguments) = ask(if work == Work::Describe { &name } else { &name[1..] });
            let expected = if work == Work::Describe { generated::last_column(at) } else { name };
            Call { tool, arguments, expected }
        };
        // An odd step, since names repeat their words at even distances.
        Some((0..tables).step_by((tables / DISTINCT_CALLS) | 1).map(call).collect())
    }

    pub fn start(&'static self, bench: &Bench, database: &ServedDatabase) -> Result<Running> {
        let port = free_port()?;
        let mut command = (self.command)(bench, database, port)?;
        let endpoint = Endpoint::new(format!("http://127.0.0.1:{port}/mcp"))
            .with_header("content-type", "application/json")
            .with_header("accept", "application/json, text/event-stream");
        let call = &self.calls(Work::Describe, 1).context("it cannot describe")?[0];
        let start = Instant::now();
        let mut process = Daemon::start(&mut command, &bench.path("log"))?;
        process
            .wait_until(|_| call.send(&endpoint).ok())
            .with_context(|| format!("{:?}", call.send(&endpoint)))?;
        Ok(Running { contender: self, process, endpoint, first_answer: start.elapsed() })
    }
}

/// `keys` go at the top of the config, and `record_keys` in its record.
fn ours(
    bench: &Bench,
    database: &ServedDatabase,
    port: u16,
    keys: &str,
    record_keys: &str,
) -> Result<Command> {
    let config = bench.path("ivd.toml");
    let record = format!("[[database]]\nurl = '{}'\n{record_keys}", database.url());
    std::fs::write(&config, format!("listen = '127.0.0.1:{port}'\n{keys}\n{record}"))?;
    // So that the compile cache is warm, as on every start but the first.
    output(bench.command().args(["call", "help_index"]))?;
    let mut command = bench.command();
    command.args(["serve", "--config"]).arg(config);
    Ok(command)
}

fn toolbox(bench: &Bench, database: &ServedDatabase, port: u16) -> Result<Command> {
    let config = bench.path("tools.yaml");
    std::fs::write(&config, include_str!("toolbox.yaml"))?;
    let url = database.url();
    let login = url.split(['/', '@']).nth(2).and_then(|login| login.split_once(':'));
    let (user, password) = login.context("the URL has no login")?;
    // The program itself, without the Python launcher around it.
    let program = python_peers()?.join("lib/python3.12/site-packages/toolbox_server/bin/toolbox");
    output(Command::new("chmod").arg("+x").arg(&program))?;
    let mut command = Command::new(program);
    command.args(["--disable-version-check", "--disable-reload", "--log-level", "error"]);
    command.args(["--port", &port.to_string(), "--config"]).arg(config);
    command.env("PORT", database.server.port().to_string()).env("DATABASE", &database.name);
    command.env("LOGIN", user).env("PASSWORD", password);
    Ok(command)
}

fn dbhub(_: &Bench, database: &ServedDatabase, port: u16) -> Result<Command> {
    let folder = install::npm("dbhub", &["@bytebase/dbhub@2.1.0"])?;
    let mut command = install::with_node("node")?;
    command.arg("node_modules/@bytebase/dbhub/dist/index.js").current_dir(folder);
    command.args(["--transport", "http", "--port", &port.to_string(), "--dsn"]);
    command
        .arg(database.url() + "?sslmode=disable")
        .env("DBHUB_HOST", "127.0.0.1")
        .env("NODE_ENV", "production");
    Ok(command)
}

fn postgres_mcp(_: &Bench, database: &ServedDatabase, port: u16) -> Result<Command> {
    let mut command = Command::new(python_peers()?.join("bin/python"));
    command.args(["-c", include_str!("postgres_mcp_http.py"), &database.url(), &port.to_string()]);
    Ok(command)
}

/// postgres-mcp pins a pglast that not every index has, so its dependencies are listed here.
fn python_peers() -> Result<PathBuf> {
    const PEER: &str = "postgres-mcp==0.3.0";
    const REST: &str = "toolbox-server==1.15.0 mcp[cli]==1.30.0 psycopg[binary]==3.3.11 psycopg-pool==3.3.4 \
                        pglast==7.25 humanize==4.17.0 attrs==26.1.0 instructor==1.18.0 uvloop httptools";
    let python = install::conda("python", &["python=3.12"])?.join("bin/python");
    install::once("python-peers", &format!("{PEER} {REST}"), |folder| {
        output(Command::new(python).args(["-m", "venv"]).arg(folder))?;
        let pip = || Command::new(folder.join("bin/pip"));
        output(pip().arg("install").args(REST.split_whitespace()))?;
        output(pip().args(["install", "--no-deps", PEER])).map(drop)
    })
}
