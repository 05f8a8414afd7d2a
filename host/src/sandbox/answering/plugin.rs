//! One version of a plugin, and one call through a fresh instance of it.

use super::toolkit::Toolkit;
use super::{Answering, Environment, Part};
use crate::config::limits::Limits;
use crate::config::plugin;
use crate::sandbox::budget::Budget;
use crate::sandbox::code::{Code, Linked};
use crate::sandbox::language::Language;
use crate::sandbox::linker::linker;
use crate::sandbox::prepare::{Prepared, Preparer, Preparing};
use crate::sandbox::store::{Guest, Role};
use crate::sandbox::{Digest, Fault, Reads, plugin_tools};
use anyhow::{Context, Result, anyhow, bail};
use futures_util::FutureExt;
use ivd_wit::host::plugins::{self, PluginTool};
use ivd_wit::host::relay::{toolkit, tools};
use ivd_wit::host::{OpenCatalog, endpoint, query};
use std::sync::Arc;
use tokio::time::{Instant, timeout_at};
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre};

/// Ten times what a client gets of it. The component must parse it to cut it, within its own limits.
const MAX_RESULT_BYTES: usize = 1 << 20;

/// It is compiled, fits its world, and lists tools that clients will take.
pub struct Plugin {
    pub digest: Digest,
    pub tools: Vec<PluginTool>,
    language: Language,
    /// Absent in an empty slot.
    code: Option<(Linked<Export<Answering>>, Arc<Preparer>)>,
}

type Export<R> = (InstancePre<Guest<R>>, tools::GuestIndices);

/// A plugin's result, or its own error.
pub type PluginResult = Result<String, String>;

/// A call, and what it shares with the request that made it.
pub struct PluginCall {
    pub tool: String,
    pub(super) arguments: String,
    pub(super) environment: Arc<Environment>,
    pub(super) toolkit: Option<Arc<Toolkit>>,
    pub(super) reads: Arc<Reads>,
    pub(super) is_stdio: bool,
    /// The component needs the rest of the request's time to tell its caller.
    pub(super) deadline: Instant,
}

impl PluginCall {
    /// The next such call must reach the plugin too, and not get a kept reply.
    pub fn forbid_keeping(&self) {
        self.reads.vary();
    }
}

impl Plugin {
    /// What an empty slot holds.
    pub fn absent() -> Self {
        let (digest, language) = (Digest::of(&[]), Language::default());
        Self { digest, tools: Vec::new(), language, code: None }
    }

    /// Asks it for its tools, once, so that listing them never runs it.
    pub(in crate::sandbox) async fn new(
        code: Arc<Code>,
        wasm: &[u8],
        limits: &Limits,
    ) -> Result<Self> {
        let export = code.link(link::<Answering>)?;
        let preparer = Preparer::new(&code);
        let mut plugin = Self {
            digest: code.digest,
            tools: Vec::new(),
            language: Language::of(wasm),
            code: Some((export, preparer)),
        };
        let (listing, language) = (code.link(link::<Preparing>)?, plugin.language);
        let listed = listing.run(limits.time, |ready| async move {
            let budget = Budget::for_request(limits);
            let mut store = ready.store(Preparing::default(), limits, &budget);
            let list = async {
                let export = instantiate(&ready.exports, &mut store).await?;
                Ok(export.call_list_tools(&mut store).await?)
            };
            let listed = budget.enforce(list).await;
            listed.map_err(|fault| language.explain(fault, &store.data_mut().complaints()))
        });
        let listed =
            listed.await.map_err(|it| anyhow!("asked for its tools, it {}", plugin.tell(&it)))?;
        plugin.tools = plugin_tools::check(listed)?;
        Ok(plugin)
    }

    pub fn tool(&self, name: &str) -> Option<&PluginTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// What its `prepare` makes of a catalog.
    pub fn blobs(&self, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        match &self.code {
            Some((_, preparer)) => preparer.blobs(catalog, limits),
            None => std::future::ready(Err(ABSENT)).boxed().shared(),
        }
    }

    /// A fault with its remedy, to follow the words "the plugin NAME".
    pub fn tell(&self, fault: &Fault) -> String {
        match self.language.remedy(fault) {
            Some(remedy) => format!("{fault}; {remedy}"),
            None => fault.to_string(),
        }
    }

    pub async fn call(
        &self,
        settings: &Arc<plugin::Plugin>,
        call: &PluginCall,
    ) -> Result<PluginResult, Fault> {
        let (export, preparer) = self.code.as_ref().ok_or(ABSENT)?;
        let limits = &settings.limits;
        let run = export.run(limits.time, |ready| async move {
            let part = Part::Plugin {
                settings: Arc::clone(settings),
                toolkit: call.toolkit.clone(),
                instance: Default::default(),
            };
            let deadline = call.deadline.min(Instant::now() + limits.time.mul_f32(0.9));
            let role = Answering::new(&call.environment, preparer, call.is_stdio, &call.reads);
            let budget = Budget::for_request(limits);
            let mut store = ready.store(Answering { part, deadline, ..role }, limits, &budget);
            let answer = async {
                let export = instantiate(&ready.exports, &mut store).await?;
                Ok(export.call_call_tool(&mut store, &call.tool, &call.arguments).await?)
            };
            let answer = budget.enforce(answer).await;
            answer.map_err(|fault| self.language.explain(fault, &store.data_mut().complaints()))
        });
        let late = Fault::NoInstance("the request has used up `limits.time`");
        let answer = timeout_at(call.deadline, run).await.unwrap_or(Err(late)).and_then(checked);
        answer.inspect_err(|_| call.forbid_keeping())
    }
}

const ABSENT: Fault = Fault::NoInstance("it has been removed");

fn checked(result: PluginResult) -> Result<PluginResult, Fault> {
    let (Ok(text) | Err(text)) = &result;
    match text.len() {
        _ if text.trim().is_empty() => Err(Fault::BadReply("answered with no text")),
        bytes if bytes > MAX_RESULT_BYTES => {
            Err(Fault::BadReply("answered with over 1 MiB of text"))
        }
        _ => Ok(result),
    }
}

fn link<R: Role>(compiled: &Component) -> Result<Export<R>>
where
    Guest<R>: query::Host + endpoint::Host + plugins::Host + toolkit::Host,
{
    let linked = linker::<R>(compiled.engine())?.instantiate_pre(compiled);
    let linked = (linked.map_err(anyhow::Error::from)).context(
        "its imports do not fit this host's; build it against the world `plugin` in wit/",
    )?;
    let Ok(indices) = tools::GuestIndices::new(&linked) else {
        let component_type = compiled.component_type();
        if component_type.exports(compiled.engine()).any(|it| it.0.starts_with("wasi:http/")) {
            bail!("it is a whole component, and no plugin; `ivd-mcp component swap` takes those");
        }
        bail!("it does not export ivd:mcp/tools; build it against the world `plugin` in wit/");
    };
    Ok((linked, indices))
}

async fn instantiate<R: Role>(
    (linked, indices): &Export<R>,
    store: &mut Store<Guest<R>>,
) -> wasmtime::Result<tools::Guest> {
    let instance = linked.instantiate_async(&mut *store).await?;
    indices.load(store, &instance)
}
