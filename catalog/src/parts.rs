//! The tables that are parts of another: SQL may name them, but no list of tables has them. Each is
//! a [`Definition`] that names its owner.

use crate::model::{Definition, Field, Value};
use crate::{NamedObject, SnapshotRef, archived};

/// The kind of a PostgreSQL partition, which has its owner's columns.
pub const PARTITION: &str = "PARTITION";
/// The kind of a table that stores a SQLite virtual table. Its `values` are its columns.
pub const SHADOW_TABLE: &str = "SHADOW TABLE";

const OWNER: &str = "TABLE_NAME";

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

impl SnapshotRef {
    /// The owners of the partitions that go by a name, or only of one that has exactly that name.
    pub(crate) fn partitioned_by(&self, name: &str, exactly: bool) -> Vec<u32> {
        let owners = self.objects(name).into_iter().filter_map(|object| match object {
            NamedObject::Definition(it)
                if it.kind == PARTITION && (!exactly || it.name == name) =>
            {
                it.owner()
            }
            _ => None,
        });
        let mut ids: Vec<_> = owners.flat_map(|owner| self.table_names.lookup(owner)).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
