//! What the data means: a snapshot's codes, standing filters, conditions and terms.

use crate::codes::CodeList;
use crate::model::{AnnotatedReference, Value, WHEN};
use crate::names::same;
use crate::relationships::Relationship;
pub use crate::supplement::{ArchivedTerm, StandingFilter, Term};
use crate::{SnapshotRef, condition};
use rkyv::rancor::{Panic, ResultExt};

impl AnnotatedReference {
    /// What a row must meet for the reference to hold, in the form that [`crate::condition`] reads.
    pub fn condition(&self) -> Option<&str> {
        match &self.columns.first()?.extra.iter().find(|field| field.name == WHEN)?.value {
            Value::Text(condition) => Some(condition),
            _ => None,
        }
    }
}

impl SnapshotRef {
    /// The codes of a table's columns, in column order. With a prefix, a view's columns also have
    /// those of their storage columns.
    pub fn codes(&self, table: u32, prefix: Option<&str>) -> Vec<CodeList> {
        let Some(own) = self.table(table) else { return Vec::new() };
        let lists_of = |id: u32| {
            rkyv::deserialize::<Vec<CodeList>, Panic>(&self.codes[id as usize]).always_ok()
        };
        let mut lists = lists_of(table);
        let Some(storage) = self.storage_of(table, prefix) else { return lists };
        for stored in lists_of(storage) {
            let Some(at) = own.column_position(&stored.column) else { continue };
            let is_twin = |it: &&mut CodeList| {
                same(&it.column, &stored.column) && it.condition == stored.condition
            };
            match lists.iter_mut().find(is_twin) {
                Some(list) => list.merge(&stored),
                None => lists.push(CodeList { column: own.columns[at].name.to_string(), ..stored }),
            }
        }
        lists
            .sort_by_cached_key(|list| (own.column_position(&list.column), list.condition.clone()));
        lists
    }

    /// The conditions that a table's rows must all meet to count. With a prefix, a view also has
    /// those of its storage table that it has the columns for.
    pub fn standing_filters(&self, table: u32, prefix: Option<&str>) -> Vec<&str> {
        let Some(own) = self.table(table) else { return Vec::new() };
        let mut conditions = self.filters_on(table);
        let stored = self.storage_of(table, prefix).into_iter().flat_map(|it| self.filters_on(it));
        for stored in stored {
            let fits = condition::columns(stored).all(|name| own.column_position(&name).is_some());
            if fits && !conditions.contains(&stored) {
                conditions.push(stored);
            }
        }
        conditions
    }

    /// Those of [`Self::relationships`] that hold only under a condition. It costs next to nothing
    /// for a table that has no annotated reference.
    pub fn conditional_relationships(&self, table: u32, prefix: Option<&str>) -> Vec<Relationship> {
        let halves = std::iter::once(table).chain(self.storage_of(table, prefix));
        let references =
            halves.filter_map(|id| self.table(id)).flat_map(|it| &*it.annotated_references);
        if references.flat_map(|it| &*it.columns).all(|column| column.extra.is_empty()) {
            return Vec::new();
        }
        let all = self.relationships(table, prefix);
        let holds_always = |one: &Relationship| {
            let mut twins =
                all.iter().filter(|it| it.target == one.target && it.columns == one.columns);
            twins.any(|it| it.condition.is_none())
        };
        all.iter().filter(|it| !holds_always(it)).cloned().collect()
    }

    /// The terms, by name.
    pub fn terms(&self) -> &[ArchivedTerm] {
        &self.supplement().terms
    }

    fn filters_on(&self, table: u32) -> Vec<&str> {
        let filters = self.rows_of(table, &self.supplement().filters, |row| Some(&row.table));
        filters.iter().map(|filter| filter.condition.as_str()).collect()
    }
}
