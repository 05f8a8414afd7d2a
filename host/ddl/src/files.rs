//! The scripts at a path, and their text.

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A database project has a file for each object.
const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 16;
const EXTENSIONS: [&str; 11] =
    ["sql", "ddl", "tab", "vw", "prc", "fnc", "trg", "pks", "pkb", "pls", "psql"];

/// The file itself, or the scripts in a folder and below it, by name.
pub fn list(path: &Path) -> Result<Vec<PathBuf>, String> {
    let walk = WalkDir::new(path).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    // What a project builds, and what a tool hides, repeats its scripts.
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "bin" || name == "obj")
    };
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|error| match error.io_error() {
            Some(cause) => {
                format!("cannot read {}: {cause}", error.path().unwrap_or(path).display())
            }
            None => error.to_string(),
        })?;
        let extension = entry.path().extension().unwrap_or_default();
        let is_script = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
        if entry.file_type().is_file() && (is_script || entry.depth() == 0) {
            files.push(entry.into_path());
        }
        if files.len() > MAX_FILES {
            return Err(format!(
                "{} has over {MAX_FILES} scripts; name a smaller folder",
                path.display()
            ));
        }
    }
    Ok(files)
}

/// A file as UTF-8: from the encoding that its byte-order mark names, or else from `encoding`.
pub fn open(file: &Path, encoding: Option<&'static Encoding>) -> io::Result<impl Read + use<>> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
    Ok(decoder.build(File::open(file)?))
}
