//! Each table's references as they are declared, with their targets found. They are what
//! [`relationships`](crate::relationships) are made of.

use crate::TableFinder;
use crate::model::{FOREIGN_KEY, KeyColumn, Table};
use rkyv::{Archive, Serialize};

/// The references of one table.
#[derive(Archive, Serialize, Default)]
pub(crate) struct Declarations {
    pub outgoing: Vec<Reference>,
    /// One for each entry of each column's `ref_tables`, in that order.
    pub declared: Vec<ColumnTarget>,
    /// The `(table, column)` that declare this table, sorted.
    pub referrers: Vec<(u32, u32)>,
}

#[derive(Archive, Serialize)]
pub(crate) struct ColumnTarget {
    pub column: u32,
    pub target_name: String,
    pub target: Option<u32>,
}

/// A way to join one table to another, as the WIT's `reference` describes it.
#[derive(Archive, Serialize)]
pub struct Reference {
    /// The foreign key's name.
    pub name: Option<String>,
    /// Who states it.
    pub origin: Origin,
    /// The target as declared.
    pub target_name: String,
    /// The target, where the catalog has it.
    pub target: Option<u32>,
    /// In key order.
    pub columns: Vec<KeyColumn>,
}

/// Who states a [`Reference`].
#[derive(Archive, Serialize, Clone, Copy)]
pub enum Origin {
    /// A foreign key.
    ForeignKey,
    /// A column's `ns.ref_table`.
    RefTable,
    /// The operator's annotations.
    Annotation,
}

/// The declarations of each table, by position.
pub(crate) fn index(tables: &[Table], finder: &TableFinder) -> Vec<Declarations> {
    let find = |name: &str| finder.find(name).map(|at| at as u32);
    let mut all: Vec<Declarations> = tables.iter().map(|_| Declarations::default()).collect();
    for (id, table) in tables.iter().enumerate() {
        all[id].outgoing = outgoing(table, &find);
        for (column, row) in (0..).zip(&table.columns) {
            for target_name in row.ref_tables.iter().cloned() {
                let target = find(&target_name);
                all[id].declared.push(ColumnTarget { column, target_name, target });
                if let Some(target) = target {
                    all[target as usize].referrers.push((id as u32, column));
                }
            }
        }
    }
    all
}

/// Foreign keys, then annotations, then `ns.ref_table`, each only where it says something new.
fn outgoing(table: &Table, find: &impl Fn(&str) -> Option<u32>) -> Vec<Reference> {
    let reference =
        |name: Option<&String>, origin, target: &String, columns: &[KeyColumn]| Reference {
            name: name.cloned(),
            origin,
            target_name: target.clone(),
            target: find(target),
            columns: columns.to_vec(),
        };
    let mut references = Vec::new();
    for key in table.constraints.iter().filter(|key| key.kind == FOREIGN_KEY) {
        if let Some(target) = key.referenced_table.as_ref().filter(|_| !key.columns.is_empty()) {
            references.push(reference(Some(&key.name), Origin::ForeignKey, target, &key.columns));
        }
    }
    let annotated = table.annotated_references.iter();
    let annotated =
        annotated.map(|row| reference(None, Origin::Annotation, &row.target, &row.columns));
    let declared = table.columns.iter().flat_map(|column| {
        let columns = move || [KeyColumn::new(&column.name, None)];
        column.ref_tables.iter().map(move |to| reference(None, Origin::RefTable, to, &columns()))
    });
    for candidate in annotated.chain(declared) {
        if !references.iter().any(|known| known.covers(&candidate)) {
            references.push(candidate);
        }
    }
    references
}

impl Reference {
    fn covers(&self, other: &Self) -> bool {
        let same_target = match self.target {
            Some(_) => self.target == other.target,
            None => self.target_name == other.target_name,
        };
        let has = |wanted: &KeyColumn| self.columns.iter().any(|own| own.name == wanted.name);
        // An annotation's only further field is its condition, which says something new.
        same_target && other.columns.iter().all(|column| has(column) && column.extra.is_empty())
    }
}
