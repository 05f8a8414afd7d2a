//! Machine code on disk, in files that are mapped and run in place.
//!
//! Loading machine code is trust, so nobody else may be able to write a file or its folder. A file
//! is wasmtime's image and then its CRC-32. It appears in one step, and never changes.

use anyhow::{Result, ensure};
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use wasmtime::Engine;
use wasmtime::component::Component;

/// Past this, the files that were used longest ago are removed.
const MAX_BYTES: u64 = 1 << 30;

/// A lock or a half-written file of this age was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

const EXTENSION: &str = "cwasm";

/// The CRC-32 of any bytes that end with their own.
const CRC_RESIDUE: u32 = 0x2144_DF1C;

/// Where things that can be made or fetched again are kept.
pub fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("IVD_MCP_CACHE") {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(dirs::cache_dir()?.join("ivd-mcp")),
    }
}

pub struct CodeCache {
    folder: PathBuf,
}

impl CodeCache {
    pub fn open() -> Option<Self> {
        let folder = cache_folder()?.join("code-v1");
        let check = || {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&folder)?;
            ensure!(is_trusted(&fs::metadata(&folder)?), "another user can write to it");
            Ok(())
        };
        check().inspect_err(warn).ok()?;
        Some(Self { folder })
    }

    /// A file that is damaged or foreign counts as missing.
    #[allow(unsafe_code, reason = "machine code is loaded unchecked")]
    pub fn load(&self, engine: &Engine, entry: &str) -> Option<Component> {
        let path = self.path(entry, EXTENSION);
        let file = File::open(&path).ok()?;
        if !is_trusted(&file.metadata().ok()?) || checksum(&file).ok()? != CRC_RESIDUE {
            return None;
        }
        // It only orders removals, and a read-only cache has none.
        let _ = file.set_modified(SystemTime::now());
        // SAFETY: it is whole, only `save` writes here, and that never changes a file.
        let mapped = unsafe { Component::deserialize_file(engine, &path) };
        // SAFETY: as above. A file system that is mounted `noexec` lets no file run in place.
        mapped.or_else(|_| unsafe { Component::deserialize(engine, fs::read(&path)?) }).ok()
    }

    pub fn save(&self, entry: &str, code: &[u8]) {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(code)?;
            file.write_all(&crc32fast::hash(code).to_le_bytes())?;
            file.persist(self.path(entry, EXTENSION))?;
            Ok(self.prune()?)
        };
        let _: Result<()> = write().inspect_err(warn);
    }

    /// A process that has it mapped keeps its copy.
    pub fn remove(&self, entry: &str) {
        let _ = fs::remove_file(self.path(entry, EXTENSION));
    }

    /// Waits until no other process holds the entry. With no lock, it may only be compiled twice.
    pub fn lock(&self, entry: &str) -> Option<File> {
        File::create(self.path(entry, "lock")).ok().filter(|file| file.lock().is_ok())
    }

    fn prune(&self) -> io::Result<()> {
        let files = fs::read_dir(&self.folder)?.flatten().filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        });
        let (mut files, mut total): (Vec<_>, _) = (files.collect(), 0);
        files.sort_unstable();
        for (used, bytes, path) in files.into_iter().rev() {
            let is_code = path.extension().is_some_and(|it| it == EXTENSION);
            total += bytes;
            let is_old = used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
            if if is_code { total > MAX_BYTES } else { is_old } {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn path(&self, entry: &str, extension: &str) -> PathBuf {
        self.folder.join(entry).with_extension(extension)
    }
}

fn warn(error: &anyhow::Error) {
    tracing::warn!(%error, "no compile cache; set IVD_MCP_CACHE to a private, writable folder");
}

fn checksum(mut file: &File) -> io::Result<u32> {
    let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; 128 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// Whether none but this user and root can write to it.
#[cfg(unix)]
fn is_trusted(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    [0, rustix::process::geteuid().as_raw()].contains(&metadata.uid())
        && metadata.mode() & 0o022 == 0
}

/// Elsewhere the user's cache folder is private by itself.
#[cfg(not(unix))]
fn is_trusted(_: &Metadata) -> bool {
    true
}
