//! Learns from the SQL that people wrote: which tables it uses, and how it joins them.
//!
//! Each view, routine, trigger and saved file is a [`Script`]. `statements` finds the queries in it,
//! `ivd_sql` resolves their names, and `joins` reads the result. Only names and counts are kept,
//! but for the saved queries that serve as examples.

mod folder;
mod joins;
mod lesson;
mod lexemes;
mod question;
mod scope;
mod script;
mod statements;
#[cfg(test)]
mod tests;

use crate::engines::{DatabaseError, Result, Version};
use crate::options::Options;
use folder::Folders;
use ivd_catalog::supplement::{LearnedJoin, SavedQuery, TableUse};
use ivd_catalog::{Catalog, Supplement};
use lesson::Lesson;
use scope::Scope;
use script::Script;
use std::collections::{BTreeMap, HashMap};

/// A syntax tree is as deep as `ivd_sql` allows, and an unoptimised build has large frames.
const STACK_BYTES: usize = 64 << 20;

/// A folder of another database's queries would have one for each.
const MAX_WARNINGS: usize = 200;

pub struct Learner {
    folders: Folders,
    /// By the digest of a script and of all that it may name, so a load parses only what is new.
    lessons: HashMap<Version, Lesson>,
}

impl Learner {
    pub fn new(options: &Options) -> Self {
        Self { folders: Folders::new(options), lessons: HashMap::new() }
    }

    /// Reads the saved files.
    pub fn refresh(&mut self) {
        self.folders.refresh();
    }

    /// Of the files as they were last read.
    pub fn version(&self) -> Version {
        self.folders.version()
    }

    /// The folders that cannot be read.
    pub fn problems(&self) -> &[String] {
        self.folders.problems()
    }

    /// Adds what the scripts teach to `supplement`, and lists what had to be skipped.
    pub fn apply(&mut self, catalog: &Catalog, supplement: &mut Supplement) -> Result<Vec<String>> {
        let mut warnings = self.folders.warnings().to_vec();
        let mut scripts = script::of_catalog(catalog, &mut warnings);
        scripts.extend(self.folders.files().iter().map(Script::of_file));
        let digests = study(&mut self.lessons, &scripts, catalog)?;

        let (mut joins, mut tables) = (BTreeMap::new(), BTreeMap::new());
        for (script, digest) in scripts.iter().zip(&digests) {
            let lesson = &self.lessons[digest];
            for usage in &lesson.usages {
                usage.joins.iter().for_each(|it| *joins.entry(it).or_insert(0) += 1);
                usage.tables.iter().for_each(|it| *tables.entry(it).or_insert(0) += 1);
            }
            let Some(file) = script.file() else { continue };
            let example = |it: &SavedQuery| SavedQuery { name: file.name.clone(), ..it.clone() };
            supplement.saved_queries.extend(lesson.examples.iter().map(example));
            let path = file.path.display();
            warnings.extend(lesson.warnings.iter().map(|warning| format!("{path}: {warning}")));
        }
        supplement.learned_joins =
            joins.into_iter().map(|(join, uses)| LearnedJoin { uses, ..join.clone() }).collect();
        supplement.table_uses = tables
            .into_iter()
            .map(|(table, uses)| TableUse { table: table.clone(), uses })
            .collect();
        if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
            warnings.truncate(MAX_WARNINGS);
            warnings.push(format!("{more} more queries or files have problems"));
        }
        Ok(warnings)
    }
}

/// Leaves in `lessons` that of each script and no other, and gives the scripts' digests.
fn study(
    lessons: &mut HashMap<Version, Lesson>,
    scripts: &[Script<'_>],
    catalog: &Catalog,
) -> Result<Vec<Version>> {
    let mut known = std::mem::take(lessons);
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let mut scope = Scope::new(catalog);
    let (mut digests, mut unread) = (Vec::new(), HashMap::new());
    for script in scripts {
        let words = scope.words_of(script);
        let digest = Version::of(&(script, scope.digest(&words)));
        if let Some(lesson) = known.remove(&digest) {
            lessons.insert(digest, lesson);
        } else if !lessons.contains_key(&digest) {
            scope.include(words);
            unread.insert(digest, script);
        }
        digests.push(digest);
    }
    if unread.is_empty() {
        return Ok(digests);
    }
    let snapshot = scope.snapshot()?;
    let read = || {
        lessons.extend(unread.iter().map(|(digest, it)| (*digest, Lesson::of(it, &snapshot))));
    };
    std::thread::scope(|threads| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES);
        reader.spawn_scoped(threads, read).map(drop)
    })
    .map_err(|error| {
        DatabaseError::Busy(format!("no thread can start ({error}); raise the process's limits"))
    })?;
    Ok(digests)
}
