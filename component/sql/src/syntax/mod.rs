//! From text to statements.
//!
//! The parser knows less syntax than the engines do. So what it cannot read is unchecked, unless
//! `slips` finds a mistake there that the engine is sure to refuse.

mod depth;
mod firebird;
mod slips;

use crate::dialect::{Dialect, Grammar, listed};
use crate::{Problems, excerpt};
use sqlparser::ast::Query;
use sqlparser::dialect::{self, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

/// A token can become 2 KB of syntax tree.
const MAX_TOKENS: usize = 20_000;

/// How often the parser may enter itself: once for a bracket, and two or three times for a subquery.
const MAX_RECURSION: usize = 64;

/// Words that the parser reserves for other engines' syntax. In ours they are names.
const FOREIGN_KEYWORDS: &str = "ANTI ASOF CLUSTER CONNECT DISTRIBUTE FORMAT GLOBAL MATCH_CONDITION \
    MATCH_RECOGNIZE MINUS OPEN OUTPUT PIVOT PREWHERE QUALIFY SAMPLE SEMI SETTINGS SORT START STRUCT \
    TOP UNPIVOT VIEW";

/// The statements that could be read. A write is a [`Query`] too, which spares the component the
/// parser of all the other statements.
pub fn parse(sql: &str, dialect: &Dialect, problems: &mut Problems) -> Vec<Query> {
    let grammar: &dyn dialect::Dialect = match dialect.syntax.grammar {
        Grammar::Firebird { quotes_names } => &firebird::FirebirdDialect { quotes_names },
        Grammar::Postgres => &PostgreSqlDialect {},
        Grammar::MySql => &MySqlDialect {},
        Grammar::Sqlite => &SQLiteDialect {},
    };
    let Some(tokens) = tokenize(sql, dialect, grammar, problems) else { return Vec::new() };
    let mut texts = tokens.split(|it| it.token == Token::SemiColon).filter(|it| !it.is_empty());
    if texts.clone().next().is_none() {
        problems.error(Location::empty(), "The SQL holds no statement. Give a query.".to_owned());
    }
    let mut statements = Vec::new();
    // Any other statement may make a table, or have a body with semicolons in it.
    while let Some(text) = texts.next().and_then(|text| query_in(text, problems)) {
        statements.extend(statement(text, dialect, grammar, problems));
        if selects_into(text) && texts.clone().next().is_some() {
            let message = "What follows a SELECT … INTO is not checked. Check it by itself.";
            problems.unchecked(text[0].span.start, message.to_owned());
            break;
        }
    }
    statements
}

fn tokenize(
    sql: &str,
    dialect: &Dialect,
    grammar: &dyn dialect::Dialect,
    problems: &mut Problems,
) -> Option<Vec<TokenWithSpan>> {
    let sql = sql.trim_start_matches('\u{feff}');
    let mut tokens = match Tokenizer::new(grammar, sql).tokenize_with_location() {
        Ok(tokens) => tokens,
        Err(error) if slips::is_unclosed(&error.message, sql, dialect) => {
            let message = "A quote is opened and never closed. Double a quote inside a text.";
            problems.error(error.location, message.to_owned());
            return None;
        }
        Err(error) => {
            problems.unchecked(error.location, unreadable(&error.message));
            return None;
        }
    };
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_)));
    if tokens.len() > MAX_TOKENS {
        problems.close(&format!(
            "The SQL has over {MAX_TOKENS} words and signs, so it is not checked. Check it in parts."
        ));
        return None;
    }
    tokens.shrink_to_fit();
    for token in &mut tokens {
        if let Token::Word(word) = &mut token.token
            && word.keyword != Keyword::NoKeyword
            && (listed(FOREIGN_KEYWORDS, &word.value)
                || (word.keyword == Keyword::INTERVAL && !dialect.syntax.has_intervals))
        {
            word.keyword = Keyword::NoKeyword;
        }
    }
    Some(tokens)
}

/// The query or write that a statement is, or explains.
fn query_in<'a>(text: &'a [TokenWithSpan], problems: &mut Problems) -> Option<&'a [TokenWithSpan]> {
    // Its options are words, in brackets or not.
    let is_option = |it: &&TokenWithSpan| !is(it, "SELECT WITH INSERT UPDATE DELETE MERGE");
    let mut skipped = 0;
    if is(&text[0], "EXPLAIN") {
        skipped = text.iter().take_while(is_option).count();
        skipped -= text[..skipped].iter().rev().take_while(|it| it.token == Token::LParen).count();
    }
    let starts = |first: &TokenWithSpan| {
        is(first, "SELECT WITH VALUES TABLE INSERT REPLACE UPDATE DELETE MERGE")
            || first.token == Token::LParen
    };
    if text.get(skipped).is_some_and(starts) {
        return Some(&text[skipped..]);
    }
    let at = text[0].span.start;
    match slips::unknown_start(&text[0]) {
        Some(message) => problems.error(at, message),
        None => problems.unchecked(
            at,
            format!(
                "Only SELECT, INSERT, UPDATE, DELETE and MERGE are checked, so the statement that \
                 starts with {} is not, nor is any after it.",
                excerpt(&text[0].token.to_string())
            ),
        ),
    }
    None
}

fn selects_into(text: &[TokenWithSpan]) -> bool {
    is(&text[0], "SELECT") && text.iter().any(|it| is(it, "INTO"))
}

fn statement(
    text: &[TokenWithSpan],
    dialect: &Dialect,
    grammar: &dyn dialect::Dialect,
    problems: &mut Problems,
) -> Option<Query> {
    if let Some((at, message)) = slips::find(text, dialect) {
        problems.error(at, message);
        return None;
    }
    let start = text[0].span.start;
    let too_deep = || {
        "The statement is nested or chained too deeply to be checked. Check it in parts.".to_owned()
    };
    // Measured twice, since a rewrite looks ahead through brackets, and makes operators of words.
    let tokens = (!depth::is_too_deep(text)).then(|| match dialect.syntax.grammar {
        Grammar::Firebird { .. } => firebird::standardize(&standardize(text, dialect)),
        _ => standardize(text, dialect),
    });
    let Some(tokens) = tokens.filter(|tokens| !depth::is_too_deep(tokens)) else {
        problems.unchecked(start, too_deep());
        return None;
    };
    let mut parser =
        Parser::new(grammar).with_recursion_limit(MAX_RECURSION).with_tokens_with_locations(tokens);
    let query = parser.parse_query().and_then(|query| match parser.peek_token_ref() {
        rest if rest.token == Token::EOF => Ok(*query),
        rest => parser.expected_ref("end of statement", rest),
    });
    let tell = |error: &ParserError| match error {
        ParserError::RecursionLimitExceeded => problems.unchecked(start, too_deep()),
        ParserError::ParserError(why) | ParserError::TokenizerError(why) => {
            problems.unchecked(start, unreadable(why));
        }
    };
    query.inspect_err(tell).ok()
}

/// Rewrites what the parser lacks on several engines into SQL with the same names.
fn standardize(text: &[TokenWithSpan], dialect: &Dialect) -> Vec<TokenWithSpan> {
    let syntax = &dialect.syntax;
    let mut tokens = vec![text[0].clone()];
    if is(&text[0], "REPLACE") {
        tokens[0].token = Token::make_keyword("INSERT");
    }
    for (before, next) in text.iter().zip(&text[1..]) {
        let token = match &next.token {
            // Drivers take it for a parameter, though PostgreSQL has such an operator.
            Token::Question if !ends_operand(before) => Token::Placeholder("?".to_owned()),
            _ if is(next, "FROM") && is(before, "LEADING TRAILING BOTH") => continue,
            _ if syntax.has_symmetric && is(next, "SYMMETRIC") && is(before, "BETWEEN") => continue,
            _ if syntax.has_isnull && is(next, "ISNULL") && ends_operand(before) => {
                Token::make_keyword("NOTNULL")
            }
            _ if syntax.has_glob && is(before, "NOT") && is(next, "GLOB") => {
                Token::make_keyword("LIKE")
            }
            token => token.clone(),
        };
        tokens.push(TokenWithSpan::new(token, next.span));
    }
    tokens
}

fn unreadable(why: &str) -> String {
    let (what, place) = why.rsplit_once(" at Line:").unwrap_or((why, ""));
    let place = if place.is_empty() { String::new() } else { format!(" at Line:{place}") };
    format!(
        "The parser cannot read this statement, so none of its names is checked ({}{place}). \
         Either the syntax is wrong there, or it is of a kind that the parser lacks.",
        excerpt(what)
    )
}

/// Whether a token is one of some bare words.
fn is(token: &TokenWithSpan, words: &str) -> bool {
    matches!(&token.token, Token::Word(it) if it.quote_style.is_none() && listed(words, &it.value))
}

/// Whether an operator may follow this token.
fn ends_operand(token: &TokenWithSpan) -> bool {
    const BEFORE_OPERAND: &str = "SELECT DISTINCT FROM JOIN WHERE ON HAVING BY AS SET AND OR \
        CASE WHEN THEN ELSE LIKE ILIKE BETWEEN LIMIT OFFSET";
    match token.token {
        Token::Word(_) => !is(token, BEFORE_OPERAND),
        Token::RParen | Token::RBracket | Token::Number(..) | Token::Placeholder(_) => true,
        Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => true,
        _ => false,
    }
}
