//! Chooses among the tables that a column might refer to.

use super::evidence::{Candidate, Evidence};
use super::habits::Habits;
use super::schema::Schema;
use crate::joining::join::Reason;
use crate::joining::outline::KeyType;
use crate::language::{is_among, singular};
use std::cmp::Reverse;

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

/// What a table that extends another's name may call its reference to that one.
const OWNERS: &str = "object parent owner master header head main base record document doc";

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

/// The guesses about each table, by id.
pub fn guess_all(habits: &Habits<'_>) -> Vec<Vec<Guess>> {
    let schema = habits.schema;
    let mut all: Vec<Vec<Guess>> = schema.outlines.iter().map(|_| Vec::new()).collect();
    for &table in &schema.tables {
        let columns = schema.outline(table).columns.iter().enumerate();
        let columns = columns.filter(|(_, column)| column.key_type != KeyType::Other);
        let mut guesses: Vec<Guess> =
            columns.flat_map(|(at, _)| guess(habits, table, at)).collect();
        if let Some(guess) = guess_owner(habits, table, &guesses) {
            guesses.retain(|other| other.column != guess.column || !other.is_doubtful);
            guesses.push(guess);
        }
        all[table as usize] = guesses;
    }
    all
}

/// One likely guess, a few doubtful ones, or none.
fn guess(habits: &Habits<'_>, table: u32, column: usize) -> Vec<Guess> {
    let schema = habits.schema;
    let (name, is_key) = (&schema.columns(table)[column], is_whole_key(schema, table, column));
    if numbers_own_rows(schema, table, column) {
        return Vec::new();
    }
    let evidence = || Evidence::new(habits, table, column);
    let mut weighed = weigh(habits, table, column, evidence().exact());
    if !is_key && name.mark.is_some() && weighed.iter().all(|(score, _)| *score < LIKELY) {
        weighed.extend(weigh(habits, table, column, evidence().loose()));
    }
    weighed.sort_by_key(|(score, guess)| (Reverse(*score), guess.target));
    let best = weighed.first().map_or(0, |(score, _)| *score);
    let mut rivals: Vec<Guess> = Vec::new();
    for (score, guess) in weighed {
        if score >= POSSIBLE.max(best - MARGIN) && rivals.iter().all(|it| it.target != guess.target)
        {
            rivals.push(guess);
        }
    }
    let is_doubtful = best < LIKELY || rivals.len() > 1;
    rivals.iter_mut().for_each(|guess| guess.is_doubtful = is_doubtful);
    if rivals.len() > MAX_RIVALS || (is_key && is_doubtful) { Vec::new() } else { rivals }
}

/// Whether the column is its table's key, declared or presumed, with no other beside it.
fn is_whole_key(schema: &Schema<'_>, table: u32, column: usize) -> bool {
    schema.key(table) == Some(column) && schema.outline(table).primary_key.len() <= 1
}

/// `order_item.item_id` is an order's item, though there be a table `item`. But
/// `premium_customer.customer_id` is a customer.
fn numbers_own_rows(schema: &Schema<'_>, table: u32, column: usize) -> bool {
    schema.outline(table).primary_key == [column]
        && ends_table_name(schema, table, column)
        && owner(schema, table).is_some()
}

fn ends_table_name(schema: &Schema<'_>, table: u32, column: usize) -> bool {
    singular(&schema.names.of(table).spoken()).ends_with(&schema.columns(table)[column].glued())
}

/// Keeps the candidates whose keys the column could hold, and lowers the unlikely ones.
fn weigh(
    habits: &Habits<'_>,
    table: u32,
    column: usize,
    mut found: Vec<Candidate>,
) -> Vec<(i32, Guess)> {
    let schema = habits.schema;
    let (from, name) = (schema.outline(table), &schema.columns(table)[column]);
    if schema.key(table) == Some(column) {
        // A table's own key refers to another only as in `customer_credit.customer_id`.
        let own = found.iter().filter(|it| it.target == table && it.reason == Reason::TableName);
        let own = own.map(|it| it.score).max().unwrap_or(0);
        found.retain(|it| it.score > own && it.target != table && it.reason != Reason::KeyName);
    }
    let unmarked = if habits.omits_marks { UNMARKED_BY_HABIT } else { UNMARKED };
    let weigh = |Candidate { target, counterpart, score, reason }| {
        let to = schema.outline(target);
        let far = counterpart.or_else(|| schema.counterpart(table, column, target))?;
        let columns = schema.with_rest_of_key(table, column, target, far)?;
        let is_narrower = from.columns[column].key_type == KeyType::SmallNumber
            && to.columns[far].key_type == KeyType::Number;
        let against = [
            (name.mark.is_none() && matches!(reason, Reason::TableName | Reason::Parent), unmarked),
            (target == table && ends_table_name(schema, table, column), OWN_TABLE),
            (to.is_derived && !from.is_derived, DERIVED),
            (to.primary_key.is_empty(), KEYLESS),
            (to.schema != from.schema, OTHER_SCHEMA),
            (is_narrower, NARROWER),
        ];
        let score = score - against.iter().filter(|it| it.0).map(|it| it.1).sum::<i32>();
        Some((score, Guess { column, target, columns, reason, is_doubtful: false }))
    };
    found.into_iter().filter(|it| it.score >= POSSIBLE).filter_map(weigh).collect()
}

/// The table whose name a table's own starts with, as `order` for `order_line`.
fn owner(schema: &Schema<'_>, table: u32) -> Option<u32> {
    let own = schema.names.of(table);
    let whole = own.words[own.prefix..].concat();
    let is_kin = |other: &u32| {
        let theirs = schema.names.of(*other);
        *other != table
            && schema.outline(*other).schema == schema.outline(table).schema
            && theirs.words[..theirs.prefix] == own.words[..own.prefix]
    };
    let mut starts = (4..whole.len()).rev().filter_map(|end| whole.get(..end));
    starts.find_map(|start| schema.names.called(&singular(start), table).find(is_kin))
}

/// A table that extends another's name, and has no reference to it yet, may have one by a column
/// such as `object_id`, or by one that bears only a part of that name.
fn guess_owner(habits: &Habits<'_>, table: u32, guesses: &[Guess]) -> Option<Guess> {
    let (schema, target) = (habits.schema, owner(habits.schema, table)?);
    let likely = guesses.iter().filter(|it| !it.is_doubtful).map(|it| (it.column, it.target));
    let known: Vec<_> = likely.chain(habits.stated[table as usize].iter().copied()).collect();
    if known.iter().any(|(_, other)| *other == target) {
        return None;
    }
    let apt = schema.columns(table).iter().enumerate().filter(|(column, name)| {
        let stem = name.glued();
        name.is_strongly_marked()
            && !is_whole_key(schema, table, *column)
            && (is_among(OWNERS, &stem)
                || (stem.len() > 2 && schema.subject(target).contains(&stem)))
    });
    let guesses = apt.filter_map(|(column, _)| {
        let far = schema.counterpart(table, column, target)?;
        let columns = schema.with_rest_of_key(table, column, target, far)?;
        let is_doubtful = known.iter().any(|(at, _)| *at == column);
        Some(Guess { column, target, columns, reason: Reason::Parent, is_doubtful })
    });
    guesses.min_by_key(|guess| guess.is_doubtful)
}
