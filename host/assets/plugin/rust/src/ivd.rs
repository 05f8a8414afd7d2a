//! Binds `wit/`, and exports the [`Tool`]s that `crate::tools` gives.

wit_bindgen::generate!({ world: "plugin" });

#[allow(unused_imports, reason = "for the tools to use")]
pub use ivd::mcp::{catalog_model, catalog_query, endpoint, toolkit};

use catalog_query::Catalog;
use exports::ivd::mcp::tools;
use serde_json::{Value, json};

/// What a model sees of a tool, and what answers its calls.
pub struct Tool {
    /// It starts with `ivd__` if the tool needs a database, and else with `help_`.
    pub name: &'static str,
    /// For a model that has never seen the database.
    pub description: &'static str,
    /// The JSON Schema of each argument, by name. The server checks calls against them.
    pub parameters: Value,
    /// The arguments that a call must have.
    pub required: &'static [&'static str],
    /// A string is the result's text, and any other value is written as JSON. An error is for the
    /// model to read. A panic is a fault, which can roll the plugin back.
    pub run: fn(&Value) -> Result<Value, String>,
}

/// The catalog that a call of an `ivd__` tool is about.
pub fn open_catalog(arguments: &Value) -> Result<Catalog, String> {
    Catalog::open(arguments["database"].as_str()).map_err(|error| error.to_string())
}

/// What the component exports.
pub struct Plugin;

impl tools::Guest for Plugin {
    fn list_tools() -> Vec<tools::Tool> {
        log_panics();
        let listing = |Tool { name, description, parameters, required, .. }| tools::Tool {
            name: name.to_owned(),
            title: None,
            description: description.to_owned(),
            input_schema: json!({"type": "object", "properties": parameters, "required": required})
                .to_string(),
        };
        crate::tools().into_iter().map(listing).collect()
    }

    fn call_tool(name: String, arguments: String) -> Result<String, String> {
        log_panics();
        let tool = crate::tools().into_iter().find(|tool| tool.name == name);
        let tool = tool.ok_or_else(|| format!("There is no tool {name}."))?;
        let arguments = serde_json::from_str(&arguments).map_err(|error| error.to_string())?;
        Ok(match (tool.run)(&arguments)? {
            Value::String(text) => text,
            other => other.to_string(),
        })
    }
}

export!(Plugin);

/// This target has no standard error, so a panic would be a trap without a cause.
fn log_panics() {
    std::panic::set_hook(Box::new(|panic| {
        endpoint::log(endpoint::Level::Error, &panic.to_string());
    }));
}

/// The standard allocator, in a version that uses the heap which `.cargo/config.toml` asks for.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
