//! Which tables, titles and columns have each term.

use super::terms::{Corpus, Part, Sort};
use super::titles::Title;
use crate::bytes::{Reader, Write};
use crate::key::{Key, Written};
use crate::profile::{Profile, Profiles};
use std::collections::BTreeMap;
use std::iter::from_fn;

/// How much a word counts in each place.
const TABLE_NAME: f32 = 0.25;
const COLUMN_NAME: f32 = 0.3;
const TABLE_PROSE: f32 = 0.27;
const COLUMN_PROSE: f32 = 0.16;
/// Added for the word's share of a name, so that `STOK` comes before `STOK_GRUP`.
const WHOLE_TABLE_NAME: f32 = 0.38;
const WHOLE_COLUMN_NAME: f32 = 0.12;
/// Added for the last word of a table's name.
const HEAD: f32 = 0.12;
/// Added for a word that is in two places, and more for more, up to twice this.
const REPEATED: f32 = 0.04;

/// A term in a title.
#[derive(Clone, Copy)]
pub struct TitlePart {
    pub table: u32,
    /// Which of the table's titles.
    pub title: u32,
    /// The slots that the term fills.
    pub slots: u32,
    pub sureness: f32,
}

/// Where one term is.
pub struct Posting<'a> {
    /// How many tables mention it.
    pub count: u32,
    mentions: Reader<'a>,
    titles: Reader<'a>,
}

impl<'a> Posting<'a> {
    pub fn read(blob: &'a [u8]) -> Self {
        let mut titles = Reader(blob);
        let count = titles.number().unwrap_or_default();
        Self { count, mentions: Reader(titles.bytes().unwrap_or_default()), titles }
    }

    /// The tables that have the term anywhere, each with the weight of its best place there.
    pub fn mentions(&self) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        self.mentions.pairs().scan(0, |table, (gap, weight)| {
            *table += gap as usize;
            Some((*table, weight))
        })
    }

    pub fn titles(&self) -> impl Iterator<Item = TitlePart> + use<'a> {
        let mut reader = self.titles;
        from_fn(move || {
            let (table, title) = (reader.number()?, reader.number()?);
            let (start, end) = (reader.number()?, reader.number()?);
            let slots = (1_u64 << end) - (1 << start);
            Some(TitlePart { table, title, slots: slots as u32, sureness: reader.fraction()? })
        })
    }
}

pub fn write(
    profiles: &Profiles,
    corpus: &Corpus,
    titles: &[Vec<Title<'_>>],
    written: &mut Written,
) {
    // For each term: how many tables mention it, the last of them, and their blob.
    let mut mentions = vec![(0, 0, Vec::new()); corpus.terms.len()];
    for table in profiles.distinct() {
        for (term, weight) in weights(table, profiles, corpus) {
            let (count, last, blob) = &mut mentions[term as usize];
            *count += 1;
            blob.number(table.id - std::mem::replace(last, table.id));
            blob.fraction(weight);
        }
        let columns = |copy: &Profile| (Key::Columns(copy.id), column_blob(copy, corpus));
        written.extend(profiles.copies(table).map(columns));
    }
    let mut postings = vec![Vec::new(); corpus.terms.len()];
    for (posting, (count, _, mentions)) in postings.iter_mut().zip(mentions) {
        posting.number(count);
        posting.number(mentions.len() as u32);
        posting.extend(mentions);
    }
    for (table, titles) in (0..).zip(titles) {
        for (number, Title { text, sureness, slots }) in (0..).zip(titles) {
            for part in &text.parts {
                let posting = &mut postings[part.term as usize];
                let numbers = [table, number, slots[part.pieces.start], slots[part.pieces.end]];
                numbers.into_iter().for_each(|number| posting.number(number));
                posting.fraction(*sureness);
            }
        }
    }
    written.extend((0..).zip(postings).map(|(term, blob)| (Key::Tables(term), blob)));
}

/// The terms of a table, or of all its copies: a dictionary may describe only one of them.
fn weights(
    table: &Profile,
    profiles: &Profiles,
    corpus: &Corpus,
) -> impl Iterator<Item = (u32, f32)> {
    let mut uses: Vec<_> =
        profiles.copies(table).flat_map(|it| &corpus.uses[it.id as usize]).collect();
    uses.sort_unstable();
    uses.dedup();
    let mut weights = BTreeMap::<u32, (f32, f32)>::new();
    for (column, text) in uses {
        let text = &corpus.texts[*text as usize];
        for part in &text.parts {
            let (best, count) = weights.entry(part.term).or_default();
            *count += 1.0;
            *best = best.max(weight(part, text.sort, column.is_some()));
        }
    }
    weights
        .into_iter()
        .map(|(term, (best, count))| (term, best + 2.0 * REPEATED * (1.0 - 1.0 / count)))
}

fn weight(part: &Part, sort: Sort, in_column: bool) -> f32 {
    part.sureness
        * match (sort, in_column) {
            (Sort::Prose | Sort::Summary, false) => TABLE_PROSE,
            (Sort::Prose | Sort::Summary, true) => COLUMN_PROSE,
            (_, false) => {
                TABLE_NAME + WHOLE_TABLE_NAME * part.share + HEAD * f32::from(part.is_head)
            }
            (_, true) => COLUMN_NAME + WHOLE_COLUMN_NAME * part.share,
        }
}

/// For each column, its terms.
fn column_blob(table: &Profile, corpus: &Corpus) -> Vec<u8> {
    let mut blob = Vec::new();
    for place in 0..table.columns.len().min(u16::MAX.into()) {
        let parts = corpus.texts_of(table.id, Some(place)).flat_map(|(_, text)| &text.parts);
        let mut terms: Vec<u32> = parts.map(|part| part.term).collect();
        terms.sort_unstable();
        terms.dedup();
        blob.list(&terms, |blob, term| blob.number(*term));
    }
    blob
}

/// The places of a table's columns that have some of these terms, best first.
pub fn matching_columns(blob: &[u8], term_scores: &BTreeMap<u32, f32>) -> Vec<usize> {
    let mut reader = Reader(blob);
    let score = || {
        let count = reader.number()?;
        Some((0..count).filter_map(|_| term_scores.get(&reader.number()?)).sum::<f32>())
    };
    let mut found: Vec<_> = from_fn(score).enumerate().filter(|(_, score)| *score > 0.0).collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(column, _)| column).collect()
}
