//! Reads a whole catalog, view first, and writes its index.

use crate::families;
use crate::finding::terms::Terms;
use crate::finding::texts;
use crate::joining::Graph;
use crate::joining::guesses::Guesser;
use crate::joining::joins::Joiner;
use crate::joining::outline::{Field, Outline, TypeFamily};
use crate::key::{Key, Written};
use crate::profile::Profile;
use crate::source::Source;
use ivd_catalog::families::Families;
use ivd_catalog::model::{Column, Table};

/// Builds the index of one snapshot, as blobs with their keys.
pub fn prepare(catalog: &impl Source, storage_prefix: &str) -> Vec<(String, Vec<u8>)> {
    let ids = 0..catalog.table_count();
    let pairs: Vec<_> = ids.clone().map(|id| catalog.pair(id, storage_prefix)).collect();
    let shown_as: Vec<u32> =
        ids.clone().zip(&pairs).map(|(id, pair)| pair.map_or(id, |it| it.view)).collect();
    let mut terms = Terms::new(ids.len());
    let (mut outlines, mut profiles) = (Vec::new(), Vec::new());
    for (id, pair) in ids.clone().zip(&pairs) {
        let table = catalog.table(id).filter(|_| shown_as[id as usize] == id);
        let storage = pair.and_then(|pair| catalog.table(pair.storage));
        outlines.push(table.as_ref().map(|it| outline(it, storage.as_ref())).unwrap_or_default());
        if let Some(table) = table {
            texts::read(id, &table, storage.as_ref(), &mut terms);
            profiles.push(Profile::new(id, table, storage));
        }
    }

    let families = Families::find(profiles.iter().map(Profile::shape));
    let mut written: Written = vec![(Key::Families, families::write(&families))];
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

fn outline(table: &Table, storage: Option<&Table>) -> Outline {
    let mut outline = Outline {
        schema: table.schema.clone(),
        name: table.bare_name.clone(),
        columns: table.columns.iter().map(field).collect(),
        ..Outline::default()
    };
    // A view's columns rarely say what their storage's do.
    for column in storage.iter().flat_map(|it| &it.columns) {
        if let Some(place) = outline.place(&column.name) {
            outline.columns[place].is_nullable &= column.nullable != Some(false);
        }
    }
    outline
}

fn field(column: &Column) -> Field {
    let family = TypeFamily::of(column.data_type.as_deref());
    Field { name: column.name.clone(), family, is_nullable: column.nullable != Some(false) }
}
