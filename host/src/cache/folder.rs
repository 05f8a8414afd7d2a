//! The folder of cached files. It is private to the user, and any number of processes share it
//! with no lock: a file is replaced in one step, and is checked whenever it is read.

use super::file::{self, Content};
use parking_lot::Mutex;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const UNFINISHED: &str = "unfinished-";
/// No write takes this long, so its process was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
/// A full disk must not cost each revalidation another long write.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
/// What even the smallest file takes of a disk.
const MIN_FILE_BYTES: u64 = 4096;
/// A count of the folder looks at each. A thousand databases need some four thousand.
const MAX_FILES: u64 = 16_384;
/// What other processes write shows only in the next count.
const RECOUNT_AFTER: Duration = Duration::from_secs(60);
/// The schemas of databases that are gone, and the files of earlier builds, do not stay for ever.
const EXPIRES_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Folder {
    path: PathBuf,
    max_bytes: u64,
    /// The bytes that are left, and when the folder was last counted.
    room: Mutex<Option<(u64, Instant)>>,
    last_failure: Mutex<Option<Instant>>,
}

impl Folder {
    /// Inside `cache`, which other users may share. None where it cannot be made private.
    pub fn open(cache: &Path, max_bytes: u64) -> Option<Self> {
        let path = cache.join(private::folder_name());
        private::create_folder(&path).inspect_err(|error| warn(&path, error)).ok()?;
        Some(Self { path, max_bytes, room: Mutex::default(), last_failure: Mutex::default() })
    }

    /// A file that is damaged or foreign is removed.
    pub fn read(&self, name: &str) -> Option<Content> {
        let path = self.path.join(name);
        match private::open(&path).and_then(|it| file::read(it, name, &self.path)) {
            Ok(content) => {
                self.touch(name);
                return Some(content);
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                tracing::warn!(file = %path.display(), %error, "dropped a file of the cache");
                let _ = fs::remove_file(&path);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => tracing::warn!(file = %path.display(), %error, "cannot read the cache"),
        }
        None
    }

    /// Marks a file as in use, so that it is among the last to go. False where it is missing.
    pub fn touch(&self, name: &str) -> bool {
        let touch = |file: File| drop(file.set_modified(SystemTime::now()));
        private::open(&self.path.join(name)).map(touch).is_ok()
    }

    /// Whether it was written. Nothing is synced: a file that a power cut tears fails its check.
    pub fn write(&self, name: &str, content: &[u8]) -> bool {
        let is_paused =
            self.last_failure.lock().is_some_and(|at| at.elapsed() < PAUSE_AFTER_FAILURE);
        let bytes = self.cost(content.len() as u64 + MIN_FILE_BYTES);
        if is_paused || bytes > self.max_bytes {
            return false;
        }
        let path = self.path.join(name);
        let is_new = !path.exists();
        // The cache may be removed at any time.
        let outcome = private::create_folder(&self.path).and_then(|()| {
            let mut draft = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.path)?;
            file::write(draft.as_file_mut(), name, content)?;
            Ok(draft.persist(&path).map(drop)?)
        });
        match &outcome {
            Ok(()) if is_new => self.make_room(bytes),
            Ok(()) => {}
            Err(error) => {
                if self.last_failure.lock().replace(Instant::now()).is_none() {
                    warn(&self.path, error);
                }
            }
        }
        outcome.is_ok()
    }

    /// Moves bytes off the heap, where the disk has room.
    pub fn spill(&self, bytes: Box<[u8]>) -> Content {
        Content::spill(bytes, &self.path)
    }

    pub fn names(&self) -> Vec<String> {
        self.entries().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.path.join(name));
    }

    fn entries(&self) -> impl Iterator<Item = DirEntry> {
        fs::read_dir(&self.path).into_iter().flatten().flatten()
    }

    /// What a file of this length counts as.
    fn cost(&self, bytes: u64) -> u64 {
        bytes.max(MIN_FILE_BYTES).max(self.max_bytes / MAX_FILES)
    }

    /// For a file that was just written.
    fn make_room(&self, bytes: u64) {
        let mut room = self.room.lock();
        let known = room.filter(|(_, counted)| counted.elapsed() < RECOUNT_AFTER);
        let left = known.and_then(|(left, counted)| Some((left.checked_sub(bytes)?, counted)));
        *room = Some(left.unwrap_or_else(|| (self.trim(), Instant::now())));
    }

    /// Removes what killed processes have left and what has expired, and then what was used longest
    /// ago until the rest fits. Gives the room that is left.
    fn trim(&self) -> u64 {
        let with_facts = |entry: DirEntry| {
            let facts = entry.metadata().ok()?;
            Some((facts.modified().ok()?, self.cost(facts.len()), entry))
        };
        let mut files: Vec<_> = self.entries().filter_map(with_facts).collect();
        files.sort_by_key(|(used, ..)| std::cmp::Reverse(*used));
        let mut room = self.max_bytes;
        for (used, bytes, entry) in files {
            let is_draft = entry.file_name().to_string_lossy().starts_with(UNFINISHED);
            let max_age = if is_draft { ABANDONED_AFTER } else { EXPIRES_AFTER };
            let is_old = used.elapsed().is_ok_and(|age| age > max_age);
            match room.checked_sub(bytes).filter(|_| !is_old) {
                Some(left) => room = left,
                None => drop(fs::remove_file(entry.path())),
            }
        }
        room
    }
}

fn warn(folder: &Path, error: &io::Error) {
    tracing::warn!(
        folder = %folder.display(),
        %error,
        "cannot keep snapshots on disk; set IVD_MCP_CACHE or `cache.folder` to a writable folder \
         with room, or `cache.snapshots` to false"
    );
}

#[cfg(unix)]
mod private {
    use rustix::fs::OFlags;
    use std::fs::{self, DirBuilder, File, Permissions};
    use std::io::{Error, ErrorKind, Result};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::Path;

    fn user() -> u32 {
        rustix::process::geteuid().as_raw()
    }

    pub fn folder_name() -> String {
        format!("snapshots-{}", user())
    }

    pub fn create_folder(path: &Path) -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        let found = fs::symlink_metadata(path)?;
        if !found.is_dir() || found.uid() != user() {
            return Err(Error::other("it is a link, or belongs to another user"));
        }
        if found.mode() & 0o077 != 0 {
            fs::set_permissions(path, Permissions::from_mode(found.mode() & 0o700))?;
        }
        Ok(())
    }

    /// Whoever can write to a folder above ours can put another in its place. So each file is
    /// judged by itself, and a pipe under its name must not block.
    pub fn open(path: &Path) -> Result<File> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let file = File::options().read(true).custom_flags(flags).open(path)?;
        let found = file.metadata()?;
        if !found.is_file() || found.uid() != user() || found.mode() & 0o022 != 0 {
            return Err(Error::new(ErrorKind::InvalidData, "another user could have written it"));
        }
        Ok(file)
    }
}

/// A user's cache folder is private by its inherited rights.
#[cfg(not(unix))]
mod private {
    use std::fs::{self, File};
    use std::io::Result;
    use std::path::Path;

    pub fn folder_name() -> String {
        "snapshots".to_owned()
    }

    pub fn create_folder(path: &Path) -> Result<()> {
        fs::create_dir_all(path)
    }

    pub fn open(path: &Path) -> Result<File> {
        File::options().read(true).write(true).open(path)
    }
}
