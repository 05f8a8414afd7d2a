//! The module inside Envoy, against Envoy in front of `serve`, and what it costs other routes.

use super::Bench;
use super::load::{Call, Load, Measured};
use super::report::Table;
use anyhow::{Context, Result};
use ivd_testbed::{Server, envoy, generated, process};
use serde_json::json;
use std::net::SocketAddr;
use std::{fs, thread};

const TABLES: usize = 2_000;
const BUSY: usize = 16;

/// An app that costs next to nothing, so that it hides nothing.
const APP: &str = include_str!("envoy-app.yaml");

pub fn run(bench: &Bench) -> Result<String> {
    let tables = bench.scaled(TABLES);
    let config = format!("[[database]]\nname = 'DB'\nurl = '{}'", bench.sqlite(tables)?);
    let serve = bench.serve(&config)?;
    let app = start(bench, "", |front| envoy::moved(APP, &[(3000, front)]))?;
    let module = start(bench, &config, |front| envoy::with_module(front, &app))?;
    let in_front = start(bench, "", |front| without_module(front, &serve))?;
    let plain = start(bench, "", |front| without_module(front, &app))?;

    let describe = |name: String| Call {
        tool: "ivd__describe_table",
        expected: format!(r#"\"table_name\":\"{name}\",\"found\":true"#),
        arguments: json!({"table": name}),
    };
    let calls: Vec<_> = (0..tables).map(generated::table_name).map(describe).collect();
    for server in [&module, &in_front] {
        process::wait_for("the catalog", || calls[0].send(server).ok())?;
    }
    let describes = [module.url.as_str(), in_front.url.as_str()];
    let (one, one_ratio) = take_turns(describes, &calls, 1, bench.scaled(15))?;
    let (busy, busy_ratio) = take_turns(describes, &calls, BUSY, bench.scaled(15))?;

    // A host goes on working for a moment after its last request.
    thread::sleep(std::time::Duration::from_secs(1));
    let other = [Call { tool: "none", arguments: json!({}), expected: "app".to_owned() }];
    let [with, without] = [&module, &plain].map(|envoy| envoy.at("/app").url);
    let (idle, idle_ratio) = take_turns([&with, &without], &other, BUSY, bench.scaled(41))?;

    let mut table =
        Table::new(&["Requests a second, p50, p99", "With the module", "Without", "Ratio"]);
    for (name, [with, without], ratio) in [
        ("A describe, 1 connection".to_owned(), one, one_ratio),
        (format!("A describe, {BUSY} connections"), busy, busy_ratio),
        (format!("Another route, {BUSY} connections"), idle, idle_ratio),
    ] {
        table.row(&[&name, &with, &without, &format!("{ratio:.2}")]);
    }
    Ok(format!(
        "Envoy {} with one worker. Without the module, it sends a describe on to `serve`. The other \
         route leads to an app that answers at once, while the module is idle. The sides take turns \
         of a second: each has its median turn, and a ratio is the median of the pairs.\n\n{table}",
        envoy::VERSION,
    ))
}

/// Envoy, with `config` as its `ivd.toml`, and the module that was built with the binary.
fn start(
    bench: &Bench,
    config: &str,
    yaml: impl FnOnce(SocketAddr) -> Result<String>,
) -> Result<Server> {
    let built = bench.binary.parent().context("the binary has no folder")?;
    let mut folders = [built.to_owned(), built.join("deps")].into_iter();
    let modules = folders.find(|folder| folder.join(envoy::MODULE).exists());
    let modules = modules.with_context(|| format!("no {} beside the binary", envoy::MODULE))?;
    let mut command = envoy::command(envoy::VERSION)?;
    command.envs(bench.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("ENVOY_DYNAMIC_MODULES_SEARCH_PATH", modules).args(["--concurrency", "1"]);

    let (folder, front) = (bench.path("envoy"), ([127, 0, 0, 1], process::free_port()?).into());
    fs::create_dir(&folder)?;
    fs::write(folder.join("ivd.toml"), config)?;
    envoy::start(&mut command, &folder, &yaml(front)?, front)
}

fn without_module(front: SocketAddr, app: &Server) -> Result<String> {
    let yaml = envoy::with_module(front, app)?;
    let (before, rest) = yaml.split_once("- name: ivd-mcp").context("the example has no module")?;
    Ok(format!("{before}{}", &rest[rest.find("- name:").context("the example has no router")?..]))
}

/// The median turn of each URL, and the median ratio of the first's rate to the second's. A
/// machine's speed drifts, so only neighbouring turns are compared.
fn take_turns(
    urls: [&str; 2],
    calls: &[Call],
    connections: usize,
    rounds: usize,
) -> Result<([Measured; 2], f64)> {
    let mut turns = [Vec::new(), Vec::new()];
    for round in 0..rounds {
        for side in [round % 2, 1 - round % 2] {
            let load = Load { url: urls[side], calls, connections, seconds: 1, rate: None };
            turns[side].push(load.run()?);
        }
    }
    let pairs = turns[0].iter().zip(&turns[1]);
    let ratio = median(pairs.map(|(a, b)| a.per_second / b.per_second).collect(), |it| *it);
    Ok((turns.map(|side| median(side, |it| it.per_second)), ratio))
}

fn median<T: Copy>(mut samples: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    samples.sort_by(|a, b| key(a).total_cmp(&key(b)));
    samples[samples.len() / 2]
}
