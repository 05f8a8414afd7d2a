//! Makes one component of an endpoint: its tool component, its plugins, and a provider that holds
//! its catalogs.

mod compose;
mod contents;
mod implant;
mod output;
mod plugins;
pub mod workers;

use crate::config::endpoint::Endpoint;
use crate::registry::{Registry, Scope};
use crate::sandbox::Environment;
use crate::swap::{ComponentLoader, Journal, SHARED, Slot, SlotConfig, StateFolder, trial};
use crate::{Config, help};
use anyhow::{Context, Result, ensure};
use compose::Composition;
use contents::Catalogs;
use ivd_catalog::packed::FORMAT;
pub use output::destination;
use plugins::Chain;
use serde_json::json;
use std::sync::Arc;
use wasm_encoder::{ComponentSection, CustomSection};

/// The custom section that says what a packed file is.
const STAMP: &str = "ivd-mcp-pack";

/// What a WASI-HTTP runtime offers without being asked to.
const PROXY_IMPORTS: [&str; 5] =
    ["wasi:cli/std", "wasi:clocks/", "wasi:http/", "wasi:io/", "wasi:random/random@"];

pub struct Packed {
    pub wasm: Vec<u8>,
    /// Each database's name, and how many tables it shows.
    pub tables: Vec<(String, u32)>,
    pub plugins: Vec<String>,
    /// Whether it imports files, sockets or the like, as JavaScript's and Python's runtimes do.
    pub needs_wasi_cli: bool,
}

/// Equal catalogs give equal bytes. `progress` is told each step as it begins.
pub async fn pack(
    config: &Config,
    endpoint: &Endpoint,
    progress: impl Fn(String),
) -> Result<Packed> {
    progress("Compiling the component".to_owned());
    let source = endpoint.component.as_ref().unwrap_or(&config.component.source);
    let unusable = || format!("cannot use the component {source}");
    let loader = loader(config)?;
    let tools = loader.fetch(source).await.with_context(unusable)?;
    let trusted = loader.compile(&tools).await.with_context(unusable)?;
    let component = Arc::clone(&trusted.component);

    let registry = Arc::new(Registry::new(config, None));
    let environment = environment(config, endpoint, &registry)?;
    let catalogs = Catalogs::read(&registry, &environment, &progress).await?;
    progress("Indexing".to_owned());
    let provider = catalogs.provider("component", |it| component.blobs(it, &config.limits)).await?;
    progress("Trying the component".to_owned());
    let context = vec![Arc::clone(&environment)];
    trial::run(&component, None, &context).await.with_context(unusable)?;
    let slot = SlotConfig { name: SHARED.to_owned(), source: source.clone(), loader, context };
    let plugins = plugins::load(config, Slot::new(slot, trusted), &environment, &progress).await?;

    progress("Composing".to_owned());
    let mut composition = Composition::default();
    let tools = composition.add(tools.wasm).with_context(unusable)?;
    ensure!(
        composition.imports_any(tools),
        "{}: it reads no catalog, or is packed already; name a tool component",
        unusable()
    );
    let provider = composition.add(provider)?;
    let provider = composition.instantiate(provider, &[])?;
    let mut chain = Chain::new(&catalogs, tools, provider);
    for plugin in &plugins {
        let added = chain.add(&mut composition, plugin).await;
        added.with_context(|| format!("cannot pack the plugin {}", plugin.settings.name))?;
    }
    let main = composition.instantiate(tools, &[chain.last, provider]).with_context(unusable)?;
    let is_usual = |name: &str| PROXY_IMPORTS.iter().any(|it| name.starts_with(it));
    let needs_wasi_cli = !composition.open_imports().all(is_usual);
    let mut wasm = composition.encode(main).with_context(unusable)?;

    let mut stamp = json!({"format": FORMAT, "component": component.digest.to_string()});
    for it in &plugins {
        stamp["plugins"][&it.settings.name] = it.plugin.digest.to_string().into();
    }
    CustomSection { name: STAMP.into(), data: stamp.to_string().as_bytes().into() }
        .append_to_component(&mut wasm);
    let plugins = plugins.iter().map(|it| it.settings.name.clone()).collect();
    Ok(Packed { wasm, tables: catalogs.tables(), plugins, needs_wasi_cli })
}

/// It has no state folder. With one, a broken component would give way to a server's last good one.
fn loader(config: &Config) -> Result<Arc<ComponentLoader>> {
    let (probation_failed, _) = tokio::sync::mpsc::channel(1);
    ComponentLoader::new(config, &Journal::new(StateFolder::open(None)?, probation_failed), None)
}

fn environment(
    config: &Config,
    endpoint: &Endpoint,
    registry: &Arc<Registry>,
) -> Result<Arc<Environment>> {
    let endpoint = Arc::new(endpoint.clone());
    Ok(Arc::new(Environment {
        scope: Scope::new(Arc::clone(registry), Arc::clone(&endpoint)),
        endpoint,
        help: config.help.as_deref().map(help::read).transpose()?.unwrap_or_default().into(),
        limits: config.limits.clone(),
        plugins: Default::default(),
    }))
}
