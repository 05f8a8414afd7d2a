//! `cargo xtask soak`: mixed calls for a long time, while everything that may change does.

mod callers;
mod downtime;
mod replicas;
mod upheavals;

use crate::bench::Bench;
use crate::bench::report::{Table, count, megabytes};
use anyhow::{Result, anyhow, ensure};
use downtime::Downtime;
use ivd_testbed::databases::{Database, ServedDatabase, postgres};
use ivd_testbed::{generated, guests};
use replicas::Replicas;
use serde_json::json;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

const TABLES: usize = 500;
const CALLERS: usize = 8;
const SAMPLES: u32 = 120;

/// The tools of the plugin that stays, and of the one that is swapped.
const STEADY_TOOL: &str = "ivd__steady";
const SWAPPED_TOOL: &str = "ivd__swapped";
const VERSION_TOOL: &str = "help_version";

#[derive(clap::Args)]
pub struct Options {
    /// How long it runs. Under 20, the figures are printed and not written
    #[arg(long, default_value_t = 20)]
    minutes: u32,
    /// Run this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

/// What the threads share.
struct Soak {
    servers: Replicas,
    database: ServedDatabase,
    component: PathBuf,
    swapped_plugin: PathBuf,
    is_over: AtomicBool,
    database_downtime: Downtime,
    /// The latest version of that plugin that both servers have answered with.
    settled_plugin: AtomicU64,
    /// The latest change of the schema that is older than `max_age`, so every answer must show it.
    settled_change: AtomicU64,
    excused_failures: AtomicU64,
}

type Activity = fn(&Soak, u64) -> Result<()>;

/// Each with the pause between its turns, in milliseconds.
const UPHEAVALS: [(&str, Activity, u64); 6] = [
    ("Swaps of the component", upheavals::swap, 3000),
    ("Swaps of a plugin", upheavals::swap_plugin, 2000),
    ("Restarts of the second server, half of them by a kill", upheavals::restart_server, 20_000),
    ("Schema changes", upheavals::change_schema, 1000),
    ("Database restarts", upheavals::restart_database, 45_000),
    ("Clients that hung up", upheavals::hang_up, 50),
];

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench::new(options.binary.clone(), options.minutes < 20)?;
    let soak = &Soak::start(&bench)?;
    let script = &callers::Script::record(&soak.servers.lasting)?;
    let mut table = Table::new(&[&format!("In {} minutes", options.minutes), "Count"]);
    let samples = std::thread::scope(|scope| {
        let call = move |caller| {
            move |soak: &Soak, turn| script.call(soak, turn * CALLERS as u64 + caller)
        };
        let callers: Vec<_> =
            (0..CALLERS as u64).map(|it| scope.spawn(move || soak.repeat(10, call(it)))).collect();
        let others = UPHEAVALS.map(|(name, activity, pause)| {
            (name, scope.spawn(move || soak.repeat(pause, activity)))
        });
        let samples = soak.sample(Duration::from_secs(u64::from(options.minutes) * 60));
        soak.is_over.store(true, SeqCst);
        let turns = |thread: std::thread::ScopedJoinHandle<'_, Result<u64>>| {
            thread.join().map_err(|_| anyhow!("a thread panicked"))?
        };
        table.row(&[
            &"Calls, each checked",
            &count(callers.into_iter().map(turns).sum::<Result<u64>>()?),
        ]);
        for (name, thread) in others {
            table.row(&[&name, &count(turns(thread)?)]);
        }
        samples
    })?;
    table.row(&[
        &"Calls that failed while the database or their server was down",
        &count(soak.excused_failures.load(SeqCst)),
    ]);

    // The first quarter is for warming up.
    let [(early_bytes, early_files), (late_bytes, late_files)] = [1, 3].map(|quarter| {
        let samples = &samples[samples.len() * quarter / 4..samples.len() * (quarter + 1) / 4];
        let median = |pick: fn(&(u64, u64)) -> u64| {
            let mut values: Vec<_> = samples.iter().map(pick).collect();
            *values.select_nth_unstable(samples.len() / 2).1
        };
        (median(|it| it.0), median(|it| it.1))
    });
    table.row(&[
        &"The first server's resident memory, second and last quarter",
        &format!("{}, {}", megabytes(early_bytes), megabytes(late_bytes)),
    ]);
    table.row(&[&"File descriptors, likewise", &format!("{early_files}, {late_files}")]);
    bench.publish("soak", &table.to_string())?;
    ensure!(late_bytes <= early_bytes + early_bytes / 10, "memory grew by more than a tenth");
    ensure!(late_files <= early_files + 2, "file descriptors leak");
    Ok(())
}

impl Soak {
    fn start(bench: &Bench) -> Result<Self> {
        let database = postgres::BRAND.start(None)?.new_database()?;
        database.execute(
            &generated::statements(TABLES).map(|statement| statement + ";").collect::<String>(),
        )?;
        database.execute("CREATE TABLE changing (change_0 INT)")?;
        let component = bench.path("tools.wasm");
        ivd_testbed::process::output(
            bench.command().args(["component", "export"]).arg(&component),
        )?;
        let record = format!(
            "[[database]]\nurl = '{}'\nmax_age = '{}s'",
            database.url(),
            upheavals::MAX_AGE.as_secs()
        );
        let plugins = bench.path("plugins");
        let swapped_plugin = plugins.join("swapped.wasm");
        std::fs::create_dir(&plugins)?;
        std::fs::write(&swapped_plugin, upheavals::plugin(0)?)?;
        let steady = guests::plugin(&json!({"tools": [STEADY_TOOL], "says": "steady"}))?;
        std::fs::write(plugins.join("steady.wasm"), steady)?;
        let config = format!("component.path = {component:?}\nplugins = {plugins:?}\n{record}");
        let (database_downtime, settled_plugin, settled_change, excused_failures) =
            Default::default();
        Ok(Self {
            servers: Replicas::start(bench, &config)?,
            database,
            component,
            swapped_plugin,
            is_over: false.into(),
            database_downtime,
            settled_plugin,
            settled_change,
            excused_failures,
        })
    }

    /// Gives the count of turns. A failure ends the soak for all.
    fn repeat(&self, pause_ms: u64, activity: impl Fn(&Self, u64) -> Result<()>) -> Result<u64> {
        let mut turns = 0;
        while self.pause(Duration::from_millis(pause_ms)) {
            turns += 1;
            activity(self, turns).inspect_err(|_| self.is_over.store(true, SeqCst))?;
        }
        Ok(turns)
    }

    /// Says whether the soak goes on.
    fn pause(&self, time: Duration) -> bool {
        let end = Instant::now() + time;
        while !self.is_over.load(SeqCst) && Instant::now() < end {
            std::thread::sleep(time.min(Duration::from_millis(100)));
        }
        !self.is_over.load(SeqCst)
    }

    /// Resident bytes and open files, at even times.
    fn sample(&self, time: Duration) -> Result<Vec<(u64, u64)>> {
        let (process, mut samples) = (&self.servers.lasting.process, Vec::new());
        while samples.len() < SAMPLES as usize && self.pause(time / SAMPLES) {
            let files = std::fs::read_dir(format!("/proc/{}/fd", process.id()))?.count();
            samples.push((process.resident_bytes()?, files as u64));
        }
        Ok(samples)
    }
}
