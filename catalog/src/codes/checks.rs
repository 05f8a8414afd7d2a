//! Finds the values that a check holds a column to, as each engine spells the check back.

use crate::names::{in_word, same};
use std::iter::Peekable;
use std::str::Chars;

#[derive(PartialEq)]
enum Token {
    /// A keyword, or a name without quotes.
    Word(String),
    Name(String),
    Literal(String),
    Sign(char),
}

/// Each column that a check's clause limits to a list of values, with those values. A clause that
/// says anything else gives none.
pub fn listed_values(clause: &str, dialect: &str) -> Vec<(String, Vec<String>)> {
    let tokens = tokens(clause, dialect == "mysql");
    let has = |word| tokens.iter().any(|token| token.is(word));
    // The tokens have no parentheses, which matter only where both of these occur.
    let lists = match (has("AND"), has("OR")) {
        (true, true) => None,
        _ => tokens.split(|token| token.is("AND")).map(alternatives).collect::<Option<Vec<_>>>(),
    };
    lists.into_iter().flatten().filter(|(_, values)| !values.is_empty()).collect()
}

/// Comparisons of one column, with `OR` between them.
fn alternatives(tokens: &[Token]) -> Option<(String, Vec<String>)> {
    let mut comparisons = tokens.split(|token| token.is("OR")).map(comparison);
    let (column, mut values) = comparisons.next()??;
    for next in comparisons {
        values.extend(next.filter(|(other, _)| same(other, column))?.1);
    }
    Some((column.to_owned(), values))
}

/// `x IN …`, `x = ANY ARRAY …`, `x = …` or `x IS NULL`.
fn comparison(tokens: &[Token]) -> Option<(&str, Vec<String>)> {
    let (Token::Word(column) | Token::Name(column), rest) = tokens.split_first()? else {
        return None;
    };
    let list = match rest {
        [is, null] if is.is("IS") && null.is("NULL") => return Some((column, Vec::new())),
        [Token::Sign('='), any, array, list @ ..] if any.is("ANY") && array.is("ARRAY") => list,
        [Token::Sign('='), list @ ..] => list,
        [word, list @ ..] if word.is("IN") => list,
        _ => return None,
    };
    let value = |item: &[Token]| match item {
        [Token::Literal(value)] => Some(value.clone()),
        [Token::Sign('-'), Token::Literal(digits)] => Some(format!("-{digits}")),
        _ => None,
    };
    Some((column, list.split(|it| *it == Token::Sign(',')).map(value).collect::<Option<_>>()?))
}

impl Token {
    fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }
}

/// Without parentheses, PostgreSQL's casts, and the character sets before strings.
fn tokens(clause: &str, has_escapes: bool) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), clause.chars().peekable());
    let mut is_in_cast = false;
    while let Some(first) = rest.next() {
        let token = match first {
            _ if first.is_whitespace() => continue,
            '\'' => Token::Literal(quoted(&mut rest, '\'', has_escapes)),
            '"' | '`' => Token::Name(quoted(&mut rest, first, false)),
            // A bracket opens a name in SQLite, and an array in PostgreSQL.
            '[' if !is_in_cast && !tokens.last().is_some_and(|it| it.is("ARRAY")) => {
                Token::Name(quoted(&mut rest, ']', false))
            }
            '(' | ')' | '[' | ']' => continue,
            ':' if rest.next_if_eq(&':').is_some() => {
                is_in_cast = true;
                continue;
            }
            _ if in_word(first) => {
                let more = std::iter::from_fn(|| rest.next_if(|it| in_word(*it) || *it == '.'));
                let word = String::from_iter(std::iter::once(first).chain(more));
                match first {
                    '0'..='9' => Token::Literal(word),
                    _ if (first == '_' || word == "N") && rest.peek() == Some(&'\'') => continue,
                    _ => Token::Word(word),
                }
            }
            _ => Token::Sign(first),
        };
        // PostgreSQL prints types in lower case, and keywords in upper case.
        is_in_cast &= match &token {
            Token::Word(word) => word.chars().any(char::is_lowercase),
            other => matches!(other, Token::Name(_)),
        };
        if !is_in_cast {
            tokens.push(token);
        }
    }
    tokens
}

/// The text up to the closing quote.
fn quoted(rest: &mut Peekable<Chars<'_>>, quote: char, has_escapes: bool) -> String {
    let mut text = String::new();
    while let Some(letter) = rest.next() {
        match letter {
            _ if letter == quote && rest.next_if_eq(&quote).is_none() => break,
            '\\' if has_escapes => text.extend(rest.next()),
            _ => text.push(letter),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(clause: &str, dialect: &str) -> String {
        let lists = listed_values(clause, dialect).into_iter();
        lists.map(|(column, values)| format!("{column}: {};", values.join(" "))).collect()
    }

    #[test]
    fn a_list_is_found_in_each_spelling() {
        for (clause, dialect) in [
            ("s IN ('a', 'it''s')", "sqlite"),
            ("[s] is null or \"s\" = 'a' or (s = N'it''s')", "sqlite"),
            ("s = ANY (ARRAY['a'::bpchar, 'it''s'::bpchar])", "postgresql"),
            (
                "s::text = ANY (ARRAY['a'::character varying, 'it''s'::character varying]::text[])",
                "postgresql",
            ),
            (r"`s` in (_utf8mb4'a',_utf8mb4'it\'s')", "mysql"),
        ] {
            assert_eq!(listed(clause, dialect), "s: a it's;", "{clause}");
        }
        assert_eq!(listed("n = ANY (ARRAY['-1'::integer, 2])", "postgresql"), "n: -1 2;");
        assert_eq!(listed("`n` in (-(1),2.5) and m in (3)", "mysql"), "n: -1 2.5;m: 3;");
    }

    #[test]
    fn a_clause_that_allows_other_values_lists_none() {
        for clause in [
            "s NOT IN ('a')",
            "NOT (s IN ('a') AND t IN ('b'))",
            "upper(s) IN ('A')",
            "s IN ('a') OR t IN ('b')",
            "s IN ('a') OR s > 'x'",
            "s = 'a' AND t = 'b' OR s = 'c'",
            "s IN ('a', t)",
            "s >= 1",
            "s = 1 + 2",
            "s IS NULL",
            "",
        ] {
            assert_eq!(listed(clause, "sqlite"), "", "{clause}");
        }
    }
}
