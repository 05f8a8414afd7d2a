//! What operators are told of swaps. These types are the admin listener's JSON too.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A reason may quote a component or a registry.
const MAX_REASON_BYTES: usize = 1024;

/// The outcome of a swap, a check or a rollback.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SwapReport {
    /// The new component, as `x-ivd-component` names it.
    pub component: String,
    /// The one that was in service.
    pub previous: Option<String>,
    /// How its tools differ from those of `previous`. A rollback does not compare them.
    pub changes: Vec<ToolChange>,
    /// What could not be tried or saved.
    pub notes: Vec<String>,
}

/// A tool that two components do not list alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolChange {
    /// Its name.
    pub tool: String,
    /// `added`, `removed` or `changed`.
    pub change: String,
    /// For a changed tool, each place in its listing that differs, such as
    /// `inputSchema.properties.limit.maximum: 500 -> 100`.
    pub details: Vec<String>,
}

/// The components in service.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// One for the endpoints that share a component, and one for each that has its own.
    pub components: Vec<ComponentStatus>,
}

/// One component in service.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComponentStatus {
    /// The paths that it answers.
    pub endpoints: Vec<String>,
    /// As `x-ivd-component` names it.
    pub component: String,
    /// The whole hash of its file.
    pub sha256: String,
    /// Where it came from.
    pub origin: String,
    /// What the config names: `built-in`, a file or an `oci://` reference.
    pub source: String,
    /// The one that a rollback would bring back.
    pub previous: Option<String>,
    /// Whether faults would still roll it back.
    pub on_probation: bool,
    /// The last events, oldest first.
    pub history: Vec<Event>,
}

/// The plugins of a host.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PluginList {
    /// By name.
    pub plugins: Vec<PluginStatus>,
}

/// A plugin that is in service, or that the config or its folder has.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PluginStatus {
    /// As the config, the folder or `plugin add` calls it.
    pub name: String,
    /// The first 12 digits of `sha256`. Absent where it was removed or refused.
    pub plugin: Option<String>,
    /// The hash of the file in service.
    pub sha256: Option<String>,
    /// The names of its tools.
    pub tools: Vec<String>,
    /// The paths that choose it.
    pub endpoints: Vec<String>,
    /// Where the version in service came from.
    pub origin: String,
    /// The file or `oci://` reference that is watched for it, or `none`.
    pub source: String,
    /// The version that a rollback would bring back, which may be `none`.
    pub previous: Option<String>,
    /// Whether faults would still roll it back.
    pub on_probation: bool,
    /// Why some endpoint does not serve it.
    pub notes: Vec<String>,
    /// The last events, oldest first.
    pub history: Vec<Event>,
}

/// Something that happened to a component or a plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// In RFC 3339, and UTC.
    pub time: String,
    /// What happened.
    pub kind: EventKind,
    /// Absent where it could not be read.
    pub component: Option<String>,
    /// Where it came from.
    pub origin: String,
    /// Why it was refused or rolled back.
    pub reason: Option<String>,
    /// Who did it by hand, as they said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

/// What can happen to a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// It was the first in service.
    Started,
    /// It took another's place.
    Swapped,
    /// It failed a check, and never served.
    Refused,
    /// It was taken out of service.
    RolledBack,
}

impl SwapReport {
    pub(crate) fn between(new: impl ToString, old: Option<impl ToString>) -> Self {
        let previous = old.map(|old| old.to_string());
        Self { component: new.to_string(), previous, ..Self::default() }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_removal(&self) -> bool {
        self.component == super::artifact::Id::Absent.to_string()
    }

    pub(super) fn added_tools(&self) -> Vec<String> {
        self.changes.iter().filter(|it| it.change == "added").map(|it| it.tool.clone()).collect()
    }
}

impl fmt::Display for SwapReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.previous {
            Some(previous) if *previous == self.component => write!(out, "{previous}, as before")?,
            Some(previous) => write!(out, "{} in place of {previous}", self.component)?,
            None => out.write_str(&self.component)?,
        }
        for ToolChange { tool, change, details } in &self.changes {
            write!(out, "\n  {change:7} {tool}")?;
            details.iter().try_for_each(|detail| write!(out, "\n            {detail}"))?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\n  note: {note}"))
    }
}

impl fmt::Display for ComponentStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let probation = if self.on_probation { ", on probation" } else { "" };
        writeln!(out, "{}", self.endpoints.join(", "))?;
        writeln!(out, "  in service  {} ({}){probation}", self.component, self.origin)?;
        writeln!(out, "  previous    {}", self.previous.as_deref().unwrap_or("none"))?;
        write!(out, "  source      {}", self.source)?;
        self.history.iter().try_for_each(|event| write!(out, "\n  {event}"))
    }
}

impl fmt::Display for PluginStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let probation = if self.on_probation { ", on probation" } else { "" };
        writeln!(out, "{}", self.name)?;
        match &self.plugin {
            Some(plugin) => {
                writeln!(out, "  in service  {plugin} ({}){probation}", self.origin)?;
                writeln!(out, "  tools       {}", self.tools.join(", "))?;
            }
            None => writeln!(out, "  in service  none")?,
        }
        writeln!(out, "  endpoints   {}", self.endpoints.join(", "))?;
        writeln!(out, "  previous    {}", self.previous.as_deref().unwrap_or("none"))?;
        write!(out, "  source      {}", self.source)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  not served: {note}"))?;
        self.history.iter().try_for_each(|event| write!(out, "\n  {event}"))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            EventKind::Started => "started",
            EventKind::Swapped => "swapped",
            EventKind::Refused => "refused",
            EventKind::RolledBack => "rolled back",
        };
        let component = self.component.as_deref().unwrap_or("-");
        write!(out, "{}  {kind:11}  {component:12}  {}", self.time, self.origin)?;
        self.by.iter().try_for_each(|by| write!(out, " ({by})"))?;
        self.reason.iter().try_for_each(|reason| write!(out, ": {reason}"))
    }
}

/// One line of bounded length, which can do nothing to a terminal.
pub(super) fn printable(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_REASON_BYTES)].replace(char::is_control, " ")
}
