//! `[limits]`: what one request may cost.

use bytesize::ByteSize;
use ivd_settings::reader::Section;
use ivd_settings::setting::Setting;
use serde_json::Value;
use std::ops::RangeInclusive;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Limits {
    pub compute: Duration,
    pub time: Duration,
    pub memory: ByteSize,
    pub table_elements: u32,
    pub stack: ByteSize,
    pub handles: u32,
    pub reply: ByteSize,
    pub log: ByteSize,
    pub kept_replies: ByteSize,
    pub requests: u32,
    pub queue: u32,
    pub prepare_time: Duration,
    pub prepare_memory: ByteSize,
    pub component_size: ByteSize,
    pub client_time: Duration,
    pub idle_time: Duration,
    pub connections: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // The built-in tools take milliseconds.
            compute: Duration::from_secs(2),
            // Leaves room for a database's connect timeout and its first load.
            time: Duration::from_secs(15),
            // A 4 MB request is copied a few times on its way through a parser.
            memory: ByteSize::mib(64),
            table_elements: 20_000,
            stack: ByteSize::kib(512),
            handles: 256,
            reply: ByteSize::mib(8),
            log: ByteSize::kib(8),
            // Some 3,000 described tables.
            kept_replies: ByteSize::mib(16),
            requests: 64,
            queue: 1024,
            prepare_time: Duration::from_secs(60),
            prepare_memory: ByteSize::gib(1),
            component_size: ByteSize::mib(32),
            client_time: Duration::from_secs(10),
            // Longer than the 60 s of common proxies, so that they close first.
            idle_time: Duration::from_secs(75),
            connections: 4096,
        }
    }
}

/// The most that a pool's slot holds, since a guest's addresses have 32 bits.
pub const MAX_MEMORY: ByteSize = ByteSize::gib(4);
pub const MAX_TABLE_ELEMENTS: u32 = 100_000;

const TIMES: RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_secs(3600);
const MEMORIES: RangeInclusive<ByteSize> = ByteSize::mib(1)..=MAX_MEMORY;
const TABLE_SIZES: RangeInclusive<u32> = 1..=MAX_TABLE_ELEMENTS;
const HANDLE_COUNTS: RangeInclusive<u32> = 16..=1_000_000;
const LOG_SIZES: RangeInclusive<ByteSize> = ByteSize(0)..=ByteSize::mib(16);

pub fn read(root: &mut Section<'_>) -> Limits {
    root.table("limits", "What one request may cost.", read_table).unwrap_or_default()
}

#[rustfmt::skip]
fn read_table(section: &mut Section<'_>) -> Limits {
    let mut limits = Limits::default();
    let mut it = Overlay(section);
    it.set(&mut limits.compute, "compute", TIMES, "How long a component may compute for one request.");
    it.set(&mut limits.time, "time", TIMES, "How long it may take in all, waiting included.");
    it.set(&mut limits.memory, "memory", MEMORIES, "Its linear memory.");
    it.set(&mut limits.table_elements, "table_elements", TABLE_SIZES, "The entries of its function tables.");
    it.set(&mut limits.stack, "stack", ByteSize::kib(64)..=ByteSize::mib(8), "Its call stack.");
    it.set(&mut limits.handles, "handles", HANDLE_COUNTS, "The host resources that it holds at once.");
    it.set(&mut limits.reply, "reply", ByteSize::kib(1)..=ByteSize::gib(1), "The size of its reply.");
    it.set(&mut limits.log, "log", LOG_SIZES, "What it may log for one request.");
    it.set(&mut limits.kept_replies, "kept_replies", ByteSize(0)..=ByteSize::gib(16), "The replies that are kept for repeated calls, on all endpoints together. 0 keeps none.");
    it.set(&mut limits.requests, "requests", 1..=1024, "Requests in flight on each endpoint.");
    it.set(&mut limits.queue, "queue", 0..=100_000, "Requests that wait behind those. More get 503.");
    it.set(&mut limits.prepare_time, "prepare_time", TIMES, "How long a component may take to index a catalog.");
    it.set(&mut limits.prepare_memory, "prepare_memory", MEMORIES, "Its memory for that, and the size of the index.");
    it.set(&mut limits.component_size, "component_size", ByteSize::kib(1)..=ByteSize::gib(1), "The size of a component's file.");
    it.set(&mut limits.client_time, "client_time", TIMES, "How long a client may take to send a request, or to take a reply.");
    it.set(&mut limits.idle_time, "idle_time", TIMES, "How long a connection may stay idle.");
    it.set(&mut limits.connections, "connections", 1..=1_000_000, "Open connections.");
    limits
}

/// Those that bound one instance, over the ones of a request.
#[rustfmt::skip]
pub fn read_for_plugin(section: &mut Section<'_>, base: &Limits) -> Limits {
    let mut limits = base.clone();
    let mut it = Overlay(section);
    it.inherit(&mut limits.compute, "compute", TIMES, "How long the plugin may compute for one call.");
    it.inherit(&mut limits.time, "time", TIMES, "How long it may take in all, within the request's own time.");
    it.inherit(&mut limits.memory, "memory", MEMORIES, "Its linear memory.");
    it.inherit(&mut limits.table_elements, "table_elements", TABLE_SIZES, "The entries of its function tables.");
    it.inherit(&mut limits.handles, "handles", HANDLE_COUNTS, "The host resources that it holds at once.");
    it.inherit(&mut limits.log, "log", LOG_SIZES, "What it may log for one call.");
    it.inherit(&mut limits.prepare_time, "prepare_time", TIMES, "How long it may take to index a catalog.");
    it.inherit(&mut limits.prepare_memory, "prepare_memory", MEMORIES, "Its memory for that, and the size of the index.");
    limits
}

/// Lays the keys that are there over the defaults.
struct Overlay<'s, 'a>(&'s mut Section<'a>);

impl Overlay<'_, '_> {
    fn set<T: Amount>(
        &mut self,
        limit: &mut T,
        key: &'static str,
        range: RangeInclusive<T>,
        about: &'static str,
    ) {
        self.inherit(limit, key, range, about);
        self.0.describe(key, "default", || limit.to_json());
    }

    /// For a limit with no default of its own.
    fn inherit<T: Amount>(
        &mut self,
        limit: &mut T,
        key: &'static str,
        range: RangeInclusive<T>,
        about: &'static str,
    ) {
        let check = |value: T| match range.contains(&value) {
            true => Ok(value),
            false => Err(format!(
                "must be from {} to {}",
                range.start().to_json(),
                range.end().to_json()
            )),
        };
        if let Some(value) = self.0.checked(key, about, check) {
            *limit = value;
        }
    }
}

/// A limit's value.
trait Amount: Setting + PartialOrd {
    /// As a config would give it.
    fn to_json(&self) -> Value;
}

impl Amount for u32 {
    fn to_json(&self) -> Value {
        (*self).into()
    }
}

impl Amount for Duration {
    fn to_json(&self) -> Value {
        humantime::format_duration(*self).to_string().into()
    }
}

impl Amount for ByteSize {
    fn to_json(&self) -> Value {
        format!("{:.0}", self.display().iec()).into()
    }
}
