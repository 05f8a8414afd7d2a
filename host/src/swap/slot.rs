//! The place of one component or plugin, and which version of it is in service.

use super::artifact::{Artifact, Id};
use super::history::History;
use super::loader::{ComponentLoader, Trusted};
use super::probation::Probation;
use super::report::{ComponentStatus, SwapReport};
use crate::config::component::Source;
use crate::sandbox::{Component, Environment, Fault};
use anyhow::Result;
use arc_swap::ArcSwap;
use std::sync::Arc;

/// The name of the slot for the endpoints without a component of their own. The other components'
/// slots go by their endpoint's path.
pub const SHARED: &str = "shared";

/// What a slot can hold. All else about swapping is the same for a component and a plugin.
pub trait Swappable: Send + Sync + Sized + 'static {
    /// What its slot knows beside the fields of every [`SlotConfig`].
    type Context: Send + Sync;

    const NOUN: &'static str;

    /// What serves where nothing else may.
    const LAST_RESORT: Id;

    /// What stands in for the earlier versions that a new server has not had.
    fn fallback(_: &SlotConfig<Self>) -> Option<&Source> {
        None
    }

    /// What follows "the" in a message.
    fn title(config: &SlotConfig<Self>) -> String;

    /// Those of the endpoints that the slot serves.
    fn environments(config: &SlotConfig<Self>) -> Vec<Arc<Environment>>;

    fn compile(
        config: &SlotConfig<Self>,
        artifact: &Artifact,
    ) -> impl Future<Output = Result<Trusted<Self>>> + Send;

    /// Fails where it cannot serve beside what is in the other slots. It needs no database.
    fn check_names(
        config: &SlotConfig<Self>,
        candidate: &Trusted<Self>,
    ) -> impl Future<Output = Result<()>> + Send;

    fn trial(
        config: &SlotConfig<Self>,
        candidate: &Trusted<Self>,
        incumbent: Option<&Trusted<Self>>,
    ) -> impl Future<Output = Result<SwapReport>> + Send;
}

/// What a config says of a slot.
pub struct SlotConfig<C: Swappable = Component> {
    /// As the state folder has it.
    pub name: String,
    pub source: Source,
    pub loader: Arc<ComponentLoader>,
    pub context: C::Context,
}

pub struct Slot<C: Swappable = Component> {
    pub config: SlotConfig<C>,
    pub(super) serving: ArcSwap<Serving<C>>,
}

/// A swap replaces it whole, and a request keeps the one that it began with.
pub(super) struct Serving<C> {
    pub current: Trusted<C>,
    pub probation: Option<Probation<C>>,
    /// The tools that went with a version that failed its probation.
    withdrawn: Vec<String>,
}

impl<C: Swappable> SlotConfig<C> {
    pub(super) fn history(&self) -> History {
        self.loader.journal.folder.history(&self.name)
    }

    /// A version that a history names. It is verified again, since the keys may have changed.
    pub(super) async fn load(&self, id: Id) -> Result<Trusted<C>> {
        C::compile(self, &self.loader.stored(id).await?).await
    }

    /// Every check but the trial.
    pub(super) async fn admit(&self, artifact: &Artifact) -> Result<Trusted<C>> {
        let trusted = C::compile(self, artifact).await?;
        C::check_names(self, &trusted).await?;
        Ok(trusted)
    }

    pub(super) async fn readmit(&self, id: Id) -> Result<Trusted<C>> {
        self.admit(&self.loader.stored(id).await?).await
    }
}

impl<C> Serving<C> {
    pub fn new(
        current: Trusted<C>,
        probation: Option<Probation<C>>,
        withdrawn: Vec<String>,
    ) -> Arc<Self> {
        Arc::new(Self { current, probation, withdrawn })
    }

    /// Its probation, if it has failed that.
    pub fn failed(&self) -> Option<&Probation<C>> {
        self.probation.as_ref().filter(|probation| probation.failure.get().is_some())
    }

    /// Its probation, unless it has failed that.
    pub fn undecided(&self) -> Option<&Probation<C>> {
        self.probation.as_ref().filter(|probation| probation.failure.get().is_none())
    }

    pub fn in_service(&self) -> &Trusted<C> {
        self.failed().map_or(&self.current, |failed| &failed.previous)
    }

    /// Clients still hold a list with these tools, and must not be told that there are none such.
    pub fn withdrawn(&self) -> &[String] {
        self.failed().map_or(&self.withdrawn, |failed| &failed.added)
    }
}

impl<C: Swappable> Slot<C> {
    /// One that has `current` in service, whatever its history says.
    pub fn new(config: SlotConfig<C>, current: Trusted<C>) -> Arc<Self> {
        Arc::new(Self { config, serving: ArcSwap::new(Serving::new(current, None, Vec::new())) })
    }

    pub fn current(&self) -> Arc<C> {
        Arc::clone(&self.serving.load().in_service().component)
    }

    /// Whether a fault on probation is one to ask the previous version about.
    pub(super) fn is_to_blame(&self, probation: &Probation<C>, fault: &Fault) -> bool {
        !matches!(fault, Fault::NoInstance(_))
            && probation.is_on(&self.config.loader.settings.rollback)
    }

    pub(super) fn count_fault(&self, probation: &Probation<C>, fault: &Fault) {
        let loader = &self.config.loader;
        if probation.count_fault(fault, &loader.settings.rollback) {
            loader.journal.begin_generation();
            // A full channel means that the host is about to look anyway.
            let _ = loader.journal.probation_failed.try_send(());
        }
    }

    pub fn status(&self) -> ComponentStatus {
        let (history, serving) = (self.config.history(), self.serving.load());
        let id = serving.in_service().id;
        let mut entries = history.components.iter().rev().skip_while(|entry| entry.id != id);
        let (entry, previous) = (entries.next(), entries.next().map(|entry| entry.id));
        let rule = &self.config.loader.settings.rollback;
        let environments = C::environments(&self.config);
        let mut endpoints: Vec<_> =
            environments.iter().map(|it| it.endpoint.path.clone()).collect();
        endpoints.dedup();
        ComponentStatus {
            endpoints,
            component: id.to_string(),
            sha256: hex::encode(id.digest().0),
            origin: entry.map(|entry| entry.origin.clone()).unwrap_or_default(),
            source: self.config.source.to_string(),
            previous: previous.map(|id| id.to_string()),
            on_probation: history.is_current(id)
                && previous.is_none_or(|previous| Id::has_probation(previous, id))
                && history.swap_time().is_some_and(|since| Probation::<C>::lasts(since, rule)),
            history: history.events,
        }
    }
}
