//! The clock that interrupts guests. It sleeps while none runs, so an idle host is idle.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use std::time::Duration;
use wasmtime::Engine;

/// A guest yields to other requests this often.
const TICK: Duration = Duration::from_millis(1);

/// Waking the thread costs a system call, so it stays up through the gaps in a stream of requests.
const TICKS_BEFORE_SLEEP: u32 = 100;

pub struct Ticker {
    shared: Arc<Shared>,
    thread: Thread,
}

#[derive(Default)]
struct Shared {
    running: AtomicUsize,
    stopped: AtomicBool,
}

/// Keeps the clock going while it lives.
pub struct Ticking(Arc<Shared>);

impl Ticker {
    /// An OS thread, since a guest that spins may be holding every thread of the runtime.
    pub fn start(engines: Vec<Engine>) -> std::io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let state = Arc::clone(&shared);
        let tick = move || {
            let mut idle_ticks = 0;
            while !state.stopped.load(SeqCst) {
                thread::sleep(TICK);
                engines.iter().for_each(Engine::increment_epoch);
                idle_ticks = if state.running.load(SeqCst) == 0 { idle_ticks + 1 } else { 0 };
                if idle_ticks > TICKS_BEFORE_SLEEP {
                    thread::park();
                    idle_ticks = 0;
                }
            }
        };
        let thread = thread::Builder::new().name("epoch".to_owned()).spawn(tick)?.thread().clone();
        Ok(Self { shared, thread })
    }

    pub fn keep_ticking(&self) -> Ticking {
        if self.shared.running.fetch_add(1, SeqCst) == 0 {
            self.thread.unpark();
        }
        Ticking(Arc::clone(&self.shared))
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        self.thread.unpark();
    }
}
