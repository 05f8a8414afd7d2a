//! The import `plugins`, by which a component reaches those of its endpoint.

use super::plugin::{Plugin, PluginCall, PluginResult};
use super::{Answering, Environment, Part};
use crate::config::plugin;
use crate::sandbox::store::Guest;
use arc_swap::ArcSwap;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ivd_wit::host::plugins::{Failure, Host, PluginTool};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use tokio::task::JoinSet;
use wasmtime::Result;

/// The place of one plugin, which knows the version in service.
pub trait PluginSlot: Send + Sync {
    fn settings(&self) -> &Arc<plugin::Plugin>;

    fn in_service(&self) -> Arc<Plugin>;

    fn find(self: Arc<Self>, tool: &str) -> Option<FoundTool>;

    /// Whether the tool went with a version that failed its probation.
    fn has_withdrawn(&self, tool: &str) -> bool;
}

/// A tool of the version that was in service when it was found, whatever is swapped after that.
pub struct FoundTool {
    pub listing: PluginTool,
    pub call: Box<dyn FnOnce(PluginCall) -> Called + Send>,
}

/// The error tells of a fault.
type Called = BoxFuture<'static, Result<PluginResult, String>>;

/// The slots of all plugins. Clones share them.
#[derive(Clone, Default)]
pub struct Plugins {
    slots: Arc<ArcSwap<Vec<Arc<dyn PluginSlot>>>>,
    generation: Arc<AtomicU64>,
}

impl Plugins {
    pub fn new(generation: Arc<AtomicU64>) -> Self {
        Self { slots: Arc::default(), generation }
    }

    pub fn set(&self, slots: Vec<Arc<dyn PluginSlot>>) {
        self.slots.store(Arc::new(slots));
    }

    /// It is another whenever other versions are in service.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }
}

impl Environment {
    /// Those that the endpoint chooses, by name.
    pub fn plugin_slots(&self) -> Vec<Arc<dyn PluginSlot>> {
        let slots = self.plugins.slots.load();
        slots.iter().filter(|it| self.endpoint.takes_plugin(&it.settings().name)).cloned().collect()
    }

    /// Each with its name. The endpoint's `tools` may withhold some of their tools.
    pub fn plugins_in_service(&self) -> Vec<(String, Arc<Plugin>)> {
        let slots = self.plugin_slots().into_iter();
        let plugins = slots.map(|slot| (slot.settings().name.clone(), slot.in_service()));
        plugins.filter(|(_, plugin)| !plugin.tools.is_empty()).collect()
    }

    fn find_plugin_tool(&self, tool: &str) -> Option<FoundTool> {
        let slots = self.endpoint.offers_tool(tool).then(|| self.plugin_slots())?;
        slots.iter().find_map(|slot| Arc::clone(slot).find(tool)).or_else(|| {
            // Where it had replaced a built-in tool, that one answers again.
            let is_added = |slot: &&Arc<dyn PluginSlot>| {
                slot.has_withdrawn(tool) && slot.settings().replaces.iter().all(|it| it != tool)
            };
            slots.iter().find(is_added).map(|slot| withdrawn(&slot.settings().name, tool))
        })
    }
}

fn withdrawn(plugin: &str, tool: &str) -> FoundTool {
    let why = format!(
        "The plugin {plugin} had {tool} in a version that kept failing, and was rolled back. \
         tools/list names the tools that are left."
    );
    let listing = PluginTool {
        name: tool.to_owned(),
        title: None,
        description: String::new(),
        input_schema: "{}".to_owned(),
    };
    FoundTool { listing, call: Box::new(|_: PluginCall| std::future::ready(Err(why)).boxed()) }
}

impl Host for Guest<Answering> {
    fn list_tools(&mut self) -> Result<Vec<PluginTool>> {
        let (environment, mut tools) = (&self.role.environment, Vec::<PluginTool>::new());
        if !matches!(self.role.part, Part::Component { .. }) {
            return Ok(tools);
        }
        for slot in environment.plugin_slots() {
            for tool in &slot.in_service().tools {
                // A failed probation can bring back a name that another plugin has taken since.
                let is_taken = tools.iter().any(|known| known.name == tool.name);
                if !is_taken && environment.endpoint.offers_tool(&tool.name) {
                    tools.push(tool.clone());
                }
            }
        }
        Ok(tools)
    }

    fn find_tool(&mut self, name: String) -> Result<Option<PluginTool>> {
        let Part::Component { found, .. } = &mut self.role.part else { return Ok(None) };
        let found = found.get_mut();
        *found = self.role.environment.find_plugin_tool(&name).map(Box::new);
        Ok(found.as_ref().map(|tool| tool.listing.clone()))
    }

    async fn call_tool(
        &mut self,
        name: String,
        arguments: String,
    ) -> Result<Result<String, Failure>> {
        let role = &mut self.role;
        let Part::Component { found, toolkit } = &mut role.part else {
            wasmtime::bail!("it called a plugin, which only the component may")
        };
        let found = found.get_mut().take().filter(|it| it.listing.name == name).map(|it| *it);
        let Some(tool) = found.or_else(|| role.environment.find_plugin_tool(&name)) else {
            return Ok(Err(Failure::Fault(format!("No plugin has the tool {name:.80}."))));
        };
        let call = PluginCall {
            tool: name,
            arguments,
            environment: Arc::clone(&role.environment),
            toolkit: toolkit.clone(),
            reads: Arc::clone(&role.reads),
            is_stdio: role.is_stdio,
            deadline: role.deadline,
        };
        // A task of its own, so that its processor time is not charged to the component. The set
        // ends it if the request is dropped.
        let mut task = JoinSet::new();
        task.spawn(crate::telemetry::in_trace((tool.call)(call)));
        Ok(match task.join_next().await {
            Some(Ok(Ok(result))) => result.map_err(Failure::Refused),
            Some(Ok(Err(fault))) => Err(Failure::Fault(fault)),
            _ => Err(Failure::Fault("The server failed. See its log.".to_owned())),
        })
    }
}
