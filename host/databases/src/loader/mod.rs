//! Makes one record's snapshot: the engine's own catalog, the `IVD$` views over it, and
//! annotations over both, the application's and then the operator's. It adds what people's SQL
//! teaches. All of it blocks.

pub mod annotations;
pub mod dictionary;
mod lazy_connection;
mod learning;
mod metadata;
mod overlay;
mod view_row;
pub mod views;

use crate::LOG;
use crate::engines::{Connection, Result, Version};
use crate::options::Database;
use annotations::Annotations;
use dictionary::Dictionary;
use ivd_catalog::{Catalog, Snapshot, Supplement};
pub use lazy_connection::LazyConnection;
use learning::Learner;
use metadata::{MetadataPlan, MetadataRows};
use std::sync::Arc;

pub struct Loader {
    config: Arc<Database>,
    connection: LazyConnection,
    dictionary: Option<Dictionary>,
    annotations: Annotations,
    learner: Learner,
    seen: Option<Seen>,
    /// The digest of the last [`Loaded`].
    published: Option<Version>,
}

/// What the last snapshot was made from.
struct Seen {
    schema: Version,
    /// Which connection `data` came from, and what it said.
    data: Option<(u64, Version)>,
    /// How the `IVD$` views and the dictionary are read, and the digest of their rows.
    metadata: Option<(MetadataPlan, Version)>,
}

/// What the database gave, once a probe had told of a change.
struct Reading {
    catalog: Catalog,
    supplement: Supplement,
    warnings: Vec<String>,
    metadata: MetadataRows,
    seen: Seen,
}

/// A new snapshot.
pub struct Loaded {
    pub snapshot: Snapshot,
    /// Files and folders that are broken, and annotations that match nothing.
    pub annotation_problems: Vec<String>,
    /// What else was skipped, such as a statement of a schema file.
    pub warnings: Vec<String>,
}

impl Loader {
    pub fn new(config: Arc<Database>) -> Self {
        let dictionary = config.options.dictionary.clone().map(Dictionary::new);
        let annotations = Annotations::new(&config.options);
        Self {
            connection: LazyConnection::new(config.target()),
            dictionary,
            annotations,
            learner: Learner::new(&config.options),
            seen: None,
            published: None,
            config,
        }
    }

    pub fn connection(&self) -> &LazyConnection {
        &self.connection
    }

    /// Probes the database, and loads it if it has changed or was never loaded.
    pub fn revalidate(&mut self) -> Result<Option<Loaded>> {
        let has_new_dictionary = self.dictionary.as_mut().is_some_and(Dictionary::refresh);
        if has_new_dictionary | self.annotations.refresh() | self.learner.refresh() {
            self.seen = None;
        }
        let (config, dictionary, seen) = (&self.config, self.dictionary.as_ref(), &mut self.seen);
        let read = self.connection.run(|connection, number| {
            read_if_changed(config, dictionary, seen, connection, number)
        })?;
        let Some(Reading { mut catalog, mut supplement, mut warnings, metadata, seen }) = read
        else {
            return Ok(None);
        };

        catalog.resolve_keys()?;
        catalog.declare_foreign_keys();
        if let Some(views) = metadata.views {
            overlay::apply(&mut catalog, views, self.config.options.catalog)?;
        }
        let application =
            dictionary.zip(metadata.dictionary).map(|(it, rows)| it.annotations(rows));
        let mut annotation_problems =
            self.annotations.apply(&mut catalog, &mut supplement, application.as_ref())?;
        annotation_problems.extend_from_slice(self.learner.problems());
        warnings.extend(self.learner.apply(&catalog, &mut supplement)?);
        let snapshot = Snapshot::build_with(catalog, supplement)?;
        self.seen = Some(seen);
        // A probe may give a false alarm. What is built on the last snapshot then stays good.
        let digest = Version::of(&(snapshot.bytes(), &annotation_problems, &warnings));
        let is_new = self.published.replace(digest) != Some(digest);
        Ok(is_new.then_some(Loaded { snapshot, annotation_problems, warnings }))
    }
}

/// The probes come before what they vouch for, so that a change in between shows next time.
fn read_if_changed(
    config: &Database,
    dictionary: Option<&Dictionary>,
    seen: &mut Option<Seen>,
    connection: &mut dyn Connection,
    connection_number: u64,
) -> Result<Option<Reading>> {
    let schema = connection.schema_version()?;
    let data_version = |connection: &mut dyn Connection| -> Result<_> {
        Ok(connection.data_version()?.map(|version| (connection_number, version)))
    };
    let mut fetched = None;
    if let Some(seen) = seen.as_mut().filter(|seen| seen.schema == schema) {
        let Some((plan, digest)) = &seen.metadata else { return Ok(None) };
        let data = data_version(connection)?;
        if data.is_some() && data == seen.data {
            return Ok(None);
        }
        let rows = plan.read(connection)?;
        if rows.digest() == *digest {
            seen.data = data;
            return Ok(None);
        }
        fetched = Some((data, rows));
    }
    tracing::debug!(target: LOG, database = config.name, "reading the catalog");
    let catalog = connection.native_catalog()?;
    let supplement = connection.supplement(&catalog)?;
    let warnings = connection.problems();
    let Some(plan) = MetadataPlan::new(&config.options, dictionary, &catalog, connection)? else {
        let seen = Seen { schema, data: None, metadata: None };
        return Ok(Some(Reading {
            catalog,
            supplement,
            warnings,
            metadata: MetadataRows::default(),
            seen,
        }));
    };
    let (data, rows) = match fetched {
        Some(fetched) => fetched,
        None => (data_version(connection)?, plan.read(connection)?),
    };
    let seen = Seen { schema, data, metadata: Some((plan, rows.digest())) };
    Ok(Some(Reading { catalog, supplement, warnings, metadata: rows, seen }))
}
