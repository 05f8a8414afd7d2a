//! What no server here can beat: bare hyper, and an instance of a component that does nothing.

use super::contenders::{Running, Work};
use crate::bench::load::Call;
use crate::bench::{Bench, UNCACHED};
use anyhow::{Context, Result};
use ivd_testbed::{Server, guests, process, workspace};
use std::process::Command;

pub struct Floor {
    pub name: &'static str,
    pub server: Server,
    pub calls: Vec<Call>,
}

/// They get the describes that `ours` gets, and hyper gives the bytes that it gives.
pub fn start(bench: &Bench, ours: &Running, tables: usize) -> Result<[Floor; 2]> {
    let calls = ours.contender.calls(Work::Describe, tables).context("it cannot describe")?;
    let reply = bench.path("reply.json");
    std::fs::write(&reply, calls[0].send(&ours.endpoint)?)?;
    let (profile, folder) = if bench.is_quick { ("dev", "debug") } else { ("release", "release") };
    let build = ["build", "--quiet", "--profile", profile, "--package", "bare-hyper"];
    process::run(process::cargo().args(build))?;
    let hyper = workspace().join("target").join(folder).join("bare-hyper");
    let idle = format!("{UNCACHED}\ncomponent.path = {:?}", guests::build("guest-idle")?);
    let any_result = |call: &Call| Call { expected: "result".to_owned(), ..call.clone() };
    let idle = Floor {
        name: "A component that does nothing, uncached",
        server: bench.serve(&idle)?,
        calls: calls.iter().map(any_result).collect(),
    };
    let server = Server::start(Command::new(hyper).arg(reply), &bench.path("log"))?;
    Ok([Floor { name: "Bare hyper, the same bytes", server, calls }, idle])
}
