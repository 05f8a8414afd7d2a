//! Words the mistakes of syntax.

use super::grammar::{Class, Node};
use super::lexer::{Kind, Lexeme};
use crate::dialect::Syntax;
use crate::excerpt;
use sqlparser::tokenizer::Location;

/// The first words of all the other statements that any of the engines has.
const OTHER_STATEMENTS: &str = "ABORT ALTER ANALYSE ANALYZE ATTACH BACKUP BEGIN BINLOG CACHE CALL \
    CASE CHANGE CHECK CHECKPOINT CHECKSUM CLONE CLOSE CLUSTER COMMENT COMMIT COPY CREATE DEALLOCATE \
    DECLARE DELIMITER DESC DESCRIBE DETACH DISCARD DO DROP END EXECUTE EXPLAIN FETCH FLUSH FOR GET \
    GRANT HANDLER HELP IF IMPORT INSTALL KILL LISTEN LOAD LOCK LOOP MOVE NOTIFY OPTIMIZE PRAGMA \
    PREPARE PURGE REASSIGN RECREATE REFRESH REINDEX RELEASE RENAME REPACK REPAIR REPEAT RESET \
    RESIGNAL RESTART REVOKE ROLLBACK SAVEPOINT SECURITY SET SHOW SHUTDOWN SIGNAL START STOP \
    TRUNCATE UNINSTALL UNLISTEN UNLOCK USE VACUUM WAIT WHILE XA";

/// Where one of these is out of place, it was not meant as a name.
pub const CLAUSE_WORDS: &str = "SELECT FROM WHERE JOIN ON AND OR AS HAVING UNION THEN ELSE";

/// A longer list of what may come next is of no help.
const MAX_EXPECTED: usize = 3;

fn shown(lexeme: &Lexeme<'_>) -> String {
    excerpt(lexeme.text.lines().next().unwrap_or_default())
}

/// A start that is not that of a query or a write, nor of any other statement.
pub fn unknown_start(first: &Lexeme<'_>) -> Option<String> {
    (!first.is(OTHER_STATEMENTS)).then(|| {
        let word = shown(first);
        format!("No statement starts with {word}. Write SELECT, INSERT, UPDATE, DELETE or MERGE.")
    })
}

/// A quote, comment or bracket without its other half.
pub fn unpaired(lexemes: &[Lexeme<'_>]) -> Option<(Location, &'static str)> {
    if let Some(last) = lexemes.last().filter(|it| it.kind == Kind::Unclosed) {
        let message = match last.text.as_bytes()[0] {
            b'/' => "A comment is opened and never closed. Add its */.",
            b'`' if last.text.starts_with("```") => {
                "``` is Markdown, not SQL. Give the query alone."
            }
            _ => "A quote is opened and never closed. Double a quote inside a text.",
        };
        return Some((last.span.start, message));
    }
    let mut open = Vec::new();
    for lexeme in lexemes {
        if lexeme.is_sign("(") {
            open.push(lexeme.span.start);
        } else if lexeme.is_sign(")") && open.pop().is_none() {
            return Some((lexeme.span.start, "This ) closes nothing. Remove it."));
        }
    }
    Some((open.pop()?, "This ( is never closed. Add its )."))
}

pub fn long_name(lexemes: &[Lexeme<'_>], syntax: &Syntax) -> Option<(Location, String)> {
    let longest = syntax.lexis.longest_name?;
    let mut names = lexemes.iter().filter(|it| it.is_word() || it.kind == Kind::QuotedName);
    let name = names.find(|it| {
        it.text.trim_matches(['"', ' ']).replace("\"\"", " ").chars().count() > longest
    })?;
    let message = format!(
        "{} is too long. A name has at most {longest} characters on this server.",
        shown(name)
    );
    Some((name.span.start, message))
}

/// The mistake of a statement in which no rule takes the lexeme `at`.
pub fn unexpected(lexemes: &[Lexeme<'_>], at: usize, expected: &[&Node]) -> (Location, String) {
    let before = &lexemes[at.saturating_sub(1)];
    let wanted = wanted(expected);
    let is_end = |it: &Lexeme<'_>| it.is_sign(")") || it.is("FROM WHERE GROUP ORDER HAVING LIMIT");
    let found = match lexemes.get(at) {
        Some(found) if at == 0 => {
            return (found.span.start, unknown_start(found).unwrap_or_default());
        }
        Some(found) if !(is_end(found) && wanted.is_some()) => found,
        _ => {
            let (before, wanted) = (before, wanted.unwrap_or_else(|| "it".to_owned()));
            let text = shown(before);
            let message =
                format!("Something is missing after \"{text}\". Add {wanted}, or remove that.");
            return (before.span.start, message);
        }
    };
    let remedy = match wanted {
        _ if found.text.starts_with("```") => "That is Markdown: give the query alone.".to_owned(),
        Some(wanted) => format!("Write {wanted} there."),
        None if found.kind == Kind::Word && before.kind == Kind::Word => {
            "Look for a missing comma, a misspelt keyword, or a name with spaces that needs quotes."
                .to_owned()
        }
        None => "Look for a missing comma, operator or bracket, or a clause out of its order."
            .to_owned(),
    };
    let (text, before) = (shown(found), shown(before));
    (
        found.span.start,
        format!("Syntax error: \"{text}\" cannot follow \"{before}\" here. {remedy}"),
    )
}

/// What would have been taken, where that can be said in a few words.
fn wanted(expected: &[&Node]) -> Option<String> {
    let has = |class| expected.iter().any(|it| matches!(it, Node::Class(known) if *known == class));
    let mut words = Vec::new();
    for node in expected {
        if let Node::Keyword(word) | Node::Sign(word) = node
            && !words.contains(word)
        {
            words.push(*word);
        }
    }
    let may_go_on = words.contains(&",") || has(Class::End);
    if has(Class::Number) {
        Some(if has(Class::String) { "a value" } else { "a number" }.to_owned())
    } else if (has(Class::Identifier) || has(Class::Label)) && !may_go_on {
        Some("a name".to_owned())
    } else {
        ((1..=MAX_EXPECTED).contains(&words.len()) && !may_go_on).then(|| words.join(" or "))
    }
}
