//! The catalog of one database: its model, and an indexed snapshot of it that is read in place.
//!
//! An engine fills a [`Catalog`]. [`Snapshot::build`] sorts and indexes it into one block of
//! bytes, and [`SnapshotRef`] answers questions from those bytes. The crate does no I/O, and builds
//! natively and for WebAssembly, so the host and a packed component answer with the same code.

mod answers;
pub mod archived;
mod blobs;
mod block;
pub mod codes;
pub mod condition;
mod declarations;
mod drafts;
pub mod families;
mod frozen;
mod keys;
pub mod meaning;
mod mentions;
pub mod model;
mod name_index;
pub mod names;
mod objects;
mod order;
pub mod packed;
mod page;
mod pairs;
pub mod parts;
mod ref_tables;
pub mod relationships;
mod search;
mod search_index;
mod snapshot;
pub mod supplement;
mod text_index;
mod texts;
mod type_lookup;
pub mod types;
mod visibility;
mod written_columns;

pub use blobs::{BlobTable, Blobs, BlobsRef};
pub use frozen::{Frozen, Storage, TooLarge};
pub use model::Catalog;
pub use name_index::TableFinder;
pub use page::{Page, Window};
pub use pairs::Pair;
pub use ref_tables::RefTable;
pub use search::{Hit, SearchField, SearchQuery};
pub use snapshot::{Indexed, NamedObject, Snapshot, SnapshotRef};
pub use supplement::Supplement;
pub use visibility::Visibility;
