//! Firebird's SQL, for a parser that has no dialect for it. Its own syntax is rewritten into
//! standard syntax with the same tables and columns, and the tokens keep their places.

use super::{ends_operand, is};
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, TokenWithSpan};

const UNITS: &str = "YEAR QUARTER MONTH WEEK DAY WEEKDAY YEARDAY HOUR MINUTE SECOND MILLISECOND";

#[derive(Debug)]
pub struct FirebirdDialect {
    /// In dialect 1, double quotes make a string.
    pub quotes_names: bool,
}

impl Dialect for FirebirdDialect {
    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        letter == '"' && self.quotes_names
    }

    /// Wider than Firebird's rule, so that `slips` can name the whole word.
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || matches!(letter, '_' | '$')
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_left_associative_joins_without_parens(&self) -> bool {
        false
    }

    fn supports_quote_delimited_string(&self) -> bool {
        true
    }

    fn supports_update_order_by(&self) -> bool {
        true
    }

    fn allow_extract_custom(&self) -> bool {
        true
    }
}

/// A pair of brackets that is open, or the statement itself.
#[derive(Default)]
struct Group {
    /// It holds the arguments of `DATEADD` or `DATEDIFF`.
    is_date_call: bool,
    is_cast: bool,
}

pub fn standardize(text: &[TokenWithSpan]) -> Vec<TokenWithSpan> {
    let mut out: Vec<TokenWithSpan> = Vec::new();
    let (mut groups, mut rest) = (vec![Group::default()], text);
    while let [first, ..] = rest {
        let before = out.last();
        match first.token {
            Token::LParen => groups.push(Group {
                is_date_call: before.is_some_and(|it| is(it, "DATEADD DATEDIFF")),
                is_cast: before.is_some_and(|it| is(it, "CAST")),
            }),
            Token::RParen => drop(groups.pop()),
            _ => {}
        }
        let rewritten = before
            .filter(|before| before.token != Token::Period)
            .and_then(|before| rewrite(before, rest, groups.last()?));
        let (taken, tokens) = rewritten.unwrap_or_else(|| (1, vec![first.token.clone()]));
        out.extend(tokens.into_iter().map(|token| TokenWithSpan::new(token, first.span)));
        rest = &rest[taken..];
    }
    if matches!(out.as_slice(), [update, or, ..] if is(update, "UPDATE") && is(or, "OR")) {
        out.drain(..2);
        // The columns to match by are checked as those that RETURNING gives are.
        if let Some(at) = out.iter().rposition(|it| is(it, "MATCHING")) {
            let end = at + 1 + operand(&out[at + 1..]);
            if out.get(end).is_some_and(|it| is(it, "RETURNING")) {
                out[end].token = Token::Comma;
            }
            out[at].token = Token::make_keyword("RETURNING");
        }
    }
    out
}

/// How many tokens at the start of `rest` to replace, and with what.
fn rewrite(
    before: &TokenWithSpan,
    rest: &[TokenWithSpan],
    group: &Group,
) -> Option<(usize, Vec<Token>)> {
    let at = |place: usize, words: &str| rest.get(place).is_some_and(|it| is(it, words));
    let word = |word: &str| vec![Token::make_keyword(word)];
    let next_operand = || Some(operand(&rest[1..])).filter(|length| *length > 0);

    if at(0, "FIRST SKIP") && is(before, "SELECT") {
        Some((1 + next_operand()?, Vec::new()))
    } else if at(0, "ROWS") && !at(1 + next_operand()?, "PRECEDING FOLLOWING") {
        Some((1, word("LIMIT")))
    } else if group.is_date_call && at(0, UNITS) && at(1, "TO") {
        Some((2, vec![Token::Plus]))
    } else if at(0, "TO FROM") && group.is_date_call {
        Some((1, vec![Token::Comma]))
    } else if at(0, "TO") && !is(before, "SIMILAR") {
        Some((1, vec![Token::Plus]))
    } else if at(0, "STARTING") && at(1, "WITH") {
        Some((2, word("LIKE")))
    } else if at(0, "STARTING CONTAINING") && ends_operand(before) {
        let is_alias = rest.get(1).is_none_or(|it| it.token == Token::Comma) || at(1, "FROM");
        (!is_alias).then(|| (1, word("LIKE")))
    } else if at(0, "NEXT") && at(1, "VALUE") && at(2, "FOR") && rest.len() > 3 {
        Some((4, word("NULL")))
    } else if at(0, "OF") && at(1, UNITS) && at(2, "FROM") {
        Some((3, Vec::new()))
    } else if at(0, "AS") && group.is_cast {
        // A type can have a character set or a subtype, or be that of a column.
        Some((until_close(rest), [word("AS"), word("INTEGER")].concat()))
    } else if at(0, "PLAN") {
        let join = usize::from(at(1, "JOIN SORT MERGE HASH")) + usize::from(at(2, "MERGE"));
        Some((1 + join + operand(&rest[1 + join..]), Vec::new()))
    } else if (at(0, "FOR") && at(1, "UPDATE"))
        || (at(0, "WITH") && at(1, "LOCK"))
        || (at(0, "OPTIMIZE") && at(1, "FOR"))
    {
        Some((until_close(rest), Vec::new()))
    } else if at(0, "SINGULAR") {
        Some((1, word("EXISTS")))
    } else if at(0, "ASCENDING DESCENDING") && ends_operand(before) {
        Some((1, word("ASC")))
    } else {
        negated_comparison(rest)
    }
}

/// `^=`, `~=`, `!<` and their like.
fn negated_comparison(rest: &[TokenWithSpan]) -> Option<(usize, Vec<Token>)> {
    match (&rest[0].token, rest.get(1).map(|it| &it.token)) {
        (Token::TildeEqual, _) => Some((1, vec![Token::Neq])),
        (
            Token::Caret | Token::Tilde | Token::ExclamationMark,
            Some(Token::Eq | Token::Lt | Token::Gt),
        ) => Some((2, vec![Token::Neq])),
        _ => None,
    }
}

/// The length of the number, parameter or bracket that `rest` starts with, or else 0.
fn operand(rest: &[TokenWithSpan]) -> usize {
    let length = match rest.first().map(|it| &it.token) {
        Some(Token::Number(..) | Token::Placeholder(_)) => 1,
        Some(Token::Colon) => 2,
        Some(Token::LParen) => until_close(&rest[1..]) + 2,
        _ => 0,
    };
    length.min(rest.len())
}

/// How many tokens come before the `)` of the bracket that `rest` lies in.
fn until_close(rest: &[TokenWithSpan]) -> usize {
    let mut depth = 0;
    let is_inside = |it: &&TokenWithSpan| {
        depth += i32::from(it.token == Token::LParen) - i32::from(it.token == Token::RParen);
        depth >= 0
    };
    rest.iter().take_while(is_inside).count()
}
