//! Makes of a packed component a folder that workerd and Deno run.
//!
//! Neither takes components. So `jco` turns it into core modules and JavaScript, and the scripts in
//! `assets/workers` stand in for the host.

mod entry;
mod folder;
mod jco;

use crate::Config;
use crate::config::endpoint::Endpoint;
use crate::sandbox::Digest;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The content of each file, by its name.
type Files = BTreeMap<String, Vec<u8>>;

const SCRIPTS: [(&str, &str); 5] = [
    ("gate.js", include_str!("../../../assets/workers/gate.js")),
    ("serve.js", include_str!("../../../assets/workers/serve.js")),
    ("wasi.js", include_str!("../../../assets/workers/wasi.js")),
    ("wasi-http.js", include_str!("../../../assets/workers/wasi-http.js")),
    ("wasi-io.js", include_str!("../../../assets/workers/wasi-io.js")),
];

/// The folder that `path` leads to. It fails before any catalog is read where `write` would.
pub fn destination(path: &Path) -> Result<PathBuf> {
    jco::check()?;
    folder::check(path)
}

pub fn write(folder: &Path, wasm: &[u8], config: &Config, endpoint: &Endpoint) -> Result<()> {
    let mut files = jco::transpile(wasm)?;
    files.extend(SCRIPTS.map(|(name, script)| (name.to_owned(), script.into())));
    let worker = entry::worker(&files, Digest::of(wasm), config, endpoint);
    let workerd = entry::workerd_config(&files);
    files.insert(entry::WORKER.to_owned(), worker.into());
    files.insert("config.capnp".to_owned(), workerd.into());
    folder::write(folder, &files)
}
