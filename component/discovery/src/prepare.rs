//! Reads a whole catalog, view first, and writes its index.

use crate::families;
use crate::finding::network::Network;
use crate::finding::terms::{Sort, Terms};
use crate::finding::titles::{self, Prefixes};
use crate::finding::{postings, texts, vocabulary};
use crate::joining::{self, Outline};
use crate::key::{Key, Written};
use crate::overview::Overview;
use crate::profile::{Profile, Profiles};
use crate::source::Source;
use std::collections::BTreeSet;

/// Builds the index of one snapshot, as blobs with their keys.
pub fn prepare(catalog: &impl Source, storage_prefix: &str) -> Vec<(String, Vec<u8>)> {
    let mut hints = catalog.hints();
    let mut terms = Terms::new(catalog.table_count() as usize + hints.len());
    let shown = |id: u32| catalog.pair(id, storage_prefix).map_or(id, |pair| pair.view);
    let mut written = Written::new();
    for (number, hint) in (0..).zip(&mut hints) {
        hint.tables =
            BTreeSet::from_iter(hint.tables.iter().copied().map(shown)).into_iter().collect();
        for title in &hint.titles {
            terms.add(catalog.table_count() + number, None, Sort::Summary, title);
        }
        written.push((Key::Hint(number), serde_json::to_vec(hint).unwrap_or_default()));
    }
    let read = |id| read(catalog, id, storage_prefix, &mut terms).unzip();
    let (outlines, mut profiles): (Vec<_>, Vec<Option<Profile>>) =
        (0..catalog.table_count()).map(read).unzip();
    for (table, uses) in catalog.uses() {
        profiles[shown(table) as usize].iter_mut().for_each(|profile| profile.uses += uses);
    }
    let outlines: Vec<Outline> = outlines.into_iter().map(Option::unwrap_or_default).collect();
    let (profiles, corpus) = (Profiles::new(profiles), terms.finish());

    written.push((Key::Families, families::write(&profiles.families)));
    let (graph, joins) =
        joining::write(catalog, storage_prefix, &outlines, &profiles.families, &mut written);

    let prefixes = Prefixes::new(&profiles, &corpus);
    let titles = titles::gather(&profiles, &corpus, &prefixes, &joins);
    postings::write(&profiles, &corpus, &titles, &mut written);
    vocabulary::write(&corpus.terms, &corpus.lexicon, &mut written);
    let network = Network::build(&profiles, &corpus, &joins, &graph);
    let overview = Overview::new(&profiles, &corpus, &prefixes, &network, &joins);
    written.extend([
        (Key::Graph, graph.0),
        (Key::Network, network.write()),
        (Key::Overview, overview.write()),
    ]);
    written.into_iter().map(|(key, bytes)| (key.to_string(), bytes)).collect()
}

/// Notes a table's words, and gives what else is kept of it. None for the storage table of a pair.
fn read(
    catalog: &impl Source,
    id: u32,
    storage_prefix: &str,
    terms: &mut Terms,
) -> Option<(Outline, Profile)> {
    let storage = match catalog.pair(id, storage_prefix) {
        Some(pair) if pair.storage == id => return None,
        pair => pair.and_then(|pair| catalog.table(pair.storage)),
    };
    let (table, keys) = (catalog.table(id)?, catalog.unique_keys(id, storage_prefix));
    texts::read(id, &table, storage.as_ref(), &catalog.codes(id, storage_prefix), terms);
    Some((Outline::new(&table, storage.as_ref(), &keys), Profile::new(id, table, storage, keys)))
}
