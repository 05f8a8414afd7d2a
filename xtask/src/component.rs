//! The components that are checked in, so that building the host needs stock Rust alone.

use anyhow::{Result, ensure};
use ivd_testbed::{guests, workspace};
use std::fs;

/// Each package, and where its component is kept.
const CHECKED_IN: &[(&str, &str)] = &[
    ("ivd-builtin", "host/assets/builtin.wasm"),
    ("ivd-provider", "host/assets/provider.wasm"),
    ("ivd-relay", "host/assets/relay.wasm"),
];

#[derive(clap::Args, Default)]
pub struct Options {
    /// Only this package [default: all]
    #[arg(value_parser = CHECKED_IN.iter().map(|it| it.0).collect::<Vec<_>>())]
    pub package: Option<String>,
    /// Fail where a checked-in file differs from its source, and write nothing.
    #[arg(long)]
    pub check: bool,
    /// Build this package alone, quickly and less optimised, and print where its component is.
    #[arg(long, value_name = "PACKAGE", conflicts_with_all = ["check", "package"])]
    pub draft: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(package) = &options.draft {
        eprintln!("building {package}, which takes some minutes the first time");
        println!("{}", guests::build_with_profile(package, "guest-draft")?.display());
        return Ok(());
    }
    let is_chosen = |package| options.package.as_deref().is_none_or(|it| it == package);
    for (package, file) in CHECKED_IN.iter().filter(|(package, _)| is_chosen(*package)) {
        let (built, path) = (fs::read(guests::build(package)?)?, workspace().join(file));
        if fs::read(&path).ok().as_ref() != Some(&built) {
            ensure!(!options.check, "{file} differs from its source: run `cargo xtask component`");
            fs::write(path, &built)?;
        }
        println!("{file}: {} bytes", built.len());
    }
    Ok(())
}
