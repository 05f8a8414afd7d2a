//! A role is an endpoint of its own behind another's path. It has its own environment, so no
//! catalog, index or kept reply is another role's.

use super::Endpoint;
use crate::gate::Caller;
use crate::sandbox::Environment;
use anyhow::Result;
use std::sync::Arc;

impl Endpoint {
    /// Adds a role for each environment. They share its component, its limits and its counts.
    pub fn with_roles(self, environments: impl Iterator<Item = Arc<Environment>>) -> Self {
        let role = |environment| Arc::new(Self { environment, ..self.clone() });
        let roles = environments.map(role).collect();
        Self { roles, ..self }
    }

    /// What answers a caller whom its gate has let in.
    pub fn for_caller<'a>(self: &'a Arc<Self>, caller: &Caller) -> &'a Arc<Self> {
        caller.role.map_or(self, |at| &self.roles[at])
    }

    /// What answers a command, which names its role with `--role`.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "it is for commands"))]
    pub fn for_role<'a>(self: &'a Arc<Self>, name: Option<&str>) -> Result<&'a Arc<Self>> {
        Ok(self.config().chosen_role(name)?.map_or(self, |at| &self.roles[at]))
    }
}
