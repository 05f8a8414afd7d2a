//! What the operator says of the data, beyond descriptions and references.

use crate::model::WHEN;
use crate::model::{AnnotatedReference, Value, WHEN};
use crate::relationships::Relationship;
use crate::{SnapshotRef, condition};
use rkyv::{Archive, Deserialize, Serialize};

/// A condition that a table's rows must meet to count, such as not being cancelled.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StandingFilter {
    /// As the catalog spells it.
    pub table: String,
    /// In the form that [`crate::condition`] reads.
    pub condition: String,
}

/// A business word, such as "net revenue".
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// As the operator wrote it.
    pub name: String,
    /// Other words for the same.
    pub synonyms: Vec<String>,
    /// What it means, or how it is worked out.
    pub definition: Option<String>,
    /// The tables that hold it, as the catalog spells them.
    pub tables: Vec<String>,
}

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
