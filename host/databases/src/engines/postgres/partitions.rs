//! A partitioned table is one table. It takes the names of its partitions, and the keys that only
//! they declare.

use super::objects;
use super::row::Row;
use crate::engines::Result;
use ivd_catalog::Catalog;
use ivd_catalog::model::{Constraint, Definition, Table};
use ivd_catalog::parts::{PARTITION, PartitionKeys};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Tables and partitions go by their oids.
#[derive(Default)]
pub struct Partitions {
    /// How many partitions that hold rows each one is, or has beneath it.
    leaves: HashMap<u32, usize>,
    /// The columns that a table is split by, at any level. An expression is `None`.
    split_by: HashMap<u32, BTreeSet<Option<String>>>,
    /// A table's keys without their names, each with the partitions that declare it.
    keys: HashMap<u32, BTreeMap<Constraint, BTreeSet<u32>>>,
}

impl Partitions {
    pub fn add(&mut self, row: &Row, owner: &Table, catalog: &mut Catalog) -> Result<()> {
        for member in row.try_get::<_, Vec<u32>>("lineage")? {
            *self.leaves.entry(member).or_default() += 1;
        }
        let columns: Vec<Option<String>> = row.try_get("split_by")?;
        self.split_by.entry(row.try_get("owner")?).or_default().extend(columns);
        if let (name, schema @ Some(_)) = objects::name_and_schema(row, catalog)? {
            let part = Definition::part(PARTITION, name, &owner.name);
            let description = row.try_get("description")?;
            catalog.definitions.push(Definition { schema, description, ..part });
        }
        Ok(())
    }

    pub fn add_key(&mut self, table: u32, partition: u32, key: Constraint) {
        let key = Constraint { name: String::new(), ..key };
        self.keys.entry(table).or_default().entry(key).or_default().insert(partition);
    }

    pub fn lift_keys(&mut self, oid: u32, table: &mut Table) {
        let leaves = |oid: &u32| self.leaves.get(oid).copied().unwrap_or(0);
        let declared = self.keys.remove(&oid).unwrap_or_default().into_iter();
        let keys = declared.map(|(key, partitions)| (key, partitions.iter().map(leaves).sum()));
        let split_by = self.split_by.remove(&oid).unwrap_or_default();
        PartitionKeys { keys: keys.collect(), partitions: leaves(&oid), split_by }.lift(table);
    }
}
