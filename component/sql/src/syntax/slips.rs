//! Mistakes of syntax that the engine is sure to refuse, found without parsing.

use super::is;
use crate::dialect::{Dialect, Grammar};
use crate::excerpt;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

/// Whether the tokenizer's complaint is of a quote with no end.
pub fn is_unclosed(complaint: &str, sql: &str, dialect: &Dialect) -> bool {
    // Whether a backslash escapes a quote depends on the session's `sql_mode`.
    let is_sure = !dialect.syntax.may_escape_quotes || !sql.contains('\\');
    is_sure && ["Unterminated string", "Expected close"].iter().any(|it| complaint.starts_with(it))
}

/// The first words of all the other statements that any of the engines has.
const OTHER_STATEMENTS: &str = "ABORT ALTER ANALYSE ANALYZE ATTACH BACKUP BEGIN BINLOG CACHE CALL \
    CASE CHANGE CHECK CHECKPOINT CHECKSUM CLONE CLOSE CLUSTER COMMENT COMMIT COPY CREATE DEALLOCATE \
    DECLARE DELIMITER DESC DESCRIBE DETACH DISCARD DO DROP END EXECUTE EXPLAIN FETCH FLUSH FOR GET \
    GRANT HANDLER HELP IF IMPORT INSTALL KILL LISTEN LOAD LOCK LOOP MOVE NOTIFY OPTIMIZE PRAGMA \
    PREPARE PURGE REASSIGN RECREATE REFRESH REINDEX RELEASE RENAME REPACK REPAIR REPEAT RESET \
    RESIGNAL RESTART REVOKE ROLLBACK SAVEPOINT SECURITY SET SHOW SHUTDOWN SIGNAL START STOP \
    TRUNCATE UNINSTALL UNLISTEN UNLOCK USE VACUUM WAIT WHILE XA";

/// A first word that is not that of a query or a write, nor of any other statement.
pub fn unknown_start(first: &TokenWithSpan) -> Option<String> {
    (matches!(first.token, Token::Word(_)) && !is(first, OTHER_STATEMENTS)).then(|| {
        let word = excerpt(&first.token.to_string());
        format!("No statement starts with {word}. Write SELECT, INSERT, UPDATE, DELETE or MERGE.")
    })
}

/// The first mistake of a statement.
pub fn find(text: &[TokenWithSpan], dialect: &Dialect) -> Option<(Location, String)> {
    let at_each = |at: usize| {
        // After a dot or AS, any word can be a name.
        let is_name = at > 0 && (text[at - 1].token == Token::Period || is(&text[at - 1], "AS"));
        let rest = &text[at..];
        let message =
            foreign(rest, dialect).or_else(|| dangling(rest, dialect)).or_else(|| lone_star(rest));
        Some((text[at].span.start, message.filter(|_| !is_name)?))
    };
    unpaired_bracket(text).or_else(|| (0..text.len()).find_map(at_each))
}

fn unpaired_bracket(text: &[TokenWithSpan]) -> Option<(Location, String)> {
    let mut open = Vec::new();
    for TokenWithSpan { token, span } in text {
        match token {
            Token::LParen => open.push(span.start),
            Token::RParen if open.pop().is_none() => {
                return Some((span.start, "This ) closes nothing. Remove it.".to_owned()));
            }
            _ => {}
        }
    }
    Some((open.pop()?, "This ( is never closed. Add its ).".to_owned()))
}

/// A word or sign that needs something after it, and has the end or the next clause there.
fn dangling(rest: &[TokenWithSpan], dialect: &Dialect) -> Option<String> {
    let [first, after @ ..] = rest else { return None };
    let is_sign = matches!(first.token, Token::Comma | Token::Eq | Token::Plus | Token::Minus);
    // To PostgreSQL `SELECT 1 on FROM t` names a column, and `SELECT FROM t` has none.
    let words = match dialect.syntax.has_free_select_list {
        true if after.is_empty() => "FROM WHERE AND OR",
        true => "FROM WHERE",
        false => "SELECT FROM WHERE JOIN ON AND OR",
    };
    let ends = |next: &TokenWithSpan| next.token == Token::RParen || is(next, "FROM WHERE");
    // `TRIM(LEADING FROM a)` has no such word before its FROM, and `COUNT(*)` no such sign.
    ((is_sign || is(first, words)) && after.first().is_none_or(ends))
        .then(|| format!("Something is missing after \"{}\". Add it, or remove that.", first.token))
}

/// `SELECT * FORM t`
fn lone_star(rest: &[TokenWithSpan]) -> Option<String> {
    let [select, star, next, ..] = rest else { return None };
    let is_word = matches!(next.token, Token::Word(_));
    (star.token == Token::Mul && is(select, "SELECT") && is_word && !is(next, "FROM INTO"))
        .then(|| format!("Write FROM after SELECT *, not {}.", excerpt(&next.token.to_string())))
}

/// What only another engine takes.
fn foreign(rest: &[TokenWithSpan], dialect: &Dialect) -> Option<String> {
    let syntax = &dialect.syntax;
    let is_number = |it: &TokenWithSpan| matches!(it.token, Token::Number(..));
    let remedy =
        if syntax.has_limit { "LIMIT n at the end" } else { "SELECT FIRST n, or end with ROWS n" };
    let lacks = |word: &Token| Some(format!("This engine has no {word}. Write {remedy}."));
    match rest {
        [select, word, count, ..] if is(select, "SELECT DISTINCT") && is_number(count) => {
            let is_foreign = is(word, "TOP") || (is(word, "FIRST") && syntax.has_limit);
            lacks(&word.token).filter(|_| is_foreign)
        }
        [fetch, first, ..]
            if !syntax.may_have_fetch && is(fetch, "FETCH") && is(first, "FIRST NEXT") =>
        {
            lacks(&fetch.token)
        }
        [name, open, _, from, ..]
            if !syntax.has_extract
                && is(name, "EXTRACT")
                && open.token == Token::LParen
                && is(from, "FROM") =>
        {
            Some("SQLite has no EXTRACT. Write strftime('%Y', x).".to_owned())
        }
        [cast, ..] if !syntax.has_cast_operator && cast.token == Token::DoubleColon => {
            Some("This engine has no ::. Write CAST(x AS type).".to_owned())
        }
        [word, text, ..]
            if !syntax.has_ilike
                && is(word, "ILIKE")
                && matches!(text.token, Token::SingleQuotedString(_)) =>
        {
            Some("This engine has no ILIKE. Write UPPER(x) LIKE UPPER(y).".to_owned())
        }
        _ if !matches!(syntax.grammar, Grammar::Firebird { .. }) => None,
        [word, count, ..] if is(word, "LIMIT") && is_number(count) => lacks(&word.token),
        [TokenWithSpan { token: Token::Word(word), .. }, ..]
            if word.quote_style.is_none() && !word.value.is_ascii() =>
        {
            let name = excerpt(&word.value);
            Some(format!("Firebird takes letters beyond ASCII only in quotes. Write \"{name}\"."))
        }
        [TokenWithSpan { token: Token::Char('`'), .. }, ..] => {
            Some("Firebird has no backticks. Quote a name with double quotes.".to_owned())
        }
        _ => None,
    }
}
