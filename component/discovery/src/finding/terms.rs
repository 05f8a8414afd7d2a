//! Splits the texts of every table into terms.
//!
//! A *term* is a word of the catalog, known by its number.

use crate::language::glued::Pieces;
use crate::language::lexicon::{self, Lexicon};
use crate::language::question::is_filler;
use crate::language::{singular, words};
use std::collections::HashMap;
use std::ops::Range;

/// What a text says after this much is rarely about its subject.
const MAX_TEXT_BYTES: usize = 600;
/// How surely a piece of a glued word is there.
const PIECE: f32 = 0.9;

/// What sort of text a table or column has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Name,
    /// A name in whole words.
    Caption,
    /// A table's description.
    Summary,
    /// A column's description, an attribute, a code's label or a schema.
    Prose,
}

pub struct Term {
    pub text: String,
    /// Whether a caption or prose has it, and so it is a word as it stands.
    pub is_spelled_out: bool,
}

/// A table's texts, each with its column.
pub type Uses = Vec<(Option<u16>, u32)>;

/// A text, split as far as it goes.
pub struct Text {
    pub sort: Sort,
    /// Its words, with the pieces of a glued one in its place.
    pub pieces: Vec<u32>,
    /// Every term that it has: words, their pieces, and phrases.
    pub parts: Vec<Part>,
}

/// A term in a text.
pub struct Part {
    pub term: u32,
    /// The pieces that it is made of.
    pub pieces: Range<usize>,
    /// How much of the text it is.
    pub share: f32,
    /// Whether it comes last, as the word does that says what a thing is.
    pub is_head: bool,
    pub sureness: f32,
}

/// All the texts of a catalog.
pub struct Corpus {
    pub lexicon: Lexicon,
    pub terms: Vec<Term>,
    pub texts: Vec<Text>,
    /// By table.
    pub uses: Vec<Uses>,
}

impl Corpus {
    pub fn word(&self, term: u32) -> &str {
        &self.terms[term as usize].text
    }

    /// A table's own texts, or those of the column in that place.
    pub fn texts_of(
        &self,
        table: u32,
        column: Option<usize>,
    ) -> impl Iterator<Item = (u32, &Text)> {
        let uses = &self.uses[table as usize];
        let column = column.map(|place| place as u16);
        let own = uses[uses.partition_point(|it| it.0 < column)..].iter();
        own.take_while(move |it| it.0 == column).map(|it| (it.1, &self.texts[it.1 as usize]))
    }

    /// The pieces of a table's name.
    pub fn name_of(&self, table: u32) -> impl Iterator<Item = &str> {
        let names = self.texts_of(table, None).filter(|(_, text)| text.sort == Sort::Name);
        names.flat_map(|(_, text)| &text.pieces).map(|term| self.word(*term))
    }
}

/// Most texts are there many times, as the names of columns are, and each is split only once.
pub struct Terms {
    lexicon: Lexicon,
    terms: Vec<Term>,
    term_ids: HashMap<String, u32>,
    /// The terms of each text.
    texts: Vec<(Sort, Vec<u32>)>,
    text_ids: HashMap<(Sort, String), u32>,
    uses: Vec<Uses>,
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
            words.retain(|word| matches!(sort, Sort::Name | Sort::Caption) || !is_filler(word));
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

    /// Takes glued words apart, now that all the catalog's words are known.
    pub fn finish(mut self) -> Corpus {
        let pieces = self.pieces();
        let texts = std::mem::take(&mut self.texts);
        let texts = texts.iter().map(|(sort, terms)| self.split(*sort, terms, &pieces)).collect();
        for uses in &mut self.uses {
            uses.sort_unstable();
            uses.dedup();
        }
        Corpus { lexicon: self.lexicon, terms: self.terms, texts, uses: self.uses }
    }

    /// For each term, those that it is glued from.
    fn pieces(&mut self) -> Vec<Vec<u32>> {
        let known = Pieces::new(&self.lexicon, self.terms.iter().map(|term| term.text.as_str()));
        let mut pieces: Vec<Vec<u32>> = Vec::new();
        // A piece may be a new term, which then has its turn.
        while let Some(Term { text, is_spelled_out }) = self.terms.get(pieces.len()) {
            let (text, is_spelled_out) = (text.clone(), *is_spelled_out);
            let mut found = if self.is_in_lexicon(&text) { Vec::new() } else { known.split(&text) };
            // Prose has `orderline` at times, but a word of prose is never made of abbreviations.
            if is_spelled_out && !found.iter().all(|it| it.len() > 3 && self.is_in_lexicon(it)) {
                found.clear();
            }
            pieces.push(found.into_iter().map(|piece| self.term(piece, false)).collect());
        }
        pieces
    }

    fn is_in_lexicon(&self, word: &str) -> bool {
        self.lexicon.contains_key(word) || self.lexicon.contains_key(&singular(word))
    }

    fn split(&mut self, sort: Sort, terms: &[u32], pieces: &[Vec<u32>]) -> Text {
        let mut text = Text { sort, pieces: Vec::new(), parts: Vec::new() };
        let share = 1.0 / terms.len() as f32;
        let is_word = |term: &u32| !self.terms[*term as usize].text.starts_with(char::is_numeric);
        let head = terms.iter().rposition(is_word);
        let mut starts = vec![0];
        for (at, &term) in terms.iter().enumerate() {
            let is_head = Some(at) == head;
            text.push(Part { term, pieces: 0..0, share, is_head, sureness: 1.0 }, pieces);
            starts.push(text.pieces.len());
        }
        let runs = [2, 3].map(|length| (length..=terms.len()).map(move |end| end - length..end));
        for run in runs.into_iter().flatten() {
            let words = terms[run.clone()].iter().map(|it| self.terms[*it as usize].text.as_str());
            let phrase: String = words.collect();
            if self.is_in_lexicon(&phrase) {
                text.parts.push(Part {
                    term: self.term(&phrase, true),
                    pieces: starts[run.start]..starts[run.end],
                    share: share * run.len() as f32,
                    is_head: Some(run.end - 1) == head,
                    sureness: 1.0,
                });
            }
        }
        text
    }
}

impl Text {
    /// Adds a word, and the pieces that it is glued from.
    fn push(&mut self, whole: Part, glued: &[Vec<u32>]) {
        let (start, pieces) = (self.pieces.len(), &glued[whole.term as usize]);
        self.pieces.extend(pieces.is_empty().then_some(whole.term));
        for (at, &term) in pieces.iter().enumerate() {
            let share = whole.share / pieces.len() as f32;
            let is_head = whole.is_head && at + 1 == pieces.len();
            self.push(Part { term, pieces: 0..0, share, is_head, sureness: PIECE }, glued);
        }
        self.parts.push(Part { pieces: start..self.pieces.len(), ..whole });
    }
}
