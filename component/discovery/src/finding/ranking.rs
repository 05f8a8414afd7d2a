//! Ranks tables for a question.
//!
//! Each word of the question gives each table a score, by where the table has the word and how
//! rare that is. A table that lacks a word borrows a part of its neighbours' score for it. So
//! tables that answer the question together rise together, and the table that links them with them.
//! Last, the best tables pull up those that they borrowed from, so that no word goes unanswered.

use super::flow::Flow;
use super::vocabulary::{self, first_letter};
use crate::bytes::Reader;
use crate::joining::Graph;
use crate::key::{Key, Store};
use crate::language::question::Question;
use std::collections::BTreeMap;

/// How many references away a table may borrow from.
const STEPS: usize = 2;
/// How much of a score is for the table's own words alone.
const OWN: f32 = 0.3;
/// How much a word's rarity goes by the one term that matched, against all that it stands for.
const TERM_RARITY: f32 = 0.3;
const RARITY_POWER: f32 = 0.75;
/// How many of the best tables pull, and how much of the way up to themselves.
const PULLERS: usize = 8;
const PULL: f32 = 0.85;
/// A word that is this share of a table's score pulls half as much.
const HALF_PULL: f32 = 0.05;

/// A table that a question is about.
pub struct Ranked {
    /// Its id.
    pub table: u32,
    /// Higher is likelier.
    pub score: f32,
    /// The places of the columns that have a word of the question, best first.
    pub columns: Vec<usize>,
}

/// For each word of a question, the terms that it stands for.
type Meanings = Vec<Vec<(u32, f32)>>;

/// Each table's score for one word: its own, and then after each step of borrowing.
type Reach = Vec<Vec<f32>>;

pub fn rank(question: &Question, graph: &Graph, limit: usize, store: &dyn Store) -> Vec<Ranked> {
    let meanings = meanings(question, store);
    let postings = store.read_each(meanings.iter().flatten().map(|(term, _)| *term), Key::Tables);
    let flow = Flow::new(graph);
    let (mut reaches, mut term_scores) = (Vec::new(), BTreeMap::<u32, f32>::new());
    for (terms, weight) in meanings.iter().zip(&question.weights).filter(|it| !it.0.is_empty()) {
        let mut own = vec![0.0_f32; graph.ids()];
        for (term, worth) in worths(terms, &postings, graph.ids()) {
            let best = term_scores.entry(term).or_default();
            *best = best.max(weight * worth);
            for (table, place) in tables(&postings[&term]) {
                own[table] = own[table].max(weight * worth * place);
            }
        }
        let mut reach = vec![own];
        for step in 0..STEPS {
            reach.push(flow.step(&reach[step]));
        }
        reaches.push(reach);
    }
    let total = |table: usize| {
        reaches.iter().map(|it| OWN * it[0][table] + (1.0 - OWN) * it[STEPS][table]).sum()
    };
    let scores = pulled(&(0..graph.ids()).map(total).collect::<Vec<_>>(), &reaches, &flow);

    let best = best(&scores, limit).into_iter().map(|table| table as u32);
    let columns = store.read_each(best.clone(), Key::Columns);
    let ranked = best.map(|table| Ranked {
        table,
        score: scores[table as usize],
        columns: matching_columns(&columns[&table], &term_scores),
    });
    ranked.collect()
}

fn pulled(scores: &[f32], reaches: &[Reach], flow: &Flow) -> Vec<f32> {
    let mut pulled = scores.to_vec();
    for puller in best(scores, PULLERS) {
        for reach in reaches {
            let share = reach[STEPS][puller] / scores[puller];
            let pull = PULL * share / (share + HALF_PULL);
            let mut table = puller;
            for step in (0..STEPS).rev() {
                table = flow.lender(&reach[step], table);
                let raised = scores[table] + pull * (scores[puller] - scores[table]);
                pulled[table] = pulled[table].max(raised);
            }
        }
    }
    pulled
}

/// The tables with the highest scores, highest first.
fn best(scores: &[f32], limit: usize) -> Vec<usize> {
    let mut best: Vec<usize> = (0..scores.len()).filter(|table| scores[*table] > 0.0).collect();
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    if limit < best.len() {
        best.select_nth_unstable_by(limit, order);
        best.truncate(limit);
    }
    best.sort_unstable_by(order);
    best
}

fn meanings(question: &Question, store: &dyn Store) -> Meanings {
    let letters = question.clues.iter().map(|clue| first_letter(&clue.word.text));
    let mut meanings = vec![Vec::new(); question.weights.len()];
    for (letter, blob) in store.read_each(letters, Key::Words) {
        let words = vocabulary::read(&blob);
        for clue in question.clues.iter().filter(|clue| first_letter(&clue.word.text) == letter) {
            let terms = vocabulary::look_up(clue, &words).best();
            meanings[clue.places.clone()].iter_mut().for_each(|known| known.extend(&terms));
        }
    }
    meanings
}

/// The tables that have a term, each with the weight of the term's place in it.
fn tables(posting: &[u8]) -> impl Iterator<Item = (usize, f32)> {
    Reader(posting).pairs().scan(0, |table, (gap, weight)| {
        *table += gap as usize;
        Some((*table, weight))
    })
}

/// What each of a word's terms is worth: more where it is surely meant, and where it is rare.
fn worths(terms: &[(u32, f32)], postings: &BTreeMap<u32, Vec<u8>>, ids: usize) -> Vec<(u32, f32)> {
    let rarity = |count: f32| (1.0 + ids as f32 / (count + 0.5)).ln().powf(RARITY_POWER);
    let counts: Vec<f32> =
        terms.iter().map(|(term, _)| tables(&postings[term]).count() as f32).collect();
    let surest = terms.iter().map(|(_, likeness)| *likeness).fold(0.0, f32::max);
    let count =
        terms.iter().zip(&counts).map(|((_, likeness), count)| count * (likeness / surest).powi(4));
    let of_word = rarity(count.sum::<f32>().min(ids as f32));
    let worth = |(&(term, likeness), count): (&(u32, f32), f32)| {
        (term, likeness * (TERM_RARITY * rarity(count) + (1.0 - TERM_RARITY) * of_word))
    };
    terms.iter().zip(counts).map(worth).collect()
}

fn matching_columns(blob: &[u8], term_scores: &BTreeMap<u32, f32>) -> Vec<usize> {
    let (mut reader, mut found) = (Reader(blob), Vec::new());
    while let Some((column, count)) = reader.number().zip(reader.number()) {
        let terms = (0..count).filter_map(|_| term_scores.get(&reader.number()?));
        found.push((column as usize, terms.sum::<f32>()));
    }
    found.retain(|(_, score)| *score > 0.0);
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(column, _)| column).collect()
}
