//! The joins that a statement makes: equal columns of two tables, in ON, USING, WHERE or IN.

use ivd_catalog::supplement::LearnedJoin;
use ivd_sql::plan::{
    ColumnRef, Comparison, ExprId, ExprKind, Plan, QueryId, SourceId, SubqueryUse,
};
use std::collections::{BTreeMap, BTreeSet};

/// One of the times that a statement reads a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention {
    /// The item of a FROM, and the table's own mention where that item is a subquery or a CTE.
    Source(SourceId, SourceId),
    /// Subqueries that give one value, which is how a trigger's row is read.
    Value,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side<'a> {
    table: &'a str,
    mention: Mention,
}

struct Operand<'a> {
    side: Side<'a>,
    column: &'a str,
    data_type: Option<&'a str>,
    is_cast: bool,
}

/// All the equalities between two mentions.
#[derive(Default)]
struct Equalities<'a> {
    columns: BTreeSet<(&'a str, &'a str)>,
    /// They stand in an ON that is about other tables too.
    are_incidental: bool,
}

pub fn in_plan(plan: &Plan) -> Vec<LearnedJoin> {
    let mut all: BTreeMap<[Side<'_>; 2], Equalities<'_>> = BTreeMap::new();
    for query in &plan.queries {
        for condition in query.conditions() {
            let terms = plan.conjuncts(condition).into_iter();
            let found: Vec<_> = terms.filter_map(|term| equality(plan, term)).collect();
            let sides: BTreeSet<_> = found.iter().map(|[a, b]| [a.side, b.side]).collect();
            for [a, b] in found {
                let equalities = all.entry([a.side, b.side]).or_default();
                equalities.columns.insert((a.column, b.column));
                equalities.are_incidental |= sides.len() > 1 && Some(condition) != query.filter;
            }
        }
    }
    // In `JOIN c ON c.b_id = b.id AND c.firm = a.firm`, the firm alone does not join a and c.
    let composite = all.values().filter(|it| it.columns.len() > 1).flat_map(|it| &it.columns);
    let shared: BTreeSet<_> = composite.filter(|(a, b)| a == b).collect();
    let is_only_shared = |it: &Equalities<'_>| {
        it.are_incidental
            && it.columns.len() == 1
            && it.columns.iter().all(|it| shared.contains(it))
    };
    let joins = all.iter().filter(|(_, equalities)| !is_only_shared(equalities));
    let joins =
        joins.flat_map(|(sides, it)| keys(&it.columns).into_iter().map(|key| join(*sides, &key)));
    joins.flatten().collect()
}

/// No key has a column twice, so such equalities are each a join of their own.
fn keys<'a>(columns: &BTreeSet<(&'a str, &'a str)>) -> Vec<BTreeSet<(&'a str, &'a str)>> {
    let (left, right): (BTreeSet<&str>, BTreeSet<&str>) = columns.iter().copied().unzip();
    if left.len() == columns.len() && right.len() == columns.len() {
        return vec![columns.clone()];
    }
    columns.iter().map(|pair| BTreeSet::from([*pair])).collect()
}

fn join([a, b]: [Side<'_>; 2], columns: &BTreeSet<(&str, &str)>) -> Option<LearnedJoin> {
    let ahead: Vec<_> = columns.iter().map(|(a, b)| ((*a).to_owned(), (*b).to_owned())).collect();
    let mut back: Vec<_> = ahead.iter().map(|(a, b)| (b.clone(), a.clone())).collect();
    back.sort();
    let columns = match a.table == b.table {
        // Rows of one table that agree in a column do not refer to each other.
        true if ahead == back => return None,
        true => ahead.min(back),
        false => ahead,
    };
    Some(LearnedJoin { table: a.table.to_owned(), other: b.table.to_owned(), columns, uses: 0 })
}

/// Its two columns, in the order of their tables' names.
fn equality(plan: &Plan, term: ExprId) -> Option<[Operand<'_>; 2]> {
    let mut pair = match (&plan[term].kind, plan[term].operands.as_slice()) {
        (ExprKind::Compare(Comparison::Equal) | ExprKind::IsDistinct { negated: true }, [a, b]) => {
            [operand(plan, *a)?, operand(plan, *b)?]
        }
        (ExprKind::Subquery(query, SubqueryUse::In { .. }), [value]) => {
            [operand(plan, *value)?, operand(plan, only_output(plan, *query)?)?]
        }
        _ => return None,
    };
    pair.sort_by_key(|operand| operand.side);
    let [a, b] = &pair;
    // PostgreSQL prints the casts that it adds by itself. A join that needs one would not run without.
    let needs_cast = (a.is_cast || b.is_cast) && a.data_type.map(family) != b.data_type.map(family);
    (a.side != b.side && !needs_cast).then_some(pair)
}

fn operand(plan: &Plan, mut id: ExprId) -> Option<Operand<'_>> {
    let (mut is_cast, mut is_value) = (false, false);
    let written: ColumnRef = loop {
        id = match (&plan[id].kind, plan[id].operands.as_slice()) {
            (ExprKind::Cast, [inner]) => {
                is_cast = true;
                *inner
            }
            (ExprKind::Subquery(query, SubqueryUse::Value), _) => {
                is_value = true;
                only_output(plan, *query)?
            }
            _ => break plan.column(id)?,
        };
    };
    let (table, stored) = plan.origin(written)?;
    let mention =
        if is_value { Mention::Value } else { Mention::Source(written.source, stored.source) };
    Some(Operand {
        side: Side { table: &table.name, mention },
        column: &plan[stored].name,
        data_type: plan[stored].data_type.spelled.as_deref(),
        is_cast,
    })
}

fn only_output(plan: &Plan, query: QueryId) -> Option<ExprId> {
    if let [output] = plan[query].outputs.as_slice() { output.value } else { None }
}

/// The types of one family compare with no cast.
fn family(data_type: &str) -> String {
    let name = data_type.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match () {
        () if has(&["char", "text"]) => "text".to_owned(),
        () if has(&["int", "numeric", "decimal"]) => "number".to_owned(),
        () => name,
    }
}
