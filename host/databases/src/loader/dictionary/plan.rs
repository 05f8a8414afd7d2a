//! A dictionary's queries as one database takes them, and what it answers.

use super::definition::Definition;
use crate::engines::{Connection, DatabaseError, Result, Rows, Version};
use ivd_catalog::{Catalog, TableFinder};
use std::collections::{BTreeMap, BTreeSet};

pub struct DictionaryPlan {
    statements: Vec<Statement>,
    /// The tables that queries need and the catalog lacks.
    missing: BTreeSet<String>,
}

struct Statement {
    line: usize,
    sql: String,
    /// As SQL spells them.
    tables: BTreeSet<String>,
}

#[derive(Default)]
pub struct DictionaryRows {
    /// Of each query that ran, with its line.
    pub results: Vec<(usize, Rows)>,
    /// Why the others did not. Line 0 is the whole file.
    pub problems: Vec<(usize, String)>,
}

impl DictionaryPlan {
    pub fn new(
        definition: &Definition,
        native: &Catalog,
        connection: &dyn Connection,
    ) -> Result<Self> {
        let finder = TableFinder::new(&native.tables)?;
        let spell = |name: &str| Some(connection.quote_table(&native.tables[finder.find(name)?]));
        let statements = definition.queries.iter().filter_map(|query| {
            let tables = query.tables().filter_map(spell).collect();
            Some(Statement { line: query.line, sql: query.sql(spell)?, tables })
        });
        let missing = definition.required_tables().filter(|name| finder.find(name).is_none());
        Ok(Self { statements: statements.collect(), missing: missing.map(Into::into).collect() })
    }

    /// A query that is refused costs only what it would have given.
    pub fn read(&self, connection: &mut dyn Connection) -> Result<DictionaryRows> {
        let (mut read, mut ungranted) = (DictionaryRows::default(), BTreeMap::new());
        for statement in &self.statements {
            let refusal = match connection.rows(&statement.sql) {
                Err(DatabaseError::Query(why)) => why,
                outcome => {
                    read.results.push((statement.line, outcome?));
                    continue;
                }
            };
            // A server names only the first table that it refuses.
            for table in &statement.tables {
                if !ungranted.contains_key(table) {
                    ungranted.extend(refusal_of(connection, table)?.map(|why| (table, why)));
                }
            }
            if statement.tables.iter().all(|table| !ungranted.contains_key(table)) {
                let why =
                    format!("the query failed ({refusal}); it must fit the application's version");
                read.problems.push((statement.line, why));
            }
        }
        if !self.missing.is_empty() {
            let why = format!(
                "it reads {}, which the catalog lacks or has in several schemas; check `dictionary` \
                 and `schemas`, and grant SELECT on each",
                list(&self.missing)
            );
            read.problems.push((0, why));
        }
        let grants = ungranted.iter().map(|(table, why)| {
            format!("{table} cannot be read ({why}); GRANT SELECT ON {table} to this account")
        });
        read.problems.extend(grants.map(|why| (0, why)));
        Ok(read)
    }
}

impl DictionaryRows {
    pub fn digest(&self) -> Version {
        let results: Vec<_> =
            self.results.iter().map(|(line, rows)| (line, rows.digest())).collect();
        Version::of(&(results, &self.problems))
    }
}

/// Why the account may not read a table, if it may not.
fn refusal_of(connection: &mut dyn Connection, table: &str) -> Result<Option<String>> {
    match connection.rows(&format!("SELECT 1 AS one FROM {table} WHERE 1 = 0")) {
        Err(DatabaseError::Query(why)) => Ok(Some(why)),
        outcome => outcome.map(|_| None),
    }
}

fn list(names: &BTreeSet<String>) -> String {
    names.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}
