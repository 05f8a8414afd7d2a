//! What columns of each name are stated to refer to, which is the best hint for their namesakes.

use super::schema::Schema;
use std::collections::{BTreeMap, HashMap};

/// A name counts where this share of its stated references agree.
const MIN_AGREEMENT: f32 = 0.7;

/// A reference that somebody states.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Stated {
    pub table: u32,
    pub target: u32,
    /// Each column, with its counterpart.
    pub columns: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Precedent {
    pub target: u32,
    /// The column of the target.
    pub counterpart: usize,
    /// How many tables state it.
    pub count: u32,
    /// Whether at least half of the columns of this name do.
    pub is_usual: bool,
}

/// By a column's stem as one word, and its mark.
pub struct Precedents(HashMap<(String, String), Precedent>);

impl Precedents {
    pub fn learn(schema: &Schema<'_>, stated: &[Stated]) -> Self {
        let name = |table: u32, column: usize| {
            let name = &schema.columns(table)[column];
            (name.glued(), name.mark_text().to_owned())
        };
        let mut votes = HashMap::<_, BTreeMap<Option<(u32, usize)>, u32>>::new();
        for Stated { table, target, columns } in stated {
            let key = schema.key(*target);
            let pair = columns.iter().find(|(_, far)| columns.len() == 1 || Some(*far) == key);
            let Some(&(column, counterpart)) = pair else { continue };
            // `parent_id` and `type_id` mean something else in each table that has them.
            let vote =
                (!is_within_subject(schema, *table, *target)).then_some((*target, counterpart));
            *votes.entry(name(*table, column)).or_default().entry(vote).or_default() += 1;
        }
        let mut namesakes = HashMap::<_, u32>::new();
        for &table in schema.tables.iter().filter(|id| !schema.outline(**id).is_derived) {
            let names = (0..schema.columns(table).len()).map(|column| name(table, column));
            for name in names.filter(|name| votes.contains_key(name)) {
                *namesakes.entry(name).or_default() += 1;
            }
        }
        let precedents = votes.into_iter().filter(|((stem, _), _)| !stem.is_empty());
        let precedents = precedents.filter_map(|(name, votes)| {
            let cast = || votes.iter().filter_map(|(vote, count)| Some((*count, (*vote)?)));
            let (count, (target, counterpart)) = cast().max()?;
            let (all, abstained) = (cast().map(|it| it.0).sum::<u32>(), votes.get(&None).copied());
            let is_agreed =
                count as f32 >= MIN_AGREEMENT * all as f32 && count >= abstained.unwrap_or(0) / 2;
            let is_usual = 2 * count >= namesakes.get(&name).copied().unwrap_or(0);
            is_agreed.then_some((name, Precedent { target, counterpart, count, is_usual }))
        });
        Self(precedents.collect())
    }

    pub fn of(&self, stem: &str, mark: &str) -> Option<Precedent> {
        self.0.get(&(stem.to_owned(), mark.to_owned())).copied()
    }
}

fn is_within_subject(schema: &Schema<'_>, table: u32, target: u32) -> bool {
    let [own, theirs] = [table, target].map(|id| schema.names.of(id));
    theirs.words.get(theirs.prefix).is_some_and(|first| own.has(first))
}
