//! On one endpoint, a tool's name has one owner.

use crate::config::plugin;
use crate::sandbox::{Component, Environment, Plugin};
use anyhow::{Context, Result, bail, ensure};
use std::sync::Arc;

/// Of all the plugins of an endpoint. With the limits on each tool, their list fits in a reply.
const MAX_TOOLS: usize = 256;

/// Fails where a plugin has one of this component's tools without having asked for it.
pub async fn check_component(component: &Component, environment: &Arc<Environment>) -> Result<()> {
    for slot in environment.plugin_slots() {
        check_replacing(slot.settings(), &slot.in_service(), component, environment).await?;
    }
    Ok(())
}

/// Fails where another plugin has one of this one's tools, or the component does.
pub async fn check_plugin(
    settings: &plugin::Plugin,
    plugin: &Plugin,
    component: &Component,
    environment: &Arc<Environment>,
) -> Result<()> {
    let (name, path) = (&settings.name, &environment.endpoint.path);
    let mut count = plugin.tools.len();
    for (other, theirs) in environment.plugins_in_service().iter().filter(|it| it.0 != *name) {
        if let Some(tool) = plugin.tools.iter().find(|it| theirs.tool(&it.name).is_some()) {
            bail!(
                "the plugins {other} and {name} both have the tool {} on {path}; rename it in \
                 one, remove one, or keep them apart with the endpoints' `plugins`",
                tool.name
            );
        }
        count += theirs.tools.len();
    }
    ensure!(count <= MAX_TOOLS, "the plugins of {path} would have more than {MAX_TOOLS} tools");
    check_replacing(settings, plugin, component, environment).await
}

async fn check_replacing(
    settings: &plugin::Plugin,
    plugin: &Plugin,
    component: &Component,
    environment: &Arc<Environment>,
) -> Result<()> {
    if plugin.tools.is_empty() {
        return Ok(());
    }
    let built_in = component.built_in_tools(environment).await;
    let built_in = built_in.context("the component cannot name its tools")?;
    let is_taken =
        |tool: &&String| plugin.tool(tool).is_some() && !settings.replaces.contains(tool);
    let taken: Vec<_> = built_in.iter().filter(is_taken).collect();
    let Some(first) = taken.first() else { return Ok(()) };
    bail!(
        "the plugin {name} has the tool {first}, which is built into the component {}; rename it, \
         or ask to replace it in the config: [[plugin]] name = {name:?}, replaces = {taken:?}",
        component.digest,
        name = settings.name,
    )
}

/// Why an endpoint serves no plugin.
pub fn predates_plugins(component: &Component, environment: &Environment) -> String {
    format!(
        "the component {} of {} does not take plugins; use the built-in one, or build it again \
         with this version's `ivd-tools`",
        component.digest, environment.endpoint.path
    )
}
