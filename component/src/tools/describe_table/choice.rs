//! Narrows a description to the columns that a caller names, and the keys.

use super::extras::Extras;
use super::facts::Facts;
use crate::error::excerpt;
use crate::model::{Column, Table};
use crate::typed_name;
use ivd_catalog::condition;
use ivd_catalog::names::{Pattern, fold_accents, fold_case, matches, mentions, same};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Takes out the rest, and gives the notes that say so.
pub fn keep(
    wanted: &[String],
    table: &Table,
    facts: &mut Facts,
    extras: &mut Extras,
) -> Vec<String> {
    let finder = Finder::new(facts, extras);
    let (mut chosen, mut unknown) = (BTreeSet::new(), Vec::new());
    for typed in wanted {
        let found = finder.find(without_table(typed, table));
        unknown.extend(found.is_empty().then(|| excerpt(typed)));
        chosen.extend(found);
    }
    let chosen: Vec<String> = chosen.into_iter().map(|at| facts.columns[at].name.clone()).collect();
    let asked: HashSet<String> = chosen.iter().map(|name| fold_case(name)).collect();
    let (keys, total) = (needed_for_joins(facts), facts.columns.len());
    let is_asked = |name: &String| asked.contains(&fold_case(name));
    let is_shown = |name: &String| is_asked(name) || keys.contains(&fold_case(name));

    facts.columns.retain(|column| is_shown(&column.name));
    extras.codes.retain(|list| is_shown(&list.column));
    for layer in [&mut facts.own, &mut facts.storage] {
        layer.attributes.retain(|row| row.column.iter().all(is_asked));
        layer.captions.retain(|row| row.column.iter().all(is_asked));
        layer.constraints.retain(|it| {
            it.check_clause.as_ref().is_none_or(|sql| chosen.iter().any(|name| mentions(sql, name)))
        });
    }
    let shown = facts.columns.len();
    let mut notes =
        Vec::from_iter((shown < total).then(|| {
            format!("{shown} of {total} columns are shown: those asked for, and the keys.")
        }));
    if !unknown.is_empty() {
        let unknown = unknown.join(", ");
        notes.push(format!("No column fits: {unknown}. Try other words, or leave out `columns`."));
    }
    notes
}

/// The columns of keys and references, and those that their conditions and the filters name.
fn needed_for_joins(facts: &Facts) -> HashSet<String> {
    let constraints = facts.own.constraints.iter().chain(&facts.storage.constraints);
    let keys = constraints.flat_map(|key| &key.columns).map(|column| column.name.clone());
    let referring = facts.references_out.iter().map(|it| it.declared.column.clone());
    let conditions =
        facts.references_out.iter().flat_map(|it| &it.conditions).chain(&facts.filters);
    let named = conditions.flat_map(|sql| condition::columns(sql));
    keys.chain(referring).chain(named).map(|name| fold_case(&name)).collect()
}

/// `orders.total` is `total` to the table `orders`.
fn without_table<'a>(typed: &'a str, table: &Table) -> &'a str {
    let is_table = |name: &str| [&table.name, &table.bare_name].iter().any(|it| same(it, name));
    let parts =
        typed_name::split_last(typed).filter(|(owner, _)| is_table(&typed_name::plain(owner)));
    parts.map_or(typed, |(_, column)| column)
}

struct Finder<'a> {
    columns: &'a [Column],
    /// Each column's name, and the words of all that is said of it, without case and accents.
    texts: Vec<(String, String)>,
}

impl<'a> Finder<'a> {
    fn new(facts: &'a Facts, extras: &Extras) -> Self {
        let mut said: HashMap<String, Vec<&String>> = HashMap::new();
        for row in facts.own.captions.iter().chain(&facts.storage.captions) {
            let texts =
                said.entry(fold_case(row.column.as_deref().unwrap_or_default())).or_default();
            texts.extend(row.caption.iter().chain(&row.description));
        }
        for list in &extras.codes {
            let labels = list.codes.iter().flat_map(|code| &code.label);
            said.entry(fold_case(&list.column)).or_default().extend(labels);
        }
        let text = |column: &Column| {
            let texts = said.get(&fold_case(&column.name)).into_iter().flatten().copied();
            let words = texts.chain(&column.description).flat_map(|text| words(text));
            (fold_accents(&column.name), words.map(|word| format!(" {word}")).collect())
        };
        Self { columns: &facts.columns, texts: facts.columns.iter().map(text).collect() }
    }

    /// The column of this name, or else those that fit it as a pattern or have all of its words.
    fn find(&self, typed: &str) -> Vec<usize> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        let named = typed_name::find(typed, |name| matches(names.clone(), name));
        if !named.is_empty() {
            return named;
        }
        let all = 0..self.columns.len();
        if typed.contains(['*', '?']) {
            let pattern = Pattern::new(typed.trim());
            return all.filter(|at| pattern.matches(&self.columns[*at].name)).collect();
        }
        // A name may glue its words together. In prose, a word must start where one does.
        let starts: Vec<_> = words(typed).iter().map(|word| format!(" {}", stem(word))).collect();
        let fits = |at: &usize| {
            let (name, prose) = &self.texts[*at];
            starts.iter().all(|start| name.contains(&start[1..]) || prose.contains(start))
        };
        all.filter(|at| !starts.is_empty() && fits(at)).collect()
    }
}

fn words(text: &str) -> Vec<String> {
    let folded = fold_accents(text);
    let words = folded.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// `prices` finds `price`.
fn stem(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 3).unwrap_or(word)
}
