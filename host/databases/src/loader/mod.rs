//! Makes one record's snapshot: the engine's own catalog, the `IVD$` views over it, and
//! annotations over both, the application's and then the operator's. It adds what people's SQL
//! teaches. All of it blocks.

pub mod annotations;
pub mod dictionary;
mod lazy_connection;
mod learning;
mod metadata;
mod overlay;
mod probe;
mod saved;
mod view_row;
pub mod views;

use crate::LOG;
use crate::engines::{Connection, Ledger, Previous, Result, Version};
use crate::options::Database;
use annotations::Annotations;
use dictionary::Dictionary;
use ivd_catalog::{Catalog, Snapshot, SnapshotRef, Supplement};
pub use lazy_connection::LazyConnection;
use learning::Learner;
use metadata::{MetadataRows, MetadataSource};
pub use probe::Change;
use probe::{Seen, SeenMetadata};
use saved::State;
use std::sync::Arc;

pub struct Loader {
    config: Arc<Database>,
    connection: LazyConnection,
    dictionary: Option<Dictionary>,
    annotations: Annotations,
    learner: Learner,
    state: State,
}

/// What the database gave, once a probe had told of a change.
struct Reading {
    catalog: Catalog,
    supplement: Supplement,
    warnings: Vec<String>,
    rows: MetadataRows,
    ledger: Ledger,
    /// The rest is for [`Seen`].
    schema: Version,
    connection: Option<Version>,
    metadata: Option<SeenMetadata>,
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
            state: State::default(),
            config,
        }
    }

    pub fn connection(&self) -> &LazyConnection {
        &self.connection
    }

    /// Whether the URL's files have come to name another database or login since this last asked.
    pub fn has_moved(&mut self) -> bool {
        self.connection.has_moved()
    }

    /// Logs in, and loads nothing.
    pub fn ping(&mut self) -> Result<()> {
        self.connection.ping()
    }

    /// Closes the connection. That costs no load later.
    pub fn disconnect(&mut self) {
        self.connection.close();
    }

    /// Probes the database, and loads all of it if it has changed or was never loaded.
    pub fn revalidate(&mut self) -> Result<Option<Loaded>> {
        self.probe()?.map_or(Ok(None), |change| self.load(change, None))
    }

    /// Gives nothing where the last snapshot is still right.
    pub fn probe(&mut self) -> Result<Option<Change>> {
        self.dictionary.iter_mut().for_each(Dictionary::refresh);
        self.annotations.refresh();
        self.learner.refresh();
        let inputs = self.inputs();
        let mut seen = self.state.seen.as_mut().filter(|seen| seen.inputs == inputs);
        let source =
            MetadataSource { options: &self.config.options, dictionary: self.dictionary.as_ref() };
        let (change, holds) = self.connection.run(|connection, id| {
            let mut change = Change::read(connection, id)?;
            let holds = match &mut seen {
                Some(seen) => seen.holds(&mut change, source, connection)?,
                None => false,
            };
            Ok((change, holds))
        })?;
        // The URL's file may have come to name another database.
        if inputs != self.inputs() {
            return Ok(Some(Change { rows: None, ..change }));
        }
        Ok((!holds).then_some(change))
    }

    /// Gives nothing after a false alarm: what is built on the last snapshot then stays good. The
    /// tables that have not changed are taken from `last`, where the engine can tell which.
    pub fn load(&mut self, change: Change, last: Option<&SnapshotRef>) -> Result<Option<Loaded>> {
        tracing::debug!(target: LOG, database = self.config.name, "reading the catalog");
        // After a failure half way, the probes may no longer speak of the last snapshot.
        self.state.seen = None;
        let (options, dictionary) = (&self.config.options, self.dictionary.as_ref());
        let previous = last.map(|snapshot| Previous { snapshot, ledger: &self.state.ledger });
        let mut change = Some(change);
        let reading = self.connection.run(|connection, id| {
            // A probe vouches only for what its own connection reads.
            let change = change.take().filter(|it| it.connection == id);
            let change = change.map_or_else(|| Change::read(connection, id), Ok)?;
            read(change, MetadataSource { options, dictionary }, previous, connection)
        })?;
        let Reading {
            mut catalog,
            mut supplement,
            mut warnings,
            rows,
            ledger,
            schema,
            connection,
            metadata,
        } = reading;

        catalog.resolve_keys()?;
        catalog.declare_foreign_keys();
        if let Some(views) = rows.views {
            overlay::apply(&mut catalog, views, options.catalog)?;
        }
        let application = dictionary.zip(rows.dictionary).map(|(it, rows)| it.annotations(rows));
        let mut annotation_problems =
            self.annotations.apply(&mut catalog, &mut supplement, application.as_ref())?;
        drop(application);
        annotation_problems.extend_from_slice(self.learner.problems());
        warnings.extend(self.learner.apply(&catalog, &mut supplement)?);
        let snapshot = Snapshot::build_with(catalog, supplement)?;

        let published = Some(Version::of(&(snapshot.bytes(), &annotation_problems, &warnings)));
        let is_new = self.state.published != published;
        let seen = Seen { inputs: self.inputs(), schema, connection, metadata };
        self.state = State { seen: Some(seen), ledger, published };
        Ok(is_new.then_some(Loaded { snapshot, annotation_problems, warnings }))
    }

    /// Which database it reads, and how.
    fn identity(&self) -> Version {
        Version::of(&(self.connection.url().identity(), self.config.options.identity()))
    }

    /// All that shapes a snapshot, but for the database.
    fn inputs(&self) -> Version {
        let dictionary = self.dictionary.as_ref().map(Dictionary::version);
        Version::of(&(
            self.identity(),
            dictionary,
            self.annotations.version(),
            self.learner.version(),
        ))
    }
}

fn read(
    change: Change,
    source: MetadataSource<'_>,
    previous: Option<Previous<'_>>,
    connection: &mut dyn Connection,
) -> Result<Reading> {
    let (catalog, stamps) = connection.changed_catalog(previous)?;
    let tables = source.tables(&catalog);
    let mut reading = Reading {
        supplement: connection.supplement(&catalog)?,
        warnings: connection.problems(),
        rows: MetadataRows::default(),
        ledger: Ledger::new(&catalog, stamps),
        catalog,
        schema: change.schema,
        connection: connection.was_hindered().then_some(change.connection),
        metadata: None,
    };
    if let Some(plan) = source.plan(&tables, connection)? {
        let (data, rows) = match change.rows {
            Some(fetched) => fetched,
            None => (connection.data_version()?, plan.read(connection)?),
        };
        reading.metadata = Some(SeenMetadata { tables, data, digest: rows.digest() });
        reading.rows = rows;
    }
    Ok(reading)
}
