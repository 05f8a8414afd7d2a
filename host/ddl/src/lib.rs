//! Reads a database's catalog from the script of its schema, as the engine's own tools write it.
//! Nothing is executed, and no row is kept.
//!
//! `split` cuts a script into statements. `statements` applies each to a `draft`, and `finish`
//! makes a catalog of that. All that differs between engines is in a [`Dialect`].

mod dialect;
mod draft;
mod files;
mod finish;
mod partitions;
mod reader;
pub mod split;
mod statements;
mod telltales;
#[cfg(test)]
mod tests;
mod tokens;
mod views;

pub use dialect::{DIALECTS, Dialect};
pub use files::list;

use draft::Draft;
use ivd_catalog::names::same;
use ivd_catalog::{Catalog, Supplement};
use reader::Reader;
use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

/// How scripts are read.
#[derive(Clone)]
pub struct Options {
    /// The engine that they were written for.
    pub dialect: &'static Dialect,
    /// That of files with no byte-order mark. With none, it is UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// The schema whose tables go by their bare names. With none, the dialect chooses.
    pub default_schema: Option<String>,
}

/// What scripts make.
pub struct Schema {
    /// As an engine would give it.
    pub catalog: Catalog,
    /// What else they tell.
    pub supplement: Supplement,
    /// Each statement that could not be read, with its file and line. None quotes a script.
    pub problems: Vec<String>,
}

impl Schema {
    /// Leaves only what is in these schemas. The error names one that the scripts lack.
    pub fn keep(&mut self, schemas: &[String]) -> Result<(), String> {
        let Catalog { tables, indexes, triggers, routines, definitions, .. } = &mut self.catalog;
        let is = |own: &Option<String>, name: &str| own.as_ref().is_some_and(|it| same(it, name));
        if let Some(name) = schemas.iter().find(|it| !tables.iter().any(|t| is(&t.schema, it))) {
            return Err(format!("the script makes no table in the schema {name}; check `schemas`"));
        }
        let is_kept = |own: &Option<String>| schemas.iter().any(|name| is(own, name));
        tables.retain(|it| is_kept(&it.schema));
        routines.retain(|it| is_kept(&it.schema));
        definitions.retain(|it| is_kept(&it.schema));
        let kept: HashSet<_> = tables.iter().map(|it| &it.name).collect();
        indexes.retain(|it| kept.contains(&it.table));
        triggers.retain(|it| it.table.iter().all(|table| kept.contains(table)));
        Ok(())
    }
}

/// Reads a file, or the scripts in a folder. The error names the cause and the remedy.
pub fn read_path(path: &Path, options: &Options) -> Result<Schema, String> {
    let scripts = list(path)?.into_iter().map(|file| {
        let name = file.display().to_string();
        let script = files::open(&file, options.encoding);
        Ok((name.clone(), script.map_err(|error| format!("cannot read {name}: {error}"))?))
    });
    read(&path.display().to_string(), scripts, options)
}

/// Reads scripts in UTF-8, each with its name. `name` is that of them all.
pub fn read(
    name: &str,
    scripts: impl IntoIterator<Item = Result<(String, impl Read), String>>,
    options: &Options,
) -> Result<Schema, String> {
    let dialect = options.dialect;
    let mut reader = Reader::new(Draft::new(dialect, options.default_schema.as_deref()));
    for script in scripts {
        let (name, script) = script?;
        reader.read(name, script)?;
    }
    if let Some(Dialect { name: other, .. }) = reader.telltales.other_than(dialect) {
        let given = dialect.name;
        return Err(format!(
            "{name} is written for {other}, and not {given}; give dialect={other}"
        ));
    }
    reader.finish();
    let schema = finish::schema(reader);
    if schema.catalog.tables.is_empty() {
        let first = schema.problems.first().map(|it| format!(" ({it})")).unwrap_or_default();
        return Err(format!(
            "{name} makes no table in the dialect {}{first}; export the schema with its CREATE \
             TABLE statements",
            dialect.name
        ));
    }
    Ok(schema)
}
