//! Queries, with their clauses and joins.

use super::{ColumnRef, ExprId, Location, QueryId, SourceId, Type};
use std::rc::Rc;

/// A SELECT, a set operation, VALUES or a write. What its kind lacks is empty.
pub struct Query {
    /// Which of those it is.
    pub kind: QueryKind,
    /// Its first keyword, where the parser keeps that.
    pub at: Location,
    /// The query that it stands in, and where.
    pub parent: Option<(QueryId, Clause)>,
    /// In the order of the text. A write's target is the first.
    pub sources: Vec<SourceId>,
    /// Inner ones first. A comma is none.
    pub joins: Vec<Join>,
    /// WHERE.
    pub filter: Option<ExprId>,
    /// Present with a GROUP BY. It has every key of every grouping set.
    pub group_by: Option<Vec<ExprId>>,
    /// It has ROLLUP, CUBE or GROUPING SETS.
    pub has_grouping_sets: bool,
    /// HAVING.
    pub having: Option<ExprId>,
    /// The aggregates over its rows, also those that are written in a subquery.
    pub aggregates: Vec<ExprId>,
    /// The expressions of its WINDOW clause.
    pub windows: Vec<ExprId>,
    /// The select list or RETURNING, with `*` spelled out.
    pub outputs: Vec<Output>,
    /// It may have more outputs than those.
    pub is_open: bool,
    /// DISTINCT, or a set operation with no ALL.
    pub is_distinct: bool,
    /// The keys of DISTINCT ON.
    pub distinct_on: Vec<ExprId>,
    /// The keys of ORDER BY.
    pub order_by: Vec<ExprId>,
    /// The count of LIMIT or FETCH.
    pub limit: Option<ExprId>,
    /// What a write stores, where that is an expression and its column is known.
    pub assignments: Vec<(ColumnRef, ExprId)>,
}

/// What sort of query one is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QueryKind {
    /// Also `TABLE t`.
    Select,
    /// A chain of UNION, INTERSECT and EXCEPT, with its queries.
    Compound(Vec<QueryId>),
    /// With its rows.
    Values(Vec<Vec<ExprId>>),
    /// INSERT, UPDATE, DELETE or MERGE.
    Write,
}

/// A part of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as in SQL")]
pub enum Clause {
    With,
    From,
    On,
    Where,
    GroupBy,
    Having,
    Window,
    Select,
    OrderBy,
    Limit,
    Values,
    Set,
    Returning,
}

/// One column of a query's result.
#[derive(Clone)]
pub struct Output {
    /// Folded. Empty where the engine makes one up.
    pub name: Rc<str>,
    /// Absent in a set operation and in VALUES.
    pub value: Option<ExprId>,
    /// What all of its values are.
    pub data_type: Type,
    /// `*` gave it, and only a storage table has it, so it is never named.
    pub is_secret: bool,
}

/// Two groups of sources, put together.
pub struct Join {
    /// Whose rows are kept where nothing matches.
    pub kind: JoinKind,
    /// All the sources before the keyword.
    pub left: Vec<SourceId>,
    /// All those after it.
    pub right: Vec<SourceId>,
    /// ON, or the equalities that USING and NATURAL stand for.
    pub condition: Option<ExprId>,
}

/// The sort of a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as in SQL")]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
}

impl Clause {
    /// As SQL spells it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::With => "WITH",
            Self::From => "FROM",
            Self::On => "ON",
            Self::Where => "WHERE",
            Self::GroupBy => "GROUP BY",
            Self::Having => "HAVING",
            Self::Window => "WINDOW",
            Self::Select => "SELECT",
            Self::OrderBy => "ORDER BY",
            Self::Limit => "LIMIT",
            Self::Values => "VALUES",
            Self::Set => "SET",
            Self::Returning => "RETURNING",
        }
    }

    /// Whether it is worked out after the rows are grouped.
    pub fn takes_aggregates(self) -> bool {
        matches!(self, Self::Select | Self::Having | Self::Window | Self::OrderBy)
    }
}

impl Query {
    pub(crate) fn new(parent: Option<(QueryId, Clause)>) -> Self {
        Self {
            kind: QueryKind::Select,
            at: Location::empty(),
            parent,
            sources: Vec::new(),
            joins: Vec::new(),
            filter: None,
            group_by: None,
            has_grouping_sets: false,
            having: None,
            aggregates: Vec::new(),
            windows: Vec::new(),
            outputs: Vec::new(),
            is_open: false,
            is_distinct: false,
            distinct_on: Vec::new(),
            order_by: Vec::new(),
            limit: None,
            assignments: Vec::new(),
        }
    }

    /// Whether it gives a row for each group, or one for all.
    pub fn is_grouped(&self) -> bool {
        self.group_by.is_some() || !self.aggregates.is_empty()
    }

    /// Each ON, and WHERE.
    pub fn conditions(&self) -> impl Iterator<Item = ExprId> {
        self.joins.iter().filter_map(|join| join.condition).chain(self.filter)
    }

    /// How many columns it gives, where that is known.
    pub fn width(&self) -> Option<usize> {
        (!self.is_open).then_some(self.outputs.len())
    }
}
