//! What a query reads.

use super::{ExprId, Location, QueryId, SourceId, Type};
use crate::schema::Table;
use std::rc::Rc;

/// One mention of a table, or of anything else that has rows.
pub struct Source {
    /// What is read.
    pub kind: SourceKind,
    /// The query whose FROM it stands in.
    pub query: QueryId,
    /// Where its name or alias starts.
    pub at: Location,
    /// What qualifies its columns, folded: its alias, or else its own name.
    pub name: String,
    /// In order. Those of a query are its outputs, place for place.
    pub columns: Vec<Field>,
    /// An outer join may fill it with nulls.
    pub is_optional: bool,
}

/// What a source reads.
#[derive(Clone, Debug)]
pub enum SourceKind {
    /// A table or view of the catalog, as it was named. For a partition, its parent.
    Table(Table),
    /// A subquery or a CTE. Inside a recursive CTE, that is [`Self::Other`].
    Query(QueryId),
    /// With its arguments, which may name the sources before it.
    Function(Vec<ExprId>),
    /// A system table, a name that is unknown, or a second name for rows, such as `excluded`.
    Other,
}

/// One column of a source.
#[derive(Clone, Default)]
pub struct Field {
    /// As the catalog spells it, or as its query names it.
    pub name: Rc<str>,
    /// As declared or worked out.
    pub data_type: Type,
    /// Absent where that is not known. It is without regard to [`Source::is_optional`].
    pub nullable: Option<bool>,
    /// Only a storage table has it, so it is never named.
    pub is_secret: bool,
    /// `*` leaves it out.
    pub is_invisible: bool,
    /// The engine computes it from the row's other columns.
    pub is_generated: bool,
    /// The engine numbers it, and takes a value only with OVERRIDING.
    pub is_always_identity: bool,
}

/// One column of one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnRef {
    /// Whose it is.
    pub source: SourceId,
    /// Its place in [`Source::columns`].
    pub place: usize,
}
