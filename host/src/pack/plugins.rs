//! Takes an endpoint's plugins along.
//!
//! A host carries calls from the component to a plugin, and from that to the component's `toolkit`.
//! Components cannot import from each other in a ring, so a second instance of the component is
//! the toolkit here too, and `component/relay` carries the calls.

use super::compose::{Composition, Instance, Part};
use super::contents::Catalogs;
use super::implant::implant;
use crate::Config;
use crate::config::plugin;
use crate::sandbox::{Environment, Plugin, PluginSlot};
use crate::swap::{PluginSet, Slot};
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use ivd_wit::host::OpenCatalog;
use serde_json::{Value, json};
use std::sync::Arc;

const RELAY: &[u8] = include_bytes!("../../assets/relay.wasm");

/// The functions of `toolkit` that read the component's index.
const INDEX_READERS: [&str; 2] = ["joins", "call-built-in"];

pub struct Loaded {
    pub settings: Arc<plugin::Plugin>,
    pub plugin: Arc<Plugin>,
    wasm: Bytes,
    /// Those that the endpoint offers, as the relay reads them.
    tools: Vec<Value>,
}

/// Those that the config and its folder give the endpoint, by name. Each must pass what a swap
/// must: a file with one missing would hide that for good.
pub async fn load(
    config: &Config,
    component: Arc<Slot>,
    environment: &Environment,
    progress: &impl Fn(String),
) -> Result<Vec<Loaded>> {
    let (endpoint, loader) = (&environment.endpoint, &component.config.loader);
    let set = PluginSet::new(
        config,
        loader,
        std::slice::from_ref(&component),
        environment.plugins.clone(),
    );
    let chosen = endpoint.plugins.iter().flatten().map(String::as_str);
    for name in config.plugins.declared_names().chain(chosen) {
        set.slot(name);
    }
    let mut loaded = Vec::new();
    for (slot, source) in set.sources().await {
        let slot = set.slot_named(&slot).context("it is no plugin's slot")?;
        let settings = Arc::clone(slot.settings());
        let name = &settings.name;
        if !endpoint.takes_plugin(name) {
            continue;
        }
        progress(format!("Trying the plugin {name}"));
        let unusable = || format!("cannot pack the plugin {name}");
        let artifact = loader.fetch(&source).await.with_context(unusable)?;
        ensure!(
            !(source.is_optional() && artifact.wasm.is_empty()),
            "{}: the config has no file for it, and what `plugin add` gave a server is not packed; \
             give its [[plugin]] a `path`, or leave it out with the endpoint's `plugins`",
            unusable()
        );
        let wasm = artifact.wasm.clone();
        slot.swap(artifact, None).await?;

        let plugin = slot.current();
        let offered = plugin.tools.iter().filter(|tool| endpoint.offers_tool(&tool.name));
        let tools: Vec<_> = offered
            .map(|it| {
                json!({
                    "name": it.name,
                    "title": it.title,
                    "description": it.description,
                    "input_schema": it.input_schema,
                })
            })
            .collect();
        if !tools.is_empty() {
            loaded.push(Loaded { settings, plugin, wasm, tools });
        }
    }
    Ok(loaded)
}

/// The relays so far, and what the next plugin is plugged into.
pub struct Chain<'a> {
    catalogs: &'a Catalogs,
    component: Part,
    provider: Instance,
    /// Made when a plugin first needs it.
    toolkit: Option<Instance>,
    /// It exports `plugins`, with the tools of all so far.
    pub last: Instance,
}

impl<'a> Chain<'a> {
    pub fn new(catalogs: &'a Catalogs, component: Part, provider: Instance) -> Self {
        Self { catalogs, component, provider, toolkit: None, last: provider }
    }

    pub async fn add(&mut self, composition: &mut Composition, loaded: &Loaded) -> Result<()> {
        let part = composition.add(loaded.wasm.clone())?;
        let functions = composition.imports(part, "toolkit");
        let index_reader = INDEX_READERS.iter().find(|it| functions.contains(it));
        let uses_toolkit = !functions.is_empty();
        let mut own_toolkit = None;

        // A provider has one index of each catalog, and a toolkit takes only its provider's handles.
        let (provider, toolkit) = match (composition.exports(part, "prepare"), index_reader) {
            (false, _) => (self.provider, &mut self.toolkit),
            (true, None) => {
                let index = |it: &OpenCatalog| loaded.plugin.blobs(it, &loaded.settings.limits);
                let own = composition.add(self.catalogs.provider("plugin", index).await?)?;
                (composition.instantiate(own, &[])?, &mut own_toolkit)
            }
            (true, Some(function)) => bail!(
                "it has an index of its own, and also calls the toolkit's `{function}`, which \
                 reads the component's; a packed plugin can read only one index, so split it in \
                 two, or leave it out with the endpoint's `plugins`"
            ),
        };
        if uses_toolkit && toolkit.is_none() {
            *toolkit = Some(composition.instantiate(self.component, &[provider])?);
        }
        let suppliers: Vec<_> = [provider].into_iter().chain(*toolkit).collect();
        let plugin = composition.instantiate(part, &suppliers)?;

        let listing = json!({"name": loaded.settings.name, "tools": loaded.tools}).to_string();
        let length = u32::try_from(listing.len())?.to_le_bytes();
        let relay = composition.add(implant(RELAY, &[&length, listing.as_bytes()].concat())?)?;
        self.last = composition.instantiate(relay, &[plugin, self.last])?;
        Ok(())
    }
}
