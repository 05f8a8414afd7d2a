//! A component's machine code, in two tiers.
//!
//! Winch compiles in a tenth of Cranelift's time, so its code serves first. Cranelift follows in
//! the background, and its code takes over between two requests.

use super::budget::Budget;
use super::compiler::Compiler;
use super::engine::Runtime;
use super::store::{Guest, Role, new_store};
use super::{Digest, Fault};
use crate::config::limits::Limits;
use anyhow::Result;
use arc_swap::ArcSwap;
use parking_lot::Mutex;
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::watch;
use wasmtime::component::Component;
use wasmtime::{Engine, Store};

/// A command or a trial that is over by then has lost no processor time to the optimiser.
const OPTIMISER_DELAY: Duration = Duration::from_secs(1);

/// A tenth of a request's share of a busy core. With less, a server under load would keep its
/// slow code for minutes.
#[cfg(target_os = "linux")]
const OPTIMISER_NICENESS: i32 = 10;

pub struct Code {
    pub digest: Digest,
    runtime: Arc<Runtime>,
    state: Mutex<State>,
    /// Cuts the optimiser's delay short. Dropping it calls the optimiser off.
    hurry: mpsc::SyncSender<()>,
    /// It closes when no better code will come.
    optimising: watch::Receiver<()>,
}

struct State {
    compiled: Component,
    /// The component's file, until the optimiser takes it.
    wasm: Option<Vec<u8>>,
    /// One for each [`Linked`].
    relinks: Vec<Relink>,
}

type Relink = Box<dyn FnOnce(&Component) -> Result<()> + Send>;

/// Code with its imports resolved, in whichever tier it has reached.
pub struct Linked<T> {
    code: Arc<Code>,
    ready: Arc<ArcSwap<Ready<T>>>,
}

/// One tier of a [`Linked`].
pub struct Ready<T> {
    pub exports: T,
    engine: Engine,
    runtime: Arc<Runtime>,
    digest: Digest,
}

impl Code {
    /// Takes the best code that the cache has, or else compiles as quickly as it can.
    pub(super) fn new(runtime: &Arc<Runtime>, wasm: &[u8]) -> Result<Arc<Self>> {
        let digest = Digest::of(wasm);
        let optimised = runtime.optimiser.cached(digest).filter(|_| runtime.may_optimise);
        let quick = match (&optimised, &runtime.quick) {
            (None, Some(compiler)) => compile_quickly(compiler, digest, wasm),
            _ => None,
        };
        let is_provisional = quick.is_some() && runtime.may_optimise;
        let compiled = match optimised.or(quick) {
            Some(compiled) => compiled,
            None => runtime.optimiser.compile_once(digest, wasm)?,
        };
        let wasm = is_provisional.then(|| wasm.to_vec());
        let state = Mutex::new(State { compiled, wasm, relinks: Vec::new() });
        let ((hurry, hurried), (running, optimising)) = (mpsc::sync_channel(1), watch::channel(()));
        let code =
            Arc::new(Self { digest, runtime: Arc::clone(runtime), state, hurry, optimising });
        if is_provisional {
            let code = Arc::downgrade(&code);
            std::thread::Builder::new().name("optimiser".to_owned()).spawn(move || {
                if hurried.recv_timeout(OPTIMISER_DELAY)
                    != Err(mpsc::RecvTimeoutError::Disconnected)
                {
                    optimise(&code);
                }
                drop(running);
            })?;
        }
        Ok(code)
    }

    /// For a look at its imports and exports, which are the same in both tiers.
    pub fn compiled(&self) -> Component {
        self.state.lock().compiled.clone()
    }

    /// `link` runs now, and again on the optimised code.
    pub fn link<T: Send + Sync + 'static>(
        self: &Arc<Self>,
        link: fn(&Component) -> Result<T>,
    ) -> Result<Linked<T>> {
        let (runtime, digest) = (Arc::clone(&self.runtime), self.digest);
        let make_ready = move |compiled: &Component| {
            let (exports, engine) = (link(compiled)?, compiled.engine().clone());
            anyhow::Ok(Arc::new(Ready { exports, engine, runtime: Arc::clone(&runtime), digest }))
        };
        let mut state = self.state.lock();
        let ready = Arc::new(ArcSwap::new(make_ready(&state.compiled)?));
        let linked = Arc::downgrade(&ready);
        state.relinks.push(Box::new(move |compiled: &Component| {
            if let Some(ready) = linked.upgrade() {
                ready.store(make_ready(compiled)?);
            }
            Ok(())
        }));
        Ok(Linked { code: Arc::clone(self), ready })
    }

    fn take_over(&self, optimised: Component) -> Result<()> {
        let mut state = self.state.lock();
        std::mem::take(&mut state.relinks).into_iter().try_for_each(|it| it(&optimised))?;
        state.compiled = optimised;
        Ok(())
    }
}

impl<T> Linked<T> {
    /// For an instance that outlasts one call, and so cannot be run again.
    pub fn best(&self) -> Arc<Ready<T>> {
        self.ready.load_full()
    }

    /// Runs `work` on the best code that there is.
    ///
    /// Quick code has larger frames. Where it runs out of stack, the optimised code decides, if
    /// that comes within `max_wait`. Guests only read, so running one twice does no harm.
    pub async fn run<U, Work: Future<Output = Result<U, Fault>>>(
        &self,
        max_wait: Duration,
        work: impl Fn(Arc<Ready<T>>) -> Work,
    ) -> Result<U, Fault> {
        loop {
            let ready = self.ready.load_full();
            let was_quick = ready.is_quick();
            match work(ready).await {
                Err(Fault::Limit("stack")) if was_quick => {}
                outcome => return outcome,
            }
            let _ = self.code.hurry.try_send(());
            let _ = tokio::time::timeout(max_wait, self.code.optimising.clone().changed()).await;
            if self.ready.load().is_quick() {
                return Err(Fault::Limit("stack"));
            }
        }
    }
}

impl<T> Ready<T> {
    /// The store for one instance.
    pub fn store<R: Role>(&self, role: R, limits: &Limits, budget: &Budget) -> Store<Guest<R>> {
        let ticking = self.runtime.ticker.keep_ticking();
        new_store(&self.engine, ticking, self.digest, role, limits, budget)
    }

    fn is_quick(&self) -> bool {
        !Engine::same(&self.engine, &self.runtime.optimiser.engine)
    }
}

/// Winch lacks some of WebAssembly's features, and some processors'.
fn compile_quickly(compiler: &Compiler, digest: Digest, wasm: &[u8]) -> Option<Component> {
    let compiled = compiler.cached(digest).map_or_else(|| compiler.compile(digest, wasm), Ok);
    let explain = |error: &anyhow::Error| {
        let cause = format!("{error:#}");
        tracing::debug!(component = %digest, cause, "the quick compiler cannot take it");
    };
    compiled.inspect_err(explain).ok()
}

/// It holds the code only weakly, which may be swapped out meanwhile.
fn optimise(code: &Weak<Code>) {
    /// Each takes all cores, and much memory.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

    // On Linux this is the thread's alone, and the threads that it starts inherit it.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(OPTIMISER_NICENESS);
    let _turn = ONE_AT_A_TIME.lock();
    let take = |code: Arc<Code>| {
        let wasm = code.state.lock().wasm.take()?;
        Some((Arc::clone(&code.runtime), code.digest, wasm))
    };
    let Some((runtime, component, wasm)) = code.upgrade().and_then(take) else { return };
    let start = Instant::now();
    let outcome = (runtime.optimiser.compile_once(component, &wasm))
        .and_then(|optimised| code.upgrade().map_or(Ok(()), |code| code.take_over(optimised)));
    match outcome {
        Ok(()) => {
            runtime.quick.iter().for_each(|quick| quick.remove_cached(component));
            let ms = start.elapsed().as_millis() as u64;
            tracing::info!(%component, ms, "optimised the code");
        }
        Err(error) => {
            let cause = format!("{error:#}");
            tracing::warn!(%component, cause, "cannot optimise the code, so it stays slower");
        }
    }
}
