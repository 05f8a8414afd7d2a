//! Takes the statements of each script to the draft, and keeps account of those that fail.

use crate::draft::Draft;
use crate::split::{Flaw, MAX_STATEMENT_BYTES, Statement, Statements};
use crate::statements::{self, Failure};
use crate::telltales::Telltales;
use crate::tokens::{Cursor, tokenize};
use std::io::Read;

/// All statements but rows. Each is held in the catalog, which has a limit of its own.
const MAX_SCHEMA_BYTES: usize = 1024 * 1024 * 1024;
const MAX_PROBLEMS: usize = 100;
/// How often a statement is tried again for what it is built on. Types and tables that are made
/// of one another rarely lie deeper.
const MAX_RETRIES: usize = 8;

pub struct Reader {
    pub draft: Draft,
    /// The server's version, where a dump's heading gives it.
    pub version: Option<String>,
    pub problems: Vec<String>,
    /// Each table that a failed statement was about, with its line. With no table, any may be.
    pub incomplete: Vec<(Option<String>, usize)>,
    pub telltales: Telltales,
    file_names: Vec<String>,
    /// Those that came before what they are about.
    waiting: Vec<Waiting>,
    schema_bytes: usize,
    problem_count: usize,
}

struct Waiting {
    statement: Statement,
    file: usize,
    schema: Option<String>,
    awaited: String,
}

impl Reader {
    pub fn new(draft: Draft) -> Self {
        Self {
            draft,
            version: None,
            problems: Vec::new(),
            incomplete: Vec::new(),
            telltales: Telltales::default(),
            file_names: Vec::new(),
            waiting: Vec::new(),
            schema_bytes: 0,
            problem_count: 0,
        }
    }

    pub fn read(&mut self, name: String, script: impl Read) -> Result<(), String> {
        let mut statements = Statements::new(script, self.draft.dialect);
        self.read_heading(statements.heading()).map_err(|why| format!("{name} {why}"))?;
        (self.draft.file, self.draft.current_schema) = (self.file_names.len(), None);
        self.file_names.push(name.clone());
        for statement in statements {
            let statement = statement.map_err(|error| format!("cannot read {name}: {error}"))?;
            self.schema_bytes += statement.text.len();
            if self.schema_bytes > MAX_SCHEMA_BYTES {
                return Err(format!(
                    "{name} has over 1 GiB that is not rows; export fewer schemas"
                ));
            }
            let is_terminated = statement.is_terminated;
            self.apply(statement, true);
            if is_terminated {
                self.draft.leave_new_schema();
            }
        }
        Ok(())
    }

    fn read_heading(&mut self, heading: &[u8]) -> Result<(), &'static str> {
        match heading {
            [b'P', b'G', b'D', b'M', b'P', ..] => {
                return Err(
                    "is an archive of pg_dump; make a script of it with `pg_restore -s -f`",
                );
            }
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => return Err("is compressed; unpack it"),
            _ if heading.iter().take(64).any(|byte| *byte == 0) => {
                return Err("is binary, or UTF-16 with no mark; for that, add encoding=utf-16le");
            }
            _ => {}
        }
        let heading = String::from_utf8_lossy(&heading[..heading.len().min(2048)]);
        let version = self.draft.dialect.version_label.and_then(|it| heading.split_once(it));
        let version = version.and_then(|(_, rest)| rest.split_whitespace().next());
        self.version = version.map(str::to_owned).or(self.version.take());
        Ok(())
    }

    fn apply(&mut self, statement: Statement, may_unquote: bool) {
        let dialect = self.draft.dialect;
        let (tokens, is_whole) = tokenize(&statement.text, dialect);
        let sql = Cursor::new(&statement.text, &tokens, dialect);
        self.telltales.note(sql);
        if let Some(text) = statements::quoted_statement(sql).filter(|_| may_unquote) {
            for inner in Statements::new(text.as_bytes(), dialect).flatten() {
                self.apply(Statement { line: statement.line, ..inner }, false);
            }
            return;
        }
        let subject = statements::subject(sql);
        let why = match (statement.flaw, statements::apply(&mut self.draft, sql)) {
            (Some(Flaw::Unclosed), _) => {
                self.incomplete.push((None, statement.line));
                Some("a quote or comment that starts in it is never closed".to_owned())
            }
            (Some(Flaw::TooLong), _) => {
                Some(format!("it is over {MAX_STATEMENT_BYTES} bytes long"))
            }
            (_, Err(Failure::Unknown(awaited))) => {
                let (file, schema) = (self.draft.file, self.draft.current_schema.clone());
                return self.waiting.push(Waiting { statement, file, schema, awaited });
            }
            (Some(Flaw::Misencoded), _) => Some(
                "it is not UTF-8; save the file so, or add encoding=windows-1252 or the like"
                    .into(),
            ),
            _ if !is_whole && sql.is_at_any("CREATE|ALTER") && subject.is_some() => {
                Some("its brackets are not paired".to_owned())
            }
            (None, Err(Failure::Unreadable(why))) => Some(why.to_owned()),
            (None, Ok(())) => None,
        };
        for conflict in std::mem::take(&mut self.draft.conflicts) {
            self.report(statement.line, &conflict);
        }
        if let Some(why) = why {
            self.report(statement.line, &format!("cannot be read whole: {why}"));
            let table = subject.map(|name| Some(self.draft.table_name(&name)));
            self.incomplete.extend(table.map(|table| (table, statement.line)));
        }
    }

    /// Applies the statements that waited, and reports those that still cannot be.
    pub fn finish(&mut self) {
        for _ in 0..MAX_RETRIES {
            let waiting = std::mem::take(&mut self.waiting);
            let count = waiting.len();
            for Waiting { statement, file, schema, .. } in waiting {
                (self.draft.file, self.draft.current_schema) = (file, schema);
                self.apply(statement, false);
            }
            if self.waiting.len() == count {
                break;
            }
        }
        for Waiting { statement, file, awaited, .. } in std::mem::take(&mut self.waiting) {
            self.draft.file = file;
            self.report(statement.line, &format!("needs {awaited}, which no statement makes"));
        }
        if let Some(more) = self.problem_count.checked_sub(MAX_PROBLEMS).filter(|it| *it > 0) {
            self.problems.push(format!("{more} more statements have problems"));
        }
    }

    fn report(&mut self, line: usize, what: &str) {
        self.problem_count += 1;
        if self.problem_count <= MAX_PROBLEMS {
            let file = &self.file_names[self.draft.file];
            self.problems.push(format!("{file}, line {line}: this statement {what}"));
        }
    }
}
