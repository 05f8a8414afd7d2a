//! Guesses references from the schema's own habits, for the columns that declare none.
//!
//! Each column gathers [`evidence`]: tables that it might mean, with a score. Those whose keys it
//! could hold are weighed against each other, and a close or weak winner is marked as doubtful.

mod abbreviations;
mod captions;
mod column_name;
mod evidence;
mod precedents;
mod schema;
mod table_names;

pub use column_name::ColumnName;
pub use schema::Schema;

use super::join::{Reason, Role};
use super::outline::KeyType;
use crate::language::glued::Pieces;
use crate::language::likeness::skeleton;
use crate::language::{is_among, singular};
use abbreviations::{Abbreviations, Resemblance};
use captions::Captions;
use evidence::{Candidate, Evidence};
use precedents::Precedents;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;
use table_names::TableName;

/// From this score up a guess is likely, and from that one up it is worth a mention.
const LIKELY: i32 = 74;
const POSSIBLE: i32 = 55;
/// Tables that score within this of the best are its rivals.
const MARGIN: i32 = 5;
/// A name that fits more tables than this says nothing.
const MAX_RIVALS: usize = 3;

/// What is taken off a score for what speaks against a target.
const UNMARKED: i32 = 24;
const UNMARKED_BY_HABIT: i32 = 4;
const OWN_TABLE: i32 = 30;
const DERIVED: i32 = 20;
const KEYLESS: i32 = 8;
const OTHER_SCHEMA: i32 = 8;
const NARROWER: i32 = 10;
/// The key is named for something else than its table, and may be a reference itself.
const FOREIGN_NAME: i32 = 14;

/// What a table that extends another's name may call its reference to that one.
const OWNERS: &str = "object parent owner master header head main base record document doc";

/// A reference that somebody states.
pub struct Stated {
    pub table: u32,
    pub target: u32,
    /// Each column, with its counterpart.
    pub columns: Vec<(usize, usize)>,
}

/// A reference that names and types suggest.
pub struct Guess {
    /// The column that suggests it.
    pub column: usize,
    pub target: u32,
    /// That column and the rest of the key, each with its counterpart.
    pub columns: Vec<(usize, usize)>,
    pub reason: Reason,
    pub is_doubtful: bool,
}

pub struct Guesser<'a> {
    schema: &'a Schema<'a>,
    /// For each table, the columns that refer to something, and the targets.
    stated: Vec<Vec<(usize, u32)>>,
    precedents: Precedents,
    captions: Captions,
    abbreviations: Abbreviations<'a>,
    resemblances: RefCell<HashMap<Vec<String>, Rc<[Resemblance]>>>,
    /// The tables by their keys' stems and marks, each with how like its own name that stem is.
    by_key: HashMap<(String, String), Vec<(u32, i32)>>,
    /// The tables by the first letters of their words.
    initials: HashMap<String, Vec<u32>>,
    /// Whether references in this schema often bear a table's name and no mark.
    omits_marks: bool,
}

impl<'a> Guesser<'a> {
    pub fn new(schema: &'a Schema<'a>, stated: impl Iterator<Item = Stated>) -> Self {
        let all: Vec<Stated> = stated.collect();
        let mut stated = vec![Vec::new(); schema.outlines.len()];
        for it in &all {
            stated[it.table as usize].extend(it.columns.iter().map(|(own, _)| (*own, it.target)));
        }
        let mut guesser = Self {
            schema,
            stated,
            precedents: Precedents::learn(schema, &all),
            captions: Captions::new(schema),
            abbreviations: Abbreviations::new(schema),
            resemblances: RefCell::default(),
            by_key: HashMap::new(),
            initials: HashMap::new(),
            omits_marks: false,
        };
        guesser.index_keys();
        guesser.read_columns();
        guesser
    }

    fn index_keys(&mut self) {
        let schema = self.schema;
        let pieces = Pieces::new(&schema.lexicon, std::iter::empty());
        for (table, key) in schema.tables.iter().filter_map(|id| Some((*id, schema.key(*id)?))) {
            let (name, own) = (&schema.columns(table)[key], schema.names.of(table));
            let stem = name.glued();
            // `user_profile.user_id` is a key, but by the name of another table.
            let is_borrowed =
                stem != own.subject && schema.names.called(&stem, table).any(|it| it != table);
            if !is_borrowed && !stem.is_empty() && name.mark.is_some() {
                let likeness = likeness(&stem, own);
                let tables = self.by_key.entry((stem, name.mark_text().to_owned())).or_default();
                tables.push((table, likeness));
            }
            let words = match &own.words[own.prefix..] {
                [glued] => pieces.split(glued),
                words => words.iter().map(String::as_str).collect(),
            };
            if words.len() > 1 {
                let initials = words.iter().filter_map(|word| word.chars().next()).collect();
                self.initials.entry(initials).or_default().push(table);
            }
        }
        self.by_key.retain(|_, tables| tables.len() <= 4 * MAX_RIVALS);
    }

    fn read_columns(&mut self) {
        let (schema, mut marked, mut unmarked) = (self.schema, 0, 0);
        for &table in &schema.tables {
            for (column, name) in schema.columns(table).iter().enumerate() {
                let stem = name.glued();
                let is_number = schema.outline(table).columns[column].key_type == KeyType::Number;
                let names_table =
                    is_number && schema.names.called(&stem, table).any(|it| it != table);
                *if name.mark.is_some() { &mut marked } else { &mut unmarked } +=
                    u32::from(names_table);
            }
        }
        self.omits_marks = unmarked > 2 && 4 * unmarked > marked;
    }

    fn tables_by_key(&self, stem: &str, mark: &str) -> &[(u32, i32)] {
        self.by_key.get(&(stem.to_owned(), mark.to_owned())).map_or(&[], Vec::as_slice)
    }

    fn resemblances(&self, stem: &[String]) -> Rc<[Resemblance]> {
        let mut known = self.resemblances.borrow_mut();
        known.entry(stem.to_vec()).or_insert_with(|| self.abbreviations.find(stem).into()).clone()
    }

    /// The guesses about each table, by id.
    pub fn guess_all(&self) -> Vec<Vec<Guess>> {
        let mut all: Vec<Vec<Guess>> = self.schema.outlines.iter().map(|_| Vec::new()).collect();
        for &table in &self.schema.tables {
            let columns = self.schema.outline(table).columns.iter().enumerate();
            let columns = columns.filter(|(_, column)| column.key_type != KeyType::Other);
            let mut guesses: Vec<Guess> =
                columns.flat_map(|(at, _)| self.guess(table, at)).collect();
            if let Some(guess) = self.guess_owner(table, &guesses) {
                guesses.retain(|other| other.column != guess.column || !other.is_doubtful);
                guesses.push(guess);
            }
            all[table as usize] = guesses;
        }
        all
    }

    fn guess(&self, table: u32, column: usize) -> Vec<Guess> {
        let is_key = self.is_whole_key(table, column);
        let mut evidence = Evidence::new(self, table, column);
        evidence.gather_exact();
        let mut weighed = self.weigh(table, column, std::mem::take(&mut evidence.found));
        let is_settled = weighed.iter().any(|(score, _)| *score >= LIKELY);
        if !is_settled && !is_key && self.schema.columns(table)[column].is_strongly_marked() {
            evidence.gather_loose();
            weighed.extend(self.weigh(table, column, evidence.found));
        }
        weighed.sort_by_key(|(score, guess)| (Reverse(*score), guess.target));
        let best = weighed.first().map_or(0, |(score, _)| *score);
        let mut guesses: Vec<Guess> = Vec::new();
        for (_, guess) in
            weighed.into_iter().take_while(|(score, _)| *score >= POSSIBLE.max(best - MARGIN))
        {
            if guesses.iter().all(|known| known.target != guess.target) {
                guesses.push(guess);
            }
        }
        let is_doubtful = best < LIKELY || guesses.len() > 1;
        guesses.iter_mut().for_each(|guess| guess.is_doubtful = is_doubtful);
        if guesses.len() > MAX_RIVALS || (is_key && is_doubtful) { Vec::new() } else { guesses }
    }

    /// Whether the column is its table's key, declared or presumed, with no other beside it.
    fn is_whole_key(&self, table: u32, column: usize) -> bool {
        self.schema.key(table) == Some(column) && self.schema.outline(table).primary_key.len() <= 1
    }

    /// Keeps the candidates whose keys the column could hold, and lowers the unlikely ones.
    fn weigh(&self, table: u32, column: usize, candidates: Vec<Candidate>) -> Vec<(i32, Guess)> {
        let schema = self.schema;
        let (from, name) = (schema.outline(table), &schema.columns(table)[column]);
        let is_key = schema.key(table) == Some(column);
        // A table's own key refers to another only as in `customer_credit.customer_id`.
        let own_claim = candidates
            .iter()
            .filter(|it| is_key && it.target == table && it.reason == Reason::TableName);
        let own_claim = own_claim.map(|it| it.score).max().unwrap_or(POSSIBLE - 1);
        let weigh = |Candidate { target, counterpart, score, reason }| {
            let to = schema.outline(target);
            let columns = match counterpart {
                Some(far) => schema.with_rest_of_key(table, column, target, far),
                None => schema.pair_up(table, column, target),
            }?;
            let is_by_name =
                !matches!(reason, Reason::Precedent(_) | Reason::Caption | Reason::Author);
            let is_narrower = |&(own, far): &(usize, usize)| {
                (from.columns[own].key_type, to.columns[far].key_type)
                    == (KeyType::SmallNumber, KeyType::Number)
            };
            let is_own_name = target == table
                && singular(&schema.names.of(table).spoken()).ends_with(&name.glued());
            let against = [
                (
                    is_by_name && name.mark.is_none(),
                    if self.omits_marks { UNMARKED_BY_HABIT } else { UNMARKED },
                ),
                (is_own_name, OWN_TABLE),
                (to.is_derived && !from.is_derived, DERIVED),
                (to.primary_key.is_empty(), KEYLESS),
                (to.schema != from.schema, OTHER_SCHEMA),
                (columns.iter().any(is_narrower), NARROWER),
            ];
            let score = score - against.iter().filter(|it| it.0).map(|it| it.1).sum::<i32>();
            let guess = Guess { column, target, columns, reason, is_doubtful: false };
            (!is_key || (target != table && reason != Reason::KeyName)).then_some((score, guess))
        };
        candidates.into_iter().filter(|it| it.score > own_claim).filter_map(weigh).collect()
    }

    /// The table whose name a table's own starts with, as `order` for `order_line`.
    fn owner(&self, table: u32) -> Option<u32> {
        let (schema, own) = (self.schema, self.schema.names.of(table));
        let whole = own.words[own.prefix..].concat();
        let starts = (4..whole.len()).rev().filter_map(|end| whole.get(..end));
        let is_kin = |other: &u32| {
            let theirs = schema.names.of(*other);
            *other != table
                && schema.outline(*other).schema == schema.outline(table).schema
                && theirs.words[..theirs.prefix] == own.words[..own.prefix]
        };
        starts
            .into_iter()
            .find_map(|start| schema.names.called(&singular(start), table).find(is_kin))
    }

    /// A table that extends another's name, and has no reference to it yet, may have one by a
    /// column such as `object_id`, or by one that bears only the start of that name.
    fn guess_owner(&self, table: u32, guesses: &[Guess]) -> Option<Guess> {
        let (schema, target) = (self.schema, self.owner(table)?);
        let likely = guesses.iter().filter(|it| !it.is_doubtful).map(|it| (it.column, it.target));
        let known: Vec<(usize, u32)> =
            likely.chain(self.stated[table as usize].iter().copied()).collect();
        if known.iter().any(|(_, other)| *other == target) {
            return None;
        }
        let subject = &schema.names.of(target).subject;
        let apt = schema.columns(table).iter().enumerate().filter_map(|(column, name)| {
            let stem = name.glued();
            let is_apt = is_among(OWNERS, &stem) || (stem.len() > 2 && subject.contains(&stem));
            let columns =
                (name.is_strongly_marked() && is_apt && !self.is_whole_key(table, column))
                    .then(|| schema.pair_up(table, column, target))??;
            let is_doubtful = known.iter().any(|(at, _)| *at == column);
            Some(Guess { column, target, columns, reason: Reason::Parent, is_doubtful })
        });
        apt.min_by_key(|guess| guess.is_doubtful)
    }

    /// What `target` is to a table that refers to it by these columns.
    pub fn role(&self, table: u32, columns: &[usize], target: u32) -> Role {
        let schema = self.schema;
        let (own, theirs) = (schema.names.of(table), schema.names.of(target));
        let names = columns.iter().map(|at| &schema.columns(table)[*at]);
        let key = schema.key(target).map(|at| &schema.columns(target)[at]);
        let (key_is_strong, key) =
            (key.is_some_and(ColumnName::is_strongly_marked), key.map(ColumnName::glued));
        let is_plain = names.clone().any(|name| {
            let stem = name.glued();
            let precedent = self.precedents.of(&stem, name.mark_text());
            let is_usual = precedent.is_some_and(|it| it.target == target && it.count > 2);
            let is_weak =
                name.mark.as_ref().map(|mark| mark.is_strong) != Some(true) && key_is_strong;
            let names_it = (singular(&theirs.words.concat()).ends_with(&stem)
                || theirs.subject.starts_with(&stem))
                || key.as_ref() == Some(&stem)
                || (is_usual && name.stem.len() == 1);
            names_it && (!is_weak || self.omits_marks)
        });
        let is_in_key = columns.iter().all(|at| schema.outline(table).primary_key.contains(at));
        match () {
            () if names.into_iter().any(|name| name.is_audit) => Role::Audit,
            () if !is_plain => Role::Qualified,
            () if is_in_key || own.spoken().contains(&theirs.subject) => Role::Owner,
            () => Role::Plain,
        }
    }
}

/// What a table gains or loses by how like its own name the stem of its key is.
fn likeness(stem: &str, table: &TableName) -> i32 {
    let name = singular(&table.spoken());
    let is_first_word = table.words.len() > table.silent + 1
        && table.words.iter().rev().skip(1).any(|it| singular(it) == stem);
    match () {
        () if name.ends_with(stem) || table.subject.ends_with(stem) => {
            (10 * stem.len() / name.len().max(1)) as i32
        }
        // `group_rule.group_id` is a group's.
        () if is_first_word => -FOREIGN_NAME - MARGIN - 1,
        () if name.contains(stem) || skeleton(&name).ends_with(&skeleton(stem)) => 0,
        () => -FOREIGN_NAME,
    }
}
