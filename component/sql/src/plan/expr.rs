//! Typed expressions.

use super::{Clause, ColumnRef, ExprId, Location, QueryId, SourceId, Type};
use std::rc::Rc;

/// One node of an expression. Brackets are none.
pub struct Expr {
    /// What it does with its operands.
    pub kind: ExprKind,
    /// In the order of the text.
    pub operands: Vec<ExprId>,
    /// Of its value.
    pub data_type: Type,
    /// Whether it may be null, also by an outer join. Absent where that is not known.
    pub nullable: Option<bool>,
    /// Where it starts, as near as the parser tells.
    pub at: Location,
    /// The query that it is written in.
    pub query: QueryId,
    /// And the clause.
    pub clause: Clause,
    /// The first of the nodes that it is made of.
    pub first: ExprId,
    /// Equal for two expressions that the engine may take for the same.
    pub fingerprint: u64,
}

/// What an expression does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "`negated` is the form with NOT")]
pub enum ExprKind {
    /// Of this query's sources or an outer one's.
    Column(ColumnRef),
    /// A source's whole row.
    Row(SourceId),
    /// Stands for an item of the select list, or for a column that a FULL JOIN merges.
    Alias(ExprId),
    /// A name that is unknown, or a column that the catalog does not list.
    Unresolved,
    Literal(Literal),
    /// A parameter, a variable, or a word such as `CURRENT_USER`.
    Parameter,
    Default,
    And,
    Or,
    Not,
    Compare(Comparison),
    IsNull {
        negated: bool,
    },
    /// Also MySQL's `<=>` and SQLite's `IS`.
    IsDistinct {
        negated: bool,
    },
    /// The value, and then the list.
    In {
        negated: bool,
    },
    /// The value, and then the bounds.
    Between {
        negated: bool,
    },
    /// Any other operator, such as `+` or `NOT LIKE`, with one operand or two.
    Operator(Rc<str>),
    /// The value that is tested, if there is one, is the operand.
    Subquery(QueryId, SubqueryUse),
    /// The arguments, and then the expressions of its ORDER BY, FILTER and OVER.
    Call(Call),
    /// Each condition before its result, and any ELSE last. `CASE x WHEN` has `x` first.
    Case {
        has_subject: bool,
    },
    Cast,
    Tuple,
    /// Such as an array, a subscript or `IS TRUE`.
    Other,
}

/// A constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// `NULL`
    Null,
    /// `TRUE` or `FALSE`
    Boolean(bool),
    /// As it was typed, with its sign.
    Number(String),
    /// Without its quotes.
    Text(String),
}

/// `=`, `<>`, `<`, `<=`, `>` and `>=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// What is asked of a subquery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "`negated` is the form with NOT")]
pub enum SubqueryUse {
    /// Its one row.
    Value,
    Exists {
        negated: bool,
    },
    /// Also `= ANY` and `<> ALL`.
    In {
        negated: bool,
    },
    /// Any other comparison with ANY or ALL.
    Quantified,
    /// `ARRAY(…)`
    Array,
}

/// A call of a function, or a form such as `EXTRACT` that stands for one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// In lower case, without its schema.
    pub name: Rc<str>,
    /// How it is used here: `sum(x) OVER ()` is a window.
    pub role: Role,
    /// How many of the operands are arguments. `count(*)` has none.
    pub arguments: usize,
    /// `count(DISTINCT x)`
    pub is_distinct: bool,
}

/// Which rows a function reads and gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// One value from one row.
    Scalar,
    /// One value from a group.
    Aggregate,
    /// One value from a row's window.
    Window,
    /// Many rows from one.
    SetReturning,
    /// It may be any of these.
    #[default]
    Unknown,
}

impl Comparison {
    /// As SQL spells it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

impl Expr {
    /// The call that it is, if that has this role.
    pub fn call(&self, role: Role) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) if call.role == role => Some(call),
            _ => None,
        }
    }
}
