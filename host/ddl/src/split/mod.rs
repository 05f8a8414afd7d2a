//! Splits a script into statements as the engine's own client would, in one pass.
//!
//! Rows are passed over as they stream by, so a dump of any size takes the memory of its longest
//! other statement.

mod input;
mod lexis;

use crate::Dialect;
use input::Input;
use lexis::{is_in_word, phrase_at};
use std::io::{self, Read};

/// The largest packages of real ERPs have a few megabytes.
pub const MAX_STATEMENT_BYTES: usize = 16 * 1024 * 1024;

/// The first words of statements that hold rows, or may.
const ROW_WORDS: [&str; 11] = [
    "INSERT", "REPLACE", "MERGE", "UPDATE", "DELETE", "COPY", "LOAD", "BULK", "VALUES", "CALL",
    "DO",
];
/// Exports often leave out terminators. At the start of a line, these begin a statement anyway.
const DDL_STARTS: [&str; 4] = ["CREATE", "ALTER TABLE", "ALTER TRIGGER", "COMMENT ON"];
/// Where statements run together, these begin one anywhere.
const MORE_STARTS: [&str; 13] = [
    "ALTER VIEW",
    "ALTER PROC",
    "ALTER PROCEDURE",
    "ALTER FUNCTION",
    "DROP TABLE",
    "DROP VIEW",
    "INSERT",
    "MERGE",
    "EXEC",
    "EXECUTE",
    "PRINT",
    "GRANT",
    "DECLARE",
];
/// These go on with one.
const NO_STARTS: [&str; 2] = ["MERGE JOIN", "GRANT OPTION"];
const ROUTINES: [&str; 6] = ["PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "PACKAGE", "EVENT"];
/// After one of these, no later word can be the kind of what a statement makes.
const OTHER_KINDS: [&str; 9] =
    ["TABLE", "VIEW", "INDEX", "SEQUENCE", "DOMAIN", "SCHEMA", "SYNONYM", "TYPE", "RULE"];

/// One statement that holds no rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// Without its terminator. It is empty where the statement is too long.
    pub text: String,
    /// Whether a terminator ended it, rather than the start of the next.
    pub is_terminated: bool,
    /// What is wrong with it, if anything.
    pub flaw: Option<Flaw>,
}

/// Why a statement is not as it was meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// A quote or comment is open to the end of the script.
    Unclosed,
    /// It has more than [`MAX_STATEMENT_BYTES`].
    TooLong,
    /// Some of its bytes are not UTF-8.
    Misencoded,
}

/// The statements of a script.
pub struct Statements<R> {
    input: Input<R>,
    dialect: &'static Dialect,
    terminator: Vec<u8>,
    is_at_line_start: bool,
    is_in_versioned_comment: bool,
}

/// What is known of the statement being read.
#[derive(Default)]
struct Open {
    line: usize,
    words: usize,
    is_terminated: bool,
    /// It makes or alters something, whose kind has not come yet.
    awaits_kind: bool,
    is_create: bool,
    holds_rows: bool,
    /// `COPY … FROM stdin`.
    is_followed_by_rows: bool,
    is_copy: bool,
    follows_from: bool,
    is_routine: bool,
    /// Only the end of the batch ends it.
    is_batch: bool,
    /// In `GRANT CREATE TABLE` and `CREATE OR ALTER VIEW`, the later words start nothing.
    is_in_heading: bool,
    /// How many `END`s are owed since `BEGIN ATOMIC`.
    atomic_depth: usize,
    /// PostgreSQL's `CREATE RULE` may have several statements in brackets.
    is_rule: bool,
    open_brackets: usize,
}

impl<R: Read> Statements<R> {
    /// `script` is UTF-8, but for its rows, which may be any bytes.
    pub fn new(script: R, dialect: &'static Dialect) -> Self {
        Self {
            input: Input::new(script, MAX_STATEMENT_BYTES),
            dialect,
            terminator: b";".to_vec(),
            is_at_line_start: true,
            is_in_versioned_comment: false,
        }
    }

    /// The first bytes of the script.
    pub(crate) fn heading(&mut self) -> &[u8] {
        self.input.ahead()
    }

    /// Reads to the end of a statement, and says whether its quotes and comments were closed.
    fn read(&mut self, open: &mut Open) -> bool {
        let lexis = &self.dialect.lexis;
        while let Some(&byte) = self.input.peek().first() {
            if byte.is_ascii_whitespace() {
                self.is_at_line_start |= matches!(byte, b'\n' | b'\r');
                self.input.pass(1);
                continue;
            }
            let line = self.input.line;
            if self.pass_version_mark() {
                continue;
            }
            match lexis.pass_comment(&mut self.input) {
                Some(true) => continue,
                Some(false) => {
                    open.line = if open.line == 0 { line } else { open.line };
                    return false;
                }
                None => {}
            }
            let is_open = open.line > 0;
            if is_open && self.starts_another(open) {
                return true;
            }
            let is_at_line_start = std::mem::take(&mut self.is_at_line_start);
            if self.pass_end(open, is_at_line_start) {
                if is_open {
                    open.is_terminated = true;
                    return true;
                }
                continue;
            }
            if !is_open {
                if self.pass_command() {
                    continue;
                }
                (open.line, self.input.kept) = (line, Some(Vec::new()));
            }
            match lexis.pass_quoted(&mut self.input) {
                Some(true) => {}
                Some(false) => return false,
                None if is_in_word(byte) => self.pass_word(open),
                None => {
                    open.open_brackets += usize::from(open.is_rule && byte == b'(');
                    open.open_brackets -= usize::from(open.open_brackets > 0 && byte == b')');
                    self.input.pass(1);
                }
            }
        }
        true
    }

    /// The SQL between `/*!50001` and `*/` counts.
    fn pass_version_mark(&mut self) -> bool {
        let length = match self.input.peek() {
            [b'/', b'*', b'!', rest @ ..] if self.dialect.lexis.has_mysql_comments => {
                3 + rest.iter().take_while(|it| it.is_ascii_digit()).count()
            }
            [b'*', b'/', ..] if self.is_in_versioned_comment => 2,
            _ => return false,
        };
        self.is_in_versioned_comment = length > 2;
        self.input.blank(length);
        true
    }

    fn starts_another(&mut self, open: &Open) -> bool {
        let script = &self.dialect.script;
        let has_body = open.is_routine || open.is_batch || open.open_brackets > 0;
        let is_anywhere = script.runs_statements_together;
        let ahead = self.input.peek();
        if !(self.is_at_line_start || is_anywhere)
            || !ahead[0].is_ascii_alphabetic()
            || open.is_in_heading
            || has_body && script.bodies_hold_ddl
        {
            return false;
        }
        let is_next = |phrase: &&str| phrase_at(ahead, phrase).is_some();
        DDL_STARTS.iter().any(is_next)
            || !has_body && is_next(&"INSERT INTO")
            || is_anywhere && MORE_STARTS.iter().any(is_next) && !NO_STARTS.iter().any(is_next)
    }

    /// Passes a terminator, or the line that ends a batch.
    fn pass_end(&mut self, open: &Open, is_at_line_start: bool) -> bool {
        let ahead = self.input.peek();
        let batch_end = self.dialect.script.batch_end.filter(|_| is_at_line_start);
        let ends_batch = batch_end.and_then(|word| {
            let line = ahead.split(|it| matches!(it, b'\n' | b'\r')).next()?;
            let rest = line[phrase_at(line, word)?..].trim_ascii();
            // `GO 5` repeats its batch, while `/ 5` divides.
            let is_count = word != "/" && rest.iter().all(u8::is_ascii_digit);
            (is_count || matches!(rest, [] | [b';'] | [b'-', b'-', ..])).then_some(line.len())
        });
        let is_terminator = !open.is_batch
            && open.atomic_depth + open.open_brackets == 0
            && ahead.starts_with(&self.terminator);
        let length = ends_batch.or(is_terminator.then_some(self.terminator.len()));
        length.map(|length| self.input.blank(length)).is_some()
    }

    /// Passes a command of the client's own.
    fn pass_command(&mut self) -> bool {
        let (script, ahead) = (&self.dialect.script, self.input.peek());
        if let Some(length) = script.sets_terminator.and_then(|it| phrase_at(ahead, it)) {
            let line =
                ahead[length..].split(|it| matches!(it, b'\n' | b'\r')).next().unwrap_or(&[]);
            let word = line.trim_ascii().split(u8::is_ascii_whitespace).next().unwrap_or(&[]);
            // `SET TERM ^;` ends with the old terminator, and `DELIMITER ;;` does not.
            let is_statement = script.sets_terminator != Some("DELIMITER");
            let new = word.strip_suffix(&*self.terminator).filter(|_| is_statement);
            let new = new.unwrap_or(word).to_vec();
            self.input.pass_line();
            if !new.is_empty() {
                self.terminator = new;
            }
            return true;
        }
        let is_command =
            script.line_commands.split_whitespace().any(|it| phrase_at(ahead, it).is_some());
        let may_go_on = script.has_blocks && !matches!(ahead, [b'R' | b'r' | b'P' | b'p', ..]);
        while is_command && self.pass_command_line() && may_go_on {}
        is_command
    }

    /// Passes a line, and says whether it ends with SQL*Plus's `-`, by which it goes on. Remarks
    /// and prompts are often rules of dashes, so they never do.
    fn pass_command_line(&mut self) -> bool {
        self.input.kept = Some(Vec::new());
        self.input.pass_through(b"\n");
        self.is_at_line_start = true;
        self.input.kept.take().is_some_and(|line| {
            line.trim_ascii_end().ends_with(b" -") || line.trim_ascii_end().ends_with(b"\t-")
        })
    }

    fn pass_word(&mut self, open: &mut Open) {
        let ahead = self.input.peek();
        // A terminator may follow with no space, as in `END$$`.
        let ends =
            |at: &usize| !is_in_word(ahead[*at]) || ahead[*at..].starts_with(&self.terminator);
        let length = (1..ahead.len()).find(ends).unwrap_or(ahead.len());
        open.note(&ahead[..length], self.dialect);
        if open.holds_rows {
            self.input.kept = None;
        }
        self.input.pass(length);
    }

    /// The rows of a `COPY` end with the line `\.`.
    fn pass_copied_rows(&mut self) {
        while self.input.pass_through(b"\n\\.") {
            if self.input.peek().first().is_none_or(u8::is_ascii_whitespace) {
                return;
            }
        }
    }
}

impl Open {
    fn note(&mut self, word: &[u8], dialect: &Dialect) {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        let is_any = |keywords: &[&str]| keywords.iter().any(|it| is(it));
        let script = &dialect.script;
        self.words += 1;
        if self.words == 1 {
            self.is_create = is("CREATE") || is("RECREATE");
            self.is_copy = is("COPY");
            self.awaits_kind = self.is_create || is("ALTER");
            self.is_batch = script.has_blocks && is_any(&["BEGIN", "DECLARE"]);
            self.holds_rows = self.is_batch || is_any(&ROW_WORDS);
            self.is_in_heading = is_any(&["GRANT", "REVOKE", "DENY"]);
        } else if self.holds_rows {
            self.is_followed_by_rows |= self.is_copy && self.follows_from && is("STDIN");
            self.follows_from = is("FROM");
        } else if self.awaits_kind {
            self.is_rule = is("RULE");
            self.is_routine = is_any(&ROUTINES);
            // Oracle's `ALTER TRIGGER` has no body, and SQL Server's has.
            self.is_batch =
                is_any(script.batch_bodies) && (self.is_create || script.bodies_hold_ddl);
            // The rest of a heading is a few words, such as `OR REPLACE DEFINER = x`.
            self.awaits_kind = !self.is_routine && !is_any(&OTHER_KINDS) && self.words < 12;
            self.is_in_heading = is("OR");
        } else if is("TO") || is("FROM") {
            self.is_in_heading = false;
        } else if self.is_routine && dialect.lexis.has_dollar_quotes {
            self.atomic_depth += usize::from(is("ATOMIC") || self.atomic_depth > 0 && is("CASE"));
            self.atomic_depth -= usize::from(self.atomic_depth > 0 && is("END"));
        }
    }
}

impl<R: Read> Iterator for Statements<R> {
    type Item = io::Result<Statement>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut open = Open::default();
            let is_closed = self.read(&mut open);
            let kept = self.input.kept.take();
            if let Some(error) = self.input.error.take() {
                return Some(Err(error));
            }
            if open.is_followed_by_rows {
                self.pass_copied_rows();
            }
            let (text, flaw) = match kept.map(String::from_utf8) {
                _ if open.line == 0 => return None,
                // What follows a stray quote may be rows, so only the first line is kept.
                kept if !is_closed => {
                    let text = kept.and_then(Result::ok).unwrap_or_default();
                    (text.lines().next().unwrap_or_default().to_owned(), Some(Flaw::Unclosed))
                }
                _ if open.holds_rows => continue,
                None => (String::new(), Some(Flaw::TooLong)),
                Some(Ok(text)) => (text, None),
                Some(Err(error)) => {
                    (String::from_utf8_lossy(error.as_bytes()).into(), Some(Flaw::Misencoded))
                }
            };
            let Open { line, is_terminated, .. } = open;
            let text = text.trim_end().to_owned();
            return Some(Ok(Statement { line, text, is_terminated, flaw }));
        }
    }
}
