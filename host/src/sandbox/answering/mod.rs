//! The imports of an instance that answers a request: the component, a `plugin` that it reaches
//! through `plugins`, or the `toolkit` that the plugin uses.

mod plugin;
mod plugins;
mod toolkit;

pub use plugin::{Plugin, PluginCall, PluginResult};
pub use plugins::{FoundTool, PluginSlot, Plugins};
pub use toolkit::Toolkit;

use super::Reads;
use super::imports::summary_of;
use super::prepare::Preparer;
use super::store::{Guest, Role};
use crate::config::endpoint::Endpoint;
use crate::config::limits::Limits;
use crate::help::HelpTopic;
use crate::registry::Scope;
use ivd_catalog::Blobs;
use ivd_wit::host::{OpenCatalog, endpoint, query};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use wasmtime::Result;

/// `survey` reports a database that takes longer as not ready.
const SURVEY_TIMEOUT: Duration = Duration::from_secs(3);

/// All that a request can learn through its imports.
pub struct Environment {
    pub scope: Scope,
    pub endpoint: Arc<Endpoint>,
    pub help: Arc<[HelpTopic]>,
    pub limits: Limits,
    /// All of the host's, of which the endpoint chooses some.
    pub plugins: Plugins,
}

impl Environment {
    /// The same endpoint, as if it were pinned to one of its records.
    pub fn pinned_to(&self, database: &str) -> Arc<Self> {
        let endpoint = Endpoint { pin: Some(database.to_owned()), ..(*self.endpoint).clone() };
        self.with(Arc::new(endpoint), self.plugins.clone())
    }

    /// The same endpoint, as if the host had these plugins.
    pub fn with_plugins(&self, plugins: Plugins) -> Arc<Self> {
        self.with(Arc::clone(&self.endpoint), plugins)
    }

    fn with(&self, endpoint: Arc<Endpoint>, plugins: Plugins) -> Arc<Self> {
        let scope = Scope::new(Arc::clone(&self.scope.registry), Arc::clone(&endpoint));
        let (help, limits) = (Arc::clone(&self.help), self.limits.clone());
        Arc::new(Self { scope, endpoint, help, limits, plugins })
    }
}

/// Only the component reaches plugins, and only a plugin the toolkit. The locks are never taken:
/// they let a shared reference to the role be held across a wait.
enum Part {
    Component {
        toolkit: Option<Arc<Toolkit>>,
        found: Mutex<Option<Box<FoundTool>>>,
    },
    Plugin {
        settings: Arc<crate::config::plugin::Plugin>,
        toolkit: Option<Arc<Toolkit>>,
        instance: Mutex<Option<Box<toolkit::Instance>>>,
    },
    Toolkit,
}

pub struct Answering {
    environment: Arc<Environment>,
    preparer: Arc<Preparer>,
    is_stdio: bool,
    /// Imports wait until a little before the time limit, so that the guest can still say what
    /// it was waiting for.
    deadline: Instant,
    reads: Arc<Reads>,
    part: Part,
}

impl Answering {
    pub fn new(
        environment: &Arc<Environment>,
        preparer: &Arc<Preparer>,
        is_stdio: bool,
        reads: &Arc<Reads>,
    ) -> Self {
        Self {
            environment: Arc::clone(environment),
            preparer: Arc::clone(preparer),
            is_stdio,
            deadline: Instant::now() + environment.limits.time.mul_f32(0.9),
            reads: Arc::clone(reads),
            part: Part::Toolkit,
        }
    }

    /// Lets it call plugins, which may then use this toolkit.
    pub fn reaching_plugins(self, toolkit: Option<Arc<Toolkit>>) -> Self {
        Self { part: Part::Component { toolkit, found: Mutex::default() }, ..self }
    }

    pub async fn database_names(&self) -> Vec<String> {
        let records = self.environment.scope.known_records();
        let records = timeout_at(self.deadline, records).await.unwrap_or_default();
        records.iter().map(|record| record.config().name.clone()).collect()
    }
}

impl Role for Answering {
    async fn open(&mut self, database: Option<&str>) -> Result<OpenCatalog, query::Error> {
        // A wait for MASTER has no deadline of its own, and must not count as the guest's fault.
        let open = self.environment.scope.open(database, self.deadline);
        let late = "The registry is still being read. Try again in a few seconds.";
        let opened = timeout_at(self.deadline, open).await;
        opened.map_err(|_| query::Error::Unreachable(late.to_owned()))?
    }

    fn reads(&self) -> Option<&Arc<Reads>> {
        Some(&self.reads)
    }

    fn plugin(&self) -> Option<&str> {
        match &self.part {
            Part::Plugin { settings, .. } => Some(&settings.name),
            Part::Component { .. } | Part::Toolkit => None,
        }
    }

    async fn blobs(&self, catalog: &OpenCatalog) -> Result<Result<Arc<Blobs>, String>> {
        let limits = match &self.part {
            Part::Plugin { settings, .. } => &settings.limits,
            Part::Component { .. } | Part::Toolkit => &self.environment.limits,
        };
        let owner = || self.plugin().map_or("component".to_owned(), |it| format!("plugin {it}"));
        let blobs = self.preparer.blobs(catalog, limits);
        let _waiting = blobs.peek().is_none().then(|| crate::telemetry::wait("index"));
        Ok(match timeout_at(self.deadline, blobs).await {
            Ok(blobs) => blobs.map_err(|fault| {
                format!("The catalog could not be indexed: the {} {fault}.", owner())
            }),
            Err(_) => {
                Err("The catalog is still being indexed. Try again in a few seconds.".to_owned())
            }
        })
    }
}

impl query::Host for Guest<Answering> {
    async fn database_names(&mut self) -> Result<Vec<String>> {
        let names = self.role.database_names().await;
        self.role.reads.names(&names);
        Ok(names)
    }

    async fn survey(&mut self) -> Result<Vec<query::Database>> {
        self.vary();
        let scope = &self.role.environment.scope;
        let deadline = self.role.deadline.min(Instant::now() + SURVEY_TIMEOUT);
        let records = timeout_at(self.role.deadline, scope.records()).await.unwrap_or_default();
        let states = scope.survey(&records, deadline).await;
        let databases = records.iter().zip(states).map(|(record, state)| query::Database {
            name: record.config().name.clone(),
            engine: record.config().url.engine.name.to_owned(),
            state: state.map(|catalog| summary_of(&catalog)),
        });
        Ok(databases.collect())
    }
}

impl endpoint::Host for Guest<Answering> {
    fn is_stdio(&mut self) -> Result<bool> {
        Ok(self.role.is_stdio)
    }

    fn offers_tool(&mut self, name: String) -> Result<bool> {
        Ok(self.role.environment.endpoint.offers_tool(&name))
    }

    fn instructions(&mut self) -> Result<Option<String>> {
        Ok(self.role.environment.endpoint.instructions.clone())
    }

    fn structured_output(&mut self) -> Result<bool> {
        Ok(self.role.environment.endpoint.structured_output)
    }

    fn shows_source(&mut self) -> Result<bool> {
        Ok(self.role.environment.endpoint.show_source)
    }

    fn help_topics(&mut self) -> Result<Vec<endpoint::HelpTopic>> {
        Ok(self.role.environment.help.to_vec())
    }

    fn log(&mut self, level: endpoint::Level, message: String) -> Result<()> {
        self.write_log(level, &message);
        Ok(())
    }
}
