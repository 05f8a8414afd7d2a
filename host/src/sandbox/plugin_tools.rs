//! Checks the tools that a plugin lists. Clients refuse a whole list for one bad entry in it.

use anyhow::{Context, Result, bail, ensure};
use ivd_protocol::{DATABASE_ARGUMENT, RELOAD_TOOL, needs_database};
use ivd_wit::host::plugins::PluginTool;
use ivd_wit::host::relay::tools::Tool;
use serde_json::{Value, json};

pub const MAX_TOOLS: usize = 64;
/// The strictest clients take no more.
const MAX_NAME_BYTES: usize = 64;
const MAX_TITLE_BYTES: usize = 256;
const MAX_DESCRIPTION_BYTES: usize = 4 * 1024;
const MAX_SCHEMA_BYTES: usize = 16 * 1024;
const MAX_SCHEMA_DEPTH: usize = 16;

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];

pub fn check(tools: Vec<Tool>) -> Result<Vec<PluginTool>> {
    ensure!(!tools.is_empty(), "it lists no tools");
    let count = tools.len();
    ensure!(count <= MAX_TOOLS, "it lists {count} tools, and a plugin may have {MAX_TOOLS}");
    let mut checked = Vec::<PluginTool>::new();
    for tool in tools {
        let name = tool.name[..tool.name.floor_char_boundary(2 * MAX_NAME_BYTES)].to_owned();
        ensure!(checked.iter().all(|it| it.name != name), "it lists the tool {name} twice");
        checked.push(check_one(tool).with_context(|| format!("its tool {name:?}"))?);
    }
    Ok(checked)
}

fn check_one(Tool { name, title, description, input_schema }: Tool) -> Result<PluginTool> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    ensure!(
        (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain),
        "the name must be 1 to {MAX_NAME_BYTES} ASCII letters, digits, _ and -"
    );
    ensure!(name != RELOAD_TOOL, "the name is that of the host's own tool");
    ensure!(
        !description.trim().is_empty(),
        "it has no description, by which a model would choose it"
    );
    for (part, bytes, most) in [
        ("title", title.as_ref().map_or(0, String::len), MAX_TITLE_BYTES),
        ("description", description.len(), MAX_DESCRIPTION_BYTES),
        ("input schema", input_schema.len(), MAX_SCHEMA_BYTES),
    ] {
        ensure!(bytes <= most, "the {part} has {bytes} bytes, and may have {most}");
    }

    let mut schema: Value =
        serde_json::from_str(&input_schema).context("the input schema is not JSON")?;
    ensure!(schema["type"] == "object", r#"the input schema must have "type": "object""#);
    check_schema(&schema, "", 0).context("the input schema is wrong")?;
    match schema["properties"].get(DATABASE_ARGUMENT) {
        Some(own) => ensure!(
            own["type"] == "string",
            "the argument `{DATABASE_ARGUMENT}` chooses the database, and must be a string"
        ),
        None if needs_database(&name) => {
            schema["properties"][DATABASE_ARGUMENT] =
                json!({"type": "string", "description": "Omit for the default."});
        }
        None => {}
    }
    Ok(PluginTool { name, title, description, input_schema: schema.to_string() })
}

/// The shapes of JSON Schema's common keywords. `path` is the JSON Pointer to `schema`.
fn check_schema(schema: &Value, path: &str, depth: usize) -> Result<()> {
    ensure!(depth <= MAX_SCHEMA_DEPTH, "it is nested over {MAX_SCHEMA_DEPTH} deep");
    let keywords = schema.as_object().with_context(|| format!("{path} must be an object"))?;
    let is_type = |it: &Value| it.as_str().is_some_and(|word| TYPES.contains(&word));
    let all = |value: &Value, holds: &dyn Fn(&Value) -> bool| {
        value.as_array().is_some_and(|items| items.iter().all(holds))
    };
    for (keyword, value) in keywords {
        let path = format!("{path}/{keyword}");
        let inner = |key: &str, it| check_schema(it, &format!("{path}/{key}"), depth + 1);
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(schemas)) => {
                schemas.iter().try_for_each(|(name, it)| inner(name, it))?;
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter().enumerate().try_for_each(|(at, it)| inner(&at.to_string(), it))?;
            }
            ("items" | "additionalProperties", Value::Bool(_)) => {}
            ("items" | "additionalProperties" | "not", _) => check_schema(value, &path, depth + 1)?,
            ("properties" | "$defs" | "definitions", _) => bail!("{path} must be an object"),
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", _) => bail!("{path} must be a list"),
            ("type", _) => ensure!(
                is_type(value) || all(value, &is_type),
                "{path} must be one of {}, not {value}",
                TYPES.join(", ")
            ),
            ("required", _) => {
                let properties = keywords.get("properties");
                let is_known = |name: &Value| {
                    name.as_str().is_some_and(|name| match properties {
                        Some(properties) => properties.get(name).is_some(),
                        None => depth > 0,
                    })
                };
                ensure!(all(value, &is_known), "{path} must be a list of names from `properties`");
            }
            ("enum", _) => ensure!(value.get(0).is_some(), "{path} must be a list of some values"),
            ("description" | "title" | "pattern" | "format" | "$ref", _) => {
                ensure!(value.is_string(), "{path} must be a string");
            }
            ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", _) => {
                ensure!(value.is_number(), "{path} must be a number");
            }
            ("minLength" | "maxLength" | "minItems" | "maxItems", _) => {
                ensure!(value.is_u64(), "{path} must be a whole number");
            }
            _ => {}
        }
    }
    Ok(())
}
