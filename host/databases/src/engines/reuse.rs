//! Lets a load take the tables that have not changed from the last snapshot.
//!
//! An engine gives each table a stamp, which changes whenever its parts may have. The snapshot does
//! not hold a table as it was read, though: annotations and `IVD$` views may have rewritten it. So a
//! table is taken only where its stamp and its digest are both as the [`Ledger`] has them.

use super::Version;
use ivd_catalog::model::Table;
use ivd_catalog::{Catalog, SnapshotRef, archived};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

/// What an engine says of the catalog that it has just read.
#[derive(Default)]
pub struct Stamps {
    /// Of all else that the tables' parts depend on. A later load may find more, but none fewer.
    pub surroundings: BTreeSet<Version>,
    /// By name. A table with none is always read.
    pub tables: HashMap<String, Version>,
}

/// What a load read, in eight bytes a table.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    surroundings: BTreeSet<Version>,
    tables: BTreeSet<Version>,
}

/// The last snapshot, and the ledger of its load.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub snapshot: &'a SnapshotRef,
    pub ledger: &'a Ledger,
}

impl Ledger {
    pub fn new(catalog: &Catalog, stamps: Stamps) -> Self {
        if stamps.tables.is_empty() {
            return Self::default();
        }
        let mut parts: HashMap<&str, Vec<Version>> = HashMap::new();
        let indexes = catalog.indexes.iter().map(|it| (&it.table, Version::of(it)));
        let triggers =
            catalog.triggers.iter().filter_map(|it| Some((it.table.as_ref()?, Version::of(it))));
        for (table, part) in indexes.chain(triggers) {
            parts.entry(table).or_default().push(part);
        }
        let tables = catalog.tables.iter().filter_map(|table| {
            let parts = parts.get(&*table.name).into_iter().flatten().copied();
            Some(entry(*stamps.tables.get(&table.name)?, table, parts))
        });
        Self { tables: tables.collect(), surroundings: stamps.surroundings }
    }
}

impl Previous<'_> {
    /// Whether any table can be taken among these surroundings.
    pub fn holds_in(&self, surroundings: &BTreeSet<Version>) -> bool {
        !self.ledger.tables.is_empty() && self.ledger.surroundings.is_subset(surroundings)
    }

    /// Gives `table` its source, columns and constraints, and `catalog` its indexes and triggers,
    /// if they have not changed. Tells whether it did.
    pub fn fill(&self, table: &mut Table, stamp: Version, catalog: &mut Catalog) -> bool {
        let [id] = self.snapshot.lookup(&table.name)[..] else { return false };
        let Some(mut old) = self.snapshot.table(id).map(archived::Table::thaw) else {
            return false;
        };
        old.columns.iter_mut().for_each(|column| column.ref_tables = Vec::new());
        let indexes: Vec<_> = self.snapshot.indexes(id).iter().map(archived::Index::thaw).collect();
        let triggers: Vec<_> =
            self.snapshot.triggers(id).iter().map(archived::Trigger::thaw).collect();
        let parts = indexes.iter().map(Version::of).chain(triggers.iter().map(Version::of));
        if old.name != table.name || !self.ledger.tables.contains(&entry(stamp, &old, parts)) {
            return false;
        }
        (table.source, table.columns, table.constraints) =
            (old.source, old.columns, old.constraints);
        catalog.indexes.extend(indexes);
        catalog.triggers.extend(triggers);
        true
    }
}

fn entry(stamp: Version, table: &Table, parts: impl Iterator<Item = Version>) -> Version {
    let sets = [Version::of_set(&table.constraints), Version::of_set(parts)];
    Version::of(&(stamp, &table.name, &table.source, &table.columns, sets))
}
