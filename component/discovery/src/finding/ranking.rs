//! Ranks tables for a question, and for the kinds of record that its asker expects.

use super::matching::{Matched, Matcher};
use super::network::Network;
use super::votes::{Need, Shares, Tally, best};
use super::{fits, hints, relevance};
use crate::key::{Key, Store};
use crate::language::question::Question;
use crate::source::Hint;
use ivd_catalog::families::Families;
use std::collections::BTreeMap;

/// The votes of a word of the question, where an entity has 1. Entities say better what most of
/// the words do, so beside them a word has few.
const WORD_VOTES: f32 = 0.7;
const WORD_VOTES_BESIDE_ENTITIES: f32 = 0.2;
/// The votes of the most relevant table. One that is half as relevant has an eighth of them.
const RELEVANCE_VOTES: f32 = 0.7;
/// What a word adds to relevance in a title that is spelled out, where a column's name adds 0.4.
const IN_TITLE: f32 = 0.7;
/// An entity's other tables are given where they have this share of its first one's votes.
const RIVAL: f32 = 0.4;
const MAX_RIVALS: usize = 3;
/// A table that fits an entity less than this is only a guess at it.
const SURE_FIT: f32 = 0.45;

/// A kind of record, by each name that it may have.
pub type Entity = Vec<Question>;

/// What an entity stands for.
pub struct Candidates {
    /// The likeliest, and then its close rivals.
    pub tables: Vec<u32>,
    /// Whether nothing that the first is called comes near the entity's names.
    pub is_guess: bool,
}

/// A family is its leader here.
pub struct Ranking {
    /// Each with its score, best first.
    pub tables: Shares,
    pub entities: Vec<Candidates>,
    pub hints: Vec<Hint>,
    /// What each term of the question is worth.
    pub terms: BTreeMap<u32, f32>,
}

pub fn rank(
    question: &Question,
    entities: &[Entity],
    limit: usize,
    families: &Families,
    store: &dyn Store,
) -> Ranking {
    let network = Network::read(&store.read(Key::Network));
    let matcher = Matcher::new(entities.iter().flatten().chain([question]), &network, store);
    let find_all = |entity: &Entity| entity.iter().map(|name| matcher.find(name)).collect();
    let names: Vec<Vec<Matched>> = entities.iter().map(find_all).collect();
    let asked = matcher.find(question);

    let (mut needs, mut scores) = (Vec::new(), Vec::new());
    for fits in fits::of_entities(&names, &matcher) {
        scores.push(fits.iter().map(|fit| fit * fit).collect());
        needs.push(Need { votes: 1.0, fits });
    }
    let word_votes = if entities.is_empty() { WORD_VOTES } else { WORD_VOTES_BESIDE_ENTITIES };
    for (place, (word, weight)) in asked.words.iter().zip(&question.weights).enumerate() {
        let Some(surest) = word.iter().max_by(|a, b| a.likeness.total_cmp(&b.likeness)) else {
            continue;
        };
        let fits = fits::of_word(&asked, place, matcher.ids);
        let mentions = matcher.mentions(word, |sense| sense.likeness * sense.rarity);
        let score =
            |(mention, fit): (&f32, &f32)| weight * mention.max(IN_TITLE * surest.rarity * fit);
        scores.push(mentions.iter().zip(&fits).map(score).collect());
        needs.push(Need { votes: weight * word_votes, fits });
    }

    let relevance = relevance::spread(scores, &network);
    let mut tally = Tally::new(&network, &relevance);
    let namings = names.iter().flatten().chain([&asked]).flat_map(|text| &text.namings);
    let hints = hints::fitting(namings, matcher.ids, store);
    for (hint, coverage) in &hints {
        let leaders = hint.tables.iter().map(|table| (network.leader(*table, families), *coverage));
        tally.cast(BTreeMap::from_iter(leaders));
    }
    let ballots = tally.count(&needs);
    tally.cast(relevance.iter().map(|it| RELEVANCE_VOTES * it.powi(3)).enumerate());
    tally.bring_neighbours();
    // The tables that entities name come before all others.
    let entities: Vec<_> =
        needs.iter().zip(&ballots).take(entities.len()).map(candidates).collect();
    let named = entities.iter().filter(|it| !it.is_guess).filter_map(|it| it.tables.first());
    let lead = tally.votes.iter().copied().fold(0.0, f32::max);
    tally.cast(BTreeMap::from_iter(named.map(|table| (*table as usize, lead))));
    Ranking {
        tables: best(tally.votes.into_iter().enumerate(), limit),
        entities,
        hints: hints.into_iter().map(|(hint, _)| hint).collect(),
        terms: term_scores(&asked, &question.weights),
    }
}

fn candidates((need, ballot): (&Need, &Shares)) -> Candidates {
    let near = ballot.iter().take_while(|(_, share)| *share >= RIVAL * ballot[0].1);
    Candidates {
        tables: near.take(MAX_RIVALS).map(|(table, _)| *table as u32).collect(),
        is_guess: ballot.first().is_some_and(|(table, _)| need.fits[*table] < SURE_FIT),
    }
}

fn term_scores(question: &Matched, weights: &[f32]) -> BTreeMap<u32, f32> {
    let mut scores = BTreeMap::<u32, f32>::new();
    for (word, weight) in question.words.iter().zip(weights) {
        for sense in word {
            let known = scores.entry(sense.term).or_default();
            *known = known.max(weight * sense.likeness * sense.rarity);
        }
    }
    scores
}
