//! Finds the queries and writes in a script, and makes each a statement that stands by itself.
//!
//! No parser reads the procedural languages of all engines, and their control flow teaches nothing.
//! So this looks only for where a statement starts and ends, in one pass.

use super::lexemes::Lexeme;
use sqlparser::tokenizer::Token;
use std::ops::Range;

/// Elsewhere, `UPDATE` and its like are a trigger's event, a privilege or a lock.
const BEFORE_A_WRITE: &str = "; ( : AS ATOMIC BEGIN DO ELSE FOR IN LOOP QUERY REPEAT ROW THEN";
const SET_OPERATORS: &str = "ALL DISTINCT EXCEPT INTERSECT MINUS UNION";
const AFTER_INTO: &str = "FETCH FOR FROM GROUP HAVING LIMIT ORDER UNION WHERE";
const BEFORE_A_BODY: &str = "AS DO EXECUTE IMMEDIATE STATEMENT";
const BEFORE_A_COUNT: &str = "FIRST INTERVAL LIMIT NEXT OFFSET ROWS SKIP";
const BEFORE_A_VALUE: &str = "= == <> != < <= > >= ( , + - * / || AND BETWEEN ELSE ILIKE IN LIKE NOT OR SELECT THEN WHEN WHERE";

pub struct Statement {
    /// Places among the script's lexemes.
    pub range: Range<usize>,
    /// The variables that take its result.
    into: Range<usize>,
    /// It is a query, and no part of a longer statement.
    pub stands_alone: bool,
}

/// What a statement may name besides tables.
pub struct Variables<'a> {
    /// The table of `NEW` and `OLD`, as SQL spells it.
    pub row_table: Option<String>,
    pub parameters: Vec<&'a str>,
}

pub fn find(script: &[Lexeme<'_>]) -> Vec<Statement> {
    let (mut found, mut at) = (Vec::<Statement>::new(), 0);
    while at < script.len() {
        let follows_another = found.last().is_some_and(|it| it.stands_alone && it.range.end == at);
        let is_first = at == 0 || script[at - 1].is(";") || follows_another;
        let brackets =
            if is_first { script[at..].iter().take_while(|it| it.is("(")).count() } else { 0 };
        let is_query = starts_query(&script[at + brackets..]);
        if is_query || starts_write(script, at) {
            let (end, into) = measure(script, at);
            let stands_alone = is_first && is_query && into.is_empty();
            found.push(Statement { range: at..end, into, stands_alone });
            at = end;
        } else {
            at += brackets.max(1);
        }
    }
    found
}

/// The strings that hold more SQL: a function's body, or a statement that is executed.
pub fn bodies<'a>(script: &'a [Lexeme<'_>]) -> impl Iterator<Item = &'a str> {
    script.windows(2).filter(|pair| pair[0].is(BEFORE_A_BODY)).filter_map(|pair| {
        match &pair[1].token {
            Token::DollarQuotedString(body) => Some(body.value.as_str()),
            Token::SingleQuotedString(body) => Some(body.as_str()),
            _ => None,
        }
    })
}

fn starts_query(rest: &[Lexeme<'_>]) -> bool {
    match rest {
        [first, next, ..] if first.is("SELECT PERFORM") => !next.is(", ON"),
        [first, name, next, ..] if first.is("WITH") => {
            name.is("RECURSIVE") || (next.is("AS (") && !name.is("ORDINALITY"))
        }
        _ => false,
    }
}

fn starts_write(script: &[Lexeme<'_>], at: usize) -> bool {
    script[at].is("DELETE INSERT MERGE REPLACE UPDATE")
        && (at == 0 || script[at - 1].is(BEFORE_A_WRITE))
        && script.get(at + 1).is_some_and(|next| !next.is("( ) ; , ON"))
}

/// Where the statement at `start` ends, and its `INTO`.
fn measure(script: &[Lexeme<'_>], start: usize) -> (usize, Range<usize>) {
    let (mut depth, mut cases, mut into) = (0_usize, 0_usize, None);
    let (mut gives_rows, mut has_conflict) = (false, false);
    let mut end = script.len();
    for (at, lexeme) in script.iter().enumerate().skip(start) {
        let follows = |words| at > start && script[at - 1].is(words);
        let precedes = |words| script.get(at + 1).is_some_and(|next| next.is(words));
        let is_keyword = depth == 0 && lexeme.name().is_some() && !follows(".");
        let ends = match lexeme.token {
            Token::SemiColon => true,
            Token::RParen => depth == 0,
            _ if !is_keyword || at == start => false,
            _ => {
                lexeme.is("LOOP")
                    || (lexeme.is("DO") && !has_conflict)
                    || (lexeme.is("END") && cases == 0)
                    || (lexeme.is("AS") && precedes("CURSOR"))
                    || (lexeme.is("WITH") && precedes("CASCADED CHECK DATA LOCAL NO") && gives_rows)
                    // People leave out the semicolons between the queries of a file.
                    || (gives_rows && !follows(SET_OPERATORS) && starts_query(&script[at..]))
            }
        };
        if ends {
            end = at;
            break;
        }
        match lexeme.token {
            Token::LParen => depth += 1,
            Token::RParen => depth -= 1,
            _ if !is_keyword => {}
            _ if lexeme.is("CASE") => cases += 1,
            _ if lexeme.is("END") => cases = cases.saturating_sub(1),
            _ if lexeme.is("CONFLICT") => has_conflict = true,
            _ if lexeme.is("SELECT PERFORM RETURNING") => gives_rows = true,
            _ if lexeme.is("INTO") && gives_rows => into = Some(at),
            _ => {}
        }
    }
    let into =
        into.map(|first| first..(first..end).find(|at| script[*at].is(AFTER_INTO)).unwrap_or(end));
    (end, into.unwrap_or_default())
}

impl Statement {
    /// Whether it only inserts values, as each line of a dump does.
    pub fn is_data(&self, script: &[Lexeme<'_>]) -> bool {
        let own = &script[self.range.clone()];
        own[0].is("INSERT REPLACE") && !own.iter().any(|it| it.is("SELECT"))
    }

    /// Its text with no `INTO`, and with a constant for each variable.
    pub fn sql(&self, script: &[Lexeme<'_>], variables: &Variables<'_>) -> String {
        let (mut sql, mut at) = (String::new(), self.range.start);
        while at < self.range.end {
            if self.into.contains(&at) {
                at = self.into.end;
                continue;
            }
            let rest = &script[at..self.range.end];
            let before = (at > self.range.start).then(|| &script[at - 1]);
            let (length, text) = match before {
                None if rest[0].is("PERFORM") => (1, "SELECT".to_owned()),
                _ => (before.and_then(|before| variables.replace(before, rest)))
                    .unwrap_or_else(|| (1, rest[0].text.to_owned())),
            };
            if !rest[0].gap.is_empty() {
                sql.push(' ');
            }
            sql += &text;
            at += length;
        }
        sql
    }
}

impl Variables<'_> {
    /// How many lexemes the variable at the start of `rest` takes, and what stands in for it.
    fn replace(&self, before: &Lexeme<'_>, rest: &[Lexeme<'_>]) -> Option<(usize, String)> {
        // As a subquery, a column of the trigger's row can be one side of a join.
        if let (Some(table), [row, dot, column, ..]) = (&self.row_table, rest)
            && row.is("NEW OLD")
            && dot.is(".")
            && column.name().is_some()
        {
            return Some((3, format!("(SELECT {} FROM {table})", column.text)));
        }
        let length = self.measure(before, rest)?;
        let constant = match () {
            () if before.is(BEFORE_A_COUNT) => " 1 ",
            () if before.is("IN") => " (NULL) ",
            () if before.is(BEFORE_A_VALUE) => " NULL ",
            () => return None,
        };
        Some((length, constant.to_owned()))
    }

    /// Of `:name`, `?`, `%s`, `%(name)s`, `${name}`, `{{ name }}`, or a routine's parameter.
    fn measure(&self, before: &Lexeme<'_>, rest: &[Lexeme<'_>]) -> Option<usize> {
        /// A template's expression is short, and an open brace must not cost a pass to the end.
        const MAX_TEMPLATE: usize = 16;
        let is_parameter =
            |name: &str| self.parameters.iter().any(|it| it.eq_ignore_ascii_case(name));
        match rest {
            [mark, row, dot, _, ..] if mark.is(":") && row.name().is_some() && dot.is(".") => {
                Some(4)
            }
            [mark, name, ..] if mark.is(": %") && name.name().is_some() && name.gap.is_empty() => {
                Some(2)
            }
            [mark, open, _, close, _, ..] if mark.is("%") && open.is("(") && close.is(")") => {
                Some(5)
            }
            [mark, next, ..]
                if (mark.is("$") && next.is("{")) || (mark.is("{") && next.is("{")) =>
            {
                let close = rest.iter().take(MAX_TEMPLATE).position(|it| it.is("}"))?;
                Some(close + 1 + usize::from(rest.get(close + 1).is_some_and(|it| it.is("}"))))
            }
            [mark, ..] if mark.is("?") => Some(1),
            [_, next, ..] if next.is(". ( [") => None,
            [word, ..] if before.is("=") && word.name().is_some_and(is_parameter) => Some(1),
            _ => None,
        }
    }
}
