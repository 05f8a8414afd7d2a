//! The relationships that foreign keys, annotations and `ns.ref_table` state.

use super::layers::{Layers, holds};
use super::{Cardinality, ColumnPair, Origin, PERIOD, Relationship, WHEN};
use crate::archived::{self, Text};
use std::cmp::Reverse;

/// Each is listed once, from its surest source.
pub(super) fn relationships(own: &Layers<'_>) -> Vec<Relationship> {
    let mut stated = Vec::new();
    for half in own.halves() {
        let references = own.snapshot.references(half).iter();
        let in_force = references.filter(|it| half == own.id || !is_overruled(own, it));
        stated.extend(in_force.filter_map(|reference| resolve(own, half, reference)));
    }
    stated.sort_by_key(|it| (it.origin, Reverse(it.columns.len())));
    let mut kept: Vec<Relationship> = Vec::new();
    for relationship in stated {
        if !kept.iter().any(|known| covers(known, &relationship)) {
            kept.push(relationship);
        }
    }
    kept
}

/// Whether the view points every column of a storage table's reference elsewhere. The reference
/// is then absent from [`ref_tables`](crate::SnapshotRef::ref_tables) too.
fn is_overruled(own: &Layers<'_>, stored: &archived::Link) -> bool {
    let target = target_of(own, stored).map(|it| it.id);
    stored.columns.iter().all(|column| {
        own.shown.column_position(&column.name).is_some_and(|at| {
            let declared = &own.shown.columns[at].ref_tables;
            let differs = |name: &str| own.other_named(name).map(|it| it.id) != target;
            !declared.is_empty() && declared.iter().all(|name| differs(name))
        })
    })
}

fn target_of<'a>(own: &Layers<'a>, reference: &archived::Link) -> Option<Layers<'a>> {
    own.other(reference.target.as_ref()?.to_native())
}

/// None where a column on either side is not shown, or the columns do not fit the target's key.
fn resolve(own: &Layers<'_>, half: u32, reference: &archived::Link) -> Option<Relationship> {
    let target = target_of(own, reference)?;
    let columns = reference.columns.iter().map(|it| own.spelling(&it.name));
    let columns: Vec<&str> = columns.collect::<Option<_>>()?;
    let named: Option<Vec<&str>> =
        reference.columns.iter().map(|it| it.referenced.as_deref()).collect();
    let pairs: Vec<(&str, Option<&str>)> = match &named {
        Some(names) => (columns.iter().zip(names))
            .map(|(column, name)| Some((*column, Some(target.spelling(name)?))))
            .collect::<Option<_>>()?,
        None => pair_with_key(own, &columns, &target)?,
    };
    // A key that declares its own table would join each row to itself.
    if own.id == target.id && pairs.iter().all(|(column, other)| Some(*column) == *other) {
        return None;
    }

    let columns: Vec<&str> = pairs.iter().map(|(column, _)| *column).collect();
    let mut constraints = own.snapshot.table(half)?.constraints.iter();
    let constraint = constraints.find(|it| reference.name.as_deref() == Some(&it.name));
    let enforced = constraint.is_some_and(holds);
    let period = matches!(field(reference, PERIOD), Some(archived::Value::Boolean(true)));
    let condition = match field(reference, WHEN) {
        Some(archived::Value::Text(sql)) => Some(sql.owned()),
        _ => None,
    };
    let pair = |(column, referenced): (&str, Option<&str>)| ColumnPair {
        column: column.to_owned(),
        referenced: referenced.map(str::to_owned),
    };
    let origin = match reference.origin {
        archived::Origin::ForeignKey => Origin::ForeignKey,
        archived::Origin::Annotation => Origin::Annotation,
        archived::Origin::RefTable => Origin::RefTable,
    };
    Some(Relationship {
        name: reference.name.owned(),
        // One row's period may span those of several rows of the target.
        cardinality: if period { Cardinality::ManyToMany } else { own.cardinality(&columns) },
        optional: condition.is_some()
            || (constraint.is_some() && !enforced)
            || columns.iter().any(|column| own.is_nullable(column)),
        key_assumed: named.is_none(),
        enforced,
        period,
        condition,
        ..Relationship::new(own.id, target.id, pairs.into_iter().map(pair).collect(), origin)
    })
}

fn field<'a>(reference: &'a archived::Link, name: &str) -> Option<&'a archived::Value> {
    let mut fields = reference.columns.iter().flat_map(|column| column.extra.iter());
    fields.find(|field| field.name == name).map(|field| &field.value)
}

/// Pairs the columns of a reference that names none of its target with the target's primary key.
fn pair_with_key<'a>(
    own: &Layers<'a>,
    columns: &[&'a str],
    target: &'a Layers<'_>,
) -> Option<Vec<(&'a str, Option<&'a str>)>> {
    let key: Vec<&str> = target.primary_key().iter().map(String::as_str).collect();
    match *columns {
        _ if key.len() == columns.len() => {
            Some(columns.iter().copied().zip(key.into_iter().map(Some)).collect())
        }
        [column] if key.is_empty() => Some(vec![(column, None)]),
        // One column declares for a key of several, such as a company's and a number. The rest
        // must be there under their own names, or the join would match rows of other companies.
        [column] => {
            let own_part = (target.spelling(column).filter(|part| key.contains(part)))
                .or_else(|| key.iter().copied().find(|part| own.spelling(part).is_none()))
                .or(key.last().copied())?;
            let near =
                |part: &str| if part == own_part { Some(column) } else { own.spelling(part) };
            key.iter().map(|part| Some((near(part)?, Some(*part)))).collect()
        }
        _ => None,
    }
}

/// Whether `other` says nothing that `known` does not.
fn covers(known: &Relationship, other: &Relationship) -> bool {
    let is_within = other.own_columns().all(|column| known.own_columns().any(|it| it == column));
    known.target == other.target
        && (known.condition == other.condition || other.origin == Origin::RefTable)
        && if other.key_assumed { is_within } else { known.columns == other.columns }
}
