//! The licences of the crates in the binary, which ask to travel with it.

use anyhow::{Context, Result};
use ivd_testbed::process::{cargo, output};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The host, its Envoy module, and the components that it embeds.
const SHIPPED: &str = "--package ivd-mcp --package ivd-envoy --package ivd-builtin \
    --package ivd-provider --package ivd-relay";
const FILE_STEMS: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

/// Each text once, under the crates that it is for.
pub fn collect() -> Result<String> {
    let tree = format!("tree --locked --edges normal,no-proc-macro --prefix none {SHIPPED}");
    let tree = output(cargo().args(tree.split(' ')))?;
    let shipped: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let metadata = "metadata --locked --format-version 1 --filter-platform host-tuple";
    let metadata: Value = output(cargo().args(metadata.split(' ')))?.parse()?;

    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !shipped.contains(name.as_str()) {
            continue;
        }
        let mut texts = texts_in(Path::new(field("manifest_path")).parent().context("no folder")?)?;
        if texts.is_empty() {
            texts.push(format!("Licensed under {}. See {}", field("license"), field("repository")));
        }
        for text in texts {
            crates_by_text.entry(text).or_default().push(name.clone());
        }
    }
    let section = |(text, crates): (String, Vec<String>)| {
        format!("{}\n{}\n\n{text}\n\n", "=".repeat(80), crates.join("\n"))
    };
    Ok(crates_by_text.into_iter().map(section).collect())
}

fn texts_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file() && FILE_STEMS.iter().any(|stem| name.starts_with(stem)) {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(texts)
}
