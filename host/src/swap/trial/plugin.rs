//! The trial of a plugin: its tools are called as a client would, through each endpoint's component.

use super::{Trial, Version, add_new, differences, live_catalogs};
use crate::config::plugin;
use crate::mcp::client::ListedTool;
use crate::sandbox::{Component, Environment, FoundTool, Plugin, PluginCall, PluginSlot};
use crate::swap::artifact::Id;
use crate::swap::loader::Trusted;
use crate::swap::report::SwapReport;
use anyhow::{Context, Result};
use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::{Value, json};
use std::sync::{Arc, OnceLock};

pub async fn run(
    settings: &Arc<plugin::Plugin>,
    candidate: &Trusted<Plugin>,
    incumbent: Option<&Trusted<Plugin>>,
    endpoints: &[(Arc<Component>, Arc<Environment>)],
) -> Result<SwapReport> {
    let incumbent = incumbent.filter(|it| it.id != Id::Absent);
    let mut report = SwapReport::between(candidate.id, incumbent.map(|it| it.id));
    let (tools, known) = (listed(&candidate.component), incumbent.map(|it| listed(&it.component)));
    report.changes = differences::between(known.as_deref().unwrap_or_default(), &tools);
    if tools.is_empty() {
        return Ok(report);
    }
    let opened = join_all(endpoints.iter().map(|(_, it)| live_catalogs(it))).await;
    for ((component, environment), (catalogs, notes)) in endpoints.iter().zip(opened) {
        let version = |plugin: &Trusted<Plugin>| Version {
            component: Arc::clone(component),
            plugin: Some((Arc::clone(settings), Arc::clone(&plugin.component))),
        };
        let (new, old) = (version(candidate), incumbent.map(version));
        let environment = Arc::clone(environment);
        let trial = Trial { candidate: &new, incumbent: old.as_ref(), environment };
        let mut offered = listed(&candidate.component);
        offered.retain(|tool| trial.environment.endpoint.offers_tool(&tool.name));
        let failed = || format!("it fails the trial on {}", trial.environment.endpoint.path);
        trial.use_tools(&offered, known.as_deref(), &catalogs).await.with_context(failed)?;
        add_new(&mut report.notes, notes);
        let withheld = tools.iter().filter(|tool| offered.iter().all(|it| it.name != tool.name));
        let path = &trial.environment.endpoint.path;
        let note = |tool: &ListedTool| format!("{} is not among the `tools` of {path}", tool.name);
        add_new(&mut report.notes, withheld.map(note).collect());
    }
    Ok(report)
}

fn listed(plugin: &Plugin) -> Vec<ListedTool> {
    let tools = plugin.tools.iter().map(|tool| {
        let schema: Value = serde_json::from_str(&tool.input_schema).unwrap_or_default();
        let listing =
            json!({"title": tool.title, "description": tool.description, "inputSchema": schema});
        ListedTool { name: tool.name.clone(), input_schema: schema, listing }
    });
    tools.collect()
}

/// Serves one version for one request, and keeps its fault, which no probation or metric counts.
pub struct OnTrial {
    pub settings: Arc<plugin::Plugin>,
    pub plugin: Arc<Plugin>,
    pub fault: OnceLock<String>,
}

impl PluginSlot for OnTrial {
    fn settings(&self) -> &Arc<plugin::Plugin> {
        &self.settings
    }

    fn in_service(&self) -> Arc<Plugin> {
        Arc::clone(&self.plugin)
    }

    fn find(self: Arc<Self>, tool: &str) -> Option<FoundTool> {
        let listing = self.plugin.tool(tool)?.clone();
        let call = move |call: PluginCall| {
            async move {
                let outcome = self.plugin.call(&self.settings, &call).await;
                outcome.map_err(|fault| self.fault.get_or_init(|| self.plugin.tell(&fault)).clone())
            }
            .boxed()
        };
        Some(FoundTool { listing, call: Box::new(call) })
    }

    fn has_withdrawn(&self, _: &str) -> bool {
        false
    }
}
