//! What follows the scheme of a file's URL. On SQLite's, drivers disagree.

use super::{DatabaseUrl, decode};
use std::path::{Path, PathBuf};

impl DatabaseUrl {
    /// Reads `PATH`, `//PATH` or SQLite's own `file:` URI, with any parameters.
    pub(super) fn read_file(&mut self, scheme: &str, rest: &str) -> Result<(), String> {
        let path = self.take_parameters(rest);
        // JDBC and SQLAlchemy put a URI inside their URL.
        let inner = path.strip_prefix("///").unwrap_or(path).strip_prefix("file:");
        let (is_uri, path) = (inner.is_some() || scheme == "file", inner.unwrap_or(path));
        let readings = readings(path, is_uri);
        let in_memory = self.parameters.iter().any(|it| it.0 == "mode" && it.1 == "memory");
        if in_memory || ["", ":memory:"].contains(&readings[0].trim_start_matches('/')) {
            return Err("names no file; write sqlite:PATH".to_owned());
        }
        let files: Vec<_> = readings.iter().map(|path| self.folder.join(path)).collect();
        let mut found = files.iter().filter(|file| file.exists());
        let file = found.next().unwrap_or(&files[0]);
        if let Some(other) = found.find(|other| !is_same_file(file, other)) {
            let (file, other) = (file.display(), other.display());
            self.warnings.push(format!("may mean {other}, but {file} is read; write sqlite:PATH"));
        }
        self.database = file.to_string_lossy().into_owned();
        Ok(())
    }

    /// Reads `PATH` or `//PATH`, for a schema file or a folder of them.
    pub(super) fn read_scripts(&mut self, rest: &str) -> Result<(), String> {
        let path = self.take_parameters(rest);
        let path = path.strip_prefix("//").map_or_else(|| path.to_owned(), decode);
        let file: PathBuf = self.folder.join(&path).components().collect();
        self.database = file.to_string_lossy().into_owned();
        let no_file = "names no file; write schema:PATH?dialect=mssql";
        if path.is_empty() { Err(no_file.to_owned()) } else { Ok(()) }
    }

    /// Gives what comes before them.
    fn take_parameters<'a>(&mut self, rest: &'a str) -> &'a str {
        let (path, query) =
            rest.split_once('?').filter(|(_, query)| query.contains('=')).unwrap_or((rest, ""));
        let pairs = query.split('&').filter_map(|parameter| parameter.split_once('='));
        self.parameters = pairs.map(|(name, value)| (decode(name), decode(value))).collect();
        path
    }
}

/// The paths that `path` may mean, the likeliest first.
fn readings(path: &str, is_uri: bool) -> Vec<String> {
    let Some(path) = path.strip_prefix("//") else {
        return [path.to_owned()].into_iter().chain(is_uri.then(|| decode(path))).collect();
    };
    let has_host = is_uri && path.starts_with("localhost/");
    let path = decode(if has_host { &path["localhost".len()..] } else { path });
    match path.strip_prefix('/') {
        Some(rest) if cfg!(windows) && rest.get(1..2) == Some(":") => vec![rest.to_owned()],
        // SQLAlchemy and Django write a relative path after three slashes, and an absolute one
        // after four. Others write an absolute one after three.
        Some(rest) if ["./", "../", "/"].iter().any(|start| rest.starts_with(start)) => {
            vec![rest.to_owned()]
        }
        Some(rest) if !is_uri => vec![path.clone(), rest.to_owned()],
        _ => vec![path],
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().ok() == b.canonicalize().ok()
}

/// The file in .NET's `Data Source=shop.db;Cache=Shared`. Other engines have that keyword too, so
/// the file must have one of SQLite's extensions.
pub fn data_source(text: &str) -> Option<&str> {
    let (_, file) = text.split(';').filter_map(|pair| pair.split_once('=')).find(|(name, _)| {
        ["datasource", "filename"].contains(&name.replace(' ', "").to_ascii_lowercase().as_str())
    })?;
    let file = file.trim().trim_matches(['"', '\'']);
    let extension = Path::new(file).extension()?.to_ascii_lowercase();
    ["db", "db3", "sqlite", "sqlite3"].iter().any(|it| extension == *it).then_some(file)
}
