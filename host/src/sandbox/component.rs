//! Compiles a component, and links it to the imports that the sandbox offers.

use super::answering::{Answering, Environment, Plugin, Toolkit};
use super::code::{Code, Linked};
use super::engine::Runtime;
use super::linker::{check_imports, linker};
use super::prepare::{Prepared, Preparer};
use super::store::Guest;
use super::{Digest, Fault};
use crate::config::limits::Limits;
use anyhow::{Context, Result, bail};
use http::HeaderValue;
use ivd_wit::host::OpenCatalog;
use std::sync::Arc;
use wasmtime_wasi_http::p2::bindings::ProxyPre;

const MAGIC: &[u8] = b"\0asm";
const CORE_MODULE_VERSION: &[u8] = b"\x01\0\0\0";

/// It is compiled, and known to fit the world.
pub struct Component {
    pub digest: Digest,
    /// The digest, as `x-ivd-component` gives it.
    pub header: HeaderValue,
    pub(super) handler: Linked<ProxyPre<Guest<Answering>>>,
    pub(super) preparer: Arc<Preparer>,
    pub(super) toolkit: Option<Arc<Toolkit>>,
    serves_plugins: bool,
}

impl Component {
    /// What its `prepare` makes of a catalog.
    pub fn blobs(&self, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        self.preparer.blobs(catalog, limits)
    }

    /// One that was built before there were plugins does not.
    pub fn serves_plugins(&self) -> bool {
        self.serves_plugins
    }

    /// The names that a plugin may take only by asking.
    pub async fn built_in_tools(
        &self,
        environment: &Arc<Environment>,
    ) -> Result<Vec<String>, Fault> {
        match &self.toolkit {
            Some(toolkit) => toolkit.tools(environment).await,
            None => Ok(Vec::new()),
        }
    }
}

/// What compiles and runs components.
pub struct Sandbox {
    runtime: Arc<Runtime>,
}

impl Sandbox {
    pub fn new(limits: &Limits, endpoints: usize) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { runtime: Arc::new(Runtime::new(limits, endpoints)?) }))
    }

    /// Whether it can serve a new config too.
    pub fn suits(&self, limits: &Limits, endpoints: usize) -> bool {
        self.runtime.suits(limits, endpoints)
    }

    /// Compiles a component that speaks MCP. It blocks.
    pub fn compile(&self, wasm: &[u8]) -> Result<Arc<Component>> {
        let code = self.load(wasm)?;
        let compiled = code.compiled();
        let (engine, component_type) = (compiled.engine(), compiled.component_type());
        if component_type.exports(engine).any(|(name, _)| name.starts_with("ivd:mcp/tools@")) {
            bail!("it is a plugin, and no whole component; `ivd-mcp plugin add` takes those");
        }
        let serves_plugins =
            component_type.imports(engine).any(|(name, _)| name.starts_with("ivd:mcp/plugins@"));
        let handler = code.link(|compiled| {
            let linked = linker::<Answering>(compiled.engine())?.instantiate_pre(compiled);
            let linked = (linked.map_err(anyhow::Error::from)).context(
                "its imports do not fit this host's; build it against the world in wit/",
            )?;
            (ProxyPre::new(linked).map_err(anyhow::Error::from))
                .context("it does not export wasi:http/incoming-handler 0.2")
        })?;
        let preparer = Preparer::new(&code);
        Ok(Arc::new(Component {
            digest: code.digest,
            header: HeaderValue::try_from(code.digest.to_string())?,
            handler,
            toolkit: serves_plugins.then(|| Toolkit::of(&code, &preparer)).flatten(),
            preparer,
            serves_plugins,
        }))
    }

    /// Compiles a plugin, and asks it for its tools. It blocks, on a thread of a Tokio runtime.
    pub fn compile_plugin(&self, wasm: &[u8], limits: &Limits) -> Result<Arc<Plugin>> {
        let plugin = Plugin::new(self.load(wasm)?, wasm, limits);
        tokio::runtime::Handle::current().block_on(plugin).map(Arc::new)
    }

    /// Compiles a component of any world, or takes it from the cache. It blocks.
    pub(super) fn load(&self, wasm: &[u8]) -> Result<Arc<Code>> {
        let version = wasm.strip_prefix(MAGIC).context("it is not WebAssembly")?;
        if version.starts_with(CORE_MODULE_VERSION) {
            bail!("it is a core module; make a component of it with `wasm-tools component new`");
        }
        let code = Code::new(&self.runtime, wasm)
            .context("it is no valid component, or is only partly written")?;
        check_imports(&code.compiled())?;
        Ok(code)
    }
}
