//! Swaps by the watched file: how soon the new component answers, and what many swaps cost.

use super::Bench;
use super::report::{Table, count, megabytes, percentile, time, verdict};
use anyhow::{Context, Result, anyhow, ensure};
use ivd_testbed::{Endpoint, Server, generated, process};
use serde_json::json;
use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const SWAPS: usize = 200;
const CONNECTIONS: usize = 64;
const TABLES: [usize; 2] = [50, 2000];

/// More than the two that the host keeps in memory, so that each comes from the compile cache.
const VARIANTS: usize = 4;

/// A key of each reply. A variant has its number in place of the last letter.
const MARK: &str = "references_in";

/// After a swap, the host saves its history. The next is not to be charged for that.
const SAVING_TIME: Duration = Duration::from_millis(100);

const COLD_AIM: Duration = Duration::from_secs(1);
const CACHED_AIM: Duration = Duration::from_millis(50);

/// A server whose component is changed through its file.
struct Stage {
    server: Server,
    file: PathBuf,
    built_in: Vec<u8>,
    message: String,
    /// The `x-ivd-component` of each variant, as its first reply gave it.
    headers: [OnceLock<String>; 10],
}

pub fn run(bench: &Bench) -> Result<String> {
    let mut times = Table::new(&["From file to first reply", "Tables", "Median", "Slowest", "Aim"]);
    let mut row = |case: &str, tables: usize, samples: &mut [Duration], aim: Option<Duration>| {
        let (median, slowest) = (percentile(samples, 0.5), percentile(samples, 1.0));
        let aim = aim
            .map_or("none".to_owned(), |aim| format!("{}: {}", time(aim), verdict(median < aim)));
        times.row(&[&case, &count(tables as u64), &time(median), &time(slowest), &aim]);
    };
    let mut endurance = String::new();
    for (round, tables) in TABLES.map(|tables| bench.scaled(tables)).into_iter().enumerate() {
        // Each round has variants of its own, which no cache has seen.
        let first = round * (VARIANTS + 1);
        let stage = Stage::new(bench, tables, first)?;
        let mut variants = (first + 1..).take(VARIANTS).cycle();
        let mut swaps = |count: usize| -> Result<Vec<Duration>> {
            variants.by_ref().take(count).map(|variant| stage.swap(variant)).collect()
        };
        row("cold, idle server", tables, &mut swaps(VARIANTS)?, Some(COLD_AIM));
        row(
            "cached, idle server",
            tables,
            &mut swaps(bench.scaled(SWAPS) / 10 + 1)?,
            Some(CACHED_AIM),
        );
        if round + 1 < TABLES.len() {
            continue;
        }

        let (total, early) = (bench.scaled(SWAPS), bench.scaled(SWAPS / 10));
        let (requests, (mut samples, before, after)) = stage.under_load(|| {
            let mut samples = swaps(early)?;
            let before = stage.resident_bytes()?;
            samples.extend(swaps(total - early)?);
            Ok((samples, before, stage.resident_bytes()?))
        })?;
        row(&format!("cached, {CONNECTIONS} busy connections"), tables, &mut samples, None);
        let growth = (after as f64 / before as f64 - 1.0) * 100.0;
        endurance = format!(
            "{total} swaps under {CONNECTIONS} busy connections: none of {} requests was lost, and each \
             reply was whole and from the component that its header named. Resident memory was {} \
             after {early} swaps and {} after {total}: {growth:+.1}%, where the aim is within 10% ({}).",
            count(requests),
            megabytes(before),
            megabytes(after),
            verdict(growth.abs() <= 10.0),
        );
    }
    Ok(format!("{times}\n{endurance}"))
}

impl Stage {
    fn new(bench: &Bench, tables: usize, variant: usize) -> Result<Self> {
        let file = bench.path("tools.wasm");
        process::run(bench.command().args(["component", "export"]).arg(&file))?;
        let built_in = fs::read(&file)?;
        fs::write(&file, marked(&built_in, variant)?)?;
        let url = bench.sqlite(tables)?;
        let config =
            format!("[component]\npath = {file:?}\n[[database]]\nname = 'DB'\nurl = {url:?}");
        let server = bench.serve(&config)?;
        let table = generated::table_name(1);
        let message = Endpoint::tool_message("ivd__describe_table", json!({"table": table}));
        let stage = Self { server, file, built_in, message, headers: Default::default() };
        // Waits for the catalog, whose first load is no part of a swap.
        stage.ask(&stage.server)?;
        Ok(stage)
    }

    /// Gives the variant that answered. A reply that is lost, cut or mixed is an error.
    fn ask(&self, client: &Endpoint) -> Result<usize> {
        let reply = client.try_send("POST", &self.message)?;
        let wrong = || format!("a wrong reply: {reply:?}");
        let (_, rest) = reply.body.split_once(&MARK[..MARK.len() - 1]).with_context(wrong)?;
        let variant = rest.chars().next().and_then(|it| it.to_digit(10)).with_context(wrong)?;
        let header = reply.header("x-ivd-component").with_context(wrong)?;
        let is_its_own = self.headers[variant as usize].get_or_init(|| header.to_owned()) == header;
        let is_whole = serde_json::from_str::<serde_json::Value>(&reply.body).is_ok();
        ensure!(reply.status == 200 && is_its_own && is_whole, wrong());
        Ok(variant as usize)
    }

    /// The time from the file's arrival to the first reply from it.
    fn swap(&self, variant: usize) -> Result<Duration> {
        let next = self.file.with_extension("next");
        fs::write(&next, marked(&self.built_in, variant)?)?;
        let start = Instant::now();
        fs::rename(next, &self.file)?;
        while self.ask(&self.server)? != variant {
            ensure!(start.elapsed() < process::TIMEOUT, "the server did not take up the file");
            std::thread::sleep(Duration::from_millis(1));
        }
        let took = start.elapsed();
        std::thread::sleep(SAVING_TIME);
        Ok(took)
    }

    /// Runs `work` beside busy connections, and gives the count of their requests too.
    fn under_load<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(u64, T)> {
        let is_done = AtomicBool::new(false);
        let connection = || {
            let (client, mut requests) = (Endpoint::new(&self.server.url), 0);
            while !is_done.load(Ordering::Relaxed) {
                self.ask(&client)?;
                requests += 1;
            }
            anyhow::Ok(requests)
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(connection)).collect();
            let outcome = work();
            is_done.store(true, Ordering::Relaxed);
            let counts = threads.into_iter().map(|it| it.join().map_err(|_| anyhow!("a panic"))?);
            Ok((counts.sum::<Result<u64>>()?, outcome?))
        })
    }

    /// The median over a second, since it moves with the requests in flight.
    fn resident_bytes(&self) -> Result<u64> {
        let sample = |_| {
            std::thread::sleep(Duration::from_millis(100));
            self.server.process.resident_bytes()
        };
        let mut samples = (0..11).map(sample).collect::<Result<Vec<_>>>()?;
        Ok(percentile(&mut samples, 0.5))
    }
}

/// The built-in component, with a mark of its own in each reply.
fn marked(built_in: &[u8], variant: usize) -> Result<Vec<u8>> {
    let mut wasm = built_in.to_vec();
    let places = built_in.windows(MARK.len()).enumerate().filter(|it| it.1 == MARK.as_bytes());
    places.for_each(|(at, _)| wasm[at + MARK.len() - 1] = b'0' + variant as u8);
    ensure!(wasm != built_in, "the component has no {MARK}");
    Ok(wasm)
}
