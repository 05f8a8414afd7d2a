//! ivd-mcp beside its peers and its floors, on PostgreSQL, in one run.

mod chart;
pub mod contenders;
mod floors;
mod measure;

use super::Bench;
use super::load::Measured;
use super::loading::generated_postgres;
use super::report::{Table, count, megabytes, time};
use anyhow::{Context, Result, bail};
use contenders::{MAIN, OTHERS, Work};
use measure::{Costs, Figures};

pub fn run(bench: &Bench) -> Result<String> {
    Ok(everyone(bench, bench.scaled(2000))? + &on_a_large_catalog(bench, bench.scaled(20_000))?)
}

fn everyone(bench: &Bench, tables: usize) -> Result<String> {
    let (database, size) = (generated_postgres(tables)?, count(tables as u64));
    let servers = measure::start(bench, MAIN.iter().chain(OTHERS), &database)?;
    let floors = floors::start(bench, &servers[0], tables)?;
    let entries = measure::entries(&servers, Work::Describe, tables)?;
    let (describe, lowest) = measure::speeds(bench, &entries, &floors)?;
    let costs = cost_table(&describe, &measure::costs(bench, &entries, &database)?);
    let mut table = speed_table(&describe);
    for (floor, measured) in floors.iter().zip(&lowest) {
        table.row(&[&floor.name, &"", measured, &""]);
    }
    let (search, _) =
        measure::speeds(bench, &measure::entries(&servers, Work::Search, tables)?, &[])?;

    if !bench.is_quick {
        let bars: Vec<_> = (describe.iter())
            .map(|it| (it.contender.name, it.rate(), !it.contender.is_peer))
            .collect();
        let title = format!("Describe one table of {size}: requests a second at 64 connections");
        let chart = chart::bars(&title, &bars);
        std::fs::write(ivd_testbed::workspace().join("docs/performance.svg"), chart)?;
    }
    Ok(format!(
        "### Describe, {size} tables\n\n{}\n\n{table}\n{costs}\n### Search, {size} tables\n\n{}",
        ratios(&describe, &lowest[0])?,
        speed_table(&search),
    ))
}

fn on_a_large_catalog(bench: &Bench, tables: usize) -> Result<String> {
    let (database, mut page) = (generated_postgres(tables)?, String::new());
    let servers = measure::start(bench, MAIN.iter(), &database)?;
    for (work, name) in [(Work::Describe, "Describe"), (Work::Search, "Search")] {
        let (figures, _) = measure::speeds(bench, &measure::entries(&servers, work, tables)?, &[])?;
        page += &format!("\n### {name}, {} tables\n\n", count(tables as u64));
        page += &speed_table(&figures).to_string();
    }
    Ok(page)
}

fn speed_table(figures: &[Figures]) -> Table {
    #[rustfmt::skip]
    let mut table = Table::new(&[
        "Server", "1 connection: per s, p50, p99", "64: per s, p50, p99", "Fixed rate: per s, p50, p99",
    ]);
    for it in figures {
        let [crowded, steady] =
            [it.crowded, it.steady].map(|it| it.map_or("too slow".to_owned(), |it| it.to_string()));
        table.row(&[&it.contender.name, &it.alone, &crowded, &steady]);
    }
    table
}

fn cost_table(figures: &[Figures], costs: &[Costs]) -> Table {
    #[rustfmt::skip]
    let mut table = Table::new(&[
        "Server", "A call every 5 s: p50", "Queries a call: busy, every 5 s", "Memory", "Tokens",
    ]);
    for (Figures { contender, .. }, it) in figures.iter().zip(costs) {
        let queries = format!("{:.1}, {}", it.queries.0, it.queries.1);
        let (pause, memory) = (time(it.after_a_pause), megabytes(it.resident_bytes));
        table.row(&[&contender.name, &pause, &queries, &memory, &it.tokens]);
    }
    table
}

/// `figures` start with those of [`MAIN`].
fn ratios(figures: &[Figures], hyper: &Measured) -> Result<String> {
    let [repeated, uncached, peer, ..] = figures else { bail!("a main contender has no figures") };
    let p99 = |it: &Figures| it.steady.map(|it| it.p99).context("no run at a fixed rate");
    Ok(format!(
        "Repeated describes run at {:.1} times the rate of {}, which is {:.0}% of bare hyper's. At \
         one fixed rate their p99 is {:.2} of the peer's. Uncached describes run at {:.1} times its \
         rate.",
        repeated.rate() / peer.rate(),
        peer.contender.name,
        repeated.rate() / hyper.per_second * 100.0,
        p99(repeated)?.div_duration_f64(p99(peer)?),
        uncached.rate() / peer.rate(),
    ))
}
