//! Firebird 3 to 5, over its wire protocol, with no client library.

mod blobs;
mod charsets;
mod errors;
mod objects;
mod probe;
mod select;
mod session;
mod settings;
mod source;
mod tables;
mod types;
mod wire;

use super::{Connection, Engine, Result, Rows, Target, Version};
use ivd_catalog::Catalog;
use probe::{Digests, Probe};
use session::Session;
use settings::Settings;

pub const ENGINE: Engine = Engine {
    name: "firebird",
    schemes: &["firebird", "firebirdsql", "fb"],
    check_url: |url| Settings::read(url).map(|settings| settings.warnings),
    connect: |target| Ok(Box::new(Firebird::open(target)?)),
};

struct Firebird {
    session: Session,
    probe: Probe,
    /// The digest of the grants from before this attachment read anything.
    rights: Option<Version>,
}

impl Firebird {
    fn open(target: &Target) -> Result<Self> {
        Ok(Self { session: Session::open(target)?, probe: Probe::default(), rights: None })
    }

    fn digests(&mut self) -> Result<Digests> {
        self.session.read(|transaction| self.probe.digests(transaction))
    }

    /// Itself, on a new attachment if the last is of no more use.
    fn reconnected(&mut self) -> Result<&mut Self> {
        if self.session.needs_replacing() {
            let history = self.probe.history;
            *self = Self { rights: self.rights, ..Self::open(self.session.target())? };
            self.probe.history = history;
        }
        Ok(self)
    }
}

impl Connection for Firebird {
    fn native_catalog(&mut self) -> Result<Catalog> {
        let session = &mut self.reconnected()?.session;
        let mut catalog = Catalog {
            engine: ENGINE.name.to_owned(),
            dialect: if session.is_dialect_1() { "firebird-1" } else { "firebird" }.to_owned(),
            version: Some(session.version().to_owned()),
            ..Catalog::default()
        };
        session.read(|transaction| {
            let types = types::Types::read(transaction)?;
            objects::read(transaction, &types, &mut catalog)?;
            tables::read(transaction, &types, &mut catalog)
        })?;
        Ok(catalog)
    }

    fn schema_version(&mut self) -> Result<Version> {
        let mut digests = self.reconnected()?.digests()?;
        // An attachment keeps the rights that it first saw.
        if self.rights.is_some_and(|rights| rights != digests.rights) {
            *self = Self::open(self.session.target())?;
            digests.schema = self.digests()?.schema;
        }
        self.rights = Some(digests.rights);
        Ok(Version::of(&(self.session.identity(), self.probe.history_id(), digests)))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        let Self { session, probe, .. } = self.reconnected()?;
        session.read(|transaction| probe.quiet_period(transaction))
    }

    fn memory(&self) -> Option<String> {
        serde_json::to_string(&self.probe.history).ok()
    }

    fn recall(&mut self, memory: &str) {
        self.probe.history = serde_json::from_str(memory).unwrap_or_default();
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.reconnected()?.session.read(|transaction| transaction.rows(sql))
    }

    fn quote(&self, name: &str) -> String {
        // In dialect 1, double quotes make a string.
        match self.session.is_dialect_1() {
            true => name.to_owned(),
            false => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }
}
