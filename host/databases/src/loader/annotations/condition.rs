//! Checks the SQL of a standing filter or of a reference's `when`, and finds the columns in it.

use sqlparser::dialect::{Dialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

const MAX_BYTES: usize = 2_000;

/// The words that are no column's name, wherever they stand.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "AND", "AS", "BETWEEN", "CASE", "COLLATE", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP",
    "DISTINCT", "ELSE", "END", "ESCAPE", "FALSE", "FROM", "GLOB", "ILIKE", "IN", "INTERVAL", "IS",
    "LIKE", "LOCALTIMESTAMP", "NOT", "NULL", "OR", "REGEXP", "SIMILAR", "THEN", "TO", "TRUE",
    "WHEN",
];

/// A condition that has not met its table yet.
pub struct Condition(Vec<Part>);

enum Part {
    Sql(String),
    Column(String),
}

impl Condition {
    /// The error follows the words "the condition".
    pub fn parse(text: &str, dialect: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("is over {MAX_BYTES} bytes; shorten it"));
        }
        // SQLite reads the quotes of every other engine, but has no arrays.
        let dialect: &dyn Dialect =
            if dialect == "postgresql" { &PostgreSqlDialect {} } else { &SQLiteDialect {} };
        let tokens = spaced_tokens(text, dialect)?;
        if tokens.iter().any(|(_, token)| is_word(token, "SELECT")) {
            return Err("has a subquery; use only its own table's columns".into());
        }
        let mut parser =
            Parser::new(dialect).with_tokens(tokens.iter().map(|it| it.1.clone()).collect());
        if parser.parse_expr().is_err() || parser.peek_token().token != Token::EOF {
            return Err(NOT_SQL.into());
        }
        let mut parts = Vec::new();
        for (at, (is_spaced, token)) in tokens.iter().enumerate() {
            let before = at.checked_sub(1).map_or(&Token::EOF, |at| &tokens[at].1);
            let after = tokens.get(at + 1).map_or(&Token::EOF, |it| &it.1);
            // `OR` has spaces around it, so that it can be found without a parser.
            if at > 0 && (*is_spaced || is_word(token, "OR") || is_word(before, "OR")) {
                parts.push(Part::Sql(" ".into()));
            }
            parts.push(part(before, token, after)?);
        }
        match parts.iter().any(|part| matches!(part, Part::Column(_))) {
            true => Ok(Self(parts)),
            false => Err("names no column; write it as it would follow WHERE".into()),
        }
    }

    /// The form that [`ivd_catalog::condition`] reads, with each column as `spelling` gives it.
    /// The error is a name that it does not know.
    pub fn bind<'a>(&self, spelling: impl Fn(&str) -> Option<&'a str>) -> Result<String, String> {
        let text = |part: &Part| match part {
            Part::Sql(sql) => Ok(sql.clone()),
            Part::Column(name) => match spelling(name) {
                Some(name) => Ok(format!("\"{}\"", name.replace('"', "\"\""))),
                None => Err(name.clone()),
            },
        };
        self.0.iter().map(text).collect()
    }
}

const NOT_SQL: &str = "is not SQL; write it as it would follow WHERE, such as kind = 'R'";

/// Each token, with whether a space or a comment stands before it. A leading `WHERE` is dropped.
fn spaced_tokens(text: &str, dialect: &dyn Dialect) -> Result<Vec<(bool, Token)>, String> {
    // Text that is pasted from a page has no-break spaces. Every second piece is inside a string.
    let plain = |(at, piece): (usize, &str)| {
        piece.replace('\u{A0}', if at % 2 == 0 { " " } else { "\u{A0}" })
    };
    let text = text.split('\'').enumerate().map(plain).collect::<Vec<_>>().join("'");
    let all = Tokenizer::new(dialect, &text).tokenize().map_err(|_| NOT_SQL)?;
    let before = std::iter::once(&Token::Whitespace(Whitespace::Space)).chain(&all);
    let is_space = |token: &Token| matches!(token, Token::Whitespace(_));
    let spaced = before.zip(&all).map(|(before, token)| (is_space(before), token.clone()));
    let spaced = spaced.filter(|(_, token)| !is_space(token));
    Ok(spaced.skip_while(|(_, token)| is_word(token, "WHERE")).collect())
}

fn part(before: &Token, token: &Token, after: &Token) -> Result<Part, String> {
    let string = |text: &str| format!("'{}'", text.replace('\'', "''"));
    let is_literal =
        |token: &Token| matches!(token, Token::SingleQuotedString(_) | Token::Number(..));
    Ok(Part::Sql(match token {
        Token::Word(word) if *after == Token::Period => {
            return Err(format!("has {}. before a name; write the column alone", word.value));
        }
        Token::Word(word) if word.quote_style.is_some() => {
            return Ok(Part::Column(word.value.clone()));
        }
        Token::Word(word) if KEYWORDS.iter().any(|it| is_word(token, it)) => {
            word.value.to_uppercase()
        }
        Token::Word(word) => {
            // `lower(…)`, `ARRAY[…]`, `DATE '…'`, `YEAR FROM …`, `INTERVAL 1 DAY`, `… AS CHAR`
            let is_syntax = matches!(after, Token::LParen | Token::LBracket)
                || is_literal(after)
                || is_word(after, "FROM")
                || is_literal(before)
                || *before == Token::DoubleColon
                || ["AS", "COLLATE"].iter().any(|it| is_word(before, it));
            if !is_syntax {
                return Ok(Part::Column(word.value.clone()));
            }
            word.value.clone()
        }
        Token::SingleQuotedString(text) => string(text),
        Token::NationalStringLiteral(text) => format!("N{}", string(text)),
        Token::Placeholder(_) | Token::Colon => {
            return Err("has a parameter; write its value".into());
        }
        other if other.to_string().contains(['\'', '"']) => {
            return Err("has a special kind of string; write text in plain 'single quotes'".into());
        }
        other => other.to_string(),
    }))
}

fn is_word(token: &Token, keyword: &str) -> bool {
    matches!(token, Token::Word(it) if it.quote_style.is_none() && it.value.eq_ignore_ascii_case(keyword))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(text: &str) -> Result<String, String> {
        let spelling =
            |name: &str| ["Kind", "day"].into_iter().find(|it| it.eq_ignore_ascii_case(name));
        Condition::parse(text, "sqlite")?.bind(spelling)
    }

    #[test]
    fn columns_are_told_from_keywords_functions_and_text() {
        for (text, expected) in [
            ("kind\u{A0}= 'a\u{A0}b'", "\"Kind\" = 'a\u{A0}b'"),
            ("where KIND=0 -- live", r#""Kind"=0"#),
            (
                "[kind] in ('it''s', 'kind')or `day` is not null",
                r#""Kind" IN ('it''s', 'kind') OR "day" IS NOT NULL"#,
            ),
            (
                "coalesce(kind, 0) <> 1 and day > DATE '2020-01-01'",
                r#"coalesce("Kind", 0) <> 1 AND "day" > DATE '2020-01-01'"#,
            ),
            (
                "extract(day from day) = cast(kind as int)",
                r#"extract(day FROM "day") = cast("Kind" AS int)"#,
            ),
        ] {
            assert_eq!(bound(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn what_is_no_condition_on_one_table_is_refused() {
        for (text, why) in [
            ("kind =", "is not SQL"),
            ("only live rows", "is not SQL"),
            ("kind = 1; DROP TABLE t", "is not SQL"),
            ("kind = 1) OR (1 = 1", "is not SQL"),
            ("kind = 'open", "is not SQL"),
            ("kind IN (SELECT id FROM other)", "subquery"),
            ("other.kind = 1", "write the column alone"),
            ("kind = ?", "parameter"),
            ("1 = 1", "names no column"),
            ("kind = R", "R"),
        ] {
            assert!(bound(text).is_err_and(|it| it.contains(why)), "{text}");
        }
    }
}
