//! An endpoint's `include` and `exclude` patterns, applied by building a smaller snapshot.
//!
//! `rules` reads the patterns. `hidden` works out all that they hide, with `mentions` to find a
//! name in other names and in SQL. `rows` and `supplement` then take it out.

mod hidden;
mod meaning;
mod mentions;
mod rows;
mod rules;
mod supplement;
mod words;

use crate::model::{COLUMN, Table};
use crate::names::Pattern;
use crate::{Catalog, Snapshot, SnapshotRef, TooLarge};
use hidden::Hidden;
use rules::{Rule, Rules, spellings};

/// Patterns of `TABLE` or `TABLE.COLUMN`, where a table may have its schema before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visibility {
    /// With any, only what they match is shown.
    pub include: Vec<String>,
    /// What they match is never shown.
    pub exclude: Vec<String>,
}

impl Visibility {
    /// Whether there is no pattern.
    pub fn shows_all(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// Whether a pattern fits any table, column or routine of a catalog.
    pub fn fits_any(pattern: &str, catalog: &Catalog) -> bool {
        let rule = Rule::new(pattern);
        let fits = |table: &Table| {
            let names = spellings(&table.name, table.schema.as_deref());
            let has = |pattern: &Pattern| table.columns.iter().any(|it| pattern.matches(&it.name));
            rule.fits(&names) || rule.column_of(&names).is_some_and(has)
        };
        let mut objects = catalog.objects.iter().flatten().filter(|it| it.kind != COLUMN);
        catalog.tables.iter().any(fits)
            || objects.any(|it| rule.fits(&spellings(&it.name, it.schema.as_deref())))
    }

    /// The snapshot without what is hidden, and without any key, index or SQL text that names it.
    pub fn apply(&self, whole: &SnapshotRef) -> Result<Snapshot, TooLarge> {
        let (mut catalog, supplement) = (whole.thaw(), whole.thaw_supplement());
        let rules = Rules::new(&self.include, &self.exclude);
        let hidden = Hidden::find(&rules, whole, &catalog, &supplement.dependencies)?;
        rows::narrow(&mut catalog, &hidden);
        let supplement = supplement::narrow(supplement, &hidden, &catalog);
        Snapshot::build_with(catalog, supplement)
    }
}
