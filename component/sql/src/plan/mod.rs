//! A statement with its names resolved and its expressions typed: what every later pass reads.
//!
//! A [`Plan`] is three flat lists, so no pass needs recursion. An id indexes its plan:
//! `plan[query].filter`.

mod expr;
mod query;
mod source;
mod uniqueness;
mod value_type;

pub use expr::{Call, Comparison, Expr, ExprKind, Literal, Role, SubqueryUse};
pub use query::{Clause, Join, JoinKind, Output, Query, QueryKind};
pub use source::{ColumnRef, Field, Source, SourceKind};
pub use sqlparser::tokenizer::Location;
pub use value_type::Type;

use crate::schema::Table;
use std::ops::{Index, IndexMut};

/// One statement.
#[derive(Default)]
pub struct Plan {
    /// The statement itself is the first. Each comes before those inside it.
    pub queries: Vec<Query>,
    /// The items of every FROM, and the tables that are written.
    pub sources: Vec<Source>,
    /// Each comes right after all that it is made of, subqueries included.
    pub exprs: Vec<Expr>,
}

macro_rules! ids {
    ($($id:ident $item:ident $list:ident $all:ident),*) => {$(
        #[doc = concat!("A place in [`Plan::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub(crate) usize);

        impl Index<$id> for Plan {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Plan {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }

        impl Plan {
            #[doc = concat!("Each of [`Self::", stringify!($list), "`], with its id.")]
            pub fn $all(&self) -> impl Iterator<Item = ($id, &$item)> {
                (0..).map($id).zip(&self.$list)
            }
        }
    )*};
}

ids!(QueryId Query queries each_query, SourceId Source sources each_source, ExprId Expr exprs each_expr);

impl Index<ColumnRef> for Plan {
    type Output = Field;

    fn index(&self, column: ColumnRef) -> &Field {
        &self[column.source].columns[column.place]
    }
}

impl Plan {
    /// An expression and all inside it, subqueries too, operands first. An alias is not followed.
    pub fn within(&self, root: ExprId) -> impl DoubleEndedIterator<Item = (ExprId, &Expr)> {
        (self[root].first.0..=root.0).map(|at| (ExprId(at), &self.exprs[at]))
    }

    /// The terms of a chain of AND, in the order of the text.
    pub fn conjuncts(&self, root: ExprId) -> Vec<ExprId> {
        let (mut pending, mut terms) = (vec![root], Vec::new());
        while let Some(next) = pending.pop() {
            match self[next].kind {
                ExprKind::And => pending.extend(self[next].operands.iter().rev()),
                _ => terms.push(next),
            }
        }
        terms
    }

    /// The clause of a query in which an expression stands, be it in a subquery there.
    pub fn clause_in(&self, id: ExprId, query: QueryId) -> Option<Clause> {
        let own = (self[id].query, self[id].clause);
        let mut around = std::iter::successors(Some(own), |(query, _)| self[*query].parent);
        around.find(|it| it.0 == query).map(|it| it.1)
    }

    /// Whether an item of a list may stand for several values, as `t.*` does.
    pub fn may_spread(&self, id: ExprId) -> bool {
        matches!(self[id].kind, ExprKind::Row(_))
    }

    /// What an alias stands for. Any other expression stands for itself.
    pub fn unaliased(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Alias(target) = self[id].kind {
            id = target;
        }
        id
    }

    /// The column that an expression is, if it is no more than that.
    pub fn column(&self, id: ExprId) -> Option<ColumnRef> {
        match self[self.unaliased(id)].kind {
            ExprKind::Column(column) => Some(column),
            _ => None,
        }
    }

    /// The column of a catalog's table that a column hands on, through subqueries and CTEs.
    pub fn origin(&self, mut column: ColumnRef) -> Option<(&Table, ColumnRef)> {
        loop {
            match &self[column.source].kind {
                SourceKind::Table(table) => return Some((table, column)),
                SourceKind::Query(query) => {
                    column = self.column(self[*query].outputs.get(column.place)?.value?)?;
                }
                _ => return None,
            }
        }
    }
}
