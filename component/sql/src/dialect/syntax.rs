//! The syntax that an engine has.

pub struct Syntax {
    pub grammar: Grammar,
    /// `INTERVAL` starts a value.
    pub has_intervals: bool,
    /// `x ISNULL`
    pub has_isnull: bool,
    /// `BETWEEN SYMMETRIC`
    pub has_symmetric: bool,
    pub has_glob: bool,
    /// `LIMIT n`, and not `FIRST n`.
    pub has_limit: bool,
    /// `FETCH FIRST` is read, or left unchecked.
    pub may_have_fetch: bool,
    pub has_extract: bool,
    /// `x::type`
    pub has_cast_operator: bool,
    pub has_ilike: bool,
    /// A backslash may escape a quote.
    pub may_escape_quotes: bool,
    /// A select list may be empty, and a keyword in it may be an alias.
    pub has_free_select_list: bool,
}

/// The parser's dialect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    /// In dialect 1, double quotes make a string.
    Firebird {
        quotes_names: bool,
    },
    Postgres,
    MySql,
    Sqlite,
}
