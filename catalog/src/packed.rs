//! What a packed component carries.
//!
//! `pack` writes a header and the [`Contents`] after the end of the provider's initial heap. The
//! provider reads them there, so an instance costs the same however large they are.

use crate::{Blobs, BlobsRef, Frozen, Snapshot, SnapshotRef};
use rkyv::{Archive, Serialize};

/// The version of the layout. It goes up when anything that is archived here changes its shape.
pub const FORMAT: u32 = 1;

/// [`FORMAT`], and then the length of the contents, both in little-endian order.
pub type Header = [[u8; 4]; 2];

/// One endpoint, with all that it shows.
#[derive(Archive, Serialize)]
pub struct Contents {
    /// In registry order.
    pub databases: Vec<Database>,
    /// The position of the one that answers calls which name none.
    pub default_database: u32,
    /// With none, every tool is offered.
    pub tools: Option<Vec<String>>,
    /// The operator's words for the model.
    pub instructions: Option<String>,
    /// Whether results carry `structuredContent`.
    pub structured_output: bool,
    /// Whether the snapshots hold source text.
    pub shows_source: bool,
    /// The name and Markdown of each topic, by name.
    pub help: Vec<(String, String)>,
}

/// A record of the registry, as it was at one moment.
#[derive(Archive, Serialize)]
pub struct Database {
    /// As registered.
    pub name: String,
    /// The engine that its URL names.
    pub engine: String,
    snapshot: Vec<u8>,
    blobs: Vec<u8>,
}

impl Database {
    /// Takes a copy of a snapshot, and of the blobs that were prepared from it.
    pub fn new(name: String, engine: String, snapshot: &Snapshot, blobs: &Blobs) -> Self {
        Self { name, engine, snapshot: snapshot.bytes().into(), blobs: blobs.bytes().into() }
    }
}

#[allow(unsafe_code, reason = "see `Frozen::read`")]
impl ArchivedDatabase {
    /// Its catalog.
    pub fn snapshot(&self) -> &SnapshotRef {
        // SAFETY: only `Database::new` fills the field, from a `Snapshot`.
        unsafe { Snapshot::read(&self.snapshot) }
    }

    /// What the component's `prepare` made of it.
    pub fn blobs(&self) -> &BlobsRef {
        // SAFETY: only `Database::new` fills the field, from `Blobs`.
        unsafe { Blobs::read(&self.blobs) }
    }
}

impl Frozen<Contents> {
    /// What goes before [`Frozen::bytes`] in the provider's memory.
    pub fn header(&self) -> Header {
        [FORMAT, self.bytes().len() as u32].map(u32::to_le_bytes)
    }
}
