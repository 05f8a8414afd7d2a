//! MySQL, from conda-forge, and what MariaDB has in common with it.

use super::server::ServerSetup;
use super::{Brand, Database, DatabaseServer};
use crate::install;
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, OnceLock};

/// For a server of one's own, or a database with more to it than [`database`] gives.
pub static BRAND: Brand = Brand {
    engine: "mysql",
    scheme: "mysql",
    packages: &["mysql-server=9.6.0", "mysql-client=9.6.0"],
    install: install::conda,
    initialize: |programs, setup| {
        let mut mysqld = mysqld(programs, setup);
        mysqld.arg("--initialize-insecure");
        Ok(mysqld)
    },
    server: |programs, setup| {
        // Copies of one data folder would share its UUID, and refuse to replicate each other.
        let _ = std::fs::remove_file(setup.data.join("auto.cnf"));
        Ok(listening(mysqld(programs, setup), setup))
    },
    ready: READY,
    client: |programs, port, database| {
        let mut mysql = client(Command::new(programs.join("bin/mysql")), port, database);
        mysql.arg("--commands");
        mysql
    },
    dump,
    create_owner: CREATE_OWNER,
    shared: OnceLock::new(),
};

/// A new, empty database.
pub fn database() -> Result<Box<dyn Database>> {
    Ok(Box::new(BRAND.database()?))
}

/// A source and its replica, of either make. Both get `options`.
pub fn replicated(brand: &'static Brand, options: &[&str]) -> Result<[Arc<DatabaseServer>; 2]> {
    let start = |own: &[&str]| brand.start_with(&[own, options].concat());
    let source = start(&["--server-id=1", "--log-bin=binlog", "--sync-binlog=0"])?;
    let replica = start(&["--server-id=2"])?;
    let (change, side) = match brand.engine {
        "mariadb" => ("CHANGE MASTER TO", "MASTER"),
        _ => ("CHANGE REPLICATION SOURCE TO", "SOURCE"),
    };
    let port = source.port();
    replica.administer(&format!(
        "{change} {side}_HOST = '127.0.0.1', {side}_PORT = {port}, {side}_USER = 'root';
         START REPLICA;"
    ))?;
    Ok([source, replica])
}

pub(super) const READY: &str = "ready for connections";
pub(super) const CREATE_OWNER: &str =
    "CREATE USER owner IDENTIFIED BY 'owner-secret'; GRANT ALL ON *.* TO owner;";

fn mysqld(programs: &Path, setup: &ServerSetup) -> Command {
    let mut mysqld = with_data(Command::new(programs.join("bin/mysqld")), programs, setup);
    mysqld.args(["--mysqlx=OFF", "--skip-log-bin", "--innodb-redo-log-capacity=32M"]);
    mysqld.args(["--performance-schema=OFF", "--secure-file-priv=NULL"]);
    mysqld
}

/// Adds the options that both making and serving a data folder take.
pub(super) fn with_data(mut command: Command, base: &Path, setup: &ServerSetup) -> Command {
    command.arg("--no-defaults").arg(option("basedir", base)).arg(option("datadir", &setup.data));
    command.arg(option("tmpdir", &setup.folder));
    // Written at each commit, so that a kill loses nothing, but not synced.
    command.args(["--innodb-flush-log-at-trx-commit=2", "--innodb-flush-method=nosync"]);
    command.args(["--innodb-doublewrite=0", "--innodb-use-native-aio=0"]);
    command.args(["--innodb-file-per-table=0", "--character-set-server=utf8mb4"]);
    command
}

pub(super) fn listening(mut server: Command, setup: &ServerSetup) -> Command {
    // Anyone but root gets a warning for `--user`, and stays who they are.
    server.args(["--user=root", "--bind-address=127.0.0.1", "--max-connections=300"]);
    server
        .arg(format!("--port={}", setup.port))
        .arg(option("socket", &setup.folder.join("socket")));
    if setup.has_tls {
        let files =
            [("ssl-cert", "server.pem"), ("ssl-key", "server.key"), ("ssl-ca", "authority.pem")];
        server.args(files.map(|(name, file)| option(name, &setup.folder.join(file))));
    }
    server
}

pub(super) fn client(mut mysql: Command, port: u16, database: Option<&str>) -> Command {
    mysql.args(["--no-defaults", "--batch", "--raw", "--skip-column-names", "--unbuffered"]);
    mysql.args(["--default-character-set=utf8mb4", "--host=127.0.0.1", "--user=root"]);
    mysql.arg(format!("--port={port}")).args(database.map(|name| format!("--database={name}")));
    mysql
}

fn option(name: &str, path: &Path) -> OsString {
    let mut option = OsString::from(format!("--{name}="));
    option.push(path);
    option
}

fn dump(programs: &Path, port: u16) -> Result<Command> {
    Ok(dump_with(&programs.join("bin/mysqldump"), port))
}

pub(super) fn dump_with(program: &Path, port: u16) -> Command {
    let mut dump = Command::new(program);
    dump.args(["--no-defaults", "--host=127.0.0.1", "--user=owner", "--password=owner-secret"]);
    dump.args(["--routines", &format!("--port={port}")]);
    dump
}
