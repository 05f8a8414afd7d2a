//! What each column declares as its `ns.ref_table`, in both directions.

use crate::declarations::{ArchivedColumnTarget, ArchivedReference};
use crate::{Page, SnapshotRef, Window};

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

impl SnapshotRef {
    /// A table's references as they are declared, with no regard to pairs.
    pub fn references(&self, table: u32) -> &[ArchivedReference] {
        self.declared.get(table as usize).map_or(&[], |it| &it.outgoing)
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
        let declared = targets.iter().filter_map(|id| self.declared.get(*id as usize));
        let mut found: Vec<(u32, u32)> = declared
            .flat_map(|it| it.referrers.iter())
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

    fn declarations(&self, table: u32) -> impl Iterator<Item = (u32, &ArchivedColumnTarget)> {
        let declared = self.declared[table as usize].declared.iter();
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
