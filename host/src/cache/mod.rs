//! Snapshots, and what is derived from them: narrowed copies and indexes.
//!
//! Each is one [`block`] of bytes. A snapshot goes by the digest of its content, so copies of a
//! schema share it, and it owns all that is [`derived`] from it. With a [`folder`], each block is a
//! file too. Nothing here is needed for a right answer: what cannot be read is made again, and
//! what cannot be written is only slower next time.

mod block;
mod derived;
mod file;
mod folder;
mod key;
mod shelf;
mod snapshots;
mod turns;

pub use derived::{Pending, Recipe, derive, follow, release_pages, tidy};
pub use key::Key;
pub use shelf::Shelf;
pub use snapshots::Cache;
pub use turns::Turns;
