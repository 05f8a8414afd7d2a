//! The built-in functions that no catalog lists, from the files in `dialect/functions/`.
//!
//! A line there is `ARGUMENTS ROLE RESULT [VERSIONS]: NAMES`. Arguments and versions are ranges,
//! such as `2`, `1-3` or `8.0.4-`. A name that ends in `*` stands for all that start so.

use crate::dialect::{Version, parse_version};
use crate::plan::Role;
use std::ops::RangeInclusive;

pub struct Listed {
    pub arguments: RangeInclusive<usize>,
    pub role: Role,
    /// A type with `_` for its spaces, or `first`, `common`, `nullif`, `sum` or `?`.
    pub result: &'static str,
    /// The first version that has it.
    pub since: Option<&'static str>,
    /// The first that no longer does.
    pub until: Option<&'static str>,
}

impl Listed {
    pub fn exists_in(&self, version: Version) -> bool {
        self.since.is_none_or(|since| version >= parse_version(since))
            && self.until.is_none_or(|until| version < parse_version(until))
    }
}

/// Each line's head and names.
fn lines(lists: &[&'static str]) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = lists.iter().flat_map(|list| list.lines());
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
}

fn has(names: &str, upper_name: &str) -> bool {
    names.split(' ').any(|it| match it.strip_suffix('*') {
        Some(start) => upper_name.starts_with(start),
        None => it == upper_name,
    })
}

/// The forms of a function, in every version.
pub fn find(lists: &[&'static str], name: &str) -> Vec<Listed> {
    let name = name.to_ascii_uppercase();
    lines(lists).filter(|(_, names)| has(names, &name)).filter_map(|(head, _)| read(head)).collect()
}

/// The names of the functions that a version has.
pub fn names(lists: &[&'static str], version: Version) -> Vec<&'static str> {
    let present = lines(lists).filter(|it| read(it.0).is_some_and(|it| it.exists_in(version)));
    present.flat_map(|(_, names)| names.split(' ')).filter(|name| !name.ends_with('*')).collect()
}

/// What to write in place of another engine's function. A line is `NAMES: ADVICE`.
pub fn advice(list: &'static str, name: &str) -> Option<String> {
    let name = name.to_ascii_uppercase();
    lines(&[list]).find(|(names, _)| has(names, &name)).map(|(_, text)| text.replace("{}", &name))
}

fn read(head: &'static str) -> Option<Listed> {
    let mut words = head.split(' ');
    let range = |text: &'static str| {
        let (low, high) = text.split_once('-').unwrap_or((text, text));
        [low, high].map(|end| Some(end).filter(|end| !end.is_empty()))
    };
    let [least, most] = range(words.next()?);
    let role = match words.next()? {
        "scalar" => Role::Scalar,
        "aggregate" => Role::Aggregate,
        "window" => Role::Window,
        "any" => Role::Unknown,
        _ => return None,
    };
    let result = words.next()?;
    let [since, until] = words.next().map(range).unwrap_or_default();
    let most = most.map_or(Some(usize::MAX), |most| most.parse().ok())?;
    Some(Listed { arguments: least?.parse().ok()?..=most, role, result, since, until })
}

#[cfg(test)]
mod tests {
    use crate::tests::Engine::*;

    #[test]
    fn every_line_of_every_list_can_be_read() {
        for engine in [Firebird, Postgres, MySql, MariaDb, Sqlite] {
            let lists = engine.dialect().functions.lists;
            let rows = lists.iter().flat_map(|list| list.lines());
            for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
                assert!(row.split_once(": ").and_then(|it| super::read(it.0)).is_some(), "{row}");
            }
        }
    }
}
