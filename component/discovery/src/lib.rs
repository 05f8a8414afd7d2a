//! Finds the tables of a question, and the joins between them. It knows no MCP and does no I/O.
//!
//! [`prepare`] reads a whole catalog once, and gives blobs to store. A request opens an [`Index`]
//! on those, and reads only the few that it needs. A pair is one table here, under its view's id.

mod bytes;
mod families;
mod finding;
mod index;
pub mod joining;
mod key;
mod language;
mod prepare;
mod profile;
mod source;

pub use finding::ranking::Ranked;
pub use index::Index;
pub use key::Store;
pub use language::question::{MAX_WORDS, Question};
pub use prepare::prepare;
pub use source::Source;
