//! The rules of types, functions and grouping.

use crate::plan::{Clause, Query};

/// How an engine treats types.
pub enum Typing {
    /// By the types, casts and overloads in its catalog, as PostgreSQL does.
    Strict,
    /// It converts values as it needs them.
    Converting(Conversions),
}

/// The types that such an engine gives to results, as it spells them, and the few that it refuses.
pub struct Conversions {
    /// Of arithmetic on integers, on decimals and on floats.
    pub numbers: [&'static str; 3],
    pub text: &'static str,
    pub boolean: &'static str,
    /// `/` and SUM make a decimal of integers.
    pub divides_exactly: bool,
    /// A condition cannot be a number or a text.
    pub needs_booleans: bool,
    /// `+`, `-`, SUM and AVG take no text.
    pub needs_numbers: bool,
    /// A text that a date is compared with must be a whole date.
    pub needs_whole_dates: bool,
}

pub struct Functions {
    /// The built-in ones that the catalog lacks: see `functions/`.
    pub lists: &'static [&'static str],
    /// What to write in place of other engines' functions: see `advice/`.
    pub advice: &'static str,
    /// False for a version that is newer than the lists.
    pub are_all_known: bool,
    /// Ends the sentence that there is no such function, where the catalog cannot be sure of that.
    pub caveat: &'static str,
    /// DISTINCT may stand in the call of a function that is no aggregate.
    pub ignores_distinct: bool,
    /// `count(DISTINCT x) OVER ()`
    pub windows_take_distinct: bool,
    /// The function that `EXTRACT(… FROM …)` calls.
    pub extract: &'static str,
    /// Those that TRIM calls for both ends, for the start and for the end.
    pub trim: [&'static str; 3],
    /// The one that AT TIME ZONE calls.
    pub time_zone: Option<&'static str>,
}

pub struct GroupingRules {
    /// Which columns may stand outside GROUP BY and aggregates. With none, any may.
    pub dependence: Option<Dependence>,
    /// That rule holds in ORDER BY too.
    pub checks_order: bool,
    /// It holds there even with no GROUP BY, where there is one row to sort.
    pub sorts_single_row: bool,
    /// An aggregate in ORDER BY alone makes one group of all rows. Otherwise it is refused.
    pub order_may_aggregate: bool,
    pub bare_having: BareHaving,
    /// Outside aggregates, HAVING sees only the columns that are selected or grouped by.
    pub having_sees_only_selected: bool,
    /// An aggregate of an outer query's columns is the subquery's, where the outer one takes none.
    pub keeps_misplaced_aggregates: bool,
    /// It may drop the ORDER BY of a subquery that has no LIMIT, and the `*` of an EXISTS, unread.
    pub simplifies_subqueries: bool,
    pub distinct_order: DistinctOrder,
}

impl GroupingRules {
    /// Whether a query's ORDER BY is sure to be looked at.
    pub fn reads_order_of(&self, query: &Query) -> bool {
        !self.simplifies_subqueries || query.parent.is_none() || query.limit.is_some()
    }

    /// Whether an aggregate in a clause makes its query one with groups.
    pub fn may_aggregate_in(&self, clause: Clause) -> bool {
        clause.takes_aggregates() && (clause != Clause::OrderBy || self.order_may_aggregate)
    }
}

/// What an engine knows to have one value in each group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// Only the keys.
    None,
    /// Also the columns of a table whose primary key is among them.
    PrimaryKey,
    /// Also what follows from unique keys and equalities, through subqueries and views.
    Functional,
}

/// What HAVING does in a query with no GROUP BY and no aggregate in its select list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BareHaving {
    Groups,
    Filters,
    Refused,
}

/// What a query or an aggregate with DISTINCT may be sorted by.
#[derive(Clone, Copy)]
pub enum DistinctOrder {
    Any,
    /// Any expression of the columns that are selected.
    SelectedColumns,
    SelectedExpressions,
}

/// Lists in brackets, and subqueries.
pub struct RowRules {
    /// A row is a value of its own, and not only a side of a comparison.
    pub are_values: bool,
    /// The subquery of IN, ANY or ALL may have a LIMIT.
    pub limits_tested_subqueries: bool,
}
