//! Turkish noun endings, on words without their accents.
//!
//! Snowball's Turkish stemmer goes by vowel harmony, which a name such as `MUSTERI_ADI` no longer
//! shows. So this gives every root that a word could have, and the catalog's words choose.

/// In the order in which they follow a root. `I` is `i` or `u`, `A` is `a` or `e`, `D` is `d` or `t`.
const SLOTS: [&[&str]; 5] = [
    &["lAr", "lI", "sIz"],
    &["I", "sI", "Im", "ImIz", "mIz", "InIz", "nIz"],
    &["I", "yI", "nI", "A", "yA", "nA", "DA", "ndA", "DAn", "ndAn", "In", "nIn", "lA", "ylA"],
    &["ki", "kilAr"],
    &["DIr"],
];

/// What the word could be without its endings, longest first.
pub fn roots(word: &str) -> Vec<String> {
    let mut roots = Vec::new();
    if !word.is_ascii() {
        return roots;
    }
    for at in (2..word.len()).rev() {
        let (root, ending) = word.split_at(at);
        // Nearly any word would have a root of two letters otherwise.
        if (at == 2 && ending.len() < 2) || !is_ending(root, ending, &SLOTS) {
            continue;
        }
        roots.push(root.to_owned());
        if ending.starts_with(is_vowel) {
            roots.extend(before_a_vowel(root));
        }
    }
    roots
}

pub fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u')
}

fn is_ending(before: &str, ending: &str, slots: &[&[&str]]) -> bool {
    let Some((slot, later)) = slots.split_first() else { return ending.is_empty() };
    let fits = |form: &&str| {
        let Some((head, rest)) = ending.split_at_checked(form.len()) else { return false };
        // A buffer letter stands only after a vowel, and a vowel never does.
        let after_vowel = before.ends_with(is_vowel);
        let joins = match form.as_bytes() {
            [b'I' | b'A', ..] => !after_vowel,
            [b'y' | b'n' | b'm', ..] | [b's', b'I'] => after_vowel,
            _ => true,
        };
        joins && form.bytes().zip(head.bytes()).all(is_form_of) && is_ending(head, rest, later)
    };
    ending.is_empty() || slot.iter().any(fits) || is_ending(before, ending, later)
}

fn is_form_of((form, letter): (u8, u8)) -> bool {
    form == letter
        || matches!((form, letter), (b'I', b'i' | b'u') | (b'A', b'a' | b'e') | (b'D', b'd' | b't'))
}

/// A vowel after a root softens its last letter (`hesabi`), or drops its last vowel (`sehri`).
fn before_a_vowel(root: &str) -> Option<String> {
    let (head, last) = root.split_at(root.len() - 1);
    match last {
        "b" => Some(format!("{head}p")),
        "d" => Some(format!("{head}t")),
        "g" => Some(format!("{head}k")),
        "r" | "m" | "n" | "l" if !head.ends_with(is_vowel) => Some(format!("{head}i{last}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_come_off_without_accents() {
        for (word, root) in [
            ("musterilerimizin", "musteri"),
            ("faturasindaki", "fatura"),
            ("depoya", "depo"),
            ("hesabi", "hesap"),
            ("stogu", "stok"),
            ("sehrinde", "sehir"),
        ] {
            assert!(roots(word).contains(&root.to_owned()), "{word}: {:?}", roots(word));
        }
    }

    #[test]
    fn the_start_of_another_word_is_no_root() {
        assert!(!roots("kartal").contains(&"kart".to_owned()));
    }
}
