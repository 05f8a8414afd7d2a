//! Reads all that an endpoint shows, and nothing that it does not.

use crate::registry::Registry;
use crate::sandbox::{Component, Environment};
use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::future::join_all;
use ivd_catalog::names::same;
use ivd_catalog::packed::{Contents, Database};
use ivd_catalog::{Snapshot, TooLarge};
use ivd_wit::host::OpenCatalog;
use ivd_wit::host::query::Error as OpenError;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// No client is waiting, so a slow load may take far longer than `limits.time`.
const LOAD_TIMEOUT: Duration = Duration::from_secs(600);

/// Fails unless every database can be read: a file with one missing would hide that for good.
pub async fn gather(
    registry: &Registry,
    environment: &Arc<Environment>,
    component: &Arc<Component>,
    progress: &impl Fn(String),
) -> Result<Contents> {
    let config = &environment.endpoint;
    let records = environment.scope.records().await;
    if let Some(cause) = registry.master_failure() {
        bail!("the registry in [master] cannot be read: {cause}");
    }
    let names: Vec<_> = records.iter().map(|record| record.config().name.as_str()).collect();
    let default_database = match config.pin.as_ref().or(config.default_database.as_ref()) {
        Some(wanted) => names.iter().position(|name| same(name, wanted)).with_context(|| {
            format!("the database {wanted} of the endpoint {} is not registered", config.path)
        })?,
        None => 0,
    };
    ensure!(!records.is_empty(), "there is no database to pack; give a URL, or --config");

    progress(format!("Reading {}", names.join(", ")));
    let deadline = Instant::now() + LOAD_TIMEOUT;
    let opened = records.iter().map(|record| environment.scope.open_record(record, deadline));
    let catalogs = all_or_causes(join_all(opened).await)?;

    let mut databases = Vec::new();
    for (record, catalog) in records.iter().zip(catalogs) {
        let name = catalog.database.clone();
        progress(format!("Indexing {name}"));
        let blobs = (component.blobs(&catalog, &environment.limits).await)
            .map_err(|fault| anyhow!("cannot index {name}: the component {fault}"))?;
        let snapshot = Arc::clone(&catalog.snapshot);
        let snapshot = if config.show_source { snapshot } else { without_source(snapshot)? };
        let engine = record.config().url.engine.name.to_owned();
        databases.push(Database::new(name, engine, &snapshot, &blobs));
    }
    let help = environment.help.iter().map(|topic| (topic.name.clone(), topic.markdown.clone()));
    Ok(Contents {
        databases,
        default_database: default_database as u32,
        tools: config.tools.clone(),
        instructions: config.instructions.clone(),
        structured_output: config.structured_output,
        shows_source: config.show_source,
        help: help.collect(),
    })
}

fn all_or_causes(outcomes: Vec<Result<OpenCatalog, OpenError>>) -> Result<Vec<OpenCatalog>> {
    let (mut catalogs, mut causes) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(catalog) => catalogs.push(catalog),
            Err(OpenError::Unreachable(why) | OpenError::QueryFailed(why)) => causes.push(why),
            Err(OpenError::UnknownDatabase | OpenError::NoDatabase) => {
                causes.push("A database has left the registry.".to_owned());
            }
        }
    }
    ensure!(causes.is_empty(), "{}", causes.join("\n"));
    Ok(catalogs)
}

/// A host withholds source when it is asked. Whoever has a packed file need not ask.
fn without_source(snapshot: Arc<Snapshot>) -> Result<Arc<Snapshot>, TooLarge> {
    let (mut catalog, mut supplement) = (snapshot.thaw(), snapshot.thaw_supplement());
    let sources = (catalog.tables.iter_mut().map(|table| &mut table.source))
        .chain(catalog.triggers.iter_mut().map(|trigger| &mut trigger.source))
        .chain(catalog.routines.iter_mut().map(|routine| &mut routine.source))
        .chain(supplement.saved_queries.iter_mut().map(|query| &mut query.sql));
    match sources.filter_map(Option::take).count() {
        0 => Ok(snapshot),
        _ => Snapshot::build_with(catalog, supplement).map(Arc::new),
    }
}
