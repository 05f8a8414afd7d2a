//! One build that stands for many plugins: `ivd_testbed::guests::plugin` writes settings into it.
//!
//! | Setting | Meaning |
//! |---|---|
//! | `tools` | Their names. With `count`, so many are numbered after the first. |
//! | `says` | The answer to a call that asks for no deed |
//! | `schema`, `description` | In place of those of each tool |
//! | `on_list`, `on_prepare`, `on_call` | A deed to do there first |
//! | `on_poison` | One to do for a call with `"do": "poison"`, which no trial makes |
#![cfg(target_arch = "wasm32")]
#![allow(missing_docs, unsafe_code, reason = "generated bindings")]

mod deeds;

wit_bindgen::generate!({ path: "../../../wit/mcp", world: "indexed-plugin" });

use exports::ivd::mcp::{prepare, tools};
use ivd::mcp::catalog_query::{Blob, Catalog};
use ivd::mcp::endpoint;
use serde_json::Value;

/// JSON, and then what is left of the filling.
static SETTINGS: [u8; 512] = [b'~'; 512];

const DESCRIPTION: &str = "Does the deed that a test asks for, on one table of the catalog.";
const SCHEMA: &str = r#"{"type":"object","properties":{"do":{"type":"string","description":"The deed."},"table":{"type":"string","description":"A table or view."},"tool":{"type":"string"}}}"#;

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

struct Plugin;

/// Gives the settings, after the deed that they have for this moment.
fn begin(moment: &str) -> Result<Value, String> {
    std::panic::set_hook(Box::new(|panic| {
        endpoint::log(endpoint::Level::Error, &panic.to_string());
    }));
    let text = std::hint::black_box(&SETTINGS).split(|byte| *byte == b'~').next();
    let settings: Value = serde_json::from_slice(text.unwrap_or_default()).unwrap_or_default();
    if let Some(deed) = settings[moment].as_str() {
        deeds::run(deed, &Value::Null)?;
    }
    Ok(settings)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl tools::Guest for Plugin {
    fn list_tools() -> Vec<tools::Tool> {
        let settings = begin("on_list").unwrap_or_default();
        let named = settings["tools"].as_array().into_iter().flatten().map(|it| text(it).into());
        let numbers = 1..settings["count"].as_u64().unwrap_or_default();
        let numbered = numbers.map(|number| format!("{}_{number}", text(&settings["tools"][0])));
        let tool = |name| tools::Tool {
            name,
            title: None,
            description: settings["description"].as_str().unwrap_or(DESCRIPTION).to_owned(),
            input_schema: settings["schema"].as_str().unwrap_or(SCHEMA).to_owned(),
        };
        named.chain(numbered).map(tool).collect()
    }

    fn call_tool(_: String, arguments: String) -> Result<String, String> {
        let settings = begin("on_call")?;
        let arguments: Value = serde_json::from_str(&arguments).map_err(|it| it.to_string())?;
        let deed = match arguments["do"].as_str() {
            Some("poison") => settings["on_poison"].as_str(),
            deed => deed,
        };
        deed.map_or(Ok(text(&settings["says"]).to_owned()), |deed| deeds::run(deed, &arguments))
    }
}

/// Its one blob has what it says, and the name of each table.
impl prepare::Guest for Plugin {
    fn prepare(catalog: &Catalog) -> Vec<Blob> {
        let settings = begin("on_prepare").unwrap_or_default();
        let index = format!("{}: {}", text(&settings["says"]), deeds::table_names(catalog));
        vec![Blob { key: deeds::INDEX.to_owned(), bytes: index.into_bytes() }]
    }
}

export!(Plugin);
