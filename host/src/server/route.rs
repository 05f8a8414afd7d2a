//! What is at a URL path.

use super::console::{self, Page};
use crate::endpoint::Endpoint;
use crate::gate::{METADATA_PATH, Scheme};
use crate::host::State;
use bytes::Bytes;
use std::sync::Arc;

pub enum Route<'a> {
    Mcp(&'a Arc<Endpoint>, Scheme),
    /// Where an endpoint's tokens come from (RFC 9728).
    Metadata(&'a Bytes),
    /// The console's files are the same for everyone, and hold nothing of an endpoint.
    Console(Page),
}

pub fn find<'a>(state: &'a State, path: &str) -> Option<Route<'a>> {
    let http = &state.config.http;
    let prefixed = || find_under_prefix(state, path.strip_prefix(&*http.path_prefix)?);
    // A client that guesses puts the well-known part before the prefix.
    let guessed = || {
        let public_path = path.strip_prefix(METADATA_PATH)?;
        metadata(state, public_path.strip_prefix(&*http.public_url.as_ref()?.path)?)
    };
    prefixed().or_else(guessed)
}

fn find_under_prefix<'a>(state: &'a State, path: &str) -> Option<Route<'a>> {
    if let Some(endpoint) = endpoint(state, path) {
        return Some(Route::Mcp(endpoint, Scheme::Bearer));
    }
    if let Some(path) = path.strip_prefix(METADATA_PATH) {
        return metadata(state, path);
    }
    let mut with_console = state.endpoints.iter().filter(|endpoint| endpoint.config().console);
    with_console.find_map(|endpoint| {
        let own_path = endpoint.config().path.trim_end_matches('/');
        match path.strip_prefix(own_path)?.strip_prefix("/console")? {
            "/mcp" => Some(Route::Mcp(endpoint, Scheme::Basic)),
            path => Some(Route::Console(console::page(path)?)),
        }
    })
}

fn metadata<'a>(state: &'a State, path: &str) -> Option<Route<'a>> {
    endpoint(state, path)?.gate.metadata().map(Route::Metadata)
}

/// A slash at the end makes no difference.
fn endpoint<'a>(state: &'a State, path: &str) -> Option<&'a Arc<Endpoint>> {
    let path = path.strip_suffix('/').unwrap_or(path);
    state.endpoint(if path.is_empty() { "/" } else { path })
}
