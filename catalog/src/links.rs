//! Each table's references as they are declared, with their targets found. They are what
//! [`relationships`](crate::relationships) are made of.

use crate::model::{FOREIGN_KEY, KeyColumn, Table};
use crate::{Page, SnapshotRef, TableFinder, Window};
use rkyv::{Archive, Serialize};

/// The references of one table.
#[derive(Archive, Serialize, Default)]
pub(crate) struct Links {
    outgoing: Vec<Link>,
    /// One for each entry of each column's `ref_tables`, in that order.
    declared: Vec<Declaration>,
    /// The `(table, column)` that declare this table, sorted.
    referrers: Vec<(u32, u32)>,
}

#[derive(Archive, Serialize)]
struct Declaration {
    column: u32,
    target_name: String,
    target: Option<u32>,
}

/// A way to join one table to another, as the WIT's `reference` describes it.
#[derive(Archive, Serialize)]
pub struct Link {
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

/// Who states a [`Link`].
#[derive(Archive, Serialize, Clone, Copy)]
pub enum Origin {
    /// A foreign key.
    ForeignKey,
    /// A column's `ns.ref_table`.
    RefTable,
    /// The operator's annotations.
    Annotation,
}

/// A column's `ns.ref_table`.
#[derive(Debug)]
pub struct RefTable<'a> {
    /// The declaring column.
    pub column: &'a str,
    /// The target as declared.
    pub target_name: &'a str,
    /// The target, where the catalog has it.
    pub target: Option<u32>,
}

/// The links of each table, by position.
pub(crate) fn index(tables: &[Table], finder: &TableFinder) -> Vec<Links> {
    let find = |name: &str| finder.find(name).map(|at| at as u32);
    let mut all: Vec<Links> = tables.iter().map(|_| Links::default()).collect();
    for (id, table) in tables.iter().enumerate() {
        all[id].outgoing = outgoing(table, &find);
        for (column, row) in (0..).zip(&table.columns) {
            for target_name in row.ref_tables.iter().cloned() {
                let target = find(&target_name);
                all[id].declared.push(Declaration { column, target_name, target });
                if let Some(target) = target {
                    all[target as usize].referrers.push((id as u32, column));
                }
            }
        }
    }
    all
}

/// Foreign keys, then annotations, then `ns.ref_table`, each only where it says something new.
fn outgoing(table: &Table, find: &impl Fn(&str) -> Option<u32>) -> Vec<Link> {
    let link = |name: Option<&String>, origin, target: &String, columns: &[KeyColumn]| Link {
        name: name.cloned(),
        origin,
        target_name: target.clone(),
        target: find(target),
        columns: columns.to_vec(),
    };
    let mut links = Vec::new();
    for key in table.constraints.iter().filter(|key| key.kind == FOREIGN_KEY) {
        if let Some(target) = key.referenced_table.as_ref().filter(|_| !key.columns.is_empty()) {
            links.push(link(Some(&key.name), Origin::ForeignKey, target, &key.columns));
        }
    }
    let annotated = table.annotated_references.iter();
    let annotated = annotated.map(|row| link(None, Origin::Annotation, &row.target, &row.columns));
    let declared = table.columns.iter().flat_map(|column| {
        let columns = move || [KeyColumn::new(&column.name, None)];
        column.ref_tables.iter().map(move |to| link(None, Origin::RefTable, to, &columns()))
    });
    for candidate in annotated.chain(declared) {
        if !links.iter().any(|known| known.covers(&candidate)) {
            links.push(candidate);
        }
    }
    links
}

impl Link {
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

impl SnapshotRef {
    /// Every known way to join from a table.
    pub fn references(&self, table: u32) -> &[ArchivedLink] {
        self.links.get(table as usize).map_or(&[], |links| &links.outgoing)
    }

    /// What a table's columns declare. With a prefix, a view's column that declares nothing takes
    /// what its storage column does.
    pub fn ref_tables(&self, table: u32, prefix: Option<&str>) -> Vec<RefTable<'_>> {
        let Some(own) = self.table(table) else { return Vec::new() };
        let mut rows: Vec<_> = self.declarations(table).collect();
        let pair = prefix.and_then(|prefix| self.pair(table, prefix));
        if let Some(pair) = pair.filter(|pair| pair.view == table) {
            rows.extend(self.declarations(pair.storage).filter_map(|(column, declaration)| {
                Some((self.heir(pair.storage, column, table)?, declaration))
            }));
            rows.sort_by_key(|(column, _)| *column);
        }
        rows.into_iter()
            .map(|(column, declaration)| RefTable {
                column: &own.columns[column as usize].name,
                target_name: &declaration.target_name,
                target: declaration.target.as_ref().map(|id| id.to_native()),
            })
            .collect()
    }

    /// The inverse of [`Self::ref_tables`], as `(table, column)`. With a prefix, both halves of
    /// the table's pair are targets, and storage tables are not referrers.
    pub fn referrers(
        &self,
        table: u32,
        prefix: Option<&str>,
        window: Window,
    ) -> Page<(&str, &str)> {
        let prefix = self.prefix_in_use(prefix);
        let targets = match prefix.and_then(|prefix| self.pair(table, prefix)) {
            Some(pair) => vec![pair.view, pair.storage],
            None => vec![table],
        };
        let declared = targets.iter().filter_map(|id| self.links.get(*id as usize));
        let mut found: Vec<(u32, u32)> = declared
            .flat_map(|links| links.referrers.iter())
            .map(|row| (row.0.to_native(), row.1.to_native()))
            .filter_map(|(table, column)| match self.view_of(table, prefix) {
                Some(view) => Some((view, self.heir(table, column, view)?)),
                None => Some((table, column)),
            })
            .collect();
        found.sort_unstable();
        found.dedup();
        window.page(&found, |(table, column)| {
            let table = &self.catalog.tables[*table as usize];
            (table.name.as_str(), table.columns[*column as usize].name.as_str())
        })
    }

    fn declarations(&self, table: u32) -> impl Iterator<Item = (u32, &ArchivedDeclaration)> {
        let declared = self.links[table as usize].declared.iter();
        declared.map(|declaration| (declaration.column.to_native(), declaration))
    }

    /// The view's column that takes over what a storage column declares.
    fn heir(&self, storage: u32, column: u32, view: u32) -> Option<u32> {
        let name = &self.table(storage)?.columns.get(column as usize)?.name;
        let view = self.table(view)?;
        let at = view.column_position(name)?;
        view.columns[at].ref_tables.is_empty().then_some(at as u32)
    }
}
