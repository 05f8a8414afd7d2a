//! A partitioned table is one table. It takes the names of its partitions, and the keys that only
//! they declare.

use super::row::Row;
use super::{keys, objects};
use crate::engines::Result;
use ivd_catalog::Catalog;
use ivd_catalog::model::{Constraint, Definition, FOREIGN_KEY, PRIMARY_KEY, Table, UNIQUE, Value};
use ivd_catalog::parts::PARTITION;
use ivd_catalog::relationships::ENFORCED;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The field of a key that says how many partitions have it.
const DECLARED_ON: &str = "DECLARED_ON";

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

    /// Gives a table each foreign key of its partitions, and each unique key that most have.
    pub fn lift_keys(&mut self, oid: u32, table: &mut Table) {
        let leaves = |oid: &u32| self.leaves.get(oid).copied().unwrap_or(0);
        let total = leaves(&oid);
        let declared = self.keys.remove(&oid).unwrap_or_default().into_iter();
        let mut counted: Vec<(usize, _)> =
            declared.map(|(key, partitions)| (partitions.iter().map(leaves).sum(), key)).collect();
        counted.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        for (count, mut key) in counted {
            let is_foreign = key.kind == FOREIGN_KEY;
            let is_known = table.constraints.iter().any(|known| is_same_key(known, &key));
            if is_known || (!is_foreign && 2 * count <= total) {
                continue;
            }
            if key.kind == PRIMARY_KEY && table.constraints.iter().any(|it| it.kind == PRIMARY_KEY)
            {
                key.kind = UNIQUE.to_owned();
            }
            // Two partitions may hold one value, unless that value chooses the partition.
            let has = |name: &Option<String>| {
                key.columns.iter().any(|it| Some(&it.name) == name.as_ref())
            };
            let spans_partitions = self.split_by.get(&oid).is_some_and(|all| all.iter().all(has));
            if count < total || !(is_foreign || spans_partitions) {
                keys::mark(&mut key, ENFORCED, Value::Boolean(false));
            }
            keys::mark(
                &mut key,
                DECLARED_ON,
                Value::Text(format!("{count} of {total} partitions")),
            );
            table.constraints.push(key);
        }
    }
}

fn is_same_key(a: &Constraint, b: &Constraint) -> bool {
    let columns = |key: &Constraint| -> Vec<_> {
        key.columns.iter().map(|it| (it.name.clone(), it.referenced.clone())).collect()
    };
    a.referenced_table == b.referenced_table && columns(a) == columns(b)
}
