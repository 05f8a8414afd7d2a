//! Which tools an endpoint offers.

use crate::{Tool, endpoint, query, tools};
use ivd_protocol::needs_database;

/// The built-in tools, and then a component's own.
#[derive(Clone, Copy)]
pub struct Toolbox {
    own: &'static [Tool],
}

impl Toolbox {
    pub fn new(own: &'static [Tool]) -> Self {
        Self { own }
    }

    /// A component's own tool takes the place of a built-in one of the same name.
    pub fn all(self) -> impl Iterator<Item = &'static Tool> {
        let kept = move |tool: &&Tool| self.own.iter().all(|own| own.name != tool.name);
        tools::BUILT_IN.iter().filter(kept).chain(self.own)
    }

    pub fn find(self, name: &str) -> Option<&'static Tool> {
        self.all().find(|tool| tool.name == name).filter(|tool| endpoint::offers_tool(tool.name))
    }

    pub fn offers(self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Those that the operator allows.
    pub fn offered(self) -> impl Iterator<Item = &'static Tool> {
        self.all().filter(|tool| endpoint::offers_tool(tool.name))
    }

    /// Those that can also work, since they have the database that they need.
    pub fn listed(self) -> impl Iterator<Item = &'static Tool> {
        let has_database = has_database();
        self.offered().filter(move |tool| has_database || !needs_database(tool.name))
    }

    /// Whether a tool is among those [`listed`](Self::listed).
    pub fn lists(self, name: &str) -> bool {
        self.offers(name) && (!needs_database(name) || has_database())
    }
}

/// Whether the endpoint sees any record.
pub fn has_database() -> bool {
    !query::database_names().is_empty()
}
