//! What the disk holds of one database: which snapshot was its last, when that was last known to
//! be right, and what a probe needs to tell whether it still is.

use super::block::Id;
use super::folder::Folder;
use super::key::Key;
use super::snapshots::Cache;
use ivd_catalog::Snapshot;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::SystemTime;

const HEAD: &str = ".head";

/// All of it blocks.
pub struct Shelf {
    cache: Arc<Cache>,
    key: Key,
}

/// It is small, since each revalidation writes it.
#[derive(Serialize, Deserialize)]
struct Head {
    snapshot: Key,
    verified: Option<SystemTime>,
}

pub struct Saved {
    pub snapshot: Arc<Snapshot>,
    /// None once the login has been refused.
    pub verified: Option<SystemTime>,
    pub probe_state: Option<Vec<u8>>,
}

impl Shelf {
    /// `identity` has all that shapes the database's snapshots, and no secret.
    pub fn new(cache: Arc<Cache>, identity: &str) -> Self {
        Self { cache, key: Key::of(&[identity.as_bytes()]) }
    }

    pub fn restore(&self) -> Option<Saved> {
        let folder = self.cache.folder()?;
        let head = read_head(folder, &self.head_name())?;
        let snapshot = self.cache.find(head.snapshot)?;
        let probe_state = folder.read(&self.probe_name(head.snapshot)).map(|it| it.bytes().into());
        Some(Saved { snapshot, verified: head.verified, probe_state })
    }

    /// Records that `snapshot` was right at `verified`. `probe_state` is asked for where it
    /// `is_new`, or is not on disk. False where something could not be written.
    pub fn save(
        &self,
        snapshot: &Snapshot,
        verified: SystemTime,
        is_new: bool,
        probe_state: impl FnOnce() -> Option<Vec<u8>>,
    ) -> bool {
        let Some((folder, key)) = self.cache.folder().zip(self.cache.save(snapshot)) else {
            return false;
        };
        let name = self.probe_name(key);
        let has_state = (!is_new && folder.touch(&name))
            || probe_state().is_some_and(|state| folder.write(&name, &state));
        let last = read_head(folder, &self.head_name());
        let has_head = self.write_head(folder, &Head { snapshot: key, verified: Some(verified) });
        if let Some(last) = last.filter(|last| last.snapshot != key) {
            remove_unless_used(folder, last.snapshot);
        }
        has_state && has_head
    }

    /// From now on the snapshot serves no start before the database has vouched for it again.
    pub fn withhold(&self) {
        if let Some(folder) = self.cache.folder()
            && let Some(head) = read_head(folder, &self.head_name())
            && head.verified.is_some()
            && !self.write_head(folder, &Head { verified: None, ..head })
        {
            folder.remove(&self.head_name());
        }
    }

    fn write_head(&self, folder: &Folder, head: &Head) -> bool {
        serde_json::to_vec(head).is_ok_and(|json| folder.write(&self.head_name(), &json))
    }

    fn head_name(&self) -> String {
        format!("{}{HEAD}", self.key)
    }

    /// It names the snapshot, so that it is never taken to vouch for another.
    fn probe_name(&self, snapshot: Key) -> String {
        Id { root: snapshot, key: self.key }.file_name("probe")
    }
}

fn read_head(folder: &Folder, name: &str) -> Option<Head> {
    serde_json::from_slice(folder.read(name)?.bytes()).ok()
}

/// A migration would else fill the disk with its steps, and push other databases out.
fn remove_unless_used(folder: &Folder, snapshot: Key) {
    let (names, prefix) = (folder.names(), snapshot.to_string());
    let files: Vec<_> = names.iter().filter(|name| name.starts_with(&prefix)).collect();
    // Each database that has had the snapshot has left its key in the name of a probe's state.
    let databases = files.iter().filter_map(|name| name.strip_suffix(".probe")?.split_once('-'));
    let mut heads = databases.filter_map(|(_, key)| read_head(folder, &format!("{key}{HEAD}")));
    if !heads.any(|head| head.snapshot == snapshot) {
        files.iter().for_each(|name| folder.remove(name));
    }
}
