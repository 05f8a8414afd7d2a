//! Fills a slot at a start or a reload, from its history and its source.

use super::change::Candidate;
use super::history::{Entry, History};
use super::loader::Trusted;
use super::slot::{Serving, Slot, SlotConfig};
use super::{Artifact, oci, trial};
use crate::config::component::Source;
use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Start,
    Reload,
    /// To see or change what a server has in service, whatever its source holds by now.
    Attach,
}

/// A slot that can answer. Nothing is recorded before [`Self::commit`], so that a reload can
/// still fail as a whole.
pub struct PendingSlot {
    pub slot: Arc<Slot>,
    /// What an endpoint had from the shared slot, before it got its own.
    inherited: Option<Entry>,
    offer: Result<Option<Candidate>>,
}

impl PendingSlot {
    /// `before` is the slot that served its endpoints until this reload.
    pub async fn new(config: SlotConfig, before: Option<&Slot>, purpose: Purpose) -> Result<Self> {
        let history = config.history();
        let inherited = before.filter(|_| history.current().is_none());
        let inherited = inherited.and_then(|slot| slot.config.history().current().cloned());
        let incumbent = match history.current().or(inherited.as_ref()) {
            Some(entry) => recall(&config, entry).await,
            None => None,
        };

        // A source that has worked may be broken for a while. A new one that fails is a mistake.
        let has_served = before.is_some_and(|slot| slot.config.source == config.source)
            || history.taken.as_ref().is_some_and(|it| it.source == config.source.to_string());
        let is_proven = has_served && incumbent.is_some();
        let offer = match incumbent {
            Some(_) if purpose == Purpose::Attach => Ok(None),
            _ => offer(&config, &history, incumbent.as_ref(), is_proven, purpose).await,
        };
        let unusable = || format!("cannot use the component {}", config.source);
        let offer = if is_proven { offer } else { Ok(offer.with_context(unusable)?) };
        let first = offer.as_ref().ok().and_then(Option::as_ref).map(|it| it.trusted.clone());
        let current = incumbent.or(first).with_context(unusable)?;

        let kept = before.and_then(|before| before.hand_over(&config, &current));
        let serving = ArcSwap::new(kept.unwrap_or_else(|| Serving::new(current, None)));
        Ok(Self { slot: Arc::new(Slot { config, serving }), inherited, offer })
    }

    /// Swaps in what the source offered. The error says why that was refused.
    pub async fn commit(self) -> Result<()> {
        let slot = self.slot;
        if let Some(entry) = self.inherited {
            slot.record(None, move |history| history.push(entry)).await;
        }
        match self.offer {
            Ok(Some(candidate)) => drop(slot.install(candidate).await),
            Ok(None) => {}
            Err(why) => return Err(slot.refuse(None, &slot.config.source.to_string(), why).await),
        }
        Ok(())
    }
}

impl Slot {
    /// A probation goes on through a reload, unless its components would have to be compiled or
    /// verified again.
    fn hand_over(&self, to: &SlotConfig, current: &Trusted) -> Option<Arc<Serving>> {
        let keys = |config: &SlotConfig| -> Vec<_> {
            config.loader.settings.trusted_keys.iter().map(|key| key.to_bytes()).collect()
        };
        let serving = self.serving.load_full();
        let is_same = Arc::ptr_eq(&serving.current.component, &current.component);
        (is_same && self.config.name == to.name && keys(&self.config) == keys(to))
            .then_some(serving)
    }
}

async fn recall(config: &SlotConfig, entry: &Entry) -> Option<Trusted> {
    let trusted = config.loader.load(entry.id).await.inspect_err(|error| {
        let (component, cause) = (entry.id, format!("{error:#}"));
        tracing::warn!(%component, cause, "cannot use the component that was last in service");
    });
    trusted.ok()
}

/// What the source gives, if that is new.
async fn offer(
    config: &SlotConfig,
    history: &History,
    incumbent: Option<&Trusted>,
    is_proven: bool,
    purpose: Purpose,
) -> Result<Option<Candidate>> {
    let artifact = match config.loader.fetch(&config.source).await {
        Err(error) if !is_proven => from_cache(config, error).await?,
        fetched => fetched?,
    };
    if incumbent.is_some() && history.has_taken(artifact.id) {
        return Ok(None);
    }
    let trusted = config.loader.compile(&artifact).await?;
    // A first start has nothing to protect, and must not wait for a database.
    if purpose == Purpose::Reload || history.current().is_some() {
        let incumbent = incumbent.map(|it| &it.component);
        trial::run(&trusted.component, incumbent, &config.environments).await?;
    }
    Ok(Some(Candidate { artifact, trusted, origin: None }))
}

async fn from_cache(config: &SlotConfig, error: anyhow::Error) -> Result<Artifact> {
    let Source::Oci(reference) = &config.source else { return Err(error) };
    let cause = format!("{error:#}");
    let cached = oci::cached(reference, config.loader.max_bytes).await.ok_or(error)?;
    tracing::warn!(source = %config.source, cause, "using the cached component");
    Ok(cached)
}
