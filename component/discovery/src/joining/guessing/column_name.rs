//! Takes a column's name apart: what it is about, and the mark that makes it a key's.

use crate::joining::outline::Outline;
use crate::language::{is_among, singular, words};
use std::collections::BTreeMap;

/// Marks that few but keys have. Of two that end alike, the longer comes first.
const STRONG_MARKS: &str = "uuid guid id key sk fk pk ref";
/// Marks that mere numbers have too: `line_no`, `zip_code`.
const WEAK_MARKS: &str = "number num no nr code kodu kod cod cd";
/// Those that may also lead a name: `fk_user`, `idcliente`.
const LEADING_MARKS: &str = "id fk pk ref cod";
/// An ending of so many tables' primary keys is a mark of this schema.
const MIN_KEYS_FOR_MARK: usize = 3;
/// No more of a name's last words are compared.
const MAX_WORDS: usize = 8;

/// How names say that somebody wrote a row, and the words for that somebody.
const DEEDS: &str = "added changed creat delet edited entered insert last modif updat writ";
const SHORT_DEEDS: &str = "author mod upd";
const DOERS: &str = "by byid uid user userid";
const AUTHORS: &str = "creator modifier degistiren ekleyen guncelleyen kaydeden olusturan";

#[derive(Clone, Default)]
pub struct ColumnName {
    /// Its words without the mark: `ship`, `to`, `address` for `ship_to_address_id`.
    pub stem: Vec<String>,
    pub mark: Option<Mark>,
    /// Whether it says who wrote the row.
    pub is_audit: bool,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub text: String,
    pub is_strong: bool,
    /// Whether words follow it, so that the last of them need not be what the name is about.
    pub leads: bool,
}

impl ColumnName {
    pub fn is_strongly_marked(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.is_strong)
    }

    pub fn mark_text(&self) -> &str {
        self.mark.as_ref().map_or("", |mark| &mark.text)
    }

    /// The stem as one word.
    pub fn glued(&self) -> String {
        glue(&self.stem)
    }
}

/// Words as one, in the singular. Names compare so, however they separate their words.
pub fn glue(words: &[String]) -> String {
    singular(&words.concat())
}

/// How this schema marks its keys.
pub struct Marks {
    strong: Vec<String>,
}

impl Marks {
    /// Adds to the usual marks the endings that follow a table's name in its primary key's.
    pub fn learn<'a>(tables: impl Iterator<Item = &'a Outline>) -> Self {
        let mut counts = BTreeMap::<String, usize>::new();
        for table in tables {
            let [key] = table.primary_key[..] else { continue };
            let (key, name) = (words(&table.columns[key].name).concat(), words(&table.name));
            let ending = name.last().and_then(|last| Some(key.rsplit_once(&singular(last))?.1));
            if let Some(ending) = ending.filter(|it| it.len() > 1 && !is_among("name", it)) {
                *counts.entry(ending.to_owned()).or_default() += 1;
            }
        }
        counts
            .retain(|ending, count| *count >= MIN_KEYS_FOR_MARK && !is_among(STRONG_MARKS, ending));
        let usual = STRONG_MARKS.split(' ').map(str::to_owned);
        Self { strong: counts.into_keys().chain(usual).collect() }
    }

    /// The names of a table's columns. `is_word` keeps `valid` and `identity` whole.
    pub fn read(&self, table: &Outline, is_word: &impl Fn(&str) -> bool) -> Vec<ColumnName> {
        let mut names: Vec<Vec<String>> = table.columns.iter().map(|it| words(&it.name)).collect();
        drop_table_prefix(&mut names, &table.name);
        names.into_iter().map(|words| self.parse(words, is_word)).collect()
    }

    fn parse(&self, mut words: Vec<String>, is_word: &impl Fn(&str) -> bool) -> ColumnName {
        words.retain(|word| !word.starts_with(char::is_numeric));
        words.drain(..words.len().saturating_sub(MAX_WORDS));
        let is_audit = is_audit(&words);
        let mark = self.take_word(&mut words).or_else(|| self.take_glued(&mut words, is_word));
        ColumnName { stem: words, mark, is_audit }
    }

    fn mark(&self, text: &str, leads: bool) -> Option<Mark> {
        let is_strong = self.strong.iter().any(|mark| mark == text);
        (is_strong || is_among(WEAK_MARKS, text)).then(|| Mark {
            text: text.to_owned(),
            is_strong,
            leads,
        })
    }

    /// A mark that is a word of its own: `user_id`, `fk_user`, `fk_user_id`, `user_id_from`.
    fn take_word(&self, words: &mut Vec<String>) -> Option<Mark> {
        let last = self.mark(words.last()?, false).inspect(|_| drop(words.pop()));
        let leads = |(at, word): &(usize, &String)| {
            at + 1 < words.len() && is_among(if *at == 0 { LEADING_MARKS } else { "id fk" }, word)
        };
        let leading = words.iter().enumerate().find(leads).map(|(at, _)| at);
        let leading = leading.and_then(|at| self.mark(&words.remove(at), true));
        match (last, leading) {
            (Some(last), Some(leading)) => Some(Mark { is_strong: leading.is_strong, ..last }),
            (last, leading) => last.or(leading),
        }
    }

    /// A mark that is part of a word: `userid`, `PARTKEY`, `userid_from`, `idcliente`.
    fn take_glued(&self, words: &mut [String], is_word: &impl Fn(&str) -> bool) -> Option<Mark> {
        let last = words.last_mut()?;
        let marks = self.strong.iter().map(String::as_str).chain(WEAK_MARKS.split(' '));
        let is_whole = is_word(last);
        for mark in marks.filter(|_| !is_whole) {
            // A table that has several may number them: `TAGKEYS1`.
            let plural = || last.strip_suffix('s').filter(|_| mark.len() > 2)?.strip_suffix(mark);
            if let Some(rest) = last.strip_suffix(mark).or_else(plural).filter(|it| !it.is_empty())
            {
                last.truncate(rest.len());
                return self.mark(mark, false);
            }
        }
        let has_id = |word: &&mut String| word.len() > 5 && word.ends_with("id") && !is_word(word);
        if let Some(word) = words.iter_mut().find(has_id) {
            word.truncate(word.len() - "id".len());
            return self.mark("id", true);
        }
        let first = words.first_mut().filter(|word| !is_word(word))?;
        let mark = LEADING_MARKS
            .split(' ')
            .find(|it| first.len() > it.len() + 3 && first.starts_with(it))?;
        first.drain(..mark.len());
        // Many words start so by chance.
        self.mark(mark, true).map(|mark| Mark { is_strong: false, ..mark })
    }
}

fn is_audit(words: &[String]) -> bool {
    let whole = words.concat();
    let is_deed = |word: &String| {
        let deed = word.strip_prefix("user").unwrap_or(word);
        is_among(SHORT_DEEDS, deed) || DEEDS.split(' ').any(|start| deed.starts_with(start))
    };
    let is_doer =
        |word: &String| word.starts_with("user") || DOERS.split(' ').any(|it| word.ends_with(it));
    AUTHORS.split(' ').any(|part| whole.contains(part))
        || (words.iter().any(is_deed) && words.iter().any(is_doer))
}

/// Drops the few letters that stand for the table in each of its columns: `o_` in `o_custkey`.
fn drop_table_prefix(names: &mut [Vec<String>], table: &str) {
    let Some(prefix) = names.first().and_then(|name| name.first()).cloned() else { return };
    let has_it = |name: &Vec<String>| name.len() > 1 && name[0] == prefix;
    let is_whole_word = words(table).iter().any(|word| singular(word) == singular(&prefix));
    if prefix.len() <= 4
        && !is_whole_word
        && names.len() > 2
        && 5 * names.iter().filter(|it| has_it(it)).count() >= 4 * names.len()
    {
        names.iter_mut().filter(|name| has_it(name)).for_each(|name| drop(name.remove(0)));
    }
}
