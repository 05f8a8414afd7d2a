//! What an edit takes away. That applies even where the rest of the edit cannot.

use super::Config;
use super::access::Access;
use super::endpoint::Endpoint;
use super::role::{Role, Roles, common_tools};
use ivd_catalog::Visibility;
use ivd_catalog::names::same;

impl Config {
    /// This config, less the keys, callers and tables that `edited` no longer allows.
    ///
    /// Where `edited` is not valid, it holds what could be read. What could not is withdrawn too,
    /// since deleting a secret's file is one way to take it away.
    pub(crate) fn less_withdrawn(&self, edited: &Self, is_valid: bool) -> Self {
        let mut kept = self.clone();
        // Not the keys that both lists have: a rotation would leave none.
        if edited.component.trusted_keys.is_some() {
            kept.component.trusted_keys.clone_from(&edited.component.trusted_keys);
        }
        // A file that is garbled, or cut off near its start, says nothing by what it leaves out.
        let has_endpoints = edited.endpoints != [Endpoint::implied()];
        if !is_valid && !has_endpoints && !edited.lists_master && edited.record_names.is_empty() {
            return kept;
        }

        // The operator needs the new token to try the reload again.
        kept.admin = kept.admin.and(edited.admin.clone());
        kept.http.trusted_proxies.retain(|it| edited.http.trusted_proxies.contains(it));
        kept.http.allowed_origins.retain(|it| edited.http.allowed_origins.contains(it));
        kept.http.allowed_hosts.retain(|it| edited.http.allowed_hosts.contains(it));

        kept.master = kept.master.filter(|_| edited.lists_master);
        kept.databases.retain_mut(|record| {
            let mut new = edited.databases.iter().filter(|new| same(&new.name, &record.name));
            edited.record_names.iter().any(|name| same(name, &record.name))
                && new.all(|new| narrow_schemas(&mut record.options.schemas, &new.options.schemas))
        });
        for endpoint in &mut kept.endpoints {
            // A pasted sample may give a path twice, with the new limits in either place.
            let new: Vec<_> =
                edited.endpoints.iter().filter(|it| it.path == endpoint.path).collect();
            let guarded = new.iter().find(|new| !new.access.is_anonymous()).or(new.first());
            match guarded.filter(|_| !new.iter().any(|new| has_other_pin(endpoint, new))) {
                Some(guarded) => {
                    narrow_callers(&mut endpoint.access, &guarded.access);
                    new.iter().for_each(|new| narrow_endpoint(endpoint, new));
                }
                None => close(endpoint),
            }
        }
        kept
    }
}

/// False where no schema is left. An empty list stands for the engine's default.
fn narrow_schemas(schemas: &mut Vec<String>, new: &[String]) -> bool {
    match (schemas.is_empty(), new.is_empty()) {
        (_, true) => return true,
        (true, false) => schemas.extend_from_slice(new),
        (false, false) => schemas.retain(|schema| new.contains(schema)),
    }
    !schemas.is_empty()
}

fn has_other_pin(old: &Endpoint, new: &Endpoint) -> bool {
    old.pin.as_ref().zip(new.pin.as_ref()).is_some_and(|(old, new)| !same(old, new))
}

fn narrow_endpoint(endpoint: &mut Endpoint, new: &Endpoint) {
    endpoint.pin = endpoint.pin.take().or(new.pin.clone());
    narrow_view(endpoint, new.visibility.clone());
    endpoint.tools = common_tools(endpoint.tools.as_deref(), new.tools.as_deref());
    if let Some(plugins) = &new.plugins {
        endpoint.plugins =
            Some(plugins.iter().filter(|it| endpoint.takes_plugin(it)).cloned().collect());
    }
    endpoint.show_source &= new.show_source;
    endpoint.console &= new.console;
    match (&mut endpoint.access.roles, &new.access.roles) {
        (Some(roles), Some(new)) => narrow_roles(roles, &new.list),
        (roles @ None, new) => roles.clone_from(new),
        (Some(_), None) => {}
    }
}

fn narrow_callers(access: &mut Access, new: &Access) {
    if access.is_anonymous() {
        *access = Access { rate_limit: access.rate_limit, roles: None, ..new.clone() };
    }
    access.tokens.retain(|token| new.tokens.iter().any(|new| new.value == token.value));
    access.oauth.take_if(|oauth| new.oauth.as_ref() != Some(oauth));
    access.identity_header.take_if(|header| new.identity_header.as_ref() != Some(header));
}

/// A caller whose role the edit would change is refused, since neither view need lie within the other.
fn narrow_roles(roles: &mut Roles, new: &[Role]) {
    if roles.list == new || roles.edits.iter().any(|known| known == new) {
        return;
    }
    roles.edits.push(new.to_vec());
    for role in &mut roles.list {
        let Some(new) = new.iter().find(|new| new.name == role.name) else {
            // Stdio has no callers to turn away.
            role.tools = Some(Vec::new());
            add_patterns(&mut role.visibilities, &nothing());
            continue;
        };
        role.tools = common_tools(role.tools.as_deref(), new.tools.as_deref());
        for visibility in &new.visibilities {
            add_patterns(&mut role.visibilities, visibility);
        }
    }
}

fn add_patterns(known: &mut Vec<Visibility>, more: &Visibility) {
    if !known.contains(more) {
        known.push(more.clone());
    }
}

fn nothing() -> Visibility {
    Visibility { include: Vec::new(), exclude: vec!["*".to_owned()] }
}

fn narrow_view(endpoint: &mut Endpoint, visibility: Visibility) {
    if !visibility.shows_all() && !endpoint.visibilities().any(|known| *known == visibility) {
        endpoint.narrowed_by.push(visibility);
    }
}

/// It keeps its path, so that a later reload cannot put an anonymous endpoint there unnoticed.
fn close(endpoint: &mut Endpoint) {
    endpoint.access = Access { is_guarded: true, ..Access::default() };
    // Stdio has no callers to turn away.
    endpoint.tools = Some(Vec::new());
    narrow_view(endpoint, nothing());
}
