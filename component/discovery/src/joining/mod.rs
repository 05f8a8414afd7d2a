//! How tables join.
//!
//! At indexing, `build` adds what `guessing` finds to the catalog's relationships, and writes each
//! table's [`Join`]s and the [`Graph`] of them all. A request calls [`Joins::connect`], which searches that
//! graph for trees, and turns each into the [`Plan`] of a `FROM` clause.

mod build;
mod connect;
mod costs;
mod graph;
mod guessing;
mod join;
mod key_columns;
mod neighbours;
mod outline;
mod plan;
mod search;
mod stored;
#[cfg(test)]
mod tests;
mod variants;

pub(crate) use build::write;
pub use connect::{Connection, Obstacle};
pub use graph::{Edge, Graph};
pub use ivd_catalog::relationships::{Cardinality, Origin};
pub use join::{Join, Reason, Role};
pub use neighbours::around;
pub(crate) use outline::Outline;
pub use plan::{Joined, Plan, Way};
pub use search::MAX_JOINS;
pub use stored::Joins;
pub use variants::copy_in;
