//! The component of one or more endpoints, as a request meets it.

use super::history::History;
use super::loader::{ComponentLoader, TrustedComponent};
use super::probation::Probation;
use super::report::ComponentStatus;
use crate::config::component::Source;
use crate::mcp::ReplyKind;
use crate::replies::Replies;
use crate::sandbox::{Component, Environment, Fault, Message, Outcome, Reply};
use arc_swap::ArcSwap;
use http::HeaderValue;
use std::sync::Arc;

/// The name of the slot for the endpoints without a component of their own. The other slots go by
/// their endpoint's path.
pub const SHARED: &str = "shared";

/// What a config says of a slot.
pub struct SlotConfig {
    pub name: String,
    pub source: Source,
    /// One for each endpoint that it serves.
    pub environments: Vec<Arc<Environment>>,
    pub loader: Arc<ComponentLoader>,
}

pub struct Slot {
    pub config: SlotConfig,
    pub(super) serving: ArcSwap<Serving>,
}

/// A swap replaces it whole, and a request keeps the one that it began with.
pub(super) struct Serving {
    pub current: TrustedComponent,
    pub probation: Option<Probation>,
}

pub struct Answer {
    /// The `x-ivd-component` of the one that answered.
    pub component: HeaderValue,
    pub outcome: Outcome,
    /// The label of a fault of the one in service, even if its predecessor made up for it.
    pub fault: Option<&'static str>,
}

impl SlotConfig {
    pub(super) fn history(&self) -> History {
        self.loader.journal.folder.history(&self.name)
    }
}

impl Serving {
    pub fn new(current: TrustedComponent, probation: Option<Probation>) -> Arc<Self> {
        Arc::new(Self { current, probation })
    }

    /// Its probation, if it has failed that.
    pub fn failed(&self) -> Option<&Probation> {
        self.probation.as_ref().filter(|probation| probation.failure.get().is_some())
    }

    pub fn in_service(&self) -> &TrustedComponent {
        self.failed().map_or(&self.current, |failed| &failed.previous)
    }
}

impl Slot {
    pub fn current(&self) -> Arc<Component> {
        Arc::clone(&self.serving.load().in_service().component)
    }

    pub async fn answer(&self, environment: &Arc<Environment>, message: &Message) -> Answer {
        let serving = self.serving.load_full();
        let probation = serving.probation.as_ref().filter(|_| serving.failed().is_none());
        let replies = &self.config.loader.replies;
        let answer = ask(replies, serving.in_service(), environment, message).await;
        let Some(probation) = probation else { return answer };
        probation.count_request();

        let loader = &self.config.loader;
        let rule = &loader.settings.rollback;
        let fault = match &answer.outcome.reply {
            Err(fault) if !matches!(fault, Fault::NoInstance(_)) && probation.is_on(rule) => fault,
            _ => return answer,
        };
        // The tools only read, so asking twice does no harm. Boxed, to keep every request's
        // future small.
        let second = Box::pin(ask(replies, &probation.previous, environment, message)).await;
        // A request that fails both says nothing about the new one, and must not unseat it.
        let Ok(Reply { kind, .. }) = second.outcome.reply else { return answer };
        if probation.count_fault(fault, rule) {
            // A full channel means that the host is about to look anyway.
            let _ = loader.journal.probation_failed.try_send(());
        }
        // Its error may say only that it lacks the new tool, and would hide the fault.
        if kind == ReplyKind::Ok { Answer { fault: answer.fault, ..second } } else { answer }
    }

    pub fn status(&self) -> ComponentStatus {
        let (history, serving) = (self.config.history(), self.serving.load());
        let id = serving.in_service().id;
        let mut entries = history.components.iter().rev().skip_while(|entry| entry.id != id);
        let rule = &self.config.loader.settings.rollback;
        ComponentStatus {
            endpoints: self.config.environments.iter().map(|it| it.endpoint.path.clone()).collect(),
            component: id.to_string(),
            sha256: hex::encode(id.digest().0),
            origin: entries.next().map(|entry| entry.origin.clone()).unwrap_or_default(),
            source: self.config.source.to_string(),
            previous: entries.next().map(|entry| entry.id.to_string()),
            on_probation: history.is_current(id)
                && history.swap_time().is_some_and(|since| Probation::lasts(since, rule)),
            history: history.events,
        }
    }
}

async fn ask(
    replies: &Replies,
    trusted: &TrustedComponent,
    environment: &Arc<Environment>,
    message: &Message,
) -> Answer {
    let component = &trusted.component;
    let outcome = replies.answer(component, environment, message).await;
    let fault = outcome.reply.as_ref().err().map(|fault| {
        let (endpoint, component) = (&environment.endpoint.path, component.digest);
        tracing::error!(endpoint, %component, fault = fault.label(), "the component {fault}");
        fault.label()
    });
    Answer { component: component.header.clone(), outcome, fault }
}
