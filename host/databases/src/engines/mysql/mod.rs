//! MySQL and MariaDB. It reads `information_schema`, which shows whatever the account has any
//! privilege on.

mod activity;
mod builder;
mod connect;
mod environment;
mod errors;
mod keys;
mod native;
mod objects;
mod probe;
mod server;
mod session;
mod settings;
mod text;
mod tls_settings;

use super::{Connection, Engine, Result, Rows, Target, Version};
use activity::Activity;
use ivd_catalog::Catalog;
use probe::Probe;
use session::Session;
use settings::Settings;
use std::time::Instant;

pub const ENGINE: Engine = Engine {
    name: "mysql",
    schemes: &["mysql", "mariadb", "mysql2"],
    check_url: |url| Settings::read(url).map(|settings| settings.warnings),
    connect: |target| Ok(Box::new(MySql::open(target)?)),
};

struct MySql {
    session: Session,
    probe: Probe,
    /// The digest of the rights and settings that the session began with.
    environment: Option<Version>,
}

impl MySql {
    fn open(target: &Target) -> Result<Self> {
        Ok(Self { session: Session::open(target)?, probe: Probe::default(), environment: None })
    }
}

impl Connection for MySql {
    fn native_catalog(&mut self) -> Result<Catalog> {
        native::read(&mut self.session)
    }

    fn schema_version(&mut self) -> Result<Version> {
        let environment = environment::digest(&mut self.session)?;
        if self.environment.is_some_and(|before| before != environment) {
            *self = Self::open(&self.session.target)?;
        }
        self.environment = Some(environment);
        let activity = Activity::read(&mut self.session)?;
        let count_tables = || count_tables(&mut self.session);
        Ok(Version::of(&self.probe.last_possible_change(activity, Instant::now(), count_tables)?))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        Ok(Activity::read(&mut self.session)?.data_version())
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.session.rows(sql)
    }

    fn quote(&self, name: &str) -> String {
        text::quote_name(name)
    }
}

fn count_tables(session: &mut Session) -> Result<usize> {
    let mut count = 0;
    session.each("TABLES", "TABLE_SCHEMA", "NULL", |_| count += 1)?;
    Ok(count)
}
