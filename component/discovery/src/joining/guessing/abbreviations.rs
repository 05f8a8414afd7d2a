//! Finds the tables whose names are a column's with letters left out, or the other way round:
//! `MANAGERID` and `MNGR`, `cust_addr_id` and `customer_address`.

use super::column_name::glue;
use super::schema::Schema;
use crate::language::glued::Pieces;
use crate::language::likeness::skeleton;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

/// Letters that more tables than this have in a row point to none of them.
const MAX_TABLES_PER_GRAM: usize = 64;
/// How many tables a name is aligned with, letter by letter.
const MAX_ALIGNED: usize = 24;
const MAX_LETTERS: usize = 40;
const MIN_MATCHED: u32 = 3;

/// What it costs to leave letters out, in hundredths of a letter that matches.
const VOWEL: u32 = 15;
const RUN: u32 = 70;
const LETTER: u32 = 15;
const WHOLE_WORD: u32 = 400;
/// As a rule only one of two names is shortened.
const BOTH_SHORTENED: u32 = 100;
/// What stands before the match: a role in the column's name, or a module in the table's.
const LEAD: u32 = 60;
const ROLE_LETTER: u32 = 6;
const MODULE_LETTER: u32 = 20;
/// Two names that start differently are likely to be two kinds of one thing.
const BOTH_LEADS: u32 = 150;

pub struct Resemblance {
    pub table: u32,
    /// Of 100.
    pub score: i32,
    /// The start of the table's name, which the column's lacks.
    pub lead: String,
    /// The score where the referring table's name starts so too.
    pub score_among_kin: i32,
}

/// A name as one word, and where its own words start.
struct Spelling {
    letters: String,
    starts: Vec<usize>,
    /// Whether it is a known word, and so neither glued together nor short for another.
    is_word: bool,
}

pub struct Abbreviations<'a> {
    schema: &'a Schema<'a>,
    spellings: Vec<(u32, Spelling)>,
    /// Three letters or consonants in a row, and the spellings that have them.
    grams: HashMap<[u8; 3], Vec<usize>>,
    /// The tables by the first letters of their words.
    initials: HashMap<String, Vec<u32>>,
    /// Many tables have columns of one name, which is aligned once.
    known: RefCell<HashMap<Vec<String>, Rc<[Resemblance]>>>,
}

impl<'a> Abbreviations<'a> {
    pub fn new(schema: &'a Schema<'a>) -> Self {
        let (mut spellings, mut grams) = (Vec::new(), HashMap::<_, Vec<usize>>::new());
        let pieces = Pieces::new(&schema.lexicon, std::iter::empty());
        let mut initials = HashMap::<String, Vec<u32>>::new();
        for &table in schema.tables.iter().filter(|id| schema.key(**id).is_some()) {
            let name = schema.names.of(table);
            let words = match &name.words[name.prefix..] {
                [glued] => pieces.split(glued),
                words => words.iter().map(String::as_str).collect(),
            };
            if words.len() > 1 {
                let letters = words.iter().filter_map(|word| word.chars().next()).collect();
                initials.entry(letters).or_default().push(table);
            }
            let ends = [name.words.len(), name.words.len() - usize::from(name.is_tagged)];
            for end in &ends[..1 + usize::from(name.is_tagged)] {
                let Some(spelling) =
                    Spelling::of(&name.words[schema.coded_prefix(table)..*end], schema)
                else {
                    continue;
                };
                for gram in spelling.grams() {
                    grams.entry(gram).or_default().push(spellings.len());
                }
                spellings.push((table, spelling));
            }
        }
        grams.retain(|_, list| list.len() <= MAX_TABLES_PER_GRAM);
        Self { schema, spellings, grams, initials, known: RefCell::default() }
    }

    /// The tables that a column's stem resembles at all.
    pub fn find(&self, stem: &[String]) -> Rc<[Resemblance]> {
        let mut known = self.known.borrow_mut();
        known.entry(stem.to_vec()).or_insert_with(|| self.search(stem).into()).clone()
    }

    /// The one table whose words start with these letters.
    pub fn by_initials(&self, letters: &str) -> Option<u32> {
        self.initials.get(letters).filter(|tables| tables.len() == 1).map(|tables| tables[0])
    }

    fn search(&self, stem: &[String]) -> Vec<Resemblance> {
        let Some(column) = Spelling::of(stem, self.schema) else { return Vec::new() };
        let grams = column.grams();
        let mut hits: Vec<usize> =
            grams.iter().filter_map(|gram| self.grams.get(gram)).flatten().copied().collect();
        hits.sort_unstable();
        let mut counted: Vec<_> =
            hits.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).collect();
        counted.sort_unstable_by_key(|&(count, at)| {
            (Reverse(count), self.spellings[at].1.letters.len(), at)
        });
        let nearest = counted.iter().take(MAX_ALIGNED).map(|(_, at)| &self.spellings[*at]);
        nearest.filter_map(|(table, name)| self.align(&column, *table, name)).collect()
    }

    /// Matches letters in order, and leaves out runs of either name at the least cost.
    fn align(&self, column: &Spelling, table: u32, name: &Spelling) -> Option<Resemblance> {
        #[derive(Clone, Copy)]
        struct Run {
            ends: (usize, usize),
            matched: u32,
            cost: u32,
            starts: (usize, usize),
            /// Whether letters of the column's name were left out, and of the table's.
            drops: (bool, bool),
        }
        let go_on = |run: &Run, (i, j): (usize, usize)| {
            let cost = run.cost + self.gaps(column, run.ends.0..i, name, run.ends.1..j)?;
            // One vowel for another is only another spelling.
            let drops = match (i > run.ends.0, j > run.ends.1) {
                (true, true) => run.drops,
                (ours, theirs) => (run.drops.0 || ours, run.drops.1 || theirs),
            };
            let is_mixed = drops == (true, true) && run.drops != drops;
            Some(Run { cost: cost + u32::from(is_mixed) * BOTH_SHORTENED, drops, ..*run })
        };
        let score = |run: &Run, cost: u32| 100 - (cost / (run.matched + 1)) as i32;
        let lead_cost = |length: usize, per_letter: u32| match length {
            0 => 0,
            _ => LEAD + per_letter * length as u32,
        };
        let (ours, theirs) = (column.letters.as_bytes(), name.letters.as_bytes());
        let mut runs: Vec<Run> = Vec::new();
        for (i, j) in (0..ours.len()).flat_map(|i| (0..theirs.len()).map(move |j| (i, j))) {
            if ours[i] != theirs[j] {
                continue;
            }
            let ends = (i + 1, j + 1);
            let fresh = (column.may_start(i) && name.may_start(j)).then(|| {
                let both = if i > 0 && j > 0 { BOTH_LEADS } else { 0 };
                let cost = lead_cost(i, ROLE_LETTER) + lead_cost(j, MODULE_LETTER) + both;
                Run { ends, matched: 1, cost, starts: (i, j), drops: (false, false) }
            });
            let before = runs.iter().filter(|run| run.ends.0 <= i && run.ends.1 <= j);
            let longer = before.filter_map(|run| {
                Some(Run { ends, matched: run.matched + 1, ..go_on(run, (i, j))? })
            });
            let best =
                longer.chain(fresh).max_by_key(|run| 60 * run.matched as i32 - run.cost as i32);
            runs.extend(best);
        }
        let long_enough = runs.iter().filter(|run| run.matched >= MIN_MATCHED);
        let finished = long_enough.filter_map(|run| go_on(run, (ours.len(), theirs.len())));
        // `port` is no abbreviation of `product`, though `categorie` may be `category`.
        let is_sound = |run: &Run| {
            let shortens_to_word = (run.drops.0 && name.is_word) || (run.drops.1 && column.is_word);
            !shortens_to_word || run.matched > 5
        };
        let run = &finished.filter(is_sound).max_by_key(|run| score(run, run.cost))?;
        let cost = run.cost;
        Some(Resemblance {
            table,
            score: score(run, cost),
            lead: name.letters[..run.starts.1].to_owned(),
            score_among_kin: score(run, cost - lead_cost(run.starts.1, MODULE_LETTER)),
        })
    }

    /// None where both names have other letters in one place, unless those of one are vowels.
    fn gaps(
        &self,
        a: &Spelling,
        in_a: std::ops::Range<usize>,
        b: &Spelling,
        in_b: std::ops::Range<usize>,
    ) -> Option<u32> {
        let are_vowels = || a.has_only_vowels(&in_a) && b.has_only_vowels(&in_b);
        (in_a.is_empty() || in_b.is_empty() || (in_a.len() + in_b.len() <= 3 && are_vowels()))
            .then(|| self.gap(a, in_a.clone()) + self.gap(b, in_b.clone()))
    }

    fn gap(&self, name: &Spelling, gap: std::ops::Range<usize>) -> u32 {
        let length = gap.len() as u32;
        // An abbreviation keeps the first letter of each word.
        let drops_word = name.starts.iter().any(|start| gap.contains(start))
            || (length > 2 && self.schema.is_word(&name.letters[gap.clone()]));
        // `state` is a word of its own, and not short for `statement`.
        let leaves_word = || {
            let kept = &name.letters[..gap.start];
            length > 3
                && (0..kept.len().saturating_sub(3)).any(|at| self.schema.is_word(&kept[at..]))
        };
        // One letter does not stand for the last word, which says what the rest is about.
        let drops_head = gap.end == name.letters.len()
            && length > 2
            && name.starts.last().map(|at| at + 1) == Some(gap.start);
        match () {
            () if drops_head || drops_word || leaves_word() => WHOLE_WORD,
            () if name.has_only_vowels(&gap) => VOWEL * length,
            // Where a name shows its words, each may be clipped.
            () if name.starts.len() > 1 && name.ends_word(gap.end) => RUN,
            () => RUN + LETTER * length,
        }
    }
}

impl Spelling {
    fn of(words: &[String], schema: &Schema<'_>) -> Option<Self> {
        let letters = glue(words);
        let starts = words.iter().scan(0, |at, word| Some(std::mem::replace(at, *at + word.len())));
        (letters.is_ascii() && (2..=MAX_LETTERS).contains(&letters.len())).then(|| Self {
            is_word: schema.is_word(&letters),
            letters,
            starts: starts.collect(),
        })
    }

    /// In a name of one word, others may be glued anywhere.
    fn may_start(&self, at: usize) -> bool {
        (self.starts.len() == 1 && !self.is_word && at > 1) || self.starts.contains(&at)
    }

    fn ends_word(&self, at: usize) -> bool {
        at == self.letters.len() || self.starts.contains(&at)
    }

    /// A letter that repeats the one before it is dropped as lightly as a vowel.
    fn has_only_vowels(&self, gap: &std::ops::Range<usize>) -> bool {
        let letters = self.letters.as_bytes();
        gap.clone().all(|at| {
            b"aeiouy".contains(&letters[at]) || (at > 0 && letters[at - 1] == letters[at])
        })
    }

    fn grams(&self) -> Vec<[u8; 3]> {
        let bones = skeleton(&self.letters).to_ascii_uppercase();
        let runs = self.letters.as_bytes().windows(3).chain(bones.windows(3));
        let mut grams: Vec<[u8; 3]> = runs.map(|run| [run[0], run[1], run[2]]).collect();
        grams.extend(bones.first_chunk().map(|[first, second]| [b'^', *first, *second]));
        grams.sort_unstable();
        grams.dedup();
        grams
    }
}
