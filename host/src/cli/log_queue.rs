//! Writes a server's log from a thread of its own, many lines at a time. A reader who stops
//! reading then stops no request, and a busy server makes no system call for each line.
//!
//! A file keeps no writer waiting. So it loses no line, and has each at once unless they come fast.

use parking_lot::{Condvar, Mutex};
use std::io::{self, Write};
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

/// Lines past this are dropped, and counted.
const MAX_WAITING_BYTES: usize = 2 << 20;
const MAX_WAIT_AT_EXIT: Duration = Duration::from_secs(1);

/// The thread writes this often. A file gets this many lines in such a time before they queue.
const PERIOD: Duration = Duration::from_millis(2);
const DIRECT_LINES: u32 = 16;

static IS_FILE: LazyLock<bool> =
    LazyLock::new(|| std::fs::metadata("/dev/stderr").is_ok_and(|stderr| stderr.is_file()));
static STATE: Mutex<State> =
    Mutex::new(State { waiting: Vec::new(), is_busy: false, dropped: 0, period: None });
static HAS_LINES: Condvar = Condvar::new();

struct State {
    waiting: Vec<u8>,
    /// Whether the thread has lines, or will look for more unasked.
    is_busy: bool,
    dropped: usize,
    /// When it began, and its count of lines.
    period: Option<(Instant, u32)>,
}

impl State {
    fn is_calm(&mut self) -> bool {
        self.period.take_if(|(start, _)| start.elapsed() > PERIOD);
        let (_, lines) = self.period.get_or_insert_with(|| (Instant::now(), 0));
        *lines += 1;
        *lines <= DIRECT_LINES
    }
}

/// Each write is one line.
pub struct Queue;

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        static THREAD: Once = Once::new();
        let mut state = STATE.lock();
        let is_full = state.waiting.len() > MAX_WAITING_BYTES;
        if *IS_FILE && (is_full || !state.is_busy && state.is_calm()) {
            drop(state);
            io::stderr().write_all(line)?;
        } else if is_full {
            state.dropped += 1;
        } else {
            state.waiting.extend_from_slice(line);
            if !std::mem::replace(&mut state.is_busy, true) {
                THREAD.call_once(|| drop(std::thread::spawn(write_batches)));
                HAS_LINES.notify_one();
            }
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_batches() {
    let mut batch = Vec::new();
    loop {
        let mut state = STATE.lock();
        while state.waiting.is_empty() {
            state.is_busy = false;
            HAS_LINES.wait(&mut state);
        }
        std::mem::swap(&mut batch, &mut state.waiting);
        let lines = std::mem::take(&mut state.dropped);
        drop(state);
        // With no reader there is nobody to tell.
        let _ = io::stderr().write_all(&batch);
        batch.clear();
        if lines > 0 {
            tracing::warn!(lines, "log lines were dropped, since the log was read too slowly");
        }
        std::thread::sleep(PERIOD);
    }
}

/// Gives the last lines a moment to be written.
pub fn drain() {
    let start = Instant::now();
    while STATE.lock().is_busy && start.elapsed() < MAX_WAIT_AT_EXIT {
        std::thread::sleep(Duration::from_millis(1));
    }
}
