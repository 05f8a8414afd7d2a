//! What a cached thing goes by.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

/// A digest of this build of the program, and of all else that shapes the thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key([u8; 32]);

impl Key {
    pub fn of(parts: &[&[u8]]) -> Self {
        static BUILD: LazyLock<String> = LazyLock::new(build);
        let mut digest = Sha256::new();
        for part in [BUILD.as_bytes()].iter().chain(parts) {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        Self(digest.finalize().into())
    }

    /// The key of what `recipe` makes of the thing with this one.
    pub(super) fn then(self, recipe: Self) -> Self {
        Self::of(&[&self.0, &recipe.0])
    }
}

/// Blocks are read unchecked, so no build may take another's. Builds between two releases have one
/// version, and differ in their file. A digest of that would take longer than the whole start.
fn build() -> String {
    // On Linux this is the running program, also once its file has been replaced.
    let program = fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let files = [program.ok(), own_file().and_then(|path| fs::metadata(path).ok())];
    let files = files.map(|file| file.map(|it| (it.len(), it.modified().ok())));
    format!("{} {} {files:?}", env!("CARGO_PKG_VERSION"), ivd_catalog::packed::FORMAT)
}

/// The file that this code is mapped from. Inside Envoy that is a library, and not the program.
fn own_file() -> Option<String> {
    static MAPS: &str = "/proc/self/maps";
    let holds_us = |line: &str| {
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        let [start, end] = [start, end].map(|it| usize::from_str_radix(it, 16).ok());
        Some((start?..end?).contains(&MAPS.as_ptr().addr()))
    };
    let mut lines = BufReader::new(File::open(MAPS).ok()?).lines().map_while(Result::ok);
    let line = lines.find(|line| holds_us(line) == Some(true))?;
    Some(line[line.find('/')?..].to_owned())
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}
