//! Compiles a component, and links it to the imports that the sandbox offers.

use super::Digest;
use super::answering::Answering;
use super::code::{Code, Linked};
use super::engine::Runtime;
use super::linker::{check_imports, linker};
use super::prepare::{Prepared, Preparer};
use super::store::Guest;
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
}

impl Component {
    /// What its `prepare` makes of a catalog.
    pub fn blobs(&self, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        self.preparer.blobs(catalog, limits)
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
        let handler = code.link(|compiled| {
            let linked = linker::<Answering>(compiled.engine())?.instantiate_pre(compiled);
            let linked = (linked.map_err(anyhow::Error::from)).context(
                "its imports do not fit this host's; build it against the world in wit/",
            )?;
            (ProxyPre::new(linked).map_err(anyhow::Error::from))
                .context("it does not export wasi:http/incoming-handler 0.2")
        })?;
        Ok(Arc::new(Component {
            digest: code.digest,
            header: HeaderValue::try_from(code.digest.to_string())?,
            handler,
            preparer: Preparer::new(&code),
        }))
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
