//! How surely one word stands for another: from 0, not at all, to 1.

use super::singular;
use super::turkish::{self, is_vowel};
use rust_stemmers::{Algorithm, Stemmer};

/// From here up, two words are forms of one.
pub const SAME_STEM: f32 = 0.8;
const SAME_ROOT: f32 = 0.95;
const DERIVED: f32 = 0.5;
const CLIPPED: f32 = 0.6;
const SKELETON: f32 = 0.7;
const CONTRACTED: f32 = 0.45;
const TYPO: f32 = 0.7;

/// A word that is looked for.
pub struct Wanted {
    pub text: String,
    single: String,
    stem: String,
    /// Empty unless the word may be Turkish.
    roots: Vec<String>,
    may_be_turkish: bool,
    /// Its first letter, and the consonants after that, none twice in a row.
    skeleton: Vec<u8>,
}

/// A word that is compared with it.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub text: &'a str,
    pub stem: &'a str,
    /// Whether only names have it, and so it may be short for something.
    pub is_cryptic: bool,
}

/// The English stem.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// A word as an abbreviation would keep it: `hrkt` for `hareket`.
pub fn skeleton(word: &str) -> Vec<u8> {
    let kept =
        word.bytes().enumerate().filter(|(at, letter)| *at == 0 || !is_vowel(*letter as char));
    let mut skeleton: Vec<u8> = kept.map(|(_, letter)| letter).collect();
    skeleton.dedup();
    skeleton
}

impl Wanted {
    pub fn new(text: &str, may_be_turkish: bool) -> Self {
        Self {
            text: text.to_owned(),
            single: singular(text),
            stem: stem(text),
            roots: if may_be_turkish { turkish::roots(text) } else { Vec::new() },
            may_be_turkish,
            skeleton: skeleton(text),
        }
    }

    /// A word as a dictionary has it, from which no Turkish ending comes off.
    pub fn headword(text: &str, is_turkish: bool) -> Self {
        Self { may_be_turkish: is_turkish, ..Self::new(text, false) }
    }

    /// As another form of the word, or else as an abbreviation or a relative of it.
    pub fn likeness(&self, known: Known<'_>) -> f32 {
        let shared = self.text.bytes().zip(known.text.bytes()).take_while(|(a, b)| a == b).count();
        match self.as_form(known, shared) {
            0.0 if known.text.starts_with(char::is_numeric) => 0.0,
            0.0 if known.is_cryptic => {
                self.as_abbreviation(known.text, shared).max(self.as_relative(known, shared))
            }
            0.0 => self.as_relative(known, shared),
            likeness => likeness,
        }
    }

    fn as_form(&self, known: Known<'_>, shared: usize) -> f32 {
        if self.text == known.text {
            return 1.0;
        }
        if shared < 2 {
            return 0.0;
        }
        if shared + 2 >= self.single.len() && singular(known.text) == self.single {
            return 1.0;
        }
        if self.roots.iter().any(|root| root == known.text) {
            // A short root is more often there by chance.
            return if known.text.len() > 3 { SAME_ROOT } else { SAME_STEM };
        }
        if self.stem == known.stem {
            return SAME_STEM;
        }
        let is_ours = |root: &String| {
            (root.len() > 2 && *root == self.text) || (root.len() > 3 && self.roots.contains(root))
        };
        let shares_root =
            self.may_be_turkish && shared > 2 && turkish::roots(known.text).iter().any(is_ours);
        if shares_root { SAME_STEM } else { 0.0 }
    }

    /// `directed` and `director`.
    fn as_relative(&self, known: Known<'_>, shared: usize) -> f32 {
        let longer = self.stem.len().max(known.stem.len());
        let is_whole = shared >= self.stem.len().min(known.stem.len());
        if (shared >= 4 && is_whole && longer <= shared + 3)
            || (shared >= 6 && longer <= shared + 4)
        {
            DERIVED
        } else {
            0.0
        }
    }

    /// `cust`, `cstmr` or `custmr`.
    fn as_abbreviation(&self, short: &str, shared: usize) -> f32 {
        if shared == 0 || short.len() < 3 || short.len() >= self.text.len() {
            return 0.0;
        }
        // Three letters fit many words.
        let sureness = if short.len() == 3 { 0.75 } else { 1.0 };
        if shared == short.len() {
            return CLIPPED * sureness;
        }
        let mut letters = self.text.bytes();
        let short = short.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(short);
        if !short.bytes().all(|letter| letters.any(|own| own == letter)) {
            return 0.0;
        }
        let (bones, vowels) =
            (skeleton(short), short.chars().skip(1).filter(|it| is_vowel(*it)).count());
        match (self.skeleton.starts_with(&bones), vowels) {
            (true, 0) => SKELETON * sureness,
            (true, _) if bones.len() >= 4 => CONTRACTED,
            (false, 0) => CONTRACTED * sureness,
            _ => 0.0,
        }
    }

    /// As what a slip of the keys made of `known`.
    pub fn as_typo(&self, known: Known<'_>) -> f32 {
        let forms = [&self.text, &self.single].into_iter().chain(&self.roots);
        let is_near = |form: &String| {
            let allowed = match form.len().max(known.text.len()) {
                0..5 => return false,
                5..9 => 1,
                _ => 2,
            };
            form.len().abs_diff(known.text.len()) <= allowed
                // An edit changes at most two letters of the set, which spares most words the measure.
                && (letters(form) ^ letters(known.text)).count_ones() as usize <= 2 * allowed
                && strsim::osa_distance(form, known.text) <= allowed
        };
        let is_word = !known.text.starts_with(char::is_numeric);
        if is_word && forms.into_iter().any(is_near) { TYPO } else { 0.0 }
    }
}

fn letters(word: &str) -> u32 {
    word.bytes().fold(0, |set, letter| set | 1 << (letter % 32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likeness(wanted: &str, text: &str) -> f32 {
        Wanted::new(wanted, true).likeness(Known { text, stem: &stem(text), is_cryptic: true })
    }

    #[test]
    fn a_form_is_nearer_than_an_abbreviation() {
        assert!(likeness("hareketleri", "hareket") > likeness("hareketleri", "hrk"));
        assert!(likeness("hareketleri", "hrk") > likeness("hareketleri", "hsp"));
        assert!(likeness("fiyatlar", "fiyati") >= SAME_STEM);
    }

    #[test]
    fn a_number_is_short_for_no_other() {
        assert_eq!(likeness("10025", "100"), 0.0);
    }
}
