//! Counts an endpoint's calls. A call takes no lock and allocates nothing, and no client can add
//! a label of its own making.

use super::streak::Streak;
use crate::mcp::{COMMON_METHODS, ReplyKind, TOOLS_CALL};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The upper bounds of the latency buckets, in microseconds. One more takes the rest.
pub const BUCKETS: [u64; 13] = [
    100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 100_000, 250_000, 1_000_000, 2_500_000,
    10_000_000,
];

const OTHER: &str = "other";

/// Further tools, and those with longer names, count as `other`.
const MAX_TOOLS: usize = 64;
const MAX_TOOL_BYTES: usize = 128;

/// How a call ended.
#[derive(Clone, Copy, PartialEq)]
pub enum CallOutcome {
    Answered(ReplyKind),
    Fault,
    NotOffered,
    Overloaded,
}

pub const OUTCOMES: [CallOutcome; 6] = [
    CallOutcome::Answered(ReplyKind::Ok),
    CallOutcome::Answered(ReplyKind::ToolError),
    CallOutcome::Answered(ReplyKind::Error),
    CallOutcome::Fault,
    CallOutcome::NotOffered,
    CallOutcome::Overloaded,
];

pub struct Meter {
    /// The last counts all other methods.
    methods: [Series; COMMON_METHODS.len() + 1],
    /// Filled from the front. A name gets an entry once a component has had a result for it.
    tools: [OnceLock<(Box<str>, Box<Series>)>; MAX_TOOLS],
    /// By the fault's label.
    pub faults: Mutex<BTreeMap<&'static str, u64>>,
    pub streak: Streak,
}

#[derive(Default)]
pub struct Series {
    /// In the order of [`OUTCOMES`].
    pub outcomes: [AtomicU64; OUTCOMES.len()],
    pub buckets: [AtomicU64; BUCKETS.len() + 1],
    pub micros: AtomicU64,
}

impl CallOutcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Answered(kind) => kind.label(),
            Self::Fault => "fault",
            Self::NotOffered => "not_offered",
            Self::Overloaded => "overloaded",
        }
    }
}

impl Default for Meter {
    fn default() -> Self {
        let tools = [const { OnceLock::new() }; MAX_TOOLS];
        Self {
            methods: Default::default(),
            tools,
            faults: Mutex::default(),
            streak: Streak::default(),
        }
    }
}

impl Meter {
    /// `has_result` is false for a notification, which is accepted whatever tool it names.
    pub fn count(
        &self,
        (method, tool): (Option<&str>, Option<&str>),
        outcome: CallOutcome,
        has_result: bool,
        took: Duration,
    ) {
        let series = tool.and_then(|tool| self.of_tool(tool, has_result)).unwrap_or_else(|| {
            let at = COMMON_METHODS.iter().position(|known| Some(*known) == method);
            &self.methods[at.unwrap_or(COMMON_METHODS.len())]
        });
        match outcome {
            CallOutcome::Answered(_) => self.streak.end(),
            CallOutcome::Fault => self.streak.add_fault(),
            CallOutcome::NotOffered | CallOutcome::Overloaded => {}
        }
        let micros = took.as_micros() as u64;
        if let Some(at) = OUTCOMES.iter().position(|known| *known == outcome) {
            series.outcomes[at].fetch_add(1, Relaxed);
        }
        series.buckets[BUCKETS.partition_point(|bound| *bound < micros)].fetch_add(1, Relaxed);
        series.micros.fetch_add(micros, Relaxed);
    }

    pub fn count_fault(&self, label: &'static str) {
        *self.faults.lock().entry(label).or_default() += 1;
    }

    /// Each series that has counted a call, with its method and tool.
    pub fn series(&self) -> impl Iterator<Item = (&str, &str, &Series)> {
        let methods = COMMON_METHODS.into_iter().chain([OTHER]).zip(&self.methods);
        let tools = self.tools.iter().map_while(OnceLock::get);
        methods
            .map(|(method, series)| (method, if method == TOOLS_CALL { OTHER } else { "" }, series))
            .chain(tools.map(|(tool, series)| (TOOLS_CALL, &**tool, &**series)))
            .filter(|(.., series)| series.outcomes.iter().any(|count| count.load(Relaxed) > 0))
    }

    fn of_tool(&self, tool: &str, may_add: bool) -> Option<&Series> {
        let may_add = may_add && tool.len() <= MAX_TOOL_BYTES && tool != OTHER;
        let mut entries = self.tools.iter().map_while(|entry| match may_add {
            true => Some(entry.get_or_init(|| (tool.into(), Box::default()))),
            false => entry.get(),
        });
        entries.find(|(name, _)| **name == *tool).map(|(_, series)| &**series)
    }
}
