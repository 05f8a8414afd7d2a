//! Finds a table by the name of its key, which its referrers often repeat: `patronnumber`.

use super::schema::Schema;
use super::table_names::TableName;
use crate::language::likeness::skeleton;
use crate::language::singular;
use std::collections::HashMap;

/// The key of more tables than this is such as `rowid`, and means none of them.
const MAX_TABLES: usize = 12;

/// What a table gains where its key is named for it, and loses where that may be a reference.
const OWN_NAME: usize = 10;
const FOREIGN_NAME: i32 = -18;
const PARENT_NAME: i32 = -24;
/// Where tables have codes for names, no key is named for its table.
const FOREIGN_BY_HABIT: i32 = -12;

/// By a key's stem as one word and its mark: the tables, each with what it gains or loses.
pub struct KeyNames(HashMap<(String, String), Vec<(u32, i32)>>);

impl KeyNames {
    pub fn new(schema: &Schema<'_>) -> Self {
        let mut tables = HashMap::<_, Vec<_>>::new();
        for (table, key) in schema.tables.iter().filter_map(|id| Some((*id, schema.key(*id)?))) {
            let (name, own) = (&schema.columns(table)[key], schema.names.of(table));
            let stem = name.glued();
            // `user_profile.user_id` is a key, but by the name of another table.
            let is_borrowed =
                stem != own.subject && schema.names.called(&stem, table).any(|it| it != table);
            // Any table may have a `name`, but few an `isbn`.
            let is_telling = name.mark.is_some() || !name.stem.iter().any(|it| schema.is_word(it));
            if !is_borrowed && !stem.is_empty() && is_telling {
                let gain = gain(&stem, own);
                tables.entry((stem, name.mark_text().to_owned())).or_default().push((table, gain));
            }
        }
        tables.retain(|_, tables| tables.len() <= MAX_TABLES);
        let mut foreign: Vec<&mut i32> = tables
            .values_mut()
            .flatten()
            .map(|it| &mut it.1)
            .filter(|it| **it == FOREIGN_NAME)
            .collect();
        if 3 * foreign.len() >= schema.tables.len() {
            foreign.iter_mut().for_each(|gain| **gain = FOREIGN_BY_HABIT);
        }
        Self(tables)
    }

    pub fn tables(&self, stem: &str, mark: &str) -> &[(u32, i32)] {
        self.0.get(&(stem.to_owned(), mark.to_owned())).map_or(&[], Vec::as_slice)
    }
}

fn gain(stem: &str, table: &TableName) -> i32 {
    let name = singular(&table.spoken());
    let mut earlier_words = table.words.iter().rev().skip(1);
    match () {
        () if name.ends_with(stem) || table.subject.ends_with(stem) => {
            (OWN_NAME * stem.len() / name.len().max(1)) as i32
        }
        // `group_rule.group_id` is a group's.
        () if earlier_words.any(|word| singular(word) == stem) => PARENT_NAME,
        () if name.contains(stem) || skeleton(&name).ends_with(&skeleton(stem)) => 0,
        () => FOREIGN_NAME,
    }
}
