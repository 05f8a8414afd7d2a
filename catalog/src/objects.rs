//! The list of objects that search goes through.

use crate::model::{COLUMN, Field, Listing, Object, TABLE, Table, is_view};
use crate::names::same;
use crate::parts::SHADOW_TABLE;
use crate::texts::{TextId, Texts};
use crate::written_columns::WrittenColumns;
use crate::{Catalog, TableFinder};
use rkyv::{Archive, Serialize};
use std::collections::HashSet;

/// The views that describe a Netsim catalog are no part of it.
const IVD_PREFIX: &str = "IVD$";

/// Objects rank by this first.
#[derive(Archive, Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rkyv(derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord))]
pub(crate) enum Class {
    Table,
    Column,
    Other,
}

/// Where an [`Object`] stands in the catalog.
#[derive(Archive, Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub class: Class,
    /// The table that it is, or belongs to.
    pub table: Option<u32>,
}

/// An [`Object`] and its place, in a quarter of the room: there is one for each column.
pub(crate) struct Row {
    pub place: Place,
    pub name: TextId,
    pub parent: Option<TextId>,
    pub kind: TextId,
    pub listing: Listing,
    pub schema: Option<TextId>,
    pub description: Option<TextId>,
    /// A position in [`Ranked::extras`].
    pub extra: u32,
}

pub(crate) struct Ranked {
    pub rows: Vec<Row>,
    /// The first is empty.
    pub extras: Vec<Vec<Field>>,
}

/// Takes the catalog's list, or makes one, and returns it in rank order. It has a row for every
/// table and column, though not each of those is listed.
pub(crate) fn rank(
    catalog: &mut Catalog,
    columns: &[WrittenColumns],
    finder: &TableFinder,
    texts: &mut Texts,
) -> Ranked {
    let own: usize = columns.iter().map(|it| 1 + it.texts.len()).sum();
    let (given, listing, room) = match catalog.objects.take() {
        Some(given) => (given, Listing::Unlisted, 0),
        None => (other_objects(catalog).collect(), Listing::Listed, own),
    };
    let mut list =
        Ranked { rows: Vec::with_capacity(room + given.len()), extras: vec![Vec::new()] };
    for object in given {
        list.add(place(&object, &catalog.tables, finder), object, texts);
    }
    list.add_tables(&catalog.tables, columns, listing, texts);
    list.mark_system(texts);
    list.sort(texts);
    list
}

impl Ranked {
    fn add(&mut self, place: Place, object: Object, texts: &mut Texts) {
        let extra = if object.extra.is_empty() { 0 } else { self.extras.len() as u32 };
        self.extras.extend((extra > 0).then_some(object.extra));
        self.rows.push(Row {
            place,
            name: texts.add(&object.name),
            parent: texts.add_optional(object.parent.as_ref()),
            kind: texts.add(&object.kind),
            listing: object.listing,
            schema: texts.add_optional(object.schema.as_ref()),
            description: texts.add_optional(object.description.as_ref()),
            extra,
        });
    }

    /// Adds tables and columns. As unlisted, only those that the list lacks.
    fn add_tables(
        &mut self,
        tables: &[Table],
        columns: &[WrittenColumns],
        listing: Listing,
        texts: &mut Texts,
    ) {
        let given = self.rows.iter().filter(|_| listing == Listing::Unlisted);
        let present: HashSet<_> =
            given.filter_map(|row| Some((row.place.class, row.place.table?, row.name))).collect();
        let column = texts.add(COLUMN);
        for (id, (table, columns)) in (0..).zip(tables.iter().zip(columns)) {
            let mut add = |class, kind, name, parent, description| {
                if !present.contains(&(class, id, name)) {
                    let (place, schema, extra) = (Place { class, table: Some(id) }, None, 0);
                    let row =
                        Row { place, name, parent, kind, listing, schema, description, extra };
                    self.rows.push(row);
                }
            };
            let (name, about) = (texts.add(&table.name), table.description.as_ref());
            add(Class::Table, texts.add(&table.kind), name, None, texts.add_optional(about));
            for (own_name, description) in &columns.texts {
                add(Class::Column, column, *own_name, Some(name), *description);
            }
        }
    }

    fn mark_system(&mut self, texts: &Texts) {
        let is_system =
            |row: &&Row| row.place.class == Class::Table && row.listing == Listing::System;
        let system_tables: HashSet<u32> =
            self.rows.iter().filter(is_system).filter_map(|row| row.place.table).collect();
        let is_ivd = |name: TextId| {
            texts[name].get(..IVD_PREFIX.len()).is_some_and(|it| same(it, IVD_PREFIX))
        };
        for row in &mut self.rows {
            let of_system = row.place.table.is_some_and(|table| system_tables.contains(&table));
            if of_system || is_ivd(row.name) || row.parent.is_some_and(is_ivd) {
                row.listing = Listing::System;
            }
        }
    }

    /// By class, and then as [`Object`]s sort.
    fn sort(&mut self, texts: &Texts) {
        let (rank, extras) = (&texts.ranks(), &self.extras);
        let head = |it: &Row| (it.place.class, rank(it.name), it.parent.map(rank));
        let tail = |it: &Row| {
            let about = (it.schema.map(rank), it.description.map(rank));
            (rank(it.kind), it.listing, about, &extras[it.extra as usize])
        };
        self.rows
            .sort_unstable_by(|a, b| head(a).cmp(&head(b)).then_with(|| tail(a).cmp(&tail(b))));
        // A function's overloads are one object.
        self.rows.dedup_by_key(|row| (row.name, row.parent, row.kind));
    }
}

fn place(row: &Object, tables: &[Table], finder: &TableFinder) -> Place {
    let itself = || finder.find(&row.name);
    let parent = || row.parent.as_ref().and_then(|name| finder.find(name));
    let has_own_word = || itself().is_some_and(|at| tables[at].kind == row.kind);
    let (class, table) = match row.kind.as_str() {
        COLUMN => (Class::Column, parent()),
        kind if kind == TABLE || is_view(kind) || has_own_word() => (Class::Table, itself()),
        _ => (Class::Other, parent()),
    };
    Place { class, table: table.map(|at| at as u32) }
}

fn object(kind: &str, name: &str, parent: Option<&String>, about: &Option<String>) -> Object {
    Object {
        kind: kind.to_owned(),
        name: name.to_owned(),
        parent: parent.cloned(),
        description: about.clone(),
        ..Object::default()
    }
}

fn other_objects(catalog: &Catalog) -> impl Iterator<Item = Object> {
    let indexes = catalog.indexes.iter().filter(|row| !row.system);
    let indexes = indexes.map(|row| object("INDEX", &row.name, Some(&row.table), &row.description));
    let triggers = catalog.triggers.iter();
    let triggers =
        triggers.map(|it| object("TRIGGER", &it.name, it.table.as_ref(), &it.description));
    let routines = catalog.routines.iter().map(|it| Object {
        schema: it.schema.clone(),
        ..object(&it.kind, &it.name, None, &it.description)
    });
    let definitions = catalog.definitions.iter().filter(|it| it.kind != SHADOW_TABLE);
    let definitions = definitions.map(|it| Object {
        schema: it.schema.clone(),
        parent: it.owner().map(str::to_owned),
        ..object(&it.kind, &it.name, None, &it.description)
    });
    indexes.chain(triggers).chain(routines).chain(definitions)
}
