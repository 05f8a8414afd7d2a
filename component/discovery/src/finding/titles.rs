//! What each table is called.
//!
//! A table's *titles* are its name, its captions, a short description, and the names and captions
//! of the columns that refer to it: `CLIENT_REF` says what a table holds, whatever its own name.

use super::standing::is_side_word;
use super::terms::{Corpus, Sort, Text};
use crate::joining::{Join, Role};
use crate::language::question::is_filler;
use crate::language::{is_among, singular};
use crate::profile::Profiles;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A title is this many slots long, so that any part of it is a set of bits.
pub const SLOTS: u32 = 32;

/// A longer description is prose.
const MAX_SUMMARY_WORDS: usize = 6;
const MAX_REFERRING_TITLES: usize = 16;
/// How surely each sort of title names its table.
const SUMMARY: f32 = 0.9;
const REFERRING: f32 = 0.9;
/// What is left of that where only one column has the title.
const LONE: f32 = 0.6;

/// Words that say what form a table or a key has, and not what it is about.
const FORM_WORDS: &str = "card cards data dim directory fact fk guid hdr header id kart karti kartlari key logical \
    master mst no pk ref reference sk tab table tbl uuid";
/// How much of a title such a word takes, and a word such as `history`, where others take 1.
const FORM_WORD: f32 = 0.15;
const SIDE_WORD: f32 = 2.0;

pub struct Title<'a> {
    pub text: &'a Text,
    pub sureness: f32,
    /// For each piece, the slot that it starts at, and then where the last one ends.
    pub slots: Vec<u32>,
}

/// How names start, by their pieces without plural endings and numbers.
pub struct Prefixes {
    /// How many names have each start.
    counts: HashMap<Vec<String>, u32>,
    names: HashSet<Vec<String>>,
}

impl Prefixes {
    pub fn new(profiles: &Profiles, corpus: &Corpus) -> Self {
        let (mut counts, mut names) = (HashMap::new(), HashSet::new());
        for table in profiles.distinct() {
            let name = Self::key(corpus.name_of(table.id));
            (1..=name.len()).for_each(|end| *counts.entry(name[..end].to_vec()).or_default() += 1);
            names.insert(name);
        }
        Self { counts, names }
    }

    pub fn key<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<String> {
        pieces.filter(|piece| !piece.starts_with(char::is_numeric)).map(singular).collect()
    }

    pub fn count(&self, start: &[String]) -> u32 {
        self.counts.get(start).copied().unwrap_or(0)
    }

    /// The last piece of a start says the less, the more names have it: `erp` in `erp_order`. That
    /// is not so for `order` in `order_line`, which is a table itself.
    fn weight(&self, start: &[String]) -> f32 {
        if self.names.contains(start) {
            1.0
        } else {
            (self.count(start).max(1) as f32).sqrt().recip()
        }
    }
}

/// The titles of each table, by id, and then of each hint. A family's are its leader's.
pub fn gather<'a>(
    profiles: &Profiles,
    corpus: &'a Corpus,
    prefixes: &Prefixes,
    joins: &[Vec<Join>],
) -> Vec<Vec<Title<'a>>> {
    let mut referring = referring_texts(profiles, corpus, joins);
    let mut titles: Vec<Vec<Title<'a>>> = (0..profiles.ids()).map(|_| Vec::new()).collect();
    for table in profiles.distinct() {
        let mut found = BTreeMap::new();
        let mut common: Vec<_> = referring.remove(&table.id).into_iter().flatten().collect();
        common.sort_by_key(|(_, count)| Reverse(*count));
        for (id, count) in common.into_iter().take(MAX_REFERRING_TITLES) {
            found.insert(id, REFERRING * (1.0 - (1.0 - LONE) / count as f32));
        }
        for copy in profiles.copies(table) {
            found.extend(corpus.texts_of(copy.id, None).filter_map(|(id, text)| match text.sort {
                Sort::Name => (copy.id == table.id).then_some((id, 1.0)),
                Sort::Caption => Some((id, 1.0)),
                Sort::Summary => (text.pieces.len() <= MAX_SUMMARY_WORDS).then_some((id, SUMMARY)),
                Sort::Prose => None,
            }));
        }
        let is_copied = profiles.families.variant(table.id).is_some();
        let title = |(id, sureness): (u32, f32)| {
            let text = &corpus.texts[id as usize];
            Title { text, sureness, slots: slots(text, corpus, prefixes, is_copied) }
        };
        titles[table.id as usize] = found.into_iter().map(title).collect();
    }
    for hint in profiles.ids()..corpus.uses.len() {
        let title =
            |(_, text)| Title { text, sureness: 1.0, slots: slots(text, corpus, prefixes, false) };
        titles.push(corpus.texts_of(hint as u32, None).map(title).collect());
    }
    titles
}

/// For each leader, the texts of the columns that refer to it, and how many tables have each.
fn referring_texts(
    profiles: &Profiles,
    corpus: &Corpus,
    joins: &[Vec<Join>],
) -> HashMap<u32, BTreeMap<u32, u32>> {
    let mut texts = HashMap::<u32, BTreeMap<u32, u32>>::new();
    for table in profiles.distinct() {
        for join in joins[table.id as usize]
            .iter()
            .filter(|join| join.role != Role::Audit && !join.is_doubtful)
        {
            let place =
                |(name, _): &(String, String)| table.columns.iter().position(|it| it == name);
            let Some(place) = join.columns.last().and_then(place) else { continue };
            let own = corpus.texts_of(table.id, Some(place));
            for (id, _) in own.filter(|(_, text)| text.sort != Sort::Prose) {
                *texts.entry(profiles.leader(join.to)).or_default().entry(id).or_default() += 1;
            }
        }
    }
    texts
}

fn slots(text: &Text, corpus: &Corpus, prefixes: &Prefixes, is_copied: bool) -> Vec<u32> {
    let (mut start, mut ends) = (Vec::new(), vec![0.0]);
    for (at, word) in text.pieces.iter().map(|term| corpus.word(*term)).enumerate() {
        start.extend(Prefixes::key([word].into_iter()));
        let weight = match () {
            () if word.starts_with(char::is_numeric) => f32::from(!is_copied),
            () if is_side_word(word) => SIDE_WORD,
            () if is_among(FORM_WORDS, word) || is_filler(word) => FORM_WORD,
            () if text.sort == Sort::Name && at + 1 < text.pieces.len() => prefixes.weight(&start),
            () => 1.0,
        };
        ends.push(ends[at] + weight);
    }
    // A title of form words alone, such as `id`, is never whole.
    let length = ends[ends.len() - 1].max(1.0);
    ends.into_iter().map(|end: f32| (SLOTS as f32 * end / length).round() as u32).collect()
}
