//! Takes what is hidden out of a [`Supplement`].

use super::hidden::Hidden;
use crate::Supplement;

/// It names every field, so that a new one cannot pass unseen.
pub(super) fn narrow(whole: Supplement, hidden: &Hidden<'_>) -> Supplement {
    let Supplement {
        mut dependencies,
        mut learned_joins,
        mut rejected_references,
        mut filters,
        mut terms,
    } = whole;
    learned_joins.retain(|it| {
        it.columns.iter().all(|(column, other)| {
            hidden.shows_column(&it.table, column) && hidden.shows_column(&it.other, other)
        })
    });
    rejected_references.retain(|it| {
        hidden.shows_column(&it.table, &it.column)
            && it.target.as_ref().is_none_or(|target| hidden.shows_table(target))
    });
    filters.retain(|it| hidden.shows_filter(it));
    terms.retain_mut(|it| hidden.narrow_term(it));
    // They serve only to find what is hidden.
    dependencies.clear();
    Supplement { dependencies, learned_joins, rejected_references, filters, terms }
}
