//! The texts that may hold queries.

use super::folder::SavedFile;
use ivd_catalog::Catalog;
use ivd_catalog::model::STORAGE_PREFIX;
use ivd_catalog::model::{Direction, Routine, Table};
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

/// Of a database's views, routines and triggers. A load reads a few megabytes a second.
const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_TOTAL_BYTES: usize = 32 << 20;

pub struct Script<'a> {
    pub text: &'a str,
    pub owner: Owner<'a>,
}

/// What a script belongs to.
pub enum Owner<'a> {
    View(&'a Table),
    /// With the table of its triggers, where it is the function of one table's.
    Routine(&'a Routine, Option<&'a Table>),
    Trigger(Option<&'a Table>),
    File(&'a SavedFile),
}

impl<'a> Script<'a> {
    pub fn of_file(file: &'a SavedFile) -> Self {
        Self { text: &file.text, owner: Owner::File(file) }
    }

    pub fn file(&self) -> Option<&'a SavedFile> {
        if let Owner::File(file) = self.owner { Some(file) } else { None }
    }

    pub fn view(&self) -> Option<&'a Table> {
        if let Owner::View(view) = self.owner { Some(view) } else { None }
    }

    /// The table whose rows `NEW` and `OLD` are.
    pub fn row_table(&self) -> Option<&'a Table> {
        if let Owner::Routine(_, table) | Owner::Trigger(table) = self.owner { table } else { None }
    }

    /// The names of its routine's inputs, which look like columns.
    pub fn parameters(&self) -> Vec<&'a str> {
        let Owner::Routine(routine, _) = self.owner else { return Vec::new() };
        let inputs = routine.parameters.iter().filter(|it| it.direction != Direction::Output);
        inputs.filter_map(|it| it.name.as_deref()).collect()
    }
}

/// All that decides what it teaches, but for the catalog.
impl Hash for Script<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let tables = [self.view(), self.row_table()].map(|table| table.map(|it| &it.name));
        (self.text, self.file().is_some(), tables, self.parameters()).hash(state);
    }
}

/// The sources of views, routines and triggers.
pub fn of_catalog<'a>(catalog: &'a Catalog, warnings: &mut Vec<String>) -> Vec<Script<'a>> {
    let tables: HashMap<_, _> = catalog.tables.iter().map(|it| (&it.name, it)).collect();
    let table = |name: &Option<String>| tables.get(name.as_ref()?).copied();
    let mut fired_on: HashMap<&str, Option<&Table>> = HashMap::new();
    for trigger in &catalog.triggers {
        if let Some(function) = trigger.source.as_deref().and_then(function_of) {
            let own = table(&trigger.table);
            fired_on
                .entry(function)
                .or_insert(own)
                .take_if(|it| Some(&it.name) != trigger.table.as_ref());
        }
    }
    let views = catalog.tables.iter().filter(|it| !reads_only_its_storage(it));
    let views = views.map(|it| (&it.name, &it.source, Owner::View(it)));
    let routines = catalog.routines.iter().map(|it| {
        (&it.name, &it.source, Owner::Routine(it, fired_on.get(&*it.name).copied().flatten()))
    });
    let triggers =
        catalog.triggers.iter().map(|it| (&it.name, &it.source, Owner::Trigger(table(&it.table))));
    let sources = views.chain(routines).chain(triggers);
    let mut sources: Vec<_> =
        sources.filter_map(|(name, text, owner)| Some((name, text.as_ref()?, owner))).collect();
    // The same ones are left out in whatever order the engine gave them.
    sources.sort_by_key(|(name, text, _)| (text.len(), *name));

    let mut total = 0;
    let fits = |(_, text, _): &&(_, &String, _)| {
        total += text.len();
        text.len() <= MAX_SOURCE_BYTES && total <= MAX_TOTAL_BYTES
    };
    let kept = sources.iter().take_while(fits).count();
    if let Some((name, ..)) = sources.get(kept) {
        warnings.push(format!(
            "no joins are learned from {name} or any longer source, {} in all: the limits are \
             {MAX_SOURCE_BYTES} bytes each and {MAX_TOTAL_BYTES} together",
            sources.len() - kept
        ));
    }
    sources.into_iter().take(kept).map(|(_, text, owner)| Script { text, owner }).collect()
}

/// Half of a Netsim database is such views. They teach nothing, and are long.
fn reads_only_its_storage(view: &Table) -> bool {
    let source = view.source.as_deref().unwrap_or_default().to_uppercase();
    let storage = format!("{STORAGE_PREFIX}{}", view.bare_name).to_uppercase();
    let words = source.split(|it: char| it.is_whitespace() || matches!(it, '"' | '`'));
    let mut rest = words.skip_while(|word| *word != "FROM").skip(1).filter(|it| !it.is_empty());
    rest.next() == Some(&storage)
        && rest.all(|word| word != "FROM" && word != "JOIN" && !word.contains(','))
}

/// A PostgreSQL trigger has its body in a function.
fn function_of(trigger: &str) -> Option<&str> {
    let (_, call) = trigger.split_once(" EXECUTE FUNCTION ")?;
    Some(call.split_once('(')?.0.trim_matches('"'))
}
