//! Has mimalloc give freed memory back to the system.

use std::thread;
use std::time::Duration;

/// A load frees its rows as it writes the snapshot. With the default of a second, the process would
/// hold both at once.
const PURGE_DELAY_MS: std::ffi::c_long = 10;

/// By itself, mimalloc does that only on the next large allocation, which may be days away. Call
/// it once, where mimalloc is the global allocator.
pub fn return_when_free() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MS);
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_secs(1));
            mimalloc::collect(true);
        }
    });
}
