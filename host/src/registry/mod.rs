//! The databases that the host knows, each with its current snapshot.

mod budget;
mod listing;
mod login;
mod master;
pub mod meter;
mod narrowing;
mod record;
mod revalidation;
mod scope;
mod source;
mod state;

use crate::Config;
use crate::config::database::Database;
use budget::Budget;
use ivd_catalog::names::same;
pub use listing::Listing;
use master::{Master, Wait};
pub use record::Record;
pub use scope::Scope;
use std::path::Path;
use std::sync::Arc;

pub struct Registry {
    configured: Vec<Arc<Record>>,
    master: Option<Arc<Master>>,
    budget: Arc<Budget>,
}

impl Registry {
    /// One that reads every snapshot from its database, and writes none to disk.
    pub fn new(config: &Config, previous: Option<&Self>) -> Self {
        Self::with_folder(config, previous, None)
    }

    /// One that keeps snapshots on disk as `[cache]` says, by default in the user's cache.
    pub fn with_cache(config: &Config, previous: Option<&Self>, default: Option<&Path>) -> Self {
        let folder = config.cache.folder.as_deref().or(default).filter(|_| config.cache.snapshots);
        Self::with_folder(config, previous, folder)
    }

    /// Records that `previous` has unchanged keep their connections and snapshots, unless `[cache]`
    /// has changed.
    fn with_folder(config: &Config, previous: Option<&Self>, folder: Option<&Path>) -> Self {
        let previous = previous.filter(|previous| previous.budget.settings == config.cache);
        let budget = match previous {
            Some(previous) => Arc::clone(&previous.budget),
            None => Budget::new(&config.cache, folder),
        };
        let known = previous.map_or(&[][..], |previous| &previous.configured);
        let known_master = previous.and_then(|previous| previous.master.as_ref());
        Self {
            configured: config
                .databases
                .iter()
                .map(|it| keep_or_create(it, known, &budget))
                .collect(),
            master: config.master.as_ref().map(|master| match known_master {
                Some(known) if known.config() == master => Arc::clone(known),
                _ => {
                    Master::new(master.clone(), known_master.map(Arc::as_ref), Arc::clone(&budget))
                }
            }),
            budget,
        }
    }

    /// In registry order. It waits for MASTER: for its first answer, and later for `max_wait`.
    pub async fn records(&self) -> Arc<[Arc<Record>]> {
        self.joined(&*self.listing(Wait::Fully).await).into()
    }

    /// Begins to read an endpoint's default database, where that is a record of the config.
    #[cfg(feature = "cli")]
    pub fn warm(&self, endpoint: &crate::config::endpoint::Endpoint) {
        let record = match endpoint.pin.as_ref().or(endpoint.default_database.as_ref()) {
            Some(name) => named(&self.configured, name),
            None => self.configured.first().cloned(),
        };
        record.iter().for_each(Record::warm);
    }

    /// The records as they are known, with no query.
    pub fn known(&self) -> Vec<Arc<Record>> {
        self.joined(&self.last_listing())
    }

    /// Why MASTER could not be read, the last time that it was asked.
    pub fn master_failure(&self) -> Option<String> {
        Some(self.master.as_ref()?.failure()?.text().to_owned())
    }

    /// What MASTER last said.
    pub fn last_listing(&self) -> Arc<Listing> {
        self.master.as_ref().map(|master| master.last_listing()).unwrap_or_default()
    }

    async fn listing(&self, how_long: Wait) -> Arc<Listing> {
        match &self.master {
            Some(master) => master.listing(how_long).await,
            None => Arc::default(),
        }
    }

    /// The records of the config, and then those of MASTER whose names they leave free.
    fn joined(&self, listing: &Listing) -> Vec<Arc<Record>> {
        let is_free = |it: &&Arc<Record>| named(&self.configured, &it.config().name).is_none();
        self.configured.iter().chain(listing.records.iter().filter(is_free)).cloned().collect()
    }

    /// One record. It waits for MASTER only as far as the answer depends on it.
    async fn find(&self, name: &str) -> Option<Arc<Record>> {
        if let Some(record) = named(&self.configured, name) {
            return Some(record);
        }
        let is_known = named(&self.last_listing().records, name).is_some();
        named(&self.listing(if is_known { Wait::Briefly } else { Wait::Fully }).await.records, name)
    }
}

fn named(records: &[Arc<Record>], name: &str) -> Option<Arc<Record>> {
    records.iter().find(|record| same(&record.config().name, name)).cloned()
}

fn keep_or_create(database: &Database, known: &[Arc<Record>], budget: &Arc<Budget>) -> Arc<Record> {
    let kept = known.iter().find(|record| record.config() == database);
    kept.cloned().unwrap_or_else(|| Record::new(database.clone(), budget))
}
