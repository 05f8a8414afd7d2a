//! All that an endpoint's rules hide of one catalog: what they name, and what is built on that.

use super::mentions::{Context, Mentions, Names, Syntax};
use super::rules::{Rules, TableAccess, bare, spellings};
use super::words::Words;
use crate::model::{Definition, Field, KeyColumn, Routine, STORAGE_PREFIX};
use crate::names::fold_case;
use crate::supplement::Dependency;
use crate::{Catalog, SnapshotRef, TableFinder, TooLarge};
use std::collections::HashMap;

pub(super) struct Hidden<'a> {
    rules: &'a Rules,
    finder: TableFinder,
    /// By position in the whole catalog, as are the next three.
    access: Vec<TableAccess<'a>>,
    schemas: Vec<Option<String>>,
    pub routines: Vec<bool>,
    pub definitions: Vec<bool>,
    mentions: Mentions,
}

impl<'a> Hidden<'a> {
    pub fn find(
        rules: &'a Rules,
        whole: &SnapshotRef,
        catalog: &Catalog,
        dependencies: &[Dependency],
    ) -> Result<Self, TooLarge> {
        let (mut names, mut access) = (Names::default(), Vec::new());
        for (at, table) in catalog.tables.iter().enumerate() {
            // Hiding either half of a pair hides both, whatever the component makes of pairs.
            let pair = whole.pair(at as u32, STORAGE_PREFIX);
            let halves = pair.map_or(vec![at as u32], |it| vec![it.view, it.storage]).into_iter();
            let halves = halves.map(|id| &catalog.tables[id as usize]);
            let spelled: Vec<_> =
                halves.flat_map(|it| spellings(&it.name, it.schema.as_deref())).collect();
            let own = rules.access(&spelled);
            let context = Context { schema: table.schema.as_deref(), table: Some(at) };
            names.add_object(context, &table.bare_name, !own.is_shown);
            for column in &table.columns {
                names.add_column(at, &column.name, own.is_shown, own.shows_column(&column.name));
            }
            access.push(own);
        }
        let mut add = |name: &str, schema: &Option<String>| {
            let context = Context { schema: schema.as_deref(), table: None };
            names.add_object(context, bare(name, context.schema), false)
        };
        let routines: Vec<_> =
            catalog.routines.iter().map(|it| add(&it.name, &it.schema)).collect();
        let definitions: Vec<_> =
            catalog.definitions.iter().map(|it| add(&it.name, &it.schema)).collect();
        let search_path = text_of(&catalog.extra, "search_path").unwrap_or_default();
        let mut hidden = Self {
            rules,
            finder: TableFinder::new(&catalog.tables)?,
            access,
            schemas: catalog.tables.iter().map(|table| table.schema.clone()).collect(),
            routines: vec![false; routines.len()],
            definitions: vec![false; definitions.len()],
            mentions: Mentions::new(names, &search_path.split(',').collect::<Vec<_>>())?,
        };

        let owners: HashMap<_, _> = dependencies.iter().map(|it| (&it.object, it)).collect();
        // A domain over a hidden table is hidden, and so in turn is a function that takes it.
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (at, definition) in catalog.definitions.iter().enumerate() {
                let owner = owners.get(&definition.name).copied();
                if !hidden.definitions[at] && hidden.hides_definition(definition, owner) {
                    (hidden.definitions[at], is_growing) = (true, true);
                    definitions[at].into_iter().for_each(|key| hidden.mentions.hide(key));
                }
            }
            for (at, routine) in catalog.routines.iter().enumerate() {
                if !hidden.routines[at] && hidden.hides_routine(routine) {
                    (hidden.routines[at], is_growing) = (true, true);
                    routines[at].into_iter().for_each(|key| hidden.mentions.hide(key));
                }
            }
        }
        Ok(hidden)
    }

    /// One that `include` merely leaves out is no secret: a shown column may have it as its type.
    fn hides_definition(&self, definition: &Definition, owner: Option<&Dependency>) -> bool {
        let Definition { name, schema, data_type, values, .. } = definition;
        // A partition, or a table that the engine keeps for another. It has that one's columns.
        let whole = definition.owner();
        let table = owner.map(|it| it.on.as_str()).or(whole);
        let context = Context { schema: schema.as_deref(), ..self.context(table) };
        self.hides_name(name, context)
            || table.is_some_and(|it| !self.shows_table(it))
            || owner.is_some_and(|it| it.column.iter().any(|own| !self.shows_column(&it.on, own)))
            || data_type.iter().any(|text| self.is_in(text, Syntax::Type, context))
            || whole.is_some()
                && values.iter().any(|it| self.is_in(unnumbered(it), Syntax::Name, context))
    }

    fn hides_routine(&self, routine: &Routine) -> bool {
        let context = Context { schema: routine.schema.as_deref(), table: None };
        let holds = |text: &Option<String>, syntax| {
            text.as_ref().is_some_and(|text| self.is_in(text, syntax, context))
        };
        !self.includes(&routine.name, context.schema)
            || self.hides_name(&routine.name, context)
            || holds(&routine.returns, Syntax::Type)
            || routine.parameters.iter().any(|it| {
                holds(&it.name, Syntax::Text)
                    || holds(&it.default_value, Syntax::Expression)
                    || self.is_in(&it.data_type, Syntax::Type, context)
            })
    }

    /// Whether something that is no table is excluded, or has a hidden name in its own.
    pub fn hides_name(&self, name: &str, context: Context<'_>) -> bool {
        self.rules.excludes(&spellings(name, context.schema))
            || self.is_in(bare(name, context.schema), Syntax::Name, context)
    }

    pub fn includes(&self, name: &str, schema: Option<&str>) -> bool {
        self.rules.includes(&spellings(name, schema))
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.finder.find(table).is_some()
    }

    pub fn shows_table(&self, table: &str) -> bool {
        self.ask(table, |access| access.is_shown)
    }

    pub fn shows_column(&self, table: &str, column: &str) -> bool {
        self.ask(table, |access| access.shows_column(column))
    }

    /// Whether every column on both sides of a key or reference is shown.
    pub fn shows_key(&self, table: &str, target: Option<&str>, columns: &[KeyColumn]) -> bool {
        let shows_target = |target| {
            let mut referenced = columns.iter().filter_map(|column| column.referenced.as_deref());
            self.shows_table(target) && referenced.all(|column| self.shows_column(target, column))
        };
        columns.iter().all(|column| self.shows_column(table, &column.name))
            && target.is_none_or(shows_target)
    }

    /// The rules hold also for a table that the catalog refers to and does not have.
    fn ask<T>(&self, table: &str, ask: impl FnOnce(&TableAccess<'_>) -> T) -> T {
        if let Some(at) = self.finder.find(table) {
            return ask(&self.access[at]);
        }
        let bare_name = table.rsplit('.').next().unwrap_or(table);
        let view = fold_case(bare_name).strip_prefix(&fold_case(STORAGE_PREFIX)).map(str::to_owned);
        let names: Vec<_> =
            [table.to_owned(), bare_name.to_owned()].into_iter().chain(view).collect();
        ask(&self.rules.access(&names))
    }

    /// Where the text of a table stands.
    pub fn context(&self, table: Option<&str>) -> Context<'_> {
        let table = table.and_then(|name| self.finder.find(name));
        Context { schema: table.and_then(|at| self.schemas[at].as_deref()), table }
    }

    /// Whether an operator's text about a table, or about none, names something hidden.
    pub fn leaks(&self, table: &str, text: &str) -> bool {
        self.is_in(text, Syntax::Text, self.context(Some(table)))
    }

    /// Whether a text names something hidden.
    pub fn is_in(&self, text: &str, syntax: Syntax, context: Context<'_>) -> bool {
        // SQL may name a table of a schema that is not loaded.
        let is_excluded = |(schema, name): (&str, &str)| {
            !self.mentions.knows(name) && self.rules.excludes(&spellings(name, Some(schema)))
        };
        self.mentions.any_hidden(text, syntax, context)
            || text.contains('.') && Words::of(text).qualified_names().any(is_excluded)
    }
}

/// SQLite's FTS4 stores the column `pin` as `c0pin`.
fn unnumbered(column: &str) -> &str {
    let number = column.strip_prefix('c').filter(|it| it.starts_with(char::is_numeric));
    number.map_or(column, |it| it.trim_start_matches(char::is_numeric))
}

fn text_of(fields: &[Field], name: &str) -> Option<String> {
    fields.iter().find(|field| field.name == name).map(|field| field.value.to_string())
}
