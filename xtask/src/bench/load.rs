//! Load from `wrk`, with the content of every reply checked.

use super::report::{count, time};
use anyhow::{Context, Result, ensure};
use ivd_testbed::{Endpoint, install, process};
use serde_json::{Value, json};
use std::fmt::{self, Write};
use std::process::Command;
use std::time::Duration;

/// A `tools/call`, and text that only a right reply to it holds.
#[derive(Clone)]
pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    pub expected: String,
}

/// Calls, each chosen at random, against one URL on loopback.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub url: &'a str,
    pub calls: &'a [Call],
    pub connections: usize,
    pub seconds: usize,
    /// Requests a second over all connections. With none, each sends as soon as it has a reply.
    pub rate: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Measured {
    pub per_second: f64,
    pub p50: Duration,
    pub p99: Duration,
}

impl Call {
    pub fn message(&self, id: usize) -> String {
        let params = json!({"name": self.tool, "arguments": self.arguments});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
    }

    /// For [`Load::run_with`].
    pub fn exchanges(calls: &[Self]) -> Vec<(String, String)> {
        (1..).zip(calls).map(|(id, call)| (call.expected.clone(), call.message(id))).collect()
    }

    /// Sends it once, and gives the reply if that is right.
    pub fn send(&self, endpoint: &Endpoint) -> Result<String> {
        let reply = self.send_unchecked(endpoint)?;
        ensure!(reply.contains(&self.expected), "a wrong reply to {}: {reply:.500}", self.tool);
        Ok(reply)
    }

    pub fn send_unchecked(&self, endpoint: &Endpoint) -> Result<String> {
        Ok(endpoint.try_send("POST", self.message(1))?.body)
    }
}

/// Requests a second, p50 and p99.
impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rate = match self.per_second {
            ..10.0 => format!("{:.1}", self.per_second),
            _ => count(self.per_second as u64),
        };
        write!(out, "{rate}, {}, {}", time(self.p50), time(self.p99))
    }
}

impl Load<'_> {
    /// One wrong reply, timeout or broken connection is an error.
    pub fn run(&self) -> Result<Measured> {
        self.run_with(&Call::exchanges(self.calls))
    }

    /// With any messages in place of the calls, each after the text that its reply must hold.
    /// Their ids count from 1.
    pub fn run_with(&self, exchanges: &[(String, String)]) -> Result<Measured> {
        let folder = tempfile::tempdir()?;
        let mut lines = String::new();
        for (expected, message) in exchanges {
            writeln!(lines, "{expected}\t{message}")?;
        }
        std::fs::write(folder.path().join("calls"), lines)?;
        std::fs::write(folder.path().join("load.lua"), include_str!("load.lua"))?;

        let root = install::debian("wrk", &["wrk"])?;
        let mut wrk = Command::new(root.join("usr/bin/wrk"));
        wrk.env("LD_LIBRARY_PATH", install::debian_libraries(&root));
        wrk.args(["--threads", "1", "--timeout", "60s", "--script", "load.lua"]);
        wrk.args([
            "--connections",
            &self.connections.to_string(),
            "--duration",
            &self.seconds.to_string(),
        ]);
        wrk.args([self.url, "--", "calls", &self.rate.unwrap_or(0).to_string()]);
        let output = process::output(wrk.current_dir(&folder))?;

        let (_, summary) = output.rsplit_once("summary ").context("wrk gave no summary")?;
        let summary: Value = serde_json::from_str(summary)?;
        let number =
            |key: &str| summary[key].as_u64().with_context(|| format!("wrk gave no {key}"));
        let requests = number("requests")?;
        ensure!(
            requests > 0 && number("failed")? == 0,
            "requests to {} failed:\n{output}",
            self.url
        );
        Ok(Measured {
            per_second: requests as f64 * 1e6 / number("duration")? as f64,
            p50: Duration::from_micros(number("p50")?),
            p99: Duration::from_micros(number("p99")?),
        })
    }
}
