//! How soon a component answers that is new to the server, and what many swaps cost.

use super::report::{Table, count, megabytes, percentile, time};
use super::{Bench, UNCACHED};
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

const FIRST_STARTS: usize = 5;

/// A server whose component is changed through its file.
struct Stage {
    server: Server,
    file: PathBuf,
    built_in: Vec<u8>,
    message: String,
    is_quick: bool,
    /// The `x-ivd-component` of each variant, as its first reply gave it.
    headers: [OnceLock<String>; 10],
}

pub fn run(bench: &Bench) -> Result<String> {
    let mut times = Table::new(&["Until the first reply", "Median", "Slowest"]);
    let mut row = |case: &str, samples: &mut [Duration]| {
        times.row(&[&case, &time(percentile(samples, 0.5)), &time(percentile(samples, 1.0))]);
    };
    let starts = (0..bench.scaled(FIRST_STARTS)).map(|_| first_start(bench));
    row("A first start of the demo, with an empty cache", &mut starts.collect::<Result<Vec<_>>>()?);
    let mut optimising = Vec::new();
    let mut endurance = String::new();
    for (round, tables) in TABLES.map(|tables| bench.scaled(tables)).into_iter().enumerate() {
        // Each round has variants of its own, which no cache has seen.
        let first = round * (VARIANTS + 1);
        let stage = Stage::new(bench, tables, first)?;
        let (variants, mut cold) = (first + 1..first + 1 + bench.scaled(VARIANTS).max(2), vec![]);
        for variant in variants.clone() {
            cold.push(stage.swap(variant)?);
            optimising.push(stage.await_optimised(variant)?);
        }
        let mut variants = variants.cycle();
        let mut swaps = |count: usize| -> Result<Vec<Duration>> {
            variants.by_ref().take(count).map(|variant| stage.swap(variant)).collect()
        };
        let size = count(tables as u64);
        row(&format!("A swap to a new file, {size} tables"), &mut cold);
        let mut cached = swaps(bench.scaled(SWAPS) / 10 + 1)?;
        row(&format!("A swap to a file that was compiled before, {size} tables"), &mut cached);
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
        row(&format!("The same, under {CONNECTIONS} busy connections"), &mut samples);
        endurance = format!(
            "{total} swaps under {CONNECTIONS} busy connections: none of {} requests was lost, and each \
             reply was whole and from the component that its header named. Resident memory was {} \
             after {early} swaps and {} after {total}.",
            count(requests),
            megabytes(before),
            megabytes(after),
        );
    }
    let optimising = time(percentile(&mut optimising, 0.5));
    Ok(format!(
        "{times}\nOptimised code takes over {optimising} after a new file's first reply.\n\n{endurance}"
    ))
}

/// From the start of the process to its first answer.
fn first_start(bench: &Bench) -> Result<Duration> {
    let mut command = bench.tiered_command();
    command.env("IVD_MCP_CACHE", bench.path("cache")).args(["demo", "--listen", "127.0.0.1:0"]);
    let start = Instant::now();
    let mut server = Server::start(&mut command, &bench.path("log"))?;
    ensure!(server.describe("FATURA")["found"] == true, "the demo has no FATURA");
    let took = start.elapsed();
    // So that it removes its database.
    server.process.signal("TERM")?;
    server.process.wait()?;
    Ok(took)
}

impl Stage {
    fn new(bench: &Bench, tables: usize, variant: usize) -> Result<Self> {
        let file = bench.path("tools.wasm");
        process::run(bench.command().args(["component", "export"]).arg(&file))?;
        let built_in = fs::read(&file)?;
        fs::write(&file, marked(&built_in, variant)?)?;
        let url = bench.sqlite(tables)?;
        let config = format!(
            "{UNCACHED}\n[component]\npath = {file:?}\n[[database]]\nname = 'DB'\nurl = {url:?}"
        );
        let server = bench.serve_with(bench.tiered_command(), &config)?;
        let table = generated::table_name(1);
        let message = Endpoint::tool_message("ivd__describe_table", json!({"table": table}));
        let (is_quick, headers) = (bench.is_quick, Default::default());
        let stage = Self { server, file, built_in, message, is_quick, headers };
        // Waits for the catalog, whose first load is no part of a swap.
        stage.ask(&stage.server)?;
        stage.await_optimised(variant)?;
        Ok(stage)
    }

    /// The time from a new variant's first reply until its optimised code serves.
    fn await_optimised(&self, variant: usize) -> Result<Duration> {
        let start = Instant::now();
        let component = self.headers[variant].get().context("it has not answered")?;
        let line = format!("optimised the code component={component}");
        // A quick run does not wait for it.
        let is_over = || self.is_quick || self.server.process.log().contains(&line);
        process::wait_for(&line, || is_over().then_some(()))?;
        Ok(SAVING_TIME + start.elapsed())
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
