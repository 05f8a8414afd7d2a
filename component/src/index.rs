//! Gives `ivd-discovery` the host's catalog to read, and the host's blobs to answer from.

use crate::error::excerpt;
use crate::meaning::code_lists;
use crate::query::{Blob, Catalog};
use crate::relationships::{relationships, unique_keys};
use crate::{Database, STORAGE_PREFIX, ToolError, model};
use ivd_catalog::Pair;
use ivd_catalog::codes::CodeList;
use ivd_catalog::model::{Attribute, Caption, Column, Table};
use ivd_catalog::relationships::{RejectedGuess, Relationship, UniqueKey};
use ivd_discovery::{Hint, HintKind, Index, Source, Store};

/// Builds the index of one snapshot.
pub fn prepare(catalog: &Catalog) -> Vec<Blob> {
    crate::log_panics();
    let blobs = ivd_discovery::prepare(&Imported(catalog), STORAGE_PREFIX);
    blobs.into_iter().map(|(key, bytes)| Blob { key, bytes }).collect()
}

/// Waits until the snapshot is indexed.
pub fn open(database: &Database) -> Result<Index<'_>, ToolError> {
    database.catalog.prepared(&[]).map_err(|why| {
        ToolError::QueryFailed(format!(
            "{why} ivd__search_objects and ivd__describe_table work without the index."
        ))
    })?;
    Ok(Index::open(database))
}

/// Refuses a `variant` argument, and names some of those that there are.
pub fn unknown_variant(asked: &str, known: &[String]) -> ToolError {
    const EXAMPLES: usize = 12;
    let remedy = match &known[..known.len().min(EXAMPLES)] {
        [] => "No table of this database is repeated, so leave `variant` out.".to_owned(),
        first => format!("There are {}, such as {}.", known.len(), first.join(", ")),
    };
    ToolError::InvalidArgument(format!("No table has the variant {}. {remedy}", excerpt(asked)))
}

impl Store for Database {
    fn blobs(&self, keys: &[String]) -> Vec<Option<Vec<u8>>> {
        self.catalog.prepared(keys).expect("only the first read of a snapshot can fail")
    }
}

struct Imported<'a>(&'a Catalog);

/// Fills a row of the catalog's model with some fields of the host's row.
macro_rules! convert {
    ($rows:expr => $row:ident { $($field:ident),* $(; $other:ident: $with:expr)? }) => {
        $rows.into_iter().map(|it| $row {
            $($field: it.$field,)* $($other: $with(it.$other),)? ..$row::default()
        }).collect()
    };
}

impl Source for Imported<'_> {
    fn table_count(&self) -> u32 {
        self.0.summary().table_count
    }

    fn table(&self, id: u32) -> Option<Table> {
        let model::Table { name, schema, bare_name, kind, description, row_estimate, .. } =
            self.0.table(id)?;
        Some(Table {
            name,
            schema,
            bare_name,
            kind,
            description,
            row_estimate,
            columns: convert!(self.0.columns(id) => Column {
                name, data_type, nullable, description; enum_values: Option::unwrap_or_default
            }),
            attributes: convert!(self.0.attributes(id) => Attribute { column, name, value }),
            captions: convert!(self.0.captions(id) => Caption { column, caption, description }),
            ..Table::default()
        })
    }

    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair> {
        self.0.pair(id, storage_prefix).map(|it| Pair { view: it.view, storage: it.storage })
    }

    fn relationships(&self, id: u32, storage_prefix: &str) -> Vec<Relationship> {
        relationships(self.0, id, storage_prefix)
    }

    fn unique_keys(&self, id: u32, storage_prefix: &str) -> Vec<UniqueKey> {
        unique_keys(self.0, id, storage_prefix)
    }

    fn codes(&self, id: u32, storage_prefix: &str) -> Vec<CodeList> {
        code_lists(self.0, id, storage_prefix)
    }

    fn hints(&self) -> Vec<Hint> {
        let terms = self.0.terms().into_iter().map(|term| Hint {
            kind: HintKind::Term,
            titles: [vec![term.name], term.synonyms].concat(),
            text: term.definition,
            tables: term.tables,
        });
        let examples = self.0.saved_queries().into_iter().map(|query| Hint {
            kind: HintKind::Example,
            titles: vec![query.question],
            text: query.sql,
            tables: query.tables,
        });
        terms.chain(examples).collect()
    }

    fn uses(&self) -> Vec<(u32, u32)> {
        self.0.table_uses().into_iter().map(|it| (it.table, it.uses)).collect()
    }

    fn excluded_guesses(&self, id: u32, storage_prefix: &str) -> Vec<RejectedGuess> {
        let declared = self.0.ref_tables(id, Some(storage_prefix)).into_iter();
        let rejected = self.0.rejected_guesses(id, Some(storage_prefix)).into_iter();
        (declared.map(|it| RejectedGuess { column: it.column, target: None }))
            .chain(rejected.map(|it| RejectedGuess { column: it.column, target: it.target }))
            .collect()
    }
}
