//! `[component]`, and an endpoint's `component`.

use ivd_settings::reader::Section;
use ivd_settings::setting::{Setting, Surroundings};
use minisign::PublicKey;
use oci_client::Reference;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use toml::de::DeValue;

const OCI_SCHEME: &str = "oci://";

/// Where a component or a plugin comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    BuiltIn,
    File(PathBuf),
    Oci(Reference),
    /// A file of the plugins' folder. Without it there is no plugin.
    Optional(PathBuf),
    /// Only `plugin add` gives it.
    ByHand,
}

impl Source {
    /// The file to watch, if it is one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Optional(path) => Some(path),
            Self::BuiltIn | Self::Oci(_) | Self::ByHand => None,
        }
    }

    /// Whether it may give nothing.
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_) | Self::ByHand)
    }
}

#[derive(Clone, Debug)]
pub struct Component {
    /// For the endpoints that name none of their own.
    pub source: Source,
    /// Whether the command line gave `source`.
    pub is_overridden: bool,
    /// What a start with no history has in service before it takes up its source.
    pub fallback: Option<Source>,
    /// With a list, a component must be signed by one of them.
    pub trusted_keys: Option<Vec<PublicKey>>,
    pub state: Option<PathBuf>,
    pub poll: Duration,
    pub rollback: Rollback,
}

/// When a new component is rolled back by itself.
#[derive(Clone, Copy, Debug)]
pub struct Rollback {
    pub probation: Duration,
    pub faults: u32,
    pub percent: u32,
}

impl Default for Component {
    fn default() -> Self {
        Self {
            source: Source::BuiltIn,
            is_overridden: false,
            fallback: None,
            trusted_keys: None,
            state: None,
            poll: Duration::from_secs(60),
            // Agents call in bursts, and hours may pass before one meets the fault.
            rollback: Rollback { probation: Duration::from_secs(24 * 3600), faults: 3, percent: 5 },
        }
    }
}

/// `file` is the command line's, which wins. An empty list of keys counts only if it `had_keys`.
pub fn read(root: &mut Section<'_>, file: Option<&Path>, had_keys: bool) -> Component {
    let mut configured = root.table("component", "The tool logic.", read_table).unwrap_or_default();
    configured.trusted_keys.take_if(|keys| keys.is_empty() && !had_keys);
    match file {
        Some(file) => {
            Component { source: Source::File(file.to_owned()), is_overridden: true, ..configured }
        }
        None => configured,
    }
}

#[rustfmt::skip]
fn read_table(section: &mut Section<'_>) -> Component {
    let Component { poll, rollback, .. } = Component::default();
    let up_to = |most: u32| move |count: u32| match (1..=most).contains(&count) {
        true => Ok(count),
        false => Err(format!("must be from 1 to {most}")),
    };
    let not_hasty = |time: Duration| match time >= Duration::from_millis(100) {
        true => Ok(time),
        false => Err("must be 100ms or more"),
    };
    Component {
        source: section.optional("path", "A component's file, which is watched, or an oci:// reference. Default: the built-in one.").unwrap_or_default(),
        is_overridden: false,
        fallback: section.checked("fallback", "What a server with no swap history goes back to if its component is refused or keeps failing: built-in, or a file. Default: none.", local),
        trusted_keys: read_keys(section),
        state: section.optional("state", "The folder for the swap history. Default: NAME.state beside this file."),
        poll: section.checked("poll", "How often the registry is asked about an oci:// tag. Default: 60s.", not_hasty).unwrap_or(poll),
        rollback: Rollback {
            probation: section.optional("probation", "How long after a swap faults lead to a rollback. 0 turns that off. Default: 24h.").unwrap_or(rollback.probation),
            faults: section.checked("rollback_faults", "The fewest faults that lead to a rollback. Default: 3.", up_to(1000)).unwrap_or(rollback.faults),
            percent: section.checked("rollback_percent", "The share of recent requests that those faults must be, in percent. Default: 5.", up_to(100)).unwrap_or(rollback.percent),
        },
    }
}

/// A fallback is for when things go wrong, and so must not need a registry.
fn local(source: Source) -> Result<Source, &'static str> {
    match source {
        Source::File(path) if path.ends_with(Source::BuiltIn.to_string()) => Ok(Source::BuiltIn),
        Source::Oci(_) => Err("must be built-in or a file, which needs no network"),
        file => Ok(file),
    }
}

/// Those that can be read, so that a mistake in one does not retire the others.
fn read_keys(section: &mut Section<'_>) -> Option<Vec<PublicKey>> {
    let about = "Minisign public keys. With any, a component must be signed by one.";
    let texts: Vec<String> = section.optional("trusted_keys", about).unwrap_or_default();
    // The last line, so that a whole `.pub` file will do.
    let parse = |key: &String| PublicKey::from_base64(key.trim().lines().last()?.trim()).ok();
    let keys: Vec<_> = texts.iter().filter_map(parse).collect();
    if keys.len() < texts.len() {
        let why = "must be minisign public keys: the line of a .pub file that starts with RW";
        section.problem("trusted_keys", why);
    }
    section.has("trusted_keys").then_some(keys)
}

pub fn read_for_endpoint(endpoint: &mut Section<'_>) -> Option<Source> {
    endpoint
        .optional("component", "A component's file or oci:// reference, for this endpoint alone.")
}

impl Setting for Source {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let text = String::read(value, around)?;
        match text.strip_prefix(OCI_SCHEME) {
            Some(reference) => reference.parse().map(Self::Oci).map_err(|_| {
                "must be oci://REGISTRY/NAME:TAG or oci://REGISTRY/NAME@sha256:DIGEST, with the \
                 name in lower case; credentials come from `docker login`"
                    .to_owned()
            }),
            None if text.contains("://") => Err("must be a file, or start with oci://".to_owned()),
            None => Ok(Self::File(around.folder.join(text))),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => out.write_str("built-in"),
            Self::File(path) | Self::Optional(path) => path.display().fmt(out),
            Self::ByHand => out.write_str("none"),
            Self::Oci(reference) => write!(out, "{OCI_SCHEME}{reference}"),
        }
    }
}
