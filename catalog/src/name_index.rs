//! Finds things by name: exactly first, and else in any case.

use crate::model::Table;
use crate::names::{fold_case, only};
use crate::{Frozen, TooLarge};
use rkyv::{Archive, Serialize};

#[derive(Archive, Serialize, Default)]
pub struct NameIndex {
    /// Sorted.
    keys: Vec<Key>,
}

#[derive(Archive, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    folded: String,
    /// A thing's own name (0) beats the same text as another's qualified (1) or bare (2) name.
    rank: u8,
    id: u32,
    spelling: String,
}

impl NameIndex {
    /// Indexes `(name, schema)` pairs by position, each under all three of its spellings.
    pub(crate) fn new<'a>(names: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let mut keys = Vec::new();
        for (id, (name, schema)) in (0..).zip(names) {
            let mut add = |rank, spelling: String| {
                keys.push(Key { folded: fold_case(&spelling), rank, id, spelling });
            };
            add(0, name.to_owned());
            if let Some(schema) = schema {
                match name.strip_prefix(schema).and_then(|rest| rest.strip_prefix('.')) {
                    Some(bare_name) => add(2, bare_name.to_owned()),
                    None => add(1, format!("{schema}.{name}")),
                }
            }
        }
        keys.sort_unstable();
        Self { keys }
    }

    pub(crate) fn of_tables(tables: &[Table]) -> Self {
        Self::new(tables.iter().map(|table| (table.name.as_str(), table.schema.as_deref())))
    }
}

impl ArchivedNameIndex {
    fn keys_like(&self, name: &str) -> &[ArchivedKey] {
        let folded = fold_case(name);
        let rest = &self.keys[self.keys.partition_point(|key| key.folded.as_str() < &*folded)..];
        &rest[..rest.iter().take_while(|key| key.folded == folded).count()]
    }

    /// Everything that `name` may mean, under any spelling and in any case.
    pub(crate) fn candidates(&self, name: &str) -> impl Iterator<Item = u32> + use<'_> {
        self.keys_like(name).iter().map(|key| key.id.to_native())
    }

    /// The best matches alone.
    pub(crate) fn lookup(&self, name: &str) -> Vec<u32> {
        let keys = self.keys_like(name);
        let fit = |key: &ArchivedKey| (key.spelling != name, key.rank);
        let best = keys.iter().map(fit).min();
        keys.iter().filter(|key| Some(fit(key)) == best).map(|key| key.id.to_native()).collect()
    }

    /// Whether any spelling starts with `prefix`, in any case.
    pub(crate) fn any_starts_with(&self, prefix: &str) -> bool {
        let folded = fold_case(prefix);
        let first = self.keys.partition_point(|key| key.folded.as_str() < &*folded);
        self.keys.get(first).is_some_and(|key| key.folded.starts_with(&folded))
    }
}

/// Finds the tables of a [`Catalog`](crate::Catalog) that is still being put together, by the
/// rules that callers of the tools get.
pub struct TableFinder(Frozen<NameIndex>);

impl TableFinder {
    /// Indexes tables as they stand now.
    pub fn new(tables: &[Table]) -> Result<Self, TooLarge> {
        Frozen::new(&NameIndex::of_tables(tables)).map(Self)
    }

    /// The position of the one table that `name` means.
    pub fn find(&self, name: &str) -> Option<usize> {
        only(&self.0.lookup(name)).map(|id| id as usize)
    }
}
