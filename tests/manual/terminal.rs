//! A reader's terminal: it runs the manual's lines, with our servers in place of the examples.

use super::page::Page;
use crate::support::*;
use ivd_testbed::databases::{Database, DatabaseServer, firebird, postgres};
use ivd_testbed::process::output;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

pub const ORIGIN: &str = "http://127.0.0.1:8787";

pub const SHOP: &str = "
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, due DATE);";

/// Every line that is not run starts with one of these programs.
const NOT_RUN: &[&[&str]] = &[
    // Builds, whose results the tests are given.
    &["cargo", "cd", "mkdir", "python3", "rustup", "wasm-tools"],
    // Other makers' clients. `clients` has the SDKs that they are built on.
    &["claude", "codex", "gemini"],
    // They change the machine or a cluster. `embedding::manifests` checks their files.
    &["docker", "install", "kubectl", "systemctl"],
    // `swap::oci` pulls from a registry, and `cargo xtask wasmtime-serve` runs the second.
    &["wkg", "wasmtime"],
];

/// The database `erp`, and the account that the manual has its reader create.
static POSTGRES: LazyLock<Arc<DatabaseServer>> = LazyLock::new(|| {
    let server = postgres::BRAND.start(None).unwrap();
    server.administer("CREATE DATABASE erp;").unwrap();
    let account = Page::named("docs/getting-started.md").blocks("sql").concat();
    server.database("erp").execute(&format!("{SHOP}\n{account}")).unwrap();
    server
});

static FIREBIRD: LazyLock<Box<dyn Database>> = LazyLock::new(|| firebird::database().unwrap());

pub struct Terminal {
    server: Option<Server>,
    site: Site,
    /// Where in the site the reader is.
    folder: PathBuf,
    variables: Vec<(String, String)>,
    /// The examples in a line, and what stands in for each.
    stand_ins: Vec<(String, String)>,
    /// What the commands have printed.
    pub screen: String,
}

impl Terminal {
    pub fn new(site: Site) -> Self {
        let (folder, variables, stand_ins) = Default::default();
        Self { server: None, site, folder, variables, stand_ins, screen: String::new() }
    }

    pub fn substitute(&mut self, example: &str, ours: &str) {
        self.stand_ins.push((example.to_owned(), ours.to_owned()));
    }

    pub fn server(&self) -> &Server {
        self.server.as_ref().unwrap()
    }

    pub fn follow(&mut self, page: &Page) {
        for line in page.commands() {
            self.run(&line);
        }
    }

    pub fn run(&mut self, line: &str) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["export", setting, ..] => {
                let (name, value) = setting.split_once('=').unwrap();
                self.variables.push((name.to_owned(), value.to_owned()));
            }
            ["ivd-mcp", "demo" | "serve", ..] => {
                self.server = None;
                let server = self.site.start(&mut self.shell(line));
                self.server = Some(server);
            }
            ["ivd-mcp", "plugin", "new", project, ..] => {
                self.screen += &output(&mut self.shell(line)).unwrap();
                // `authoring` builds a project of each language.
                let config = std::fs::read_to_string(self.site.path(project).join("ivd.toml"));
                let config: toml::Table = config.unwrap().parse().unwrap();
                let built = config["plugin"][0]["path"].as_str().unwrap();
                self.site.write(&format!("{project}/{built}"), crate::authoring::RELEASED);
            }
            ["cd", ".."] => _ = self.folder.pop(),
            ["cd", project] if self.site.path(project).is_dir() => self.folder.push(project),
            ["ivd-mcp" | "curl", ..] => {
                let printed = output(&mut self.shell(line)).unwrap();
                // A refusal is no failure to curl.
                assert!(!printed.contains(r#""error":"#), "{line}\n{printed}");
                self.screen += &printed;
            }
            [setting, "cargo", ..] if setting.contains('=') => {}
            [program, ..] if NOT_RUN.concat().contains(&program) => {}
            _ => panic!("run this line, or give the reason in NOT_RUN: {line}"),
        }
    }

    fn shell(&self, line: &str) -> Command {
        let binary = ivd_mcp();
        let folder = Path::new(binary.get_program()).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("exec {}", self.localized(line)));
        shell.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        shell.env("TMPDIR", self.site.path("")).env("no_proxy", "127.0.0.1");
        shell
            .envs(self.variables.iter().cloned())
            .current_dir(self.site.path("").join(&self.folder));
        shell
    }

    fn localized(&self, line: &str) -> String {
        let mut stand_ins = self.stand_ins.clone();
        stand_ins.extend(self.server.iter().map(|it| (ORIGIN.to_owned(), it.origin.clone())));
        if line.contains("postgres://") {
            let ours = format!("reader:secret@127.0.0.1:{}/", POSTGRES.port());
            let examples = ["reader:secret@localhost/", "reader@db.example.com/"];
            stand_ins.extend(examples.map(|example| (example.to_owned(), ours.clone())));
        }
        if line.contains("firebird://") {
            let ours = FIREBIRD.url().split('?').next().unwrap().to_owned();
            stand_ins.push(("firebird://reader:secret@db.example.com/erp".to_owned(), ours));
        }
        let replace = |line: String, pair: &(String, String)| line.replace(&pair.0, &pair.1);
        let line = stand_ins.iter().fold(line.to_owned(), replace);
        let words = line.split_whitespace().take_while(|word| *word != "#");
        for url in words.filter(|word| word.contains("://")) {
            let is_ours = stand_ins.iter().any(|(_, ours)| url.contains(ours.as_str()));
            assert!(is_ours, "no server of the test stands in for {url}");
        }
        line
    }
}
