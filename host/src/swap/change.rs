//! Swaps and rollbacks. The host lets one change run at a time.

use super::artifact::{Artifact, Id};
use super::history::{Entry, History, Taken};
use super::loader::TrustedComponent;
use super::probation::Probation;
use super::report::{EventKind, SwapReport, printable};
use super::slot::{Serving, Slot};
use super::{blocking, oci, trial};
use crate::config::component::Source;
use anyhow::{Context, Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// A component that has passed every check.
pub struct Candidate {
    pub artifact: Artifact,
    pub trusted: TrustedComponent,
    /// Who gave it, unless the slot's source did.
    pub origin: Option<String>,
}

impl Slot {
    /// Verifies, compiles and tries a component.
    pub async fn examine(&self, artifact: &Artifact) -> Result<(TrustedComponent, SwapReport)> {
        let trusted = self.config.loader.compile(artifact).await?;
        let environments = &self.config.environments;
        let report = trial::run(&trusted.component, Some(&self.current()), environments).await?;
        Ok((trusted, report))
    }

    /// `origin` says who gave it, unless the slot's source did.
    pub async fn swap(&self, artifact: Artifact, origin: Option<String>) -> Result<SwapReport> {
        match self.examine(&artifact).await {
            Ok((trusted, mut report)) => {
                report.notes.extend(self.install(Candidate { artifact, trusted, origin }).await);
                Ok(report)
            }
            Err(why) => {
                let origin = origin.unwrap_or_else(|| self.config.source.to_string());
                Err(self.refuse(Some(artifact.id), &origin, why).await)
            }
        }
    }

    /// Swaps in what the source holds, if that is new. The error is that it could not be read.
    pub async fn refresh(&self) -> Result<()> {
        match self.config.loader.fetch(&self.config.source).await {
            Ok(artifact) if self.config.history().has_taken(artifact.id) => {}
            // A refusal is in the log and the history.
            Ok(artifact) => drop(self.swap(artifact, None).await),
            Err(why) => return Err(self.refuse(None, &self.config.source.to_string(), why).await),
        }
        Ok(())
    }

    /// Gives a note if the history could not be saved.
    pub(super) async fn install(&self, candidate: Candidate) -> Option<String> {
        let Candidate { artifact, trusted, origin } = candidate;
        self.record_failed_probation().await;
        let (id, previous) = (trusted.id, self.serving.load().current.clone());
        let is_swap = previous.id != id;
        if is_swap {
            let probation = Probation::new(previous, SystemTime::now());
            self.serving.store(Serving::new(trusted, Some(probation)));
        }

        let source = self.config.source.to_string();
        if let (None, Source::Oci(reference)) = (&origin, &self.config.source) {
            oci::cache(reference, artifact.clone()).await;
        }
        let taken =
            origin.is_none().then(|| Taken { source: source.clone(), id, is_untrusted: false });
        let origin = origin.unwrap_or(source);
        let entry = Entry { id, origin: origin.clone() };
        let push = move |history: &mut History| {
            history.taken = taken.or(history.taken.take());
            history.push(entry);
        };
        let note = self.record(Some(artifact), push).await;
        if is_swap {
            self.announce(&self.config.loader.journal.swaps);
            tracing::info!(slot = self.config.name, component = %id, origin, "swapped the component");
        }
        note
    }

    pub(super) async fn refuse(&self, id: Option<Id>, origin: &str, why: Error) -> Error {
        let reason = printable(&format!("{why:#}"));
        let (noted_origin, noted_reason) = (origin.to_owned(), Some(reason.clone()));
        self.record(None, move |it| it.note(EventKind::Refused, id, &noted_origin, noted_reason))
            .await;
        self.config.loader.journal.refusals.fetch_add(1, Ordering::Relaxed);
        let (slot, serving) = (&self.config.name, self.current().digest);
        tracing::warn!(slot, origin, reason, %serving, "refused a component");
        anyhow::anyhow!("the component is refused, and {serving} stays in service: {reason}")
    }

    /// Goes back one step, passing over what is no longer trusted. The target has served before,
    /// so it gets no trial.
    pub async fn roll_back(&self) -> Result<SwapReport> {
        let (history, serving) = (self.config.history(), self.serving.load_full());
        let previous =
            history.previous().context("there is no earlier component to roll back to")?;
        // With none that is trusted, loading the previous one gives the reason.
        let id = self.config.loader.last_trusted(&history).await.unwrap_or(previous.id);
        let target = match serving.probation.as_ref().filter(|it| it.previous.id == id) {
            Some(probation) => probation.previous.clone(),
            None => (self.config.loader.load(id).await)
                .with_context(|| format!("cannot roll back to {id}"))?,
        };
        let mut report = SwapReport::between(&target.component, Some(&serving.current.component));
        report.notes.extend(self.go_back(serving.current.id, target, "by hand").await);
        Ok(report)
    }

    /// Requests have gone to the previous component since then. This makes it a rollback.
    pub async fn record_failed_probation(&self) {
        let serving = self.serving.load_full();
        if let Some(failed) = serving.failed() {
            let reason = failed.failure.get().map_or("", String::as_str);
            self.go_back(serving.current.id, failed.previous.clone(), reason).await;
        }
    }

    pub(super) async fn go_back(
        &self,
        from: Id,
        to: TrustedComponent,
        reason: &str,
    ) -> Option<String> {
        let (component, reason) = (to.id, printable(reason));
        self.serving.store(Serving::new(to, None));
        let noted = reason.clone();
        let note = self.record(None, move |it| it.roll_back(from, component, noted)).await;
        self.announce(&self.config.loader.journal.rollbacks);
        tracing::warn!(slot = self.config.name, %from, %component, reason, "rolled back");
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
            tracing::warn!(slot = self.config.name, origin, reason, "refused a component");
        } else if !history.awaited {
            return;
        }
        let answer = move |history: &mut History| {
            history.awaited &= !history.is_current(id);
            refusal.into_iter().for_each(|reason| history.pop(id, EventKind::Refused, reason));
        };
        self.record(None, answer).await;
    }

    async fn serve_as_in(&self, history: &History, id: Id) -> Result<()> {
        let (loader, serving) = (&self.config.loader, self.serving.load_full());
        let rule = &loader.settings.rollback;
        let since = history.swap_time().filter(|since| Probation::lasts(*since, rule));
        let is_change = serving.current.id != id;
        if !is_change && (since.is_none() || serving.probation.is_some()) {
            return Ok(());
        }
        let is_swap = history.swapped_at.is_some();
        let current = match (is_change, is_swap) {
            (false, _) => serving.current.clone(),
            (true, true) => self.examine(&loader.stored(id).await?).await?.0,
            (true, false) => loader.load(id).await?,
        };
        let probation = match history.previous().zip(since) {
            Some((previous, since)) => {
                loader.load(previous.id).await.ok().map(|it| Probation::new(it, since))
            }
            None => None,
        };
        self.serving.store(Serving::new(current, probation));
        if is_change {
            let journal = &loader.journal;
            self.announce(if is_swap { &journal.swaps } else { &journal.rollbacks });
            tracing::info!(slot = self.config.name, component = %id, "followed the state folder");
        }
        Ok(())
    }

    /// Serving goes on where the history cannot be saved. The note says so.
    pub(super) async fn record(
        &self,
        artifact: Option<Artifact>,
        change: impl FnOnce(&mut History) + Send + 'static,
    ) -> Option<String> {
        let (journal, slot) = (Arc::clone(&self.config.loader.journal), self.config.name.clone());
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
