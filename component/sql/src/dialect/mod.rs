//! All that differs between engines, as one value.
//!
//! Each engine's file names every field. No type here has a default, so a new engine inherits no
//! rule by accident, and a new rule must be decided for every engine.

mod firebird;
mod mysql;
mod postgres;
mod rules;
mod spelling;
mod sqlite;
mod syntax;

pub(crate) use rules::*;
pub use spelling::Spelling;
pub(crate) use syntax::{Comments, Engine, LetterAfterNumber, Lexis, Syntax};

use ivd_catalog::names;
use sqlparser::ast::Ident;

/// What a catalog says of the server that it came from.
pub struct Server<'a> {
    /// Such as `postgresql` or `firebird-1`.
    pub dialect: &'a str,
    /// Such as `mariadb`.
    pub engine: &'a str,
    /// Such as `8.4.2`.
    pub version: Option<&'a str>,
    /// The schema whose tables go by their bare names.
    pub default_schema: Option<&'a str>,
    /// Names and values, such as `lower_case_table_names` and `0`.
    pub settings: Vec<(&'a str, &'a str)>,
}

impl Server<'_> {
    fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }
}

/// The rules of one server.
pub struct Dialect {
    /// How to write a name of its catalog.
    pub spelling: Spelling,
    /// A column's default needs brackets in DDL, unless it is a literal or one word.
    pub brackets_defaults: bool,
    /// What SQL calls the only schema, where the catalog has no name for it.
    pub unnamed_schema: Option<&'static str>,
    pub(crate) names: Names,
    pub(crate) system: System,
    pub(crate) aliases: AliasScopes,
    pub(crate) from: FromRules,
    pub(crate) output: OutputRules,
    pub(crate) writes: WriteRules,
    pub(crate) syntax: Syntax,
}

impl Dialect {
    /// Nothing for an engine that only a newer host knows.
    pub fn of(server: &Server<'_>) -> Option<Self> {
        Some(match server.dialect {
            "firebird" | "firebird-1" => firebird::dialect(server),
            "postgresql" => postgres::dialect(server),
            "mysql" => mysql::dialect(server),
            "sqlite" => sqlite::dialect(server),
            _ => return None,
        })
    }

    /// The name that the engine makes of an identifier.
    pub(crate) fn fold(&self, ident: &Ident) -> String {
        let typed = ident.value.as_str();
        let kept = &typed[..typed.floor_char_boundary(self.names.cut_at.unwrap_or(usize::MAX))];
        match (ident.quote_style, self.names.folding) {
            (Some(_), _) if self.names.ignores_padding => kept.trim_end().to_owned(),
            (None, Folding::Upper) => kept.to_ascii_uppercase(),
            (None, Folding::Lower) => kept.to_ascii_lowercase(),
            _ => kept.to_owned(),
        }
    }

    /// Whether two folded names are those of one column.
    pub(crate) fn same(&self, a: &str, b: &str) -> bool {
        self.names.columns.same(a, b)
    }

    /// Whether two folded names are those of one table, schema or table alias.
    pub(crate) fn same_table(&self, a: &str, b: &str) -> bool {
        self.names.tables.same(a, b)
    }

    /// A name of the catalog, as SQL must spell it.
    pub(crate) fn spell(&self, name: &str) -> String {
        self.spelling.quote(name).into_owned()
    }
}

impl Case {
    fn same(self, a: &str, b: &str) -> bool {
        match self {
            Self::Sensitive => a == b,
            Self::AsciiInsensitive => a.eq_ignore_ascii_case(b),
            Self::Insensitive => names::same(a, b),
        }
    }
}

impl System {
    /// Whether a folded name is of the sort that the engine keeps for its own tables.
    pub fn has_table(&self, schema: Option<&str>, name: &str) -> bool {
        let starts = |prefix: &&str| {
            name.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix))
        };
        self.table_prefixes.iter().chain(&["IVD$"]).any(starts)
            || listed(self.tables, name)
            || schema.is_some_and(|schema| listed(self.schemas, schema))
    }
}

/// Whether a list with spaces between its words has one, in any case.
pub(crate) fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}
