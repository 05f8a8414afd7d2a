//! Makes one component of an endpoint: its tool component, and a provider that holds its catalogs.

mod compose;
mod contents;
mod implant;
mod output;
pub mod workers;

use crate::config::endpoint::Endpoint;
use crate::registry::{Registry, Scope};
use crate::sandbox::Environment;
use crate::swap::{ComponentLoader, Journal, StateFolder, trial};
use crate::{Config, help};
use anyhow::{Context, Result};
use ivd_catalog::Frozen;
use ivd_catalog::packed::FORMAT;
pub use output::destination;
use serde_json::json;
use std::sync::Arc;
use wasm_encoder::{ComponentSection, CustomSection};

const PROVIDER: &[u8] = include_bytes!("../../assets/provider.wasm");

/// The custom section that says what a packed file is.
const STAMP: &str = "ivd-mcp-pack";

/// Runtimes refuse a core module of over 1 GiB.
const MAX_CONTENTS_BYTES: usize = 1000 << 20;

pub struct Packed {
    pub wasm: Vec<u8>,
    /// Each database's name, and how many tables it shows.
    pub tables: Vec<(String, u32)>,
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
    let component = loader.compile(&tools).await.with_context(unusable)?.component;

    let registry = Arc::new(Registry::new(config, None));
    let environment = environment(config, endpoint, &registry)?;
    let contents = contents::gather(&registry, &environment, &component, &progress).await?;
    progress("Trying the component".to_owned());
    trial::run(&component, None, &[environment]).await.with_context(unusable)?;

    progress("Composing".to_owned());
    let contents = Frozen::new(&contents).ok().filter(|it| it.bytes().len() <= MAX_CONTENTS_BYTES);
    let contents = contents.context(
        "the catalogs take over 1000 MiB; pack fewer, with the endpoint's `database` or `include`",
    )?;
    let data = [contents.header().as_flattened(), contents.bytes()].concat();
    let provider = implant::implant(PROVIDER, &data)?;
    let mut wasm = compose::compose(tools.wasm.into(), provider).with_context(unusable)?;
    let stamp = json!({"format": FORMAT, "component": component.digest.to_string()}).to_string();
    CustomSection { name: STAMP.into(), data: stamp.as_bytes().into() }
        .append_to_component(&mut wasm);

    let databases = contents.databases.iter();
    let tables = databases.map(|it| (it.name.to_string(), it.snapshot().table_count())).collect();
    Ok(Packed { wasm, tables })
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
