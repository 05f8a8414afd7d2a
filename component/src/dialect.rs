//! The SQL dialect of a database.

use crate::Database;
use crate::model::{Table, Value};
use ivd_sql::{Dialect, Server, Spelling};

impl Database {
    /// Nothing for an engine that only a newer host knows.
    pub(crate) fn dialect(&self) -> Option<Dialect> {
        let summary = &self.summary;
        let settings = summary.extra.iter().filter_map(|field| match &field.value {
            Value::Text(text) | Value::Number(text) => Some((field.name.as_str(), text.as_str())),
            Value::Boolean(_) => None,
        });
        Dialect::of(&Server {
            dialect: &summary.dialect,
            engine: &summary.engine,
            version: summary.version.as_deref(),
            default_schema: summary.default_schema.as_deref(),
            settings: settings.collect(),
        })
    }

    /// How to write its names in SQL.
    pub(crate) fn spelling(&self) -> Spelling {
        self.dialect().map_or(Spelling::ALWAYS_QUOTED, |dialect| dialect.spelling)
    }
}

/// A table as SQL spells it: with its schema where that is not the default one.
pub fn table_name(spelling: Spelling, table: &Table) -> String {
    spelling.table(&table.name, table.schema.as_deref(), &table.bare_name)
}
