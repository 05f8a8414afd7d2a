//! Whole snapshots, each held once however many databases have that catalog.

use super::block::{Block, Home, Id, Kind};
use super::folder::Folder;
use super::key::Key;
use super::turns::Turns;
use ivd_catalog::{Indexed, Snapshot};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// Loads, narrowings and indexings that run at a time.
const BUILDS_AT_ONCE: usize = 4;
/// One that takes longer may be waiting for a database that hangs.
const BUILD_LEASE: Duration = Duration::from_secs(2);

pub struct Cache {
    home: Arc<Home>,
    held: Mutex<HashMap<Key, Weak<Snapshot>>>,
}

impl Cache {
    /// With no `folder`, or one that cannot be used, all stays in memory.
    pub fn new(folder: Option<&Path>, max_disk_bytes: u64) -> Self {
        let folder = folder.and_then(|folder| Folder::open(folder, max_disk_bytes));
        let turns = Turns::new(BUILDS_AT_ONCE, BUILD_LEASE);
        Self { home: Arc::new(Home { folder, turns }), held: Mutex::default() }
    }

    pub fn turns(&self) -> &Turns {
        &self.home.turns
    }

    /// Takes in a snapshot that was just loaded, or gives its equal. It blocks.
    pub fn share(&self, loaded: Snapshot) -> Arc<Snapshot> {
        let key = Key::of(&[loaded.bytes()]);
        self.held(key).unwrap_or_else(|| self.hold(key, self.home.keep(whole(key), loaded)))
    }

    pub(super) fn folder(&self) -> Option<&Folder> {
        self.home.folder.as_ref()
    }

    /// From memory, or else from disk. It blocks.
    pub(super) fn find(&self, key: Key) -> Option<Arc<Snapshot>> {
        self.held(key).or_else(|| Some(self.hold(key, self.home.restore(whole(key))?)))
    }

    /// Its key, once it is sure to be on disk. It blocks.
    pub(super) fn save(&self, snapshot: &Snapshot) -> Option<Key> {
        let (folder, block) = (self.folder()?, snapshot.storage::<Block>()?);
        let name = block.id.file_name(Indexed::EXTENSION);
        (folder.touch(&name) || folder.write(&name, snapshot.bytes())).then_some(block.id.key)
    }

    fn held(&self, key: Key) -> Option<Arc<Snapshot>> {
        self.held.lock().get(&key)?.upgrade()
    }

    /// Of two equal snapshots that arrive at once, the first stays.
    fn hold(&self, key: Key, snapshot: Arc<Snapshot>) -> Arc<Snapshot> {
        let mut held = self.held.lock();
        held.retain(|_, it| it.strong_count() > 0);
        held.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            held.insert(key, Arc::downgrade(&snapshot));
            snapshot
        })
    }
}

fn whole(key: Key) -> Id {
    Id { root: key, key }
}
