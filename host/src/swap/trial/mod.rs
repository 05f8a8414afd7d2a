//! Asks a new component or plugin what clients will, on the live catalogs, before any client does.
//!
//! A fault fails it. So does an error where the component in service has a result: one that both
//! give is the catalog's, or comes from our guess at the arguments.

mod differences;
mod plugin;
mod samples;

use super::report::{SwapReport, printable};
use crate::config::limits::Limits;
use crate::mcp::client::{self, ErrorReply, ListedTool};
use crate::sandbox::{Component, Environment, Fault, Message, Plugin, PluginSlot, Plugins};
use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use futures_util::future::{join_all, try_join_all};
use ivd_protocol::{INVALID_PARAMS, needs_database};
use ivd_wit::host::OpenCatalog;
use plugin::OnTrial;
pub(super) use plugin::run as run_plugin;
use serde_json::Value;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::time::{Instant, timeout};

const MAX_TOOLS: usize = 256;
/// For each endpoint. A MASTER may list hundreds.
const MAX_DATABASES: usize = 8;
/// Well within the pool's spare instances.
const CALLS_AT_ONCE: usize = 16;
/// A database that has not connected by then is left out, and does not hold up the swap.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// What answers: a component by itself, or one plugin through it.
struct Version {
    component: Arc<Component>,
    plugin: Option<(Arc<crate::config::plugin::Plugin>, Arc<Plugin>)>,
}

/// The trial on one endpoint.
struct Trial<'a> {
    candidate: &'a Version,
    incumbent: Option<&'a Version>,
    environment: Arc<Environment>,
}

/// It leaves the candidate with an index of each catalog that it was tried on.
pub async fn run(
    candidate: &Arc<Component>,
    incumbent: Option<&Arc<Component>>,
    environments: &[Arc<Environment>],
) -> Result<SwapReport> {
    let mut report = SwapReport::between(candidate.digest, incumbent.map(|it| it.digest));
    let alone = |it: &Arc<Component>| Version { component: Arc::clone(it), plugin: None };
    let (candidate, incumbent) = (alone(candidate), incumbent.map(alone));
    let (candidate, incumbent) = (&candidate, incumbent.as_ref());
    // All at once, so that silent databases cost one wait between them.
    let opened = join_all(environments.iter().map(|it| live_catalogs(it))).await;
    for (environment, (catalogs, notes)) in environments.iter().zip(opened) {
        let trial = Trial { candidate, incumbent, environment: Arc::clone(environment) };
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
    async fn run(
        &self,
        catalogs: &[OpenCatalog],
    ) -> Result<(Option<Vec<ListedTool>>, Vec<ListedTool>)> {
        let initialized = self.result(self.candidate, client::initialize()).await;
        initialized.and_then(|result| client::check_initialized(&result)).context("initialize")?;
        let tools = self.tools(self.candidate).await.context("tools/list")?;
        let known = match self.incumbent {
            Some(incumbent) => self.tools(incumbent).await.ok(),
            None => None,
        };
        self.use_tools(&tools, known.as_deref(), catalogs).await?;
        Ok((known, tools))
    }

    /// `known` are those of the incumbent.
    async fn use_tools(
        &self,
        tools: &[ListedTool],
        known: Option<&[ListedTool]>,
        catalogs: &[OpenCatalog],
    ) -> Result<()> {
        for catalog in catalogs {
            self.index(catalog).await?;
        }

        // With the endpoint pinned, a call reaches each database without having to name it.
        let pin = |it: &OpenCatalog| Self {
            environment: self.environment.pinned_to(&it.database),
            ..*self
        };
        let pinned: Vec<_> = catalogs.iter().map(pin).collect();
        let resources = match pinned.first() {
            Some(trial) => trial.result(self.candidate, client::list_resources()).await.ok(),
            None => None,
        };
        let resource = resources.as_ref().and_then(client::first_resource_in);

        let mut calls = Vec::new();
        for tool in tools {
            let is_known = known.into_iter().flatten().any(|old| {
                old.name == tool.name
                    && old.input_schema["required"] == tool.input_schema["required"]
            });
            let samples = |catalog| samples::arguments(&tool.input_schema, catalog, resource);
            if needs_database(&tool.name) {
                for (trial, catalog) in pinned.iter().zip(catalogs) {
                    calls.push(trial.call(&tool.name, samples(Some(catalog)), is_known));
                }
            } else {
                calls.push(self.call(&tool.name, samples(None), is_known));
            }
        }
        while !calls.is_empty() {
            try_join_all(calls.drain(..calls.len().min(CALLS_AT_ONCE))).await?;
        }
        Ok(())
    }

    async fn tools(&self, version: &Version) -> Result<Vec<ListedTool>> {
        let tools = client::tools_in(&self.result(version, client::list_tools()).await?)?;
        ensure!(tools.len() <= MAX_TOOLS, "it lists more than {MAX_TOOLS} tools");
        Ok(tools)
    }

    async fn index(&self, catalog: &OpenCatalog) -> Result<()> {
        let limits = &self.environment.limits;
        let Err(fault) = self.candidate.index(catalog, limits).await else { return Ok(()) };
        // A catalog that is too large for either must not stand in the way of every swap.
        match self.incumbent {
            Some(incumbent) if incumbent.index(catalog, limits).await.is_err() => Ok(()),
            _ => bail!("indexing {}: it {fault}", catalog.database),
        }
    }

    /// `is_known` says that the incumbent has a tool to compare with.
    async fn call(&self, tool: &str, samples: Vec<Value>, is_known: bool) -> Result<()> {
        let mut has_result = false;
        for arguments in samples {
            let request = || client::call_tool(tool, &arguments);
            let judged = async {
                let error = match self.ask(self.candidate, request()).await? {
                    Ok(result) => {
                        has_result = true;
                        return client::check_called(&result);
                    }
                    Err(error) => error,
                };
                // Having taken one kind of text, it may well refuse the other kinds.
                let is_excused = has_result && error.code == Some(INVALID_PARAMS.into());
                if let Some(incumbent) = self.incumbent.filter(|_| is_known && !is_excused)
                    && self.result(incumbent, request()).await.is_ok()
                {
                    // Once more, since the database may have come back between the two.
                    self.result(self.candidate, request()).await?;
                }
                Ok(())
            };
            judged.await.with_context(|| {
                let database = self.environment.endpoint.pin.as_ref().map(|it| format!(" on {it}"));
                format!("{}{} with {arguments}", printable(tool), database.unwrap_or_default())
            })?;
        }
        Ok(())
    }

    async fn result(&self, version: &Version, request: Bytes) -> Result<Value> {
        let answer = self.ask(version, request).await?;
        answer.map_err(|error| anyhow!("it answers with the error {:?}", printable(&error.message)))
    }

    /// The outer error is a fault.
    async fn ask(&self, version: &Version, body: Bytes) -> Result<Result<Value, ErrorReply>> {
        let plugin = (version.plugin.clone()).map(|(settings, plugin)| {
            Arc::new(OnTrial { settings, plugin, fault: OnceLock::new() })
        });
        // Those in service are not on trial, and their faults are not the candidate's.
        let plugins = Plugins::default();
        plugins.set(plugin.iter().map(|it| Arc::clone(it) as Arc<dyn PluginSlot>).collect());
        let (environment, message) =
            (self.environment.with_plugins(plugins), Message { body, ..Message::default() });
        let outcome = version.component.answer(&environment, &message).await;
        if let Some(fault) = plugin.as_ref().and_then(|it| it.fault.get()) {
            bail!("it {fault}");
        }
        client::result_of(outcome.reply.map_err(|fault| anyhow!("it {fault}"))?.response.body())
    }
}

impl Version {
    async fn index(&self, catalog: &OpenCatalog, limits: &Limits) -> Result<(), Fault> {
        match &self.plugin {
            Some((settings, plugin)) => plugin.blobs(catalog, &settings.limits).await.map(drop),
            None => self.component.blobs(catalog, limits).await.map(drop),
        }
    }
}
