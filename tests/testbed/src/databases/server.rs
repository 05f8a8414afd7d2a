//! A PostgreSQL, MySQL or MariaDB server in a temporary folder, and the databases on it.

use super::session::{Session, scratch_folder};
use super::{Database, feed};
use crate::install;
use crate::process::{Daemon, free_port, output};
use anyhow::{Context, Result, anyhow};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// The account in the URL of each database. It may do anything.
const OWNER: &str = "owner:owner-secret";

/// How one make of server is run. Each function takes the folder that `install` gave.
pub struct Brand {
    /// As [`Database::engine`] gives it.
    pub engine: &'static str,
    pub(super) scheme: &'static str,
    pub(super) packages: &'static [&'static str],
    pub(super) install: fn(&str, &[&str]) -> Result<PathBuf>,
    /// Makes the data folder.
    pub(super) initialize: fn(&Path, &ServerSetup) -> Result<Command>,
    pub(super) server: fn(&Path, &ServerSetup) -> Result<Command>,
    /// What the server logs once it takes connections.
    pub(super) ready: &'static str,
    /// Reads SQL from its input as the administrator, and prints bare rows.
    pub(super) client: fn(&Path, u16, Option<&str>) -> Command,
    /// Prints the database whose name is added to it.
    pub(super) dump: fn(&Path, u16) -> Result<Command>,
    pub(super) create_owner: &'static str,
    pub(super) shared: OnceLock<Result<Arc<DatabaseServer>, String>>,
}

/// Where a server runs.
pub(super) struct ServerSetup {
    pub folder: PathBuf,
    pub data: PathBuf,
    pub port: u16,
    /// Whether `folder` holds `server.pem`, `server.key` and `authority.pem`.
    pub has_tls: bool,
    /// More arguments for the server.
    pub options: Vec<String>,
}

/// What a server needs for TLS, as PEM text.
pub struct Certificates {
    /// The server's own.
    pub certificate: String,
    /// Its private key.
    pub key: String,
    /// Clients' certificates are checked against this one.
    pub authority: String,
}

/// A server on loopback. It ends, and its folder goes, when it is dropped or our process ends.
pub struct DatabaseServer {
    brand: &'static Brand,
    programs: PathBuf,
    setup: ServerSetup,
    process: Mutex<Option<Daemon>>,
    _sweeper: Session,
}

impl Brand {
    /// A new, empty database on the server that this process shares.
    pub fn database(&'static self) -> Result<ServedDatabase> {
        let start = || self.start(None).map_err(|error| format!("{error:#}"));
        self.shared.get_or_init(start).as_ref().map_err(|why| anyhow!("{why}"))?.new_database()
    }

    /// A server of the caller's own.
    pub fn start(&'static self, tls: Option<&Certificates>) -> Result<Arc<DatabaseServer>> {
        self.start_from(&self.seed("empty", "", |_| Ok(()))?, tls, &[])
    }

    /// A server of the caller's own, with more arguments.
    pub fn start_with(&'static self, options: &[&str]) -> Result<Arc<DatabaseServer>> {
        self.start_from(&self.seed("empty", "", |_| Ok(()))?, None, options)
    }

    /// A server of the caller's own that holds what `fill` made. That is kept beside the tools, so
    /// `fill` runs only once for each `name` and `recipe`.
    pub fn start_filled(
        &'static self,
        name: &str,
        recipe: &str,
        fill: impl FnOnce(&Arc<DatabaseServer>) -> Result<()>,
    ) -> Result<Arc<DatabaseServer>> {
        self.start_from(&self.seed(name, recipe, fill)?, None, &[])
    }

    /// A data folder to copy, which is much quicker than making one.
    fn seed(
        &'static self,
        name: &str,
        recipe: &str,
        fill: impl FnOnce(&Arc<DatabaseServer>) -> Result<()>,
    ) -> Result<PathBuf> {
        let recipe = format!("{:?} {} {recipe}", self.packages, self.create_owner);
        install::once(&format!("{}-{name}", self.engine), &recipe, |seed| {
            let server = Arc::new(DatabaseServer::new(self, None)?);
            output(&mut (self.initialize)(&server.programs, &server.setup)?)?;
            server.restart()?;
            server.administer(self.create_owner)?;
            fill(&server)?;
            let mut process = server.replace_process(None).context("the server was killed")?;
            process.signal("TERM")?;
            process.wait()?;
            copy(&server.setup.data, seed)
        })
    }

    pub(super) fn start_from(
        &'static self,
        seed: &Path,
        tls: Option<&Certificates>,
        options: &[&str],
    ) -> Result<Arc<DatabaseServer>> {
        let mut server = DatabaseServer::new(self, tls)?;
        server.setup.options = options.iter().map(|it| (*it).to_owned()).collect();
        copy(seed, &server.setup.data)?;
        server.restart()?;
        Ok(Arc::new(server))
    }
}

impl DatabaseServer {
    fn new(brand: &'static Brand, tls: Option<&Certificates>) -> Result<Self> {
        let programs = (brand.install)(brand.engine, brand.packages)?;
        let (folder, sweeper) = scratch_folder()?;
        for (name, text) in tls.iter().flat_map(|tls| {
            [
                ("server.pem", &tls.certificate),
                ("server.key", &tls.key),
                ("authority.pem", &tls.authority),
            ]
        }) {
            fs::write(folder.join(name), text)?;
            fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o600))?;
        }
        let setup = ServerSetup {
            data: folder.join("data"),
            folder,
            port: free_port()?,
            has_tls: tls.is_some(),
            options: Vec::new(),
        };
        Ok(Self { brand, programs, setup, process: Mutex::default(), _sweeper: sweeper })
    }

    /// It stays the same over restarts.
    pub fn port(&self) -> u16 {
        self.setup.port
    }

    /// Kills it with no warning.
    pub fn kill(&self) {
        self.replace_process(None);
    }

    /// Starts it again on the same port, with the same data.
    pub fn restart(&self) -> Result<()> {
        self.kill();
        // The children of a killed PostgreSQL hold its memory until they notice.
        let mut tries_left = 20;
        loop {
            let mut command = (self.brand.server)(&self.programs, &self.setup)?;
            command.args(&self.setup.options);
            let mut process = Daemon::start(&mut command, &self.setup.folder.join("log"))?;
            match process.wait_until(|log| log.contains(self.brand.ready).then_some(())) {
                Ok(()) => {
                    self.replace_process(Some(process));
                    return Ok(());
                }
                Err(error) if tries_left == 0 => return Err(error),
                Err(_) => tries_left -= 1,
            }
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn replace_process(&self, next: Option<Daemon>) -> Option<Daemon> {
        std::mem::replace(&mut self.process.lock().unwrap_or_else(PoisonError::into_inner), next)
    }

    /// All that it has written since it last started.
    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(self.setup.folder.join("log"))?)
    }

    /// Runs a script outside any of the tests' databases.
    pub fn administer(&self, script: &str) -> Result<String> {
        feed(&mut (self.brand.client)(&self.programs, self.port(), None), script)
    }

    /// Creates an empty database.
    pub fn new_database(self: &Arc<Self>) -> Result<ServedDatabase> {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test_{}", CREATED.fetch_add(1, Ordering::Relaxed));
        self.administer(&format!("CREATE DATABASE {name};"))?;
        Ok(self.database(&name))
    }

    /// A database that exists.
    pub fn database(self: &Arc<Self>, name: &str) -> ServedDatabase {
        ServedDatabase { server: Arc::clone(self), name: name.to_owned() }
    }
}

/// A database on a [`DatabaseServer`], which it keeps running.
pub struct ServedDatabase {
    /// Its server.
    pub server: Arc<DatabaseServer>,
    /// Its name, which needs no quotes.
    pub name: String,
}

impl ServedDatabase {
    /// Its URL for another account, given as `user:password`.
    pub fn url_as(&self, login: &str) -> String {
        let scheme = self.server.brand.scheme;
        format!("{scheme}://{login}@127.0.0.1:{}/{}", self.server.port(), self.name)
    }

    /// Runs a script in a session that stays open, with its locks, until the result is dropped.
    pub fn hold(&self, script: &str) -> Result<Session> {
        Session::hold(&mut self.client(), &format!("{script}\nSELECT 'held';"))
    }

    fn client(&self) -> Command {
        (self.server.brand.client)(&self.server.programs, self.server.port(), Some(&self.name))
    }
}

impl Database for ServedDatabase {
    fn engine(&self) -> &'static str {
        self.server.brand.engine
    }

    fn url(&self) -> String {
        self.url_as(OWNER)
    }

    fn execute(&self, script: &str) -> Result<String> {
        feed(&mut self.client(), script)
    }

    fn dump(&self) -> Result<String> {
        output((self.server.brand.dump)(&self.server.programs, self.server.port())?.arg(&self.name))
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    output(Command::new("cp").arg("-a").arg(from).arg(to)).map(drop)
}
