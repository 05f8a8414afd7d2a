//! The part of a catalog that a script may name. It is found by the script's words, with no parsing.

use super::script::Script;
use crate::engines::Version;
use ivd_catalog::model::{Definition, Routine, Table};
use ivd_catalog::names::fold_case;
use ivd_catalog::{Catalog, Snapshot, TooLarge};
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Scope<'a> {
    catalog: &'a Catalog,
    /// The digest of all that has a word as its key.
    digests: HashMap<String, Version>,
    included: HashSet<String>,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut shapes: HashMap<String, BTreeSet<Version>> = HashMap::new();
        let mut add = |name: &str, shape| shapes.entry(key(name)).or_default().insert(shape);
        let tables: HashMap<_, _> =
            catalog.tables.iter().map(|it| (&*it.name, shape(it))).collect();
        for (name, shape) in &tables {
            add(name, *shape);
        }
        for Routine { name, parameters, returns, .. } in &catalog.routines {
            let parameters: Vec<_> =
                parameters.iter().map(|it| (&it.name, &it.data_type)).collect();
            add(name, Version::of(&(name, parameters, returns)));
        }
        for it in &catalog.definitions {
            add(&it.name, Version::of(&(&it.name, it.owner().map(|owner| tables.get(owner)))));
        }
        let digests = shapes.into_iter().map(|(word, all)| (word, Version::of(&all))).collect();
        Self { catalog, digests, included: HashSet::new() }
    }

    /// Those that are the key of something.
    pub fn words_of(&self, script: &Script<'_>) -> BTreeSet<String> {
        let text = fold_case(script.text);
        let known: BTreeSet<_> = words(&text).filter(|it| self.digests.contains_key(*it)).collect();
        known
            .into_iter()
            .map(str::to_owned)
            .chain(script.row_table().map(|it| key(&it.name)))
            .collect()
    }

    /// It changes whenever a script with these words may come to mean something else.
    pub fn digest(&self, words: &BTreeSet<String>) -> Version {
        let Catalog { dialect, version, default_schema, extra, .. } = self.catalog;
        let settings: Vec<_> = extra.iter().map(|field| &field.value).collect();
        let named: Vec<_> = words.iter().map(|word| self.digests.get(word)).collect();
        Version::of(&(dialect, version, default_schema, settings, named))
    }

    pub fn include(&mut self, words: BTreeSet<String>) {
        self.included.extend(words);
    }

    /// A snapshot of what was included, with no more than it takes to resolve names.
    pub fn snapshot(&self) -> Result<Snapshot, TooLarge> {
        let whole = self.catalog;
        let is_included = |name: &str| self.included.contains(&key(name));
        let definitions: Vec<Definition> =
            whole.definitions.iter().filter(|it| is_included(&it.name)).cloned().collect();
        let owners: HashSet<_> = definitions.iter().filter_map(Definition::owner).collect();
        let tables =
            whole.tables.iter().filter(|it| is_included(&it.name) || owners.contains(&*it.name));
        let tables = tables.map(|it| Table {
            columns: it.columns.clone(),
            constraints: it.constraints.clone(),
            ..whole.new_table(it.schema.as_deref(), &it.bare_name, &it.kind)
        });
        let routines = whole.routines.iter().filter(|it| is_included(&it.name));
        Snapshot::build(Catalog {
            engine: whole.engine.clone(),
            dialect: whole.dialect.clone(),
            version: whole.version.clone(),
            default_schema: whole.default_schema.clone(),
            extra: whole.extra.clone(),
            tables: tables.collect(),
            routines: routines.map(|it| Routine { source: None, ..it.clone() }).collect(),
            definitions: definitions.clone(),
            // Nothing is listed, so no search index is built.
            objects: Some(Vec::new()),
            ..Catalog::default()
        })
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// The last word of a name, which any mention of it has too.
fn key(name: &str) -> String {
    words(&fold_case(name)).next_back().unwrap_or_default().to_owned()
}

fn shape(table: &Table) -> Version {
    let columns: Vec<_> = table.columns.iter().map(|it| (&it.name, &it.data_type)).collect();
    let keys: BTreeSet<_> = table.constraints.iter().map(|it| (&it.name, &it.kind)).collect();
    Version::of(&(&table.name, &table.kind, columns, keys))
}
