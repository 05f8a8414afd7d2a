//! All that differs between engines, as one value.
//!
//! Each engine's file names every field. No type here has a default, so a new engine inherits no
//! rule by accident, and a new rule must be decided for every engine.

mod firebird;
mod mssql;
mod mysql;
mod oracle;
mod postgres;
mod rules;
mod semantics;
mod spelling;
mod sqlite;
mod syntax;

pub(crate) use rules::*;
pub(crate) use semantics::*;
pub use spelling::Spelling;
pub(crate) use syntax::{Comments, Engine, LetterAfterNumber, Lexis, Syntax};

use crate::schema::Table;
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

/// Major, minor and patch.
pub(crate) type Version = [u16; 3];

/// Reads such as `8`, `10.11.14-MariaDB` and `18beta1`.
pub(crate) fn parse_version(text: &str) -> Version {
    let numbers =
        text.split(|it: char| !it.is_ascii_digit() && it != '.').next().unwrap_or_default();
    let mut parts = numbers.split('.').map(|part| part.parse().unwrap_or(0));
    [(); 3].map(|()| parts.next().unwrap_or(0))
}

impl Server<'_> {
    /// `newest` is the last release that the rules were written for. It stands in for a version
    /// that the server does not give.
    fn version_or(&self, newest: Version) -> Version {
        self.version.map_or(newest, parse_version)
    }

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
    /// Its usual collations take `'a'` and `'A'` for one text.
    pub(crate) texts_ignore_case: bool,
    /// An engine has judged the rules of grouping, ordering and subqueries, so they give errors.
    pub(crate) judges_structure: bool,
    pub(crate) names: Names,
    pub(crate) system: System,
    pub(crate) aliases: AliasScopes,
    pub(crate) from: FromRules,
    pub(crate) output: OutputRules,
    pub(crate) writes: WriteRules,
    pub(crate) typing: Typing,
    pub(crate) functions: Functions,
    pub(crate) grouping: GroupingRules,
    pub(crate) rows: RowRules,
    pub(crate) syntax: Syntax,
}

impl Dialect {
    /// Nothing for an engine that only a newer host knows.
    pub fn of(server: &Server<'_>) -> Option<Self> {
        Some(match server.dialect {
            "firebird" | "firebird-1" => firebird::dialect(server),
            "postgresql" => postgres::dialect(server),
            "mysql" => mysql::dialect(server),
            "mssql" => mssql::dialect(server),
            "oracle" => oracle::dialect(server),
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
            (None, Folding::Upper) => kept.to_uppercase(),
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

    /// How soon a bare name is looked for in a schema. Nothing where it never is. An engine with no
    /// schemas has an empty one.
    pub(crate) fn place_on_path(&self, schema: &str) -> Option<usize> {
        let listed = self
            .names
            .search_path
            .as_ref()
            .map_or(Some(0), |path| path.iter().position(|it| it == schema));
        let is_implied = schema.is_empty()
            || schema == self.system.schema
            || Some(schema) == self.names.default_schema.as_deref();
        listed.map(|place| place + 1).or(is_implied.then_some(0))
    }

    /// A name of the catalog, as SQL must spell it.
    pub(crate) fn spell(&self, name: &str) -> String {
        self.spelling.quote(name).into_owned()
    }

    pub(crate) fn spell_table(&self, table: &Table) -> String {
        self.spelling.table(&table.name, table.schema.as_deref(), &table.bare_name)
    }
}

impl Case {
    /// The spelling by which the engine's own list has a folded name.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Sensitive => name.to_owned(),
            Self::AsciiInsensitive | Self::Insensitive => name.to_ascii_lowercase(),
        }
    }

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
