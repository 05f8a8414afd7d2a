//! Reads a whole catalog, view first, and writes its index.

use crate::finding::terms::{Sort, Terms};
use crate::joining::Graph;
use crate::joining::guesses::Guesser;
use crate::joining::joins::Joiner;
use crate::joining::outline::{Field, Outline, TypeFamily};
use crate::key::{Key, Written};
use crate::source::Source;
use ivd_catalog::model::{Column, Table};

/// Builds the index of one snapshot, as blobs with their keys.
pub fn prepare(catalog: &impl Source, storage_prefix: &str) -> Vec<(String, Vec<u8>)> {
    let ids = 0..catalog.table_count();
    let pairs: Vec<_> = ids.clone().map(|id| catalog.pair(id, storage_prefix)).collect();
    let shown_as: Vec<u32> =
        ids.clone().zip(&pairs).map(|(id, pair)| pair.map_or(id, |it| it.view)).collect();
    let mut terms = Terms::new(ids.len());
    let mut outlines = Vec::new();
    for (id, pair) in ids.clone().zip(&pairs) {
        let table = catalog.table(id).filter(|_| shown_as[id as usize] == id);
        let storage = pair.and_then(|pair| catalog.table(pair.storage));
        let outline = table.map(|table| read_table(id, &table, storage.as_ref(), &mut terms));
        outlines.push(outline.unwrap_or_default());
    }

    let mut written = Written::new();
    terms.write(&mut written);
    for (id, outline) in ids.clone().zip(&mut outlines) {
        outline.set_keys(&catalog.unique_keys(id, storage_prefix));
    }
    let joiner = Joiner { outlines: &outlines, guesser: Guesser::new(&outlines) };
    let mut links = Vec::new();
    for id in ids.clone() {
        let joins = match shown_as[id as usize] == id {
            true => joiner.joins(
                id,
                catalog.relationships(id, storage_prefix),
                &catalog.excluded_guesses(id, storage_prefix),
            ),
            false => Vec::new(),
        };
        links.push(joins.iter().map(|join| join.link()).collect());
        if !joins.is_empty() {
            written.push((Key::Joins(id), serde_json::to_vec(&joins).unwrap_or_default()));
        }
    }
    let tables = ids.filter(|id| shown_as[*id as usize] == *id).count();
    written.push((Key::Graph, Graph::build(links, tables).0));
    written.into_iter().map(|(key, bytes)| (key.to_string(), bytes)).collect()
}

/// Notes a table's words, and gives its outline. Its storage table's count too.
fn read_table(id: u32, table: &Table, storage: Option<&Table>, terms: &mut Terms) -> Outline {
    let mut outline = Outline {
        schema: table.schema.clone(),
        name: table.bare_name.clone(),
        columns: table.columns.iter().map(field).collect(),
        ..Outline::default()
    };
    terms.add(id, None, Sort::Name, &table.bare_name);
    if let Some(schema) = table.schema.as_ref().filter(|_| table.name != table.bare_name) {
        terms.add(id, None, Sort::Prose, schema);
    }
    for (layer, is_own) in [(table, true)].into_iter().chain(storage.map(|it| (it, false))) {
        let mut add = |column, sort, text: &str| terms.add(id, column, sort, text);
        layer.description.iter().for_each(|text| add(None, Sort::Prose, text));
        for (at, column) in layer.columns.iter().enumerate() {
            let place = if is_own { Some(at) } else { outline.place(&column.name) };
            let Some(place) = place else { continue };
            if is_own {
                add(Some(place), Sort::Name, &column.name);
            }
            for text in column.description.iter().chain(&column.enum_values) {
                add(Some(place), Sort::Prose, text);
            }
            // A view's columns rarely say what their storage's do.
            outline.columns[place].is_nullable &= column.nullable != Some(false);
        }
        read_labels(layer, &outline, add);
    }
    outline
}

fn field(column: &Column) -> Field {
    let family = TypeFamily::of(column.data_type.as_deref());
    Field { name: column.name.clone(), family, is_nullable: true }
}

/// Captions and attributes, but for those of a column that only a storage table has.
fn read_labels(layer: &Table, outline: &Outline, mut add: impl FnMut(Option<usize>, Sort, &str)) {
    let mut add = |column: &Option<String>, sort, text: Option<&str>| {
        let place = column.as_ref().map(|name| outline.place(name));
        if let Some(text) = text.filter(|_| place != Some(None)) {
            add(place.flatten(), sort, text);
        }
    };
    for row in &layer.captions {
        add(&row.column, Sort::Caption, row.caption.as_deref());
        add(&row.column, Sort::Prose, row.description.as_deref());
    }
    for row in &layer.attributes {
        add(&row.column, Sort::Prose, row.name.rsplit('.').next());
        add(&row.column, Sort::Prose, row.value.as_deref());
    }
}
