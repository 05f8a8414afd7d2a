//! The blobs of the index. Only the component that wrote them reads them, so they need no version.

use ivd_catalog::Blobs;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Clone, Copy)]
pub enum Key {
    /// Which tables are next to which.
    Graph,
    /// The tables that are copies of one another.
    Families,
    /// The joins and the standing of the tables, with each family as one.
    Network,
    /// The areas and habits of the catalog.
    Overview,
    /// One business term, or one saved query.
    Hint(u32),
    /// The joins from one table.
    Joins(u32),
    /// The columns of one table that could join it to another.
    JoinColumns(u32),
    /// The known words that start with one letter, and the terms that each stands for.
    Words(char),
    /// The tables that have one term.
    Tables(u32),
    /// The terms of each column of one table.
    Columns(u32),
}

/// What `prepare` gives.
pub type Written = Vec<(Key, Vec<u8>)>;

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Graph => write!(out, "graph"),
            Self::Families => write!(out, "families"),
            Self::Network => write!(out, "network"),
            Self::Overview => write!(out, "overview"),
            Self::Hint(number) => write!(out, "h/{number}"),
            Self::Joins(table) => write!(out, "j/{table}"),
            Self::JoinColumns(table) => write!(out, "k/{table}"),
            Self::Words(letter) => write!(out, "w/{letter}"),
            Self::Tables(term) => write!(out, "t/{term}"),
            Self::Columns(table) => write!(out, "c/{table}"),
        }
    }
}

/// Keeps the blobs of one snapshot between requests.
pub trait Store {
    /// The blob under each key, in the keys' order.
    fn blobs(&self, keys: &[String]) -> Vec<Option<Vec<u8>>>;
}

impl Store for Blobs {
    fn blobs(&self, keys: &[String]) -> Vec<Option<Vec<u8>>> {
        keys.iter().map(|key| self.get(key).map(<[u8]>::to_vec)).collect()
    }
}

/// A blob that is not there reads as empty.
impl dyn Store + '_ {
    pub(crate) fn read(&self, key: Key) -> Vec<u8> {
        self.blobs(&[key.to_string()]).pop().flatten().unwrap_or_default()
    }

    pub(crate) fn read_each<Id: Ord + Copy>(
        &self,
        ids: impl Iterator<Item = Id>,
        key: fn(Id) -> Key,
    ) -> BTreeMap<Id, Vec<u8>> {
        let ids: BTreeSet<Id> = ids.collect();
        let keys: Vec<String> = ids.iter().map(|id| key(*id).to_string()).collect();
        ids.into_iter().zip(self.blobs(&keys).into_iter().map(Option::unwrap_or_default)).collect()
    }
}
