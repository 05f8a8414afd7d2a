//! The relationships that only people's SQL shows.

use super::layers::Layers;
use super::{Cardinality, ColumnPair, Origin, Relationship, declared};
use crate::supplement::ArchivedLearnedJoin;

/// Counts the uses of a table's declared relationships, and adds the joins that none of them has.
pub(super) fn add(own: &Layers<'_>, found: &mut Vec<Relationship>) {
    let mentions = own.halves().flat_map(|half| own.snapshot.learned_mentions.of(half));
    let mut positions: Vec<usize> = mentions.collect();
    positions.sort_unstable();
    positions.dedup();
    for at in positions {
        let join = &own.snapshot.supplement().learned_joins[at];
        let Some([ahead, back]) = readings(own, join) else { continue };
        let agrees = |known: &Relationship| is_use_of(known, &ahead) || is_use_of(known, &back);
        if let Some(known) = found.iter_mut().find(|known| agrees(known)) {
            known.uses = known.uses.saturating_add(ahead.uses);
            continue;
        }
        // The side that is unique is the one that is referred to.
        let is_backward = match [&ahead, &back].map(|it| it.cardinality == Cardinality::ManyToMany)
        {
            [true, false] => true,
            [false, true] => false,
            _ => ahead.table > ahead.target,
        };
        let learned = if is_backward { &back } else { &ahead };
        let is_declared_by_target = || {
            let target = own.other(learned.target);
            target.is_some_and(|it| declared::relationships(&it).iter().any(agrees))
        };
        if learned.table == own.id && !is_declared_by_target() {
            found.push(learned.clone());
        }
    }
}

/// A join from its first table to its second, and the other way. None where a column is not shown.
fn readings(own: &Layers<'_>, join: &ArchivedLearnedJoin) -> Option<[Relationship; 2]> {
    let (first, second) = (own.other_named(&join.table)?, own.other_named(&join.other)?);
    let pairs =
        join.columns.iter().map(|it| Some((first.spelling(&it.0)?, second.spelling(&it.1)?)));
    let (left, right): (Vec<&str>, Vec<&str>) = pairs.collect::<Option<_>>()?;
    if left.is_empty() || (first.id == second.id && left == right) {
        return None;
    }
    let reading = |from: &Layers<'_>, near: &[&str], to: &Layers<'_>, far: &[&str]| {
        let pair = |(column, referenced): (&&str, &&str)| ColumnPair {
            column: (*column).to_owned(),
            referenced: Some((*referenced).to_owned()),
        };
        let columns = near.iter().zip(far).map(pair).collect();
        Relationship {
            cardinality: match to.is_unique(far) {
                true => from.cardinality(near),
                false => Cardinality::ManyToMany,
            },
            optional: near.iter().any(|column| from.is_nullable(column)),
            uses: join.uses.to_native(),
            ..Relationship::new(from.id, to.id, columns, Origin::Sql)
        }
    };
    Some([reading(&first, &left, &second, &right), reading(&second, &right, &first, &left)])
}

/// A query may add a tenant's column to a declared key, or leave a part out, and still mean it.
fn is_use_of(known: &Relationship, used: &Relationship) -> bool {
    let matches = |declared: &ColumnPair, pair: &ColumnPair| {
        declared.column == pair.column
            && (declared.referenced.is_none() || declared.referenced == pair.referenced)
    };
    let has_all = known.columns.iter().all(|it| used.columns.iter().any(|pair| matches(it, pair)));
    let is_part = used.columns.iter().all(|pair| known.columns.iter().any(|it| matches(it, pair)));
    (known.table, known.target) == (used.table, used.target)
        && if known.origin == Origin::Sql { has_all && is_part } else { has_all || is_part }
}
