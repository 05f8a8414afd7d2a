//! Text as its bare letters, so that `badge_pin`, `"Badge Pin"` and `BadgePin` are one name.

use crate::names::{fold_accents, in_word};
use std::ops::Range;

pub(super) struct Words<'a> {
    text: &'a str,
    /// The letters and digits of the text, without case and accents.
    pub letters: String,
    /// Each run of what an unquoted name may hold.
    words: Vec<Word>,
    /// Where in `letters` each part of a word starts: after a `_`, or at a change of case.
    parts: Vec<usize>,
}

struct Word {
    in_letters: usize,
    in_text: Range<usize>,
    is_in_literal: bool,
}

/// How a range of letters lies among the words.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fit {
    /// It starts and ends with a word.
    pub is_whole: bool,
    /// It starts and ends with a part of a word.
    pub is_aligned: bool,
    pub is_one_word: bool,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut all = Self { text, letters: String::new(), words: Vec::new(), parts: Vec::new() };
        let (mut at, mut is_in_literal) = (0, false);
        for piece in text.split_inclusive(|it| !in_word(it)) {
            let word = piece.trim_end_matches(|it| !in_word(it));
            let in_letters = all.letters.len();
            for part in word.split(['_', '$']).flat_map(split_at_case_changes) {
                all.parts.push(all.letters.len());
                all.letters += &fold_accents(part);
            }
            if all.letters.len() > in_letters {
                all.words.push(Word { in_letters, in_text: at..at + word.len(), is_in_literal });
            }
            is_in_literal ^= piece.ends_with('\'');
            at += piece.len();
        }
        all
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    pub fn fit(&self, range: &Range<usize>) -> Fit {
        let is_end = |at| at == self.letters.len();
        let starts_word = |at| is_end(at) || self.words[self.word_at(at)].in_letters == at;
        let starts_part = |at| is_end(at) || self.parts.binary_search(&at).is_ok();
        Fit {
            is_whole: starts_word(range.start) && starts_word(range.end),
            is_aligned: starts_part(range.start) && starts_part(range.end),
            is_one_word: self.word_at(range.start) == self.word_at(range.end - 1),
        }
    }

    /// Whether a range ends inside a number, as `t1` does in `t10`.
    pub fn splits_number(&self, range: &Range<usize>) -> bool {
        let is_digit = |at: usize| self.letters.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        is_digit(range.end - 1) && is_digit(range.end)
    }

    pub fn is_in_literal(&self, range: &Range<usize>) -> bool {
        self.words[self.word_at(range.start)].is_in_literal
    }

    /// The letters of the word before a dot: `hr`, for `payroll` in `"hr"."payroll"`.
    pub fn qualifier(&self, range: &Range<usize>) -> Option<&str> {
        let before = self.word_at(range.start).checked_sub(1)?;
        self.has_dot_after(before).then(|| self.letters_of(before))
    }

    /// Whether a dot and another word follow.
    pub fn is_qualifier(&self, range: &Range<usize>) -> bool {
        self.has_dot_after(self.word_at(range.end - 1))
    }

    /// Each `hr.payroll` as its two words, as they are written.
    pub fn qualified_names(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let written = |at: usize| &self.text[self.words[at].in_text.clone()];
        let dots = (0..self.count()).filter(|at| self.has_dot_after(*at));
        dots.map(move |at| (written(at), written(at + 1)))
    }

    fn word_at(&self, letter: usize) -> usize {
        self.words.partition_point(|word| word.in_letters <= letter) - 1
    }

    fn letters_of(&self, at: usize) -> &str {
        let end = self.words.get(at + 1).map_or(self.letters.len(), |next| next.in_letters);
        &self.letters[self.words[at].in_letters..end]
    }

    fn has_dot_after(&self, at: usize) -> bool {
        self.words.get(at + 1).is_some_and(|next| {
            let between = &self.text[self.words[at].in_text.end..next.in_text.start];
            between.trim_matches(['"', '`', '[', ']']) == "."
        })
    }
}

/// `GetHRPayroll2` is `Get`, `HR`, `Payroll` and `2`.
fn split_at_case_changes(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut letters = rest.char_indices().peekable();
        let (_, mut last) = letters.next()?;
        let mut end = rest.len();
        while let Some((at, letter)) = letters.next() {
            let opens_word = letters.peek().is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_numeric() != last.is_numeric()
                || letter.is_uppercase() && (last.is_lowercase() || opens_word)
            {
                end = at;
                break;
            }
            last = letter;
        }
        let part;
        (part, rest) = rest.split_at(end);
        Some(part)
    })
}
