//! All that one version of the config gives.

use crate::Config;
use crate::config::access::Access;
use crate::config::component::Source;
use crate::endpoint::Endpoint;
use crate::gate::Gate;
use crate::help::{self, HelpTopic};
use crate::registry::{Registry, Scope};
use crate::sandbox::{Environment, Plugin, PluginSlot, Plugins};
use crate::swap::{
    ComponentLoader, Journal, PendingSlot, PluginSet, Purpose, SHARED, Slot, SlotConfig, blocking,
};
use anyhow::{Context, Result, ensure};
use std::sync::Arc;

/// A request keeps the one that it began with.
pub(crate) struct State {
    pub config: Config,
    pub registry: Arc<Registry>,
    /// In the config's order.
    pub endpoints: Vec<Arc<Endpoint>>,
    pub slots: Vec<Arc<Slot>>,
    pub plugins: PluginSet,
    help: Arc<[HelpTopic]>,
    loader: Arc<ComponentLoader>,
}

/// The slots of a new state, which are yet to be committed.
pub(super) struct Pending {
    components: Vec<PendingSlot>,
    plugins: Vec<PendingSlot<Plugin>>,
}

impl Pending {
    /// The error is the first refusal, but for one of a file in the plugins' folder.
    pub async fn commit(self) -> Result<()> {
        let mut outcome = Ok(());
        for slot in self.components {
            outcome = outcome.and(slot.commit().await);
        }
        for slot in self.plugins {
            let is_optional = slot.slot.config.source.is_optional();
            let committed = slot.commit().await;
            outcome = outcome.and(if is_optional { Ok(()) } else { committed });
        }
        outcome
    }
}

impl State {
    /// Keeps what `previous` has that is unchanged.
    pub(super) async fn new(
        config: Config,
        registry: Arc<Registry>,
        journal: &Arc<Journal>,
        previous: Option<&Self>,
        purpose: Purpose,
    ) -> Result<(Self, Pending)> {
        previous.map_or(Ok(()), |old| refuse_to_open_up(&old.config, &config))?;
        let loader = ComponentLoader::new(&config, journal, previous.map(|it| &*it.loader))?;
        let help = match previous.filter(|_| purpose == Purpose::Withdraw) {
            Some(previous) => Arc::clone(&previous.help),
            None => config.help.as_deref().map(help::read).transpose()?.unwrap_or_default().into(),
        };
        let served_plugins = Plugins::new(Arc::clone(&journal.generation));
        let environment_of = |endpoint| {
            let endpoint = Arc::new(endpoint);
            let scope = Scope::new(Arc::clone(&registry), Arc::clone(&endpoint));
            let (help, limits) = (Arc::clone(&help), config.limits.clone());
            Arc::new(Environment { scope, endpoint, help, limits, plugins: served_plugins.clone() })
        };
        let environments: Vec<_> = config.endpoints.iter().cloned().map(environment_of).collect();

        let (mut endpoints, mut pending) = (Vec::new(), Vec::<PendingSlot>::new());
        for environment in &environments {
            let before = previous.and_then(|it| it.endpoint(&environment.endpoint.path));
            let gate = gate_of(environment, &config, before.map(|it| &*it.gate), purpose)?;
            let (name, source) = slot_of(environment, &config);
            let known = pending.iter().position(|it| it.slot.config.name == name);
            if known.is_none() {
                let served = environments.iter().filter(|it| slot_of(it, &config).0 == name);
                let slot_config: SlotConfig = SlotConfig {
                    name: name.to_owned(),
                    source: source.clone(),
                    loader: Arc::clone(&loader),
                    context: served.cloned().collect(),
                };
                let namesake = previous.and_then(|it| it.slot_named(name));
                let before = namesake.or(before.map(|it| &it.slot)).map(|slot| &**slot);
                pending.push(PendingSlot::new(slot_config, before, purpose).await?);
            }
            let slot = Arc::clone(&pending[known.unwrap_or(pending.len() - 1)].slot);
            let before = before.map(|it| &**it);
            let endpoint = Endpoint::new(Arc::clone(environment), slot, gate, before);
            let whole = &environment.endpoint;
            let roles = whole.roles().iter().map(|role| environment_of(whole.view_of(role)));
            endpoints.push(Arc::new(endpoint.with_roles(roles)));
        }
        let slots: Vec<_> = pending.iter().map(|it| Arc::clone(&it.slot)).collect();
        let plugins = PluginSet::new(&config, &loader, &slots, served_plugins.clone());
        let filled = plugins.fill(previous.map(|it| &it.plugins), purpose).await?;
        let pending = Pending { components: pending, plugins: filled };
        Ok((Self { config, registry, endpoints, slots, plugins, help, loader }, pending))
    }

    pub fn endpoint(&self, path: &str) -> Option<&Arc<Endpoint>> {
        self.endpoints.iter().find(|endpoint| endpoint.config().path == path)
    }

    /// The endpoint that a command's `--endpoint` names, or else the first.
    pub fn chosen_endpoint(&self, path: Option<&str>) -> Result<&Arc<Endpoint>> {
        path.map_or(self.endpoints.first(), |path| self.endpoint(path))
            .with_context(|| format!("no endpoint has that path; use one of {}", self.paths()))
    }

    /// The slot of one endpoint, or else the shared one. A swap that is meant for one path must
    /// never reach others.
    pub fn chosen_slot(&self, path: Option<&str>) -> Result<&Arc<Slot>> {
        let Some(path) = path else {
            let only = self.slots.first().filter(|_| self.slots.len() == 1);
            return self.slot_named(SHARED).or(only).with_context(|| {
                format!("each endpoint has its own component; name one of {}", self.paths())
            });
        };
        let slot = &self.chosen_endpoint(Some(path))?.slot;
        ensure!(
            slot.config.context.len() == 1,
            "{path} shares its component with other endpoints; give it a `component` of its own \
             in the config, or name no endpoint to change them all"
        );
        Ok(slot)
    }

    pub(super) fn slot_named(&self, name: &str) -> Option<&Arc<Slot>> {
        self.slots.iter().find(|slot| slot.config.name == name)
    }

    /// The name and the source of each slot, a component's or a plugin's.
    pub async fn sources(&self) -> Vec<(String, Source)> {
        let mut sources = self.plugins.sources().await;
        let of = |slot: &Arc<Slot>| (slot.config.name.clone(), slot.config.source.clone());
        sources.splice(..0, self.slots.iter().map(of));
        sources
    }

    pub(super) fn warn_of_unserved_plugins(&self) {
        let slots = self.plugins.slots();
        for slot in slots.iter().filter(|slot| slot.is_filled()) {
            for why in slot.config.context.obstacles() {
                tracing::warn!("the plugin {} is not served, since {why}", slot.settings().name);
            }
        }
        for endpoint in &self.config.endpoints {
            let is_known = |name: &&String| slots.iter().any(|it| it.settings().name == **name);
            for plugin in endpoint.plugins.iter().flatten().filter(|name| !is_known(name)) {
                tracing::warn!(endpoint = endpoint.path, "there is no plugin {plugin} yet");
            }
        }
    }

    fn paths(&self) -> String {
        let paths: Vec<_> = self.endpoints.iter().map(|it| it.config().path.as_str()).collect();
        paths.join(", ")
    }

    /// Begins to load each endpoint's default database, so that its first call need not wait.
    pub fn warm(&self) {
        for environment in self.endpoints.iter().map(|endpoint| Arc::clone(&endpoint.environment)) {
            let deadline = tokio::time::Instant::now() + environment.limits.time;
            tokio::spawn(async move { environment.scope.open(None, deadline).await.is_ok() });
        }
    }

    /// Brings the slots and the state folder into line. The caller holds the change lock.
    pub(super) async fn follow_history(&self) {
        let journal = Arc::clone(&self.loader.journal);
        if let Err(error) = blocking(move || journal.folder.refresh()).await {
            tracing::warn!("{error:#}");
        }
        for slot in &self.slots {
            slot.follow_history().await;
        }
        self.plugins.follow_history().await;
    }
}

/// A withdrawal must not fail, so it drops the ways in that can no longer be set up.
fn gate_of(
    environment: &Environment,
    config: &Config,
    before: Option<&Gate>,
    purpose: Purpose,
) -> Result<Gate> {
    let access = &environment.endpoint.access;
    let gate = |access: &Access| Gate::new(config, &environment.endpoint.path, access, before);
    match gate(access) {
        Err(_) if purpose == Purpose::Withdraw => {
            gate(&Access { oauth: None, identity_header: None, ..access.clone() })
        }
        gate => gate,
    }
}

/// The name and the source of an endpoint's slot.
fn slot_of<'a>(environment: &'a Environment, config: &'a Config) -> (&'a str, &'a Source) {
    match &environment.endpoint.component {
        Some(own) => (&environment.endpoint.path, own),
        None => (SHARED, &config.component.source),
    }
}

/// Deleting the last token, or a file that is half saved, must not let everyone in. A file that
/// ends before its first `[[endpoint]]` has an anonymous `/mcp` in place of them all.
fn refuse_to_open_up(old: &Config, new: &Config) -> Result<()> {
    let paths = |config: &Config, are_anonymous| -> Vec<String> {
        let chosen = config.endpoints.iter().filter(|it| it.access.is_anonymous() == are_anonymous);
        chosen.map(|endpoint| endpoint.path.clone()).collect()
    };
    let is_unguarded = paths(old, false).iter().any(|path| !paths(new, false).contains(path));
    match paths(new, true).iter().find(|path| is_unguarded && !paths(old, true).contains(path)) {
        Some(path) => anyhow::bail!(
            "the endpoint {path} would become anonymous; restart the server if that is meant"
        ),
        None => Ok(()),
    }
}
