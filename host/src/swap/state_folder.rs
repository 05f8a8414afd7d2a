//! The state folder: `history.json`, and the components that it names.
//!
//! Several processes may share it. Without a folder, or where that cannot be written, the same
//! is kept in memory.

use super::artifact::{Artifact, Id, UNFINISHED, write_atomically};
use super::history::{History, PLUGIN_SLOT};
use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// Format 2 is format 1 with slots for plugins, so reading the older needs no change. A folder
/// without them stays at 1, which an older ivd-mcp can still open.
const FORMAT: u32 = 2;
const FORMAT_WITHOUT_PLUGINS: u32 = 1;
const HISTORY: &str = "history.json";
const COMPONENT_PREFIX: &str = "component-";
/// Held to change the folder.
const WRITER_LOCK: &str = "writer.lock";
/// Shared by the running servers, so that a command can tell whether there is one.
const SERVERS_LOCK: &str = "servers.lock";

pub struct StateFolder {
    path: Option<PathBuf>,
    /// Off at first: a command that only asks something must leave no trace.
    is_saving: AtomicBool,
    /// By slot. It has a lock of its own, so that a reader never waits for the disk.
    histories: Mutex<BTreeMap<String, History>>,
    disk: Mutex<Disk>,
}

#[derive(Default)]
struct Disk {
    /// `history.json`, as it was last read or written.
    known: Vec<u8>,
    unsaved: HashMap<Id, Artifact>,
}

#[derive(Serialize, Deserialize)]
struct Stored<Slots> {
    format: u32,
    #[serde(default)]
    slots: Slots,
}

impl StateFolder {
    pub fn open(path: Option<PathBuf>) -> Result<Self> {
        let (is_saving, histories, disk) = Default::default();
        let folder = Self { path, is_saving, histories, disk };
        folder.refresh()?;
        Ok(folder)
    }

    pub fn history_file(&self) -> Option<PathBuf> {
        Some(self.path.as_ref()?.join(HISTORY))
    }

    pub fn history(&self, slot: &str) -> History {
        self.histories.lock().get(slot).cloned().unwrap_or_default()
    }

    pub fn slot_names(&self) -> Vec<String> {
        self.histories.lock().keys().cloned().collect()
    }

    pub fn begin_saving(&self) {
        self.is_saving.store(true, Ordering::Relaxed);
    }

    /// Takes in what other processes have written.
    pub fn refresh(&self) -> Result<()> {
        self.read(&mut self.disk.lock())
    }

    /// Changes a history, with the component that it will name. The change holds for this
    /// process even if the error says that it could not be saved.
    pub fn update(
        &self,
        slot: &str,
        artifact: Option<Artifact>,
        change: impl FnOnce(&mut History),
    ) -> Result<()> {
        let mut disk = self.disk.lock();
        let folder = self.path.as_deref().filter(|_| self.is_saving.load(Ordering::Relaxed));
        let writer = folder.map(|folder| lock(folder, WRITER_LOCK, File::lock)).transpose();
        let read = self.read(&mut disk);
        let slots = {
            let mut histories = self.histories.lock();
            change(histories.entry(slot.to_owned()).or_default());
            histories.clone()
        };
        let named: Vec<Id> = slots.values().flat_map(|it| &it.components).map(|it| it.id).collect();
        disk.unsaved.extend(artifact.map(|artifact| (artifact.id, artifact)));
        disk.unsaved.retain(|id, _| id.is_content() && named.contains(id));
        let Some(folder) = folder else { return Ok(()) };
        let _writer = read.and(writer)?;

        // Components first, so that a history never names one that is not there.
        disk.unsaved.values().try_for_each(|it| it.write(&folder.join(file_name(it.id))))?;
        disk.unsaved.clear();
        let has_plugins = slots.keys().any(|slot| slot.starts_with(PLUGIN_SLOT));
        let format = if has_plugins { FORMAT } else { FORMAT_WITHOUT_PLUGINS };
        let text = serde_json::to_vec_pretty(&Stored { format, slots })?;
        if text != disk.known {
            write_atomically(&folder.join(HISTORY), &text)?;
            disk.known = text;
            remove_all_but(folder, &named);
        }
        Ok(())
    }

    /// A component that a history names.
    pub fn artifact(&self, id: Id, max_bytes: u64) -> Result<Artifact> {
        match id {
            Id::BuiltIn => return Ok(Artifact::built_in()),
            Id::Absent => return Ok(Artifact::absent()),
            Id::Content(_) => {}
        }
        if let Some(unsaved) = self.disk.lock().unsaved.get(&id) {
            return Ok(unsaved.clone());
        }
        let path = self.path.as_ref().context("it is no longer kept")?.join(file_name(id));
        let artifact = Artifact::read(&path, max_bytes).context(path.display().to_string())?;
        ensure!(artifact.id == id, "{} is damaged", path.display());
        Ok(artifact)
    }

    /// Tells commands that a server follows this folder, for as long as the file is open.
    pub fn register_server(&self) -> Result<Option<File>> {
        self.path.as_deref().map(|it| lock(it, SERVERS_LOCK, File::lock_shared)).transpose()
    }

    #[cfg(feature = "cli")]
    pub fn has_running_server(&self) -> bool {
        let file = self.path.as_ref().and_then(|it| File::open(it.join(SERVERS_LOCK)).ok());
        file.is_some_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
    }

    fn read(&self, disk: &mut Disk) -> Result<()> {
        let Some(path) = self.history_file() else { return Ok(()) };
        let text = match fs::read(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                disk.known.clear();
                return Ok(());
            }
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        if text != disk.known {
            let slots = parse(&text).with_context(|| {
                format!("cannot use {}; remove it to start a new swap history", path.display())
            })?;
            self.histories.lock().extend(slots);
            disk.known = text;
        }
        Ok(())
    }
}

fn parse(text: &[u8]) -> Result<BTreeMap<String, History>> {
    let Stored::<serde::de::IgnoredAny> { format, .. } = serde_json::from_slice(text)?;
    ensure!((1..=FORMAT).contains(&format), "it has format {format}, which needs a newer ivd-mcp");
    Ok(serde_json::from_slice::<Stored<_>>(text)?.slots)
}

fn file_name(id: Id) -> String {
    format!("{COMPONENT_PREFIX}{}.wasm", String::from(id))
}

/// Makes the folder where there is none. The system frees the lock however the process ends.
fn lock(folder: &Path, name: &str, take: fn(&File) -> std::io::Result<()>) -> Result<File> {
    let open = || {
        if !folder.exists() {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        let path = folder.join(name);
        // Another user's file can still be locked.
        let file = File::options().append(true).create(true).open(&path);
        let file = file.or_else(|error| File::open(&path).map_err(|_| error))?;
        take(&file).map(|()| file)
    };
    open().with_context(|| {
        format!("cannot write in {}; set `component.state` to a writable folder", folder.display())
    })
}

/// Removes our files that no history names, and those that a kill left unfinished.
fn remove_all_but(folder: &Path, named: &[Id]) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let digits = name.strip_prefix(COMPONENT_PREFIX).and_then(|it| it.split_once(".wasm"));
        let id = digits.and_then(|(digits, _)| Id::try_from(digits.to_owned()).ok());
        if name.starts_with(UNFINISHED) || id.is_some_and(|id| !named.contains(&id)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
