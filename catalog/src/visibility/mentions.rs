//! Tells whether a name or a piece of SQL gives a hidden name away.
//!
//! One spelling can stand for several things, of which only some are hidden. So a mention is
//! resolved as the engine would: by its schema, and a column by the tables around it.

use super::words::{Fit, Words};
use crate::TooLarge;
use crate::names::fold_case;
use aho_corasick::AhoCorasick;
use std::collections::HashMap;
use std::ops::Range;

/// Engines fold `GetPayroll` to one case, so a name this long counts anywhere inside a word.
/// A shorter one would be found by chance, as `pin` is in `shipping`.
const MIN_LETTERS_INSIDE_A_WORD: usize = 6;

/// In a type or a cast these are SQL's own words, whatever a table is called.
const TYPE_WORDS: &str = "array bigint binary bit blob boolean box char character circle \
    currenttimestamp date datetime decimal double enum float geometry inet int integer interval \
    json line localtimestamp money name numeric path point polygon precision real record set setof \
    smallint table text time timestamp trigger uuid varchar varying with without xml year zone";

/// What a text is, which decides what its words can mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    /// Of a key, index or routine. People and engines build these from tables' and columns' names.
    Name,
    Type,
    /// A default, check or index expression. The engine allows only its table's columns there.
    Expression,
    /// An attribute's condition, which may name a column of any table, and with no table's name.
    Condition,
    /// Any other value.
    Text,
    /// Of a view, routine or trigger.
    Source,
}

/// Where a text stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a> {
    pub schema: Option<&'a str>,
    pub table: Option<usize>,
}

/// All that goes by one run of letters.
#[derive(Default)]
struct Meanings {
    objects: Vec<SchemaObject>,
    /// The tables that have such a column, each list in ascending order.
    shown_in: Vec<usize>,
    hidden_in: Vec<usize>,
    is_in_hidden_table: bool,
    /// One of them has a name of several words.
    is_phrase: bool,
    is_type_word: bool,
}

/// A table, routine, type or sequence.
struct SchemaObject {
    /// As bare letters.
    schema: Option<String>,
    folded_name: String,
    table: Option<usize>,
    is_hidden: bool,
}

/// Collects the names of a catalog.
#[derive(Default)]
pub(super) struct Names {
    positions: HashMap<String, usize>,
    meanings: Vec<Meanings>,
    /// The hidden names that have no letter at all, such as `%`.
    symbols: Vec<String>,
}

/// Where [`Names`] keeps a routine, type or sequence.
#[derive(Clone, Copy)]
pub(super) struct ObjectKey(usize, usize);

impl Names {
    pub fn add_object(
        &mut self,
        context: Context<'_>,
        name: &str,
        is_hidden: bool,
    ) -> Option<ObjectKey> {
        let at = self.position(name, is_hidden)?;
        let objects = &mut self.meanings[at].objects;
        objects.push(SchemaObject {
            schema: context.schema.map(letters),
            folded_name: fold_case(name),
            table: context.table,
            is_hidden,
        });
        Some(ObjectKey(at, objects.len() - 1))
    }

    /// Tables must come in ascending order.
    pub fn add_column(&mut self, table: usize, name: &str, shows_table: bool, is_shown: bool) {
        let Some(at) = self.position(name, shows_table && !is_shown) else { return };
        let meanings = &mut self.meanings[at];
        match (shows_table, is_shown) {
            (false, _) => meanings.is_in_hidden_table = true,
            (true, false) => meanings.hidden_in.push(table),
            (true, true) => meanings.shown_in.push(table),
        }
    }

    fn position(&mut self, name: &str, is_hidden: bool) -> Option<usize> {
        let words = Words::of(name);
        let is_phrase = words.count() > 1;
        if words.letters.is_empty() {
            self.symbols.extend(is_hidden.then(|| name.to_owned()));
            return None;
        }
        let at = *self.positions.entry(words.letters).or_insert_with(|| {
            self.meanings.push(Meanings::default());
            self.meanings.len() - 1
        });
        self.meanings[at].is_phrase |= is_phrase;
        Some(at)
    }
}

pub(super) struct Mentions {
    names: Names,
    matcher: AhoCorasick,
    /// The schemas in which the engine looks for a bare name, beside a text's own.
    search_path: Vec<String>,
}

struct Mention<'a> {
    range: Range<usize>,
    fit: Fit,
    meanings: &'a Meanings,
}

impl Mentions {
    pub fn new(mut names: Names, search_path: &[&str]) -> Result<Self, TooLarge> {
        for word in TYPE_WORDS.split(' ') {
            if let Some(at) = names.position(word, false) {
                names.meanings[at].is_type_word = true;
            }
        }
        let mut keys = vec![""; names.meanings.len()];
        names.positions.iter().for_each(|(key, at)| keys[*at] = key);
        let matcher = AhoCorasick::new(keys).map_err(|_| TooLarge)?;
        Ok(Self { names, matcher, search_path: search_path.iter().copied().map(letters).collect() })
    }

    pub fn hide(&mut self, ObjectKey(name, object): ObjectKey) {
        self.names.meanings[name].objects[object].is_hidden = true;
    }

    /// Whether the catalog has anything by this name.
    pub fn knows(&self, name: &str) -> bool {
        self.names.positions.contains_key(&letters(name))
    }

    pub fn any_hidden(&self, text: &str, syntax: Syntax, context: Context<'_>) -> bool {
        let words = Words::of(text);
        let schema = context.schema.map(letters);
        let reading = Reading { all: self, text, words, syntax, schema, table: context.table };
        let is_quoted = |name: &String| {
            [('"', '"'), ('`', '`'), ('[', ']')]
                .iter()
                .any(|(open, close)| text.contains(&format!("{open}{name}{close}")))
        };
        self.names.symbols.iter().any(is_quoted) || reading.any_hidden()
    }
}

/// One text, being read for its names.
struct Reading<'a> {
    all: &'a Mentions,
    text: &'a str,
    words: Words<'a>,
    syntax: Syntax,
    schema: Option<String>,
    table: Option<usize>,
}

impl<'a> Reading<'a> {
    fn any_hidden(&self) -> bool {
        let mentions = self.mentions();
        let mut tables: Vec<usize> = self.table.into_iter().collect();
        for mention in &mentions {
            let objects = self.resolve(mention, &mentions);
            if objects.iter().any(|it| it.is_hidden) {
                return true;
            }
            tables.extend(objects.iter().filter_map(|it| it.table));
        }
        tables.sort_unstable();
        tables.dedup();
        mentions.iter().any(|mention| self.is_hidden_column(mention, &tables))
    }

    /// Every name in the text, but for those inside a longer name that is shown.
    fn mentions(&self) -> Vec<Mention<'a>> {
        let found = self.all.matcher.find_overlapping_iter(&self.words.letters).map(|it| Mention {
            fit: self.words.fit(&it.range()),
            meanings: &self.all.names.meanings[it.pattern().as_usize()],
            range: it.range(),
        });
        let mut found: Vec<_> = found.filter(|it| self.counts(it)).collect();
        found.sort_unstable_by_key(|it| (it.range.start, std::cmp::Reverse(it.range.end)));
        let mut explained_until = 0;
        found.retain(|mention| {
            let is_explained = mention.range.end <= explained_until;
            if !is_explained && self.explains_its_parts(mention) {
                explained_until = mention.range.end;
            }
            !is_explained
        });
        found
    }

    fn counts(&self, Mention { range, fit, meanings }: &Mention<'_>) -> bool {
        let is_inside_a_word = fit.is_one_word
            && range.len() >= MIN_LETTERS_INSIDE_A_WORD
            && !self.words.splits_number(range);
        let is_whole = fit.is_whole && (fit.is_one_word || meanings.is_phrase);
        match self.syntax {
            Syntax::Name => fit.is_aligned || is_inside_a_word,
            // A literal there is a member of an enum.
            Syntax::Type => is_whole && !self.words.is_in_literal(range),
            _ => is_whole || is_inside_a_word,
        }
    }

    /// `order_line_id_seq` says nothing of a hidden `order`, where `order_line` is shown.
    fn explains_its_parts(&self, mention: &Mention<'_>) -> bool {
        let Meanings { objects, shown_in, is_type_word, .. } = mention.meanings;
        let is_known_word = self.syntax != Syntax::Name
            && mention.fit.is_whole
            && (*is_type_word || !shown_in.is_empty() || objects.iter().any(|it| !it.is_hidden));
        is_known_word
            || self.is_own_column(mention)
            || objects.iter().any(|it| it.table.is_some() && !it.is_hidden)
    }

    fn is_own_column(&self, mention: &Mention<'_>) -> bool {
        self.table.is_some_and(|table| mention.meanings.shown_in.binary_search(&table).is_ok())
    }

    /// The tables, routines, types and sequences that a mention may mean.
    fn resolve(&self, mention: &Mention<'a>, all: &[Mention<'a>]) -> Vec<&'a SchemaObject> {
        let Mention { range, fit, meanings } = mention;
        let qualifier = self.words.qualifier(range);
        let is_word = self.syntax != Syntax::Name && fit.is_whole;
        let is_something_else = match self.syntax {
            Syntax::Name | Syntax::Condition => self.is_own_column(mention),
            Syntax::Expression => self.is_own_column(mention) || meanings.is_type_word,
            Syntax::Type => meanings.is_type_word && !self.text.contains('"'),
            Syntax::Text => false,
            // In `SELECT invoice.id FROM a.invoice` the first stands for the second.
            Syntax::Source => {
                !meanings.objects.is_empty()
                    && self.words.is_qualifier(range)
                    && all.iter().any(|other| {
                        std::ptr::eq(other.meanings, *meanings)
                            && other.fit.is_whole
                            && !self.words.is_qualifier(&other.range)
                    })
            }
        };
        if is_something_else && qualifier.is_none() {
            return Vec::new();
        }
        let mut found: Vec<_> =
            meanings.objects.iter().filter(|it| is_word || it.table.is_some()).collect();
        // `users` and `_users` have the same letters.
        if found.iter().any(|it| it.folded_name != found[0].folded_name) {
            let text = fold_case(self.text);
            prefer(&mut found, |it| text.contains(&it.folded_name));
        }
        if self.syntax != Syntax::Source && qualifier.is_none() {
            prefer(&mut found, |it| it.table.is_some() && it.table == self.table);
        }
        let is_on_path = |schema: &String| {
            Some(schema) == self.schema.as_ref() || is_word && self.all.search_path.contains(schema)
        };
        let is_placed =
            prefer(&mut found, |it| qualifier.is_some() && it.schema.as_deref() == qualifier)
                || prefer(&mut found, |it| it.schema.as_ref().is_none_or(is_on_path));
        // A name that is shown in some schema is no secret, but source may tell of the other's rows.
        if !is_placed && self.syntax != Syntax::Source {
            prefer(&mut found, |it| !it.is_hidden);
        }
        found
    }

    /// `tables` are the text's own, and those that it names.
    fn is_hidden_column(&self, mention: &Mention<'_>, tables: &[usize]) -> bool {
        let Mention { range, fit, meanings } = mention;
        let has = |owners: &[usize]| tables.iter().any(|it| owners.binary_search(it).is_ok());
        // Only a composite type and `TABLE (…)` hold the names of columns.
        if self.syntax == Syntax::Type && (meanings.is_type_word || !self.text.contains('(')) {
            return false;
        }
        if has(&meanings.hidden_in) {
            return true;
        }
        let is_cast = self.syntax == Syntax::Expression && meanings.is_type_word;
        if is_cast
            || has(&meanings.shown_in)
            || meanings.objects.iter().any(|it| !it.is_hidden && it.table.is_some())
        {
            return false;
        }
        let is_secret = meanings.shown_in.is_empty();
        if !meanings.hidden_in.is_empty() {
            // Source that names no table, as a trigger's function, may be about the one that hides it.
            return is_secret || self.syntax == Syntax::Source && fit.is_whole;
        }
        // Any word is a column of some hidden table, so it counts only where it must be a column.
        let must_be_a_column = match self.syntax {
            Syntax::Condition => !self.words.is_in_literal(range) && !meanings.is_type_word,
            Syntax::Source => matches!(self.words.qualifier(range), Some("new" | "old")),
            _ => false,
        };
        is_secret && meanings.is_in_hidden_table && fit.is_whole && must_be_a_column
    }
}

/// Keeps those that fit, if there are any, and says whether there were.
fn prefer<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool) -> bool {
    let is_any = all.iter().any(&fits);
    if is_any {
        all.retain(fits);
    }
    is_any
}

fn letters(name: &str) -> String {
    Words::of(name).letters
}
