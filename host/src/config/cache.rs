//! `[cache]`: what is kept of the databases between calls, and between runs.

use bytesize::ByteSize;
use ivd_settings::reader::Section;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Cache {
    pub snapshots: bool,
    pub folder: Option<PathBuf>,
    pub disk_size: ByteSize,
    pub memory: ByteSize,
    pub connections: u32,
    pub idle_time: Duration,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            snapshots: true,
            folder: None,
            disk_size: ByteSize::gib(1),
            memory: ByteSize::mib(128),
            // PostgreSQL takes 100 by default, and the application needs most of them.
            connections: 32,
            idle_time: Duration::from_secs(300),
        }
    }
}

pub fn read(root: &mut Section<'_>) -> Cache {
    root.table("cache", "What is kept of the databases between calls.", read_table)
        .unwrap_or_default()
}

fn read_table(section: &mut Section<'_>) -> Cache {
    let default = Cache::default();
    Cache {
        snapshots: section
            .optional("snapshots", "Keep snapshots and indexes on disk. Default: true.")
            .unwrap_or(default.snapshots),
        folder: section.optional("folder", "Where. Default: the folder of IVD_MCP_CACHE."),
        disk_size: section
            .optional("disk_size", "The most that they take there. Default: 1 GiB.")
            .unwrap_or(default.disk_size),
        memory: section
            .optional(
                "memory",
                "Past this, the snapshots and indexes that were used longest ago are let go. \
                 Default: 128 MiB.",
            )
            .unwrap_or(default.memory),
        connections: section
            .optional("connections", "Idle database connections that stay open. Default: 32.")
            .unwrap_or(default.connections),
        idle_time: section
            .checked(
                "idle_time",
                "A database that has had no call for this long loses its connection, and its \
                 snapshot leaves memory. Default: 5m.",
                |time: Duration| {
                    if time.as_secs() > 0 { Ok(time) } else { Err("must be 1s or more") }
                },
            )
            .unwrap_or(default.idle_time),
    }
}
