//! A request for tables, and its answer.

use crate::finding::postings::matching_columns;
use crate::finding::ranking::{self, Candidates, Entity};
use crate::finding::variants::{self, Chooser};
use crate::index::Index;
use crate::key::Key;
use crate::language::question::Question;
use crate::source::{Hint, HintKind};
use ivd_catalog::families::Variant;
use std::collections::BTreeSet;

/// How many tables are named after the best ones.
const RUNNERS_UP: usize = 30;
/// Of one entity's names, each of which costs a pass over the catalog.
pub const MAX_ALTERNATIVES: usize = 6;

/// What tables are wanted for.
#[derive(Default)]
pub struct Request<'a> {
    /// Any text.
    pub question: &'a str,
    /// Kinds of record, each with `|` between the names that it may have.
    pub entities: &'a [String],
    /// Whose copies to give, where tables are repeated.
    pub variant: Option<&'a str>,
    /// How many tables to give in full.
    pub limit: usize,
}

/// The tables for a [`Request`].
pub struct Found {
    /// Best first. They agree in their variants.
    pub tables: Vec<Ranked>,
    /// The tables after those.
    pub runners_up: Vec<u32>,
    /// For each entity, the tables that may stand for it.
    pub entities: Vec<Candidates>,
    /// The business terms and saved queries that fit, best first.
    pub hints: Vec<Hint>,
    /// Whether the question had over [`MAX_WORDS`](crate::MAX_WORDS) words that carry meaning.
    pub is_question_cut: bool,
    /// Whether an entity had over [`MAX_ALTERNATIVES`] names, or a name too many words.
    pub is_entity_cut: bool,
}

/// A table that a question is about.
pub struct Ranked {
    /// Its id.
    pub table: u32,
    /// Higher is likelier.
    pub score: f32,
    /// The places of the columns that have a word of the question, best first.
    pub columns: Vec<usize>,
    /// Where it has copies: their pattern, and the variant of each, its own first.
    pub family: Option<(String, Vec<String>)>,
}

/// No table has the variant that was asked for. These are the ones that there are.
#[derive(Debug)]
pub struct UnknownVariant(pub Vec<String>);

impl Index<'_> {
    /// The best tables for a request.
    pub fn find(&self, request: &Request<'_>) -> Result<Found, UnknownVariant> {
        let families = self.families();
        let unknown =
            || UnknownVariant(families.variants().iter().map(|it| it.0.to_string()).collect());
        let variant =
            request.variant.map(|name| variants::named(&families, name).ok_or_else(unknown));
        let variant: Option<Variant> = variant.transpose()?;
        let texts = request.entities.iter().map(String::as_str).chain([request.question]);
        let mut chooser = Chooser::new(&families, variant.unwrap_or_default(), texts);

        let question = Question::read(request.question);
        let mut entities: Vec<Entity> = request.entities.iter().map(|text| entity(text)).collect();
        let is_long =
            |names: &Entity| names.len() > MAX_ALTERNATIVES || names.iter().any(|it| it.is_cut);
        let is_entity_cut = entities.iter().any(is_long);
        entities.iter_mut().for_each(|names| names.truncate(MAX_ALTERNATIVES));
        let ranking =
            ranking::rank(&question, &entities, request.limit + RUNNERS_UP, &families, self.store);
        let (mut best, mut runners_up) = (Vec::new(), Vec::new());
        for (leader, score) in ranking.tables {
            match chooser.pick(leader as u32) {
                Some(member) if best.len() < request.limit => best.push((member, score)),
                Some(member) => runners_up.push(member),
                None => runners_up.extend(request.variant.is_none().then_some(leader as u32)),
            }
        }
        runners_up.truncate(RUNNERS_UP);

        let columns = self.store.read_each(best.iter().map(|it| it.0), Key::Columns);
        let ranked = |(table, score): (u32, f32)| Ranked {
            table,
            score,
            columns: matching_columns(&columns[&table], &ranking.terms),
            family: families.of(table).map(|family| {
                let members =
                    [&table].into_iter().chain(family.members.iter().filter(|it| **it != table));
                let variants = members.filter_map(|member| families.variant(*member));
                (family.pattern.clone(), variants.map(Variant::to_string).collect())
            }),
        };
        let mut members = |tables: &[u32]| {
            let mut seen = BTreeSet::new();
            tables.iter().filter_map(|it| chooser.pick(*it)).filter(|it| seen.insert(*it)).collect()
        };
        // A term is of every variant, and a saved query of the one that it names.
        let (mut hints, mut entities) = (ranking.hints, ranking.entities);
        for term in hints.iter_mut().filter(|hint| hint.kind == HintKind::Term) {
            term.tables = members(&term.tables);
        }
        entities.iter_mut().for_each(|entity| entity.tables = members(&entity.tables));
        Ok(Found {
            tables: best.into_iter().map(ranked).collect(),
            runners_up,
            entities,
            hints,
            is_question_cut: question.is_cut,
            is_entity_cut,
        })
    }
}

fn entity(text: &str) -> Entity {
    let names = text.split('|').map(Question::name).filter(|name| !name.weights.is_empty());
    names.take(MAX_ALTERNATIVES + 1).collect()
}

#[cfg(test)]
mod tests;
