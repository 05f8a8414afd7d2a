//! What SQLite's pragmas leave out, read from the `CREATE` statements that it keeps.
//!
//! SQLite has accepted these already, so it is enough to find tokens and nesting. SQL parsers
//! would print expressions anew, and refuse parts of SQLite's grammar.

use ivd_catalog::model::{FOREIGN_KEY, PRIMARY_KEY, UNIQUE};

/// A word, a literal, a sign, or everything from a parenthesis to its match.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Token<'a> {
    fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// What stands between its parentheses.
    fn inside(&self) -> Option<&'a str> {
        self.text.strip_prefix('(')?.strip_suffix(')')
    }

    fn unquoted(&self) -> String {
        let inner = self.text.get(1..self.text.len().saturating_sub(1)).unwrap_or_default();
        match self.text.get(..1) {
            Some("[") => inner.to_owned(),
            Some(quote @ ("\"" | "'" | "`")) => inner.replace(&quote.repeat(2), quote),
            _ => self.text.to_owned(),
        }
    }
}

/// The length of the first lexeme, and whether it is blank or a comment.
fn lexeme(rest: &[u8]) -> (usize, bool) {
    let through = |end: &[u8], from: usize| {
        let found = rest[from..].windows(end.len()).position(|window| window == end);
        found.map_or(rest.len(), |at| from + at + end.len())
    };
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    match rest {
        [b'-', b'-', ..] => (through(b"\n", 2), true),
        [b'/', b'*', ..] => (through(b"*/", 2), true),
        [b'[', ..] => (through(b"]", 1), false),
        [quote @ (b'\'' | b'"' | b'`'), ..] => {
            let mut end = through(&[*quote], 1);
            while rest.get(end) == Some(quote) {
                end = through(&[*quote], end + 1);
            }
            (end, false)
        }
        [first, ..] if in_word(first) => (rest.iter().take_while(|it| in_word(it)).count(), false),
        _ => (1, rest.first().is_some_and(u8::is_ascii_whitespace)),
    }
}

/// The outermost tokens.
fn tokens(sql: &str) -> Vec<Token<'_>> {
    let (mut found, mut at, mut start, mut depth) = (Vec::new(), 0, 0, 0_usize);
    while at < sql.len() {
        let (length, is_blank) = lexeme(&sql.as_bytes()[at..]);
        if depth == 0 {
            start = at;
        }
        match sql.as_bytes()[at] {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += length;
        if depth == 0 && !is_blank {
            found.push(Token { text: &sql[start..at], start });
        }
    }
    found
}

/// From the first of some tokens to the last, without the comments around them.
fn span(sql: &str, tokens: &[Token<'_>]) -> String {
    let ends = tokens.first().zip(tokens.last());
    ends.map(|(first, last)| sql[first.start..last.end()].to_owned()).unwrap_or_default()
}

fn trimmed(sql: &str) -> String {
    span(sql, &tokens(sql))
}

fn list<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    tokens.split(|token| token.text == ",").filter(|item| !item.is_empty())
}

fn after(sql: &str, word: &str) -> Option<String> {
    let tokens = tokens(sql);
    Some(span(sql, &tokens[tokens.iter().position(|token| token.is(word))? + 1..]))
}

#[derive(Default)]
pub struct TableDdl {
    /// Each with its name, which may be empty.
    pub checks: Vec<(String, String)>,
    /// In declared order.
    pub keys: Vec<KeyDdl>,
    /// Columns and their expressions.
    pub generated: Vec<(String, String)>,
    pub autoincrement: bool,
}

pub struct KeyDdl {
    /// It may be empty.
    pub name: String,
    pub kind: &'static str,
    pub columns: Vec<String>,
}

pub fn table(sql: &str) -> TableDdl {
    let mut ddl = TableDdl::default();
    let body = tokens(tokens(sql).iter().find_map(Token::inside).unwrap_or_default());
    for item in list(&body) {
        let openers = ["CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"];
        match item {
            [first, rest @ ..] if !openers.iter().any(|word| first.is(word)) => {
                ddl.read_clauses(rest, Some(first.unquoted()));
            }
            _ => ddl.read_clauses(item, None),
        }
    }
    ddl
}

impl TableDdl {
    /// Reads the constraints of one column, or a run of the table's.
    fn read_clauses(&mut self, clauses: &[Token<'_>], column: Option<String>) {
        for (at, token) in clauses.iter().enumerate() {
            let name = match clauses[..at] {
                [.., keyword, name] if keyword.is("CONSTRAINT") => name.unquoted(),
                _ => String::new(),
            };
            let group = || clauses[at..].iter().find_map(Token::inside).unwrap_or_default();
            let kind = match token.text.to_ascii_uppercase().as_str() {
                "PRIMARY" => PRIMARY_KEY,
                "UNIQUE" => UNIQUE,
                "FOREIGN" => FOREIGN_KEY,
                "REFERENCES" if column.is_some() => FOREIGN_KEY,
                word => {
                    match (word, &column) {
                        ("CHECK", _) => self.checks.push((name, trimmed(group()))),
                        ("AS", Some(column)) => {
                            self.generated.push((column.clone(), trimmed(group())))
                        }
                        ("AUTOINCREMENT", _) => self.autoincrement = true,
                        _ => {}
                    }
                    continue;
                }
            };
            let listed = tokens(group());
            self.autoincrement |= listed.iter().any(|token| token.is("AUTOINCREMENT"));
            let columns = match &column {
                Some(column) => vec![column.clone()],
                None => list(&listed).map(|item| item[0].unquoted()).collect(),
            };
            self.keys.push(KeyDdl { name, kind, columns });
        }
    }
}

/// The terms of an index as written, and its condition.
pub fn index(sql: &str) -> (Vec<String>, Option<String>) {
    let body = tokens(sql).iter().find_map(Token::inside).unwrap_or_default();
    (list(&tokens(body)).map(|term| span(body, term)).collect(), after(sql, "WHERE"))
}

pub fn view_query(sql: &str) -> Option<String> {
    after(sql, "AS")
}

/// Such as `AFTER UPDATE`.
pub fn trigger_timing(sql: &str) -> String {
    let tokens = tokens(sql);
    let events = ["INSERT", "UPDATE", "DELETE"];
    let event = tokens.iter().position(|token| events.iter().any(|event| token.is(event)));
    let Some(event) = event else { return String::new() };
    // Past `CREATE TRIGGER name`, since a trigger may be called `after`.
    let timing = match tokens.get(3..event).and_then(<[_]>::last) {
        Some(word) if word.is("AFTER") => "AFTER",
        Some(word) if word.is("OF") => "INSTEAD OF",
        _ => "BEFORE",
    };
    format!("{timing} {}", tokens[event].text.to_ascii_uppercase())
}
