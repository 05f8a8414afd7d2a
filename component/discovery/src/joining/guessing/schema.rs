//! The names of all tables and columns, taken apart, and the key by which each table is known.

use super::column_name::{ColumnName, Marks, glue};
use super::table_names::TableNames;
use crate::joining::outline::{KeyType, Outline};
use crate::language::lexicon::{self, Lexicon};
use crate::language::singular;
use std::collections::{HashMap, HashSet};

/// One table of each family, and every other table.
pub struct Schema<'a> {
    /// By id, for all tables.
    pub outlines: &'a [Outline],
    /// The ids of those that are read, in order.
    pub tables: Vec<u32>,
    pub(super) names: TableNames,
    pub(super) lexicon: Lexicon,
    columns: Vec<Vec<ColumnName>>,
    keys: Vec<Option<usize>>,
    /// How many tables have a marked column with each stem, other than as their key.
    stems: HashMap<String, usize>,
    /// The stems of references, each with its table.
    referring: HashSet<(u32, String)>,
}

impl<'a> Schema<'a> {
    pub fn read(outlines: &'a [Outline], tables: Vec<u32>) -> Self {
        let marks = Marks::learn(tables.iter().map(|id| &outlines[*id as usize]));
        let mut schema = Self {
            outlines,
            names: TableNames::new(outlines, &tables),
            lexicon: lexicon::read(),
            columns: vec![Vec::new(); outlines.len()],
            keys: vec![None; outlines.len()],
            tables: Vec::new(),
            stems: HashMap::new(),
            referring: HashSet::new(),
        };
        for &id in &tables {
            let columns = marks.read(schema.outline(id), &|word| schema.is_word(word));
            schema.columns[id as usize] = columns;
            schema.keys[id as usize] = schema.find_key(id);
            schema.count_stems(id);
        }
        Self { tables, ..schema }
    }

    fn count_stems(&mut self, table: u32) {
        let (key, has_key) = (self.key(table), !self.outline(table).primary_key.is_empty());
        for (at, name) in self.columns[table as usize].iter().enumerate() {
            if name.mark.is_some() && key != Some(at) {
                *self.stems.entry(name.glued()).or_default() += 1;
                // Where no key is declared, any such column may be one.
                if has_key && name.is_strongly_marked() {
                    self.referring.insert((table, name.glued()));
                }
            }
        }
    }

    pub fn outline(&self, table: u32) -> &'a Outline {
        &self.outlines[table as usize]
    }

    pub fn columns(&self, table: u32) -> &[ColumnName] {
        &self.columns[table as usize]
    }

    /// What one row of a table is, as one word.
    pub fn subject(&self, table: u32) -> &str {
        &self.names.of(table).subject
    }

    /// The column that tells a table's rows apart, alone or within a tenant or a parent.
    pub fn key(&self, table: u32) -> Option<usize> {
        self.keys[table as usize]
    }

    /// Whether a table has a reference with this stem, and so is no target of one.
    pub(super) fn refers_by(&self, table: u32, stem: &str) -> bool {
        self.referring.contains(&(table, stem.to_owned()))
    }

    /// How many marked columns have this stem, not counting the tables' own keys.
    pub fn count(&self, stem: &str) -> usize {
        self.stems.get(stem).copied().unwrap_or(0)
    }

    /// How many columns call a table by its whole name.
    pub(super) fn mentions(&self, table: u32) -> usize {
        self.count(&singular(&self.names.of(table).spoken()))
    }

    /// How many of a table's first words are prefixes such as `crm`, and not words such as `bank`.
    pub(super) fn coded_prefix(&self, table: u32) -> usize {
        let name = self.names.of(table);
        (name.silent..name.prefix).find(|at| self.is_word(&name.words[*at])).unwrap_or(name.prefix)
    }

    /// Whether it is a whole word of English or Turkish, as far as the lexicon knows.
    pub(super) fn is_word(&self, text: &str) -> bool {
        let knows =
            |word: &str| self.lexicon.get(word).is_some_and(|it| !it.is_only_abbreviation());
        knows(text) || text.strip_suffix('s').is_some_and(knows)
    }

    /// Whether a column's stem is in its table's name: `lesson_code` in `lessons_archive`.
    pub fn is_named_for_table(&self, table: u32, column: usize) -> bool {
        let stem = &self.columns(table)[column].stem;
        let name = self.names.of(table);
        stem.last().is_some_and(|last| last.len() > 2 && name.has(last))
            || (name.words.len() > 1 && stem.starts_with(&name.words))
    }

    fn find_key(&self, table: u32) -> Option<usize> {
        let outline = self.outline(table);
        let most_apt = |columns: &mut dyn Iterator<Item = usize>| {
            let apt =
                columns.filter_map(|at| Some((self.aptness(table, at)?, std::cmp::Reverse(at))));
            apt.max().map(|(_, at)| at.0)
        };
        match &outline.primary_key[..] {
            [only] => Some(*only),
            [] => most_apt(&mut (0..outline.columns.len())),
            // Where each part is named for another table, this one only links those.
            parts @ [.., last] => most_apt(&mut parts.iter().copied()).or_else(|| {
                let names = self.columns(table);
                let is_own =
                    |at: &usize| self.names.called(&names[*at].glued(), table).next().is_none();
                // A part with no mark, after a reference, is such as a day or a language.
                (is_own(last) && (names[*last].mark.is_some() || parts.iter().all(is_own)))
                    .then_some(*last)
            }),
        }
    }

    /// How much a column is named as the key of its table would be. None where it is not.
    fn aptness(&self, table: u32, column: usize) -> Option<impl Ord + use<>> {
        let (outline, name) = (self.outline(table), &self.columns(table)[column]);
        let mark =
            name.mark.as_ref().filter(|_| outline.columns[column].key_type != KeyType::Other)?;
        let (own, stem) = (self.names.of(table), name.glued());
        let is_bare =
            stem.is_empty() && (column == 0 || mark.text == "id" || outline.is_unique(&[column]));
        let ends_name = (0..own.words.len()).any(|start| glue(&own.words[start..]) == stem);
        let is_clipped = column == 0
            && stem.len() >= 4
            && own.subject.starts_with(&stem)
            && own.subject.len() <= stem.len() + 4;
        let is_qualified =
            column == 0 && name.stem.last().is_some_and(|it| singular(it) == own.subject);
        // `order_item.item_id` is no key where there is a table `item`.
        let is_whole = stem == own.subject || stem.len() >= own.spoken().len();
        let is_taken = !is_whole && self.names.called(&stem, table).any(|other| other != table);
        let is_apt = is_bare || stem == own.subject || ends_name || is_clipped || is_qualified;
        (is_apt && !is_taken).then_some((mark.is_strong, is_whole || is_bare))
    }
}
