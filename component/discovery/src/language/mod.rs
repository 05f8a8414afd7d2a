//! Words, in English and in Turkish: how text splits into them, and how alike two of them are.

pub mod glued;
pub mod lexicon;
pub mod likeness;
pub mod question;
mod turkish;

use ivd_catalog::names::fold_accents;

/// Longer runs are hashes or noise, and would only cost time.
const MAX_WORD_BYTES: usize = 40;

/// The words of a name or a sentence, without case and accents: `VATRate_2` is `vat`, `rate`, `2`.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    // A combining accent belongs to the letter before it.
    let in_word =
        |letter: char| letter.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&letter);
    for run in text.split(|letter| !in_word(letter)) {
        let (mut start, mut before) = (0, None);
        for (at, letter) in run.char_indices() {
            if before
                .is_some_and(|before| starts_word(before, letter, &run[at + letter.len_utf8()..]))
            {
                words.push(fold_accents(&run[start..at]));
                start = at;
            }
            before = Some(letter);
        }
        words.push(fold_accents(&run[start..]));
    }
    words.retain(|word| (1..=MAX_WORD_BYTES).contains(&word.len()));
    words
}

fn starts_word(before: char, letter: char, rest: &str) -> bool {
    // `IDs` is one word.
    let ends_acronym = before.is_uppercase() && rest.starts_with(char::is_lowercase) && rest != "s";
    before.is_numeric() != letter.is_numeric()
        || (letter.is_uppercase() && (before.is_lowercase() || ends_acronym))
}

/// Whether a list of words with spaces between them has this one.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// An English or Turkish word without its plural ending, for comparing with another such.
pub fn singular(word: &str) -> String {
    let endings = [
        ("people", "person"),
        ("ies", "y"),
        ("sses", "ss"),
        ("uses", "us"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
    ];
    let plain = [("ss", "ss"), ("us", "us"), ("s", ""), ("lar", ""), ("ler", "")];
    let without = |(ending, instead): (&str, &str)| {
        let single = format!("{}{instead}", word.strip_suffix(ending)?);
        (single.len() >= 3).then_some(single)
    };
    let mut single =
        endings.into_iter().chain(plain).find_map(without).unwrap_or_else(|| word.to_owned());
    // So that `warehouse` meets what is left of `warehouses`.
    if single.len() > 4 && single.ends_with("use") {
        single.pop();
    }
    single
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_marks_humps_and_digits() {
        assert_eq!(words("VATRate_2x orderIDs"), ["vat", "rate", "2", "x", "order", "ids"]);
        assert_eq!(words("MÜŞTERİ$Adı"), ["musteri", "adi"]);
    }

    #[test]
    fn a_plural_meets_its_singular() {
        for (one, many) in [
            ("city", "cities"),
            ("address", "addresses"),
            ("warehouse", "warehouses"),
            ("urun", "urunler"),
        ] {
            assert_eq!(singular(one), singular(many));
        }
    }
}
