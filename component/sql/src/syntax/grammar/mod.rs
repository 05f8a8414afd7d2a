//! The syntax of queries and writes on every engine, as one parsing expression grammar.
//!
//! It takes all that an engine takes, and a little more, so what it refuses is an error. As it
//! matches, it rewrites a statement into the SQL that the parser reads, with the same names.
//!
//! | Notation | Meaning |
//! |---|---|
//! | `rule = a b \| c` | `a` and then `b`, or else `c`. The first that matches wins. |
//! | `@rule = …` | Its result is kept for each place. Such rules keep the time linear. |
//! | `SELECT`, `'('` | A word in any case; a sign |
//! | `a?`, `a*`, `a+`, `a...` | At most one; any number; one or more; a list with commas |
//! | `&a`, `!a` | `a` comes next; it does not |
//! | `<sqlite, firebird 4> a b` | A guard: the rest of the sequence is only for these servers. |
//! | `<!sqlite> a` | For all others |
//! | `<full_join> a` | For those with a [`Feature`]. The others are told how they say it. |
//! | `-a` | `a` is left out of the rewritten statement. |
//! | `{IS NULL}` | These are put into it. `?` is a value that is not known. |
//!
//! A [`Class`] goes by its name in lower case.

mod features;
mod reader;

pub use features::Feature;
use std::sync::LazyLock;

const RULES: &str = concat!(
    include_str!("queries.peg"),
    include_str!("tables.peg"),
    include_str!("expressions.peg"),
    include_str!("calls.peg"),
    include_str!("writes.peg"),
    include_str!("mssql.peg"),
    include_str!("oracle.peg"),
);

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| reader::read(RULES));

pub struct Grammar {
    /// The first is that of a whole statement.
    pub rules: Vec<Rule>,
    pub guards: Vec<Guard>,
}

pub struct Rule {
    pub body: Node,
    pub is_memoized: bool,
}

pub enum Node {
    Keyword(&'static str),
    Sign(&'static str),
    Class(Class),
    Rule(usize),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat { item: Box<Node>, min: usize, max: usize },
    List(Box<Node>),
    Lookahead { item: Box<Node>, is_wanted: bool },
    Guarded(usize, Box<Node>),
    Drop(Box<Node>),
    Insert(&'static str),
}

/// A kind of lexeme.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A quoted name, or a word that is not reserved.
    Identifier,
    /// A quoted name or any word, as a name.
    Label,
    /// Any word, as a keyword.
    Word,
    Backticked,
    /// A character set before a text, such as `_utf8`.
    Introducer,
    String,
    TextAsName,
    Number,
    Parameter,
    Operator,
    Token,
    End,
}

pub struct Guard {
    /// As in [`Syntax::is_among`](crate::dialect::Syntax::is_among).
    pub servers: &'static str,
    pub is_negated: bool,
    pub feature: Option<Feature>,
}
