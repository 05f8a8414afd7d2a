//! What a component's `prepare` returned, by key.

use crate::{Frozen, TooLarge};
use rkyv::{Archive, Serialize};

/// Keyed blobs in one block of bytes.
pub type Blobs = Frozen<BlobTable>;

/// [`Blobs`], read in place.
pub type BlobsRef = ArchivedBlobTable;

/// Blobs in key order.
#[derive(Archive, Serialize)]
pub struct BlobTable {
    entries: Vec<(String, Vec<u8>)>,
}

impl Blobs {
    /// Stores blobs. Of several with one key, the first stays.
    pub fn build(mut entries: Vec<(String, Vec<u8>)>) -> Result<Self, TooLarge> {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self::new(&BlobTable { entries })
    }
}

impl BlobsRef {
    /// The blob under a key.
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        let at = self.entries.binary_search_by(|entry| entry.0.as_str().cmp(key)).ok()?;
        Some(&self.entries[at].1)
    }

    /// The blobs whose keys start with `prefix`, by key.
    pub fn with_prefix<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        let start = self.entries.partition_point(|entry| entry.0.as_str() < prefix);
        self.entries[start..]
            .iter()
            .map(|entry| (entry.0.as_str(), entry.1.as_slice()))
            .take_while(move |(key, _)| key.starts_with(prefix))
    }
}
