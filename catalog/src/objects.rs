//! The list of objects that search goes through.

use crate::model::{COLUMN, Listing, Object, TABLE, Table, is_view};
use crate::names::same;
use crate::parts::SHADOW_TABLE;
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

/// Takes the catalog's list, or makes one, and returns it in rank order. It has a row for every
/// table and column, though not each of those is listed.
pub(crate) fn rank(catalog: &mut Catalog, finder: &TableFinder) -> Vec<(Place, Object)> {
    let mut rows = match catalog.objects.take() {
        Some(given) => complete(given, &catalog.tables, finder),
        None => {
            let own = tables_and_columns(&catalog.tables, Listing::Listed, |_, _| true);
            let others =
                other_objects(catalog).map(|row| (place(&row, &catalog.tables, finder), row));
            own.into_iter().chain(others).collect()
        }
    };
    let system_tables: HashSet<u32> = rows
        .iter()
        .filter(|(place, row)| place.class == Class::Table && row.listing == Listing::System)
        .filter_map(|(place, _)| place.table)
        .collect();
    let is_ivd = |name: &str| name.get(..IVD_PREFIX.len()).is_some_and(|it| same(it, IVD_PREFIX));
    for (place, row) in &mut rows {
        let of_system = place.table.is_some_and(|table| system_tables.contains(&table));
        if of_system || is_ivd(&row.name) || row.parent.as_deref().is_some_and(is_ivd) {
            row.listing = Listing::System;
        }
    }
    rows.sort_unstable_by(|a, b| (a.0.class, &a.1).cmp(&(b.0.class, &b.1)));
    // A function's overloads are one object.
    rows.dedup_by(|(_, a), (_, b)| (&a.name, &a.parent, &a.kind) == (&b.name, &b.parent, &b.kind));
    rows
}

fn complete(given: Vec<Object>, tables: &[Table], finder: &TableFinder) -> Vec<(Place, Object)> {
    let mut rows: Vec<_> =
        given.into_iter().map(|row| (place(&row, tables, finder), row)).collect();
    let present: HashSet<(Class, u32, &str)> = rows
        .iter()
        .filter_map(|(place, row)| Some((place.class, place.table?, row.name.as_str())))
        .collect();
    let missing = tables_and_columns(tables, Listing::Unlisted, |place, name| {
        place.table.is_some_and(|table| !present.contains(&(place.class, table, name)))
    });
    rows.extend(missing);
    rows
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

fn tables_and_columns(
    tables: &[Table],
    listing: Listing,
    wanted: impl Fn(Place, &str) -> bool,
) -> Vec<(Place, Object)> {
    let mut rows = Vec::new();
    for (id, table) in (0..).zip(tables) {
        let mut add = |class, kind: &str, name: &str, parent, description| {
            let place = Place { class, table: Some(id) };
            if wanted(place, name) {
                rows.push((place, Object { listing, ..object(kind, name, parent, description) }));
            }
        };
        add(Class::Table, &table.kind, &table.name, None, &table.description);
        for column in &table.columns {
            add(Class::Column, COLUMN, &column.name, Some(&table.name), &column.description);
        }
    }
    rows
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
