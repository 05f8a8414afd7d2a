//! The words of a question that say what it is about.

use super::likeness::Wanted;
use super::{is_among, words};

/// Each costs a pass over the reference graph.
pub const MAX_WORDS: usize = 32;

/// Of what a kind of record is called.
pub const MAX_NAME_WORDS: usize = 8;

const ENGLISH_FILLERS: &str = "a about above across after all along also among an and any are as at \
    be been before being belong below between both but by can could did do does don each either \
    ever every exist fewer fewest find for from give greater had has have having he her his how i if in \
    into is it its least less many me more most much my neither never no none nor not of on once \
    one only or other our out over per please s she should so some such t tell than that the their \
    them there these they this those three to together twice two under up us was we were what when \
    where whether which while who whom whose will with within without would you your alphabetical \
    alphabetically ascending descending corresponding different distinct respectively sorted unique";
const TURKISH_FILLERS: &str = "acaba ait ama arasinda arasindaki az bana bazinda ben bir biz bu bul \
    butun cok da daha dan de den eden edilen edilmis en fazla getir gibi gore goster hangi \
    hangileri hangisi hem hep her hic icin ile ilgili in ise kac kadar ki kim kimdir kimler listele \
    lutfen mi mu nasil ne nedir neler nelerdir nerede nin nun o olan olanlar olarak oldu oldugu \
    olmayan sirala su ta tane te tum un uzerinde var ve ver veren veya ya yapan yapilan ye yok";
/// They name a table at times, but more often say what to do with one.
const COMMANDS: &str = "average biggest called common compute contain containing contains count detail details display \
    first greatest higher highest id ids information larger largest last list listed lower lowest \
    maximum mean minimum name named names number ordered record recorded return show smaller smallest sort sum times top total word \
    adet buyuk dusuk gecen ilk kucuk liste listesi ortalama sayi sayisi son toplam yuksek";
/// `order` after one of these is not about orders.
const BEFORE_ORDER: &str =
    "alphabetic alphabetical ascending decreasing descending increasing lexicographic reverse";

const COMMAND: f32 = 0.35;
/// A word with a capital, or in quotes, is more likely in a row than in a name.
const VALUE: f32 = 0.6;

/// One word, or several that may be written as one.
pub struct Clue {
    pub word: Wanted,
    /// How many bytes of it stand before its last word: 0 unless it is a phrase.
    pub lead: usize,
    /// The places of its words among the question's.
    pub places: std::ops::Range<usize>,
}

/// The words of a question that carry meaning.
pub struct Question {
    pub(crate) clues: Vec<Clue>,
    /// How much the word in each place counts.
    pub(crate) weights: Vec<f32>,
    /// Whether it had more words than were read.
    pub is_cut: bool,
}

/// Whether a word of a description is worth indexing.
pub fn is_filler(word: &str) -> bool {
    is_among(ENGLISH_FILLERS, word) || is_among(TURKISH_FILLERS, word)
}

impl Question {
    /// Any text is a question.
    pub fn read(text: &str) -> Self {
        let tokens = tokens(text);
        let count = |list| tokens.iter().filter(|(word, _)| is_among(list, word)).count();
        let may_be_turkish =
            !text.is_ascii() || count(ENGLISH_FILLERS) <= count(TURKISH_FILLERS) + 1;
        let mut question = Self { clues: Vec::new(), weights: Vec::new(), is_cut: false };
        for (at, (word, sureness)) in tokens.iter().enumerate() {
            let neighbour = |at: usize| tokens.get(at).map_or("", |(word, _)| word.as_str());
            let (before, after) = (neighbour(at.wrapping_sub(1)), neighbour(at + 1));
            let weight = sureness * weight(before, word, after);
            let is_new = question.clues.iter().all(|clue| clue.word.text != *word);
            if weight == 0.0 || !is_new {
                continue;
            }
            let place = question.weights.len();
            if place == MAX_WORDS {
                question.is_cut = true;
                break;
            }
            if !before.is_empty() {
                let follows = question.clues.last().is_some_and(|clue| clue.word.text == before);
                let word = Wanted::new(&format!("{before}{word}"), may_be_turkish);
                question.clues.push(Clue {
                    word,
                    lead: before.len(),
                    places: place - usize::from(follows)..place + 1,
                });
            }
            question.clues.push(Clue {
                word: Wanted::new(word, may_be_turkish),
                lead: 0,
                places: place..place + 1,
            });
            question.weights.push(weight);
        }
        question
    }

    /// What a kind of record is called, in which each word counts: `mailing list`, `order detail`.
    pub(crate) fn name(text: &str) -> Self {
        let all = words(text);
        let is_cut = all.len() > MAX_NAME_WORDS;
        let all = &all[..all.len().min(MAX_NAME_WORDS)];
        let is_kept = |word: &&String| !is_filler(word) || all.iter().all(|it| is_filler(it));
        let place = |end: usize| all[..end].iter().filter(is_kept).count();
        let runs =
            (1..=3).flat_map(|length| (length..=all.len()).map(move |end| end - length..end));
        let clues = runs.map(|run| Clue {
            word: Wanted::new(&all[run.clone()].concat(), true),
            lead: all[run.start..run.end - 1].concat().len(),
            places: place(run.start)..place(run.end),
        });
        let clues = clues.filter(|clue| !clue.places.is_empty()).collect();
        Self { clues, weights: vec![1.0; place(all.len())], is_cut }
    }
}

/// In "last month", such a word is a condition, and seldom a name.
const PERIODS: &str = "month year week ay ayki yil hafta";

fn weight(before: &str, word: &str, after: &str) -> f32 {
    match (word, after) {
        _ if is_filler(word) => 0.0,
        ("number" | "numbers", "of") => 0.0,
        ("order", _) if is_among(BEFORE_ORDER, before) => 0.0,
        ("order", "by" | "of") => COMMAND,
        _ if is_among("last this gecen bu", before) && is_among(PERIODS, word) => COMMAND,
        _ if is_among(COMMANDS, word) => COMMAND,
        _ => 1.0,
    }
}

/// Each word, and how likely it is to be part of a name.
fn tokens(text: &str) -> Vec<(String, f32)> {
    let (mut tokens, mut is_quoted) = (Vec::new(), false);
    for (at, token) in text.split_whitespace().enumerate() {
        is_quoted |= token.starts_with(['"', '\'', '“']);
        let mut letters = token.chars();
        let is_proper = at > 0
            && letters.next().is_some_and(char::is_uppercase)
            && letters.any(char::is_lowercase);
        let sureness = if is_quoted || is_proper { VALUE } else { 1.0 };
        is_quoted &= !token.trim_end_matches(['.', ',', '?']).ends_with(['"', '\'', '”']);
        // What follows an apostrophe is an ending: `customer's`, `Ankara'daki`, `2024'te`.
        let token = token.trim_start_matches('\'').split(['\'', '’']).next().unwrap_or_default();
        // A number counts only inside a name, such as `T001`.
        if token.contains(char::is_alphabetic) {
            tokens.extend(words(token).into_iter().map(|word| (word, sureness)));
        }
    }
    tokens
}
