//! Reads a whole catalog, view first, and writes its index.

use crate::families;
use crate::finding::network::Network;
use crate::finding::terms::Terms;
use crate::finding::titles::{self, Prefixes};
use crate::finding::{hints, postings, texts, vocabulary};
use crate::joining::{self, Outline};
use crate::key::{Key, Written};
use crate::overview::Overview;
use crate::profile::{Profile, Profiles};
use crate::source::Source;

/// Builds the index of one snapshot, as blobs with their keys.
pub fn prepare(catalog: &impl Source, storage_prefix: &str) -> Vec<(String, Vec<u8>)> {
    let (ids, hints) = (catalog.table_count(), catalog.hints());
    let shown = |id: u32| catalog.pair(id, storage_prefix).map_or(id, |pair| pair.view);
    let (mut terms, mut written) = (Terms::new(ids as usize + hints.len()), Written::new());
    hints::write(hints, ids, shown, &mut terms, &mut written);
    let read = |id| read(catalog, id, storage_prefix, &mut terms).unzip();
    let (outlines, mut profiles): (Vec<_>, Vec<Option<Profile>>) = (0..ids).map(read).unzip();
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
