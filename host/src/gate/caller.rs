//! Who a caller is, and which role that gives.

use crate::config::role::{ANYONE, Claim, Role, Roles};
use serde_json::Value;

/// What a token or a proxy says of a caller.
pub struct Identity {
    pub name: String,
    /// Null but for an OAuth token.
    pub claims: Value,
}

/// One who was let in.
pub struct Caller {
    /// For the log.
    pub name: String,
    /// Its place among the endpoint's roles, where that has any.
    pub role: Option<usize>,
}

impl Identity {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), claims: Value::Null }
    }

    pub fn role_among(&self, roles: &Roles) -> Option<usize> {
        let at = roles.list.iter().position(|role| self.fits(role))?;
        let agrees = |edit: &Vec<Role>| {
            edit.iter()
                .find(|role| self.fits(role))
                .is_some_and(|it| it.name == roles.list[at].name)
        };
        roles.edits.iter().all(agrees).then_some(at)
    }

    fn fits(&self, role: &Role) -> bool {
        role.callers.iter().any(|name| name == ANYONE || *name == self.name)
            || role.claim.as_ref().is_some_and(|claim| self.holds(claim))
    }

    fn holds(&self, Claim { name, values }: &Claim) -> bool {
        // A claim's own name may be a URL, with dots in it.
        let nested = || name.split('.').fold(&self.claims, |object, key| &object[key]);
        let claim = self.claims.get(name).unwrap_or_else(nested);
        let is_listed = |text: &str| values.iter().any(|value| value == text);
        let items = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
        items.iter().any(|item| match item {
            // Scopes alone are words of one text. A group's name may have a space.
            Value::String(words) if name == "scope" || name == "scp" => {
                words.split(' ').any(is_listed)
            }
            Value::String(text) => is_listed(text),
            Value::Bool(_) | Value::Number(_) => is_listed(&item.to_string()),
            _ => false,
        })
    }
}
