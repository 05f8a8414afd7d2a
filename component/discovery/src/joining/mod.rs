//! How tables join.

mod graph;
pub(crate) mod guesses;
pub(crate) mod joins;
pub(crate) mod outline;
mod plan;
mod search;

pub use graph::{Graph, Link};
pub use joins::{Join, Origin};
pub use plan::{Joined, Plan, Way};
pub use search::{Step, Tree, trees};
