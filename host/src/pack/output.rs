//! Where `pack` may write.

use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

/// The file that `path` leads to. It refuses one that cannot be written, or would cost an input.
/// An input may be a folder, each of whose files is one.
pub fn destination(path: &Path, inputs: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(path.is_file() || !path.exists(), "it is not a file; name one, such as erp.wasm");
    let folder = path.parent().context("it has no folder")?;
    for input in inputs.filter_map(|input| fs::canonicalize(input).ok()) {
        ensure!(input != path, "it is an input; name another file");
        ensure!(
            input != folder,
            "each file of that folder is taken as a plugin; name another folder"
        );
    }
    ensure!(!is_sqlite(&path), "it is a SQLite database; name another file");
    tempfile::tempfile_in(folder).context("its folder must exist and be writable")?;
    Ok(path)
}

fn is_sqlite(path: &Path) -> bool {
    let mut start = [0; SQLITE_MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *SQLITE_MAGIC
}
