//! Puts each contender through one work.

use super::contenders::{Contender, MAIN, Running, Work};
use super::floors::Floor;
use crate::bench::load::{Call, Load, Measured};
use crate::bench::report::percentile;
use crate::bench::{Bench, loading};
use anyhow::{Context, Result};
use ivd_testbed::databases::ServedDatabase;
use ivd_testbed::{install, process};
use std::time::{Duration, Instant};

const CONNECTIONS: usize = 64;
const SECONDS: usize = 2;
/// The machine's speed drifts, so servers that are compared take turns, and the median counts.
const ROUNDS: usize = 3;
/// A server that would take longer to answer each connection once is not tried on them all.
const LONGEST_ROUND: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_secs(5);
const CALLS_WITH_PAUSES: usize = 3;
const COUNTED_CALLS: usize = 20;

/// One contender at one work.
pub struct Figures {
    pub contender: &'static Contender,
    pub alone: Measured,
    pub crowded: Option<Measured>,
    /// At a rate that it was given.
    pub steady: Option<Measured>,
}

/// What a contender costs, beside time under load.
pub struct Costs {
    pub after_a_pause: Duration,
    /// For each call: back to back, and after a pause.
    pub queries: (f64, u64),
    pub resident_bytes: u64,
    pub tokens: usize,
}

impl Figures {
    /// Requests a second on all connections, or on one where it was not tried on all.
    pub fn rate(&self) -> f64 {
        self.crowded.unwrap_or(self.alone).per_second
    }
}

/// A server, and its calls for one work.
pub struct Entry<'a> {
    server: &'a Running,
    calls: Vec<Call>,
    one_call: Duration,
}

pub fn start(
    bench: &Bench,
    contenders: impl Iterator<Item = &'static Contender>,
    database: &ServedDatabase,
) -> Result<Vec<Running>> {
    // The first count installs an extension, and so changes the catalog.
    count_queries(database, || Ok(()))?;
    contenders.map(|contender| contender.start(bench, database).context(contender.name)).collect()
}

pub fn entries(servers: &[Running], work: Work, tables: usize) -> Result<Vec<Entry<'_>>> {
    let entry = |server| Some(Entry::new(server, server.contender.calls(work, tables)?));
    servers.iter().filter_map(entry).collect()
}

/// Gives the floors' figures too. With any, they and the main contenders run several rounds.
pub fn speeds(
    bench: &Bench,
    entries: &[Entry<'_>],
    floors: &[Floor],
) -> Result<(Vec<Figures>, Vec<Measured>)> {
    let (mut crowded, mut lowest) = (vec![vec![]; entries.len()], vec![vec![]; floors.len()]);
    for round in 0..if floors.is_empty() { 1 } else { bench.scaled(ROUNDS) } {
        for (floor, runs) in floors.iter().zip(&mut lowest) {
            let (url, calls, seconds) = (&floor.server.url, &floor.calls, bench.scaled(SECONDS));
            runs.push(Load { url, calls, connections: CONNECTIONS, seconds, rate: None }.run()?);
        }
        let running = if round == 0 { entries.len() } else { MAIN.len() };
        for (entry, runs) in entries.iter().zip(&mut crowded).take(running) {
            if entry.one_call * CONNECTIONS as u32 <= LONGEST_ROUND {
                runs.push(entry.run(bench, CONNECTIONS, None)?);
            }
        }
    }
    let mut all = Vec::new();
    for (entry, runs) in entries.iter().zip(crowded) {
        let (contender, alone) = (entry.server.contender, entry.run(bench, 1, None)?);
        all.push(Figures { contender, alone, crowded: median(runs), steady: None });
    }

    // Half of what the fastest peer can do, or of what a slower server can.
    let peers = all.iter().filter(|it| it.contender.is_peer);
    let fastest_peer = peers.map(Figures::rate).fold(0.0, f64::max);
    for (entry, figures) in entries.iter().zip(&mut all).filter(|it| it.1.crowded.is_some()) {
        let rate = (fastest_peer.min(figures.rate()) / 2.0).ceil();
        let measured = entry.run(bench, CONNECTIONS, Some(rate as usize))?;
        figures.steady = Some(Measured { per_second: rate, ..measured });
    }
    Ok((all, lowest.into_iter().filter_map(median).collect()))
}

/// It is for servers that have just been under load.
pub fn costs(
    bench: &Bench,
    entries: &[Entry<'_>],
    database: &ServedDatabase,
) -> Result<Vec<Costs>> {
    let mut all = entries.iter().map(|it| it.busy_costs(database)).collect::<Result<Vec<_>>>()?;
    // The contenders take turns within each pause. The last round is for counting queries.
    let (mut times, turn) = (vec![Vec::new(); entries.len()], PAUSE / entries.len() as u32);
    let rounds = bench.scaled(CALLS_WITH_PAUSES);
    std::thread::sleep(PAUSE);
    for round in 0..=rounds {
        for (at, entry) in entries.iter().enumerate() {
            let start = Instant::now();
            if round == rounds {
                all[at].queries.1 = count_queries(database, || entry.send(round).map(drop))?;
            } else {
                entry.send(round)?;
                times[at].push(start.elapsed());
                all[at].after_a_pause = percentile(&mut times[at], 0.5);
            }
            std::thread::sleep(turn.saturating_sub(start.elapsed()));
        }
    }
    Ok(all)
}

fn median(mut runs: Vec<Measured>) -> Option<Measured> {
    runs.sort_by(|a, b| a.per_second.total_cmp(&b.per_second));
    runs.get(runs.len() / 2).copied()
}

impl<'a> Entry<'a> {
    fn new(server: &'a Running, calls: Vec<Call>) -> Result<Self> {
        // So that each call of a run is a repeated one.
        if !server.contender.is_peer {
            calls.iter().try_for_each(|call| call.send(&server.endpoint).map(drop))?;
        }
        let mut entry = Self { server, calls, one_call: Duration::ZERO };
        // Twice, since the first call may find caches cold.
        for number in 0..2 {
            let start = Instant::now();
            entry.send(number)?;
            entry.one_call = start.elapsed();
        }
        eprintln!("  {}: one call takes {:.1?}", server.contender.name, entry.one_call);
        Ok(entry)
    }

    /// It lasts longer for a slow server, so that every connection gets a reply.
    fn run(&self, bench: &Bench, connections: usize, rate: Option<usize>) -> Result<Measured> {
        let round = self.one_call * (connections as u32).max(3);
        let least = if connections == 1 { 1 } else { bench.scaled(SECONDS) };
        let (url, seconds) = (&self.server.endpoint.url, least.max(round.as_secs() as usize + 1));
        let measured = Load { url, calls: &self.calls, connections, seconds, rate }.run()?;
        // It waits behind what the load left queued, which must not count against the next server.
        self.send(0)?;
        Ok(measured)
    }

    fn send(&self, number: usize) -> Result<String> {
        self.calls[(number * 97 + 1) % self.calls.len()].send(&self.server.endpoint)
    }

    fn busy_costs(&self, database: &ServedDatabase) -> Result<Costs> {
        let counted = if self.one_call < Duration::from_millis(100) { COUNTED_CALLS } else { 1 };
        let tokens = count_tokens(&self.send(0)?)?;
        let queries =
            count_queries(database, || (0..counted).try_for_each(|it| self.send(it).map(drop)))?;
        Ok(Costs {
            after_a_pause: Duration::ZERO,
            queries: (queries as f64 / counted as f64, 0),
            resident_bytes: self.server.process.resident_bytes()?,
            tokens,
        })
    }
}

fn count_queries(database: &ServedDatabase, calls: impl FnOnce() -> Result<()>) -> Result<u64> {
    loading::count_queries(database, calls)?.context("the server does not count its queries")
}

/// Of the text that a model would read, by the o200k tokenizer.
fn count_tokens(reply: &str) -> Result<usize> {
    let reply: serde_json::Value =
        serde_json::from_str(&reply[reply.find('{').context("no JSON")?..])?;
    let blocks = reply["result"]["content"].as_array().context("no content")?;
    let text: String = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    let mut node = install::with_node("node")?;
    node.current_dir(install::npm("tokenizer", &["gpt-tokenizer@4.1.2"])?).env("TEXT", text);
    Ok(process::output(
        node.args(["--print", "String(require('gpt-tokenizer').encode(process.env.TEXT).length)"]),
    )?
    .trim()
    .parse()?)
}
