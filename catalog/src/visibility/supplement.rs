//! Takes what is hidden out of a [`Supplement`].

use super::Hidden;
use crate::Supplement;

/// It names every field, so that a new one cannot pass unseen.
pub(super) fn narrow(whole: Supplement, hidden: &Hidden<'_>) -> Supplement {
    let Supplement { mut dependencies } = whole;
    dependencies.retain(|it| hidden.shows_table(&it.on));
    Supplement { dependencies }
}
