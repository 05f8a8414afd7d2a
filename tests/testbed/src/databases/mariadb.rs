//! MariaDB, from Debian's packages.

use super::mysql::{CREATE_OWNER, READY, client, listening, with_data};
use super::server::ServerSetup;
use super::{Brand, Database};
use crate::install;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// For a server of one's own, or a database with more to it than [`database`] gives.
pub static BRAND: Brand = Brand {
    engine: "mariadb",
    scheme: "mariadb",
    packages: &["mariadb-server-core", "mariadb-client-core"],
    install: install::debian,
    initialize: |programs, setup| {
        let mut install = on_data(programs, "bin/mariadb-install-db", setup);
        install.args(["--auth-root-authentication-method=normal", "--skip-test-db", "--force"]);
        Ok(install)
    },
    server: |programs, setup| Ok(listening(on_data(programs, "sbin/mariadbd", setup), setup)),
    ready: READY,
    client: |programs, port, database| client(unpacked(programs, "bin/mariadb"), port, database),
    dump,
    create_owner: CREATE_OWNER,
    shared: OnceLock::new(),
};

/// A new, empty database.
pub fn database() -> Result<Box<dyn Database>> {
    Ok(Box::new(BRAND.database()?))
}

/// The folder of the plugins that are not built in, for `--plugin-dir`.
pub fn plugins() -> Result<PathBuf> {
    Ok(install::debian("mariadb-plugins", &["mariadb-server"])?.join("usr/lib/mysql/plugin"))
}

fn unpacked(programs: &Path, program: &str) -> Command {
    let mut command = Command::new(programs.join("usr").join(program));
    command.env("LD_LIBRARY_PATH", install::debian_libraries(programs));
    command
}

fn on_data(programs: &Path, program: &str, setup: &ServerSetup) -> Command {
    let mut command = with_data(unpacked(programs, program), &programs.join("usr"), setup);
    command.args(["--innodb-log-file-size=16M", "--debug-no-sync"]);
    command
}

fn dump(_: &Path, port: u16) -> Result<Command> {
    let programs = crate::install::debian("mariadb-dump", &["mariadb-client"])?;
    let mut dump = super::mysql::dump_with(&programs.join("usr/bin/mariadb-dump"), port);
    dump.env("LD_LIBRARY_PATH", crate::install::debian_libraries(&programs));
    Ok(dump)
}
