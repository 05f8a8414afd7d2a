//! Swaps and rollbacks. The host lets one change run at a time.

use super::artifact::{Artifact, Id};
use super::history::{Entry, History, Taken};
use super::loader::Trusted;
use super::probation::Probation;
use super::report::{EventKind, SwapReport, printable};
use super::slot::{Serving, Slot, Swappable};
use super::{blocking, oci};
use crate::config::component::Source;
use anyhow::{Context, Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// A version that has passed every check.
pub struct Candidate<C> {
    pub artifact: Artifact,
    pub trusted: Trusted<C>,
    /// The tools that the one in service lacks.
    pub added: Vec<String>,
}

/// What is known of a change that the slot's source did not bring.
pub struct Hand {
    pub origin: String,
    pub by: Option<String>,
}

impl<C: Swappable> Slot<C> {
    /// Verifies, compiles and tries a version.
    pub async fn examine(&self, artifact: &Artifact) -> Result<(Trusted<C>, SwapReport)> {
        let trusted = self.config.admit(artifact).await?;
        let incumbent = self.serving.load().in_service().clone();
        let report = C::trial(&self.config, &trusted, Some(&incumbent)).await?;
        Ok((trusted, report))
    }

    pub async fn swap(&self, artifact: Artifact, hand: Option<Hand>) -> Result<SwapReport> {
        match self.examine(&artifact).await {
            Ok((trusted, mut report)) => {
                let candidate = Candidate { artifact, trusted, added: report.added_tools() };
                report.notes.extend(self.install(candidate, hand).await);
                Ok(report)
            }
            Err(why) => Err(self.refuse(Some(artifact.id), hand, why).await),
        }
    }

    /// Swaps in what the source holds, if that is new. The error is that it could not be read.
    pub async fn refresh(&self) -> Result<()> {
        match self.config.loader.fetch(&self.config.source).await {
            Ok(artifact) if self.config.history().has_taken(artifact.id) => {}
            // A refusal is in the log and the history.
            Ok(artifact) => drop(self.swap(artifact, None).await),
            Err(why) => return Err(self.refuse(None, None, why).await),
        }
        Ok(())
    }

    /// Gives a note if the history could not be saved.
    pub(super) async fn install(&self, new: Candidate<C>, hand: Option<Hand>) -> Option<String> {
        let Candidate { artifact, trusted, added } = new;
        self.record_failed_probation().await;
        let (id, previous) = (trusted.id, self.serving.load().current.clone());
        let is_swap = previous.id != id;
        if is_swap {
            let probation = Id::has_probation(previous.id, id)
                .then(|| Probation::new(previous, added.clone(), SystemTime::now()));
            self.serve(Serving::new(trusted, probation, Vec::new()));
        }

        let source = self.config.source.to_string();
        if let (None, Source::Oci(reference)) = (&hand, &self.config.source) {
            oci::cache(reference, artifact.clone()).await;
        }
        let taken = hand.is_none().then_some(Taken { source, id, is_untrusted: false });
        let Hand { origin, by } = self.or_source(hand);
        let entry = Entry { id, origin: origin.clone() };
        let push = move |history: &mut History| {
            history.taken = taken.or(history.taken.take());
            if is_swap {
                history.added = added;
            }
            history.push(entry);
        };
        let note = self.record(Some(artifact), by.clone(), push).await;
        if is_swap {
            self.announce(&self.config.loader.journal.swaps);
            let verb = if id == Id::Absent { "removed" } else { "swapped" };
            let (slot, title) = (&self.config.name, C::title(&self.config));
            tracing::info!(slot, component = %id, origin, by, "{verb} the {title}");
        }
        note
    }

    fn or_source(&self, hand: Option<Hand>) -> Hand {
        hand.unwrap_or_else(|| Hand { origin: self.config.source.to_string(), by: None })
    }

    pub(super) async fn refuse(&self, id: Option<Id>, hand: Option<Hand>, why: Error) -> Error {
        let (Hand { origin, by }, reason) = (self.or_source(hand), printable(&format!("{why:#}")));
        let (noted_origin, noted_reason) = (origin.clone(), Some(reason.clone()));
        let note =
            move |it: &mut History| it.note(EventKind::Refused, id, &noted_origin, noted_reason);
        self.record(None, by.clone(), note).await;
        self.config.loader.journal.refusals.fetch_add(1, Ordering::Relaxed);
        let (slot, serving) = (&self.config.name, self.serving.load().in_service().id);
        tracing::warn!(slot, origin, by, reason, %serving, "refused a {}", C::NOUN);
        let title = C::title(&self.config);
        match serving {
            Id::Absent => anyhow::anyhow!("the {title} is refused: {reason}"),
            _ => {
                anyhow::anyhow!("the {title} is refused, and {serving} stays in service: {reason}")
            }
        }
    }

    /// Goes back one step, passing over what is no longer trusted. The target has served before,
    /// so it gets no trial.
    pub async fn roll_back(&self, by: Option<String>) -> Result<SwapReport> {
        let (history, serving) = (self.config.history(), self.serving.load_full());
        let none = || format!("there is no earlier {} to roll back to", C::title(&self.config));
        let previous = history.previous().with_context(none)?;
        // With none that is trusted, loading the previous one gives the reason.
        let id = self.config.loader.last_trusted(&history).await.unwrap_or(previous.id);
        let target = match serving.probation.as_ref().filter(|it| it.previous.id == id) {
            Some(it) => {
                C::check_names(&self.config, &it.previous).await.map(|()| it.previous.clone())
            }
            None => self.config.readmit(id).await,
        };
        let target = target.with_context(|| format!("cannot roll back to {id}"))?;
        let from = serving.current.id;
        let mut report = SwapReport::between(id, Some(from));
        report.notes.extend(self.go_back(from, target, "by hand", by, Vec::new()).await);
        Ok(report)
    }

    /// Requests have gone to the previous version since then. This makes it a rollback.
    pub async fn record_failed_probation(&self) {
        let serving = self.serving.load_full();
        if let Some(failed) = serving.failed() {
            let reason = failed.failure.get().map_or("", String::as_str);
            let (to, withdrawn) = (failed.previous.clone(), failed.added.clone());
            self.go_back(serving.current.id, to, reason, None, withdrawn).await;
        }
    }

    pub(super) async fn go_back(
        &self,
        from: Id,
        to: Trusted<C>,
        reason: &str,
        by: Option<String>,
        withdrawn: Vec<String>,
    ) -> Option<String> {
        let (component, reason) = (to.id, printable(reason));
        self.serve(Serving::new(to, None, withdrawn.clone()));
        let noted = reason.clone();
        let roll_back = move |history: &mut History| {
            history.roll_back(from, component, noted);
            history.withdrawn = withdrawn;
        };
        let note = self.record(None, by.clone(), roll_back).await;
        self.announce(&self.config.loader.journal.rollbacks);
        tracing::warn!(slot = self.config.name, %from, %component, by, reason, "rolled back");
        note
    }

    /// Serves what the history says, which a command or another server may have changed, and
    /// takes up a probation that a restart broke off.
    pub async fn follow_history(&self) {
        self.record_failed_probation().await;
        let history = self.config.history();
        let Some(Entry { id, origin }) = history.current().cloned() else { return };
        let followed = self.serve_as_in(&history, id).await.map_err(|why| format!("{why:#}"));
        let refusal = followed.err().map(|reason| printable(&reason));
        if let Some(reason) = &refusal {
            self.config.loader.journal.refusals.fetch_add(1, Ordering::Relaxed);
            tracing::warn!(slot = self.config.name, origin, reason, "refused a {}", C::NOUN);
        } else if !history.awaited {
            return;
        }
        let answer = move |history: &mut History| {
            history.awaited &= !history.is_current(id);
            refusal.into_iter().for_each(|reason| history.pop(id, EventKind::Refused, reason));
        };
        self.record(None, None, answer).await;
    }

    async fn serve_as_in(&self, history: &History, id: Id) -> Result<()> {
        let (loader, serving) = (&self.config.loader, self.serving.load_full());
        let rule = &loader.settings.rollback;
        let since = history.swap_time().filter(|since| Probation::<C>::lasts(*since, rule));
        let previous = history.previous().map(|it| it.id).filter(|it| Id::has_probation(*it, id));
        let probation = previous.zip(since);
        let is_change = serving.current.id != id;
        if !is_change && (probation.is_none() || serving.probation.is_some()) {
            return Ok(());
        }
        let is_swap = history.swapped_at.is_some() || serving.current.id == Id::Absent;
        let current = match (is_change, is_swap) {
            (false, _) => serving.current.clone(),
            (true, true) => self.examine(&loader.stored(id).await?).await?.0,
            (true, false) => self.config.readmit(id).await?,
        };
        let probation = match probation {
            Some((previous, since)) => (self.config.load(previous).await.ok())
                .map(|previous| Probation::new(previous, history.added.clone(), since)),
            None => None,
        };
        self.serve(Serving::new(current, probation, history.withdrawn.clone()));
        if is_change {
            let journal = &loader.journal;
            self.announce(if is_swap { &journal.swaps } else { &journal.rollbacks });
            tracing::info!(slot = self.config.name, component = %id, "followed the state folder");
        }
        Ok(())
    }

    fn serve(&self, serving: Arc<Serving<C>>) {
        self.serving.store(serving);
        self.config.loader.journal.begin_generation();
    }

    /// Serving goes on where the history cannot be saved. The note says so.
    pub(super) async fn record(
        &self,
        artifact: Option<Artifact>,
        by: Option<String>,
        change: impl FnOnce(&mut History) + Send + 'static,
    ) -> Option<String> {
        let (journal, slot) = (Arc::clone(&self.config.loader.journal), self.config.name.clone());
        let change = move |history: &mut History| {
            let before = history.events.last().cloned();
            change(history);
            if let Some(event) =
                history.events.last_mut().filter(|it| Some(&**it) != before.as_ref())
            {
                event.by = by.as_deref().map(printable);
            }
        };
        let error = blocking(move || journal.folder.update(&slot, artifact, change)).await.err()?;
        let note = format!("a restart will forget this: {error:#}");
        tracing::warn!("{note}");
        Some(note)
    }

    fn announce(&self, counter: &AtomicU64) {
        counter.fetch_add(1, Ordering::Relaxed);
        self.config.loader.journal.changes.send_replace(());
    }
}
