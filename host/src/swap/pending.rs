//! Fills a slot at a start or a reload, from its history and its source.

use super::artifact::Id;
use super::change::Candidate;
use super::history::{Entry, History};
use super::loader::Trusted;
use super::slot::{Serving, Slot, SlotConfig, Swappable};
use super::trust::Untrusted;
use super::{Artifact, oci};
use crate::config::component::Source;
use crate::sandbox::Component;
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
pub struct PendingSlot<C: Swappable = Component> {
    pub slot: Arc<Slot<C>>,
    /// What an endpoint had from the shared slot, before it got its own.
    inherited: Option<Entry>,
    retirement: Option<Retirement<C>>,
    fallback: Option<Fallback<C>>,
    offer: Result<Option<Candidate<C>>>,
}

/// The component in service may serve no longer, as when its key is retired.
struct Retirement<C> {
    retired: Id,
    reason: String,
    /// The last trusted version, or else [`Swappable::LAST_RESORT`].
    successor: Trusted<C>,
    /// Whether the same goes for what the source last gave.
    is_source_untrusted: bool,
}

/// What serves first where the history has nothing usable, so that the source's version comes in as
/// any swap does: with a trial, a probation and something to go back to.
struct Fallback<C> {
    artifact: Artifact,
    trusted: Trusted<C>,
    origin: String,
    /// What the history had in service.
    replaced: Option<Id>,
}

impl<C: Swappable> PendingSlot<C> {
    /// `before` is the slot that served its endpoints until this reload.
    pub async fn new(
        config: SlotConfig<C>,
        before: Option<&Slot<C>>,
        purpose: Purpose,
    ) -> Result<Self> {
        let (history, title) = (config.history(), C::title(&config));
        let inherited = before.filter(|_| history.current().is_none());
        let inherited = inherited.and_then(|slot| slot.config.history().current().cloned());
        let (mut incumbent, mut retirement) = (None, None);
        if let Some(&Entry { id, .. }) = history.current().or(inherited.as_ref()) {
            match config.readmit(id).await {
                Ok(trusted) => incumbent = Some(trusted),
                Err(error) => {
                    let cause = format!("{error:#}");
                    tracing::warn!(component = %id, cause, "cannot use the {title} that was last in service");
                    if error.is::<Untrusted>() || purpose == Purpose::Withdraw {
                        retirement = Some(Retirement::new(&config, &history, id, cause).await?);
                    }
                }
            }
        }
        let successor = retirement.as_ref().map(|it| it.successor.clone());

        // A source that has worked may be broken for a while. A new one that fails is a mistake.
        let has_served = before.is_some_and(|slot| slot.config.source == config.source)
            || history.taken.as_ref().is_some_and(|it| it.source == config.source.to_string());
        let has_standby = incumbent.is_some() || successor.is_some();
        let is_proven = has_served && has_standby;
        // What the source gave before counts again where the history has no usable copy of it.
        let retakes =
            incumbent.is_none() && retirement.as_ref().is_none_or(|it| it.is_source_untrusted);
        let is_start = matches!(purpose, Purpose::Start | Purpose::Attach);
        let way_back = C::fallback(&config).filter(|_| is_start);
        let fallback = match way_back.filter(|_| !has_standby) {
            Some(source) => Some(Fallback::new(&config, source, &history).await?),
            None => None,
        };
        let is_as_served = purpose == Purpose::Attach && incumbent.is_some();
        let incumbent = incumbent.or(fallback.as_ref().map(|it| it.trusted.clone()));
        let offer = match purpose == Purpose::Withdraw || is_as_served {
            true => Ok(None),
            false => match fetch(&config, is_proven).await {
                Ok(artifact) if history.has_taken(artifact.id) && !retakes => Ok(None),
                // There is nothing to take in place of a plugin that was added by hand.
                Ok(artifact) if artifact.id == Id::Absent && history.taken.is_none() => Ok(None),
                Ok(artifact) => {
                    // A first start has nothing to protect, and must not wait for a database.
                    let needs_trial = purpose == Purpose::Reload
                        || history.current().is_some()
                        || fallback.is_some();
                    examine(&config, artifact, incumbent.as_ref(), needs_trial).await.map(Some)
                }
                Err(error) => Err(error),
            },
        };
        let unusable = || format!("cannot use the {title} {}", config.source);
        // A server can do without a plugin, so only one that its config names is a mistake.
        let can_do_without = C::LAST_RESORT == Id::Absent
            && (config.source.is_optional()
                || matches!(purpose, Purpose::Withdraw | Purpose::Attach));
        let may_fail = is_proven || can_do_without || way_back.is_some();
        let offer = if may_fail { offer } else { Ok(offer.with_context(unusable)?) };
        let offered = offer.as_ref().ok().and_then(Option::as_ref).map(|it| it.trusted.clone());
        let retirement = retirement.filter(|_| offered.is_none());
        let current = match incumbent.or(offered).or(successor) {
            None if can_do_without => config.load(Id::Absent).await?,
            current => current.with_context(unusable)?,
        };

        let kept = before.and_then(|before| before.hand_over(&config, &current));
        let fresh = || Serving::new(current, None, history.withdrawn.clone());
        let serving = ArcSwap::new(kept.unwrap_or_else(fresh));
        let slot = Arc::new(Slot { config, serving });
        Ok(Self { slot, inherited, retirement, fallback, offer })
    }

    /// Whether its plugin is about to be removed.
    pub fn is_leaving(&self) -> bool {
        matches!(&self.offer, Ok(Some(candidate)) if candidate.trusted.id == Id::Absent)
    }

    /// Swaps in what the source offered. The error says why that was refused.
    pub async fn commit(self) -> Result<()> {
        let slot = self.slot;
        if let Some(entry) = self.inherited {
            slot.record(None, None, move |history| history.push(entry)).await;
        }
        if let Some(Retirement { retired, reason, successor, is_source_untrusted }) =
            self.retirement
        {
            let mark = move |history: &mut History| {
                history.taken.iter_mut().for_each(|it| it.is_untrusted = is_source_untrusted);
            };
            slot.record(None, None, mark).await;
            slot.go_back(retired, successor, &reason, None, Vec::new()).await;
        }
        if let Some(Fallback { artifact, origin, replaced, .. }) = self.fallback {
            let entry = Entry { id: artifact.id, origin };
            // Another server on this state folder may have started meanwhile.
            let push = move |history: &mut History| {
                if history.current().map(|it| it.id) == replaced {
                    history.push(entry);
                }
            };
            slot.record(Some(artifact), None, push).await;
        }
        let refusal = match self.offer {
            Ok(None) => return Ok(()),
            // Again, since other slots have been filled or committed meanwhile.
            Ok(Some(candidate)) => match C::check_names(&slot.config, &candidate.trusted).await {
                Ok(()) => {
                    slot.install(candidate, None).await;
                    return Ok(());
                }
                Err(why) => why,
            },
            Err(why) => why,
        };
        Err(slot.refuse(None, None, refusal).await)
    }
}

impl<C: Swappable> Fallback<C> {
    async fn new(config: &SlotConfig<C>, source: &Source, history: &History) -> Result<Self> {
        let unusable = || format!("cannot use `component.fallback`, {source}");
        let artifact = config.loader.fetch(source).await.with_context(unusable)?;
        let trusted = config.admit(&artifact).await.with_context(unusable)?;
        let replaced = history.current().map(|it| it.id);
        Ok(Self { artifact, trusted, origin: source.to_string(), replaced })
    }
}

impl<C: Swappable> Retirement<C> {
    async fn new(
        config: &SlotConfig<C>,
        history: &History,
        retired: Id,
        reason: String,
    ) -> Result<Self> {
        let loader = &config.loader;
        let earlier = loader.last_trusted(history).await.unwrap_or(C::LAST_RESORT);
        let successor = match config.readmit(earlier).await {
            Ok(trusted) => trusted,
            Err(_) => config.load(C::LAST_RESORT).await?,
        };
        let is_source_untrusted = match &history.taken {
            Some(taken) => !loader.trusts(taken.id).await,
            None => true,
        };
        Ok(Self { retired, reason, successor, is_source_untrusted })
    }
}

impl<C: Swappable> Slot<C> {
    /// A probation goes on through a reload, unless its components would have to be compiled or
    /// verified again.
    fn hand_over(&self, to: &SlotConfig<C>, current: &Trusted<C>) -> Option<Arc<Serving<C>>> {
        let keys = |config: &SlotConfig<C>| -> Option<Vec<_>> {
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
async fn fetch<C: Swappable>(config: &SlotConfig<C>, is_proven: bool) -> Result<Artifact> {
    match (config.loader.fetch(&config.source).await, &config.source) {
        (Err(error), Source::Oci(reference)) if !is_proven => {
            let cause = format!("{error:#}");
            let cached = oci::cached(reference, config.loader.max_bytes).await.ok_or(error)?;
            tracing::warn!(source = %config.source, cause, "using the cached {}", C::NOUN);
            Ok(cached)
        }
        (fetched, _) => fetched,
    }
}

async fn examine<C: Swappable>(
    config: &SlotConfig<C>,
    artifact: Artifact,
    incumbent: Option<&Trusted<C>>,
    needs_trial: bool,
) -> Result<Candidate<C>> {
    let trusted = config.admit(&artifact).await?;
    let added = match needs_trial {
        true => C::trial(config, &trusted, incumbent).await?.added_tools(),
        false => Vec::new(),
    };
    Ok(Candidate { artifact, trusted, added })
}
