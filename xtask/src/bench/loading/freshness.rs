//! Calls as agents make them, seconds apart, so that each pays for the change probe. And a crowd
//! of callers who all find the catalog changed.

use super::serve;
use crate::bench::Bench;
use crate::bench::load::{Call, Load};
use crate::bench::report::{self, Table};
use anyhow::{Result, anyhow, ensure};
use ivd_testbed::databases::Database;
use ivd_testbed::process::wait_for;
use ivd_testbed::{Server, generated};
use serde_json::json;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

/// The engines take turns within it, so that only one is busy at a time.
const INTERVAL: Duration = Duration::from_secs(5);
const CALLS: usize = 7;
const CALLERS: usize = 1_000;

struct Subject<'a> {
    database: &'a dyn Database,
    server: Server,
}

pub fn run(bench: &Bench, databases: &[(&str, Box<dyn Database>)]) -> Result<String> {
    eprintln!("calling every {INTERVAL:?}");
    let mut subjects = Vec::new();
    for (_, database) in databases {
        database.execute("CREATE TABLE traffic (n INTEGER); INSERT INTO traffic VALUES (0);")?;
        subjects.push(Subject { database: &**database, server: serve(bench, &**database)?.0 });
    }
    let calls = bench.scaled(CALLS);
    sleep(INTERVAL);
    let idle = medians(&subjects, calls, |subject, _| subject.call())?;
    let busy = medians(&subjects, calls, Subject::call_amid_commits)?;
    // The last calls must be older than `max_age`, or the crowd would not cause a probe.
    sleep(INTERVAL);

    let callers = bench.scaled(CALLERS);
    let crowd = format!("Reloads for {} callers", report::count(callers as u64));
    let mut table = Table::new(&["Engine", "Idle", "Busy", &crowd]);
    for (at, subject) in subjects.iter().enumerate() {
        let reloads = subject.reloads_for(callers)?;
        table.row(&[&databases[at].0, &report::time(idle[at]), &report::time(busy[at]), &reloads]);
    }
    Ok(format!(
        "The median of {calls} calls to `ivd__describe_table`, 5 s apart, on the smaller catalog \
         in native mode. A busy database has a client that commits updates as fast as it can. The \
         callers all arrive after one `ALTER TABLE`.\n\n{table}"
    ))
}

/// `call` is given the length of its turn.
fn medians<'a>(
    subjects: &[Subject<'a>],
    calls: usize,
    call: impl Fn(&Subject<'a>, Duration) -> Result<Duration>,
) -> Result<Vec<Duration>> {
    let turn = INTERVAL / subjects.len() as u32;
    let mut times = vec![Vec::new(); subjects.len()];
    for _ in 0..calls {
        for (subject, times) in subjects.iter().zip(&mut times) {
            let start = Instant::now();
            times.push(call(subject, turn)?);
            sleep(turn.saturating_sub(start.elapsed()));
        }
    }
    Ok(times.iter_mut().map(|times| report::percentile(times, 0.5)).collect())
}

impl Subject<'_> {
    fn call(&self) -> Result<Duration> {
        let start = Instant::now();
        let table = self.server.describe(&generated::table_name(1));
        let time = start.elapsed();
        ensure!(table["found"] == true, "a wrong answer: {table}");
        Ok(time)
    }

    fn call_amid_commits(&self, turn: Duration) -> Result<Duration> {
        let commit = if self.database.engine() == "firebird" { "COMMIT;" } else { "" };
        let script = format!("UPDATE traffic SET n = n + 1; {commit}\n").repeat(500);
        let is_done = AtomicBool::new(false);
        scope(|scope| {
            let writer = scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    self.database.execute(&script)?;
                }
                anyhow::Ok(())
            });
            sleep(turn / 3);
            let time = self.call();
            is_done.store(true, Relaxed);
            writer.join().map_err(|_| anyhow!("the writer panicked"))?.and(time)
        })
    }

    /// Counts reads of the catalog, whether or not they end in a new snapshot.
    fn reloads_for(&self, callers: usize) -> Result<usize> {
        let reads = || self.server.process.log().matches("reading the catalog").count();
        let (before, table) = (reads(), generated::table_name(1));
        self.database.execute(&format!("ALTER TABLE {table} ADD newcomer INTEGER;"))?;
        let arguments = json!({"table": table});
        let calls =
            [Call { tool: "ivd__describe_table", arguments, expected: "COLUMN_NAME".into() }];
        Load { url: &self.server.url, calls: &calls, connections: callers, seconds: 3, rate: None }
            .run()?;
        // Among so many callers, a reload may outlast them.
        wait_for("the new column", || {
            let columns = self.server.describe(&table)["columns"].to_string();
            columns.to_lowercase().contains("newcomer").then_some(())
        })?;
        Ok(reads() - before)
    }
}
