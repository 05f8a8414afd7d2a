//! The tables that are parts of another: SQL may name them, but no list of tables has them. Each is
//! a [`Definition`] that names its owner.

use crate::archived;
use crate::model::{
    Constraint, Definition, ENFORCED, FOREIGN_KEY, Field, PRIMARY_KEY, Table, UNIQUE, Value,
};
use std::collections::{BTreeMap, BTreeSet};

/// The kind of a PostgreSQL partition, which has its owner's columns.
pub const PARTITION: &str = "PARTITION";
/// The kind of a table that stores a SQLite virtual table. Its `values` are its columns.
pub const SHADOW_TABLE: &str = "SHADOW TABLE";

const OWNER: &str = "TABLE_NAME";
/// The field of a key that says how many partitions have it.
const DECLARED_ON: &str = "DECLARED_ON";

impl Definition {
    /// A part of the table `owner`.
    pub fn part(kind: &str, name: String, owner: &str) -> Self {
        let owner = Field { name: OWNER.to_owned(), value: Value::Text(owner.to_owned()) };
        Self { name, kind: kind.to_owned(), extra: vec![owner], ..Self::default() }
    }

    /// The table that it is a part of.
    pub fn owner(&self) -> Option<&str> {
        self.extra.iter().find_map(|field| match &field.value {
            Value::Text(table) if field.name == OWNER => Some(table.as_str()),
            _ => None,
        })
    }
}

impl archived::Definition {
    /// The table that it is a part of.
    pub fn owner(&self) -> Option<&str> {
        self.extra.iter().find_map(|field| match &field.value {
            archived::Value::Text(table) if field.name == OWNER => Some(table.as_str()),
            _ => None,
        })
    }
}

/// The keys that only the partitions of a table declare.
#[derive(Default)]
pub struct PartitionKeys {
    /// Each without its name, and how many partitions have it.
    pub keys: BTreeMap<Constraint, usize>,
    /// How many partitions hold rows.
    pub partitions: usize,
    /// The columns that the table is split by, at any level. An expression is `None`.
    pub split_by: BTreeSet<Option<String>>,
}

impl PartitionKeys {
    /// Gives the table each foreign key of its partitions, and each unique key that most have.
    pub fn lift(self, table: &mut Table) {
        let total = self.partitions;
        let mut counted: Vec<_> = self.keys.into_iter().collect();
        counted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        for (mut key, count) in counted {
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
            if count < total || !(is_foreign || self.split_by.iter().all(has)) {
                key.mark(ENFORCED, Value::Boolean(false));
            }
            key.mark(DECLARED_ON, Value::Text(format!("{count} of {total} partitions")));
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
