//! Where a catalog is read from: a snapshot, or the host of a guest.

use ivd_catalog::archived::{self, Text};
use ivd_catalog::codes::CodeList;
use ivd_catalog::model::Table;
use ivd_catalog::relationships::{RejectedGuess, Relationship, UniqueKey};
use ivd_catalog::{Pair, SnapshotRef};
use serde::{Deserialize, Serialize};

/// A catalog whose tables go by their position in name order.
pub trait Source {
    /// Every table's id is below this.
    fn table_count(&self) -> u32;
    /// A table with its columns, attributes and captions.
    fn table(&self, id: u32) -> Option<Table>;
    /// The pair that a table is either half of.
    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair>;
    /// Every stated way in which a table refers to another.
    fn relationships(&self, id: u32, storage_prefix: &str) -> Vec<Relationship>;
    /// The primary key first.
    fn unique_keys(&self, id: u32, storage_prefix: &str) -> Vec<UniqueKey>;
    /// The guesses that the operator has struck out, and every guess about a column that declares
    /// its target, though the catalog may lack that table.
    fn excluded_guesses(&self, id: u32, storage_prefix: &str) -> Vec<RejectedGuess>;
    /// The values that a table's columns take.
    fn codes(&self, id: u32, storage_prefix: &str) -> Vec<CodeList>;
    /// The business terms, and the saved queries.
    fn hints(&self) -> Vec<Hint>;
    /// Each table that views, routines and saved queries name, and how many of them do.
    fn uses(&self) -> Vec<(u32, u32)>;
}

/// A business term, or a saved query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hint {
    /// Which of the two.
    pub kind: HintKind,
    /// A term and then its synonyms, or a query's question.
    pub titles: Vec<String>,
    /// A term's definition, or a query's text.
    pub text: Option<String>,
    /// The tables that it needs.
    pub tables: Vec<u32>,
}

/// What a [`Hint`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HintKind {
    /// A business word, such as "net revenue".
    Term,
    /// A saved query.
    Example,
}

impl Source for SnapshotRef {
    fn table_count(&self) -> u32 {
        self.table_count()
    }

    fn table(&self, id: u32) -> Option<Table> {
        self.table(id).map(archived::Table::thaw)
    }

    fn pair(&self, id: u32, storage_prefix: &str) -> Option<Pair> {
        self.pair(id, storage_prefix)
    }

    fn relationships(&self, id: u32, storage_prefix: &str) -> Vec<Relationship> {
        self.relationships(id, Some(storage_prefix))
    }

    fn unique_keys(&self, id: u32, storage_prefix: &str) -> Vec<UniqueKey> {
        self.unique_keys(id, Some(storage_prefix))
    }

    fn excluded_guesses(&self, id: u32, storage_prefix: &str) -> Vec<RejectedGuess> {
        let declared = self.ref_tables(id, Some(storage_prefix)).into_iter();
        (declared.map(|it| RejectedGuess { column: it.column.to_owned(), target: None }))
            .chain(self.rejected_guesses(id, Some(storage_prefix)))
            .collect()
    }

    fn codes(&self, id: u32, storage_prefix: &str) -> Vec<CodeList> {
        self.codes(id, Some(storage_prefix))
    }

    fn hints(&self) -> Vec<Hint> {
        let terms = self.terms().iter().map(|term| Hint {
            kind: HintKind::Term,
            titles: [vec![term.name.owned()], term.synonyms.owned()].concat(),
            text: term.definition.owned(),
            tables: term.tables.iter().flat_map(|name| self.lookup(name)).collect(),
        });
        let examples = self.supplement().saved_queries.iter().map(|query| Hint {
            kind: HintKind::Example,
            titles: vec![query.question.owned()],
            text: query.sql.owned(),
            tables: query.tables.iter().flat_map(|name| self.lookup(name)).collect(),
        });
        terms.chain(examples).collect()
    }

    fn uses(&self) -> Vec<(u32, u32)> {
        self.table_uses()
    }
}
