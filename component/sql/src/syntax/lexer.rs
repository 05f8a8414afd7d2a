//! Cuts a text into words and signs, as the engine does. It never fails: what the engine would
//! refuse becomes a lexeme that no rule takes.

use super::lengths::*;
use crate::dialect::{Comments, Dialect, Engine, LetterAfterNumber, Lexis};
use sqlparser::tokenizer::{Location, Span};
use std::collections::HashSet;

const SIGNS: &[&str] =
    &["<=>", "->>", "<=", ">=", "<>", "!=", "==", "||", "&&", "<<", ">>", "->", "::", ":=", "=>"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word that is a name only in quotes.
    Reserved,
    QuotedName,
    /// A name in backticks, on an engine that has none.
    Backticked,
    Text,
    Number,
    Parameter,
    Sign,
    /// One of PostgreSQL's other operators.
    Operator,
    /// A quote or a comment with no end.
    Unclosed,
    /// A name with Unicode escapes.
    Undecoded,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl Lexeme<'_> {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Reserved)
    }

    pub fn is_sign(&self, sign: &str) -> bool {
        self.kind == Kind::Sign && self.text == sign
    }

    /// Whether it is one of some bare words.
    pub fn is(&self, words: &str) -> bool {
        self.is_word() && crate::dialect::listed(words, self.text)
    }
}

pub struct Lexer<'a> {
    sql: &'a str,
    at: usize,
    location: Location,
    dialect: &'a Dialect,
    lexis: &'a Lexis,
    reserved: HashSet<&'static str>,
    /// Inside `/*! … */`.
    runs_comment: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(sql: &'a str, dialect: &'a Dialect) -> Self {
        Self {
            sql: sql.trim_start_matches('\u{feff}'),
            at: 0,
            location: Location::new(1, 1),
            dialect,
            lexis: &dialect.syntax.lexis,
            reserved: dialect.syntax.reserved(dialect.spelling.reserved).collect(),
            runs_comment: false,
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let text = &self.sql[self.at..self.at + length];
        self.at += length;
        for letter in text.chars() {
            let Location { line, column } = self.location;
            let (line, column) = if letter == '\n' { (line + 1, 1) } else { (line, column + 1) };
            self.location = Location::new(line, column);
        }
        text
    }

    /// The length of the space or comment that `rest` starts with.
    fn gap(&mut self, rest: &str) -> Option<usize> {
        let comments = self.lexis.comments;
        let is_mysql = comments == Comments::MySql;
        let has_dashes = rest.strip_prefix("--").is_some_and(|after| {
            !is_mysql || after.bytes().next().is_none_or(|it| it.is_ascii_control() || it == b' ')
        });
        if rest.starts_with([' ', '\t', '\n', '\r', '\x0b', '\x0c']) {
            Some(1)
        } else if has_dashes || (is_mysql && rest.starts_with('#')) {
            Some(run(rest, |it| it != '\n' && (it != '\r' || comments != Comments::Nested)))
        } else if self.runs_comment && rest.starts_with("*/") {
            self.runs_comment = false;
            Some(2)
        } else if let Some(length) = self.running_comment(rest).filter(|_| is_mysql) {
            self.runs_comment = true;
            Some(length)
        } else if rest.starts_with("/*") {
            let end = comment(
                rest,
                comments == Comments::Nested || (is_mysql && rest.starts_with("/*!")),
            );
            end.or((comments == Comments::MayStayOpen).then_some(rest.len()))
        } else {
            None
        }
    }

    /// The length of a `/*!80000` that this server is new enough to run.
    fn running_comment(&self, rest: &str) -> Option<usize> {
        let syntax = &self.dialect.syntax;
        let is_mariadb = syntax.engine == Engine::MariaDb;
        let own = rest.strip_prefix("/*M!").filter(|_| is_mariadb);
        let after = own.or(rest.strip_prefix("/*!"))?;
        let digits = Some(run(after, |it| it.is_ascii_digit())).filter(|it| *it >= 5).unwrap_or(0);
        let needed = after[..digits].parse().unwrap_or(0);
        let version = syntax.version.iter().fold(0, |sum, it| sum * 100 + u64::from(*it));
        let is_skipped = is_mariadb && own.is_none() && (50_700..100_000).contains(&needed);
        (needed <= version && !is_skipped).then_some(rest.len() - after.len() + digits)
    }

    /// The kind and length of the lexeme that `rest` starts with.
    fn measure(&self, rest: &str, first: char) -> (Kind, usize) {
        let lexis = self.lexis;
        let closed = |kind, length: Option<usize>| {
            length.map_or((Kind::Unclosed, rest.len()), |length| (kind, length))
        };
        let after = &rest[first.len_utf8()..];
        match first {
            '[' if lexis.name_quotes.contains('[') => {
                // SQL Server doubles a `]` inside a name. No valid SQL of SQLite has `]]`.
                let mut ends = rest.match_indices(']').map(|(at, _)| at + 1);
                let end = loop {
                    match ends.next() {
                        Some(end) if rest[end..].starts_with(']') => _ = ends.next(),
                        end => break end,
                    }
                };
                closed(Kind::QuotedName, end)
            }
            _ if lexis.name_quotes.contains(first) => closed(Kind::QuotedName, quoted(rest, false)),
            '`' => quoted(rest, false).map_or((Kind::Sign, 1), |it| (Kind::Backticked, it)),
            '\'' | '"' => closed(Kind::Text, self.text(rest, lexis.backslash_escapes)),
            '/' if after.starts_with('*') => closed(Kind::Sign, None),
            '$' if lexis.has_dollar_quotes && dollar_tag(rest).is_some() => {
                let tag = dollar_tag(rest).unwrap_or_default();
                closed(Kind::Text, rest[tag.len()..].find(tag).map(|at| at + 2 * tag.len()))
            }
            '@' if self.names_start_anyhow() => {
                let name = run(rest, |it| is_name_part(it) || matches!(it, '@' | '.'));
                let is_quoted =
                    rest[name..].starts_with(['\'', '"', '`']) && rest[..name].ends_with('@');
                let quoted = if is_quoted { quoted(&rest[name..], false) } else { Some(0) };
                closed(Kind::Parameter, quoted.map(|length| name + length))
            }
            _ if lexis.parameter_marks.contains(first) && after.starts_with(is_name_part) => {
                (Kind::Parameter, 1 + run(after, is_name_part))
            }
            '0'..='9' | '.' if number(rest) > 0 && !self.is_in_qualified_name(rest) => {
                self.numeric(rest)
            }
            _ if is_name_part(first) && (first != '$' || self.names_start_anyhow()) => {
                self.prefixed(rest).unwrap_or_else(|| self.word(rest))
            }
            _ if lexis.has_custom_operators && is_operator_part(first) => {
                let sign = &rest[..operator(rest)];
                (
                    if PLAIN_OPERATORS.contains(&sign) { Kind::Sign } else { Kind::Operator },
                    sign.len(),
                )
            }
            '?' => (Kind::Parameter, 1),
            _ => (
                Kind::Sign,
                SIGNS.iter().find(|it| rest.starts_with(**it)).map_or(1, |it| it.len()),
            ),
        }
    }

    fn names_start_anyhow(&self) -> bool {
        self.lexis.letter_after_number == LetterAfterNumber::Name
    }

    /// To MySQL, what touches the dot of `t.1a` or `order.id` is a name, whatever it looks like.
    fn is_in_qualified_name(&self, rest: &str) -> bool {
        let before = &self.sql[..self.at];
        let before = if rest.starts_with('.') { Some(before) } else { before.strip_suffix('.') };
        self.names_start_anyhow()
            && before.is_some_and(|it| it.ends_with(|last| is_name_part(last) || last == '`'))
    }

    fn word(&self, rest: &str) -> (Kind, usize) {
        let is_part = |it| is_name_part(it) || it == '#' && self.lexis.has_hashes_in_names;
        let (word, after) = rest.split_at(run(rest, is_part));
        let qualifies = after.strip_prefix('.').is_some_and(|it| it.starts_with(is_name_part));
        let is_name = self.is_in_qualified_name(rest) || (qualifies && self.names_start_anyhow());
        let needs_quotes = self.reserved.contains(word.to_ascii_uppercase().as_str())
            || (self.lexis.has_plain_names_only && !word.is_ascii());
        (if needs_quotes && !is_name { Kind::Reserved } else { Kind::Word }, word.len())
    }

    fn numeric(&self, rest: &str) -> (Kind, usize) {
        let is_foreign = radix(rest).is_some_and(|it| !self.lexis.radixes.contains(&it));
        let (length, word) = (if is_foreign { 1 } else { number(rest) }, run(rest, is_name_part));
        let is_whole = !rest[length..].starts_with(is_name_part);
        match self.lexis.letter_after_number {
            LetterAfterNumber::Name if word > length || rest[..word].contains('_') => {
                (Kind::Word, word)
            }
            LetterAfterNumber::Refused if !is_whole => {
                (Kind::Sign, length + run(&rest[length..], is_name_part))
            }
            _ => (Kind::Number, length),
        }
    }

    /// `E'…'`, `U&'…'`, Firebird's `q'{…}'` and their like.
    fn prefixed(&self, rest: &str) -> Option<(Kind, usize)> {
        let prefix = rest.chars().next()?.to_ascii_uppercase();
        let body = rest.get(1..).filter(|_| self.lexis.text_prefixes.contains(prefix))?;
        let body = if prefix == 'U' { body.strip_prefix('&')? } else { body };
        let (kind, length) = match (prefix, body.chars().next()?) {
            ('U', '"') => (Kind::Undecoded, quoted(body, false)),
            ('Q', '\'') => (Kind::Text, delimited(body)),
            (_, '\'') => {
                (Kind::Text, self.text(body, prefix == 'E' || self.lexis.backslash_escapes))
            }
            _ => return None,
        };
        Some(length.map_or((Kind::Unclosed, rest.len()), |it| (kind, rest.len() - body.len() + it)))
    }

    fn text(&self, rest: &str, has_escapes: bool) -> Option<usize> {
        let mut length = quoted(rest, has_escapes)?;
        loop {
            let (gap, next) = rest[length..].split_at(spaces_and_line_comments(&rest[length..]));
            if !(self.lexis.continues_texts && gap.contains('\n') && next.starts_with('\'')) {
                return Some(length);
            }
            length += gap.len() + quoted(next, has_escapes)?;
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    fn next(&mut self) -> Option<Lexeme<'a>> {
        while let Some(length) = self.gap(&self.sql[self.at..]) {
            self.take(length);
        }
        let (rest, start) = (&self.sql[self.at..], self.location);
        let (kind, length) = self.measure(rest, rest.chars().next()?);
        let (kind, text) = match self.take(length) {
            "||" if self.lexis.pipes_mean_or => (Kind::Reserved, "OR"),
            text => (kind, text),
        };
        Some(Lexeme { kind, text, span: Span::new(start, self.location) })
    }
}
