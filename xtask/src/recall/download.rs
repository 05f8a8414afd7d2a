//! A file of a public data set, from a checkout or else from GitHub.

use anyhow::{Context, Result};
use ivd_testbed::{install, process};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `commit` is `owner/repository/hash`.
pub fn read(checkout: Option<&Path>, commit: &str, file: &str) -> Result<Value> {
    let path = match checkout {
        Some(folder) => folder.join(file),
        None => download(commit, file)?,
    };
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&bytes).with_context(|| format!("{} is no JSON", path.display()))
}

pub fn read_list(checkout: Option<&Path>, commit: &str, file: &str) -> Result<Vec<Value>> {
    serde_json::from_value(read(checkout, commit, file)?)
        .with_context(|| format!("{file} is no list"))
}

fn download(commit: &str, file: &str) -> Result<PathBuf> {
    let url = format!("https://raw.githubusercontent.com/{commit}/{file}");
    let folder = install::once(&file.replace('/', "-"), &url, |folder: &Path| {
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--location", "--create-dirs", &url]);
        process::output(curl.arg("--output").arg(folder.join("data.json")))
            .context("give a checkout instead: see --help")?;
        Ok(())
    })?;
    Ok(folder.join("data.json"))
}
