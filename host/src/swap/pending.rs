//! Fills a slot at a start or a reload, from its history and its source.

use super::artifact::Id;
use super::change::Candidate;
use super::history::{Entry, History};
use super::loader::TrustedComponent;
use super::slot::{Serving, Slot, SlotConfig};
use super::trust::Untrusted;
use super::{Artifact, oci, trial};
use crate::config::component::Source;
use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Start,
    Reload,
    /// To apply what a failed reload takes away. The source is not read.
    Withdraw,
    /// To see or change what a server has in service, whatever its source holds by now.
    Attach,
}

/// A slot that can answer. Nothing is recorded before [`Self::commit`], so that a reload can
/// still fail as a whole.
pub struct PendingSlot {
    pub slot: Arc<Slot>,
    /// What an endpoint had from the shared slot, before it got its own.
    inherited: Option<Entry>,
    retirement: Option<Retirement>,
    offer: Result<Option<Candidate>>,
}

/// The component in service may serve no longer, as when its key is retired.
struct Retirement {
    retired: Id,
    reason: String,
    /// The last trusted component, or else the built-in one.
    fallback: TrustedComponent,
    /// Whether the same goes for what the source last gave.
    is_source_untrusted: bool,
}

impl PendingSlot {
    /// `before` is the slot that served its endpoints until this reload.
    pub async fn new(config: SlotConfig, before: Option<&Slot>, purpose: Purpose) -> Result<Self> {
        let history = config.history();
        let inherited = before.filter(|_| history.current().is_none());
        let inherited = inherited.and_then(|slot| slot.config.history().current().cloned());
        let (mut incumbent, mut retirement) = (None, None);
        if let Some(&Entry { id, .. }) = history.current().or(inherited.as_ref()) {
            match config.loader.load(id).await {
                Ok(trusted) => incumbent = Some(trusted),
                Err(error) => {
                    let cause = format!("{error:#}");
                    tracing::warn!(component = %id, cause, "cannot use the component that was last in service");
                    if error.is::<Untrusted>() || purpose == Purpose::Withdraw {
                        retirement = Some(Retirement::new(&config, &history, id, cause).await?);
                    }
                }
            }
        }
        let fallback = retirement.as_ref().map(|it| it.fallback.clone());

        // A source that has worked may be broken for a while. A new one that fails is a mistake.
        let has_served = before.is_some_and(|slot| slot.config.source == config.source)
            || history.taken.as_ref().is_some_and(|it| it.source == config.source.to_string());
        let is_proven = has_served && (incumbent.is_some() || fallback.is_some());
        // What the source gave before counts again where the history has no usable copy of it.
        let retakes =
            incumbent.is_none() && retirement.as_ref().is_none_or(|it| it.is_source_untrusted);
        let offer = match purpose {
            Purpose::Withdraw => Ok(None),
            Purpose::Attach if incumbent.is_some() => Ok(None),
            _ => match fetch(&config, is_proven).await {
                Ok(artifact) if history.has_taken(artifact.id) && !retakes => Ok(None),
                Ok(artifact) => {
                    // A first start has nothing to protect, and must not wait for a database.
                    let needs_trial = purpose == Purpose::Reload || history.current().is_some();
                    examine(&config, artifact, incumbent.as_ref(), needs_trial).await.map(Some)
                }
                Err(error) => Err(error),
            },
        };
        let unusable = || format!("cannot use the component {}", config.source);
        let offer = if is_proven { offer } else { Ok(offer.with_context(unusable)?) };
        let offered = offer.as_ref().ok().and_then(Option::as_ref).map(|it| it.trusted.clone());
        let retirement = retirement.filter(|_| offered.is_none());
        let current = incumbent.or(offered).or(fallback).with_context(unusable)?;

        let kept = before.and_then(|before| before.hand_over(&config, &current));
        let serving = ArcSwap::new(kept.unwrap_or_else(|| Serving::new(current, None)));
        Ok(Self { slot: Arc::new(Slot { config, serving }), inherited, retirement, offer })
    }

    /// Swaps in what the source offered. The error says why that was refused.
    pub async fn commit(self) -> Result<()> {
        let slot = self.slot;
        if let Some(entry) = self.inherited {
            slot.record(None, move |history| history.push(entry)).await;
        }
        if let Some(Retirement { retired, reason, fallback, is_source_untrusted }) = self.retirement
        {
            let mark = move |history: &mut History| {
                history.taken.iter_mut().for_each(|it| it.is_untrusted = is_source_untrusted);
            };
            slot.record(None, mark).await;
            slot.go_back(retired, fallback, &reason).await;
        }
        match self.offer {
            Ok(Some(candidate)) => drop(slot.install(candidate).await),
            Ok(None) => {}
            Err(why) => return Err(slot.refuse(None, &slot.config.source.to_string(), why).await),
        }
        Ok(())
    }
}

impl Retirement {
    async fn new(
        config: &SlotConfig,
        history: &History,
        retired: Id,
        reason: String,
    ) -> Result<Self> {
        let loader = &config.loader;
        let earlier = loader.last_trusted(history).await.unwrap_or(Id::BuiltIn);
        let fallback = match loader.load(earlier).await {
            Ok(trusted) => trusted,
            Err(_) => loader.load(Id::BuiltIn).await?,
        };
        let is_source_untrusted = match &history.taken {
            Some(taken) => !loader.trusts(taken.id).await,
            None => true,
        };
        Ok(Self { retired, reason, fallback, is_source_untrusted })
    }
}

impl Slot {
    /// A probation goes on through a reload, unless its components would have to be compiled or
    /// verified again.
    fn hand_over(&self, to: &SlotConfig, current: &TrustedComponent) -> Option<Arc<Serving>> {
        let keys = |config: &SlotConfig| -> Option<Vec<_>> {
            Some(
                config
                    .loader
                    .settings
                    .trusted_keys
                    .as_ref()?
                    .iter()
                    .map(|it| it.to_bytes())
                    .collect(),
            )
        };
        let serving = self.serving.load_full();
        let is_same = Arc::ptr_eq(&serving.current.component, &current.component);
        (is_same && self.config.name == to.name && keys(&self.config) == keys(to))
            .then_some(serving)
    }
}

/// What the source gives. A registry's artifact comes from the cache where nothing else can serve.
async fn fetch(config: &SlotConfig, is_proven: bool) -> Result<Artifact> {
    match (config.loader.fetch(&config.source).await, &config.source) {
        (Err(error), Source::Oci(reference)) if !is_proven => {
            let cause = format!("{error:#}");
            let cached = oci::cached(reference, config.loader.max_bytes).await.ok_or(error)?;
            tracing::warn!(source = %config.source, cause, "using the cached component");
            Ok(cached)
        }
        (fetched, _) => fetched,
    }
}

async fn examine(
    config: &SlotConfig,
    artifact: Artifact,
    incumbent: Option<&TrustedComponent>,
    needs_trial: bool,
) -> Result<Candidate> {
    let trusted = config.loader.compile(&artifact).await?;
    if needs_trial {
        let incumbent = incumbent.map(|it| &it.component);
        trial::run(&trusted.component, incumbent, &config.environments).await?;
    }
    Ok(Candidate { artifact, trusted, origin: None })
}
