//! What is known of a database beside its [`Catalog`](crate::Catalog).

use crate::types::TypeSystem;
use rkyv::{Archive, Deserialize, Serialize};

/// The facts that the rows of a catalog have no place for. Callers build those rows by literal, so
/// they cannot gain a field, and this can.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Supplement {
    /// What the engine says that each object is built on.
    pub dependencies: Vec<Dependency>,
    /// The joins that views, routines and saved queries make.
    pub learned_joins: Vec<LearnedJoin>,
    /// How often that SQL names each table.
    pub table_uses: Vec<TableUse>,
    /// The saved queries that say what they are for.
    pub saved_queries: Vec<SavedQuery>,
    /// The guesses that the operator has struck out.
    pub rejected_references: Vec<RejectedReference>,
    /// The conditions that rows must meet to count.
    pub filters: Vec<StandingFilter>,
    /// The operator's business words.
    pub terms: Vec<Term>,
    /// The server's own types, functions and operators.
    pub type_system: TypeSystem,
}

/// One object cannot exist without another, so it is hidden with it.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    /// Such as a sequence, spelled as the catalog spells it.
    pub object: String,
    /// The table that it belongs to.
    pub on: String,
    /// Where it belongs to one column of that table.
    pub column: Option<String>,
}

/// Two tables that people's SQL joins. It holds names as the catalog spells them, and no literal.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LearnedJoin {
    /// Either of the two.
    pub table: String,
    /// The other.
    pub other: String,
    /// Each column of `table`, with the column of `other` that it equals.
    pub columns: Vec<(String, String)>,
    /// How many views, routines and saved queries join this way.
    pub uses: u32,
}

/// A table that people's SQL reads or writes.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableUse {
    /// As the catalog spells it.
    pub table: String,
    /// How many views, routines, triggers and saved queries name it.
    pub uses: u32,
}

/// A query that someone wrote, as an example of how to answer a question.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SavedQuery {
    /// Its file, within the folder.
    pub name: String,
    /// Its leading comment.
    pub question: String,
    /// Those that it names, as the catalog spells them.
    pub tables: Vec<String>,
    /// It is shown only where source is.
    pub sql: Option<String>,
}

/// A reference that names suggest, and that does not exist.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RejectedReference {
    /// As the catalog spells it.
    pub table: String,
    /// The column that seems to refer to something.
    pub column: String,
    /// The table that it does not refer to. With none, it refers to nothing.
    pub target: Option<String>,
}

/// A condition that a table's rows must meet to count, such as not being cancelled.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StandingFilter {
    /// As the catalog spells it.
    pub table: String,
    /// In the form that [`crate::condition`] reads.
    pub condition: String,
}

/// A business word, such as "net revenue".
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// As the operator wrote it.
    pub name: String,
    /// Other words for the same.
    pub synonyms: Vec<String>,
    /// What it means, or how it is worked out.
    pub definition: Option<String>,
    /// The tables that hold it, as the catalog spells them.
    pub tables: Vec<String>,
}

impl Supplement {
    /// Equal facts give equal bytes, in whatever order they were read.
    pub(crate) fn sort(&mut self) {
        self.dependencies.sort();
        self.learned_joins.sort();
        self.table_uses.sort();
        self.saved_queries.sort();
        self.rejected_references.sort();
        self.filters.sort();
        self.filters.dedup();
        self.terms.sort();
        self.type_system.sort();
    }
}
