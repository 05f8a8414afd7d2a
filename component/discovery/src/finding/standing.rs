//! How likely a table is to be wanted, before any question is asked.

use super::terms::Corpus;
use crate::language::{is_among, singular};
use crate::profile::{Profile, Profiles};

/// Words in the name of a table that stands beside the live one.
const SIDE_WORDS: &str = "archive archived arsiv audit backup bak bkp copy deleted deprecated gecici \
    hist history import legacy load log obsolete old shadow staging stg tarihce temp temporary tmp \
    yedek";

/// What is left of the liveness of such a table, of one that is known to be empty, and of a view.
const SIDE_TABLE: f32 = 0.6;
const EMPTY: f32 = 0.6;
const VIEW: f32 = 0.6;
/// A view this wide is left half of that.
const WIDE_VIEW: f32 = 100.0;
/// Every table can still be found.
const MIN_LIVENESS: f32 = 0.1;

/// What counts towards importance, beside the tables that refer to one.
const REFERRED: f32 = 0.3;
const ROWS: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// From 1 down, for a table that is a copy, a log or a report of others. It is 0 only for an id
    /// that is not ranked: a storage table, or a family's other members.
    pub liveness: f32,
    /// From 0 up. It grows by 1 as references and uses grow e-fold.
    pub importance: f32,
}

pub fn is_side_word(word: &str) -> bool {
    is_among(SIDE_WORDS, &singular(word))
}

impl Standing {
    /// How central the table is to its catalog.
    pub fn weight(self) -> f32 {
        self.liveness * (1.0 + self.importance)
    }

    /// `referrers` and `referred` count the tables that it joins, each by how sure that is.
    pub fn of(
        table: &Profile,
        profiles: &Profiles,
        corpus: &Corpus,
        referrers: f32,
        referred: f32,
    ) -> Self {
        let uses: u32 = profiles.copies(table).map(|copy| copy.uses).sum();
        let schema = table.schema.as_deref().filter(|_| table.name != table.bare_name);
        let is_aside = corpus.name_of(table.id).any(is_side_word)
            || schema.is_some_and(|it| is_side_word(&it.to_lowercase()));
        let view = VIEW * WIDE_VIEW / (WIDE_VIEW + table.columns.len() as f32);
        let flaws =
            [(is_aside, SIDE_TABLE), (table.rows == Some(0), EMPTY), (table.is_derived, view)];
        let liveness: f32 = flaws.iter().filter(|flaw| flaw.0).map(|flaw| flaw.1).product();
        Self {
            liveness: liveness.max(MIN_LIVENESS),
            importance: (referrers + uses as f32).ln_1p()
                + REFERRED * referred.ln_1p()
                + ROWS * (table.rows.unwrap_or(0) as f32).ln_1p(),
        }
    }
}
