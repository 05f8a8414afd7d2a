//! The bytes of a snapshot or an index, and the file that they are kept in.

use super::file::Content;
use super::folder::Folder;
use super::key::Key;
use super::turns::Turns;
use futures_util::future::BoxFuture;
use ivd_catalog::{BlobTable, Frozen, Indexed, Snapshot, Storage};
use parking_lot::Mutex;
use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use tokio::time::Instant;

/// What all blocks of one cache share.
pub struct Home {
    pub folder: Option<Folder>,
    /// For the work that makes a block, which takes several times its size in memory.
    pub turns: Turns,
}

#[derive(Clone, Copy)]
pub struct Id {
    /// The key of the whole snapshot that it is, or is derived from.
    pub root: Key,
    pub key: Key,
}

/// The storage of every snapshot and index that the cache gives out.
pub struct Block {
    pub id: Id,
    pub home: Arc<Home>,
    pub content: Content,
    /// By the key of its recipe.
    pub derived: Mutex<HashMap<Key, Derived>>,
}

pub struct Derived {
    pub used: Instant,
    pub work: Arc<dyn Derivation>,
}

/// A recipe at work on one snapshot, or done with it.
pub trait Derivation: Any + Send + Sync {
    /// Whether anyone can still ask for it, and should get this outcome.
    fn is_wanted(&self) -> bool;

    /// What it has made.
    fn block(&self) -> Option<&Block>;

    /// Makes the same of the next snapshot of `database`, unless it has failed or is another's.
    fn repeat(
        self: Arc<Self>,
        next: Arc<Snapshot>,
        database: Arc<str>,
        used: Instant,
    ) -> BoxFuture<'static, ()>;
}

/// What a block can hold.
pub trait Kind: 'static {
    /// It is a part of the file's name, and so of what its header vouches for.
    const EXTENSION: &str;
}

impl Kind for Indexed {
    const EXTENSION: &str = "snapshot";
}

impl Kind for BlobTable {
    const EXTENSION: &str = "index";
}

impl Id {
    /// All files of one snapshot start with its key, and go together.
    pub fn file_name(self, extension: &str) -> String {
        match self.key == self.root {
            true => format!("{}.{extension}", self.root),
            false => format!("{}-{}.{extension}", self.root, self.key),
        }
    }
}

#[allow(unsafe_code, reason = "see `Frozen::read`")]
impl Home {
    /// Writes what was just made to disk, and from then on reads it there. It blocks.
    pub fn keep<T: Kind>(self: &Arc<Self>, id: Id, made: Frozen<T>) -> Arc<Frozen<T>> {
        let (name, bytes) = (id.file_name(T::EXTENSION), made.into_bytes());
        let content = match &self.folder {
            Some(folder) if folder.write(&name, &bytes) => folder.spill(bytes),
            _ => Content::Heap(bytes),
        };
        // SAFETY: these are the bytes of a `Frozen<T>`, and a `Content` never changes.
        Arc::new(unsafe { Frozen::in_storage(self.block(id, content)) })
    }

    /// What [`Self::keep`] wrote, in this process or another. It blocks.
    pub fn restore<T: Kind>(self: &Arc<Self>, id: Id) -> Option<Arc<Frozen<T>>> {
        let content = self.folder.as_ref()?.read(&id.file_name(T::EXTENSION))?;
        // SAFETY: only this user can have written the file. Its header binds it to its name, which
        // holds this build and `T`, and its checksum shows that it is as `keep` wrote it.
        Some(Arc::new(unsafe { Frozen::in_storage(self.block(id, content)) }))
    }

    fn block(self: &Arc<Self>, id: Id, content: Content) -> Block {
        Block { id, home: Arc::clone(self), content, derived: Mutex::default() }
    }
}

impl AsRef<[u8]> for Block {
    fn as_ref(&self) -> &[u8] {
        self.content.bytes()
    }
}

impl Storage for Block {}
