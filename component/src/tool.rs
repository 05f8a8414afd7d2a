//! What a tool is, and how it is called.

use crate::{Arguments, Parameter, ToolError};
use serde::Serialize;
use serde::ser::Serializer;
use serde_json::Value;

/// A tool's schema, description and logic.
#[derive(Clone, Copy)]
pub struct Tool {
    /// It starts with `ivd__` if the tool needs a database, and else with `help_`.
    pub name: &'static str,
    /// For people.
    pub title: &'static str,
    /// For a model that has never seen the database.
    pub description: &'static str,
    /// What `run` reads from its arguments.
    pub parameters: &'static [Parameter],
    /// Gives the result's text.
    pub run: fn(&Arguments<'_>) -> Result<String, ToolError>,
}

impl Tool {
    /// Runs it for a resource or a prompt, which so shows just what the tool would.
    pub(crate) fn run_with(&self, arguments: &Value) -> Result<String, ToolError> {
        let json = arguments.to_string();
        (self.run)(&Arguments(serde_json::from_str(&json).unwrap_or_default()))
    }
}

/// The JSON Schema of a tool's arguments.
#[derive(Serialize)]
pub(crate) struct InputSchema {
    r#type: &'static str,
    #[serde(serialize_with = "by_name")]
    properties: &'static [Parameter],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    required: Vec<&'static str>,
}

impl InputSchema {
    pub(crate) fn of(parameters: &'static [Parameter]) -> Self {
        let required = parameters.iter().filter(|parameter| parameter.required);
        Self {
            r#type: "object",
            properties: parameters,
            required: required.map(|parameter| parameter.name).collect(),
        }
    }
}

fn by_name<S: Serializer>(parameters: &[Parameter], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parameters.iter().map(|parameter| (parameter.name, parameter)))
}
