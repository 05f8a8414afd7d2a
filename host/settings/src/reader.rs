//! Reads TOML key by key and goes on after a mistake, so that one run lists them all.
//! (Serde stops at the first.) The same reading, of an empty file, gives the JSON Schema.

use crate::problems::{ConfigError, suggest};
use crate::setting::{Setting, Surroundings};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// One TOML table. A key that nobody has asked for by the end is a problem.
pub struct Section<'a> {
    table: &'a DeTable<'a>,
    /// Where its header is, for a key that is missing.
    offset: usize,
    /// Such as `[[database]]`. Empty at the top.
    header: String,
    known: Vec<&'static str>,
    /// Only while [`schema`] runs: what has been asked for.
    schema: Option<Value>,
    document: &'a Document<'a>,
}

struct Document<'a> {
    around: &'a Surroundings<'a>,
    line_ends: Vec<usize>,
    /// Each with its line.
    problems: RefCell<Vec<(usize, String)>>,
}

/// Reads a document with `read`, whose result counts only if there was no problem.
pub fn read<T>(
    text: &str,
    file: &str,
    folder: &Path,
    read: impl FnOnce(&mut Section<'_>) -> T,
) -> Result<T, ConfigError> {
    let around = Surroundings { folder, expands_variables: true };
    read_in(text, file, &around, read)
}

/// As [`read`], for a file that differs in how its text is taken.
pub fn read_in<T>(
    text: &str,
    file: &str,
    around: &Surroundings<'_>,
    read: impl FnOnce(&mut Section<'_>) -> T,
) -> Result<T, ConfigError> {
    let document = Document::new(text, around);
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut syntax: Vec<_> =
        errors.iter().map(|error| syntax_problem(error, text, &document)).collect();
    syntax.sort_by_key(|(line, _)| *line);
    syntax.dedup_by_key(|(line, _)| *line);

    let value = document.section(table.get_ref(), 0, String::new()).run(read);
    let mut problems = document.problems.take();
    // What the parser made of a broken line would only add noise.
    problems.retain(|it| syntax.binary_search_by_key(&it.0, |(line, _)| *line).is_err());
    problems.extend(syntax);
    if problems.is_empty() { Ok(value) } else { Err(ConfigError::new(file, problems)) }
}

/// The JSON Schema of the documents that `read` takes.
pub fn schema<T>(read: impl FnOnce(&mut Section<'_>) -> T) -> Value {
    let around = Surroundings { folder: Path::new(""), expands_variables: false };
    let (document, empty) = (Document::new("", &around), DeTable::new());
    let mut section = document.section(&empty, 0, String::new());
    section.schema = Some(json!({"type": "object", "additionalProperties": false}));
    read(&mut section);
    section.schema.unwrap_or_default()
}

impl<'a> Document<'a> {
    fn new(text: &str, around: &'a Surroundings<'a>) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { around, line_ends, problems: RefCell::default() }
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    fn section(&'a self, table: &'a DeTable<'a>, offset: usize, header: String) -> Section<'a> {
        Section { table, offset, header, known: Vec::new(), schema: None, document: self }
    }
}

fn syntax_problem(error: &toml::de::Error, text: &str, document: &Document<'_>) -> (usize, String) {
    let message = error.message().trim().replace('\n', "; ");
    let number = document.line_of(error.span().map_or(0, |span| span.start));
    let line = document.line_ends[..number - 1].last().map_or(text, |end| &text[end + 1..]);
    let hint = if line.lines().take(1).any(|line| line.contains(['\u{A0}', '“', '”', '‘', '’']))
    {
        "; the line has a no-break space or a curly quote, so type it anew"
    } else if message.contains("escape") || message.contains("unicode") {
        "; put a Windows path in 'single quotes'"
    } else {
        ""
    };
    (number, format!("{message}{hint}"))
}

impl<'a> Section<'a> {
    fn run<T>(mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let value = read(&mut self);
        for key in self.table.keys().map(|key| key.get_ref().as_ref()) {
            if !self.known.contains(&key) {
                let nearest = suggest(key, self.known.iter().copied());
                self.problem(key, format!("unknown key{nearest}"));
            }
        }
        value
    }

    /// Whether the key is there, right or wrong.
    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// The line of a key, or of the header where the key is absent.
    pub fn line(&self, key: &str) -> usize {
        let found = self.table.get_key_value(key);
        self.document.line_of(found.map_or(self.offset, |(key, _)| key.span().start))
    }

    /// Notes a problem at a key's line.
    pub fn problem(&self, key: &str, message: impl Display) {
        let place = if self.header.is_empty() { "" } else { " in " };
        let message = format!("`{key}`{place}{}: {message}", self.header);
        self.document.problems.borrow_mut().push((self.line(key), message));
    }

    /// Adds a keyword, such as `default`, to a key's JSON Schema.
    pub fn describe(&mut self, key: &str, keyword: &str, value: impl FnOnce() -> Value) {
        if let Some(schema) = &mut self.schema {
            schema["properties"][key][keyword] = value();
        }
    }

    /// `about` is one sentence for the user: it goes into errors, the JSON Schema and the manual.
    fn take(
        &mut self,
        key: &'static str,
        about: &'static str,
        shape: impl FnOnce() -> Value,
    ) -> Option<&'a Spanned<DeValue<'a>>> {
        self.known.push(key);
        if let Some(schema) = &mut self.schema {
            schema["properties"][key] = shape();
        }
        self.describe(key, "description", || about.into());
        self.table.get(key)
    }

    /// A key that may be absent. It is also `None` after a problem.
    pub fn optional<T: Setting>(&mut self, key: &'static str, about: &'static str) -> Option<T> {
        self.checked(key, about, Ok::<T, String>)
    }

    /// A key that must be there.
    pub fn required<T: Setting>(&mut self, key: &'static str, about: &'static str) -> Option<T> {
        if !self.has(key) {
            self.problem(key, format!("is missing. {about}"));
        }
        if let Some(schema) = &mut self.schema {
            let known = schema["required"].as_array().into_iter().flatten().cloned();
            schema["required"] = known.chain([key.into()]).collect();
        }
        self.optional(key, about)
    }

    /// An optional key whose value `check` may refuse, or turn into something else.
    pub fn checked<T: Setting, U, Why: Display>(
        &mut self,
        key: &'static str,
        about: &'static str,
        check: impl FnOnce(T) -> Result<U, Why>,
    ) -> Option<U> {
        let value = T::read(self.take(key, about, T::schema)?.get_ref(), self.document.around);
        let checked = value.and_then(|value| check(value).map_err(|why| format!("{why:#}")));
        checked.map_err(|why| self.problem(key, why)).ok()
    }

    /// An optional key that is one of some words, in any case.
    pub fn choice<T: Copy>(
        &mut self,
        key: &'static str,
        about: &'static str,
        choices: &[(&'static str, T)],
    ) -> Option<T> {
        let words = || choices.iter().map(|(word, _)| *word);
        let chosen = self.checked(key, about, |given: String| {
            let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
            let refusal = || format!("cannot be {given:?}{}", suggest(&given, words()));
            chosen.map(|it| it.1).ok_or_else(refusal)
        });
        self.describe(key, "enum", || words().collect());
        chosen
    }

    /// A table `[key]`, if it is there.
    pub fn table<T>(
        &mut self,
        key: &'static str,
        about: &'static str,
        read: impl FnOnce(&mut Section<'_>) -> T,
    ) -> Option<T> {
        let mut read = Some(read);
        let value = self.take(key, about, || read.take().map(schema).unwrap_or_default())?;
        let header = format!("[{}]", self.path_to(key));
        if value.get_ref().as_table().is_none() {
            self.problem(key, format!("must be one table: write {header}"));
        }
        Some(self.child(value, header)?.run(read?))
    }

    /// Each table `[[key]]`.
    pub fn tables<T>(
        &mut self,
        key: &'static str,
        about: &'static str,
        mut read: impl FnMut(&mut Section<'_>) -> T,
    ) -> Vec<T> {
        let shape = || json!({"type": "array", "items": schema(&mut read)});
        let Some(value) = self.take(key, about, shape) else { return Vec::new() };
        let header = format!("[[{}]]", self.path_to(key));
        let items = value.get_ref().as_array();
        let items = items.filter(|all| all.iter().all(|it| it.get_ref().is_table()));
        if items.is_none() {
            self.problem(key, format!("must be a list of tables: write {header}"));
        }
        let children = items.into_iter().flatten().filter_map(|it| self.child(it, header.clone()));
        children.map(|child| child.run(&mut read)).collect()
    }

    /// Each table `[key.NAME]`, with its name.
    pub fn named(
        &mut self,
        key: &'static str,
        about: &'static str,
        mut read: impl FnMut(&str, &mut Section<'_>),
    ) {
        let Some(value) = self.take(key, about, || json!({"type": "object"})) else { return };
        let path = self.path_to(key);
        let entries = value.get_ref().as_table();
        let entries = entries.filter(|all| all.values().all(|it| it.get_ref().is_table()));
        if entries.is_none() {
            self.problem(key, format!("must hold a table for each name: write [{path}.NAME]"));
        }
        for (name, value) in entries.into_iter().flatten() {
            if let Some(child) = self.child(value, format!("[{path}.{name}]")) {
                child.run(|section| read(name.get_ref(), section));
            }
        }
    }

    fn path_to(&self, key: &str) -> String {
        match self.header.trim_matches(['[', ']']) {
            "" => key.to_owned(),
            parent => format!("{parent}.{key}"),
        }
    }

    fn child(&self, value: &'a Spanned<DeValue<'a>>, header: String) -> Option<Self> {
        Some(self.document.section(value.get_ref().as_table()?, value.span().start, header))
    }
}
