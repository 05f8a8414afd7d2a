//! What the ON and WHERE of one query say about its own sources.

use crate::plan::{ColumnRef, Comparison, ExprId, ExprKind, Plan, QueryId, SourceId};

#[derive(Default)]
pub struct Conditions {
    pub sources: Vec<SourceId>,
    /// Columns of two sources that are equal.
    pub equalities: Vec<[ColumnRef; 2]>,
    /// Columns that equal one value in all of its rows.
    pub constants: Vec<ColumnRef>,
    /// For each term of the conditions, the sources that it names. Outer ones count too.
    pub ties: Vec<Vec<SourceId>>,
    /// Sources under a term that may leave one row of each group, whatever the keys say: a range
    /// that holds another's date, the latest by a subquery, or no match at all.
    pub narrowed: Vec<SourceId>,
    /// A term has a name that was not resolved, and so may tie any sources.
    pub is_open: bool,
}

impl Conditions {
    pub fn of(plan: &Plan, query: QueryId) -> Self {
        let mut conditions = Self { sources: plan[query].sources.clone(), ..Self::default() };
        for term in plan[query].conditions().flat_map(|it| plan.conjuncts(it)) {
            conditions.add(plan, query, term);
        }
        conditions
    }

    fn add(&mut self, plan: &Plan, query: QueryId, term: ExprId) {
        let is_own = |source: &SourceId| plan[*source].query == query;
        let named = sources_in(plan, term, query);
        let own: Vec<_> = named.iter().copied().filter(is_own).collect();
        let has = |wanted: fn(&ExprKind) -> bool| plan.within(term).any(|it| wanted(&it.1.kind));
        self.is_open |= has(|it| *it == ExprKind::Unresolved);
        self.ties.push(named);

        let column = |id: &ExprId| plan.column(*id).filter(|it| is_own(&it.source));
        let is_constant = |id: &ExprId| !sources_in(plan, *id, query).iter().any(is_own);
        match (&plan[term].kind, &plan[term].operands[..]) {
            (
                ExprKind::Compare(Comparison::Equal)
                | ExprKind::IsDistinct { negated: true }
                | ExprKind::In { negated: false },
                [a, b],
            ) => match (column(a), column(b)) {
                (Some(a), Some(b)) if a.source != b.source => return self.equalities.push([a, b]),
                (Some(a), None) if is_constant(b) => self.constants.push(a),
                (None, Some(b)) if is_constant(a) => self.constants.push(b),
                _ => {}
            },
            (ExprKind::IsNull { negated: false }, [value]) => {
                // Only a column that is never null shows that an outer join found no match.
                let is_unmatched = |it: &ColumnRef| {
                    let is_joined = self.equalities.iter().flatten().any(|joined| joined == it);
                    plan[it.source].is_optional && (plan[*it].nullable == Some(false) || is_joined)
                };
                self.narrowed.extend(column(value).filter(is_unmatched).map(|it| it.source));
            }
            _ => {}
        }
        if own.len() > 1 || has(|it| matches!(it, ExprKind::Subquery(..))) {
            self.narrowed.extend(own);
        }
    }
}

/// The sources of a query, and of those around it, that an expression names.
pub fn sources_in(plan: &Plan, root: ExprId, query: QueryId) -> Vec<SourceId> {
    let source = |id| match plan[plan.unaliased(id)].kind {
        ExprKind::Column(ColumnRef { source, .. }) | ExprKind::Row(source) => Some(source),
        _ => None,
    };
    let parts = plan.within(root).flat_map(|(id, _)| {
        let meant = plan.unaliased(id);
        (meant != id).then(|| plan.within(meant)).into_iter().flatten().map(|it| it.0).chain([id])
    });
    // A query comes before those inside it.
    let mut sources: Vec<_> =
        parts.filter_map(source).filter(|it| plan[*it].query <= query).collect();
    sources.sort_unstable();
    sources.dedup();
    sources
}
