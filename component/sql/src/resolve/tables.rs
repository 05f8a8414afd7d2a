//! Finds the table that a name in FROM stands for, or says why there is none.

use super::scope::{Column, Origin, Shape, Source};
use super::{
    Checker, MAX_SUGGESTIONS, STEPS_TO_ASK_THE_CATALOG, STEPS_TO_COPY_A_COLUMN, start, typed,
};
use crate::dialect::{Routines, listed};
use crate::problems::Severity;
use crate::schema::Table;
use ivd_catalog::names::{Likeness, same};
use sqlparser::ast::{FunctionArg, Ident};

/// Finding the nearest names goes through every table of the catalog.
const STEPS_TO_SUGGEST: usize = 200_000;

const STEPS_TO_FETCH_A_COLUMN: usize = 500;

/// A name in FROM, folded.
pub struct Wanted<'a> {
    pub parts: &'a [&'a Ident],
    pub schema: Option<String>,
    pub name: String,
}

impl Wanted<'_> {
    /// As the catalog's lookups take it.
    pub fn full_name(&self) -> String {
        match &self.schema {
            Some(schema) => format!("{schema}.{}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn source(&self, shape: Shape) -> Source {
        Source { name: self.name.clone(), label: typed(self.parts), shape, ..Source::default() }
    }

    pub fn missing(&self) -> Source {
        Source { is_missing: true, ..self.source(Shape::open()) }
    }
}

impl Checker<'_> {
    /// A CTE, a table, a system table or a routine.
    pub(super) fn relation(
        &mut self,
        parts: &[&Ident],
        arguments: Option<&[FunctionArg]>,
    ) -> Source {
        let mut folded = parts.iter().rev().map(|part| self.dialect.fold(part));
        let (name, schema) = (folded.next().unwrap_or_default(), folded.next());
        let is_main =
            |schema: &String| self.dialect.unnamed_schema.is_some_and(|it| same(schema, it));
        let wanted = Wanted { parts, name, schema: schema.filter(|schema| !is_main(schema)) };

        let cte = self.ctes.iter().rposition(|(name, _)| self.dialect.same(name, &wanted.name));
        if let Some(place) = cte.filter(|_| parts.len() == 1 && arguments.is_none()) {
            let Shape { columns, is_open } = self.ctes[place].1.clone();
            return match self.afford(columns.len() * STEPS_TO_COPY_A_COLUMN + self.ctes.len()) {
                true => wanted.source(Shape { columns, is_open }),
                false => {
                    self.ctes.iter_mut().for_each(|(_, shape)| *shape = Shape::open());
                    wanted.missing()
                }
            };
        }
        if !self.afford(STEPS_TO_ASK_THE_CATALOG) {
            return wanted.missing();
        }
        // SQLite gives a full-text table its search text as an argument.
        let may_be_table =
            arguments.is_none() || self.dialect.from.routines == Routines::VirtualTables;
        let mut tables =
            if may_be_table { self.schema.tables(&wanted.full_name()) } else { Vec::new() };
        if let Some(place) = tables.iter().position(|table| self.is_meant(table, &wanted)) {
            return self.stored(&tables.swap_remove(place), &wanted);
        }
        if let Some(source) = self.routine(&wanted, arguments) {
            return source;
        }
        if self.dialect.system.has_table(wanted.schema.as_deref(), &wanted.name) {
            return self.system_table(&wanted);
        }
        if self.dialect.system.reads_sequences && self.schema.has_sequence(&wanted.full_name()) {
            return self.beyond_catalog(&wanted, "is a sequence");
        }
        if self.dialect.system.reads_partitions && self.may_be_partition(&wanted) {
            return self
                .beyond_catalog(&wanted, "may be a partition, which the catalog leaves out");
        }
        self.no_table(&wanted, tables)
    }

    /// By the custom of `sale_2024` and `sale_default`.
    fn may_be_partition(&mut self, wanted: &Wanted<'_>) -> bool {
        let name = wanted.full_name();
        name.match_indices('_').any(|(at, _)| {
            let (parent, suffix) = name.split_at(at);
            (suffix == "_default" || suffix.contains(|letter: char| letter.is_ascii_digit()))
                && self.afford(STEPS_TO_ASK_THE_CATALOG)
                && !self.schema.tables(parent).is_empty()
        })
    }

    fn is_meant(&self, table: &Table, wanted: &Wanted<'_>) -> bool {
        let own_schema = table.schema.as_ref().or(self.dialect.names.default_schema.as_ref());
        let is_in_reach = match (&wanted.schema, own_schema) {
            (Some(wanted), Some(own)) => self.dialect.same_table(wanted, own),
            (Some(_), None) => false,
            (None, own) => {
                let path = self.dialect.names.search_path.as_deref().unwrap_or_default();
                table.name == table.bare_name || own.is_some_and(|own| path.contains(own))
            }
        };
        is_in_reach && self.dialect.same_table(&table.bare_name, &wanted.name)
    }

    pub(super) fn stored(&mut self, table: &Table, wanted: &Wanted<'_>) -> Source {
        if let [name] = wanted.parts {
            self.mind_reserved(name);
        }
        let view = self.schema.view_over(table.id);
        let shown = view.as_ref().map(|view| self.schema.columns(view.id));
        if let Some(view) = &view {
            let text = format!(
                "{} is the storage behind the view {}, which applies the user's rights.",
                table.name, view.name
            );
            let offer = vec![self.spell_table(view)];
            self.problems.add(Severity::Warning, start(wanted.parts), text, offer);
        }
        let declared = self.schema.columns(table.id);
        let compared = shown.as_ref().map_or(0, Vec::len);
        self.afford(declared.len() * (STEPS_TO_FETCH_A_COLUMN + compared));
        let origin = Some(Origin { mention: self.new_id(), table: table.id });
        let columns = declared.iter().map(|column| Column {
            origin,
            is_secret: shown.iter().any(|all| all.iter().all(|it| !same(&it.name, &column.name))),
            is_generated: column.is_generated,
            ..Column::named(&column.name)
        });
        // A view that is broken has no columns in the catalog.
        let shape = Shape { columns: columns.collect(), is_open: declared.is_empty() };
        Source {
            label: table.name.clone(),
            is_stored: true,
            is_untyped: declared.iter().all(|it| it.data_type.is_none()),
            ..wanted.source(shape)
        }
    }

    fn system_table(&mut self, wanted: &Wanted<'_>) -> Source {
        let shape = match self.dialect.system.columns.iter().find(|it| listed(it.0, &wanted.name)) {
            Some((_, names)) => Shape::of(names.split_ascii_whitespace()),
            None => return self.beyond_catalog(wanted, "is taken for a system table"),
        };
        Source { is_stored: true, ..wanted.source(shape) }
    }

    pub(super) fn beyond_catalog(&mut self, wanted: &Wanted<'_>, why: &str) -> Source {
        let message = format!("{} {why}, so its columns are not checked.", typed(wanted.parts));
        self.problems.unchecked(start(wanted.parts), message);
        wanted.missing()
    }

    /// `near` has the tables whose names differ from the wanted one in case or in schema.
    fn no_table(&mut self, wanted: &Wanted<'_>, near: Vec<Table>) -> Source {
        let (name, at) = (typed(wanted.parts), start(wanted.parts));
        let is_elsewhere = wanted.schema.as_ref().is_some_and(|schema| {
            !listed(self.dialect.names.foreign_schemas, schema)
                && self
                    .dialect
                    .names
                    .default_schema
                    .as_ref()
                    .is_none_or(|default| !same(default, schema))
        });
        if is_elsewhere && near.is_empty() && self.dialect.names.reaches_other_databases {
            return self.beyond_catalog(wanted, "is in another database");
        }
        let spell = |table: &Table| self.spell_table(table);
        if let [table, ..] = near.as_slice() {
            let in_other_schema =
                self.dialect.same_table(&table.bare_name, &wanted.name) && wanted.schema.is_none();
            let may_be_on_path = self.dialect.names.search_path.is_none();
            let (severity, text) = match in_other_schema {
                true if may_be_on_path => (Severity::Warning, "is not in the default schema"),
                true => (Severity::Error, "is not in the default schema"),
                false => (Severity::Error, "is not found in this letter case"),
            };
            let offers = near.iter().take(2 * MAX_SUGGESTIONS).map(spell).collect();
            self.problems.add(severity, at, format!("The table {name} {text}."), offers);
            return if near.len() == 1 { self.stored(table, wanted) } else { wanted.missing() };
        }
        let mut offers = Vec::new();
        if !self.problems.is_full(Severity::Error) && self.afford(STEPS_TO_SUGGEST) {
            let ctes = self.ctes.iter().map(|(name, _)| name.as_str());
            let places = Likeness::to(&wanted.name).nearest(ctes, 1);
            offers.extend(places.into_iter().map(|place| self.dialect.spell(&self.ctes[place].0)));
            let tables = self.schema.nearest_tables(&wanted.name);
            offers.extend(tables.iter().map(|table| self.spell_table(table)));
            offers.truncate(MAX_SUGGESTIONS);
        }
        let remedy =
            if offers.is_empty() { " ivd__find_tables finds one by its meaning." } else { "" };
        let text = format!("There is no table or view {name}.{remedy}");
        self.problems.add(Severity::Error, at, text, offers);
        wanted.missing()
    }
}
