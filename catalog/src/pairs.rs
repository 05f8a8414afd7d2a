//! Finds the view and the storage table that belong together, for a prefix that the caller names.

use crate::model::is_view;
use crate::names::{only, same};
use crate::{SnapshotRef, archived};

/// A view, and the table that stores its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// `X`.
    pub view: u32,
    /// `X` with the prefix before it.
    pub storage: u32,
}

impl SnapshotRef {
    /// The pair that a table is either half of.
    pub fn pair(&self, table: u32, prefix: &str) -> Option<Pair> {
        // Each half must name the other, or `NS_DEPO` would pair with both `DEPO` and `Depo`.
        let pair = if is_view(&self.table(table)?.kind) {
            let storage = self.storage_named_for(table, prefix)?;
            (self.view_named_in(storage, prefix)? == table).then_some(Pair { view: table, storage })
        } else {
            let view = self.view_named_in(table, prefix)?;
            (self.storage_named_for(view, prefix)? == table)
                .then_some(Pair { view, storage: table })
        };
        pair.filter(|_| !prefix.is_empty())
    }

    /// The view that stands in front of a table.
    pub(crate) fn view_of(&self, table: u32, prefix: Option<&str>) -> Option<u32> {
        let prefix = prefix.filter(|_| self.table(table).is_some_and(|it| !is_view(&it.kind)))?;
        Some(self.pair(table, prefix)?.view)
    }

    /// The storage table that stands behind a view.
    pub(crate) fn storage_of(&self, view: u32, prefix: Option<&str>) -> Option<u32> {
        self.pair(view, prefix?).filter(|pair| pair.view == view).map(|pair| pair.storage)
    }

    /// Drops a prefix that no name has, which spares most catalogs every test for a pair.
    pub(crate) fn prefix_in_use<'a>(&self, prefix: Option<&'a str>) -> Option<&'a str> {
        prefix.filter(|prefix| self.table_names.any_starts_with(prefix))
    }

    fn storage_named_for(&self, view: u32, prefix: &str) -> Option<u32> {
        let view = self.table(view)?;
        self.sibling(view, &format!("{prefix}{}", view.bare_name))
    }

    fn view_named_in(&self, storage: u32, prefix: &str) -> Option<u32> {
        let storage = self.table(storage)?;
        let (head, rest) = storage.bare_name.split_at_checked(prefix.len())?;
        self.sibling(storage, same(head, prefix).then_some(rest)?)
    }

    /// The table in the schema of `half` that is of the other sort, and goes by `bare_name`.
    fn sibling(&self, half: &archived::Table, bare_name: &str) -> Option<u32> {
        let mut found = Vec::new();
        for id in self.table_names.candidates(bare_name) {
            let other = self.table(id)?;
            if other.schema != half.schema || is_view(&other.kind) == is_view(&half.kind) {
                continue;
            }
            if other.bare_name == bare_name {
                return Some(id);
            }
            if same(&other.bare_name, bare_name) {
                found.push(id);
            }
        }
        only(&found)
    }
}
