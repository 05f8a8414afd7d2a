//! What is known of a database beside its [`Catalog`](crate::Catalog).

use rkyv::{Archive, Deserialize, Serialize};

/// The facts that the rows of a catalog have no place for. Callers build those rows by literal, so
/// they cannot gain a field, and this can.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Supplement {
    /// What the engine says that each object is built on.
    pub dependencies: Vec<Dependency>,
}

/// One object cannot exist without another, so it is hidden with it.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    /// A sequence, type or routine, spelled as the catalog spells it.
    pub object: String,
    /// The table or type that it belongs to or is made of.
    pub on: String,
    /// Where it depends on one column of that table.
    pub column: Option<String>,
}

impl Supplement {
    /// Equal facts give equal bytes, in whatever order they were read.
    pub(crate) fn sort(&mut self) {
        self.dependencies.sort();
    }
}
