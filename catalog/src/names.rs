//! How names and text compare.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use wildmatch::WildMatch;

/// A name without its case. `i`, `I`, `İ` and `ı` are one letter, as people type them for one
/// another wherever a Turkish keyboard meets an ASCII schema.
pub fn fold_case(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { folded_letters(name).collect() }
}

fn folded_letters(name: &str) -> impl Iterator<Item = char> {
    let letter = |letter| match letter {
        'İ' | 'ı' => 'i',
        'ς' => 'σ',
        other => other,
    };
    name.nfc().map(letter).flat_map(char::to_lowercase)
}

/// Text without its case and accents: `MÜŞTERİ` becomes `musteri`.
pub fn fold_accents(text: &str) -> String {
    let folded = fold_case(text);
    if folded.is_ascii() {
        return folded;
    }
    folded.nfd().filter(|letter| !is_combining_mark(*letter)).collect()
}

/// Whether two names differ in case at most. It takes no longer than the shorter one is long, so
/// a caller's huge text may be compared with every name of a catalog.
pub fn same(a: &str, b: &str) -> bool {
    // No letter takes this many times the bytes of another that folds alike.
    const MAX_RATIO: usize = 8;
    a.eq_ignore_ascii_case(b)
        || (a.len().max(b.len()) <= MAX_RATIO * a.len().min(b.len())
            && !(a.is_ascii() && b.is_ascii())
            && folded_letters(a).eq(folded_letters(b)))
}

/// The positions of the names that `wanted` means: the exact one, or else all in another case.
pub fn matches<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Vec<usize> {
    match names.clone().position(|name| name == wanted) {
        Some(exact) => vec![exact],
        None => {
            names.enumerate().filter(|(_, name)| same(name, wanted)).map(|(at, _)| at).collect()
        }
    }
}

/// The position of the one name that `wanted` means.
pub fn position<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    only(&matches(names, wanted))
}

/// Whether SQL text holds `name` as a whole word, in any case.
pub fn mentions(sql: &str, name: &str) -> bool {
    let (sql, name) = (fold_case(sql), fold_case(name));
    sql.match_indices(&name).any(|(at, _)| {
        !sql[..at].ends_with(in_word) && !sql[at + name.len()..].starts_with(in_word)
    })
}

pub(crate) fn in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

pub(crate) fn only<T: Copy>(items: &[T]) -> Option<T> {
    match items {
        [one] => Some(*one),
        _ => None,
    }
}

/// A pattern of names, with `*` for any run and `?` for any letter, blind to case.
#[derive(Clone, Debug)]
pub struct Pattern(WildMatch);

impl Pattern {
    /// Any text is a valid pattern.
    pub fn new(pattern: &str) -> Self {
        Self(WildMatch::new(&fold_case(pattern)))
    }

    /// Whether the whole name fits.
    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(&fold_case(name))
    }
}

/// Measures how far names are from one that matched nothing.
pub struct Likeness {
    wanted: String,
    letters: u64,
    max_edits: usize,
}

impl Likeness {
    /// No engine has longer names, and edit distance is quadratic.
    const MAX_BYTES: usize = 256;

    /// Prepares to compare many names with `wanted`.
    pub fn to(wanted: &str) -> Self {
        let wanted = fold_accents(&wanted[..wanted.floor_char_boundary(Self::MAX_BYTES)]);
        let max_edits = (wanted.chars().count() / 3).clamp(1, 3);
        Self { letters: letters(&wanted), wanted, max_edits }
    }

    /// Smaller is nearer: a slip of the keys, then a name that holds the other. None is far.
    pub fn distance(&self, name: &str) -> Option<usize> {
        let name = fold_accents(name);
        let length_gap = name.len().abs_diff(self.wanted.len());
        // An edit changes at most two letters of the set, which spares most names the real measure.
        let letter_gap = (letters(&name) ^ self.letters).count_ones() as usize;
        if length_gap <= self.max_edits && letter_gap <= 2 * self.max_edits {
            let edits = strsim::osa_distance(&name, &self.wanted);
            if edits <= self.max_edits {
                return Some(edits);
            }
        }
        let holds = |whole: &str, part: &str| part.len() >= 3 && whole.contains(part);
        (holds(&name, &self.wanted) || holds(&self.wanted, &name))
            .then_some(self.max_edits + 1 + length_gap)
    }

    /// The positions of the nearest names, nearest first.
    pub fn nearest<'a>(&self, names: impl Iterator<Item = &'a str>, limit: usize) -> Vec<usize> {
        let measured = names.enumerate().filter_map(|(at, name)| Some((self.distance(name)?, at)));
        let mut near: Vec<_> = measured.collect();
        near.sort_unstable();
        near.into_iter().take(limit).map(|(_, at)| at).collect()
    }
}

fn letters(text: &str) -> u64 {
    text.chars().fold(0, |set, letter| set | 1 << (letter as u32 % 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_four_turkish_is_are_one_letter() {
        for spelling in ["BİRİM", "BIRIM", "bırım", "birim", "BI\u{307}RI\u{307}M"] {
            assert_eq!(fold_case(spelling), "birim");
        }
    }

    #[test]
    fn names_keep_their_accents_and_search_text_loses_them() {
        assert!(!same("ŞUBE", "sube"));
        assert_eq!(fold_accents("MÜŞTERİ Çağrısı"), "musteri cagrisi");
    }

    #[test]
    fn names_that_fold_alike_are_the_same_however_many_bytes_they_take() {
        for letter in '\0'..='\u{FFFF}' {
            let (whole, parts) = (letter.to_string(), letter.nfd().collect::<String>());
            assert!(same(&whole, &parts), "{letter:?}");
            let folded = fold_case(&whole);
            assert_eq!(same(&parts, &folded), fold_case(&folded) == folded, "{letter:?}");
        }
    }

    #[test]
    fn an_exact_name_hides_its_other_cases() {
        let names = ["Depo", "DEPO", "Raf"];
        assert_eq!(matches(names.into_iter(), "DEPO"), [1]);
        assert_eq!(matches(names.into_iter(), "depo"), [0, 1]);
        assert_eq!(position(names.into_iter(), "depo"), None);
    }

    #[test]
    fn a_slip_of_the_keys_is_nearer_than_a_longer_name() {
        let names = ["FATRUA_SATIR", "STOK", "FATURA"];
        assert_eq!(Likeness::to("fatrua").nearest(names.into_iter(), 5), [2, 0]);
    }
}
