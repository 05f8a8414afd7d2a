//! The parts of the manual that are made from the program, so that they cannot drift from it.

use crate::bench::report::{Table, with_part};
use anyhow::{Context, Result, ensure};
use ivd_testbed::process::{self, cargo, output};
use ivd_testbed::{Server, workspace};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// Fail where a page is out of date, and write nothing
    #[arg(long)]
    pub check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    // As the tests build it, so that nothing is compiled twice.
    process::run(cargo().args(["test", "--quiet", "--workspace", "--no-run"]))?;
    let binary = workspace().join("target/debug/ivd-mcp");
    let schema: Value = output(Command::new(&binary).arg("schema"))?.parse()?;
    let parts = [
        ("tools.md", "tools", tools(&binary)?),
        ("configuration.md", "keys", keys("Top level", "", &schema)),
    ];
    for (page, name, text) in parts {
        let path = workspace().join("docs").join(page);
        let old = std::fs::read_to_string(&path)?;
        let new = with_part(&old, name, &text)?;
        ensure!(!options.check || new == old, "docs/{page} is out of date: run `cargo xtask docs`");
        std::fs::write(path, new)?;
    }
    Ok(())
}

fn tools(binary: &Path) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let mut demo = Command::new(binary);
    demo.args(["demo", "--listen", "127.0.0.1:0"]).env("TMPDIR", folder.path());
    demo.env("IVD_MCP_CACHE", workspace().join("target/tmp/cache"));
    let list = Server::start(&mut demo, &folder.path().join("log"))?.rpc("tools/list", json!({}));
    let tool = |tool: &Value| {
        let schema = &tool["inputSchema"];
        let arguments = if members(schema).next().is_some() {
            table("Argument", schema, |_| true)
        } else {
            String::new()
        };
        format!("### `{}`\n\n{}\n\n{arguments}", text(&tool["name"]), text(&tool["description"]))
    };
    Ok(list["result"]["tools"].as_array().context("no tools")?.iter().map(tool).collect())
}

/// A table of one section's keys, and then those of the sections inside it.
fn keys(heading: &str, path: &str, section: &Value) -> String {
    let inner = |schema: &Value| schema.get("items").unwrap_or(schema).get("properties").is_some();
    let about =
        section["description"].as_str().map(|about| format!("{about}\n\n")).unwrap_or_default();
    let section = section.get("items").unwrap_or(section);
    let mut page = format!("### {heading}\n\n{about}");
    if path == "master." {
        // It shares the rest with `[[database]]`.
        return page + &table("Key", section, |key| ["url", "query"].contains(&key));
    }
    page += &table("Key", section, |key| !inner(&section["properties"][key]));
    for (key, schema) in members(section).filter(|(_, schema)| inner(schema)) {
        let heading = if schema["type"] == "array" {
            format!("`[[{path}{key}]]`")
        } else {
            format!("`[{path}{key}]`")
        };
        page += &keys(&heading, &format!("{path}{key}."), schema);
    }
    page
}

fn table(heading: &str, object: &Value, is_shown: impl Fn(&str) -> bool) -> String {
    let mut table = Table::new(&[heading, "Value", "Meaning"]);
    for (name, schema) in members(object).filter(|(name, _)| is_shown(name)) {
        let choices = schema["enum"]
            .as_array()
            .map(|all| all.iter().map(|it| format!("`{}`", text(it))).collect::<Vec<_>>());
        let mut value = choices.map_or_else(
            || text(schema.get("title").unwrap_or(&schema["type"])),
            |all| all.join(", "),
        );
        if let (Some(least), Some(most)) = (schema.get("minimum"), schema.get("maximum")) {
            value += &format!(", {least} to {most}");
        }
        if object["required"].as_array().is_some_and(|required| required.contains(&json!(name))) {
            value += "; required";
        }
        value.extend(schema.get("default").map(|default| format!("; default {}", text(default))));
        table.row(&[
            &format!("`{name}`"),
            &value,
            &text(&schema["description"]).replace('|', "\\|"),
        ]);
    }
    format!("{table}\n")
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object["properties"].as_object().into_iter().flatten()
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" or "),
        other => other.to_string(),
    }
}
