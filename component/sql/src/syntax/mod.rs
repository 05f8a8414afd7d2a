//! From text to statements.
//!
//! The `lexer` cuts the text as the engine does. The `matcher` runs the `grammar` over each
//! statement, which finds its mistakes of syntax and rewrites the engine's own forms into those
//! that sqlparser reads. That builds the tree. Where it cannot, the statement is unchecked.

mod depth;
mod grammar;
mod lengths;
mod lexer;
mod matcher;
mod mistakes;
mod statement;
#[cfg(test)]
mod tests;
mod tokens;

use crate::{Dialect, Problems, excerpt};
use lexer::{Lexeme, Lexer};
use sqlparser::ast::Query;
use sqlparser::tokenizer::Location;
use statement::Reader;

/// The name of a function or a type that stands for syntax which the parser has no form for.
pub const UNKNOWN: &str = "?";
/// Likewise, for an aggregate.
pub const UNKNOWN_AGGREGATE: &str = "?agg";

/// A lexeme can become 2 KB of syntax tree.
const MAX_LEXEMES: usize = 20_000;

/// The statements that could be read.
pub fn parse(sql: &str, dialect: &Dialect, problems: &mut Problems) -> Vec<Query> {
    let lexemes: Vec<_> = Lexer::new(sql, dialect).take(MAX_LEXEMES + 1).collect();
    if lexemes.len() > MAX_LEXEMES {
        problems.close(&format!(
            "The SQL has over {MAX_LEXEMES} words and signs, so it is not checked. Check it in parts."
        ));
        return Vec::new();
    }
    let mut texts = lexemes.split(|it| it.is_sign(";")).filter(|it| !it.is_empty()).peekable();
    if texts.peek().is_none() {
        problems.error(Location::empty(), "The SQL holds no statement. Give a query.".to_owned());
    }
    let (mut reader, mut statements) = (Reader::new(dialect, problems), Vec::new());
    // Any other statement may make a table, or have a body with semicolons in it.
    while let Some(text) = texts.next().and_then(|text| query_in(text, dialect, reader.problems()))
    {
        statements.extend(reader.read(text));
        if selects_into(text) && texts.peek().is_some() {
            let message = "What follows a SELECT … INTO is not checked. Check it by itself.";
            reader.problems().unchecked(text[0].span.start, message.to_owned());
            break;
        }
    }
    statements
}

/// The query or write that a statement is, or explains.
fn query_in<'a>(
    text: &'a [Lexeme<'a>],
    dialect: &Dialect,
    problems: &mut Problems,
) -> Option<&'a [Lexeme<'a>]> {
    const STARTS: &str = "SELECT WITH VALUES TABLE INSERT REPLACE UPDATE DELETE MERGE";
    let mut skipped = 0;
    if text[0].is("EXPLAIN") {
        // Its options are words, in brackets or not.
        skipped = text.iter().take_while(|it| !it.is(STARTS) && !it.is("CREATE DECLARE")).count();
        skipped -= text[..skipped].iter().rev().take_while(|it| it.is_sign("(")).count();
    }
    if text.get(skipped).is_some_and(|it| it.is(STARTS) || it.is_sign("(")) {
        return Some(&text[skipped..]);
    }
    let at = text[0].span.start;
    match mistakes::unknown_start(&text[0]).filter(|_| dialect.syntax.is_complete) {
        Some(message) => problems.error(at, message),
        None => problems.unchecked(
            at,
            format!(
                "Only SELECT, INSERT, UPDATE, DELETE and MERGE are checked, so the statement that \
                 starts with {} is not, nor is any after it.",
                excerpt(text[0].text)
            ),
        ),
    }
    None
}

fn selects_into(text: &[Lexeme<'_>]) -> bool {
    text[0].is("SELECT") && text.iter().any(|it| it.is("INTO"))
}
