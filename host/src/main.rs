//! The `ivd-mcp` command.

use std::time::Duration;

/// Gives the memory of a catalog load or a compilation back to the system, as glibc does not.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A load frees its rows as it writes the snapshot. With the default of a second, the process would
/// hold both at once.
const PURGE_DELAY_MS: std::ffi::c_long = 10;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MS);
    std::thread::spawn(return_free_memory);
    ivd_mcp::cli::main()
}

/// By itself, mimalloc does that only on the next large allocation, which may be days away.
fn return_free_memory() {
    loop {
        std::thread::sleep(Duration::from_secs(1));
        mimalloc::collect(true);
    }
}
