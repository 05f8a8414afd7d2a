//! The one answer to "what refers to what, and how many".
//!
//! It merges foreign keys, annotations, `ns.ref_table` and the joins that people wrote, and it
//! treats a pair as one table. Nothing here is a guess. It is worked out for one table at a time,
//! so it adds nothing to the time that a snapshot takes to build.

mod declared;
mod layers;
mod learned;
#[cfg(test)]
mod tests;

pub use crate::model::{ENFORCED, INACTIVE, PERIOD, VALIDATED, WHEN};

use crate::SnapshotRef;
use layers::Layers;

/// One way in which a table refers to another, or to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Relationship {
    /// The referring table, or the view of its pair.
    pub table: u32,
    /// The table that is referred to, or the view of its pair.
    pub target: u32,
    /// In key order, and never empty.
    pub columns: Vec<ColumnPair>,
    /// The surest of those who state it.
    pub origin: Origin,
    /// The foreign key's name.
    pub name: Option<String>,
    /// From `table` to `target`.
    pub cardinality: Cardinality,
    /// Whether a row of `table` may have no counterpart.
    pub optional: bool,
    /// Whether the source names no column of the target, so that its key was taken.
    pub key_assumed: bool,
    /// Whether the engine vouches for every row.
    pub enforced: bool,
    /// Whether the last pair holds ranges, which join where they overlap.
    pub period: bool,
    /// SQL over the columns of `table`, each in double quotes. Only the rows that meet it refer.
    pub condition: Option<String>,
    /// How many views, routines and saved queries join this way.
    pub uses: u32,
    /// Why it was guessed.
    pub reason: Option<String>,
}

/// One equality of a join, spelled as the two tables spell it.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnPair {
    /// In the referring table.
    pub column: String,
    /// In the target. Absent where the source names none, and the target has no primary key.
    pub referenced: Option<String>,
}

/// Who says that a relationship exists, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A foreign key.
    ForeignKey,
    /// The operator's annotations.
    Annotation,
    /// A column's `ns.ref_table`.
    RefTable,
    /// A view, a routine or a saved query joins this way.
    Sql,
    /// Only names and types suggest it. A snapshot never gives one.
    Guess,
}

/// How many rows of each side meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cardinality {
    /// A row has at most one counterpart, which other rows may share.
    ManyToOne,
    /// No two rows share a counterpart.
    OneToOne,
    /// Neither side is known to be unique.
    ManyToMany,
}

/// Columns in which no two rows agree.
#[derive(Clone, Debug, PartialEq)]
pub struct UniqueKey {
    /// In key order, and never empty.
    pub columns: Vec<String>,
    /// Whether it is the primary key.
    pub primary: bool,
}

/// A guess that the operator has struck out.
#[derive(Clone, Debug, PartialEq)]
pub struct RejectedGuess {
    /// The column that seems to refer to something.
    pub column: String,
    /// What it does not refer to. With none, it refers to nothing.
    pub target: Option<u32>,
}

impl Relationship {
    /// A plain reference from many rows to one, of which nothing more is known.
    pub fn new(table: u32, target: u32, columns: Vec<ColumnPair>, origin: Origin) -> Self {
        Self {
            table,
            target,
            columns,
            origin,
            name: None,
            cardinality: Cardinality::ManyToOne,
            optional: true,
            key_assumed: false,
            enforced: false,
            period: false,
            condition: None,
            uses: 0,
            reason: None,
        }
    }

    /// The columns of the referring table.
    pub fn own_columns(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|pair| pair.column.as_str())
    }
}

impl SnapshotRef {
    /// Every stated way in which a table refers to another, in the order of its columns.
    ///
    /// With a prefix, either half of a pair stands for the view. What the view's columns declare
    /// takes the place of what the storage table's do, and no column that a view lacks is named.
    pub fn relationships(&self, table: u32, prefix: Option<&str>) -> Vec<Relationship> {
        let Some(own) = Layers::of(self, table, self.prefix_in_use(prefix)) else {
            return Vec::new();
        };
        let mut found = declared::relationships(&own);
        learned::add(&own, &mut found);
        found.sort_by_cached_key(|it| own.shown.column_position(it.own_columns().last()?));
        found
    }

    /// A table's primary key, then its unique constraints and indexes. A partial index, or one on
    /// an expression, is no key. A prefix works as in [`Self::relationships`].
    pub fn unique_keys(&self, table: u32, prefix: Option<&str>) -> Vec<UniqueKey> {
        Layers::of(self, table, prefix).map_or_else(Vec::new, |own| own.keys().to_vec())
    }

    /// The guesses about a table's columns that must not be made. A prefix works as in
    /// [`Self::relationships`].
    pub fn rejected_guesses(&self, table: u32, prefix: Option<&str>) -> Vec<RejectedGuess> {
        let Some(own) = Layers::of(self, table, prefix) else { return Vec::new() };
        let sorted = &self.supplement().rejected_references;
        let rows = own.halves().flat_map(|id| self.rows_of(id, sorted, |row| Some(&row.table)));
        rows.filter_map(|row| {
            let target = match row.target.as_deref() {
                Some(name) => Some(own.other_named(name)?.id),
                None => None,
            };
            Some(RejectedGuess { column: own.spelling(&row.column)?.to_owned(), target })
        })
        .collect()
    }
}
