//! Where a catalog is read from: a snapshot, or the host of a guest.

use crate::joining::Origin;
use ivd_catalog::archived::{self, Text};
use ivd_catalog::model::{KeyColumn, Table};
use ivd_catalog::{Pair, SnapshotRef};

/// A catalog whose tables go by their position in name order.
pub trait Source {
    /// Every table's id is below this.
    fn table_count(&self) -> u32;
    /// A table with its columns, constraints, attributes and captions.
    fn table(&self, id: u32) -> Option<Table>;
    /// The pair that a table is either half of.
    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair>;
    /// Every stated way to join from a table.
    fn references(&self, id: u32) -> Vec<Reference>;
}

/// A stated way to join from a table.
pub struct Reference {
    /// The table that refers.
    pub table: u32,
    /// The table that is referred to, where the catalog has it.
    pub target: Option<u32>,
    /// In key order.
    pub columns: Vec<KeyColumn>,
    /// Who states it.
    pub origin: Origin,
}

impl Source for SnapshotRef {
    fn table_count(&self) -> u32 {
        self.table_count()
    }

    fn table(&self, id: u32) -> Option<Table> {
        self.table(id).map(archived::Table::thaw)
    }

    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair> {
        self.pair(id, storage_prefix)
    }

    fn references(&self, table: u32) -> Vec<Reference> {
        let column = |it: &archived::KeyColumn| KeyColumn::new(&*it.name, it.referenced.owned());
        let reference = |link: &archived::Link| Reference {
            table,
            target: link.target.as_ref().map(|id| id.to_native()),
            columns: link.columns.iter().map(column).collect(),
            origin: match link.origin {
                archived::Origin::ForeignKey => Origin::ForeignKey,
                archived::Origin::Annotation => Origin::Annotation,
                archived::Origin::RefTable => Origin::RefTable,
            },
        };
        self.references(table).iter().map(reference).collect()
    }
}
