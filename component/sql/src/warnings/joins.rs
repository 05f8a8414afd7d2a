//! Compares the equalities between two tables with the relationships that the catalog states.
//!
//! Any two columns may be compared, and most schemas declare only some of their joins. So a join
//! gets a warning only where the catalog says otherwise, and a note where it says nothing.

use super::Review;
use crate::plan::{ColumnRef, Comparison, ExprKind, Location, SourceId};
use ivd_catalog::names::same;
use ivd_catalog::relationships::{ColumnPair, Origin, Relationship};
use std::collections::BTreeMap;

/// No real statement has more.
const MAX_EQUALITIES: usize = 500;

/// How many columns to go through, from key to key, for one that two columns both lead to.
const MAX_REACH: usize = 8;

/// All the equalities between two mentions of tables, each with its columns in their order.
pub struct Join {
    pub sources: [SourceId; 2],
    equalities: Vec<[ColumnRef; 2]>,
    at: Location,
}

/// Gives the joins that no relationship states.
pub fn check(review: &mut Review<'_>) -> Vec<Join> {
    let mut joins = joins(review);
    joins.retain(|join| !follows_a_reference(review, join));
    for join in &joins {
        let shares_a_key = join.equalities.iter().any(|it| lead_to_one_column(review, *it));
        if !shares_a_key && !is_guessed(review, join) {
            judge(review, join);
        }
    }
    joins
}

fn joins(review: &Review<'_>) -> Vec<Join> {
    let plan = review.plan;
    let is_shown = |it: &ColumnRef| review.table(it.source).is_some() && !plan[*it].is_secret;
    // A subquery's conditions are read with its own query.
    let terms = plan.each_query().flat_map(|(id, query)| {
        query.conditions().flat_map(|it| plan.within(it)).filter(move |it| it.1.query == id)
    });
    let equalities = terms.filter_map(|(_, expr)| {
        let (ExprKind::Compare(Comparison::Equal), [a, b]) = (&expr.kind, &expr.operands[..])
        else {
            return None;
        };
        let [a, b] = [plan.column(*a).filter(is_shown)?, plan.column(*b).filter(is_shown)?];
        (a.source != b.source).then_some(([a.min(b), a.max(b)], expr.at))
    });
    let mut joins = BTreeMap::new();
    for (columns, at) in equalities.take(MAX_EQUALITIES) {
        let sources = columns.map(|it| it.source);
        let join = joins.entry(sources).or_insert(Join { sources, equalities: Vec::new(), at });
        join.equalities.push(columns);
    }
    joins.into_values().collect()
}

impl Join {
    /// Each relationship between the two, with the place in `sources` of the one that refers.
    fn references(&self, review: &mut Review<'_>) -> Vec<(usize, Relationship)> {
        let from = |near: usize| {
            let references = review.references(self.sources[near], self.sources[1 - near]);
            references.into_iter().map(move |it| (near, it))
        };
        (0..2).flat_map(from).collect()
    }

    /// How many of a relationship's columns it joins as that says.
    fn uses(&self, review: &Review<'_>, near: usize, reference: &Relationship) -> usize {
        let is_used = |pair: &&ColumnPair| {
            self.equalities.iter().any(|columns| {
                let [own, far] = [near, 1 - near].map(|it| &review.plan[columns[it]].name);
                same(&pair.column, own) && pair.referenced.as_ref().is_none_or(|it| same(it, far))
            })
        };
        reference.columns.iter().filter(is_used).count()
    }

    fn spell(&self, review: &Review<'_>, near: usize, reference: &Relationship) -> Option<String> {
        review.spell_join(self.sources[near], self.sources[1 - near], reference)
    }
}

/// Warns where it follows only a part of one.
fn follows_a_reference(review: &mut Review<'_>, join: &Join) -> bool {
    let mut partial = None;
    for (near, reference) in join.references(review) {
        match join.uses(review, near, &reference) {
            0 => {}
            used if used + usize::from(reference.period) >= reference.columns.len() => return true,
            _ if reference.origin == Origin::Sql => {}
            _ => partial = join.spell(review, near, &reference),
        }
    }
    let [a, b] = join.sources.map(|it| review.title(it));
    let Some(whole) = partial.filter(|_| a != b) else { return false };
    review.warn(
        join.at,
        format!("{a} and {b} are joined on only a part of their key."),
        vec![whole],
    );
    true
}

fn is_guessed(review: &mut Review<'_>, join: &Join) -> bool {
    (0..2).any(|near| {
        let [from, to] = [near, 1 - near].map(|it| review.table(join.sources[it]));
        let (Some(from), Some(to), Some(schema)) = (from, to, review.catalog()) else {
            return true;
        };
        let guesses = schema.guesses(review.shown_id(from), review.shown_id(to));
        guesses.iter().any(|it| join.uses(review, near, it) > 0)
    })
}

fn judge(review: &mut Review<'_>, join: &Join) {
    let references = join.references(review);
    let mut offers: Vec<_> =
        references.iter().filter_map(|(near, it)| join.spell(review, *near, it)).collect();
    offers.dedup();
    let name = |review: &Review<'_>, it: ColumnRef| {
        format!("{}.{}", review.title(it.source), review.plan[it].name)
    };
    for columns in join.equalities.iter().copied() {
        let targets = columns.map(|it| target(review, it));
        let are_keys =
            columns.map(|it| review.keys(it.source).first().is_some_and(|key| *key == [it.place]));
        let [a, b] = columns.map(|it| &review.plan[it].name);
        let contradicts = match &targets {
            [Some(_), Some(_)] => true,
            // Each table numbers its own rows.
            [None, None] => are_keys == [true, true] && !offers.is_empty(),
            // One name on both sides suggests a reference that nobody declared.
            [first, _] => {
                !offers.is_empty() || (are_keys[usize::from(first.is_some())] && !same(a, b))
            }
        };
        if contradicts {
            let [a, b] = columns.map(|it| name(review, it));
            let mut text = format!("The join {a} = {b} contradicts the declared references.");
            for (column, target) in [a, b].iter().zip(targets) {
                text.extend(target.map(|target| format!(" {column} refers to {target}.")));
            }
            if offers.is_empty() {
                text += " ivd__join_path finds how the two tables connect.";
            }
            return review.warn(join.at, text, offers);
        }
    }
    let [a, b] = join.equalities[0].map(|it| name(review, it));
    review.problems.note(format!(
        "No key, view or name suggests the join {a} = {b}. It may be right, but it is not checked."
    ));
}

/// The table that a column is declared to refer to in all of its rows.
fn target(review: &mut Review<'_>, column: ColumnRef) -> Option<String> {
    let (name, references) =
        (&review.plan[column].name, review.relationships(review.table(column.source)?.id));
    let mut declared =
        references.iter().filter(|it| it.origin < Origin::Sql && it.condition.is_none());
    let reference = declared.find(|it| it.own_columns().any(|own| same(own, name)))?;
    Some(review.schema.table(reference.target)?.name)
}

/// Whether two columns are one, or lead to one, as the customer of an order and of an invoice do.
fn lead_to_one_column(review: &mut Review<'_>, columns: [ColumnRef; 2]) -> bool {
    let [left, right] = columns.map(|it| reach(review, it));
    let meet = |a: &Option<String>, b: &Option<String>| {
        a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| same(a, b))
    };
    left.iter().any(|a| right.iter().any(|b| a.0 == b.0 && meet(&a.1, &b.1)))
}

/// A column, and those whose values it holds. One with no name may be any of its table.
fn reach(review: &mut Review<'_>, from: ColumnRef) -> Vec<(u32, Option<String>)> {
    let start = review
        .table(from.source)
        .map(|it| (review.shown_id(it), Some(review.plan[from].name.to_string())));
    let mut reached = Vec::from_iter(start);
    for place in 0..MAX_REACH {
        let Some((table, Some(column))) = reached.get(place).cloned() else { continue };
        reached.extend(review.relationships(table).iter().filter_map(|reference| {
            let pair = reference.columns.iter().find(|it| same(&it.column, &column))?;
            Some((reference.target, pair.referenced.clone()))
        }));
    }
    reached
}
