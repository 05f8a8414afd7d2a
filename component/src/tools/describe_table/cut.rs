//! Pages the lists of a description, and cuts them to the size that a result may have.

use super::found::Found;
use super::sections::Section;
use crate::to_json;
use serde::Serialize;

/// For the notes that a cut adds.
const NOTES_BYTES: usize = 3_000;

/// A list of rows, of whatever type.
pub trait Rows {
    /// The bytes that each row takes in a result.
    fn sizes(&self) -> Vec<usize>;

    /// Drops up to `skip` rows from the start, keeps up to `keep`, and says how many it did of each.
    fn window(&mut self, skip: usize, keep: usize) -> (usize, usize);
}

impl<Row: Serialize> Rows for Vec<Row> {
    fn sizes(&self) -> Vec<usize> {
        self.iter().map(|row| to_json(row).len() + ",".len()).collect()
    }

    fn window(&mut self, skip: usize, keep: usize) -> (usize, usize) {
        let skipped = self.drain(..skip.min(self.len())).count();
        self.truncate(keep);
        (skipped, self.len())
    }
}

/// The rows of one section. A pair has two lists, which count as one.
pub struct List<'a> {
    pub section: Section,
    pub parts: Vec<&'a mut dyn Rows>,
}

impl List<'_> {
    fn sizes(&self) -> Vec<usize> {
        self.parts.iter().flat_map(|part| part.sizes()).collect()
    }

    fn window(&mut self, mut skip: usize, mut keep: usize) {
        for part in &mut self.parts {
            let (skipped, kept) = part.window(skip, keep);
            (skip, keep) = (skip - skipped, keep - kept);
        }
    }
}

/// A description that is not yet text.
pub trait Draft {
    fn lists(&mut self) -> Vec<List<'_>>;
    fn notes(&mut self) -> &mut Vec<String>;
    fn text(&self) -> String;
}

pub fn finish(draft: &mut dyn Draft, found: &Found<'_>, max_bytes: usize) -> String {
    let (request, referrers) = (found.request, found.facts.references_in_total);
    // The host has paged `references_in`.
    let is_skipped =
        |section| section != Section::ReferencesIn && request.sections.is_paged(section);
    if request.offset > 0 {
        for mut list in draft.lists().into_iter().filter(|list| is_skipped(list.section)) {
            list.window(request.offset as usize, usize::MAX);
        }
    }
    let text = draft.text();
    if text.len() <= max_bytes {
        return text;
    }
    let mut lists: Vec<_> = draft.lists().into_iter().map(|list| (list.sizes(), list)).collect();
    let bytes: Vec<usize> = lists.iter().map(|(sizes, _)| sizes.iter().sum()).collect();
    let rest = text.len().saturating_sub(bytes.iter().sum());
    let share = largest_share(&bytes, max_bytes.saturating_sub(rest + NOTES_BYTES));

    let mut notes = Vec::new();
    for (sizes, list) in &mut lists {
        let mut used = 0;
        let fits = |size: &&usize| {
            used += **size;
            used <= share
        };
        // A row that is too large by itself must not stop the paging.
        let kept = sizes.iter().take_while(fits).count().max(is_skipped(list.section).into());
        if kept < sizes.len() {
            list.window(0, kept);
            let (name, skipped) = (list.section.name(), request.skipped(list.section) as usize);
            let is_referrers = list.section == Section::ReferencesIn;
            let total = if is_referrers { referrers as usize } else { skipped + sizes.len() };
            let next = skipped + kept;
            notes.push(format!(
                "{name} is cut after row {next} of {total}, to keep the result under \
                 {max_bytes} bytes. Call again with sections [\"{name}\"] and offset {next} \
                 for the rest."
            ));
        }
    }
    // The note on the next page of `references_in` would skip the rows that were cut.
    if notes.iter().any(|note| note.starts_with("references_in ")) {
        draft.notes().retain(|note| !note.starts_with("references_in "));
    }
    draft.notes().extend(notes);
    draft.text()
}

/// The most that one list may take, if the small ones stay whole and the large ones get alike.
pub fn largest_share(wanted: &[usize], budget: usize) -> usize {
    let mut share = 0;
    for step in (0..=budget.max(1).ilog2()).rev().map(|power| 1 << power) {
        if wanted.iter().map(|bytes| *bytes.min(&(share + step))).sum::<usize>() <= budget {
            share += step;
        }
    }
    share
}
