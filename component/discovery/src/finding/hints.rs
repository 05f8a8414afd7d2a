//! What people have written down about which tables answer what.
//!
//! A hint is indexed as one more table, after the real ones, that has titles and nothing else.

use super::matching::Naming;
use super::terms::{Sort, Terms};
use super::votes::best;
use crate::key::{Key, Store, Written};
use crate::source::{Hint, HintKind};
use std::collections::{BTreeMap, BTreeSet};

/// How much of a term a request must spell, and of an example's question.
const TERM_COVERAGE: f32 = 0.8;
const EXAMPLE_COVERAGE: f32 = 0.5;
/// Of each kind.
const MAX_HINTS: usize = 3;
/// Of those that fit, since each costs a blob.
const MAX_READ: usize = 24;

/// Notes the titles of the hints, and writes each one's blob. `shown` gives a pair's view.
pub fn write(
    hints: Vec<Hint>,
    ids: u32,
    shown: impl Fn(u32) -> u32,
    terms: &mut Terms,
    written: &mut Written,
) {
    for (number, mut hint) in (0..).zip(hints) {
        let tables: BTreeSet<u32> = hint.tables.into_iter().map(&shown).collect();
        hint.tables = tables.into_iter().collect();
        hint.titles.iter().for_each(|title| terms.add(ids + number, None, Sort::Summary, title));
        written.push((Key::Hint(number), serde_json::to_vec(&hint).unwrap_or_default()));
    }
}

/// The hints whose titles a request spells, each with how much of one, best first.
pub fn fitting<'a>(
    namings: impl Iterator<Item = &'a Naming>,
    ids: usize,
    store: &dyn Store,
) -> Vec<(Hint, f32)> {
    let mut coverages = BTreeMap::<usize, f32>::new();
    for naming in namings.filter(|it| it.table >= ids && it.coverage >= EXAMPLE_COVERAGE) {
        let known = coverages.entry(naming.table - ids).or_default();
        *known = known.max(naming.coverage);
    }
    let coverages = best(coverages.into_iter(), MAX_READ);
    let blobs = store.read_each(coverages.iter().map(|it| it.0 as u32), Key::Hint);
    let mut hints: Vec<(Hint, f32)> = Vec::new();
    for (number, coverage) in coverages {
        let Ok(hint) = serde_json::from_slice::<Hint>(&blobs[&(number as u32)]) else { continue };
        let has_room = hints.iter().filter(|it| it.0.kind == hint.kind).count() < MAX_HINTS;
        if has_room && (hint.kind == HintKind::Example || coverage >= TERM_COVERAGE) {
            hints.push((hint, coverage));
        }
    }
    hints
}
