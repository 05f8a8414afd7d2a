//! `cargo xtask bench`. Each section measures one thing, and gives its figures as Markdown.

mod annotations;
mod envoy;
pub mod load;
mod loading;
mod packed;
mod peers;
mod plugins;
pub mod report;
mod schema_file;
mod swapping;
pub mod tools;
mod waiting;

use anyhow::{Result, ensure};
use ivd_testbed::{Server, generated, process, workspace};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

type Section = fn(&Bench) -> Result<String>;

/// The line of a config that makes each call run its tool.
pub const UNCACHED: &str = "limits.kept_replies = 0";

/// Each has its place in docs/performance.md, under the same name.
const SECTIONS: &[(&str, Section)] = &[
    ("peers", peers::run),
    ("waiting", waiting::run),
    ("tools", tools::run),
    ("loading", loading::run),
    ("schema-files", schema_file::run),
    ("annotations", annotations::run),
    ("swapping", swapping::run),
    ("plugins", plugins::run),
    ("packed", packed::run),
    ("envoy", envoy::run),
];

#[derive(clap::Args)]
pub struct Options {
    /// The sections to run [default: all]
    #[arg(value_parser = SECTIONS.iter().map(|it| it.0).collect::<Vec<_>>())]
    sections: Vec<String>,
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Only see that it all runs: small catalogs, short runs, and nothing written
    #[arg(long)]
    quick: bool,
}

/// What every section has to work with.
pub struct Bench {
    pub binary: PathBuf,
    pub is_quick: bool,
    folder: tempfile::TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench::new(options.binary.clone(), options.quick)?;
    let is_chosen =
        |name| options.sections.is_empty() || options.sections.iter().any(|it| it == name);
    let mut failed = Vec::new();
    for (name, section) in SECTIONS.iter().filter(|(name, _)| is_chosen(*name)) {
        eprintln!("measuring {name}");
        match section(&bench) {
            Ok(figures) => bench.publish(name, &figures)?,
            Err(error) => {
                eprintln!("{name} failed: {error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "these sections failed: {}", failed.join(", "));
    Ok(())
}

impl Bench {
    /// With no binary, it builds the release one.
    pub fn new(binary: Option<PathBuf>, is_quick: bool) -> Result<Self> {
        let binary = match binary {
            Some(binary) => std::path::absolute(binary)?,
            None => {
                process::run(process::cargo().args(["build", "--release", "--locked"]))?;
                workspace().join("target/release/ivd-mcp")
            }
        };
        Ok(Self { binary, is_quick, folder: tempfile::tempdir()? })
    }

    /// Prints a section's figures, and puts them in the docs.
    pub fn publish(&self, section: &str, figures: &str) -> Result<()> {
        println!("{figures}");
        if !self.is_quick {
            let page = workspace().join("docs/performance.md");
            std::fs::write(
                &page,
                report::with_part(&std::fs::read_to_string(&page)?, section, figures)?,
            )?;
        }
        Ok(())
    }

    /// A count of tables, swaps or seconds: `full`, or a small part of it in a quick run.
    pub fn scaled(&self, full: usize) -> usize {
        if self.is_quick { full.div_ceil(50) } else { full }
    }

    /// A new path in a temporary folder.
    pub fn path(&self, name: &str) -> PathBuf {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        self.folder.path().join(format!("{}-{name}", MADE.fetch_add(1, Ordering::Relaxed)))
    }

    /// The binary, with no snapshot on disk. It waits for optimised code, which is kept for the
    /// run, so that no figure is taken on quick code, or beside the optimiser.
    pub fn command(&self) -> Command {
        let mut command = self.tiered_command();
        command.env("IVD_MCP_COMPILER", "cranelift");
        command
    }

    /// As [`Self::command`], but it compiles as it does for users: quick code first.
    pub fn tiered_command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        let cache = self.folder.path().join("cache");
        let entries = std::fs::read_dir(&cache).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with("snapshots"))
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
        command.env("IVD_MCP_CACHE", cache);
        command
    }

    /// Serves a config on a free port.
    pub fn serve(&self, config: &str) -> Result<Server> {
        self.serve_with(self.command(), config)
    }

    pub fn serve_with(&self, mut command: Command, config: &str) -> Result<Server> {
        let file = self.path("ivd.toml");
        std::fs::write(&file, config)?;
        command.args(["serve", "--listen", "127.0.0.1:0", "--config"]).arg(file);
        Server::start(&mut command, &self.path("log"))
    }

    /// The URL of a SQLite database with this many generated tables.
    pub fn sqlite(&self, tables: usize) -> Result<String> {
        let file = self.folder.path().join(format!("generated_{tables}.db"));
        if !file.exists() {
            generated::write_sqlite(&file, tables)?;
        }
        Ok(format!("sqlite:{}", file.display()))
    }
}
