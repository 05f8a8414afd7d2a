//! A join of two tables that belong to different firms, tenants or years.

use super::Review;
use super::joins::Join;
use crate::plan::SourceId;
use ivd_catalog::families::Families;

/// A declared join is right whatever the names say, so only the others are given.
pub fn check(review: &mut Review<'_>, undeclared: &[Join]) {
    // Only numbers and schemas make variants, and most joins can do without the search index.
    let marks = |source: SourceId| {
        let table = review.table(source)?;
        Some((
            &table.schema,
            table.bare_name.matches(|it: char| it.is_ascii_digit()).collect::<String>(),
        ))
    };
    let may_mix = undeclared.iter().any(|it| marks(it.sources[0]) != marks(it.sources[1]));
    let Some(schema) = review.catalog().filter(|_| may_mix) else { return };
    let families = schema.families();
    for join in undeclared {
        check_join(review, &families, join);
    }
}

fn check_join(review: &mut Review<'_>, families: &Families, join: &Join) -> Option<()> {
    let [a, b] = join.sources.map(|it| review.table(it));
    let (a, b) = (a?, b?);
    let (a_id, b_id) = (review.shown_id(a), review.shown_id(b));
    let (ours, theirs) = families.variant(a_id).zip(families.variant(b_id))?;
    let family = families.of(b_id);
    // Two copies of one table are joined to compare them.
    if ours.agrees(theirs) || family.is_some_and(|it| it.members.contains(&a_id)) {
        return None;
    }
    let fitting = family.iter().flat_map(|it| &it.members).filter(|it| families.agree(a_id, **it));
    let copies = fitting.take(super::MAX_SUGGESTIONS).filter_map(|it| review.schema.table(*it));
    let offers = copies.map(|it| review.dialect.spell_table(&it));
    let text = format!(
        "{} belongs to the variant {ours} and {} to {theirs}, so equal keys in them mean different \
         things. Take both from one variant.",
        a.name, b.name
    );
    review.warn(review.plan[join.sources[1]].at, text, offers.collect());
    Some(())
}
