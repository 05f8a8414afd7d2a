//! The `.sql` files under a record's `saved_sql`.

use crate::engines::Version;
use crate::options::Options;
use encoding_rs::{Encoding, UTF_8};
use ivd_settings::text_file;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Every file is read at each revalidation, since its time and size may hide a change.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;
const MAX_FILES: usize = 5_000;
/// Of any kind, in case the path is that of a whole disk.
const MAX_ENTRIES: usize = 50_000;

#[derive(Hash)]
pub struct SavedFile {
    /// Its path within the folder.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
}

pub struct Folders {
    roots: Vec<PathBuf>,
    /// Of files that are not UTF-8.
    encoding: Option<&'static Encoding>,
    contents: Contents,
}

#[derive(Default, Hash)]
struct Contents {
    files: Vec<SavedFile>,
    bytes: usize,
    warnings: Vec<String>,
    problems: Vec<String>,
}

impl Folders {
    pub fn new(options: &Options) -> Self {
        let (roots, encoding) = (options.saved_sql.clone(), options.annotations_encoding);
        Self { roots, encoding, contents: Contents::default() }
    }

    pub fn refresh(&mut self) {
        let mut contents = Contents::default();
        self.roots.iter().for_each(|root| contents.read(root, self.encoding));
        self.contents = contents;
    }

    pub fn version(&self) -> Version {
        Version::of(&self.contents)
    }

    pub fn files(&self) -> &[SavedFile] {
        &self.contents.files
    }

    /// The files that were skipped.
    pub fn warnings(&self) -> &[String] {
        &self.contents.warnings
    }

    /// The folders that cannot be read.
    pub fn problems(&self) -> &[String] {
        &self.contents.problems
    }
}

impl Contents {
    fn read(&mut self, root: &Path, encoding: Option<&'static Encoding>) {
        if let Err(error) = root.metadata() {
            let why =
                format!("{}: `saved_sql` cannot be read ({error}); check its path", root.display());
            return self.problems.push(why);
        }
        let before = (self.files.len(), self.warnings.len());
        let is_visible =
            |it: &DirEntry| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.');
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name();
        for (number, entry) in entries.into_iter().filter_entry(is_visible).enumerate() {
            if number == MAX_ENTRIES
                || self.files.len() == MAX_FILES
                || self.bytes > MAX_TOTAL_BYTES
            {
                return self.warnings.push(format!(
                    "{}: the rest is skipped, past {MAX_FILES} SQL files, {MAX_TOTAL_BYTES} bytes or \
                     {MAX_ENTRIES} files of any kind; name a smaller folder",
                    root.display()
                ));
            }
            match entry {
                Ok(entry) if is_sql(&entry) => self.add(root, entry.path(), encoding),
                Ok(_) => {}
                Err(error) => self.warnings.push(format!("{error}, so it is skipped")),
            }
        }
        if before == (self.files.len(), self.warnings.len()) {
            self.warnings.push(format!("{}: it holds no .sql file", root.display()));
        }
    }

    fn add(&mut self, root: &Path, path: &Path, encoding: Option<&'static Encoding>) {
        let text = text_file::read_bytes(path, MAX_FILE_BYTES).and_then(|bytes| {
            self.bytes += bytes.len();
            text_file::decode(
                &bytes,
                encoding.filter(|_| str::from_utf8(&bytes).is_err()).unwrap_or(UTF_8),
            )
        });
        // Lines may end in any way, and a query from a web page has spaces that do not break.
        let text =
            text.map(|it| it.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "));
        let folder = if path == root { root.parent().unwrap_or(root) } else { root };
        let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
        match text {
            Ok(text) => self.files.push(SavedFile { name, path: path.to_owned(), text }),
            Err(why) => self.warnings.push(format!("{}: it is skipped: {why:#}", path.display())),
        }
    }
}

fn is_sql(entry: &DirEntry) -> bool {
    let has_extension = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("sql"));
    entry.file_type().is_file() && (has_extension || entry.depth() == 0)
}
