//! What a tool is, and how it is called.

use crate::json::Members;
use crate::oversize::{Fitted, fit, fit_text};
use crate::rows::MAX_RESULT_BYTES;
use crate::{Arguments, Parameter, ToolError};
use serde::Serialize;
use serde::ser::Serializer;
use serde_json::Value;
use serde_json::value::to_raw_value;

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
    /// Gives the result's text. Past 100,000 bytes that is cut, and says so: first its long texts,
    /// then its rows, by lowering an integer parameter called `limit` where it has one.
    pub run: fn(&Arguments<'_>) -> Result<String, ToolError>,
}

impl Tool {
    /// Runs it, and holds its result or its error to [`MAX_RESULT_BYTES`].
    pub(crate) fn call(&self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let text = (self.run)(arguments).map_err(|error| match error {
            ToolError::InvalidArgument(why) => ToolError::InvalidArgument(fit_text(why)),
            ToolError::Unavailable(why) => ToolError::Unavailable(fit_text(why)),
            ToolError::QueryFailed(why) => ToolError::QueryFailed(fit_text(why)),
        })?;
        if text.len() <= MAX_RESULT_BYTES {
            return Ok(text);
        }
        let Fitted { text, rows } = fit(text, None);
        Ok(rows.and_then(|rows| self.call_for_fewer(rows, arguments)).unwrap_or(text))
    }

    /// A tool with a `limit` makes the shorter page itself, so that all it says of paging holds.
    fn call_for_fewer(&self, rows: usize, arguments: &Arguments<'_>) -> Option<String> {
        let given = |name| {
            let parameter = self.parameters.iter().find(|it| it.name == name && it.is_integer())?;
            arguments.integer(parameter).ok().map(|number| number as usize)
        };
        given("limit").filter(|limit| rows < *limit)?;
        let limit = to_raw_value(&rows).ok()?;
        let others = arguments.0.0.iter().filter(|(name, _)| name != "limit").cloned();
        let fewer = Arguments(Members(others.chain([("limit".into(), &*limit)]).collect()));

        let mut note =
            format!("To keep the result under {MAX_RESULT_BYTES} bytes, limit is {rows}.");
        if let Some(offset) = given("offset") {
            note += &format!(" The rest starts at offset {}.", offset.saturating_add(rows));
        }
        Some(fit((self.run)(&fewer).ok()?, Some(note)).text)
    }

    /// Runs it for a resource or a prompt, which so shows just what the tool would.
    pub(crate) fn run_with(&self, arguments: &Value) -> Result<String, ToolError> {
        let json = arguments.to_string();
        self.call(&Arguments(serde_json::from_str(&json).unwrap_or_default()))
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
