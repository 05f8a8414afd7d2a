//! What makes an end-to-end test five lines.

pub use ivd_testbed::{Endpoint, Server};
pub use serde_json::{Value, json};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};

pub const DESCRIBE: &str = "ivd__describe_table";
pub const SEARCH: &str = "ivd__search_objects";
pub const EFFECTIVE: &str = "ivd__effective_attributes";
pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

/// A small Netsim-style catalog, with a case of each kind of pair.
pub const ERP: &str = include_str!("../fixtures/erp.sql");

/// The binary, with a compile cache that all tests share.
pub fn ivd_mcp() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ivd-mcp"));
    command.env("IVD_MCP_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    // Optimised once here, or each server would begin that, and be stopped before it ends.
    static COMPILED: std::sync::Once = std::sync::Once::new();
    COMPILED.call_once(|| {
        let mut first = Command::new(command.get_program());
        first.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        first.env("IVD_MCP_COMPILER", "cranelift");
        ivd_testbed::process::output(first.args(["call", "help_index"])).unwrap();
    });
    command
}

/// A temporary folder with a config, `ivd.toml`, and the files that it names.
pub struct Site {
    folder: tempfile::TempDir,
    config: String,
    records: String,
}

impl Site {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), config: String::new(), records: String::new() }
    }

    /// Adds TOML, which goes before the records.
    pub fn config(mut self, toml: &str) -> Self {
        self.config = format!("{}{toml}\n", self.config);
        self.saved()
    }

    /// Adds a record.
    pub fn record(self, name: &str, url: &str) -> Self {
        self.with(&format!("[[database]]\nname = '{name}'\nurl = '{url}'"))
    }

    /// Adds a record for the new SQLite file `NAME.db`.
    pub fn sqlite(self, name: &str, script: &str) -> Self {
        self.execute(name, script);
        self.record(name, &format!("sqlite:{name}.db"))
    }

    /// Adds keys to the last record.
    pub fn with(mut self, toml: &str) -> Self {
        self.records = format!("{}{toml}\n", self.records);
        self.saved()
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    fn saved(self) -> Self {
        self.write("ivd.toml", format!("{}{}", self.config, self.records));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Runs SQL on the file `NAME.db`.
    pub fn execute(&self, name: &str, script: &str) {
        let database = rusqlite::Connection::open(self.path(&format!("{name}.db"))).unwrap();
        database
            .execute_batch(&format!("PRAGMA synchronous = OFF; BEGIN; {script}\n; COMMIT"))
            .unwrap();
    }

    /// The binary with these arguments, in this folder, and with its config if it has one.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = ivd_mcp();
        command.args(arguments).current_dir(self.folder.path());
        if self.path("ivd.toml").exists() {
            command.env("IVD_MCP_CONFIG", self.path("ivd.toml"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Starts a server on a free port.
    pub fn start(&self, command: &mut Command) -> Server {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = self.path(&format!("logs/{}", STARTED.fetch_add(1, Ordering::Relaxed)));
        std::fs::create_dir_all(self.path("logs")).unwrap();
        Server::start(command.env("IVD_MCP_LISTEN", "127.0.0.1:0"), &log).unwrap()
    }

    pub fn serve(self) -> Served {
        Served { server: self.start(&mut self.command(&["serve"])), site: self }
    }
}

/// A server and its folder. It dereferences to the server, and that to its `/mcp`.
pub struct Served {
    pub server: Server,
    pub site: Site,
}

impl Deref for Served {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

/// Serves one SQLite database, called `DB`.
pub fn serve(script: &str) -> Served {
    Site::new().sqlite("DB", script).serve()
}

/// Serves the demo, whose database is called `DEMO`.
pub fn demo() -> Served {
    let site = Site::new();
    // The demo's own folder goes inside ours, since a killed server cannot remove it.
    Served { server: site.start(site.command(&["demo"]).env("TMPDIR", site.path(""))), site }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub ok: bool,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            ok: output.status.success(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// The rows of a list as lines of the values under `keys`, with `-` for one that is absent.
pub fn pick(rows: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |value: Option<&Value>| match value {
        None => "-".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    let rows = rows.as_array().unwrap_or_else(|| panic!("no list: {rows}")).iter();
    rows.map(|row| keys.iter().map(|key| cell(row.get(key))).collect::<Vec<_>>().join(" "))
        .collect()
}

/// The keys of an object, in order.
pub fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// Fails unless `text` holds every one of `parts`.
#[track_caller]
pub fn assert_has(text: impl std::fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

/// Waits for something that the server does in its own time.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    ivd_testbed::process::wait_for(what, || holds().then_some(())).unwrap();
}

/// The component of `tests/guests/faulty`, which commits the fault that a request names.
pub fn faulty() -> &'static Path {
    static BUILT: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    BUILT.get_or_init(|| ivd_testbed::guests::build("guest-faulty").unwrap())
}

/// A build of `tests/guests/plugin` with the one tool `ivd__audit`, whose `do` names a deed.
pub const AUDIT_PLUGIN: &[u8] = include_bytes!("../fixtures/compat/indexed-plugin-1.wasm");
