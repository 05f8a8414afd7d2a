//! The columns that could join a table to another. They are compared only for the tables that a
//! request names, since all pairs of tables that share a column would be too many to index.

use super::guessing::{ColumnName, Schema};
use super::join::{Join, Reason, pack, place, unpack};
use super::outline::{Field, KeyType, Outline};
use crate::bytes::{Reader, Write};
use crate::language::{is_among, singular};
use ivd_catalog::relationships::{Cardinality, RejectedGuess};

/// How the names of columns end that no two tables would be joined by.
const PROSE: &str = "name description title date time at";

/// Of one table, since each is compared with each of another's.
const MAX_COLUMNS: usize = 48;

/// From this likeness up, a column's name resembles a key's.
const RESEMBLES: f64 = 0.75;

pub struct KeyColumn {
    name: String,
    /// The words of its name without the mark. For a key such as `id`, the table's subject.
    stem: Vec<String>,
    /// Empty where it has none.
    mark: String,
    key_type: KeyType,
    /// The tables that the operator says it does not refer to.
    rejected: Vec<u32>,
    is_key: bool,
    is_unique: bool,
    /// Whether its table seems to be about it, as `lesson_summary` is about `lesson_code`.
    is_subject: bool,
    /// Whether it is named like a reference, and its target is not known.
    is_loose_end: bool,
    /// Whether its target is known, or likely.
    refers: bool,
}

/// One table's id, and its columns.
pub type Side = (u32, Vec<KeyColumn>);

impl KeyColumn {
    /// Those of a table whose family `model` stands for.
    pub fn of(
        schema: &Schema<'_>,
        model: u32,
        outline: &Outline,
        joins: &[Join],
        excluded: &[RejectedGuess],
    ) -> Vec<Self> {
        let is_keyless = outline.primary_key.is_empty();
        let columns = schema.outline(model).columns.iter().zip(schema.columns(model)).enumerate();
        let key_column = |(at, (field, name)): (usize, (&Field, &ColumnName))| {
            let is_key = schema.key(model) == Some(at);
            let may_join = is_key || is_keyless || name.mark.is_some();
            if !may_join || name.is_audit || field.key_type == KeyType::Other {
                return None;
            }
            let own = outline.position(&field.name)?;
            let mut sure = joins.iter().filter(|join| !join.is_doubtful);
            let refers = sure.any(|join| join.columns.iter().any(|it| it.0 == field.name));
            let rejected = excluded.iter().filter(|it| it.column == field.name);
            if !refers && rejected.clone().any(|it| it.target.is_none()) {
                return None;
            }
            let is_unique = outline.is_unique(&[own]);
            let is_own = !refers && name.mark.is_some();
            // A column that many tables have is a tenant's or a load's.
            let is_rare = || schema.count(&name.glued()) <= (schema.tables.len() / 5).max(2);
            let is_subject = match is_keyless {
                true => {
                    let is_prose = name.stem.last().is_some_and(|it| is_among(PROSE, it));
                    schema.is_named_for_table(model, at)
                        || (at == 0 && name.mark.is_none() && name.stem.len() > 1 && !is_prose)
                        || (is_own && (at == 0 || name.is_strongly_marked()) && is_rare())
                }
                // A table that only extends another by its key stands in for that one. Where this
                // is declared, the way through the other is surer than a guess.
                false if is_key => {
                    let is_guessed =
                        |join: &Join| join.is_guess() && join.columns[0].0 == field.name;
                    is_unique && refers && joins.iter().any(is_guessed)
                }
                false => is_own && is_unique,
            };
            let is_bare = name.stem.is_empty();
            Some(Self {
                name: field.name.clone(),
                stem: match is_bare && is_key {
                    true => vec![schema.subject(model).to_owned()],
                    false => name.stem.iter().map(|word| singular(word)).collect(),
                },
                mark: name.mark_text().to_owned(),
                key_type: field.key_type,
                rejected: rejected.filter_map(|it| it.target).collect(),
                is_key,
                is_unique,
                is_subject: is_subject && !is_bare,
                is_loose_end: name.is_strongly_marked() && !refers && !is_key && !is_bare,
                refers,
            })
        };
        let mut found: Vec<Self> = columns.filter_map(key_column).collect();
        found.sort_by_key(|it| (!it.is_key, it.mark.is_empty() && !it.is_subject));
        found.truncate(MAX_COLUMNS);
        found
    }

    pub fn write(&self, blob: &mut Vec<u8>) {
        blob.text(&self.name);
        blob.list(&self.stem, |blob, word| blob.text(word));
        blob.text(&self.mark);
        blob.number(place(&KeyType::ALL, self.key_type));
        blob.list(&self.rejected, |blob, table| blob.number(*table));
        blob.number(pack([
            self.is_key,
            self.is_unique,
            self.is_subject,
            self.is_loose_end,
            self.refers,
        ]));
    }

    pub fn read_all(blob: &[u8]) -> Vec<Self> {
        let mut reader = Reader(blob);
        let text = |reader: &mut Reader<'_>| reader.text().map(str::to_owned);
        let read = || {
            let (name, stem, mark) = (text(&mut reader)?, reader.list(text), text(&mut reader)?);
            let (key_type, rejected) =
                (KeyType::ALL[reader.number()? as usize], reader.list(Reader::number));
            let [is_key, is_unique, is_subject, is_loose_end, refers] = unpack(reader.number()?);
            Some(Self {
                name,
                stem,
                mark,
                key_type,
                rejected,
                is_key,
                is_unique,
                is_subject,
                is_loose_end,
                refers,
            })
        };
        std::iter::from_fn(read).collect()
    }

    /// How many more words one name has than the other, where they are otherwise the same:
    /// `home_dept_code` has one more than `department_code`.
    fn extra_words(&self, other: &Self) -> Option<usize> {
        let mut pairs = self.stem.iter().rev().zip(other.stem.iter().rev()).peekable();
        let is_same =
            pairs.peek().is_some() && pairs.all(|(a, b)| is_short_for(a, b) || is_short_for(b, a));
        let extra = self.stem.len().abs_diff(other.stem.len());
        let is_marked_alike = self.mark == other.mark && !self.mark.is_empty();
        let lacks_mark = extra == 0 && (self.mark.is_empty() || other.mark.is_empty());
        (is_same && (is_marked_alike || lacks_mark)).then_some(extra)
    }
}

fn is_short_for(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    short == word
        || (short.len() > 2
            && word.len() > short.len() + 2
            && short.chars().take(2).eq(word.chars().take(2))
            && short.chars().all(|letter| letters.any(|own| own == letter)))
}

/// The pairs of columns that two tables could be compared by, as far as the operator allows.
fn pairs<'a>(a: &'a Side, b: &'a Side) -> impl Iterator<Item = (&'a KeyColumn, &'a KeyColumn)> {
    let allowed =
        |side: &'a Side, other: u32| side.1.iter().filter(move |it| !it.rejected.contains(&other));
    allowed(a, b.0).flat_map(move |own| allowed(b, a.0).map(move |far| (own, far)))
}

fn join(from: &Side, own: &KeyColumn, to: &Side, far: &KeyColumn, reason: Reason) -> Join {
    Join {
        cardinality: match (own.is_unique, far.is_unique) {
            (true, true) => Cardinality::OneToOne,
            (false, true) => Cardinality::ManyToOne,
            (_, false) => Cardinality::ManyToMany,
        },
        is_doubtful: true,
        ..Join::guess(from.0, to.0, vec![(own.name.clone(), far.name.clone())], reason)
    }
}

/// The best join by a code column that both tables have, and that one of them is about. A column
/// that is incidental to both, such as a currency, is only a lookup that they share.
pub fn shared_code(a: &Side, b: &Side) -> Option<Join> {
    let both_ways = [(a, b), (b, a)].into_iter();
    let found = both_ways.flat_map(|(from, to)| {
        pairs(from, to)
            .filter(|(own, far)| far.is_subject && own.key_type.compares_with(far.key_type))
            .filter_map(move |(own, far)| {
                let is_unmarked = own.mark.is_empty() || far.mark.is_empty();
                let rank = (
                    is_unmarked,
                    own.extra_words(far)?,
                    far.stem.len(),
                    !far.is_unique,
                    !far.is_key,
                    !own.is_subject,
                );
                Some((rank, from, own, to, far))
            })
    });
    let (_, from, own, to, far) = found.min_by_key(|it| it.0)?;
    Some(join(from, own, to, far, Reason::SharedColumn))
}

/// The best of the pairs that are too unlikely to be joins, each with a likeness from 0 to 2.
pub fn long_shots(a: &Side, b: &Side, limit: usize) -> Vec<(f64, Join)> {
    let mut found = Vec::new();
    for (from, to) in [(a, b), (b, a)] {
        for (own, far) in pairs(from, to).filter(|(own, far)| !(own.refers && far.refers)) {
            let types_agree = own.key_type.compares_with(far.key_type);
            let is_namesake =
                !own.mark.is_empty() && own.mark == far.mark && own.extra_words(far) == Some(0);
            // Namesakes are met in both directions, and taken in the one that leads to a key.
            if is_namesake && !own.is_key && (far.is_key || from.0 == a.0) {
                let reason = if types_agree { Reason::SharedColumn } else { Reason::OtherType };
                found.push((1.0 + f64::from(u8::from(types_agree)), from, own, to, far, reason));
            } else if own.is_loose_end && far.is_key && types_agree {
                let likeness = strsim::jaro(&own.stem.concat(), &far.stem.concat());
                found.push((likeness, from, own, to, far, Reason::Unexplained));
            }
        }
    }
    // A lone column with no known target may be the way. Among several, only a name can tell.
    if found.len() > 1 {
        found.retain(|it| it.0 >= RESEMBLES);
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = found.into_iter().take(limit);
    best.map(|(likeness, from, own, to, far, why)| (likeness, join(from, own, to, far, why)))
        .collect()
}
