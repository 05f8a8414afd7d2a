//! One plugin, as a call meets it.

use super::artifact::{Artifact, Id};
use super::loader::Trusted;
use super::report::{PluginStatus, SwapReport};
use super::slot::{Serving, Slot, SlotConfig, Swappable};
use super::{names, trial};
use crate::config::plugin::{self, check_name};
use crate::sandbox::{
    Component, Environment, Fault, FoundTool, Plugin, PluginCall, PluginResult, PluginSlot,
};
use anyhow::{Error, Result};
use futures_util::FutureExt;
use std::sync::{Arc, Weak};

pub struct Context {
    pub settings: Arc<plugin::Plugin>,
    /// The slots of all components. Weak, since their endpoints hold the plugins.
    pub components: Vec<Weak<Slot>>,
}

impl Context {
    /// Each endpoint that chooses the plugin, with the component that it has in service.
    fn endpoints(&self) -> Vec<(Arc<Component>, Arc<Environment>)> {
        let mut endpoints = Vec::new();
        for slot in self.components.iter().filter_map(Weak::upgrade) {
            let all = slot.config.context.iter();
            let chosen = all.filter(|it| it.endpoint.takes_plugin(&self.settings.name));
            endpoints.extend(chosen.map(|environment| (slot.current(), Arc::clone(environment))));
        }
        endpoints
    }

    /// Where, and why, its tools cannot be called.
    pub fn obstacles(&self) -> Vec<String> {
        let endpoints = self.endpoints();
        if endpoints.is_empty() {
            return vec!["no endpoint has it among its `plugins`".to_owned()];
        }
        let unfit = endpoints.iter().filter(|(component, _)| !component.serves_plugins());
        unfit.map(|(component, it)| names::predates_plugins(component, it)).collect()
    }
}

impl Swappable for Plugin {
    type Context = Context;

    const NOUN: &'static str = "plugin";
    const LAST_RESORT: Id = Id::Absent;

    fn title(config: &SlotConfig<Self>) -> String {
        format!("plugin {}", config.context.settings.name)
    }

    fn environments(config: &SlotConfig<Self>) -> Vec<Arc<Environment>> {
        config.context.endpoints().into_iter().map(|(_, environment)| environment).collect()
    }

    async fn compile(config: &SlotConfig<Self>, artifact: &Artifact) -> Result<Trusted<Self>> {
        let settings = &config.context.settings;
        if artifact.id == Id::Absent {
            return Ok(Trusted::absent());
        }
        check_name(&settings.name).map_err(Error::msg)?;
        config.loader.compile_plugin(artifact, &settings.limits).await
    }

    async fn check_names(config: &SlotConfig<Self>, candidate: &Trusted<Self>) -> Result<()> {
        let (settings, plugin) = (&config.context.settings, &candidate.component);
        for (component, environment) in config.context.endpoints() {
            names::check_plugin(settings, plugin, &component, &environment).await?;
        }
        Ok(())
    }

    async fn trial(
        config: &SlotConfig<Self>,
        candidate: &Trusted<Self>,
        incumbent: Option<&Trusted<Self>>,
    ) -> Result<SwapReport> {
        let context = &config.context;
        let (mut endpoints, obstacles) = (context.endpoints(), context.obstacles());
        let is_chosen = !endpoints.is_empty();
        endpoints.retain(|(component, _)| component.serves_plugins());
        if is_chosen && endpoints.is_empty() && candidate.id != Id::Absent {
            anyhow::bail!("{}", obstacles.join("; "));
        }
        let mut report =
            trial::run_plugin(&context.settings, candidate, incumbent, &endpoints).await?;
        report.notes.extend(obstacles.iter().map(|why| format!("not tried or served: {why}")));
        Ok(report)
    }
}

impl Trusted<Plugin> {
    /// What an empty slot holds.
    pub(super) fn absent() -> Self {
        Self { id: Id::Absent, component: Arc::new(Plugin::absent()) }
    }
}

impl PluginSlot for Slot<Plugin> {
    fn settings(&self) -> &Arc<plugin::Plugin> {
        &self.config.context.settings
    }

    fn in_service(&self) -> Arc<Plugin> {
        self.current()
    }

    fn find(self: Arc<Self>, tool: &str) -> Option<FoundTool> {
        let serving = self.serving.load_full();
        // Decided once, so that the version that answers is the one whose schema was applied.
        let is_failed = serving.failed().is_some();
        let version = match &serving.probation {
            Some(probation) if is_failed => probation.previous.clone(),
            _ => serving.current.clone(),
        };
        let listing = version.component.tool(tool)?.clone();
        let call = move |call: PluginCall| {
            async move {
                let outcome = match is_failed {
                    true => self.ask(&version, &call).await,
                    false => self.answer(&serving, &call).await,
                };
                outcome.map_err(|fault| {
                    let (name, told) = (&self.settings().name, version.component.tell(&fault));
                    format!(
                        "The plugin {name} {told}. If this repeats, tell the server's operator."
                    )
                })
            }
            .boxed()
        };
        Some(FoundTool { listing, call: Box::new(call) })
    }

    fn has_withdrawn(&self, tool: &str) -> bool {
        self.serving.load().withdrawn().iter().any(|it| it == tool)
    }
}

impl Slot<Plugin> {
    async fn answer(
        &self,
        serving: &Serving<Plugin>,
        call: &PluginCall,
    ) -> Result<PluginResult, Fault> {
        let first = self.ask(&serving.current, call).await;
        let Some(probation) = &serving.probation else { return first };
        probation.count_request();
        if probation.is_on(&self.config.loader.settings.rollback) {
            call.forbid_keeping();
        }
        let fault = match &first {
            Err(fault) if self.is_to_blame(probation, fault) => fault,
            _ => return first,
        };
        let schemas = [&probation.previous, &serving.current]
            .map(|version| version.component.tool(&call.tool).map(|it| &it.input_schema));
        let second = match schemas[0] {
            Some(_) => Some(self.ask(&probation.previous, call).await),
            None => None,
        };
        // A call that fails both says nothing about the new one, if both take the same arguments.
        if !matches!(second, Some(Err(_))) || schemas[0] != schemas[1] {
            self.count_fault(probation, fault);
        }
        match second {
            Some(Ok(result)) if result.is_ok() || schemas[0] == schemas[1] => Ok(result),
            _ => first,
        }
    }

    async fn ask(
        &self,
        version: &Trusted<Plugin>,
        call: &PluginCall,
    ) -> Result<PluginResult, Fault> {
        let outcome = version.component.call(self.settings(), call).await;
        if let Err(fault) = &outcome {
            let (plugin, told) = (&self.settings().name, version.component.tell(fault));
            tracing::error!(
                plugin,
                component = %version.id,
                tool = call.tool,
                fault = fault.label(),
                "the plugin {plugin} {told}"
            );
            self.config.loader.journal.count_plugin_fault(plugin, fault.label());
        }
        outcome
    }

    /// Whether some version of it is in service.
    pub fn is_filled(&self) -> bool {
        self.serving.load().in_service().id != Id::Absent
    }

    pub fn plugin_status(&self) -> PluginStatus {
        let (status, is_filled) = (self.status(), self.is_filled());
        PluginStatus {
            name: self.settings().name.clone(),
            plugin: is_filled.then_some(status.component),
            sha256: is_filled.then_some(status.sha256),
            tools: self.current().tools.iter().map(|tool| tool.name.clone()).collect(),
            endpoints: status.endpoints,
            origin: status.origin,
            source: status.source,
            previous: status.previous,
            on_probation: status.on_probation,
            notes: self.config.context.obstacles(),
            history: status.history,
        }
    }
}
