//! Finds the table that a column's caption or description names.

use super::column_name::glue;
use super::schema::Schema;
use crate::language::{is_among, words};
use std::collections::HashMap;

/// Words by which a caption says that its column is a reference.
const REFERRING: &str = "reference references refers ref fk foreign id identifier key \
    referans referansi kimlik kimligi";
/// Words that say nothing of which table it is.
const FILLER: &str = "a an the to of for into table tablosu";
/// A table's label that is longer is a sentence, and no name.
const MAX_WORDS: usize = 5;

/// The tables by their captions, and by descriptions that are short enough to be one.
pub struct Captions(HashMap<String, Vec<u32>>);

impl Captions {
    pub fn new(schema: &Schema<'_>) -> Self {
        let mut tables = HashMap::<String, Vec<u32>>::new();
        for &table in &schema.tables {
            for (words, _) in schema.outline(table).labels.iter().map(|label| read(label)) {
                if (1..=MAX_WORDS).contains(&words.len()) {
                    let known = tables.entry(glue(&words)).or_default();
                    known.extend((known.last() != Some(&table)).then_some(table));
                }
            }
        }
        tables.retain(|_, tables| tables.len() <= 2);
        Self(tables)
    }

    /// The tables that a column's label names, and whether it says no more than that.
    pub fn find(&self, schema: &Schema<'_>, table: u32, column: usize) -> Vec<(u32, bool)> {
        let is_marked = schema.columns(table)[column].is_strongly_marked();
        let mut found = Vec::new();
        for (words, refers) in
            schema.outline(table).columns[column].labels.iter().map(|it| read(it))
        {
            // The last words of a short label say what it is: `Billing address`.
            let is_short = words.len() <= MAX_WORDS && (is_marked || refers);
            let endings =
                (0..words.len()).filter(|_| is_short).map(|start| (glue(&words[start..]), start));
            let named = endings.map(|(glued, start)| {
                let by_label = self.0.get(&glued).into_iter().flatten().copied();
                let tables = by_label.chain(schema.names.called(&glued, table));
                tables.map(|target| (target, start == 0)).collect::<Vec<_>>()
            });
            found.extend(named.into_iter().find(|it| !it.is_empty()).into_iter().flatten());
        }
        found
    }
}

/// The words of a label that may name a table, and whether it speaks of a reference. In a
/// sentence they are those that follow `foreign key to` and its like, up to the next mark.
fn read(label: &str) -> (Vec<String>, bool) {
    let clauses: Vec<Vec<String>> = label.split(['.', ',', ';', '(']).map(words).collect();
    let is_cue = |word: &String| is_among("references refers fk foreign", word);
    let pointed = clauses.iter().find_map(|words| Some(&words[words.iter().position(is_cue)?..]));
    let mut words = pointed.map_or_else(|| clauses.concat(), <[String]>::to_vec);
    let refers = words.iter().any(|word| is_among(REFERRING, word));
    words.retain(|word| !is_among(REFERRING, word) && !is_among(FILLER, word));
    (words, refers)
}
