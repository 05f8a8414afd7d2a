//! Splits words that were written as one: `CUSTADDR`, `STKHRK`, `siparisdetaylari`.

use super::lexicon::Lexicon;
use super::likeness::skeleton;
use super::{is_among, turkish};
use std::collections::HashMap;

/// What a piece costs. The cheapest way to split wins.
const WORD: u32 = 10;
const SHORT_WORD: u32 = 13;
const ABBREVIATION: u32 = 17;
/// Two letters before the rest, as many ERPs mark a module.
const MODULE: u32 = 20;
const UNKNOWN: u32 = 24;

const TABLE_PREFIX: &str = "tbl";
const ENGLISH_ENDINGS: &str = "able al ance d ed ence er ers es est ing ings ion ions ity ive ly ment ments or ors r red s ship ted";

/// The pieces that a glued word may be made of.
pub struct Pieces(HashMap<String, u32>);

impl Pieces {
    /// From the lexicon, and from the words that the catalog has on their own.
    pub fn new<'a>(lexicon: &Lexicon, own: impl Iterator<Item = &'a str>) -> Self {
        let mut costs = HashMap::new();
        for (word, _) in lexicon.iter().filter(|(_, entry)| !entry.is_only_foreign()) {
            let bones = String::from_utf8_lossy(&skeleton(word)).into_owned();
            let clipped = (4..word.len()).map(|end| &word[..end]);
            for short in clipped.chain((3..=bones.len()).map(|end| &bones[..end])) {
                costs.insert(short.to_owned(), ABBREVIATION);
            }
        }
        let cost = |word: &str| if word.len() > 3 { WORD } else { SHORT_WORD };
        costs.extend(
            own.filter(|word| word.len() > 2).map(|word| (word.to_owned(), cost(word) + 2)),
        );
        costs.extend(
            lexicon.keys().filter(|word| word.len() > 2).map(|word| (word.clone(), cost(word))),
        );
        let initials =
            lexicon.keys().filter(|word| word.len() == 2 && !word.contains(turkish::is_vowel));
        costs.extend(initials.map(|word| (word.clone(), ABBREVIATION)));
        costs.extend(["id", "no"].map(|word| (word.to_owned(), SHORT_WORD)));
        Self(costs)
    }

    /// The pieces of a word, or none where it does not look glued.
    pub fn split<'a>(&self, word: &'a str) -> Vec<&'a str> {
        if word.len() < 5 || !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
            return Vec::new();
        }
        if turkish::roots(word).iter().any(|root| self.0.get(root) == Some(&WORD)) {
            return Vec::new();
        }
        if let Some(rest) = word.strip_prefix(TABLE_PREFIX) {
            return vec![TABLE_PREFIX, rest];
        }
        // For each start of the word: the least cost, and where its last piece begins.
        let mut best: Vec<Option<(u32, usize)>> = vec![None; word.len() + 1];
        best[0] = Some((0, 0));
        for end in 1..=word.len() {
            let ways = (0..end).filter(|start| end - start < word.len());
            best[end] = ways
                .filter_map(|start| Some((best[start]?.0 + self.cost(word, start, end)?, start)))
                .min();
        }
        // Short pieces can be found in anything, so they must pay their way in letters.
        if best[word.len()].is_none_or(|(cost, _)| cost > 14 + 7 * word.len() as u32 / 2) {
            return Vec::new();
        }
        let (mut pieces, mut end) = (Vec::new(), word.len());
        while let Some((_, start)) = best[end].filter(|_| end > 0) {
            pieces.insert(0, &word[start..end]);
            end = start;
        }
        if self.is_chance(&pieces) { Vec::new() } else { pieces }
    }

    /// Whether a piece is there as `acc` is in `accuracy`, or `work` in `working`.
    fn is_chance(&self, pieces: &[&str]) -> bool {
        let Some(unknown) = (0..pieces.len()).find(|at| self.known(pieces[*at]).is_none()) else {
            return false;
        };
        let is_firm = |piece: &&str| {
            piece == &"id" || self.known(piece).is_some_and(|cost| cost < SHORT_WORD)
        };
        let is_word_like = pieces[unknown].contains(turkish::is_vowel);
        (unknown > 0 && is_among(ENGLISH_ENDINGS, pieces[unknown]))
            || (is_word_like && !pieces.iter().any(is_firm))
    }

    fn cost(&self, word: &str, start: usize, end: usize) -> Option<u32> {
        let (piece, is_last) = (&word[start..end], end == word.len());
        let known = if is_last { self.known(piece) } else { self.0.get(piece).copied() };
        let unknown = if start == 0 && end == 2 { MODULE } else { UNKNOWN + piece.len() as u32 };
        known.or((start == 0 || is_last).then_some(unknown))
    }

    /// The cost of a piece that is known, with or without an ending.
    fn known(&self, piece: &str) -> Option<u32> {
        self.0.get(piece).copied().or_else(|| {
            let roots = turkish::roots(piece);
            let roots = roots.iter().map(String::as_str).chain(piece.strip_suffix('s'));
            roots
                .filter_map(|root| self.0.get(root))
                .any(|cost| *cost < SHORT_WORD)
                .then_some(SHORT_WORD)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::lexicon;
    use super::*;

    #[test]
    fn words_and_abbreviations_come_apart() {
        let pieces = Pieces::new(&lexicon::read(), ["gizmo"].into_iter());
        assert_eq!(pieces.split("custaddr"), ["cust", "addr"]);
        assert_eq!(pieces.split("stkhrk"), ["stk", "hrk"]);
        assert_eq!(pieces.split("gizmoid"), ["gizmo", "id"]);
        assert_eq!(pieces.split("siparisdetaylari"), ["siparis", "detaylari"]);
        assert!(pieces.split("zyzzyva").is_empty());
    }
}
