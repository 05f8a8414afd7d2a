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
    /// Those stems, each with its table.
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
            for (at, name) in schema.columns[id as usize].iter().enumerate() {
                if name.mark.is_some() && schema.keys[id as usize] != Some(at) {
                    *schema.stems.entry(name.glued()).or_default() += 1;
                    schema.referring.extend(
                        name.is_strongly_marked()
                            .then(|| (id, name.glued()))
                            .filter(|_| !outlines[id as usize].primary_key.is_empty()),
                    );
                }
            }
        }
        Self { tables, ..schema }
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

    /// Whether a column's stem is in its table's name: `term_code` in `academic_terms_all`.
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
                let name = &self.columns(table)[*last];
                let is_own = self.names.called(&name.glued(), table).next().is_none();
                (is_own && name.mark.is_some()).then_some(*last)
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

    /// The pairs of columns by which `column` could refer to `target`, if their types agree.
    pub(super) fn pair_up(
        &self,
        table: u32,
        column: usize,
        target: u32,
    ) -> Option<Vec<(usize, usize)>> {
        let far = self.counterpart(table, column, target)?;
        self.with_rest_of_key(table, column, target, far)
    }

    /// The other parts of a longer key, such as a company, must be there under their own names.
    pub(super) fn with_rest_of_key(
        &self,
        table: u32,
        column: usize,
        target: u32,
        far: usize,
    ) -> Option<Vec<(usize, usize)>> {
        let (from, to) = (self.outline(table), self.outline(target));
        let is_part = to.primary_key.contains(&far) && !to.is_unique(&[far]);
        let key = if is_part { &to.primary_key[..] } else { &[far] };
        let pair = |&part: &usize| {
            let namesake = || from.position(&to.columns[part].name).filter(|at| *at != column);
            let own = if part == far { column } else { namesake()? };
            from.columns[own]
                .key_type
                .compares_with(to.columns[part].key_type)
                .then_some((own, part))
        };
        key.iter().map(pair).collect::<Option<_>>().filter(|_| (table, column) != (target, far))
    }

    fn counterpart(&self, table: u32, column: usize, target: u32) -> Option<usize> {
        let (own, name) = (&self.outline(table).columns[column], &self.columns(table)[column]);
        let (to, names) = (self.outline(target), self.columns(target));
        let key = self.key(target);
        let fits = |at: &usize| own.key_type.compares_with(to.columns[*at].key_type);
        let has_our_mark = |at: &usize| names[*at].mark_text() == name.mark_text();
        // A table may have a natural key beside its surrogate one: `code`, `uuid`, `account_no`.
        let is_other_key = |at: &usize| {
            let stem = names[*at].glued();
            let is_own = stem.is_empty()
                || self.names.of(target).spoken().ends_with(&stem)
                || self.names.of(target).subject.ends_with(&stem);
            let may_be_unique =
                stem.is_empty() || to.is_unique(&[*at]) || to.primary_key.is_empty();
            is_own && may_be_unique && name.mark.is_some()
        };
        let other_key = || (0..names.len()).filter(has_our_mark).filter(fits).find(is_other_key);
        // `line_no` is no reference to `line.id`, but `currency_code` is one to a key that is text.
        let is_key_meant = |at: &usize| {
            name.mark.as_ref().is_none_or(|mark| mark.is_strong || mark.leads)
                || !names[*at].is_strongly_marked()
                || own.key_type == KeyType::Text
        };
        // Some tables have a name as their primary key, and are referred to by their `id`.
        let is_id = |at: &usize| names[*at].stem.is_empty() && names[*at].mark_text() == "id";
        let key = key.filter(fits).or_else(|| (0..names.len()).filter(is_id).find(fits));
        key.filter(has_our_mark).or_else(other_key).or(key.filter(is_key_meant))
    }
}
