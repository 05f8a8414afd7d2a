//! What decides an engine's syntax. The rules themselves are in `syntax/grammar`.

use super::{Server, Version, listed, parse_version};

pub struct Syntax {
    pub engine: Engine,
    pub version: Version,
    /// The grammar has all the syntax of this version and mode, so what it lacks is an error.
    pub is_complete: bool,
    /// Where it is not, the features whose use is an error all the same.
    pub surely_lacks: &'static str,
    pub lexis: Lexis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Firebird,
    MariaDb,
    MySql,
    Oracle,
    Postgres,
    Sqlite,
    SqlServer,
}

/// How a text falls into words and signs.
pub struct Lexis {
    /// The marks that open a quoted name. Other double quotes make a text.
    pub name_quotes: &'static str,
    /// Letters that may stand before a text's quote.
    pub text_prefixes: &'static str,
    /// The bases that a number may have, besides 10.
    pub radixes: &'static [u32],
    /// The marks before the name or number of a parameter or variable.
    pub parameter_marks: &'static str,
    /// A name with letters beyond ASCII needs quotes.
    pub has_plain_names_only: bool,
    /// `ORDER#`
    pub has_hashes_in_names: bool,
    /// In characters, where the engine refuses a longer name wherever it stands.
    pub longest_name: Option<usize>,
    pub backslash_escapes: bool,
    /// `$$text$$`
    pub has_dollar_quotes: bool,
    /// Two texts with a line break between them are one.
    pub continues_texts: bool,
    pub comments: Comments,
    pub letter_after_number: LetterAfterNumber,
    /// Any run of an operator's signs is one operator.
    pub has_custom_operators: bool,
    /// `||` is OR.
    pub pipes_mean_or: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Flat,
    /// `/* a /* b */ c */`
    Nested,
    /// The text's end closes one.
    MayStayOpen,
    /// `#` starts one, `--` needs a space after it, and the server runs what is in `/*! … */`.
    MySql,
}

/// What `1a` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LetterAfterNumber {
    Name,
    NumberAndName,
    Refused,
}

impl Engine {
    /// As its makers spell it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Firebird => "Firebird",
            Self::MariaDb => "MariaDB",
            Self::MySql => "MySQL",
            Self::Postgres => "PostgreSQL",
            Self::Sqlite => "SQLite",
            Self::Oracle => "Oracle",
            Self::SqlServer => "SQL Server",
        }
    }
}

impl Syntax {
    /// `newest` is the last release that the grammar was written for.
    pub(super) fn new(engine: Engine, server: &Server<'_>, newest: Version, lexis: Lexis) -> Self {
        let version = server.version_or(newest);
        Self { engine, version, is_complete: version <= newest, surely_lacks: "", lexis }
    }

    /// Whether this server is in a list such as `sqlite, firebird 4, mysql before 8.0`.
    pub fn is_among(&self, servers: &str) -> bool {
        self.versions_in(servers).is_some_and(|it| match it.strip_prefix("before ") {
            Some(end) => self.version < parse_version(end),
            None => self.version >= parse_version(it),
        })
    }

    /// What such a list says after this engine's name, if it names it.
    pub fn versions_in<'a>(&self, servers: &'a str) -> Option<&'a str> {
        servers.split(',').map(str::trim).find_map(|server| {
            let (engine, versions) = server.split_once(' ').unwrap_or((server, ""));
            listed(
                if self.engine == Engine::SqlServer { "mssql" } else { self.engine.title() },
                engine,
            )
            .then_some(versions)
        })
    }

    /// The words of a list that this server reserves. Those after `[servers]` are only theirs.
    pub fn reserved<'a>(&self, list: &'a str) -> impl Iterator<Item = &'a str> {
        let own = list.split('[').filter_map(|section| match section.split_once(']') {
            Some((servers, words)) => self.is_among(servers).then_some(words),
            None => Some(section),
        });
        own.flat_map(str::split_ascii_whitespace)
    }
}
