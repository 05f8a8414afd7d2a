//! Learns which numbers in different families' names mean one thing, such as the firm.

use super::Variant;
use super::copies::Name;
use std::collections::{HashMap, HashSet};

const SCHEMA_AXIS: u32 = 0;

/// The ways in which a catalog's tables are copied.
#[derive(Default)]
pub(super) struct Axes<'a> {
    /// By what stands before the number.
    by_lead: HashMap<&'a [&'a str], u32>,
    /// Schemas such as `tenant_017`, all of whose tables are the tenant's. `public` is no such
    /// schema merely because `archive` has copies of some of its tables.
    numbered_schemas: HashSet<&'a str>,
}

/// The places in a name that make its variant.
pub(super) struct Slots {
    has_schema: bool,
    /// For each number, its axis.
    numbers: Vec<Option<u32>>,
}

impl<'a> Axes<'a> {
    /// Two numbers are on one axis where the same text stands before them (`GL_001_ITEM` and
    /// `GL_002_BANK`), or where their families share a value (`item_07` and `bank_07`).
    pub fn learn(groups: &'a [Vec<Name<'a>>]) -> Self {
        let (mut axes, mut by_value) = (Self::default(), HashMap::new());
        for group in groups {
            if varies(group, |name| name.schema) {
                let schemas = group.iter().filter_map(|name| name.schema);
                axes.numbered_schemas.extend(schemas.filter(|it| it.contains(char::is_numeric)));
            }
            let first = &group[0];
            for at in (0..first.numbers.len()).filter(|at| varies(group, |it| it.numbers[*at])) {
                let values = group.iter().map(|name| (at, name.numbers[at]));
                let shared = values.clone().find_map(|value| by_value.get(&value).copied());
                let unused = SCHEMA_AXIS + 1 + axes.by_lead.len() as u32;
                let axis = axes.by_lead.entry(&first.texts[..=at]);
                let axis = *axis.or_insert(shared.unwrap_or(unused));
                by_value.extend(values.map(|value| (value, axis)));
            }
        }
        axes
    }

    pub fn slots(&self, group: &[Name<'a>]) -> Slots {
        let first = &group[0];
        let axis = |at: usize| self.by_lead.get(&first.texts[..=at]).copied();
        Slots {
            has_schema: varies(group, |name| name.schema)
                || first.schema.is_some_and(|schema| self.numbered_schemas.contains(schema)),
            numbers: (0..first.numbers.len()).map(axis).collect(),
        }
    }
}

fn varies<'a, Part: PartialEq>(group: &[Name<'a>], part: impl Fn(&Name<'a>) -> Part) -> bool {
    group.iter().any(|name| part(name) != part(&group[0]))
}

impl Slots {
    pub fn is_empty(&self) -> bool {
        !self.has_schema && self.numbers.iter().all(Option::is_none)
    }

    pub fn variant(&self, name: &Name<'_>) -> Variant {
        let schema = name.schema.filter(|_| self.has_schema).map(|it| (SCHEMA_AXIS, it));
        let numbers = self.numbers.iter().zip(&name.numbers);
        let parts = schema.into_iter().chain(numbers.filter_map(|it| Some(((*it.0)?, *it.1))));
        Variant { parts: parts.map(|(axis, value)| (axis, value.to_owned())).collect() }
    }

    /// It has a schema only where that varies.
    pub fn pattern(&self, name: &Name<'_>) -> String {
        let mut pattern = if self.has_schema { "*." } else { "" }.to_owned();
        for (at, text) in name.texts.iter().enumerate() {
            pattern += text;
            pattern += match self.numbers.get(at) {
                Some(Some(_)) => "*",
                Some(None) => name.numbers[at],
                None => "",
            };
        }
        pattern
    }
}
