//! Patterns of names, with `*` for any run and `?` for any letter.

use ivd_catalog::names::{Pattern, fold_case};
use std::collections::HashMap;

pub const WILDCARDS: [char; 2] = ['*', '?'];

pub fn is_pattern(name: &str) -> bool {
    name.contains(WILDCARDS)
}

/// Sorts a wide pattern before a narrow one, and both before a plain name.
pub fn narrowness(name: &str) -> usize {
    if is_pattern(name) { name.chars().filter(|it| *it != '*').count() } else { usize::MAX }
}

/// Finds the names that fit a pattern without trying each, so that thousands of patterns over
/// thousands of names stay quick.
pub struct NameSearch {
    names: Vec<String>,
    /// The names that hold each run of three bytes.
    trigrams: HashMap<[u8; 3], Vec<usize>>,
}

impl NameSearch {
    pub fn new(names: Vec<String>) -> Self {
        let mut trigrams: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, name) in names.iter().enumerate() {
            for trigram in anchored(name).as_bytes().array_windows() {
                let holders = trigrams.entry(*trigram).or_default();
                if holders.last() != Some(&at) {
                    holders.push(at);
                }
            }
        }
        Self { names, trigrams }
    }

    /// The positions of the names that fit, in order.
    pub fn find(&self, pattern: &str) -> Vec<usize> {
        let anchored = anchored(pattern);
        let trigrams = anchored.split(WILDCARDS).flat_map(|it| it.as_bytes().array_windows());
        let mut holders: Vec<&[usize]> =
            trigrams.map(|it| self.trigrams.get(it).map_or(&[][..], Vec::as_slice)).collect();
        holders.sort_by_key(|names| names.len());
        let mut found =
            holders.first().map_or_else(|| (0..self.names.len()).collect(), |it| it.to_vec());
        let pattern = Pattern::new(pattern);
        found.retain(|at| {
            holders.iter().all(|names| names.binary_search(at).is_ok())
                && pattern.matches(&self.names[*at])
        });
        found
    }
}

/// Marks both ends, so that they count as letters.
fn anchored(name: &str) -> String {
    format!("\0{}\0", fold_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_what_trying_each_name_would() {
        let names = ["LG_001_CLCARD", "LG_002_CLCARD", "LG_001_CLCARDS", "ŞUBE", "a", "lg_"];
        let search = NameSearch::new(names.map(String::from).into());
        for pattern in ["LG_*_CLCARD", "*card*", "lg_??1_*", "*", "?", "ş*", "lg_*", "*x*", "a*"] {
            let fits = |at: &usize| Pattern::new(pattern).matches(names[*at]);
            assert_eq!(search.find(pattern), Vec::from_iter((0..names.len()).filter(fits)));
        }
    }
}
