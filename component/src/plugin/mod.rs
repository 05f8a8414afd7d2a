//! The tools of the host's plugins, held to the same rules as the built-in ones.

mod schema;

use crate::oversize::{fit, fit_text};
use crate::rows::MAX_RESULT_BYTES;
use crate::toolbox::has_database;
use crate::{Arguments, Database, ToolError};
use ivd_protocol::{DATABASE_ARGUMENT, needs_database};
use ivd_wit::guest::extensible::plugins::{self, Failure, PluginTool};
pub use plugins::find_tool as find;
use serde_json::{Map, Value};

/// They are parsed whole, which takes many times their size.
const MAX_ARGUMENT_BYTES: usize = 256 * 1024;

/// Those that can work, since they have the database that they need.
pub fn listed() -> Vec<PluginTool> {
    let mut tools = plugins::list_tools();
    if !tools.is_empty() && !has_database() {
        tools.retain(|tool| !needs_database(&tool.name));
    }
    tools
}

pub fn call(tool: &PluginTool, arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let schema: Value = serde_json::from_str(&tool.input_schema).unwrap_or_default();
    let mut checked = schema::check(&schema, parse(arguments)?)
        .map_err(|why| ToolError::InvalidArgument(fit_text(why)))?;
    // Opened here, so that an unknown or silent database is told as every other tool tells it.
    if schema["properties"].get(DATABASE_ARGUMENT).is_some() {
        let database = Database::open(arguments)?;
        checked.insert(DATABASE_ARGUMENT.to_owned(), database.summary.database.into());
    }
    match plugins::call_tool(&tool.name, &Value::Object(checked).to_string()) {
        Ok(text) => Ok(fitted(text)),
        Err(Failure::Refused(why)) => Err(ToolError::QueryFailed(fit_text(why))),
        Err(Failure::Fault(why)) => Err(ToolError::Unavailable(why)),
    }
}

fn parse(Arguments(members): &Arguments<'_>) -> Result<Map<String, Value>, ToolError> {
    let bytes = members.0.iter().map(|(name, raw)| name.len() + raw.get().len());
    if bytes.sum::<usize>() > MAX_ARGUMENT_BYTES {
        let why = format!("The arguments are over {MAX_ARGUMENT_BYTES} bytes. Send less.");
        return Err(ToolError::InvalidArgument(why));
    }
    let parsed = members.0.iter().map(|(name, raw)| {
        let why = |error| format!("The argument `{name:.80}` cannot be read: {error}.");
        let value = serde_json::from_str(raw.get());
        Ok((name.to_string(), value.map_err(|error| ToolError::InvalidArgument(why(error)))?))
    });
    parsed.collect()
}

fn fitted(text: String) -> String {
    // A `Value` has a limit on its depth, which keeps `fit` from running out of stack.
    match text.len() > MAX_RESULT_BYTES && serde_json::from_str::<Value>(&text).is_ok() {
        true => fit(text, None).text,
        false => fit_text(text),
    }
}
