//! PostgreSQL, from conda-forge.

use super::server::ServerSetup;
use super::session::{Session, scratch_folder};
use super::{Brand, Database, DatabaseServer};
use crate::install;
use crate::process::output;
use anyhow::Result;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

/// For a server of one's own, or a database with more to it than [`database`] gives.
pub static BRAND: Brand = Brand {
    engine: "postgresql",
    scheme: "postgres",
    packages: &["postgresql=18.6"],
    install,
    initialize,
    server,
    ready: "database system is ready to accept",
    client,
    dump,
    create_owner: "CREATE ROLE owner LOGIN SUPERUSER PASSWORD 'owner-secret';",
    shared: OnceLock::new(),
};

/// A new, empty database.
pub fn database() -> Result<Box<dyn Database>> {
    Ok(Box::new(BRAND.database()?))
}

/// A server that streams from `primary`, and answers queries.
pub fn standby(primary: &DatabaseServer) -> Result<Arc<DatabaseServer>> {
    let folder = tempfile::tempdir()?;
    let data = folder.path().join("data");
    let mut backup = Command::new(programs()?.join("bin/pg_basebackup"));
    backup.env_clear().args(["--host=127.0.0.1", "--username=postgres", "--write-recovery-conf"]);
    backup.args(["--checkpoint=fast", "--no-sync", &format!("--port={}", primary.port())]);
    output(backup.arg("--pgdata").arg(&data))?;
    BRAND.start_from(&data, None, &[])
}

pub(super) fn programs() -> Result<PathBuf> {
    install(BRAND.engine, BRAND.packages)
}

const NOBODY: u32 = 65534;

/// The roles `over_tls` and `by_certificate` are for tests to create.
const ACCESS: &str = "\
    host      all postgres       127.0.0.1/32 trust
    host      replication postgres 127.0.0.1/32 trust
    hostnossl all over_tls       127.0.0.1/32 reject
    host      all all            127.0.0.1/32 scram-sha-256
";
const ACCESS_BY_CERTIFICATE: &str = "hostssl all by_certificate 127.0.0.1/32 cert\n";

const SETTINGS: [&str; 9] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=off",
    "full_page_writes=off",
    "max_connections=300",
    "max_locks_per_transaction=256",
    "shared_preload_libraries=pg_stat_statements",
    // Nothing that a kill would leave behind outside the folder.
    "dynamic_shared_memory_type=mmap",
    "io_method=sync",
];

fn initialize(programs: &Path, setup: &ServerSetup) -> Result<Command> {
    let mut initdb = unprivileged(programs, "initdb", setup)?;
    initdb.args(["--no-sync", "--username=postgres", "--encoding=UTF8", "--locale=C"]);
    initdb.arg(&setup.data);
    Ok(initdb)
}

fn server(programs: &Path, setup: &ServerSetup) -> Result<Command> {
    let access = if setup.has_tls { ACCESS_BY_CERTIFICATE } else { "" };
    std::fs::write(setup.data.join("pg_hba.conf"), format!("{access}{ACCESS}"))?;
    let mut postgres = unprivileged(programs, "postgres", setup)?;
    postgres.arg("-D").arg(&setup.data).args(["-p", &setup.port.to_string()]);
    postgres.args(SETTINGS.map(|setting| format!("--{setting}")));
    if setup.has_tls {
        postgres.args([
            "--ssl=on",
            "--ssl_cert_file=../server.pem",
            "--ssl_key_file=../server.key",
        ]);
        postgres.arg("--ssl_ca_file=../authority.pem");
    }
    Ok(postgres)
}

pub(super) fn client(programs: &Path, port: u16, database: Option<&str>) -> Command {
    let mut psql = Command::new(programs.join("bin/psql"));
    psql.env_clear().env("PGCLIENTENCODING", "UTF8");
    psql.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]);
    psql.args(["--host=127.0.0.1", "--username=postgres", &format!("--port={port}")]);
    psql.arg(database.unwrap_or("postgres"));
    psql
}

pub(super) fn is_root() -> Result<bool> {
    Ok(output(Command::new("id").arg("-u"))?.trim() == "0")
}

/// The programs cannot be moved once installed. So where `nobody` could not reach the tools, as
/// under `/root`, they go in a temporary folder.
fn install(name: &str, packages: &[&str]) -> Result<PathBuf> {
    static REACHABLE: OnceLock<(PathBuf, Session)> = OnceLock::new();
    let is_closed = |folder: &Path| folder.metadata().is_ok_and(|it| it.mode() & 1 == 0);
    if !is_root()? || !install::tools_dir().ancestors().any(is_closed) {
        return install::conda(name, packages);
    }
    let scratch = scratch_folder()?;
    let (folder, _) = REACHABLE.get_or_init(|| scratch);
    install::conda(&folder.join(name).to_string_lossy(), packages)
}

/// PostgreSQL refuses to run as root, so root hands its folder to `nobody`.
fn unprivileged(programs: &Path, name: &str, setup: &ServerSetup) -> Result<Command> {
    let mut command = Command::new(programs.join("bin").join(name));
    command.current_dir(&setup.folder).env_clear().env("TZ", "GMT");
    if is_root()? {
        output(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(&setup.folder))?;
        command.uid(NOBODY).gid(NOBODY);
    }
    Ok(command)
}

fn dump(programs: &Path, port: u16) -> Result<Command> {
    let mut dump = Command::new(programs.join("bin/pg_dump"));
    dump.env_clear().args(["--host=127.0.0.1", "--username=postgres", &format!("--port={port}")]);
    Ok(dump)
}
