//! Finds the texts that hold a substring, without reading them all.

use crate::names::fold_accents;
use memchr::memmem::Finder;
use rkyv::{Archive, Serialize};
use std::collections::HashMap;

/// Each distinct text once, since most column names and descriptions repeat.
#[derive(Archive, Serialize)]
pub(crate) struct TextIndex {
    terms: Vec<Term>,
    /// Every run of three bytes, sorted, with the terms that have it.
    trigrams: Vec<(u32, Vec<u32>)>,
}

#[derive(Archive, Serialize)]
struct Term {
    folded: String,
    owners: Vec<u32>,
}

fn trigrams(text: &str) -> impl Iterator<Item = u32> {
    text.as_bytes().array_windows().map(|&[a, b, c]| u32::from_be_bytes([0, a, b, c]))
}

impl TextIndex {
    /// Indexes `(owner, text)` pairs.
    pub(crate) fn new<'a>(texts: impl Iterator<Item = (u32, &'a str)>) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        let mut known: HashMap<&str, usize> = HashMap::new();
        for (owner, text) in texts {
            let at = *known.entry(text).or_insert_with(|| {
                terms.push(Term { folded: fold_accents(text), owners: Vec::new() });
                terms.len() - 1
            });
            terms[at].owners.push(owner);
        }
        let mut postings: HashMap<u32, Vec<u32>> = HashMap::new();
        for (id, term) in (0..).zip(&terms) {
            for trigram in trigrams(&term.folded) {
                let holders = postings.entry(trigram).or_default();
                if holders.last() != Some(&id) {
                    holders.push(id);
                }
            }
        }
        let mut trigrams: Vec<_> = postings.into_iter().collect();
        trigrams.sort_unstable_by_key(|(trigram, _)| *trigram);
        Self { terms, trigrams }
    }
}

impl ArchivedTextIndex {
    /// Calls `found` with each owner of a text that holds `needle`, which is folded.
    pub(crate) fn for_each_match(&self, needle: &str, mut found: impl FnMut(u32)) {
        let finder = Finder::new(needle);
        let visit = |term: &ArchivedTerm| {
            if finder.find(term.folded.as_bytes()).is_some() {
                term.owners.iter().for_each(|owner| found(owner.to_native()));
            }
        };
        match trigrams(needle).map(|trigram| self.holders(trigram)).min_by_key(|ids| ids.len()) {
            Some(rarest) => {
                rarest.iter().map(|id| &self.terms[id.to_native() as usize]).for_each(visit);
            }
            None => self.terms.iter().for_each(visit),
        }
    }

    fn holders(&self, trigram: u32) -> &[rkyv::Archived<u32>] {
        let at = self.trigrams.binary_search_by_key(&trigram, |entry| entry.0.to_native());
        at.map_or(&[], |at| &self.trigrams[at].1)
    }
}
