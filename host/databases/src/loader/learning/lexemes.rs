//! A script as words and signs, each with its place in the text.

use sqlparser::dialect::{
    Dialect, GenericDialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect,
};
use sqlparser::tokenizer::{Location, Token, Tokenizer, TokenizerError};

pub struct Lexeme<'a> {
    pub token: Token,
    pub text: &'a str,
    /// The spaces and comments before it.
    pub gap: &'a str,
    /// In bytes.
    pub start: usize,
    pub line: u64,
}

impl Lexeme<'_> {
    /// Whether it is one of some bare words or signs, which have spaces between them.
    pub fn is(&self, choices: &str) -> bool {
        choices.split(' ').any(|choice| choice.eq_ignore_ascii_case(self.text))
    }

    /// A word or a quoted name, without its quotes.
    pub fn name(&self) -> Option<&str> {
        if let Token::Word(word) = &self.token { Some(&word.value) } else { None }
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// With an error, they go as far as the text could be read.
pub fn split<'a>(text: &'a str, engine: &str) -> (Vec<Lexeme<'a>>, Option<TokenizerError>) {
    let dialect: &dyn Dialect = match engine {
        "postgresql" => &PostgreSqlDialect {},
        "mysql" | "mariadb" => &MySqlDialect {},
        "sqlite" => &SQLiteDialect {},
        "mssql" => &MsSqlDialect {},
        _ => &GenericDialect {},
    };
    let mut tokens = Vec::new();
    let error = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut tokens).err();

    // The tokenizer counts lines and characters, and a slice needs bytes.
    let (mut offset, mut place) = (0, Location::new(1, 1));
    let mut advance_to = |wanted: Location| {
        while let Some(letter) = text[offset..].chars().next().filter(|_| place < wanted) {
            offset += letter.len_utf8();
            let Location { line, column } = place;
            place = if letter == '\n' {
                Location::new(line + 1, 1)
            } else {
                Location::new(line, column + 1)
            };
        }
        offset
    };
    let (mut lexemes, mut last_end) = (Vec::new(), 0);
    for it in tokens.into_iter().filter(|it| !matches!(it.token, Token::Whitespace(_))) {
        let (start, end) = (advance_to(it.span.start), advance_to(it.span.end));
        let (gap, line) = (&text[last_end..start], it.span.start.line);
        lexemes.push(Lexeme { token: it.token, text: &text[start..end], gap, start, line });
        last_end = end;
    }
    (lexemes, error)
}
