//! Reads all that an endpoint shows, and nothing that it does not.

use super::implant::implant;
use crate::registry::Registry;
use crate::sandbox::{Environment, Prepared};
use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::future::join_all;
use ivd_catalog::names::same;
use ivd_catalog::packed::{Contents, Database};
use ivd_catalog::{Frozen, Snapshot, TooLarge};
use ivd_wit::host::OpenCatalog;
use ivd_wit::host::query::Error as OpenError;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

const PROVIDER: &[u8] = include_bytes!("../../assets/provider.wasm");

/// No client is waiting, so a slow load may take far longer than `limits.time`.
const LOAD_TIMEOUT: Duration = Duration::from_secs(600);

/// Runtimes refuse a core module of over 1 GiB.
const MAX_CONTENTS_BYTES: usize = 1000 << 20;

/// An endpoint's catalogs, as they were at one moment.
pub struct Catalogs {
    environment: Arc<Environment>,
    /// Each with the name of its engine.
    opened: Vec<(OpenCatalog, String)>,
    default_database: u32,
}

impl Catalogs {
    /// Fails unless every database can be read: a file with one missing would hide that for good.
    pub async fn read(
        registry: &Registry,
        environment: &Arc<Environment>,
        progress: &impl Fn(String),
    ) -> Result<Self> {
        let config = &environment.endpoint;
        let records = environment.scope.records().await;
        if let Some(cause) = registry.master_failure() {
            bail!("the registry in [master] cannot be read: {cause}");
        }
        let names: Vec<_> = records.iter().map(|record| record.config().name.as_str()).collect();
        let default_database = match config.pin.as_ref().or(config.default_database.as_ref()) {
            Some(wanted) => {
                names.iter().position(|name| same(name, wanted)).with_context(|| {
                    format!(
                        "the database {wanted} of the endpoint {} is not registered",
                        config.path
                    )
                })?
            }
            None => 0,
        };
        ensure!(!records.is_empty(), "there is no database to pack; give a URL, or --config");

        progress(format!("Reading {}", names.join(", ")));
        let deadline = Instant::now() + LOAD_TIMEOUT;
        let opened = records.iter().map(|record| environment.scope.open_record(record, deadline));
        let catalogs = all_or_causes(join_all(opened).await)?;

        let engines = records.iter().map(|record| record.config().url.engine.name.to_owned());
        Ok(Self {
            environment: Arc::clone(environment),
            opened: catalogs.into_iter().zip(engines).collect(),
            default_database: default_database as u32,
        })
    }

    /// Each database's name, and how many tables it shows.
    pub fn tables(&self) -> Vec<(String, u32)> {
        self.opened.iter().map(|(it, _)| (it.database.clone(), it.snapshot.table_count())).collect()
    }

    /// A provider that holds them, with the index that `owner` makes of each.
    pub async fn provider(
        &self,
        owner: &str,
        index: impl Fn(&OpenCatalog) -> Prepared,
    ) -> Result<Vec<u8>> {
        let (config, mut databases) = (&self.environment.endpoint, Vec::new());
        for (catalog, engine) in &self.opened {
            let name = catalog.database.clone();
            let blobs = index(catalog).await;
            let blobs =
                blobs.map_err(|fault| anyhow!("cannot index {name}: the {owner} {fault}"))?;
            let snapshot = Arc::clone(&catalog.snapshot);
            let snapshot = if config.show_source { snapshot } else { without_source(snapshot)? };
            databases.push(Database::new(name, engine.clone(), &snapshot, &blobs));
        }
        let help = self.environment.help.iter();
        let contents = Contents {
            databases,
            default_database: self.default_database,
            tools: config.tools.clone(),
            instructions: config.instructions.clone(),
            structured_output: config.structured_output,
            shows_source: config.show_source,
            help: help.map(|topic| (topic.name.clone(), topic.markdown.clone())).collect(),
        };
        let contents =
            Frozen::new(&contents).ok().filter(|it| it.bytes().len() <= MAX_CONTENTS_BYTES);
        let contents = contents.context(
        "the catalogs take over 1000 MiB; pack fewer, with the endpoint's `database` or `include`",
    )?;
        implant(PROVIDER, &[contents.header().as_flattened(), contents.bytes()].concat())
    }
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
