//! Where people wait: after a start, during a migration, and with hundreds of databases.

use super::Bench;
use super::load::{Call, Load};
use super::loading::generated_postgres;
use super::peers::contenders::{OURS, Running, TOOLBOX, Work};
use super::report::{Table, count, megabytes, percentile, time};
use anyhow::{Context, Result, ensure};
use ivd_testbed::databases::{Database, ServedDatabase};
use ivd_testbed::process::{Daemon, free_port, wait_for};
use ivd_testbed::{Endpoint, generated};
use serde_json::json;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const STARTS: usize = 5;
const SECONDS: usize = 15;
const CALLS_A_SECOND: usize = 200;
const SETTLING_SECONDS: usize = 12;
const DATABASES: usize = 200;
const TABLES_IN_EACH: usize = 300;
const NONE: &str = "";

/// One database, and the two servers on it.
struct Scene<'a> {
    bench: &'a Bench,
    database: ServedDatabase,
    tables: usize,
    cache: PathBuf,
}

pub fn run(bench: &Bench) -> Result<String> {
    let mut table = Table::new(&["", "ivd-mcp", TOOLBOX.name]);
    let [small, large] = [2000, 20_000].map(|tables| bench.scaled(tables));
    Scene::new(bench, small)?.starts(&mut table)?;
    let scene = Scene::new(bench, large)?;
    scene.starts(&mut table)?;
    scene.memory(&mut table)?;
    scene.changes(&mut table)?;
    many_databases(bench, &mut table)?;
    Ok(format!(
        "On PostgreSQL, with default settings; the many databases are SQLite files with schemas \
         that all differ. A second start's time is the median of {STARTS}. Memory is resident \
         memory, and is settled {SETTLING_SECONDS} s after the last call. Toolbox has no tool \
         like `ivd__find_tables`.\n\n{table}"
    ))
}

fn find(at: usize) -> Call {
    let name = generated::table_name(at);
    let arguments = json!({"question": name.replace('_', " ")});
    Call { tool: "ivd__find_tables", arguments, expected: name }
}

/// On a slow machine, indexing outlasts a call's time limit.
fn wait_for_index(ours: &Running) -> Result<()> {
    wait_for("the index", || find(0).send(&ours.endpoint).ok().map(drop))
}

fn wait_for_table(ours: &Running, name: &str) -> Result<()> {
    wait_for(name, || (ours.endpoint.describe(name)["found"] == true).then_some(()))
}

impl<'a> Scene<'a> {
    fn new(bench: &'a Bench, tables: usize) -> Result<Self> {
        Ok(Self {
            bench,
            database: generated_postgres(tables)?,
            tables,
            cache: bench.path("cache"),
        })
    }

    fn describes(&self, server: &Running) -> Result<Vec<Call>> {
        server.contender.calls(Work::Describe, self.tables).context("it cannot describe")
    }

    fn label(&self, what: &str) -> String {
        format!("{what}, {} tables", count(self.tables as u64))
    }

    fn toolbox(&self) -> Result<Running> {
        TOOLBOX.start(self.bench, &self.database)
    }

    /// With the snapshots of its earlier starts.
    fn ours(&self, first: &Call) -> Result<Running> {
        let (port, config, url) = (free_port()?, self.bench.path("ivd.toml"), self.database.url());
        let cache = format!("cache.folder = '{}'", self.cache.display());
        let keys = format!("listen = '127.0.0.1:{port}'\n{cache}\n[[database]]\nurl = '{url}'");
        std::fs::write(&config, keys)?;
        let mut command = self.bench.command();
        command.args(["serve", "--config"]).arg(config);
        let (endpoint, start) =
            (Endpoint::new(format!("http://127.0.0.1:{port}/mcp")), Instant::now());
        let mut process = Daemon::start(&mut command, &self.bench.path("log"))?;
        process.wait_until(|_| first.send(&endpoint).ok())?;
        Ok(Running { contender: &OURS, process, endpoint, first_answer: start.elapsed() })
    }

    fn starts(&self, table: &mut Table) -> Result<()> {
        eprintln!("starts, {} tables", self.tables);
        let describe = &OURS.calls(Work::Describe, 1).context("it cannot describe")?[0];
        // This leaves the component's machine code, and the database's own caches warm.
        OURS.start(self.bench, &self.database)?;
        let first = self.ours(describe)?;
        table.row(&[&self.label("First start: a describe"), &time(first.first_answer), &NONE]);
        wait_for_index(&first)?;
        drop(first);

        let mut times = [const { Vec::new() }; 3];
        for _ in 0..self.bench.scaled(STARTS) {
            times[0].push(self.ours(describe)?.first_answer);
            times[1].push(self.ours(&find(0))?.first_answer);
            times[2].push(self.toolbox()?.first_answer);
        }
        let [described, found, theirs] = times.map(|mut it| time(percentile(&mut it, 0.5)));
        table.row(&[&self.label("Second start: a describe"), &described, &theirs]);
        table.row(&[&self.label("Second start: `ivd__find_tables`"), &found, &NONE]);
        Ok(())
    }

    /// Of a first start, which loads the whole catalog, and then indexes it.
    fn memory(&self, table: &mut Table) -> Result<()> {
        eprintln!("memory");
        std::fs::remove_dir_all(&self.cache)?;
        let describe = &OURS.calls(Work::Describe, 1).context("it cannot describe")?[0];
        let servers = [self.ours(describe)?, self.toolbox()?];
        let mut row = |what: &str, measure: fn(&Daemon) -> Result<u64>| -> Result<()> {
            let [ours, theirs] = servers.each_ref().map(|it| measure(&it.process).map(megabytes));
            table.row(&[&self.label(what), &ours?, &theirs?]);
            Ok(())
        };
        row("Peak memory up to the first describe", Daemon::peak_bytes)?;
        wait_for_index(&servers[0])?;
        for server in &servers {
            self.load(server, &self.describes(server)?, 2, None).run()?;
        }
        row("Peak memory with the index, and under load", Daemon::peak_bytes)?;
        std::thread::sleep(Duration::from_secs(self.bench.scaled(SETTLING_SECONDS) as u64));
        row("Settled memory", Daemon::resident_bytes)
    }

    fn changes(&self, table: &mut Table) -> Result<()> {
        self.database.execute("CREATE TABLE written (id INTEGER);")?;
        let servers = [self.ours(&find(0))?, self.toolbox()?];
        // The reload that this start has begun is no part of what follows.
        wait_for_table(&servers[0], "written")?;
        let (mut p99, mut slowest) = (Vec::new(), Vec::new());
        eprintln!("commits");
        for server in &servers {
            let calls = self.describes(server)?;
            let load = self.load(server, &calls, SECONDS, Some(CALLS_A_SECOND));
            let commit = || "INSERT INTO written VALUES (1); SELECT pg_sleep(0.02);".repeat(25);
            p99.push(time(self.during(commit, || load.run())?.p99));
        }
        table.row(&[&self.label("p99 of a describe while rows are committed"), &p99[0], &p99[1]]);

        eprintln!("a migration");
        let mut steps = 0;
        for server in &servers {
            let mut calls = self.describes(server)?;
            if !server.contender.is_peer {
                calls.iter_mut().step_by(2).for_each(|call| *call = find(0));
            }
            let step = || {
                steps += 1;
                format!("CREATE TABLE step_{steps} (id INTEGER PRIMARY KEY); SELECT pg_sleep(0.5);")
            };
            slowest.push(time(self.during(step, || self.slowest(server, &calls))?));
            if !server.contender.is_peer {
                wait_for_table(server, &format!("step_{steps}"))?;
            }
        }
        table.row(&[&self.label("Slowest call during a migration"), &slowest[0], &slowest[1]]);
        Ok(())
    }

    fn load<'b>(
        &self,
        server: &'b Running,
        calls: &'b [Call],
        seconds: usize,
        rate: Option<usize>,
    ) -> Load<'b> {
        let seconds = self.bench.scaled(seconds);
        Load { url: &server.endpoint.url, calls, connections: 8, seconds, rate }
    }

    fn slowest(&self, server: &Running, calls: &[Call]) -> Result<Duration> {
        let end = Instant::now() + Duration::from_secs(self.bench.scaled(SECONDS) as u64);
        let mut slowest = Duration::ZERO;
        for call in calls.iter().cycle().take_while(|_| Instant::now() < end) {
            let start = Instant::now();
            call.send(&server.endpoint)?;
            slowest = slowest.max(start.elapsed());
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(slowest)
    }

    /// Runs one script after another for as long as `measure` takes.
    fn during<T>(
        &self,
        mut script: impl FnMut() -> String + Send,
        measure: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (is_done, database) = (AtomicBool::new(false), &self.database);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    database.execute(&script())?;
                }
                anyhow::Ok(())
            });
            let measured = measure();
            is_done.store(true, Ordering::Relaxed);
            writer.join().ok().context("the writer panicked")?.and(measured)
        })
    }
}

fn many_databases(bench: &Bench, table: &mut Table) -> Result<()> {
    eprintln!("many databases");
    let (databases, mut config) = (bench.scaled(DATABASES), String::new());
    let model = bench.path("model.db");
    generated::write_sqlite(&model, TABLES_IN_EACH)?;
    for number in 0..databases {
        let file = bench.path("copy.db");
        std::fs::copy(&model, &file)?;
        rusqlite::Connection::open(&file)?
            .execute(&format!("CREATE TABLE own_{number} (id)"), [])?;
        writeln!(config, "[[database]]\nname = 'D{number}'\nurl = 'sqlite:{}'", file.display())?;
    }
    let server = bench.serve(&config)?;
    let mut row = |what: &str, figure: String| {
        let label = format!("{databases} databases of {TABLES_IN_EACH} tables: {what}");
        table.row(&[&label, &figure, &NONE]);
    };

    let start = Instant::now();
    let listed = server.text("ivd__list_databases", json!({}));
    row("listing them", time(start.elapsed()));
    ensure!(listed.matches(r#""connects":true"#).count() == databases, "a wrong list: {listed}");

    let describe = OURS.calls(Work::Describe, 1).context("it cannot describe")?.remove(0);
    for number in 0..databases {
        for mut call in [describe.clone(), find(0)] {
            call.arguments["database"] = format!("D{number}").into();
            call.send(&server)?;
        }
    }
    row("peak memory, with each described and searched", megabytes(server.process.peak_bytes()?));
    Ok(())
}
