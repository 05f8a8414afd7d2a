//! The plugins of one version of the config: those that it names, those in its folder, and those
//! that were added by hand. Each has a slot, which stays when the plugin is removed.

use super::artifact::Id;
use super::blocking;
use super::history::PLUGIN_SLOT;
use super::loader::{ComponentLoader, Trusted};
use super::pending::{PendingSlot, Purpose};
use super::plugin::Context;
use super::report::PluginList;
use super::slot::{Slot, SlotConfig};
use crate::Config;
use crate::config::component::Source;
use crate::config::limits::Limits;
use crate::config::plugin;
use crate::sandbox::{Plugin, PluginSlot, Plugins};
use anyhow::{Context as _, Result};
use arc_swap::ArcSwap;
use ivd_settings::problems::suggest;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Weak};

/// An endpoint can serve no more, since each has a tool.
const MAX_FILES: usize = 256;

/// Whoever changes it holds the host's change lock.
pub struct PluginSet {
    config: plugin::Plugins,
    limits: Limits,
    loader: Arc<ComponentLoader>,
    components: Vec<Weak<Slot>>,
    slots: ArcSwap<BTreeMap<String, Arc<Slot<Plugin>>>>,
    /// The same slots, as requests see them.
    served: Plugins,
}

impl PluginSet {
    /// It is empty until [`Self::fill`].
    pub fn new(
        config: &Config,
        loader: &Arc<ComponentLoader>,
        components: &[Arc<Slot>],
        served: Plugins,
    ) -> Self {
        Self {
            config: config.plugins.clone(),
            limits: config.limits.clone(),
            loader: Arc::clone(loader),
            components: components.iter().map(Arc::downgrade).collect(),
            slots: ArcSwap::default(),
            served,
        }
    }

    /// Gives each plugin a slot that is yet to be committed.
    pub async fn fill(
        &self,
        previous: Option<&Self>,
        purpose: Purpose,
    ) -> Result<Vec<PendingSlot<Plugin>>> {
        if let Some(folder) = self.config.folder.as_ref().filter(|it| !it.is_dir()) {
            tracing::warn!(folder = %folder.display(), "`plugins` names no folder yet");
        }
        let mut names = self.names_in_folder().await;
        names.extend(self.names_in_history());
        names.extend(self.config.declared_names().map(str::to_owned));
        let mut configs: Vec<_> = names.iter().map(|name| self.slot_config(name)).collect();
        // Those in service go first, so that a newcomer cannot take a tool's name from them.
        configs
            .sort_by_cached_key(|it| it.history().current().is_none_or(|it| it.id == Id::Absent));
        let (mut leaving, mut staying) = (Vec::new(), Vec::new());
        for config in configs {
            let before = previous.and_then(|it| it.get(&config.context.settings.name));
            let slot = PendingSlot::new(config, before.as_deref(), purpose).await?;
            if slot.is_leaving() {
                leaving.push(slot);
            } else {
                self.insert(&slot.slot);
                staying.push(slot);
            }
        }
        // These hold no name against the others, and are committed first, so a plugin can be renamed.
        leaving.iter().for_each(|it| self.insert(&it.slot));
        leaving.append(&mut staying);
        Ok(leaving)
    }

    fn slot_config(&self, name: &str) -> SlotConfig<Plugin> {
        let settings = Arc::new(self.config.named(name, &self.limits));
        SlotConfig {
            name: format!("{PLUGIN_SLOT}{name}"),
            source: settings.source.clone(),
            loader: Arc::clone(&self.loader),
            context: Context { settings, components: self.components.clone() },
        }
    }

    fn insert(&self, slot: &Arc<Slot<Plugin>>) {
        let mut slots = BTreeMap::clone(&self.slots.load());
        slots.insert(slot.settings().name.clone(), Arc::clone(slot));
        self.served.set(slots.values().map(|it| Arc::clone(it) as Arc<dyn PluginSlot>).collect());
        self.slots.store(Arc::new(slots));
    }

    /// By name.
    pub fn slots(&self) -> Vec<Arc<Slot<Plugin>>> {
        self.slots.load().values().cloned().collect()
    }

    fn get(&self, name: &str) -> Option<Arc<Slot<Plugin>>> {
        self.slots.load().get(name).cloned()
    }

    /// The slot of a plugin that is there, or has been.
    pub fn known(&self, name: &str) -> Result<Arc<Slot<Plugin>>> {
        self.get(name).with_context(|| {
            let nearest = suggest(name, self.slots.load().keys().map(String::as_str));
            format!("no plugin is called {name:.80}{nearest}")
        })
    }

    /// Its slot, or an empty one that is not served.
    pub fn known_or_empty(&self, name: &str) -> Arc<Slot<Plugin>> {
        self.get(name).unwrap_or_else(|| Slot::new(self.slot_config(name), Trusted::absent()))
    }

    /// Its slot, which is made where there is none.
    pub fn slot(&self, name: &str) -> Arc<Slot<Plugin>> {
        let slot = self.known_or_empty(name);
        self.insert(&slot);
        slot
    }

    /// The slot that goes by this name in the state folder, if that is a plugin's.
    pub fn slot_named(&self, slot: &str) -> Option<Arc<Slot<Plugin>>> {
        slot.strip_prefix(PLUGIN_SLOT).map(|name| self.slot(name))
    }

    /// Each slot's name and source, also for files in the folder that have no slot yet.
    pub async fn sources(&self) -> Vec<(String, Source)> {
        let mut names = self.names_in_folder().await;
        names.extend(self.slots.load().keys().cloned());
        names.iter().map(|name| self.slot_config(name)).map(|it| (it.name, it.source)).collect()
    }

    pub async fn follow_history(&self) {
        for name in self.names_in_history() {
            self.slot(&name).follow_history().await;
        }
    }

    /// Those in service, and those that the config or the folder has but that are not.
    pub fn list(&self) -> PluginList {
        let is_expected = |slot: &Slot<Plugin>| {
            self.config.declared_names().any(|name| name == slot.settings().name)
                || slot.config.source.file().is_some_and(Path::exists)
        };
        let slots = self.slots().into_iter().filter(|it| it.is_filled() || is_expected(it));
        PluginList { plugins: slots.map(|slot| slot.plugin_status()).collect() }
    }

    fn names_in_history(&self) -> Vec<String> {
        let slots = self.loader.journal.folder.slot_names();
        slots.iter().filter_map(|it| it.strip_prefix(PLUGIN_SLOT)).map(str::to_owned).collect()
    }

    /// Hidden files are editors', or Kubernetes', or still being written.
    async fn names_in_folder(&self) -> BTreeSet<String> {
        let Some(folder) = self.config.folder.clone() else { return BTreeSet::new() };
        let list = move || {
            let files = std::fs::read_dir(folder)?.flatten();
            let files = files.filter_map(|file| file.file_name().into_string().ok());
            let names = files.filter_map(|file| Some(file.strip_suffix(".wasm")?.to_owned()));
            let shown = names.filter(|it| !it.starts_with('.') && !it.contains(char::is_control));
            Ok(shown.collect::<BTreeSet<_>>().into_iter().take(MAX_FILES).collect())
        };
        blocking(list).await.unwrap_or_default()
    }
}
