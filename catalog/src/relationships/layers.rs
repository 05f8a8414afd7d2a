//! A table as SQL should see it: for a pair, the view's columns with the keys of both halves.

use super::{Cardinality, ENFORCED, INACTIVE, UniqueKey, VALIDATED};
use crate::model::{PRIMARY_KEY, UNIQUE};
use crate::names::only;
use crate::{SnapshotRef, archived};
use std::cell::OnceCell;

pub(super) struct Layers<'a> {
    pub snapshot: &'a SnapshotRef,
    prefix: Option<&'a str>,
    /// The view's, for a pair.
    pub id: u32,
    pub shown: &'a archived::Table,
    pub storage: Option<u32>,
    keys: OnceCell<Vec<UniqueKey>>,
}

impl<'a> Layers<'a> {
    pub fn of(snapshot: &'a SnapshotRef, table: u32, prefix: Option<&'a str>) -> Option<Self> {
        let pair = prefix.and_then(|prefix| snapshot.pair(table, prefix));
        let (id, storage) = pair.map_or((table, None), |pair| (pair.view, Some(pair.storage)));
        let shown = snapshot.table(id)?;
        Some(Self { snapshot, prefix, id, shown, storage, keys: OnceCell::new() })
    }

    /// Another table of the same snapshot.
    pub fn other(&self, table: u32) -> Option<Self> {
        Self::of(self.snapshot, table, self.prefix)
    }

    pub fn other_named(&self, name: &str) -> Option<Self> {
        self.other(only(&self.snapshot.lookup(name))?)
    }

    /// The view first.
    pub fn halves(&self) -> impl Iterator<Item = u32> + use<> {
        [self.id].into_iter().chain(self.storage)
    }

    fn tables(&self) -> impl Iterator<Item = &'a archived::Table> {
        self.halves().filter_map(|id| self.snapshot.table(id))
    }

    /// A column's name as the view spells it. None where only the storage table has it.
    pub fn spelling(&self, column: &str) -> Option<&'a str> {
        Some(&self.shown.columns[self.shown.column_position(column)?].name)
    }

    /// The primary key first. One that has a column which the view lacks is left out.
    pub fn keys(&self) -> &[UniqueKey] {
        self.keys.get_or_init(|| {
            let constraints = self.tables().flat_map(|table| table.constraints.iter());
            let constraints = constraints
                .filter(|it| (it.kind == PRIMARY_KEY || it.kind == UNIQUE) && holds(it))
                .map(|it| self.key(it.columns.iter().map(|it| &*it.name), it.kind == PRIMARY_KEY));
            // An expression is no column's name, so an index on one gives no key.
            let indexes = self.halves().flat_map(|id| self.snapshot.indexes(id));
            let indexes = indexes
                .filter(|it| it.unique && it.predicate.is_none() && is_active(it))
                .map(|it| self.key(it.columns.iter().map(|it| it.as_str()), false));
            let mut all: Vec<UniqueKey> = constraints.chain(indexes).flatten().collect();
            all.sort_by_key(|key| !key.primary);
            let mut keys: Vec<UniqueKey> = Vec::new();
            for key in all {
                if keys.iter().all(|known| known.columns != key.columns) {
                    keys.push(key);
                }
            }
            keys
        })
    }

    fn key<'n>(&self, names: impl Iterator<Item = &'n str>, primary: bool) -> Option<UniqueKey> {
        let columns = names.map(|name| self.spelling(name).map(str::to_owned));
        let columns: Vec<String> = columns.collect::<Option<_>>()?;
        (!columns.is_empty()).then_some(UniqueKey { columns, primary })
    }

    /// Empty where there is none.
    pub fn primary_key(&self) -> &[String] {
        self.keys().first().filter(|key| key.primary).map_or(&[], |key| &key.columns)
    }

    /// Whether no two rows agree in all these columns.
    pub fn is_unique(&self, columns: &[&str]) -> bool {
        self.keys().iter().any(|key| key.columns.iter().all(|it| columns.contains(&it.as_str())))
    }

    /// Of a reference from these columns to a key.
    pub fn cardinality(&self, columns: &[&str]) -> Cardinality {
        if self.is_unique(columns) { Cardinality::OneToOne } else { Cardinality::ManyToOne }
    }

    /// A view's column rarely says that it is never null, where its storage column does.
    pub fn is_nullable(&self, column: &str) -> bool {
        let forbids_null = |table: &archived::Table| {
            table
                .column_position(column)
                .is_some_and(|at| table.columns[at].nullable == Some(false))
        };
        !self.primary_key().iter().any(|it| it == column) && !self.tables().any(forbids_null)
    }
}

/// Whether the engine vouches that every row keeps to a constraint.
pub(super) fn holds(constraint: &archived::Constraint) -> bool {
    let of_columns = constraint.columns.iter().flat_map(|column| column.extra.iter());
    !constraint.extra.iter().chain(of_columns).any(|field| {
        (field.name == ENFORCED || field.name == VALIDATED)
            && matches!(field.value, archived::Value::Boolean(false))
    })
}

fn is_active(index: &archived::Index) -> bool {
    !index.extra.iter().any(|field| {
        field.name == INACTIVE && matches!(field.value, archived::Value::Boolean(true))
    })
}
