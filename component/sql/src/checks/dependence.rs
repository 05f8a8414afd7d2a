//! Functional dependence: the columns that have one value in each group without being its keys.

use crate::dialect::Dependence;
use crate::plan::{ColumnRef, Comparison, ExprId, ExprKind, Plan, QueryId, SourceId, SourceKind};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::{Problems, Schema};
use std::collections::BTreeSet;

/// Something that may have one value in each group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Column(ColumnRef),
    /// Every column of it.
    Source(SourceId),
    /// An expression, by its fingerprint.
    Value(u64),
}

/// Where all of the first hold, so does the second.
type Rule = (Vec<Fact>, Fact);

#[derive(Default)]
pub struct Determined(BTreeSet<Fact>);

impl Determined {
    pub fn has(&self, column: ColumnRef) -> bool {
        self.0.contains(&Fact::Column(column)) || self.0.contains(&Fact::Source(column.source))
    }

    fn holds(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Column(column) => self.has(*column),
            other => self.0.contains(other),
        }
    }
}

pub fn determined(
    plan: &Plan,
    query: QueryId,
    dependence: Dependence,
    schema: &dyn Schema,
    problems: &mut Problems,
) -> Determined {
    let mut known =
        Determined(plan[query].group_by.iter().flatten().map(|key| fact(plan, *key)).collect());
    let (mut rules, mut pending, mut seen) = (Vec::new(), vec![query], BTreeSet::new());
    while let Some(next) = pending.pop().filter(|_| dependence != Dependence::None) {
        for source in plan[next].sources.iter().copied() {
            if !problems.afford(STEPS_TO_ASK_THE_CATALOG + 100 * plan[source].columns.len()) {
                return known;
            }
            match (&plan[source].kind, dependence) {
                (SourceKind::Query(inner), Dependence::Functional) => {
                    through_query(plan, source, *inner, &mut rules);
                    pending.extend(seen.insert(*inner).then_some(*inner));
                }
                _ => by_keys(plan, source, dependence, schema, &mut rules),
            }
        }
        if dependence == Dependence::Functional {
            by_equalities(plan, next, &mut rules);
        }
    }
    while problems.afford(10 * rules.iter().map(|rule| 1 + rule.0.len()).sum::<usize>()) {
        let applies = |rule: &mut Rule| rule.0.iter().all(|premise| known.holds(premise));
        let found: Vec<_> = rules.extract_if(.., applies).map(|rule| rule.1).collect();
        if found.is_empty() {
            break;
        }
        known.0.extend(found);
    }
    known
}

fn fact(plan: &Plan, value: ExprId) -> Fact {
    plan.column(value).map_or(Fact::Value(plan[value].fingerprint), Fact::Column)
}

/// The columns of a query's own sources that an expression reads.
fn premises(plan: &Plan, query: QueryId, value: ExprId) -> Vec<Fact> {
    let columns = plan.within(value).filter_map(|(id, _)| plan.column(id));
    columns.filter(|it| plan[it.source].query == query).map(Fact::Column).collect()
}

fn by_keys(
    plan: &Plan,
    source: SourceId,
    dependence: Dependence,
    schema: &dyn Schema,
    rules: &mut Vec<Rule>,
) {
    let (fields, whole) = (&plan[source].columns, Fact::Source(source));
    let column = |place| Fact::Column(ColumnRef { source, place });
    let is_functional = dependence == Dependence::Functional;
    match &plan[source].kind {
        // The engine looks inside a view, and the catalog does not.
        SourceKind::Table(table) if table.is_view && is_functional => {
            rules.push((Vec::new(), whole))
        }
        SourceKind::Table(table) => {
            for key in
                schema.unique_keys(table.id).into_iter().filter(|it| it.primary || is_functional)
            {
                let places = key
                    .columns
                    .iter()
                    .filter_map(|name| fields.iter().position(|it| *it.name == **name));
                rules.push((places.map(column).collect(), whole));
            }
            // What a generated column is made of is not known here either.
            let generated =
                (0..fields.len()).filter(|place| is_functional && fields[*place].is_generated);
            rules.extend(generated.map(|place| (Vec::new(), column(place))));
        }
        // Nor are the keys of a system table.
        SourceKind::Other => rules.push((Vec::new(), whole)),
        _ => {}
    }
}

/// A column that equals another, or a constant, has one value where that has.
fn by_equalities(plan: &Plan, query: QueryId, rules: &mut Vec<Rule>) {
    for term in plan[query].conditions().flat_map(|it| plan.conjuncts(it)).map(|it| &plan[it]) {
        let is_equality = matches!(
            term.kind,
            ExprKind::Compare(Comparison::Equal) | ExprKind::In { negated: false }
        );
        let (true, [left, right]) = (is_equality, &term.operands[..]) else { continue };
        let row = |side: &ExprId| match plan[*side].kind {
            ExprKind::Tuple => plan[*side].operands.clone(),
            _ => vec![*side],
        };
        for (a, b) in row(left).into_iter().zip(row(right)).flat_map(|(a, b)| [(a, b), (b, a)]) {
            let is_query = plan.within(a).any(|(_, it)| matches!(it.kind, ExprKind::Subquery(..)));
            rules.extend(
                plan.column(b)
                    .filter(|_| !is_query)
                    .map(|column| (premises(plan, query, a), Fact::Column(column))),
            );
        }
    }
}

/// A column of a subquery in FROM is one with the expression that gives it.
fn through_query(plan: &Plan, source: SourceId, inner: QueryId, rules: &mut Vec<Rule>) {
    let query = &plan[inner];
    for (place, output) in query.outputs.iter().enumerate() {
        let (Some(value), column) = (output.value, Fact::Column(ColumnRef { source, place }))
        else {
            continue;
        };
        rules.push((vec![column], fact(plan, value)));
        if !query.aggregates.iter().any(|it| (plan[value].first..=value).contains(it)) {
            rules.push((premises(plan, inner, value), column));
        } else if query.group_by.is_none() {
            rules.push((vec![column], Fact::Source(source)));
        }
    }
    if let Some(keys) = &query.group_by {
        rules.push((keys.iter().map(|key| fact(plan, *key)).collect(), Fact::Source(source)));
    }
}
