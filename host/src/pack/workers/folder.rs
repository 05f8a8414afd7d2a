//! Writes the folder, and keeps what its owner has added.

use super::Files;
use super::entry::{MARK, WORKER};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// It must be new, empty, or written by an earlier `pack`.
pub fn check(path: &Path) -> Result<PathBuf> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    if !path.exists() {
        let parent = path.parent().context("it has no folder")?;
        tempfile::tempfile_in(parent).context("the folder above it must exist and be writable")?;
        return Ok(path);
    }
    ensure!(path.is_dir(), "it is not a folder; name one, such as worker");
    let is_ours = fs::read(path.join(WORKER)).is_ok_and(|it| it.starts_with(MARK.as_bytes()));
    ensure!(
        is_ours || fs::read_dir(&path)?.next().is_none(),
        "it has other files, and no earlier pack; name a new or an empty folder"
    );
    tempfile::tempfile_in(&path).context("it must be writable")?;
    Ok(path)
}

/// No old file is replaced before every new one is on the disk.
pub fn write(folder: &Path, files: &Files) -> Result<()> {
    fs::create_dir_all(folder)?;
    let stage = tempfile::tempdir_in(folder)?;
    for (name, content) in files {
        fs::write(stage.path().join(name), content)?;
    }
    for name in files.keys() {
        fs::rename(stage.path().join(name), folder.join(name))?;
    }
    // An earlier pack may have had more modules, and they may hold what this one hides.
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.starts_with("component.") && name.ends_with(".wasm") && !files.contains_key(&name) {
            fs::remove_file(folder.join(name))?;
        }
    }
    Ok(())
}
