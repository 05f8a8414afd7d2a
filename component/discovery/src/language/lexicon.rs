//! Synonyms, translations and the usual abbreviations. Only `prepare` reads them.

use std::collections::{BTreeMap, BTreeSet};

const LISTS: [&str; 2] = [include_str!("business.txt"), include_str!("general.txt")];
const TRANSLATIONS: &str = include_str!("translations.txt");

const SYNONYM: f32 = 0.6;
const TRANSLATION: f32 = 0.8;
const ABBREVIATION: f32 = 0.75;
const HINT: f32 = 0.45;
/// What is left of a likeness for each word that stands before the other in its list.
const PER_PLACE: f32 = 0.97;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    English,
    Turkish,
    Foreign,
    Abbreviation,
}

#[derive(Default)]
pub struct Entry {
    pub forms: BTreeSet<Form>,
    /// The words that it may stand for, and how surely.
    pub meanings: BTreeMap<String, f32>,
}

/// By word. A phrase is one word, without its spaces.
pub type Lexicon = BTreeMap<String, Entry>;

pub fn read() -> Lexicon {
    let mut lexicon = Lexicon::new();
    let lines = LISTS.iter().flat_map(|list| list.lines()).filter(|line| !line.starts_with('#'));
    let (hints, groups): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains('>'));
    for line in groups {
        add_group(&mut lexicon, line);
    }
    for (english, foreign) in TRANSLATIONS.lines().filter_map(|line| line.split_once(" = ")) {
        add_translations(&mut lexicon, english, foreign);
    }
    for (clues, targets) in hints.into_iter().filter_map(|line| line.split_once('>')) {
        let mut meanings = Vec::new();
        for target in split(targets) {
            let further = lexicon.get(&target).into_iter().flat_map(|entry| &entry.meanings);
            meanings.extend(further.map(|(word, likeness)| (word.clone(), HINT * likeness)));
            meanings.push((target, HINT));
        }
        for clue in split(clues) {
            let entry = lexicon.entry(clue).or_default();
            meanings.iter().for_each(|(word, likeness)| entry.may_mean(word, *likeness));
        }
    }
    lexicon
}

fn add_group(lexicon: &mut Lexicon, line: &str) {
    let lists = line.split('|').zip([Form::English, Form::Turkish, Form::Abbreviation]);
    let group: Vec<(String, Form, i32)> = lists
        .flat_map(|(list, form)| split(list).zip(0..).map(move |(word, place)| (word, form, place)))
        .collect();
    for (word, form, _) in &group {
        let entry = lexicon.entry(word.clone()).or_default();
        entry.forms.insert(*form);
        for (other, other_form, place) in &group {
            let likeness = match other_form {
                _ if other == word => 1.0,
                Form::Abbreviation if other.len() > 2 => ABBREVIATION,
                Form::Abbreviation => HINT,
                _ if other_form == form => SYNONYM * PER_PLACE.powi(*place),
                _ => TRANSLATION * PER_PLACE.powi(*place),
            };
            entry.may_mean(other, likeness);
        }
    }
}

/// Each word means what the English one does, and is meant by whatever means that.
fn add_translations(lexicon: &mut Lexicon, english: &str, foreign: &str) {
    let meanings = lexicon.get(english).map(|entry| entry.meanings.clone()).unwrap_or_default();
    for word in split(foreign) {
        let entry = lexicon.entry(word.clone()).or_default();
        entry.forms.insert(Form::Foreign);
        entry.may_mean(&word, 1.0);
        meanings.iter().for_each(|(other, likeness)| entry.may_mean(other, TRANSLATION * likeness));
        for other in meanings.keys() {
            let Some(entry) = lexicon.get_mut(other).filter(|it| !it.is_only_foreign()) else {
                continue;
            };
            let likeness = entry.meanings.get(english).copied().unwrap_or_default();
            entry.may_mean(&word, TRANSLATION * likeness.sqrt());
        }
    }
}

fn split(list: &str) -> impl Iterator<Item = String> {
    list.split_whitespace().map(|word| word.replace('_', ""))
}

impl Entry {
    fn may_mean(&mut self, word: &str, likeness: f32) {
        let known = self.meanings.entry(word.to_owned()).or_default();
        *known = known.max(likeness);
    }

    pub fn is_only_foreign(&self) -> bool {
        self.forms.first() == Some(&Form::Foreign)
    }

    pub fn is_only_abbreviation(&self) -> bool {
        self.forms.first() == Some(&Form::Abbreviation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_spelled_as_text_is_folded() {
        for word in read().keys() {
            assert!(word.bytes().all(|letter| letter.is_ascii_lowercase()), "{word}");
        }
    }

    #[test]
    fn every_translation_is_of_a_listed_word() {
        let lexicon = read();
        for (english, _) in TRANSLATIONS.lines().filter_map(|line| line.split_once(" = ")) {
            assert!(lexicon[english].forms.contains(&Form::English), "{english}");
        }
    }

    #[test]
    fn a_hint_goes_one_way() {
        let lexicon = read();
        assert!(lexicon["cheapest"].meanings.contains_key("fiyat"));
        assert!(!lexicon["fiyat"].meanings.contains_key("cheapest"));
    }
}
