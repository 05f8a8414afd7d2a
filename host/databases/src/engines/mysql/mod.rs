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
use environment::Environment;
use ivd_catalog::Catalog;
use probe::Probe;
use session::Session;
use settings::Settings;
use std::time::SystemTime;

pub const ENGINE: Engine = Engine {
    name: "mysql",
    schemes: &["mysql", "mariadb", "mysql2"],
    check_url: |url| Settings::read(url).map(|settings| settings.warnings),
    connect: |target| Ok(Box::new(MySql::open(target)?)),
};

struct MySql {
    session: Session,
    /// Of the server's present run.
    server: Version,
    /// The rights and settings that the session began with.
    environment: Option<Environment>,
    probe: Probe,
    /// The server and the environment that `probe` speaks of.
    probed: Option<Version>,
}

impl MySql {
    fn open(target: &Target) -> Result<Self> {
        let mut session = Session::open(target)?;
        let server = environment::server(&mut session)?;
        Ok(Self { session, server, environment: None, probe: Probe::default(), probed: None })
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
        let identity = Version::of(&(self.server, environment.public));
        if self.probed.replace(identity) != Some(identity) {
            self.probe = Probe::default();
        }
        let activity = Activity::read(&mut self.session)?;
        let count_tables = || count_tables(&mut self.session);
        let change = self.probe.last_possible_change(activity, SystemTime::now(), count_tables)?;
        Ok(Version::of(&(identity, change)))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        Ok(Activity::read(&mut self.session)?.data_version())
    }

    fn memory(&self) -> Option<String> {
        serde_json::to_string(&(self.probed, &self.probe)).ok()
    }

    fn recall(&mut self, memory: &str) {
        (self.probed, self.probe) = serde_json::from_str(memory).unwrap_or_default();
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
