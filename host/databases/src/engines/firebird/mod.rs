//! Firebird 3 to 5, over its wire protocol, with no client library.

mod charsets;
mod errors;
mod objects;
mod probe;
mod relay;
mod select;
mod session;
mod settings;
mod shape;
mod source;
mod tables;
mod types;

use super::{Connection, Engine, Result, Rows, Target, Version};
use ivd_catalog::Catalog;
use probe::Probe;
use session::Session;
use settings::Settings;

pub const ENGINE: Engine = Engine {
    name: "firebird",
    schemes: &["firebird", "firebirdsql", "fb"],
    check_url: |url| Settings::read(url).map(|_| Vec::new()),
    connect: |target| Ok(Box::new(Firebird::open(target)?)),
};

struct Firebird {
    session: Session,
    probe: Probe,
}

impl Firebird {
    fn open(target: &Target) -> Result<Self> {
        Ok(Self { session: Session::open(target)?, probe: Probe::default() })
    }

    /// Itself, on a new attachment if the last is of no more use.
    fn renewed(&mut self) -> Result<&mut Self> {
        if self.session.is_spent() {
            *self = Self::open(self.session.target())?;
        }
        Ok(self)
    }
}

impl Connection for Firebird {
    fn native_catalog(&mut self) -> Result<Catalog> {
        let session = &mut self.renewed()?.session;
        let mut catalog = Catalog {
            engine: ENGINE.name.to_owned(),
            dialect: if session.is_dialect_1() { "firebird-1" } else { "firebird" }.to_owned(),
            version: Some(session.version().to_owned()),
            ..Catalog::default()
        };
        session.read(|transaction| {
            let types = types::Types::read(transaction)?;
            tables::read(transaction, &types, &mut catalog)?;
            objects::read(transaction, &types, &mut catalog)
        })?;
        Ok(catalog)
    }

    fn schema_version(&mut self) -> Result<Version> {
        let Self { session, probe } = self.renewed()?;
        session.read(|transaction| probe.schema_version(transaction))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        let Self { session, probe } = self.renewed()?;
        session.read(|transaction| probe.lull(transaction))
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.renewed()?.session.read(|transaction| transaction.rows(sql))
    }

    fn quote(&self, name: &str) -> String {
        // In dialect 1, double quotes make a string.
        match self.session.is_dialect_1() {
            true => name.to_owned(),
            false => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }
}
