//! The databases. An engine is a module here and a line in [`ENGINES`].
//!
//! Engines block, and run on the runtime's blocking threads. Every query is a constant or the
//! operator's own, on a connection that cannot write.

#[cfg(any(feature = "firebird", feature = "mysql", feature = "postgres"))]
mod columns;
#[cfg(feature = "firebird")]
mod firebird;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(any(feature = "firebird", feature = "mysql", feature = "postgres", feature = "schema"))]
mod parameters;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "mysql", feature = "postgres"))]
mod remote;
mod reuse;
mod rows;
#[cfg(feature = "schema")]
mod schema_file;
#[cfg(feature = "sqlite")]
mod sqlite;
mod url;
mod version;

use ivd_catalog::model::Table;
use ivd_catalog::{Catalog, Supplement};
pub use reuse::{Ledger, Previous, Stamps};
pub use rows::{MAX_ROWS, Rows};
use std::time::Duration;
pub use url::{DatabaseUrl, may_hold_a_login};
pub use version::Version;

pub const ENGINES: &[&Engine] = &[
    #[cfg(feature = "firebird")]
    &firebird::ENGINE,
    #[cfg(feature = "postgres")]
    &postgres::ENGINE,
    #[cfg(feature = "mysql")]
    &mysql::ENGINE,
    #[cfg(feature = "sqlite")]
    &sqlite::ENGINE,
    #[cfg(feature = "schema")]
    &schema_file::ENGINE,
];

pub struct Engine {
    /// As in the WIT's `summary.engine`.
    pub name: &'static str,
    /// The URL schemes that mean it, the usual one first.
    pub schemes: &'static [&'static str],
    /// Refuses a URL that could never work, or gives warnings of what in it is not used. Each text
    /// follows the words "the URL", and holds no password.
    pub check_url: fn(&DatabaseUrl) -> Result<Vec<String>, String>,
    pub connect: fn(&Target) -> Result<Box<dyn Connection>>,
}

/// What to connect to.
#[derive(Clone, Debug)]
pub struct Target {
    pub url: DatabaseUrl,
    /// With none, the engine chooses.
    pub schemas: Vec<String>,
    pub connect_timeout: Duration,
    pub query_timeout: Duration,
}

/// An open, read-only connection. No call may outlast its timeout, or leave a transaction open.
pub trait Connection: Send {
    /// The engine's own catalog, without its system objects, in a number of round trips that
    /// does not grow with the tables. The caller runs `Catalog::resolve_keys` on it.
    fn native_catalog(&mut self) -> Result<Catalog>;

    /// The same catalog, for which an engine that can tell reads only the tables that have changed.
    fn changed_catalog(&mut self, _previous: Option<Previous<'_>>) -> Result<(Catalog, Stamps)> {
        Ok((self.native_catalog()?, Stamps::default()))
    }

    /// Whether locks hid a part of that catalog, so that only this connection can vouch for it.
    fn was_hindered(&self) -> bool {
        false
    }

    /// What else the engine knows of the catalog that it has just given.
    fn supplement(&mut self, _catalog: &Catalog) -> Result<Supplement> {
        Ok(Supplement::default())
    }

    /// What of that catalog could not be read, for the operator.
    fn problems(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// A cheap probe. It changes whenever those would, comments included and row
    /// estimates aside, and seldom otherwise. A false alarm costs a load, but no new snapshot.
    ///
    /// Values of different connections and processes are compared, so it must tell one server,
    /// database or account from another.
    fn schema_version(&mut self) -> Result<Version>;

    /// A cheap probe that changes whenever any row may have. With none, the `IVD$` views are read
    /// and compared at each revalidation. It follows [`Self::schema_version`].
    fn data_version(&mut self) -> Result<Option<Version>>;

    /// What the probes know, as JSON, which spares the next connection some work.
    fn memory(&self) -> Option<String> {
        None
    }

    /// Takes an earlier connection's memory before the first probe. That may be of another server.
    fn recall(&mut self, _memory: &str) {}

    /// Fails unless a new connection is of use, where opening it does not show that.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs a query on an `IVD$` view, or one of the operator's. A failure of the query alone
    /// leaves the connection usable.
    fn rows(&mut self, sql: &str) -> Result<Rows>;

    /// A name as SQL spells it.
    fn quote(&self, name: &str) -> String {
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    /// A table as SQL spells it, whatever the session's default schema.
    fn quote_table(&self, table: &Table) -> String {
        let parts = table.schema.iter().chain([&table.bare_name]).map(|name| self.quote(name));
        parts.collect::<Vec<_>>().join(".")
    }
}

/// Each text names the cause and the remedy, as a sentence without its capital and full stop.
#[derive(Clone, Debug, PartialEq)]
pub enum DatabaseError {
    /// No connection, or a lost one.
    Unreachable(String),
    /// The server answered, and would not let this account into this database.
    Refused(String),
    /// Another session's lock is in the way, so the last snapshot is the best there is.
    Busy(String),
    /// The database refused one query.
    Query(String),
}

pub type Result<T, E = DatabaseError> = std::result::Result<T, E>;

impl DatabaseError {
    pub fn text(&self) -> &str {
        let (Self::Unreachable(text) | Self::Refused(text) | Self::Busy(text) | Self::Query(text)) =
            self;
        text
    }

    /// Whether there is no connection, for either reason.
    pub fn is_unconnected(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Refused(_))
    }

    pub fn map_text(self, change: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Unreachable(text) => Self::Unreachable(change(&text)),
            Self::Refused(text) => Self::Refused(change(&text)),
            Self::Busy(text) => Self::Busy(change(&text)),
            Self::Query(text) => Self::Query(change(&text)),
        }
    }
}

impl From<ivd_catalog::TooLarge> for DatabaseError {
    fn from(error: ivd_catalog::TooLarge) -> Self {
        Self::Query(error.to_string())
    }
}
