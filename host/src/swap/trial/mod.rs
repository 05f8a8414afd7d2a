//! Asks a new component what clients will, on the live catalogs, before any client does.
//!
//! A fault fails it. So does an error where the component in service has a result: one that both
//! give is the catalog's, or comes from our guess at the arguments.

mod arguments;
mod differences;

use super::change::printable;
use super::report::SwapReport;
use crate::sandbox::{Component, Environment, Message};
use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::future::{join_all, try_join_all};
use ivd_wit::host::OpenCatalog;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout};

const MAX_TOOLS: usize = 256;
/// For each endpoint. A MASTER may list hundreds.
const MAX_DATABASES: usize = 8;
/// Well within the pool's spare instances.
const CALLS_AT_ONCE: usize = 16;
/// A database that has not connected by then is left out, and does not hold up the swap.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

const REQUEST_ID: u32 = 1;

/// The trial on one endpoint.
struct Trial<'a> {
    candidate: &'a Arc<Component>,
    incumbent: Option<&'a Arc<Component>>,
    environment: &'a Arc<Environment>,
}

/// It leaves the candidate with an index of each catalog that it was tried on.
pub async fn run(
    candidate: &Arc<Component>,
    incumbent: Option<&Arc<Component>>,
    environments: &[Arc<Environment>],
) -> Result<SwapReport> {
    let mut report = SwapReport::between(candidate, incumbent.map(|it| &**it));
    // All at once, so that silent databases cost one wait between them.
    let opened = join_all(environments.iter().map(|it| live_catalogs(it))).await;
    for (environment, (catalogs, notes)) in environments.iter().zip(opened) {
        let trial = Trial { candidate, incumbent, environment };
        let failed = || format!("it fails the trial on {}", environment.endpoint.path);
        let (old, new) = trial.run(&catalogs).await.with_context(failed)?;
        let changes = old.map(|old| differences::between(&old, &new)).unwrap_or_default();
        add_new(&mut report.changes, changes);
        add_new(&mut report.notes, notes);
    }
    Ok(report)
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !known.contains(item));
    known.extend(more);
}

/// The catalogs that callers use, or else the first ones, with a note on each that is left out.
async fn live_catalogs(environment: &Environment) -> (Vec<OpenCatalog>, Vec<String>) {
    let records = timeout(CONNECT_TIMEOUT, environment.scope.known_records()).await;
    let mut records = records.unwrap_or_default();
    if records.is_empty() {
        return (Vec::new(), vec!["with no database, the ivd__ tools were not tried".to_owned()]);
    }
    if records.iter().any(|record| record.snapshot_age().is_some()) {
        records.retain(|record| record.snapshot_age().is_some());
    }
    records.truncate(MAX_DATABASES);
    let deadline = Instant::now() + environment.limits.time;
    let opened = records.iter().map(|record| async move {
        let mut attempt = std::pin::pin!(environment.scope.open_unless_down(record, deadline));
        match timeout(CONNECT_TIMEOUT, &mut attempt).await {
            Ok(opened) => opened.ok(),
            Err(_) if record.is_connected() => attempt.await.ok(),
            Err(_) => None,
        }
    });
    let (mut catalogs, mut notes) = (Vec::new(), Vec::new());
    for (opened, record) in join_all(opened).await.into_iter().zip(&records) {
        match opened {
            Some(catalog) => catalogs.push(catalog),
            None => notes.push(format!("not tried on {}, which is down", record.config().name)),
        }
    }
    (catalogs, notes)
}

impl Trial<'_> {
    /// Gives the tools of the incumbent, if it lists any, and those of the candidate.
    async fn run(&self, catalogs: &[OpenCatalog]) -> Result<(Option<Vec<Value>>, Vec<Value>)> {
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "ivd-mcp trial", "version": env!("CARGO_PKG_VERSION")},
        });
        let welcome = self.ask(self.candidate, "initialize", &hello).await;
        let welcome = welcome.and_then(|result| result).context("initialize")?;
        ensure!(welcome["protocolVersion"].is_string(), "initialize: it gives no protocolVersion");

        let tools = self.tools(self.candidate).await.context("tools/list")?;
        let known = match self.incumbent {
            Some(incumbent) => self.tools(incumbent).await.ok(),
            None => None,
        };
        let mut calls = Vec::new();
        for tool in &tools {
            let needs_database = tool["name"].as_str().is_some_and(|it| it.starts_with("ivd__"));
            let is_known = known.iter().flatten().any(|old| {
                old["name"] == tool["name"]
                    && old["inputSchema"]["required"] == tool["inputSchema"]["required"]
            });
            match needs_database {
                true => calls.extend(catalogs.iter().map(|it| (tool, Some(it), is_known))),
                false => calls.push((tool, None, is_known)),
            }
        }
        for catalog in catalogs {
            self.index(catalog).await?;
        }
        for batch in calls.chunks(CALLS_AT_ONCE) {
            let mut running = Vec::new();
            for (tool, catalog, is_known) in batch {
                running.push(self.call(tool, *catalog, *is_known));
            }
            try_join_all(running).await?;
        }
        Ok((known, tools))
    }

    async fn tools(&self, component: &Arc<Component>) -> Result<Vec<Value>> {
        let listing = self.ask(component, "tools/list", &json!({})).await??;
        let tools = listing["tools"].as_array().context("it gives no list of tools")?;
        ensure!(tools.len() <= MAX_TOOLS, "it lists more than {MAX_TOOLS} tools");
        let is_whole = |tool: &Value| tool["name"].is_string() && tool["inputSchema"].is_object();
        ensure!(tools.iter().all(is_whole), "it lists a tool without a name or an inputSchema");
        Ok(tools.clone())
    }

    async fn index(&self, catalog: &OpenCatalog) -> Result<()> {
        let limits = &self.environment.limits;
        let Err(fault) = self.candidate.blobs(catalog, limits).await else {
            return Ok(());
        };
        // A catalog that is too large for either must not stand in the way of every swap.
        match self.incumbent {
            Some(incumbent) if incumbent.blobs(catalog, limits).await.is_err() => Ok(()),
            _ => bail!("indexing {}: it {fault}", catalog.database),
        }
    }

    async fn call(
        &self,
        tool: &Value,
        catalog: Option<&OpenCatalog>,
        is_known: bool,
    ) -> Result<()> {
        let arguments = arguments::guess(&tool["inputSchema"], catalog);
        let params = json!({"name": tool["name"], "arguments": arguments});
        let call = |component| self.ask(component, "tools/call", &params);
        let judged = async {
            if call(self.candidate).await?.is_err()
                && let Some(incumbent) = self.incumbent.filter(|_| is_known)
                && matches!(call(incumbent).await, Ok(Ok(_)))
            {
                // Once more, since the database may have come back between the two.
                call(self.candidate).await??;
            }
            anyhow::Ok(())
        };
        let name = printable(tool["name"].as_str().unwrap_or_default());
        judged.await.with_context(|| format!("{name} with {arguments}"))
    }

    /// The outer error is a fault. The inner one is an error that the component gave in good form.
    async fn ask(
        &self,
        component: &Arc<Component>,
        method: &str,
        params: &Value,
    ) -> Result<Result<Value>> {
        let body = json!({"jsonrpc": "2.0", "id": REQUEST_ID, "method": method, "params": params});
        let message = Message { body: body.to_string().into(), ..Message::default() };
        let outcome = component.answer(self.environment, &message).await;
        let reply = outcome.reply.map_err(|fault| anyhow!("it {fault}"))?;
        let mut reply: Value = serde_json::from_slice(reply.response.body()).unwrap_or_default();
        ensure!(reply["id"] == REQUEST_ID, "its reply does not carry the request's id");
        let error = match &reply["result"] {
            Value::Null => &reply["error"]["message"],
            result if result["isError"] == true => &result["content"][0]["text"],
            result if method == "tools/call" && !result["content"].is_array() => {
                bail!("its result has no content")
            }
            _ => return Ok(Ok(reply["result"].take())),
        };
        Ok(Err(anyhow!("it answers with the error {}", printable(&error.to_string()))))
    }
}
