//! MySQL and MariaDB. It reads `information_schema`, which shows whatever the account has any
//! privilege on.

mod connect;
mod keys;
mod native;
mod objects;
mod probe;
mod session;
mod settings;
mod text;

use super::remote::{self, Driver};
use super::{Connection, Engine, Result, Rows, Target, Version};
use ivd_catalog::Catalog;
use probe::{Signs, Watch};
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
    watch: Watch,
}

impl MySql {
    fn open(target: &Target) -> Result<Self> {
        let settings = Settings::read(&target.url).map_err(remote::bad_url)?;
        let connect_timeout = settings.connect_timeout.unwrap_or(target.connect_timeout);
        let driver = Driver::new(settings.address.clone())?;
        let connecting = connect::connect(&settings, target.query_timeout);
        let (link, server) = driver.run(("connect_timeout", connect_timeout), connecting)?;
        let target = Target { connect_timeout, ..target.clone() };
        Ok(Self { session: Session { link, driver, server, target }, watch: Watch::default() })
    }
}

impl Connection for MySql {
    fn native_catalog(&mut self) -> Result<Catalog> {
        native::read(&mut self.session)
    }

    fn schema_version(&mut self) -> Result<Version> {
        let signs = Signs::read(&mut self.session)?;
        Ok(Version::of(&self.watch.last_doubt(signs, Instant::now())))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        Ok(Signs::read(&mut self.session)?.data_version())
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.session.rows(sql)
    }

    fn quote(&self, name: &str) -> String {
        text::quote_name(name)
    }
}
