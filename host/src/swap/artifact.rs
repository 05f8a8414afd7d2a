//! A component's bytes and signature, of which nothing is known yet.

use super::BUILT_IN;
use crate::sandbox::Digest;
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use ivd_settings::text_file;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// A minisign signature is 300 bytes, and its two comments.
const MAX_SIGNATURE_BYTES: u64 = 16 * 1024;

/// Starts the name of a file that is still being written.
pub const UNFINISHED: &str = ".ivd-mcp-unfinished";

const BUILT_IN_ID: &str = "built-in";
const ABSENT_ID: &str = "none";

/// The built-in component goes by name, so that a history still means it after an upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Id {
    BuiltIn,
    /// No plugin. Removing one is a swap to this, which a rollback undoes like any other.
    Absent,
    Content(Digest),
}

#[derive(Clone)]
pub struct Artifact {
    pub id: Id,
    pub wasm: Bytes,
    /// The text of a `.minisig` file.
    pub signature: Option<String>,
}

impl Artifact {
    pub fn built_in() -> Self {
        Self { id: Id::BuiltIn, wasm: Bytes::from_static(BUILT_IN), signature: None }
    }

    pub fn absent() -> Self {
        Self { id: Id::Absent, wasm: Bytes::new(), signature: None }
    }

    pub fn new(wasm: impl Into<Bytes>, signature: Option<String>) -> Self {
        let wasm = wasm.into();
        Self { id: Id::Content(Digest::of(&wasm)), wasm, signature }
    }

    /// Reads a file, and the signature beside it if there is one.
    pub fn read(path: &Path, max_bytes: u64) -> Result<Self> {
        let metadata = fs::metadata(path).context("cannot read it")?;
        // Opening a pipe would wait for ever.
        ensure!(metadata.is_file(), "it is not a file");
        Self::check_size(metadata.len(), max_bytes)?;
        let wasm = text_file::read_bytes(path, max_bytes).context("cannot read it")?;
        let beside = signature_path(path);
        let signature = beside.is_file().then(|| text_file::read(&beside, MAX_SIGNATURE_BYTES));
        let signature =
            signature.transpose().with_context(|| format!("cannot read {}", beside.display()))?;
        Ok(Self::new(wasm, signature))
    }

    /// The counterpart of [`Self::read`].
    pub fn write(&self, path: &Path) -> Result<()> {
        if let Some(signature) = &self.signature {
            write_atomically(&signature_path(path), signature.as_bytes())?;
        }
        let is_there = text_file::read_bytes(path, self.wasm.len() as u64);
        match is_there {
            Ok(bytes) if bytes == self.wasm => Ok(()),
            _ => write_atomically(path, &self.wasm),
        }
    }

    pub fn check_size(bytes: u64, max_bytes: u64) -> Result<()> {
        ensure!(
            bytes <= max_bytes,
            "it has {bytes} bytes, and `limits.component_size` allows {max_bytes}"
        );
        Ok(())
    }

    /// A signature from a header or an annotation, which hold its file in base64.
    pub fn decode_signature(encoded: &[u8]) -> Result<String> {
        let file = BASE64_STANDARD.decode(encoded.trim_ascii()).ok();
        file.filter(|file| file.len() as u64 <= MAX_SIGNATURE_BYTES)
            .and_then(|file| String::from_utf8(file).ok())
            .context("its signature is not a .minisig file in base64")
    }
}

/// Where minisign keeps a file's signature.
pub fn signature_path(path: &Path) -> PathBuf {
    path.with_added_extension("minisig")
}

/// A reader, or the start after a crash, finds the old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        let mut builder = tempfile::Builder::new();
        // As any new file, where the default would hide it from a server that runs as another user.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(UNFINISHED).tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        // Makes the new name last too, on systems that can open a folder.
        let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        std::io::Result::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

impl Id {
    pub fn digest(self) -> Digest {
        match self {
            Self::BuiltIn => Digest::of_built_in(),
            Self::Absent => Digest::of(&[]),
            Self::Content(digest) => digest,
        }
    }

    /// Whether it has a file of its own, which is to be verified and kept.
    pub fn is_content(self) -> bool {
        matches!(self, Self::Content(_))
    }

    /// A new plugin has no probation: with no version to compare with, a caller could remove it.
    pub fn has_probation(previous: Self, new: Self) -> bool {
        previous != Self::Absent && new != Self::Absent
    }
}

/// As `x-ivd-component` has it.
impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => out.write_str(ABSENT_ID),
            _ => self.digest().fmt(out),
        }
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        match id {
            Id::BuiltIn => BUILT_IN_ID.to_owned(),
            Id::Absent => ABSENT_ID.to_owned(),
            Id::Content(digest) => hex::encode(digest.0),
        }
    }
}

impl TryFrom<String> for Id {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.as_str() {
            BUILT_IN_ID => Ok(Self::BuiltIn),
            ABSENT_ID => Ok(Self::Absent),
            digits => hex::FromHex::from_hex(digits).map(|bytes| Self::Content(Digest(bytes))),
        }
    }
}
