//! Finds the tables of a question, and the joins between them. It knows no MCP and does no I/O.
//!
//! [`prepare`] reads a whole catalog once, and gives blobs to store. A request opens an [`Index`]
//! on those, and reads only the few that it needs. A pair is one table here, under its view's id.

mod bytes;
mod families;
mod finding;
#[cfg(test)]
mod fixture;
mod index;
pub mod joining;
mod key;
mod language;
mod overview;
mod prepare;
mod profile;
mod request;
mod source;

pub use finding::ranking::Candidates;
pub use finding::variants::named as variant_named;
pub use index::Index;
pub use key::Store;
pub use language::question::{MAX_NAME_WORDS, MAX_WORDS};
pub use overview::{Overview, Placed};
pub use prepare::prepare;
pub use request::{Found, MAX_ALTERNATIVES, Ranked, Request, UnknownVariant};
pub use source::{Hint, HintKind, Source};
