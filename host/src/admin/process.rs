//! The metrics that Prometheus's own clients give of a process, under their usual names.

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};

/// The unit of the times in `/proc`, whatever the kernel's own.
const TICKS_PER_SECOND: f64 = 100.0;

/// Most come from Linux's `/proc`, and are left out where there is none.
pub fn register(registry: &mut Registry) {
    let cpu = clock_gettime(ClockId::ProcessCPUTime);
    let seconds = cpu.tv_sec as f64 + cpu.tv_nsec as f64 / 1e9;
    registry.register("cpu_seconds", "User and system time", ConstCounter::new(seconds));

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let bytes = |key| Some(number_after(&status, key)? * 1024.0);
    let open_files = std::fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    let max_files = getrlimit(Resource::Nofile).current.map(|files| files as f64);
    for (name, help, value) in [
        ("resident_memory_bytes", "Memory in RAM, mapped files included", bytes("VmRSS:")),
        ("virtual_memory_bytes", "Address space, most of it only reserved", bytes("VmSize:")),
        ("threads", "Threads", number_after(&status, "Threads:")),
        ("open_fds", "Open files and sockets", open_files),
        ("max_fds", "The limit on those", max_files),
        ("start_time_seconds", "When it started, in Unix time", start_time()),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
}

fn number_after(text: &str, key: &str) -> Option<f64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

fn start_time() -> Option<f64> {
    let boot = number_after(&std::fs::read_to_string("/proc/stat").ok()?, "btime")?;
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    // The 22nd field. The second is the program's name in brackets, which may hold spaces.
    let ticks: f64 = stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.parse().ok()?;
    Some(boot + ticks / TICKS_PER_SECOND)
}
