//! Gives `ivd-discovery` the host's catalog to read, and the host's blobs to answer from.

use crate::query::{Blob, Catalog};
use crate::{Database, STORAGE_PREFIX, ToolError, model};
use ivd_catalog::Pair;
use ivd_catalog::model::{Attribute, Caption, Column, Constraint, KeyColumn, Table};
use ivd_discovery::joining::Origin;
use ivd_discovery::{Index, Reference, Source, Store};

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
        let key = |columns: Vec<model::KeyColumn>| convert!(columns => KeyColumn { name });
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
            constraints: convert!(self.0.constraints(id) => Constraint { kind; columns: key }),
            attributes: convert!(self.0.attributes(id) => Attribute { column, name, value }),
            captions: convert!(self.0.captions(id) => Caption { column, caption, description }),
            ..Table::default()
        })
    }

    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair> {
        self.0.pair(id, storage_prefix).map(|it| Pair { view: it.view, storage: it.storage })
    }

    fn references(&self, table: u32) -> Vec<Reference> {
        let column = |it: model::ColumnPair| KeyColumn::new(it.column, it.referenced);
        let reference = |it: model::Reference| Reference {
            table,
            target: it.target,
            columns: it.columns.into_iter().map(column).collect(),
            origin: match it.origin {
                model::Origin::ForeignKey => Origin::ForeignKey,
                model::Origin::Annotation => Origin::Annotation,
                model::Origin::RefTable => Origin::RefTable,
            },
        };
        self.0.references(table).into_iter().map(reference).collect()
    }
}
