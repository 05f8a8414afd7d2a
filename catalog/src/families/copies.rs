//! Groups the tables that are copies of one another.

use super::Shape;
use crate::names::fold_case;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

/// Copies drift apart, as one tenant is migrated before another, but keep this share in common.
const MIN_SHARED_PERCENT: usize = 80;
/// Thousands of unrelated tables may be called `T001`, `T002` and so on. Each is compared only
/// with this many of the commonest layouts.
const MAX_LAYOUTS: usize = 16;

/// A table's name, split at its numbers.
pub(super) struct Name<'a> {
    pub table: u32,
    pub schema: Option<&'a str>,
    /// What stands before each number, and then what ends the name.
    pub texts: Vec<&'a str>,
    pub numbers: Vec<&'a str>,
}

/// The names of a table's columns, and its description.
type Layout = BTreeSet<String>;

/// Each table is in one group, most of them alone. Groups and their members are in order.
pub(super) fn group<'a>(tables: &[Shape<'a>]) -> Vec<Vec<Name<'a>>> {
    let mut namesakes = HashMap::<Vec<&str>, Vec<&Shape<'a>>>::new();
    for table in tables {
        namesakes.entry(name(table).texts).or_default().push(table);
    }
    let mut groups: Vec<Vec<Name<'a>>> = namesakes.into_values().flat_map(by_layout).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable_by_key(|name| name.table));
    groups.sort_unstable_by_key(|group| group[0].table);
    groups
}

fn by_layout<'a>(namesakes: Vec<&Shape<'a>>) -> Vec<Vec<Name<'a>>> {
    if namesakes.len() == 1 || namesakes.iter().all(|table| table.columns.is_empty()) {
        return namesakes.into_iter().map(|table| vec![name(table)]).collect();
    }
    let mut equal = HashMap::<Layout, Vec<Name<'a>>>::new();
    for table in namesakes {
        equal.entry(layout(table)).or_default().push(name(table));
    }
    let mut equal: Vec<_> = equal.into_iter().collect();
    equal.sort_unstable_by_key(|(_, names)| (Reverse(names.len()), names[0].table));
    let mut groups: Vec<(Layout, Vec<Name<'a>>)> = Vec::new();
    for (layout, names) in equal {
        match groups.iter_mut().take(MAX_LAYOUTS).find(|(known, _)| is_near(known, &layout)) {
            Some((_, known)) => known.extend(names),
            None => groups.push((layout, names)),
        }
    }
    groups.into_iter().map(|(_, names)| names).collect()
}

fn layout(table: &Shape<'_>) -> Layout {
    let description = table.description.map(|text| text.replace(|it: char| it.is_numeric(), ""));
    table.columns.iter().map(|column| fold_case(column)).chain(description).collect()
}

fn is_near(a: &Layout, b: &Layout) -> bool {
    100 * a.intersection(b).count() >= MIN_SHARED_PERCENT * a.len().max(b.len())
}

fn name<'a>(table: &Shape<'a>) -> Name<'a> {
    let (mut texts, mut numbers, mut rest) = (Vec::new(), Vec::new(), table.bare_name);
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let after = rest[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
        texts.push(&rest[..start]);
        numbers.push(&rest[start..rest.len() - after.len()]);
        rest = after;
    }
    texts.push(rest);
    Name { table: table.table, schema: table.schema, texts, numbers }
}
