//! What the operator says of a catalog: descriptions, captions, attributes, codes, references,
//! standing filters and terms.
//!
//! Each source is read into [`Annotation`]s that know no catalog. The `annotator` matches their
//! names with one, and gathers the `edits` that are then written into it.

mod annotation;
mod annotator;
mod condition;
pub mod csv;
mod dbt;
mod edits;
mod file;
mod names;
mod pattern;
mod tags;
mod targets;
#[cfg(test)]
mod tests;
mod toml;

use crate::engines::{Result, Version};
use crate::options::Options;
pub use annotation::{Annotation, Fact, Reading, Source, TermEntry};
use annotator::Annotator;
use file::File;
use ivd_catalog::{Catalog, Supplement};
pub use names::Names;

/// A dictionary of another database would have a problem on every line.
const MAX_PROBLEMS_PER_SOURCE: usize = 200;

/// The annotation files of one database.
pub struct Annotations {
    files: Vec<File>,
}

impl Annotations {
    pub fn new(options: &Options) -> Self {
        let paths = options.annotations.iter();
        Self { files: paths.map(|path| File::new(path, options.annotations_encoding)).collect() }
    }

    /// Reads the files that have changed.
    pub fn refresh(&mut self) {
        self.files.iter_mut().for_each(File::refresh);
    }

    /// Of the files as they were last read.
    pub fn version(&self) -> Version {
        Version::of(&self.files.iter().map(File::version).collect::<Vec<_>>())
    }

    /// Adds them to a catalog, and lists what is broken or matches nothing. The application's own
    /// dictionary gives way to tags in comments, those to files, and a file to a later one.
    pub fn apply(
        &self,
        catalog: &mut Catalog,
        supplement: &mut Supplement,
        application: Option<&Source>,
    ) -> Result<Vec<String>> {
        let comments = tags::read(catalog);
        let files = self.files.iter().map(File::source);
        let sources: Vec<&Source> = application.into_iter().chain(&comments).chain(files).collect();
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let mut annotator = Annotator::new(catalog)?;
        let mut problems = Vec::new();
        for source in sources {
            let mut found = annotator.add(source);
            found.extend_from_slice(&source.reading.problems);
            problems.extend(spell_problems(source, found));
        }
        annotator.finish().write(catalog, supplement)?;
        Ok(problems)
    }
}

fn spell_problems(source: &Source, mut found: Vec<(usize, String)>) -> Vec<String> {
    found.sort_by_key(|(line, _)| *line);
    found.dedup();
    let shown = found.iter().take(MAX_PROBLEMS_PER_SOURCE);
    let mut problems: Vec<_> = shown.map(|(line, why)| source.at(*line, why)).collect();
    if found.len() > problems.len() {
        let more = found.len() - problems.len();
        problems.push(source.at(0, &format!("{more} more problems; mend those above to see them")));
    }
    problems
}
