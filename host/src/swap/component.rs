//! The component of one or more endpoints, as a request meets it.

use super::artifact::{Artifact, Id};
use super::loader::Trusted;
use super::report::SwapReport;
use super::slot::{Slot, SlotConfig, Swappable};
use super::{names, trial};
use crate::config::component::Source;
use crate::mcp::{Envelope, ReplyKind};
use crate::sandbox::{Component, Environment, Fault, Message, Outcome, Reply};
use anyhow::Result;
use http::HeaderValue;
use std::sync::Arc;

pub struct Answer {
    /// The `x-ivd-component` of the one that answered.
    pub component: HeaderValue,
    pub outcome: Outcome,
    /// The label of a fault of the one in service, even if its predecessor made up for it.
    pub fault: Option<&'static str>,
}

impl Swappable for Component {
    /// One for each endpoint that it serves.
    type Context = Vec<Arc<Environment>>;

    const NOUN: &'static str = "component";
    const LAST_RESORT: Id = Id::BuiltIn;

    fn fallback(config: &SlotConfig) -> Option<&Source> {
        config.loader.settings.fallback.as_ref().filter(|it| **it != config.source)
    }

    fn title(_: &SlotConfig) -> String {
        Self::NOUN.to_owned()
    }

    fn environments(config: &SlotConfig) -> Vec<Arc<Environment>> {
        config.context.clone()
    }

    async fn compile(config: &SlotConfig, artifact: &Artifact) -> Result<Trusted<Self>> {
        config.loader.compile(artifact).await
    }

    async fn check_names(config: &SlotConfig, candidate: &Trusted<Self>) -> Result<()> {
        for environment in &config.context {
            names::check_component(&candidate.component, environment).await?;
        }
        Ok(())
    }

    async fn trial(
        config: &SlotConfig,
        candidate: &Trusted<Self>,
        incumbent: Option<&Trusted<Self>>,
    ) -> Result<SwapReport> {
        let (candidate, incumbent) = (&candidate.component, incumbent.map(|it| &it.component));
        let mut report = trial::run(candidate, incumbent, &config.context).await?;
        for environment in config.context.iter().filter(|_| !candidate.serves_plugins()) {
            for (plugin, _) in environment.plugins_in_service() {
                let why = names::predates_plugins(candidate, environment);
                report.notes.push(format!("the plugin {plugin} is not served, since {why}"));
            }
        }
        Ok(report)
    }
}

impl Slot {
    pub async fn answer(&self, environment: &Arc<Environment>, message: &Message) -> Answer {
        let serving = self.serving.load_full();
        let probation = serving.undecided();
        let mut answer = self.ask(serving.in_service(), environment, message).await;
        if is_withdrawn(serving.withdrawn(), environment, message) {
            let why = "had this tool in a version that kept failing, and was rolled back";
            answer.outcome.reply = Err(Fault::BadReply(why));
        }
        let Some(probation) = probation else { return answer };
        probation.count_request();

        let fault = match &answer.outcome.reply {
            Err(fault) if answer.fault.is_some() && self.is_to_blame(probation, fault) => fault,
            _ => return answer,
        };
        // The tools only read, so asking twice does no harm. Boxed, to keep every request's
        // future small.
        let second = Box::pin(self.ask(&probation.previous, environment, message)).await;
        // A request that fails both says nothing about the new one, and must not unseat it.
        let Ok(Reply { kind, .. }) = second.outcome.reply else { return answer };
        self.count_fault(probation, fault);
        // Its error may say only that it lacks the new tool, and would hide the fault.
        if kind == ReplyKind::Ok { Answer { fault: answer.fault, ..second } } else { answer }
    }

    async fn ask(
        &self,
        trusted: &Trusted<Component>,
        environment: &Arc<Environment>,
        message: &Message,
    ) -> Answer {
        let component = &trusted.component;
        let outcome = self.config.loader.replies.answer(component, environment, message).await;
        let fault = outcome.reply.as_ref().err().map(|fault| {
            let (endpoint, component) = (&environment.endpoint.path, component.digest);
            tracing::error!(endpoint, %component, fault = fault.label(), "the component {fault}");
            fault.label()
        });
        Answer { component: component.header.clone(), outcome, fault }
    }
}

/// Whether the message calls one of these tools, and no plugin has taken it over since.
fn is_withdrawn(tools: &[String], environment: &Environment, message: &Message) -> bool {
    !tools.is_empty()
        && Envelope::read(&message.body).tool().is_some_and(|tool| {
            tools.iter().any(|it| *it == *tool)
                && environment.plugins_in_service().iter().all(|(_, it)| it.tool(&tool).is_none())
        })
}
