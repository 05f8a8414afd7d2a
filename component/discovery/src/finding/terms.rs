//! Gathers the words of every table, and writes which tables and columns have each.
//!
//! A *term* is a word of the catalog, known by its number.

use super::vocabulary;
use crate::bytes::Write;
use crate::key::{Key, Written};
use crate::language::glued::Pieces;
use crate::language::lexicon::{self, Lexicon};
use crate::language::question::is_filler;
use crate::language::{singular, words};
use std::collections::{BTreeMap, HashMap};

/// What a text says after this much is rarely about its subject.
const MAX_TEXT_BYTES: usize = 600;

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
/// What is left of that for a piece of a glued word.
const PIECE: f32 = 0.9;

/// What sort of text a table or column has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Name,
    /// A name in whole words.
    Caption,
    /// A description, an attribute or a schema.
    Prose,
}

pub struct Term {
    pub text: String,
    /// Whether a caption or prose has it, and so it is a word as it stands.
    pub is_spelled_out: bool,
}

/// Most texts are there many times, as the names of columns are, and each is split only once.
pub struct Terms {
    lexicon: Lexicon,
    terms: Vec<Term>,
    term_ids: HashMap<String, u32>,
    /// The terms of each text.
    texts: Vec<(Sort, Vec<u32>)>,
    text_ids: HashMap<(Sort, String), u32>,
    /// For each table, its texts, each with its column.
    uses: Vec<Vec<(Option<u16>, u32)>>,
}

impl Terms {
    pub fn new(ids: usize) -> Self {
        Self {
            lexicon: lexicon::read(),
            terms: Vec::new(),
            term_ids: HashMap::new(),
            texts: Vec::new(),
            text_ids: HashMap::new(),
            uses: vec![Vec::new(); ids],
        }
    }

    /// Notes a text of a table, or of the column in that place.
    pub fn add(&mut self, table: u32, column: Option<usize>, sort: Sort, text: &str) {
        let Ok(column) = column.map(u16::try_from).transpose() else { return };
        let key = (sort, text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned());
        let id = self.text_ids.get(&key).copied().unwrap_or_else(|| {
            let mut words = words(&key.1);
            words.retain(|word| sort != Sort::Prose || !is_filler(word));
            let terms = words.iter().map(|word| self.term(word, sort != Sort::Name)).collect();
            self.texts.push((sort, terms));
            *self.text_ids.entry(key).or_insert(self.texts.len() as u32 - 1)
        });
        self.uses[table as usize].push((column, id));
    }

    fn term(&mut self, word: &str, is_spelled_out: bool) -> u32 {
        let id = self.term_ids.get(word).copied().unwrap_or_else(|| {
            self.terms.push(Term { text: word.to_owned(), is_spelled_out });
            *self.term_ids.entry(word.to_owned()).or_insert(self.terms.len() as u32 - 1)
        });
        self.terms[id as usize].is_spelled_out |= is_spelled_out;
        id
    }

    pub fn write(mut self, written: &mut Written) {
        let pieces = self.pieces();
        let texts = std::mem::take(&mut self.texts);
        let texts: Vec<_> =
            texts.iter().map(|(sort, terms)| (*sort, self.parts(terms, &pieces))).collect();
        // For each term: the last table written, and the blob so far.
        let mut postings = vec![(0, Vec::new()); self.terms.len()];
        for (table, uses) in (0..).zip(&self.uses).filter(|(_, uses)| !uses.is_empty()) {
            let mut weights = BTreeMap::<u32, (f32, f32)>::new();
            let mut columns = BTreeMap::<u16, Vec<u32>>::new();
            for (column, text) in uses {
                let (sort, parts) = &texts[*text as usize];
                for part in parts {
                    let (best, count) = weights.entry(part.term).or_default();
                    *count += 1.0;
                    *best = best.max(part.weight(*sort, column.is_some()));
                }
                if let Some(column) = column {
                    columns.entry(*column).or_default().extend(parts.iter().map(|part| part.term));
                }
            }
            for (term, (best, count)) in weights {
                let (last, blob) = &mut postings[term as usize];
                blob.number(table - std::mem::replace(last, table));
                blob.fraction(best + 2.0 * REPEATED * (1.0 - 1.0 / count));
            }
            written.push((Key::Columns(table), column_blob(columns)));
        }
        written.extend((0..).zip(postings).map(|(term, (_, blob))| (Key::Tables(term), blob)));
        vocabulary::write(&self.terms, &self.lexicon, written);
    }

    /// For each term, those that it is glued from.
    fn pieces(&mut self) -> Vec<Vec<u32>> {
        let known = Pieces::new(&self.lexicon, self.terms.iter().map(|term| term.text.as_str()));
        let mut pieces: Vec<Vec<u32>> = Vec::new();
        // A piece may be a new term, which then has its turn.
        while let Some(Term { text, is_spelled_out }) = self.terms.get(pieces.len()) {
            let text =
                if *is_spelled_out || self.is_in_lexicon(text) { "" } else { text }.to_owned();
            pieces.push(
                known.split(&text).into_iter().map(|piece| self.term(piece, false)).collect(),
            );
        }
        pieces
    }

    fn is_in_lexicon(&self, word: &str) -> bool {
        self.lexicon.contains_key(word) || self.lexicon.contains_key(&singular(word))
    }

    /// A text's terms, their pieces, and the lexicon's phrases among them.
    fn parts(&mut self, terms: &[u32], pieces: &[Vec<u32>]) -> Vec<Part> {
        let share = 1.0 / terms.len() as f32;
        let mut parts = Vec::new();
        let head = terms
            .iter()
            .rfind(|term| !self.terms[**term as usize].text.starts_with(char::is_numeric));
        for term in terms {
            parts.push(Part { term: *term, share, is_head: Some(term) == head, sureness: 1.0 });
        }
        let mut at = 0;
        while let Some(&whole) = parts.get(at) {
            let pieces = &pieces[whole.term as usize];
            parts.extend(pieces.iter().map(|term| Part {
                term: *term,
                share: whole.share / pieces.len() as f32,
                is_head: whole.is_head && pieces.last() == Some(term),
                sureness: PIECE,
            }));
            at += 1;
        }
        for run in terms.windows(2).chain(terms.windows(3)) {
            let phrase: String =
                run.iter().map(|term| self.terms[*term as usize].text.as_str()).collect();
            if self.is_in_lexicon(&phrase) {
                let share = share * run.len() as f32;
                let is_head = run.last() == head;
                parts.push(Part { term: self.term(&phrase, true), share, is_head, sureness: 1.0 });
            }
        }
        parts
    }
}

/// A term in a text.
#[derive(Clone, Copy)]
struct Part {
    term: u32,
    /// How much of the text it is.
    share: f32,
    /// Whether it comes last, as the word does that says what a thing is.
    is_head: bool,
    sureness: f32,
}

impl Part {
    fn weight(&self, sort: Sort, in_column: bool) -> f32 {
        self.sureness
            * match (sort, in_column) {
                (Sort::Prose, false) => TABLE_PROSE,
                (Sort::Prose, true) => COLUMN_PROSE,
                (_, false) => {
                    TABLE_NAME + WHOLE_TABLE_NAME * self.share + HEAD * f32::from(self.is_head)
                }
                (_, true) => COLUMN_NAME + WHOLE_COLUMN_NAME * self.share,
            }
    }
}

/// For each column: its place, how many terms it has, and those.
fn column_blob(columns: BTreeMap<u16, Vec<u32>>) -> Vec<u8> {
    let mut blob = Vec::new();
    for (column, mut terms) in columns {
        terms.sort_unstable();
        terms.dedup();
        blob.number(column.into());
        blob.number(terms.len() as u32);
        terms.into_iter().for_each(|term| blob.number(term));
    }
    blob
}
