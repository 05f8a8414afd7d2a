//! Finds the table that a name in FROM stands for, or says why there is none.

use super::scope::{Item, Relation, Scope, Shape};
use super::{MAX_SUGGESTIONS, Resolver, STEPS_TO_COPY_A_COLUMN, start, typed};
use crate::Severity;
use crate::dialect::{Routines, listed};
use crate::plan::{Field, SourceKind, Type};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::schema::Table;
use ivd_catalog::model::TABLE;
use ivd_catalog::names::{Likeness, same};
use ivd_catalog::parts::{PARTITION, SHADOW_TABLE};
use sqlparser::ast::{FunctionArg, Ident};

/// Finding the nearest names goes through every table of the catalog.
const STEPS_TO_SUGGEST: usize = 200_000;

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

    pub fn relation(&self, shape: Shape) -> Relation {
        Relation::new(&self.name, &typed(self.parts), start(self.parts), shape)
    }

    /// One that has the engine's pseudo-columns.
    fn stored(&self, shape: Shape) -> Relation {
        let mut relation = self.relation(shape);
        relation.item.is_stored = true;
        relation
    }

    pub fn missing(&self) -> Relation {
        let mut relation = self.relation(Shape::open());
        relation.item.is_missing = true;
        relation
    }
}

impl Resolver<'_> {
    /// A CTE, a table, a system table or a routine. `scope` is what its arguments see.
    pub(super) fn relation(
        &mut self,
        parts: &[&Ident],
        arguments: Option<&[FunctionArg]>,
        scope: &Scope<'_>,
    ) -> Relation {
        let mut folded = parts.iter().rev().map(|part| self.dialect.fold(part));
        let (name, schema) = (folded.next().unwrap_or_default(), folded.next());
        let is_main =
            |schema: &String| self.dialect.unnamed_schema.is_some_and(|it| same(schema, it));
        let wanted = Wanted { parts, name, schema: schema.filter(|schema| !is_main(schema)) };

        if parts.len() == 1
            && arguments.is_none()
            && let Some((kind, shape)) = self.cte(&wanted.name, start(parts))
        {
            return Relation { kind, ..wanted.relation(shape) };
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
            return self.stored(tables.swap_remove(place), &wanted);
        }
        if let Some(relation) =
            self.routine(&wanted, arguments, scope).or_else(|| self.unlisted(&wanted))
        {
            return relation;
        }
        if self.dialect.system.has_table(wanted.schema.as_deref(), &wanted.name) {
            return self.system_table(&wanted);
        }
        self.no_table(&wanted, tables)
    }

    /// What can be read like a table, and is not among the catalog's tables.
    fn unlisted(&mut self, wanted: &Wanted<'_>) -> Option<Relation> {
        let system = &self.dialect.system;
        let path =
            self.dialect.names.search_path.iter().flatten().filter(|_| wanted.schema.is_none());
        let mut names =
            [wanted.full_name()].into_iter().chain(path.map(|it| format!("{it}.{}", wanted.name)));
        let find = |name: String| {
            let mut named = self.schema.definitions(&name).into_iter();
            named.find(|it| self.dialect.same_table(&it.name, &name))
        };
        match names.find_map(find) {
            Some(it) if it.kind == PARTITION => {
                let parent = self.schema.tables(&it.name).pop()?;
                return Some(self.stored(parent, wanted));
            }
            Some(it) if it.kind == SHADOW_TABLE => {
                return Some(
                    wanted.stored(Shape::of(it.values.into_iter().map(|it| (it, Type::default())))),
                );
            }
            Some(it) if it.kind == "SYNONYM" => {
                return Some(self.beyond_catalog(wanted, "is a synonym"));
            }
            Some(it) if it.kind == "SEQUENCE" && system.reads_sequences => {
                return Some(self.beyond_catalog(wanted, "is a sequence"));
            }
            _ => {}
        }
        if system.has_number_tables && is_number_table(&wanted.name) {
            return Some(
                wanted.stored(Shape::of([("seq", self.typer.rules.named("bigint unsigned"))])),
            );
        }
        let is_meant = |it: &ivd_catalog::types::DataType| match &wanted.schema {
            Some(schema) => *schema == it.schema,
            None => self.dialect.place_on_path(&it.schema).is_some(),
        };
        let mut rows = self.schema.data_types(&wanted.name).into_iter();
        let row =
            rows.find(|it| it.kind == TABLE && it.bare_name == wanted.name && is_meant(it))?;
        self.afford(row.members.len() * STEPS_TO_COPY_A_COLUMN);
        let columns =
            row.members.into_iter().map(|it| (it.name, self.typer.rules.named(&it.data_type)));
        Some(wanted.stored(Shape::of(columns)))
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

    fn stored(&mut self, table: Table, wanted: &Wanted<'_>) -> Relation {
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
            let offer = vec![self.dialect.spell_table(view)];
            self.problems.add(Severity::Warning, start(wanted.parts), text, offer);
        }
        let declared = self.schema.columns(table.id);
        let compared = shown.as_ref().map_or(0, Vec::len);
        if !self.afford(declared.len() * (STEPS_TO_COPY_A_COLUMN + compared)) {
            return wanted.missing();
        }
        let fields = declared.iter().map(|column| Field {
            name: column.name.as_str().into(),
            data_type: self.typer.rules.named(column.data_type.as_deref().unwrap_or_default()),
            nullable: column.nullable,
            is_secret: shown.iter().any(|all| all.iter().all(|it| !same(&it.name, &column.name))),
            is_invisible: column.is_invisible,
            // A view's triggers may take any value.
            is_generated: column.is_generated && !table.is_view,
            is_always_identity: column.identity.as_deref() == Some("ALWAYS"),
        });
        // A view that is broken has no columns in the catalog.
        let relation = wanted.stored(Shape {
            fields: fields.collect(),
            is_open: declared.is_empty() || table.is_partial,
        });
        let is_untyped = declared.iter().all(|it| it.data_type.is_none());
        let label = if self.dialect.same_table(&table.bare_name, &wanted.name) {
            table.name.clone()
        } else {
            typed(wanted.parts)
        };
        Relation {
            kind: SourceKind::Table(table),
            item: Item { label, is_untyped, ..relation.item },
            ..relation
        }
    }

    pub(super) fn system_table(&mut self, wanted: &Wanted<'_>) -> Relation {
        match self.dialect.system.columns.iter().find(|it| listed(it.0, &wanted.name)) {
            Some((_, names)) => wanted
                .stored(Shape::of(names.split_ascii_whitespace().map(|it| (it, Type::default())))),
            None => self.beyond_catalog(wanted, "is taken for a system table"),
        }
    }

    pub(super) fn beyond_catalog(&mut self, wanted: &Wanted<'_>, why: &str) -> Relation {
        let message = format!("{} {why}, so its columns are not checked.", typed(wanted.parts));
        self.problems.unchecked(start(wanted.parts), message);
        wanted.missing()
    }

    /// `near` has the tables whose names differ from the wanted one in case or in schema.
    fn no_table(&mut self, wanted: &Wanted<'_>, near: Vec<Table>) -> Relation {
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
        // With members, a name of three parts starts with its database.
        let names = &self.dialect.names;
        let names_database = names.has_members && wanted.parts.len() > 2;
        if names_database || is_elsewhere && near.is_empty() && names.reaches_other_databases {
            return self.beyond_catalog(wanted, "is in another database");
        }
        let spell = |table: &Table| self.dialect.spell_table(table);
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
            return if near.len() == 1 {
                self.stored(table.clone(), wanted)
            } else {
                wanted.missing()
            };
        }
        let mut offers = Vec::new();
        if !self.problems.is_full(Severity::Error) && self.afford(STEPS_TO_SUGGEST) {
            let ctes = self.ctes.iter().map(|cte| cte.name.as_str());
            let places = Likeness::to(&wanted.name).nearest(ctes, 1);
            offers
                .extend(places.into_iter().map(|place| self.dialect.spell(&self.ctes[place].name)));
            let tables = self.schema.nearest_tables(&wanted.name);
            offers.extend(tables.iter().map(|table| self.dialect.spell_table(table)));
            offers.truncate(MAX_SUGGESTIONS);
        }
        let remedy =
            if offers.is_empty() { " ivd__find_tables finds one by its meaning." } else { "" };
        let text = format!("There is no table or view {name}.{remedy}");
        self.problems.add(Severity::Error, at, text, offers);
        wanted.missing()
    }
}

/// MariaDB makes up `seq_1_to_10` and `seq_0_to_100_step_5`, with those numbers as their rows.
fn is_number_table(name: &str) -> bool {
    let is_number = |word: &&str| word.parse::<u64>().is_ok();
    match name.split('_').collect::<Vec<_>>()[..] {
        ["seq", from, "to", to] => [from, to].iter().all(is_number),
        ["seq", from, "to", to, "step", step] => [from, to, step].iter().all(is_number),
        _ => false,
    }
}
