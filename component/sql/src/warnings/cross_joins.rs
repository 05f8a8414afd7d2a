//! Tables that no condition joins, so that each row of one meets every row of the other.

use super::Review;
use super::conditions::{Conditions, sources_in};
use super::determined::Determined;
use crate::plan::{Clause, ColumnRef, ExprKind, Join, JoinKind, Query, SourceId, SourceKind};
use std::collections::HashSet;

/// Each is compared with all the others.
const MAX_SOURCES: usize = 64;

pub fn check(review: &mut Review<'_>, conditions: &[Conditions]) {
    let plan = review.plan;
    // What a lateral subquery or a function in FROM names is joined to it.
    let lateral = plan.each_expr().filter_map(|(id, expr)| match expr.kind {
        ExprKind::Column(ColumnRef { source, .. }) | ExprKind::Row(source) => {
            Some(plan[source].query).filter(|it| plan.clause_in(id, *it) == Some(Clause::From))
        }
        _ => None,
    });
    let lateral: HashSet<_> = lateral.collect();
    for ((id, query), conditions) in plan.each_query().zip(conditions) {
        if (2..=MAX_SOURCES).contains(&query.sources.len())
            && !conditions.is_open
            && !lateral.contains(&id)
        {
            check_query(review, query, conditions);
        }
    }
}

fn check_query(review: &mut Review<'_>, query: &Query, conditions: &Conditions) {
    let plan = review.plan;
    let mut groups = groups(review, query, conditions);
    groups.retain(|group| group.iter().any(|it| reads_a_table(review, *it)));
    for (at, later) in groups.iter().enumerate() {
        for earlier in &groups[..at] {
            let pairs =
                earlier.iter().flat_map(|a| later.iter().flat_map(move |b| [(*a, *b), (*b, *a)]));
            let mut offers = Vec::new();
            for (from, to) in pairs {
                // `s.client_id = 5 AND c.id = 5` is a join.
                let is_fixed = |name: &str| {
                    conditions
                        .constants
                        .iter()
                        .any(|it| it.source == from && *plan[*it].name == *name)
                };
                let references = review.references(from, to).into_iter();
                let unused = references.filter(|it| !it.own_columns().all(is_fixed));
                offers.extend(unused.filter_map(|it| review.spell_join(from, to, &it)));
            }
            let is_twice = review.title(earlier[0]) == review.title(later[0]);
            let is_single =
                [earlier, later].into_iter().any(|it| has_one_row(review, it, conditions));
            if is_single && (offers.is_empty() || is_twice) {
                continue;
            }
            let (a, b) = (review.title(earlier[0]), review.title(later[0]));
            let text = format!(
                "No condition joins {b} to {a}, so each row of one is paired with every row of the \
                 other. Add the condition, or write CROSS JOIN if that is meant."
            );
            return review.warn(review.plan[later[0]].at, text, offers);
        }
    }
}

/// The sources, in groups that conditions hold together.
fn groups(review: &mut Review<'_>, query: &Query, conditions: &Conditions) -> Vec<Vec<SourceId>> {
    let is_own = |source: &SourceId| query.sources.contains(source);
    let meant = query.joins.iter().filter(|it| means_every_pair(review, it));
    let meant = meant.map(|join| [&join.left[..], &join.right].concat());
    // Those that are tied to an outer query are joined through it.
    let outer = conditions.ties.iter().filter(|it| !it.iter().all(is_own)).flatten().copied();
    let mut groups: Vec<_> = query.sources.iter().map(|it| vec![*it]).collect();
    for tie in conditions.ties.iter().cloned().chain(meant).chain([outer.collect()]) {
        let is_tied = |group: &mut Vec<SourceId>| group.iter().any(|it| tie.contains(it));
        let mut merged: Vec<_> = groups.extract_if(.., is_tied).flatten().collect();
        merged.sort_unstable();
        groups.extend(Some(merged).filter(|it| !it.is_empty()));
    }
    groups.sort_unstable();
    groups
}

/// CROSS JOIN says so. So does an ON that only chooses the new rows, as in `ON l.is_active`, unless
/// the tables have a join that it has left out.
fn means_every_pair(review: &mut Review<'_>, join: &Join) -> bool {
    let Some(condition) = join.condition else { return join.kind == JoinKind::Cross };
    let named = sources_in(review.plan, condition, review.plan[condition].query);
    if named.is_empty() || !named.iter().all(|it| join.right.contains(it)) {
        return named.is_empty();
    }
    let mut pairs = join
        .left
        .iter()
        .map(|it| (*it, named[0]))
        .chain(join.left.first().map(|it| (named[0], *it)));
    pairs.all(|(from, to)| review.references(from, to).is_empty())
}

/// A list of values, a series or a total is often meant to meet every row.
fn reads_a_table(review: &Review<'_>, source: SourceId) -> bool {
    let plan = review.plan;
    match plan[source].kind {
        SourceKind::Table(_) => true,
        SourceKind::Query(query) => {
            let query = &plan[query];
            let is_plain = !query.is_grouped() && !query.is_distinct && query.limit.is_none();
            is_plain
                && query.filter.is_none()
                && query.sources.iter().any(|it| review.table(*it).is_some())
        }
        _ => false,
    }
}

fn has_one_row(review: &mut Review<'_>, group: &[SourceId], conditions: &Conditions) -> bool {
    let known = Determined::by(review, conditions, &[], &[]);
    group.iter().all(|it| known.has(*it))
}
