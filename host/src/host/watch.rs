//! Notices changes to the config, the files of components and plugins, and the state folder.
//!
//! An event from a folder only wakes the loop, which then looks at the files itself. So it does
//! not matter how a file was replaced, nor that some file systems send no events.

use super::Host;
use crate::swap::{blocking, signature_path};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

/// For network mounts, and wherever else events are lost.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// How long a file must stay as it is. Half a component is only refused, but half a config may
/// well be valid.
const COMPONENT_QUIET: Duration = Duration::from_millis(5);
const CONFIG_QUIET: Duration = Duration::from_millis(250);
/// How long one must stay away. Some tools delete a file before they write it anew.
const REMOVAL_QUIET: Duration = Duration::from_millis(500);

/// Tells that some files may have changed, without reading them. It follows symbolic links.
#[derive(Clone, Default, PartialEq)]
pub struct Stamp(Vec<Option<FileStamp>>);

#[derive(Clone, PartialEq)]
struct FileStamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// `cp -p` and image builds keep the time of modification.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    pub fn of(files: &[PathBuf]) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let stamp = |file: Metadata| FileStamp {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        };
        Self(files.iter().map(|file| file.metadata().ok().map(stamp)).collect())
    }

    async fn now(files: &[PathBuf]) -> Self {
        let files = files.to_vec();
        blocking(move || Ok(Self::of(&files))).await.unwrap_or_default()
    }

    /// The files' new stamp, if they have changed and then stayed as they are for a while.
    async fn after_change(&self, files: &[PathBuf], quiet: Duration) -> Option<Self> {
        let first = Some(Self::now(files).await).filter(|now| now != self)?;
        sleep(quiet).await;
        Some(Self::now(files).await).filter(|second| *second == first)
    }

    fn has_first(&self) -> bool {
        self.0.first().is_some_and(Option::is_some)
    }

    fn has_content(&self) -> bool {
        self.0.iter().all(|file| file.as_ref().is_some_and(|file| file.bytes > 0))
    }
}

pub async fn run(host: Host) {
    let wake = Arc::new(Notify::new());
    let mut folders = Folders::new(Arc::clone(&wake));
    let history = Vec::from_iter(host.journal().folder.history_file());
    let config = Vec::from_iter(host.state().config.file.clone());
    let (mut history_stamp, mut stamps) = (Stamp::default(), HashMap::new());
    loop {
        let components = component_files(&host).await;
        let files = components.iter().flat_map(|(_, files)| files).chain(&history).chain(&config);
        let in_folder = host.state().config.plugins.folder.as_ref().map(|it| it.join("*.wasm"));
        let files: Vec<_> = files.cloned().chain(in_folder).collect();
        let Ok(armed) = blocking(move || Ok(folders.around(&files))).await else { return };
        folders = armed;

        let stamp = Stamp::now(&history).await;
        if stamp != history_stamp {
            history_stamp = stamp;
            host.follow_history().await;
        }

        let known = host.0.config_stamp.lock().clone();
        // An empty file is a valid config, but far more likely one that is about to be written.
        if known.after_change(&config, CONFIG_QUIET).await.is_some_and(|it| it.has_content()) {
            host.reload_or_log().await;
        }

        stamps.retain(|slot, _| components.iter().any(|(name, _)| name == slot));
        for (slot, files) in components {
            let known: &mut Stamp = stamps.entry(slot.clone()).or_default();
            let mut change = known.after_change(&files, COMPONENT_QUIET).await;
            if known.has_first() && change.as_ref().is_some_and(|now| !now.has_first()) {
                change = known.after_change(&files, REMOVAL_QUIET).await;
            }
            if let Some(stamp) = change {
                *known = stamp;
                // The log and the history say why it could not be read.
                let _ = host.refresh(slot).await;
            }
        }
        let _ = timeout(LOOK_INTERVAL, wake.notified()).await;
    }
}

/// Each slot whose source is a file, with that file and its signature. Files that are gone come
/// first, so that a plugin which was renamed does not clash with itself.
async fn component_files(host: &Host) -> Vec<(String, [PathBuf; 2])> {
    let files = host.state().sources().await.into_iter().filter_map(|(slot, source)| {
        source.file().map(|file| (slot, [file.to_owned(), signature_path(file)]))
    });
    let mut files: Vec<_> = files.collect();
    let sort = move || {
        files.sort_by_cached_key(|(_, [file, _])| file.exists());
        Ok(files)
    };
    blocking(sort).await.unwrap_or_default()
}

struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    fn new(wake: Arc<Notify>) -> Self {
        // Linux tells when a writer is done, so each line of a log in the folder need not wake us.
        let kinds = match cfg!(target_os = "linux") {
            true => {
                (EventKindMask::CORE - EventKindMask::MODIFY_DATA) | EventKindMask::ACCESS_CLOSE
            }
            false => EventKindMask::CORE,
        };
        let settings = notify::Config::default().with_event_kinds(kinds);
        let watcher = RecommendedWatcher::new(move |_| wake.notify_one(), settings)
            .inspect_err(|error| tracing::info!(%error, "no file events; looking once a second"));
        Self { watcher: watcher.ok(), watched: BTreeSet::new() }
    }

    /// Watches the folders that these files are named in, and those that they really lie in.
    fn around(mut self, files: &[PathBuf]) -> Self {
        let Some(watcher) = &mut self.watcher else { return self };
        let real = files.iter().filter_map(|file| file.canonicalize().ok());
        let folder = |file: PathBuf| file.parent().map(Path::canonicalize)?.ok();
        let mut wanted: BTreeSet<_> =
            files.iter().cloned().chain(real).filter_map(folder).collect();
        for folder in self.watched.difference(&wanted) {
            let _ = watcher.unwatch(folder);
        }
        wanted.retain(|folder| {
            self.watched.contains(folder)
                || watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
        });
        self.watched = wanted;
        self
    }
}
