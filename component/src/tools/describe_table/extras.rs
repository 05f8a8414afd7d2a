//! Gathers the sections that are beyond the default.

use super::facts::storage_only;
use super::sections::{Section, Sections};
use crate::model::{CodeList, Column, Index, Trigger};
use crate::{Database, STORAGE_PREFIX, Subject};
use ivd_catalog::names::{mentions, same};

/// A view has none of these of its own, so those of a pair come from both halves.
#[derive(Default)]
pub struct Extras {
    pub codes: Vec<CodeList>,
    pub indexes: Vec<Index>,
    pub triggers: Vec<Trigger>,
    pub row_estimate: Option<u64>,
    pub source: Option<String>,
}

impl Extras {
    /// Also gives `columns` what only their storage columns know.
    pub fn read(
        database: &Database,
        subject: &Subject,
        sections: Sections,
        columns: &mut [Column],
    ) -> Self {
        let catalog = &database.catalog;
        let stored = subject.storage.as_ref().map_or_else(Vec::new, |it| catalog.columns(it.id));
        let hidden = storage_only(stored.clone(), columns);
        let is_shown = |sql: &String| !hidden.iter().any(|column| mentions(sql, column));
        for stored in stored {
            if let Some(column) = columns.iter_mut().find(|it| same(&it.name, &stored.name)) {
                let generated =
                    stored.generated.map(|it| Some(it).filter(is_shown).unwrap_or_default());
                column.generated = column.generated.take().or(generated);
                column.identity = column.identity.take().or(stored.identity);
                column.enum_values = column.enum_values.take().or(stored.enum_values);
            }
        }
        let halves = || std::iter::once(&subject.table).chain(&subject.storage);
        let chosen = |section| halves().filter(move |_| sections.has(section));
        let indexes = chosen(Section::Indexes).flat_map(|table| catalog.indexes(table.id));
        Self {
            codes: catalog.codes(subject.table.id, Some(STORAGE_PREFIX)),
            indexes: indexes
                .filter(|it| it.columns.iter().chain(&it.predicate).all(is_shown))
                .collect(),
            triggers: chosen(Section::Triggers).flat_map(|it| catalog.triggers(it.id)).collect(),
            row_estimate: halves().find_map(|table| table.row_estimate),
            source: chosen(Section::Source).find_map(|table| catalog.view_source(table.id)),
        }
    }

    /// A line is a row, where the source must be cut.
    pub fn source_lines(&self) -> Option<Vec<&str>> {
        Some(self.source.as_ref()?.split_inclusive('\n').collect())
    }
}
