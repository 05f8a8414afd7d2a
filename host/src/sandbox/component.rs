//! Compiles a component, and links it to the imports that the sandbox offers.

use super::Digest;
use super::answering::Answering;
use super::engine::Runtime;
use super::prepare::{Prepared, Preparer, Preparing};
use super::store::{Guest, Role};
use crate::config::limits::Limits;
use anyhow::{Context, Result, bail, ensure};
use http::HeaderValue;
use ivd_wit::host::{OpenCatalog, PreparingPre, endpoint, query};
use std::sync::Arc;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::p2::bindings::{clocks, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};
use wasmtime_wasi_http::p2::bindings::ProxyPre;
use wasmtime_wasi_http::{WasiHttp, WasiHttpView};

const MAGIC: &[u8] = b"\0asm";
const CORE_MODULE_VERSION: &[u8] = b"\x01\0\0\0";

/// The linker decides. These are for an error that names every refused import at once.
const OFFERED_IMPORTS: [&str; 5] =
    ["ivd:mcp/", "wasi:http/types", "wasi:io/", "wasi:clocks/", "wasi:random/"];

/// It is compiled, and known to fit the world.
pub struct Component {
    pub digest: Digest,
    /// The digest, as `x-ivd-component` gives it.
    pub header: HeaderValue,
    pub(super) runtime: Arc<Runtime>,
    pub(super) handler: ProxyPre<Guest<Answering>>,
    pub(super) preparer: Arc<Preparer>,
}

impl Component {
    /// What its `prepare` makes of a catalog.
    pub fn blobs(&self, catalog: &OpenCatalog, limits: &Limits) -> Prepared {
        self.preparer.blobs(catalog, limits)
    }
}

/// An engine, with a linker for each role of an instance.
pub struct Sandbox {
    runtime: Arc<Runtime>,
    answering: Linker<Guest<Answering>>,
    preparing: Linker<Guest<Preparing>>,
}

impl Sandbox {
    pub fn new(limits: &Limits, endpoints: usize) -> Result<Arc<Self>> {
        let runtime = Arc::new(Runtime::new(limits, endpoints)?);
        let (answering, preparing) = (linker(&runtime.engine)?, linker(&runtime.engine)?);
        Ok(Arc::new(Self { runtime, answering, preparing }))
    }

    /// Whether it can serve a new config too.
    pub fn suits(&self, limits: &Limits, endpoints: usize) -> bool {
        self.runtime.suits(limits, endpoints)
    }

    /// Compiles a component, or takes it from the cache. It blocks, for seconds if it compiles.
    pub fn compile(&self, wasm: &[u8]) -> Result<Arc<Component>> {
        let version = wasm.strip_prefix(MAGIC).context("it is not WebAssembly")?;
        if version.starts_with(CORE_MODULE_VERSION) {
            bail!("it is a core module; make a component of it with `wasm-tools component new`");
        }
        let engine = &self.runtime.engine;
        let compiled = (self.runtime.compiler.compile(engine, wasm))
            .context("it is no valid component, or is only partly written")?;

        let component_type = compiled.component_type();
        let imports = component_type.imports(engine).map(|(name, _)| name);
        let refused: Vec<_> =
            imports.filter(|name| !OFFERED_IMPORTS.iter().any(|it| name.starts_with(it))).collect();
        ensure!(
            refused.is_empty(),
            "it imports {}, which the sandbox does not offer; build it for wasm32-unknown-unknown \
             against the world in wit/",
            refused.join(", ")
        );
        let linked = (self.answering.instantiate_pre(&compiled).map_err(anyhow::Error::from))
            .context("its imports do not fit this host's; build it against the world in wit/")?;
        let handler = (ProxyPre::new(linked).map_err(anyhow::Error::from))
            .context("it does not export wasi:http/incoming-handler 0.2")?;
        let digest = Digest::of(wasm);
        let prepare = PreparingPre::new(self.preparing.instantiate_pre(&compiled)?).ok();
        Ok(Arc::new(Component {
            digest,
            header: HeaderValue::try_from(digest.to_string())?,
            runtime: Arc::clone(&self.runtime),
            handler,
            preparer: Preparer::new(Arc::clone(&self.runtime), digest, prepare),
        }))
    }
}

/// No outgoing HTTP, and no files, sockets, environment or standard streams.
fn linker<R: Role>(engine: &Engine) -> wasmtime::Result<Linker<Guest<R>>>
where
    Guest<R>: query::Host + endpoint::Host,
{
    let mut linker = Linker::new(engine);
    wasmtime_wasi_io::add_to_linker_async(&mut linker)?;
    let options = wasmtime_wasi_http::p2::bindings::LinkOptions::default().into();
    wasmtime_wasi_http::p2::bindings::http::types::add_to_linker::<_, WasiHttp>(
        &mut linker,
        &options,
        Guest::http,
    )?;
    clocks::wall_clock::add_to_linker::<_, WasiClocks>(&mut linker, Guest::clocks)?;
    clocks::monotonic_clock::add_to_linker::<_, WasiClocks>(&mut linker, Guest::clocks)?;
    random::random::add_to_linker::<_, WasiRandom>(&mut linker, Guest::random)?;
    random::insecure::add_to_linker::<_, WasiRandom>(&mut linker, Guest::random)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(&mut linker, Guest::random)?;
    ivd_wit::host::Preparing::add_to_linker::<_, HasSelf<Guest<R>>>(&mut linker, |guest| guest)?;
    Ok(linker)
}
