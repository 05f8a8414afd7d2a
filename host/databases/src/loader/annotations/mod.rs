//! The operator's references, attributes, captions and descriptions.

mod apply;
mod csv;
mod tags;
mod toml;

use crate::engines::Result;
use crate::options::Options;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1254};
use ivd_catalog::Catalog;
use ivd_settings::ConfigError;
use ivd_settings::text_file;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A data dictionary of 500,000 columns fits.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;

/// One thing that the operator says of a table or column.
struct Annotation {
    line: usize,
    table: String,
    column: Option<String>,
    fact: Fact,
}

enum Fact {
    Description(String),
    Caption {
        language: Option<String>,
        text: String,
    },
    Attribute {
        name: String,
        value: String,
        condition: Option<String>,
    },
    /// With no `columns` it is from the annotation's own, and with none `referenced` to the key.
    Reference {
        columns: Vec<String>,
        target: String,
        referenced: Vec<String>,
    },
}

impl Fact {
    /// `ns.ref_table` is a reference, wherever it is written.
    fn attribute(name: &str, value: &str, condition: Option<&str>) -> Self {
        if name.eq_ignore_ascii_case("ns.ref_table") && condition.is_none() {
            return Self::reference(value);
        }
        Self::Attribute {
            name: name.into(),
            value: value.into(),
            condition: condition.map(Into::into),
        }
    }

    fn reference(target: &str) -> Self {
        Self::Reference { columns: Vec::new(), target: target.into(), referenced: Vec::new() }
    }
}

pub struct Annotations {
    files: Vec<File>,
    encoding: Option<&'static Encoding>,
}

struct File {
    path: PathBuf,
    /// Its size and time when it was last read, if it was there.
    seen: Option<Option<(u64, SystemTime)>>,
    /// From the last reading that had no problem.
    annotations: Vec<Annotation>,
    problems: Vec<String>,
}

impl Annotations {
    pub fn new(options: &Options) -> Self {
        let file = |path: &PathBuf| File {
            path: path.clone(),
            seen: None,
            annotations: Vec::new(),
            problems: Vec::new(),
        };
        Self {
            files: options.annotations.iter().map(file).collect(),
            encoding: options.annotations_encoding,
        }
    }

    /// Reads the files that have changed, and says whether any had.
    pub fn refresh(&mut self) -> bool {
        self.files.iter_mut().fold(false, |any, file| file.refresh(self.encoding) | any)
    }

    /// Adds them to a catalog, and lists what is broken or matches nothing. Files have the last
    /// word over comments, and a later file over an earlier one.
    pub fn apply(&self, catalog: &mut Catalog) -> Result<Vec<String>> {
        let tagged = tags::read(catalog);
        if tagged.is_empty() && self.files.is_empty() {
            return Ok(Vec::new());
        }
        let mut annotator = apply::Annotator::new(catalog)?;
        let mut problems = Vec::new();
        for annotation in &tagged {
            let column = annotation.column.iter().flat_map(|column| [".", column]);
            let place = |why| {
                format!("the comment of {}{}: {why}", annotation.table, String::from_iter(column))
            };
            problems.extend(annotator.add(annotation).err().map(place));
        }
        for file in &self.files {
            problems.extend_from_slice(&file.problems);
            for annotation in &file.annotations {
                problems.extend(
                    annotator.add(annotation).err().map(|why| file.at(annotation.line, &why)),
                );
            }
        }
        annotator.finish();
        problems.dedup();
        Ok(problems)
    }
}

impl File {
    fn refresh(&mut self, encoding: Option<&'static Encoding>) -> bool {
        let state = self.path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        if self.seen.replace(state) == Some(state) {
            return false;
        }
        self.problems = match read(&self.path, encoding) {
            Ok(annotations) => {
                self.annotations = annotations;
                Vec::new()
            }
            Err(error) => match error.downcast_ref::<ConfigError>() {
                Some(broken) => broken.problems().map(|(line, why)| self.at(line, why)).collect(),
                None => vec![format!("{} cannot be read: {error:#}", self.path.display())],
            },
        };
        true
    }

    fn at(&self, line: usize, why: &str) -> String {
        format!("{}, line {line}: {why}", self.path.display())
    }
}

fn read(path: &Path, encoding: Option<&'static Encoding>) -> anyhow::Result<Vec<Annotation>> {
    let bytes = text_file::read_bytes(path, MAX_FILE_BYTES)?;
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    anyhow::ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook; save it as CSV");
    // Excel's plain "CSV" is in the system's code page. The Turkish one has the Western letters too.
    let fallback = encoding.unwrap_or(if is_toml { UTF_8 } else { WINDOWS_1254 });
    let text =
        text_file::decode(&bytes, if str::from_utf8(&bytes).is_ok() { UTF_8 } else { fallback })?;
    Ok(if is_toml { toml::read(&text) } else { csv::read(&text) }?)
}
