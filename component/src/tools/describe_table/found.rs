//! All that one description is made of, in either format.

use super::choice;
use super::extras::Extras;
use super::facts::Facts;
use super::indexed::Indexed;
use super::request::Request;
use super::sections::Section;
use crate::model::{Object, Part};
use crate::query::Window;
use crate::tools::describe_object::SOURCE_IS_HIDDEN;
use crate::{Database, Subject, ToolError, endpoint, typed_name};
use ivd_catalog::model::is_view;
use ivd_catalog::names::same;

const USED: &[Part] = &[
    Part::Tables,
    Part::Columns,
    Part::Relations,
    Part::RefTables,
    Part::Attributes,
    Part::Localization,
];

pub struct Found<'a> {
    pub database: &'a Database,
    pub request: &'a Request,
    pub typed: &'a str,
    pub subject: Option<&'a Subject>,
    pub facts: Facts,
    pub extras: Extras,
    pub indexed: Indexed,
    pub notes: Vec<String>,
}

impl<'a> Found<'a> {
    pub fn read(
        database: &'a Database,
        request: &'a Request,
        typed: &'a str,
        subject: &'a Option<Subject>,
    ) -> Result<Self, ToolError> {
        let (subject, facts, extras) = (subject.as_ref(), Facts::default(), Extras::default());
        let indexed = match subject.filter(|_| request.sections.need_index()) {
            Some(subject) => Indexed::read(database, subject.table.id, request.sections)?,
            None => Indexed::default(),
        };
        let mut found =
            Self { database, request, typed, subject, facts, extras, indexed, notes: Vec::new() };
        match subject {
            Some(subject) => found.fill(subject),
            None => {
                found.notes.push(found.part_note().unwrap_or_else(|| database.no_such_table(typed)))
            }
        }
        found.notes.extend(database.notes(USED));
        Ok(found)
    }

    fn fill(&mut self, subject: &Subject) {
        let Request { is_ddl, sections, columns, language, .. } = self.request;
        let (table, offset) = (&subject.table, self.request.skipped(Section::ReferencesIn));
        let referrers = Window { offset, limit: self.request.referrers_per_page() };
        self.facts = Facts::read(self.database, subject, referrers);
        if *is_ddl || sections.go_beyond_default() || !columns.is_empty() {
            self.extras = Extras::read(self.database, subject, *sections, &mut self.facts.columns);
        }
        if !subject.named_storage && !same(self.typed, &table.name) {
            self.notes.extend(self.part_note());
        }
        self.notes.extend(table.note.clone());
        self.notes.extend(self.database.filter_note(table, &self.facts.filters));
        if !columns.is_empty() {
            self.notes.extend(choice::keep(columns, table, &mut self.facts, &mut self.extras));
        }
        if sections.has(Section::ReferencesIn) {
            self.notes.extend(paging_note(self.facts.references_in_total, referrers));
        }
        self.notes.extend(language.as_ref().and_then(|it| self.facts.keep_language(it.trim())));
        if sections.has(Section::Source) && is_view(&table.kind) && !endpoint::shows_source() {
            self.notes.push(SOURCE_IS_HIDDEN.to_owned());
        }
    }

    /// Says whose part the name is, where it is that of a partition or of a shadow table.
    fn part_note(&self) -> Option<String> {
        let objects = typed_name::find(self.typed, |name| self.database.catalog.objects(name));
        objects.into_iter().find_map(|object| {
            let Object::Definition(part) = object else { return None };
            let owner = crate::rows::text(&part.extra, "TABLE_NAME")?;
            let sentence = format!("{} is a {} of {owner}", part.name, part.kind.to_lowercase());
            match self.subject {
                Some(it) => (it.table.name == owner).then(|| sentence + ", which is described."),
                None => Some(format!("{sentence}. Its columns: {}.", part.values.join(", "))),
            }
        })
    }
}

fn paging_note(total: u32, Window { offset, limit }: Window) -> Option<String> {
    let next = offset.saturating_add(limit);
    if next < total {
        Some(format!(
            "references_in shows rows {} to {next} of {total}. Call again with offset {next} for \
             the next ones.",
            offset + 1
        ))
    } else {
        (offset > 0 && offset >= total)
            .then(|| format!("references_in has {total} rows, and offset {offset} is past them."))
    }
}
