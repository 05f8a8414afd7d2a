//! Rows that a one-to-many join repeats: under an aggregate, or by another such join beside it.

use super::Review;
use super::conditions::Conditions;
use super::determined::Determined;
use crate::dialect::listed;
use crate::plan::{
    Clause, ColumnRef, ExprId, ExprKind, Query, QueryId, Role, SourceId, SourceKind,
};
use ivd_catalog::relationships::{Cardinality, Relationship};

/// The aggregates whose value changes when a row is repeated.
const COUNTS_REPEATS: &str = "sum total avg count stddev stddev_pop stddev_samp std variance var_pop \
    var_samp median string_agg group_concat list array_agg json_agg jsonb_agg json_arrayagg \
    json_group_array";

pub fn check(review: &mut Review<'_>, conditions: &[Conditions]) {
    for (id, query) in review.plan.each_query() {
        let warned =
            query.aggregates.iter().filter_map(|it| check_aggregate(review, conditions, id, *it));
        if warned.count() == 0 && shows_repeats(review, query) {
            check_siblings(review, &conditions[id.0]);
        }
    }
}

fn counts_repeats(review: &Review<'_>, aggregate: ExprId) -> bool {
    let call = review.plan[aggregate].call(Role::Aggregate);
    call.is_some_and(|it| !it.is_distinct && listed(COUNTS_REPEATS, &it.name))
}

/// Gives something where it has warned.
fn check_aggregate(
    review: &mut Review<'_>,
    conditions: &[Conditions],
    mut query: QueryId,
    aggregate: ExprId,
) -> Option<()> {
    let plan = review.plan;
    let call =
        plan[aggregate].call(Role::Aggregate).filter(|_| counts_repeats(review, aggregate))?;
    let argument = *plan[aggregate].operands.first().filter(|_| call.arguments > 0)?;
    if counts_cases(review, argument) {
        return None;
    }
    let mut read = columns_in(review, &[argument], query);
    let mut grouped: Vec<_> =
        plan[query].group_by.iter().flatten().filter_map(|it| plan.column(*it)).collect();
    // A subquery that only hands rows on may hold the join.
    while let [source] = plan[query].sources[..]
        && let SourceKind::Query(inner) = plan[source].kind
        && hands_rows_on(&plan[inner])
        && review.problems.afford(plan[inner].outputs.len())
    {
        let value = |it: &ColumnRef| plan[inner].outputs.get(it.place)?.value;
        let fixed = grouped.iter().chain(&conditions[query.0].constants).filter_map(value);
        // A filter on a computed column, such as a row's number, may keep one row of each.
        grouped = fixed.map(|it| plan.column(it)).collect::<Option<_>>()?;
        read = columns_in(review, &read.iter().filter_map(value).collect::<Vec<_>>(), inner);
        query = inner;
    }
    let conditions = Some(&conditions[query.0]).filter(|it| !it.equalities.is_empty())?;
    let sources: Vec<_> = read.iter().map(|it| it.source).collect();
    let known = Determined::by(review, conditions, &sources, &grouped);
    let [child, parent] =
        children(review, conditions, &known).pop().filter(|_| !sources.is_empty())?;
    // Counting a parent's key in its own group is a way to count its children.
    let in_group = Determined::by(review, conditions, &[], &grouped);
    if &*call.name == "count"
        && sources.iter().all(|it| in_group.has(*it) || grouped.iter().any(|key| key.source == *it))
    {
        return None;
    }
    let (name, own) = (&call.name, review.title(sources[0]));
    let (many, one) = (review.title(child.source), review.title(parent.source));
    let remedy = match &**name {
        "count" => format!("Count the DISTINCT keys of {own}, or test {many} with EXISTS."),
        _ => format!("Aggregate {many} in a subquery before the join, or test it with EXISTS."),
    };
    let text = format!(
        "The join multiplies the rows under {name}: one {one} may have many rows in {many}, and \
         each repeats the row of {own}. {remedy}"
    );
    review.warn(plan[aggregate].at, text, Vec::new());
    Some(())
}

fn hands_rows_on(query: &Query) -> bool {
    !query.is_grouped()
        && !query.is_distinct
        && query.distinct_on.is_empty()
        && query.limit.is_none()
}

/// `sum(CASE WHEN … THEN 1 END)` and `sum(a = b)` count joined rows, as `count(*)` does.
fn counts_cases(review: &Review<'_>, argument: ExprId) -> bool {
    let plan = review.plan;
    let is_literal = |id: &ExprId| matches!(plan[*id].kind, ExprKind::Literal(_));
    let operands = &plan[argument].operands;
    match &plan[argument].kind {
        ExprKind::Case { has_subject } => {
            let branches = operands[usize::from(*has_subject)..].chunks(2);
            branches.filter_map(<[_]>::last).all(is_literal)
        }
        ExprKind::Call(call) if listed("if iif", &call.name) => {
            operands.iter().skip(1).all(is_literal)
        }
        kind => matches!(
            kind,
            ExprKind::Compare(_) | ExprKind::In { .. } | ExprKind::And | ExprKind::Or
        ),
    }
}

fn columns_in(review: &Review<'_>, roots: &[ExprId], query: QueryId) -> Vec<ColumnRef> {
    let plan = review.plan;
    let parts = roots.iter().flat_map(|it| plan.within(*it));
    parts
        .filter_map(|(id, _)| plan.column(id))
        .filter(|it| plan[it.source].query == query)
        .collect()
}

/// Each equality by which the catalog shows a source to have many rows for one of those known: its
/// own column, and then the known one's.
fn children(
    review: &mut Review<'_>,
    conditions: &Conditions,
    known: &Determined,
) -> Vec<[ColumnRef; 2]> {
    let pairs = conditions.equalities.iter().flat_map(|[a, b]| [[*a, *b], [*b, *a]]);
    let pairs = pairs.filter(|[far, near]| known.has(near.source) && !known.has(far.source));
    pairs.filter(|pair| is_many(review, conditions, known, *pair)).collect()
}

fn is_many(
    review: &mut Review<'_>,
    conditions: &Conditions,
    known: &Determined,
    [far, near]: [ColumnRef; 2],
) -> bool {
    let (plan, source) = (review.plan, far.source);
    let is_computed = |it: &ColumnRef| it.source == source && plan.origin(*it).is_none();
    if conditions.narrowed.contains(&source) || conditions.constants.iter().any(is_computed) {
        return false;
    }
    let table = review.table(source);
    let references = table.map(|it| review.relationships(it.id)).unwrap_or_default();
    let is_of = |reference: &Relationship, place: usize| {
        reference.own_columns().any(|it| *it == *plan[source].columns[place].name)
    };
    let refers =
        references.iter().any(|it| it.cardinality != Cardinality::OneToOne && is_of(it, far.place));
    if !review.keys(source).is_empty() {
        return refers || is_key(review, near);
    }
    // With no key to go by, a view may have a total for each, and a link one row for each pair.
    let given = (0..plan[source].columns.len())
        .filter(|it| known.has_column(ColumnRef { source, place: *it }));
    let given: Vec<_> = given.collect();
    let is_link =
        references.iter().filter(|it| given.iter().any(|place| is_of(it, *place))).count() > 1;
    refers && !is_link && table.is_some_and(|it| !it.is_view)
}

fn is_key(review: &mut Review<'_>, column: ColumnRef) -> bool {
    review.keys(column.source).iter().any(|key| *key == [column.place])
}

/// Whether a repeated row changes a query's result.
fn shows_repeats(review: &Review<'_>, query: &Query) -> bool {
    let is_tested = query.parent.is_some_and(|it| !matches!(it.1, Clause::From | Clause::With));
    let counts_rows = |id: &ExprId| {
        let operands = &review.plan[*id].operands;
        counts_repeats(review, *id) && operands.first().is_none_or(|it| counts_cases(review, *it))
    };
    match query.is_grouped() {
        true => query.aggregates.iter().any(counts_rows),
        false => !query.is_distinct && !is_tested && !query.outputs.is_empty(),
    }
}

/// Two tables that are both joined to the key of an earlier one, each with many rows for it.
fn check_siblings(review: &mut Review<'_>, conditions: &Conditions) {
    if conditions.equalities.len() < 2 {
        return;
    }
    let by = |source: &SourceId| Determined::by(review, conditions, &[*source], &[]);
    let by_each: Vec<_> = conditions.sources.iter().map(by).collect();
    for (parent, known) in conditions.sources.iter().copied().zip(&by_each) {
        let mut found = children(review, conditions, known);
        found.retain(|[child, own]| {
            let is_in_key = review.keys(parent).iter().any(|key| key.contains(&own.place));
            own.source == parent
                && child.source > parent
                && is_in_key
                && !review.keys(child.source).is_empty()
        });
        let mut found = found.iter().map(|it| it[0].source);
        let Some(first) = found.next() else { continue };
        // A row of one table, or a condition, may pick the row of each.
        let second = found.find(|second| {
            review.title(first) != review.title(*second)
                && !by_each.iter().any(|it| it.has(first) && it.has(*second))
                && !conditions.ties.iter().any(|it| it.contains(&first) && it.contains(second))
        });
        if let Some(second) = second {
            let [one, a, b] = [parent, first, second].map(|it| review.title(it));
            let text = format!(
                "One {one} may have many rows in both {a} and {b}, so the joins pair each of one \
                 with each of the other. Aggregate each in a subquery before the join, or read \
                 them in separate queries."
            );
            return review.warn(review.plan[second].at, text, Vec::new());
        }
    }
}
