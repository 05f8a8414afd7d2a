//! Firebird servers.

mod programs;

use super::Database;
use super::session::{Session, scratch_folder};
use crate::process::{Daemon, free_port, output};
use anyhow::{Context, Result, anyhow};
use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Of `SYSDBA`, and of `READER`, who is granted nothing.
pub const PASSWORD: &str = "Kestrel4711";

/// A major version of Firebird.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Version {
    V3,
    V4,
    V5,
}

/// A new, empty UTF8 database on the shared Firebird 3 server.
pub fn database() -> Result<Box<dyn Database>> {
    Ok(Box::new(Server::shared(Version::V3)?.create("UTF8", 3)?))
}

/// A server process and its folder.
pub struct Server {
    process: Mutex<Option<Daemon>>,
    port: u16,
    debian: PathBuf,
    libraries: PathBuf,
    root: PathBuf,
    _sweeper: Session,
    created: AtomicUsize,
}

impl Server {
    /// The one that all tests of this process use.
    pub fn shared(version: Version) -> Result<Arc<Self>> {
        static SHARED: [OnceLock<Result<Arc<Server>>>; 3] = [const { OnceLock::new() }; 3];
        let server = SHARED[version as usize].get_or_init(|| Self::private(version, ""));
        server.as_ref().cloned().map_err(|error| anyhow!("{error:#}"))
    }

    /// A new one, which a test may kill. `settings` are more lines for its `firebird.conf`.
    pub fn private(version: Version, settings: &str) -> Result<Arc<Self>> {
        let debian = programs::debian()?;
        let (root, sweeper) = scratch_folder()?;
        let server = Self {
            _sweeper: sweeper,
            process: Mutex::default(),
            port: free_port()?,
            libraries: programs::furnish(&root, &debian, version)?,
            created: AtomicUsize::new(0),
            debian,
            root,
        };
        let (port, security) = (server.port, server.root.join("security.fdb"));
        let security = security.display();
        let engine = if version == Version::V3 { "Engine12" } else { "Engine13" };
        fs::write(
            server.root.join("firebird.conf"),
            format!(
                "RemoteBindAddress = 127.0.0.1\nRemoteServicePort = {port}\n\
                 SecurityDatabase = {security}\nProviders = Remote, {engine}\n\
                 {settings}\n"
            ),
        )?;
        // As an installer makes it: with the table of `Legacy_Auth`.
        let tables = fs::read_to_string(server.debian.join("usr/share/firebird/3.0/security.sql"))?;
        let users = format!(
            "CREATE DATABASE '{security}'; {tables}
             CREATE USER SYSDBA PASSWORD '{PASSWORD}';
             CREATE USER READER PASSWORD '{PASSWORD}';"
        );
        server.isql(&[], users.as_bytes())?;
        server.restart()?;
        Ok(Arc::new(server))
    }

    /// Ends the process as a crash would.
    pub fn kill(&self) {
        self.process.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// Starts it again, on the same port and with the same databases.
    pub fn restart(&self) -> Result<()> {
        self.kill();
        let mut process =
            Daemon::start(&mut self.command("sbin/firebird"), &self.root.join("log"))?;
        process.wait_until(|_| TcpStream::connect(("127.0.0.1", self.port)).ok())?;
        *self.process.lock().unwrap_or_else(PoisonError::into_inner) = Some(process);
        Ok(())
    }

    /// Sends a signal. After `STOP` it accepts and never answers, until `CONT`.
    pub fn signal(&self, name: &str) -> Result<()> {
        let process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        process.as_ref().context("the server was killed")?.signal(name)
    }

    /// Its port on 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// A new, empty database with this default character set and SQL dialect.
    pub fn create(self: &Arc<Self>, charset: &str, dialect: u8) -> Result<Firebird> {
        let database = self.name_database(dialect);
        let address = database.address();
        let create = format!(
            "SET SQL DIALECT {dialect};
             CREATE DATABASE '{address}' PAGE_SIZE 8192 DEFAULT CHARACTER SET {charset};"
        );
        self.isql(&[], create.as_bytes())?;
        output(self.command("bin/gfix").args(["-write", "async", &address]))?;
        Ok(database)
    }

    /// One that does not exist yet.
    fn name_database(self: &Arc<Self>, dialect: u8) -> Firebird {
        let number = self.created.fetch_add(1, Ordering::Relaxed);
        let file = self.root.join(format!("db{number}.fdb")).display().to_string();
        Firebird { server: Arc::clone(self), file, dialect }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.debian.join("usr").join(program));
        for name in ["FIREBIRD", "FIREBIRD_MSG", "FIREBIRD_LOCK", "FIREBIRD_TMP"] {
            command.env(name, &self.root);
        }
        let libraries = format!("{}:{}", self.libraries.display(), self.root.display());
        command.env("LD_LIBRARY_PATH", libraries);
        command.env("ISC_USER", "SYSDBA").env("ISC_PASSWORD", PASSWORD);
        command
    }

    fn isql(&self, arguments: &[&str], script: &[u8]) -> Result<String> {
        let mut file = tempfile::NamedTempFile::new_in(&self.root)?;
        file.write_all(&[script, b"\n;\nCOMMIT;\n"].concat())?;
        let mut isql = self.command("bin/isql-fb");
        output(isql.args(["-quiet", "-bail", "-input"]).arg(file.path()).args(arguments))
    }
}

/// One database. It keeps its server alive.
pub struct Firebird {
    server: Arc<Server>,
    file: String,
    dialect: u8,
}

impl Firebird {
    /// Its URL for `SYSDBA` or `READER`.
    pub fn url_for(&self, user: &str) -> String {
        format!("firebird://{user}:{PASSWORD}@127.0.0.1:{}/{}", self.server.port, self.file)
    }

    /// As `execute`, for a script in another character set than UTF8.
    pub fn execute_in(&self, charset: &str, script: &[u8]) -> Result<String> {
        let dialect = self.dialect.to_string();
        self.server.isql(&["-charset", charset, "-sqldialect", &dialect, &self.address()], script)
    }

    /// Runs a script in a transaction that stays open, and commits when the result is dropped.
    pub fn hold(&self, script: &str) -> Result<Session> {
        let mut isql = self.server.command("bin/isql-fb");
        isql.args(["-quiet", "-bail", "-noautocommit", "-charset", "UTF8", &self.address()]);
        Session::hold(&mut isql, &format!("{script}\nSELECT 'held' FROM RDB$DATABASE;"))
    }

    /// A copy by way of a backup, which `edit` may change. `options` are those of `gbak -create`.
    pub fn restore(&self, options: &[&str], edit: impl FnOnce(&mut [u8])) -> Result<Self> {
        let (copy, backup) = (self.server.name_database(self.dialect), self.file.clone() + ".fbk");
        let gbak = || self.server.command("bin/gbak");
        output(gbak().args(["-backup", &self.address(), &backup]))?;
        let mut bytes = fs::read(&backup)?;
        edit(&mut bytes);
        fs::write(&backup, bytes)?;
        output(gbak().arg("-create").args(options).args([&backup, &copy.address()]))?;
        Ok(copy)
    }

    /// Its file, which may be copied or replaced while nobody is connected.
    pub fn file(&self) -> &Path {
        Path::new(&self.file)
    }

    fn address(&self) -> String {
        format!("127.0.0.1/{}:{}", self.server.port, self.file)
    }
}

impl Database for Firebird {
    fn engine(&self) -> &'static str {
        "firebird"
    }

    fn url(&self) -> String {
        self.url_for("SYSDBA")
    }

    fn execute(&self, script: &str) -> Result<String> {
        self.execute_in("UTF8", script.as_bytes())
    }

    fn dump(&self) -> Result<String> {
        output(self.server.command("bin/isql-fb").args(["-x", "-charset", "UTF8", &self.address()]))
    }
}
