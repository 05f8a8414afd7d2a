//! Reads a whole catalog, view first, and writes its index.

use crate::families;
use crate::finding::terms::Terms;
use crate::finding::texts;
use crate::joining::{self, Outline};
use crate::key::{Key, Written};
use crate::profile::Profile;
use crate::source::Source;
use ivd_catalog::families::Families;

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
        let outline = table.as_ref().map(|table| {
            Outline::new(table, storage.as_ref(), &catalog.unique_keys(id, storage_prefix))
        });
        outlines.push(outline.unwrap_or_default());
        if let Some(table) = table {
            texts::read(id, &table, storage.as_ref(), &mut terms);
            profiles.push(Profile::new(id, table, storage));
        }
    }

    let families = Families::find(profiles.iter().map(Profile::shape));
    let mut written: Written = vec![(Key::Families, families::write(&families))];
    terms.write(&mut written);
    let (graph, _) = joining::write(catalog, storage_prefix, &outlines, &families, &mut written);
    written.push((Key::Graph, graph.0));
    written.into_iter().map(|(key, bytes)| (key.to_string(), bytes)).collect()
}
