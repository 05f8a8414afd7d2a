//! Looks up the words of a request: which tables mention each, and which titles they spell.

use super::network::Network;
use super::postings::{Posting, TitlePart};
use super::titles::SLOTS;
use super::vocabulary::{self, first_letter};
use crate::key::{Key, Store};
use crate::language::question::Question;
use std::collections::{BTreeMap, HashMap};

/// How much a word's rarity goes by the one term that matched, against all that it stands for.
const TERM_RARITY: f32 = 0.3;
const RARITY_POWER: f32 = 0.75;
/// From this likeness up, a word fills its part of a title wholly.
const FULL_LIKENESS: f32 = 0.6;

/// A term that a word may stand for.
pub struct Sense {
    pub term: u32,
    pub likeness: f32,
    /// Higher where few tables have it.
    pub rarity: f32,
}

/// The senses of one word.
pub type Word = Vec<Sense>;

/// A title that has some of the words.
pub struct Naming {
    pub table: usize,
    /// How surely the title is the table's.
    pub sureness: f32,
    /// The share of the title that the words spell.
    pub coverage: f32,
    /// The places of those words, each with its likeness.
    words: Vec<(usize, f32)>,
}

impl Naming {
    /// Of the word in one place, or 0 where the title lacks it.
    pub fn likeness(&self, place: usize) -> f32 {
        self.words.iter().find(|word| word.0 == place).map_or(0.0, |word| word.1)
    }
}

/// What the catalog has of a question, or of an entity's name.
pub struct Matched {
    pub words: Vec<Word>,
    /// By table.
    pub namings: Vec<Naming>,
}

/// All that the index has on the words of one request.
pub struct Matcher {
    /// Every table's id is below this.
    pub ids: usize,
    /// How many tables there are, with a family as one.
    tables: f32,
    /// For the text and the lead of each clue: its terms, and their likenesses.
    meanings: HashMap<(String, usize), Vec<(u32, f32)>>,
    postings: BTreeMap<u32, Vec<u8>>,
}

impl Matcher {
    pub fn new<'a>(
        texts: impl Iterator<Item = &'a Question> + Clone,
        network: &Network,
        store: &dyn Store,
    ) -> Self {
        let clues = texts.flat_map(|text| &text.clues);
        let blobs =
            store.read_each(clues.clone().map(|it| first_letter(&it.word.text)), Key::Words);
        let mut meanings = HashMap::new();
        for (letter, blob) in blobs {
            let known = vocabulary::read(&blob);
            for clue in clues.clone().filter(|clue| first_letter(&clue.word.text) == letter) {
                let entry = meanings.entry((clue.word.text.clone(), clue.lead));
                entry.or_insert_with(|| vocabulary::look_up(clue, &known).best());
            }
        }
        Self {
            ids: network.nodes.len(),
            tables: network.nodes.iter().filter(|node| node.standing.liveness > 0.0).count() as f32,
            postings: store.read_each(meanings.values().flatten().map(|it| it.0), Key::Tables),
            meanings,
        }
    }

    /// Of one of the texts that it was made with.
    pub fn find(&self, text: &Question) -> Matched {
        let mut meanings = vec![Vec::new(); text.weights.len()];
        for clue in &text.clues {
            let terms = &self.meanings[&(clue.word.text.clone(), clue.lead)];
            meanings[clue.places.clone()].iter_mut().for_each(|known| known.extend(terms));
        }
        let words: Vec<Word> = meanings.iter().map(|terms| self.senses(terms)).collect();
        Matched { namings: self.namings(&words), words }
    }

    fn senses(&self, terms: &[(u32, f32)]) -> Word {
        let rarity = |count: f32| (1.0 + self.tables / (count + 0.5)).ln().powf(RARITY_POWER);
        let counts = terms.iter().map(|(term, _)| self.posting(*term).count as f32);
        let surest = terms.iter().map(|(_, likeness)| *likeness).fold(0.0, f32::max);
        let meant =
            terms.iter().zip(counts.clone()).map(|(it, count)| count * (it.1 / surest).powi(4));
        let of_word = rarity(meant.sum::<f32>().min(self.tables));
        let sense = |(&(term, likeness), count): (&(u32, f32), f32)| {
            let rarity = TERM_RARITY * rarity(count) + (1.0 - TERM_RARITY) * of_word;
            Sense { term, likeness, rarity }
        };
        terms.iter().zip(counts).map(sense).collect()
    }

    fn posting(&self, term: u32) -> Posting<'_> {
        Posting::read(&self.postings[&term])
    }

    /// For each table, the weight of the best place where it has the word, times that sense's worth.
    pub fn mentions(&self, word: &Word, worth: impl Fn(&Sense) -> f32) -> Vec<f32> {
        let mut best = vec![0.0_f32; self.ids];
        for sense in word {
            let worth = worth(sense);
            for (table, place) in self.posting(sense.term).mentions() {
                best[table] = best[table].max(worth * place);
            }
        }
        best
    }

    fn namings(&self, words: &[Word]) -> Vec<Naming> {
        let mut parts: Vec<(TitlePart, usize, f32)> = Vec::new();
        for (place, word) in words.iter().enumerate() {
            for sense in word {
                parts.extend(
                    self.posting(sense.term).titles().map(|it| (it, place, sense.likeness)),
                );
            }
        }
        let title = |(part, ..): &(TitlePart, usize, f32)| (part.table, part.title);
        parts.sort_by(|a, b| title(a).cmp(&title(b)).then(b.2.total_cmp(&a.2)));
        parts.chunk_by(|a, b| title(a) == title(b)).map(naming).collect()
    }
}

/// `parts` are of one title, the likest first.
fn naming(parts: &[(TitlePart, usize, f32)]) -> Naming {
    let TitlePart { table, sureness, .. } = parts[0].0;
    let mut naming = Naming { table: table as usize, sureness, coverage: 0.0, words: Vec::new() };
    let mut filled = 0;
    for &(part, place, likeness) in parts {
        let fresh = part.slots & !filled;
        let known = naming.words.iter().find(|(word, _)| *word == place).map(|it| it.1);
        // `item` may be a product or a line, but it does not spell `product_line` alone.
        if known.is_none_or(|best| likeness >= best) {
            let share = fresh.count_ones() as f32 / SLOTS as f32;
            naming.coverage += share * (likeness / FULL_LIKENESS).min(1.0);
            filled |= part.slots;
        }
        naming.words.extend(known.is_none().then_some((place, likeness)));
    }
    naming
}
