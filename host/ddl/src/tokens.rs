//! A statement's tokens, and a cursor that reads them.
//!
//! The tokens are sqlparser's. Its grammar is not used, since it refuses a statement at the first
//! storage clause that it does not know, and it does not keep a type or a default as it is written.

use crate::Dialect;
use sqlparser::tokenizer::{Location, Token as Lexeme, Tokenizer};
use std::ops::Range;

/// What was expected, as the rest of "cannot be read: …". It never quotes the script.
pub type Result<T, E = &'static str> = std::result::Result<T, E>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    QuotedName,
    Literal,
    Symbol,
}

pub struct Token {
    pub kind: Kind,
    /// Without its quotes and escapes.
    pub value: String,
    span: Range<usize>,
    /// For `(`, how many tokens its group has with both brackets. Otherwise 1.
    width: usize,
}

/// The tokens up to the first that is malformed, and whether they are all there and all brackets
/// are paired.
pub fn tokenize(sql: &str, dialect: &Dialect) -> (Vec<Token>, bool) {
    let mut lexemes = Vec::new();
    let mut is_whole = Tokenizer::new(dialect.tokenizer, sql)
        .tokenize_with_location_into_buf(&mut lexemes)
        .is_ok();
    let (mut letters, mut here) = (sql.chars(), Location::new(1, 1));
    let mut offset_of = |wanted: Location| {
        while here < wanted {
            match letters.next() {
                Some('\n') => here = Location::new(here.line + 1, 1),
                Some(_) => here.column += 1,
                None => break,
            }
        }
        sql.len() - letters.as_str().len()
    };
    let (mut tokens, mut open): (Vec<Token>, Vec<usize>) = (Vec::new(), Vec::new());
    for lexeme in lexemes {
        let span = offset_of(lexeme.span.start)..offset_of(lexeme.span.end);
        let (kind, value) = match lexeme.token {
            Lexeme::Whitespace(_) => continue,
            Lexeme::Word(word) if word.quote_style.is_some() => (Kind::QuotedName, word.value),
            Lexeme::Word(word) => (Kind::Word, word.value),
            Lexeme::DoubleQuotedString(text) => (Kind::QuotedName, text),
            Lexeme::DollarQuotedString(text) => (Kind::Literal, text.value),
            Lexeme::QuoteDelimitedStringLiteral(text) => (Kind::Literal, text.value),
            Lexeme::SingleQuotedString(text)
            | Lexeme::NationalStringLiteral(text)
            | Lexeme::EscapedStringLiteral(text)
            | Lexeme::UnicodeStringLiteral(text) => (Kind::Literal, text),
            Lexeme::LParen => {
                open.push(tokens.len());
                (Kind::Symbol, "(".to_owned())
            }
            Lexeme::RParen => {
                match open.pop() {
                    Some(at) => tokens[at].width = tokens.len() + 1 - at,
                    None => is_whole = false,
                }
                (Kind::Symbol, ")".to_owned())
            }
            _ => (Kind::Symbol, sql[span.clone()].to_owned()),
        };
        tokens.push(Token { kind, value, span, width: 1 });
    }
    // As if each were closed at the end, so that what comes before the mistake can be read.
    while let Some(at) = open.pop() {
        let span = sql.len()..sql.len();
        tokens.push(Token { kind: Kind::Symbol, value: ")".to_owned(), span, width: 1 });
        (tokens[at].width, is_whole) = (tokens.len() - at, false);
    }
    (tokens, is_whole)
}

impl Token {
    /// Whether it is this keyword, in any case, or this symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.value.eq_ignore_ascii_case(text)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::QuotedName)
    }
}

/// A name that may have its schema before it.
#[derive(Clone, Default)]
pub struct Name {
    pub schema: Option<String>,
    pub bare: String,
}

impl Name {
    /// Of the last two parts. What comes before those is a database or a server.
    pub fn of(mut parts: Vec<String>) -> Self {
        let bare = parts.pop().unwrap_or_default();
        Self { bare, schema: parts.pop() }
    }
}

/// The tokens that are left of a statement, or of a part of one. A bracketed group is one step.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    sql: &'a str,
    pub tokens: &'a [Token],
    pub dialect: &'static Dialect,
}

impl<'a> Cursor<'a> {
    pub fn new(sql: &'a str, tokens: &'a [Token], dialect: &'static Dialect) -> Self {
        Self { sql, tokens, dialect }
    }

    /// Other tokens of the same statement.
    pub fn with(self, tokens: &'a [Token]) -> Self {
        Self { tokens, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.tokens.first()
    }

    /// Whether these keywords or symbols come next, with spaces between them.
    pub fn is_at(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(at, it)| self.tokens.get(at).is_some_and(|t| t.is(it)))
    }

    /// `phrases` has a `|` between them.
    pub fn is_at_any(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.is_at(phrase))
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        let is_there = self.is_at(phrase);
        if is_there {
            self.tokens = &self.tokens[phrase.split(' ').count()..];
        }
        is_there
    }

    /// Takes the first of `phrases` that comes next, and gives it.
    pub fn eat_any<'p>(&mut self, phrases: &'p str) -> Option<&'p str> {
        phrases.split('|').find(|phrase| self.eat(phrase))
    }

    /// Takes one token, or one group.
    pub fn step(&mut self) -> Self {
        let width = self.peek().map_or(0, |token| token.width.min(self.tokens.len()));
        let taken;
        (taken, self.tokens) = self.tokens.split_at(width);
        Self { tokens: taken, ..*self }
    }

    /// Takes all before the first of `phrases` that is outside brackets.
    pub fn until(&mut self, phrases: &str) -> Self {
        let start = *self;
        while !self.is_empty() && !self.is_at_any(phrases) {
            self.step();
        }
        start.before(self)
    }

    /// What lies between here and a later place.
    pub fn before(&self, later: &Self) -> Self {
        Self { tokens: &self.tokens[..self.tokens.len() - later.tokens.len()], ..*self }
    }

    /// What follows the first of `phrases` that is outside brackets.
    pub fn after(mut self, phrases: &str) -> Option<Self> {
        self.until(phrases);
        self.eat_any(phrases).map(|_| self)
    }

    pub fn has(self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    /// Takes a group, and gives what is between its brackets.
    pub fn group(&mut self) -> Option<Self> {
        let tokens = self.is_at("(").then(|| self.step().tokens)?;
        Some(Self { tokens: tokens.get(1..tokens.len() - 1)?, ..*self })
    }

    /// Without the brackets that stand around the whole.
    pub fn unwrapped(mut self) -> Self {
        loop {
            let mut rest = self;
            match rest.group() {
                Some(inner) if rest.is_empty() => self = inner,
                _ => return self,
            }
        }
    }

    /// The parts between separators, but for empty ones.
    pub fn split(mut self, separator: &'static str) -> impl Iterator<Item = Self> {
        let parts = std::iter::from_fn(move || {
            let part = (!self.is_empty()).then(|| self.until(separator));
            self.eat(separator);
            part
        });
        parts.filter(|part| !part.is_empty())
    }

    /// As it is written.
    pub fn text(&self) -> &'a str {
        let ends = self.tokens.first().zip(self.tokens.last());
        ends.map_or("", |(first, last)| &self.sql[first.span.start..last.span.end])
    }

    /// One name, as the engine stores it.
    pub fn identifier(&mut self) -> Result<String> {
        let token = self.peek().filter(|token| token.is_name()).ok_or("a name is missing")?;
        self.step();
        Ok(match token.kind {
            Kind::Word => (self.dialect.fold)(&token.value),
            _ => token.value.clone(),
        })
    }

    /// Names with dots between them.
    pub fn path(&mut self) -> Result<Vec<String>> {
        let mut parts = vec![self.identifier()?];
        while self.eat(".") {
            // `database..table` is in the default schema.
            if self.eat(".") {
                parts.clear();
            }
            parts.push(self.identifier()?);
        }
        Ok(parts)
    }

    pub fn name(&mut self) -> Result<Name> {
        self.path().map(Name::of)
    }

    /// The first name of each item in a group, as in `(a ASC, b(10))`.
    pub fn column_list(&mut self) -> Result<Vec<String>> {
        let group = self.group().ok_or("a list of columns is missing")?;
        group.split(",").map(|mut item| item.identifier()).collect()
    }

    pub fn literal(&mut self) -> Option<String> {
        let token = self.peek().filter(|token| token.kind == Kind::Literal)?;
        self.step();
        Some(token.value.clone())
    }
}
