//! Keeps the connections within the files that the process may have open.

use crate::config::limits::Limits;

/// For the databases, watched files and the log, and for connections that are being turned away.
const RESERVED: u64 = 256;

/// The most connections to keep open: `limits.connections`, or fewer where `ulimit -n` says so.
pub fn max_connections(limits: &Limits) -> u32 {
    let room = open_files().map_or(u64::MAX, |files| files - RESERVED.min(files / 2));
    limits.connections.min(room.try_into().unwrap_or(u32::MAX))
}

/// What to change, where [`max_connections`] is less than the config asks for.
#[cfg(feature = "cli")]
pub fn shortage(limits: &Limits) -> Option<String> {
    let (room, wanted) = (max_connections(limits), limits.connections);
    (room < wanted).then(|| {
        format!(
            "there are files for only {room} of the {wanted} `limits.connections`; lower that, or \
             raise `ulimit -n` to {}",
            u64::from(wanted) + RESERVED
        )
    })
}

/// The usual soft limit of 1,024 is there only for programs that call `select`.
#[cfg(feature = "cli")]
pub fn raise_soft_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        // macOS refuses an unlimited one.
        let wanted = limit.maximum.or(limit.current.map(|now| now.max(10_240)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: wanted, ..limit });
    }
}

fn open_files() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    None
}
