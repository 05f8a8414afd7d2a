//! The names by which a column may call each table, with the schema's prefixes learned from it.

use super::column_name::glue;
use crate::joining::outline::Outline;
use crate::language::{is_among, singular, words};
use std::collections::{HashMap, HashSet};

/// Words in a table's name that say what sort of table it is, and not what it holds.
const TAGS: &str = "d dim dimension f fact fct lkp lookup lu ref stg t tb tbl v vw";
/// Those that mark the main table of a subject. They may also be glued to the end of its name.
const MAIN_TAGS: &str = "master mast mst header head hdr card kart baslik";
/// A first word of so many tables marks a module, unless it is a table's whole name.
const MIN_MODULE_TABLES: usize = 3;
/// Of the tables that go by one name, only so many around the referring one are weighed.
const MAX_NAMESAKES: usize = 32;
const MAX_WORDS: usize = 8;

#[derive(Default)]
pub struct TableName {
    /// Without numbers.
    pub words: Vec<String>,
    /// How many of the first words say nothing: tags, and a prefix that most tables have.
    pub silent: usize,
    /// How many of the first words are silent, or name a module.
    pub prefix: usize,
    /// The words between prefix and tags, as one: `customer` for `crm_customers_master`.
    pub subject: String,
    /// Whether a tag such as `master` follows the subject.
    pub is_tagged: bool,
}

/// A table that goes by the end of its name.
#[derive(Clone, Copy)]
pub struct Ending {
    pub table: u32,
    /// How many of its first words are left out.
    pub skipped: usize,
    /// Whether its last word, a tag, is left out too.
    pub lacks_tag: bool,
}

pub struct TableNames {
    names: Vec<TableName>,
    /// Those that leave out only prefixes, and the others. Each list is in the order of ids.
    endings: HashMap<String, [Vec<Ending>; 2]>,
    /// The tables by the first words of their names.
    beginnings: HashMap<String, Vec<u32>>,
}

impl TableNames {
    /// `tables` are the ids to index, in order.
    pub fn new(outlines: &[Outline], tables: &[u32]) -> Self {
        let mut names: Vec<TableName> = outlines.iter().map(|_| TableName::default()).collect();
        for id in tables.iter().map(|id| *id as usize) {
            names[id].words = split(&outlines[id].name);
        }
        learn_prefixes(&mut names, tables.len());
        let mut endings = HashMap::<String, [Vec<Ending>; 2]>::new();
        let mut beginnings = HashMap::<String, Vec<u32>>::new();
        for &table in tables {
            let name = &mut names[table as usize];
            let (words, all) = (&name.words, name.words.len());
            let is_tag =
                |word: &String| is_among(TAGS, word) || is_among(MAIN_TAGS, &singular(word));
            name.is_tagged = all > name.prefix + 1 && words.last().is_some_and(is_tag);
            let end = all - usize::from(name.is_tagged);
            name.subject = glue(&words[name.prefix..end]);
            for start in name.silent..=name.prefix {
                for end in start + 1..end {
                    beginnings.entry(glue(&words[start..end])).or_default().push(table);
                }
            }
            for (end, lacks_tag) in
                [(all, false)].into_iter().chain((end < all).then_some((end, true)))
            {
                for skipped in 0..end {
                    let ending = Ending { table, skipped, lacks_tag };
                    let lists = endings.entry(glue(&words[skipped..end])).or_default();
                    lists[usize::from(skipped > name.prefix)].push(ending);
                }
            }
        }
        beginnings.retain(|_, tables| tables.len() <= MAX_NAMESAKES);
        Self { names, endings, beginnings }
    }

    pub fn of(&self, table: u32) -> &TableName {
        &self.names[table as usize]
    }

    /// The tables whose names end in `glued`.
    pub fn ending_in(&self, glued: &str, from: u32) -> impl Iterator<Item = &Ending> + use<'_> {
        self.endings.get(glued).into_iter().flatten().flat_map(move |all| around(all, from))
    }

    /// The tables whose names start with the words of `glued`, and go on.
    pub fn beginning_with(&self, glued: &str) -> &[u32] {
        self.beginnings.get(glued).map_or(&[], Vec::as_slice)
    }

    /// The tables whose whole names, but for prefixes and tags, are `glued`.
    pub fn called(&self, glued: &str, from: u32) -> impl Iterator<Item = u32> + use<'_> {
        let whole = self.endings.get(glued).map_or(&[][..], |[whole, _]| around(whole, from));
        whole.iter().map(|ending| ending.table)
    }
}

impl TableName {
    /// Whether a word is in the name, alone or glued to others.
    pub fn has(&self, word: &str) -> bool {
        let word = singular(word);
        self.words
            .iter()
            .any(|own| singular(own) == word || (word.len() > 3 && own.contains(&word)))
    }

    /// All its words that say something, as one.
    pub fn spoken(&self) -> String {
        self.words[self.silent..].concat()
    }
}

/// Ids go by name, so the tables near `from` are of its schema and its module.
fn around(all: &[Ending], from: u32) -> &[Ending] {
    let middle = all.partition_point(|ending| ending.table < from);
    let start =
        middle.saturating_sub(MAX_NAMESAKES / 2).min(all.len().saturating_sub(MAX_NAMESAKES));
    &all[start..all.len().min(start + MAX_NAMESAKES)]
}

fn split(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.retain(|word| !word.starts_with(char::is_numeric));
    words.drain(..words.len().saturating_sub(MAX_WORDS));
    if let Some(first) = words.first_mut().filter(|word| word.len() > 5 && word.starts_with("tbl"))
    {
        first.drain(.."tbl".len());
    }
    let last = words.last().map(|word| singular(word)).unwrap_or_default();
    let glued_tag = |tag| Some((last.strip_suffix(tag).filter(|rest| rest.len() > 1)?, tag));
    if let Some((rest, tag)) = MAIN_TAGS.split(' ').find_map(glued_tag) {
        words.pop();
        words.extend([rest, tag].map(str::to_owned));
    }
    words
}

/// Goes through the names a word at a time, while that word is a prefix.
fn learn_prefixes(names: &mut [TableName], tables: usize) {
    for at in 0..MAX_WORDS {
        let (mut leading, mut whole) = (HashMap::<String, usize>::new(), HashSet::new());
        for name in names.iter().filter(|name| name.prefix == at && at < name.words.len()) {
            let word = singular(&name.words[at]);
            match &name.words[at + 1..] {
                [] => drop(whole.insert(word)),
                [tag] if is_among(MAIN_TAGS, tag) => drop(whole.insert(word)),
                _ => *leading.entry(word).or_default() += 1,
            }
        }
        for name in names.iter_mut().filter(|name| name.prefix == at && at + 1 < name.words.len()) {
            let word = singular(&name.words[at]);
            let count = leading.get(&word).copied().filter(|_| !whole.contains(&word)).unwrap_or(0);
            let is_silent = is_among(TAGS, &word) || (count > 1 && 2 * count >= tables);
            if is_silent || count >= MIN_MODULE_TABLES || (count > 0 && word.len() <= 2) {
                name.silent += usize::from(is_silent && name.silent == at);
                name.prefix += 1;
            }
        }
    }
}
