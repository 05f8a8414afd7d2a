//! Guesses references from names and types, for the columns that declare none.

use super::outline::{Outline, TypeFamily};
use crate::language::{is_among, singular, words};
use std::collections::HashMap;

/// How the name of a key ends, the longer of two that end alike first.
const KEY_ENDINGS: [&str; 14] = [
    "uuid", "guid", "id", "key", "sk", "fk", "pk", "number", "num", "no", "code", "kodu", "kod",
    "ref",
];
/// Words in a table's name that say what sort of table it is, and not what it holds.
const TABLE_TAGS: &str = "d dim dimension f fact fct lkp lookup lu master mst ref stg t tb tbl v vw kart header hdr baslik";
/// A name that fits more tables than this says nothing.
const MAX_TARGETS: usize = 2;

/// A column that other tables may refer to.
#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub table: u32,
    pub column: usize,
}

/// The key of each table, by what a column that refers to it would be called, less its ending.
pub struct Guesser<'a> {
    outlines: &'a [Outline],
    keys: Vec<Option<usize>>,
    by_table_name: HashMap<String, Vec<Target>>,
    by_key_name: HashMap<String, Vec<Target>>,
}

impl<'a> Guesser<'a> {
    pub fn new(outlines: &'a [Outline]) -> Self {
        let mut guesser = Self {
            outlines,
            keys: Vec::new(),
            by_table_name: HashMap::new(),
            by_key_name: HashMap::new(),
        };
        for (table, outline) in (0..).zip(outlines) {
            let subject = subject(&outline.name);
            let key = key_of(outline, &subject);
            guesser.keys.push(key);
            let Some(column) = key else { continue };
            let target = Target { table, column };
            guesser.by_table_name.entry(subject).or_default().push(target);
            if let Some(stem) = stem(&outline.columns[column].name).filter(|stem| !stem.is_empty())
            {
                guesser.by_key_name.entry(singular(&stem.concat())).or_default().push(target);
            }
        }
        guesser
    }

    /// A table's key of one column, declared or guessed.
    pub fn key(&self, table: u32) -> Option<usize> {
        self.keys[table as usize]
    }

    /// What a column seems to refer to.
    pub fn targets(&self, table: u32, column: usize) -> Vec<Target> {
        let outline = &self.outlines[table as usize];
        let own = &outline.columns[column];
        let Some(stem) = stem(&own.name) else { return Vec::new() };
        let key = self.key(table);
        let fits = |target: &Target| {
            let family = self.outlines[target.table as usize].columns[target.column].family;
            *target != Target { table, column } && own.family.compares_with(family)
        };
        if key.is_some() && is_among("parent ust", &stem.concat()) {
            return key.map(|column| Target { table, column }).into_iter().filter(fits).collect();
        }
        // A table's own key refers to another only as in `customer_credit.customer_id`.
        let is_key = key == Some(column);
        if is_key
            && stem.last().is_some_and(|last| subject(&outline.name).ends_with(&singular(last)))
        {
            return Vec::new();
        }
        // `ship_to_address_id` may refer to `ship_to_address`, `to_address` or `address`.
        for start in (0..stem.len()).filter(|start| *start == 0 || !is_key) {
            let name = singular(&stem[start..].concat());
            // Two tables whose keys have one name need have nothing to do with each other.
            let by_key = self.by_key_name.get(&name).filter(|_| !is_key && start == 0);
            let Some(targets) = self.by_table_name.get(&name).or(by_key) else { continue };
            if targets.contains(&Target { table, column }) {
                break;
            }
            let is_other = |target: &Target| target.table != table || start > 0;
            // A table with no key may have both a surrogate and a natural one.
            let namesake = |target: Target| {
                let to = &self.outlines[target.table as usize];
                let applies = start == 0 && target.table != table && to.primary_key.is_empty();
                let column = to.place(&own.name).filter(|_| applies).unwrap_or(target.column);
                Target { column, ..target }
            };
            let targets = targets.iter().copied().map(namesake);
            return self.nearest(outline, targets.filter(fits).filter(is_other).collect());
        }
        Vec::new()
    }

    /// Those in the same schema, and of those, the ones whose names start most like ours.
    fn nearest(&self, from: &Outline, mut targets: Vec<Target>) -> Vec<Target> {
        let nearness = |target: &Target| {
            let to = &self.outlines[target.table as usize];
            let shared = from.name.split('_').zip(to.name.split('_')).take_while(|(a, b)| a == b);
            (from.schema == to.schema, shared.count(), !to.primary_key.is_empty())
        };
        let best = targets.iter().map(nearness).max();
        targets.retain(|target| Some(nearness(target)) == best);
        if targets.len() > MAX_TARGETS { Vec::new() } else { targets }
    }
}

/// What one row of a table is: `customer` for `dim_customers`.
fn subject(table: &str) -> String {
    let mut words = words(table);
    if words.iter().any(|word| !is_among(TABLE_TAGS, word)) {
        words.retain(|word| !is_among(TABLE_TAGS, word));
    }
    singular(&words.concat())
}

/// The words of a key's name without its ending, or none where it is not named as keys are.
fn stem(column: &str) -> Option<Vec<String>> {
    let mut words = words(column);
    // `o_custkey` and `c_custkey` start with a letter for their tables.
    if words.len() > 1 && words[0].len() == 1 {
        words.remove(0);
    }
    if words.len() > 1 && is_among("id fk", &words[0]) {
        words.remove(0);
        words.pop_if(|last| last == "id");
        return Some(words);
    }
    let last = words.pop()?;
    let rest = KEY_ENDINGS.iter().find_map(|ending| last.strip_suffix(ending))?;
    words.extend((!rest.is_empty()).then(|| rest.to_owned()));
    Some(words)
}

/// The primary key, or where none is declared, the column that is named as one would be.
fn key_of(outline: &Outline, subject: &str) -> Option<usize> {
    match outline.primary_key[..] {
        [only] => return Some(only),
        [_, ..] => return None,
        [] => {}
    }
    let names_subject = |(at, stem): &(usize, Vec<String>)| {
        let whole = singular(&stem.concat());
        let is_clipped = *at == 0
            && whole.len() >= 4
            && subject.starts_with(&whole)
            && subject.len() <= whole.len() + 4;
        let is_bare_id =
            stem.is_empty() && (*at == 0 || outline.columns[*at].name.eq_ignore_ascii_case("id"));
        is_bare_id
            || is_clipped
            || whole == subject
            || (*at == 0 && stem.last().is_some_and(|last| last == subject))
    };
    let columns =
        outline.columns.iter().enumerate().filter(|(_, it)| it.family != TypeFamily::Other);
    columns
        .filter_map(|(at, column)| Some((at, stem(&column.name)?)))
        .find(names_subject)
        .map(|(at, _)| at)
}
