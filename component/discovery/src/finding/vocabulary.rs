//! Every word that a question may use, with the terms that it stands for.
//!
//! The lexicon is matched against the catalog here, once, so that a request only has to match its
//! own words, and each of those only against the words with its first letter.

use super::terms::Term;
use crate::bytes::{Reader, Write};
use crate::key::{Key, Written};
use crate::language::lexicon::{Entry, Form, Lexicon};
use crate::language::likeness::{Known, SAME_STEM, Wanted, stem};
use crate::language::question::Clue;
use crate::language::singular;
use std::collections::BTreeMap;

/// Each costs a request one more blob.
const MAX_TERMS_PER_WORD: usize = 24;
const MIN_LIKENESS: f32 = 0.2;

/// Terms, and how surely a word stands for each.
#[derive(Default)]
pub struct Senses(BTreeMap<u32, f32>);

#[derive(Default)]
struct Word {
    stem: String,
    is_cryptic: bool,
    /// Where the catalog has the word itself.
    term: Option<u32>,
    senses: Senses,
}

impl Senses {
    fn add(&mut self, term: u32, likeness: f32) {
        if likeness >= MIN_LIKENESS {
            let known = self.0.entry(term).or_default();
            *known = known.max(likeness);
        }
    }

    /// The surest ones, surest first.
    pub fn best(&self) -> Vec<(u32, f32)> {
        let mut best: Vec<_> = self.0.iter().map(|(term, likeness)| (*term, *likeness)).collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        best.truncate(MAX_TERMS_PER_WORD);
        best
    }
}

pub fn first_letter(word: &str) -> char {
    word.chars().next().unwrap_or_default()
}

pub fn write(terms: &[Term], lexicon: &Lexicon, written: &mut Written) {
    let mut words = BTreeMap::<&str, Word>::new();
    for (id, Term { text, is_spelled_out }) in (0..).zip(terms) {
        let listed = lexicon.get(text).or_else(|| lexicon.get(&singular(text)));
        let is_cryptic = !is_spelled_out && listed.is_none_or(Entry::is_only_abbreviation);
        words
            .insert(text, Word { stem: stem(text), is_cryptic, term: Some(id), ..Word::default() });
    }
    let spellings: BTreeMap<_, _> =
        lexicon.iter().map(|(text, entry)| (text, spellings(text, entry, &words))).collect();
    for (text, entry) in lexicon {
        let word =
            words.entry(text).or_insert_with(|| Word { stem: stem(text), ..Word::default() });
        for (meaning, likeness) in &entry.meanings {
            for (term, spelled) in spellings.get(meaning).into_iter().flatten() {
                word.senses.add(*term, likeness * spelled);
            }
        }
    }
    let mut blobs = BTreeMap::<char, Vec<u8>>::new();
    for (text, word) in words {
        word.write(text, blobs.entry(first_letter(text)).or_default());
    }
    written.extend(blobs.into_iter().map(|(letter, blob)| (Key::Words(letter), blob)));
}

/// The terms that are a word of the lexicon, in some form or abbreviated.
fn spellings(text: &str, entry: &Entry, words: &BTreeMap<&str, Word>) -> Vec<(u32, f32)> {
    if entry.is_only_abbreviation() {
        let forms = [text, &format!("{text}s")].map(|form| Some((words.get(form)?.term?, 1.0)));
        return forms.into_iter().take(if text.len() > 2 { 2 } else { 1 }).flatten().collect();
    }
    let wanted = Wanted::headword(text, entry.forms.contains(&Form::Turkish));
    let letter = &text[..1];
    let mut senses = Senses::default();
    for (text, word) in words.range(letter..).take_while(|(text, _)| text.starts_with(letter)) {
        let known = Known { text, stem: &word.stem, is_cryptic: word.is_cryptic };
        if let Some(term) = word.term {
            senses.add(term, wanted.likeness(known));
        }
    }
    senses.best()
}

impl Word {
    fn write(&self, text: &str, blob: &mut Vec<u8>) {
        blob.text(text);
        blob.text(if self.stem == text { "" } else { &self.stem });
        blob.number(self.term.map_or(0, |term| term + 1) << 1 | u32::from(self.is_cryptic));
        let mut senses = Vec::new();
        for (term, likeness) in self.senses.best() {
            senses.number(term);
            senses.fraction(likeness);
        }
        blob.number(senses.len() as u32);
        blob.extend(senses);
    }
}

/// A [`Word`], read in place.
pub struct Stored<'a> {
    known: Known<'a>,
    term: Option<u32>,
    senses: Reader<'a>,
}

/// The words of one blob.
pub fn read(blob: &[u8]) -> Vec<Stored<'_>> {
    let mut reader = Reader(blob);
    let next = || {
        let (text, stem, number) = (reader.text()?, reader.text()?, reader.number()?);
        let known = Known {
            text,
            stem: if stem.is_empty() { text } else { stem },
            is_cryptic: number & 1 == 1,
        };
        Some(Stored { known, term: (number >> 1).checked_sub(1), senses: Reader(reader.bytes()?) })
    };
    std::iter::from_fn(next).collect()
}

/// What a clue stands for, given the words with its first letter.
pub fn look_up(clue: &Clue, words: &[Stored<'_>]) -> Senses {
    let mut found: Vec<(&Stored<'_>, f32)> = Vec::new();
    // A phrase's last word is no ending of the one before, as `line` could be in Turkish.
    for word in words.iter().filter(|word| word.known.text.len() > clue.lead) {
        let likeness = clue.word.likeness(word.known);
        // Two words are one only where the whole of both is there.
        if likeness >= SAME_STEM || (likeness > 0.0 && clue.lead == 0) {
            found.push((word, likeness));
        }
    }
    let surest = found.iter().map(|(_, likeness)| *likeness).fold(0.0, f32::max);
    if surest < SAME_STEM && clue.lead == 0 {
        let typos = words.iter().map(|word| (word, clue.word.as_typo(word.known)));
        found.extend(typos.filter(|(_, likeness)| *likeness > 0.0));
    }
    let mut senses = Senses::default();
    for (word, likeness) in found {
        word.term.into_iter().for_each(|term| senses.add(term, likeness));
        // A word that the lexicon has needs none of the meanings of its relatives.
        if likeness >= surest {
            word.senses.pairs().for_each(|(term, meant)| senses.add(term, likeness * meant));
        }
    }
    senses
}
