//! A tool's parameters, and the arguments that a call gives for them.

use crate::ToolError;
use crate::error::excerpt;
use crate::json::{Members, kind_of};
use ivd_catalog::names::same;
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::json;

/// Names are far shorter in every engine.
const DEFAULT_MAX_BYTES: usize = 1_000;

/// One parameter of a tool. It gives both the schema and the check, so that they cannot differ.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) required: bool,
    description: &'static str,
    kind: Kind,
    max_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Text,
    List,
    Choice(&'static [&'static str]),
    Integer { min: u32, max: u32, default: u32 },
}

impl Parameter {
    const fn new(name: &'static str, description: &'static str, kind: Kind) -> Self {
        Self { name, required: false, description, kind, max_bytes: DEFAULT_MAX_BYTES }
    }

    /// A string of at most 1,000 bytes.
    pub const fn text(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Kind::Text)
    }

    /// Strings: an array, or one string with commas between them.
    pub const fn list(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Kind::List)
    }

    /// One of some words, in any case. The first is the default.
    pub const fn choice(
        name: &'static str,
        description: &'static str,
        words: &'static [&'static str],
    ) -> Self {
        assert!(!words.is_empty());
        Self::new(name, description, Kind::Choice(words))
    }

    /// A whole number in a range.
    pub const fn integer(
        name: &'static str,
        description: &'static str,
        range: std::ops::RangeInclusive<u32>,
        default: u32,
    ) -> Self {
        Self::new(
            name,
            description,
            Kind::Integer { min: *range.start(), max: *range.end(), default },
        )
    }

    /// Marks it as required in the schema.
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Sets how long its text may be.
    pub const fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Integer { .. })
    }

    pub(crate) fn refuse(&self, problem: impl std::fmt::Display) -> ToolError {
        let remedy = match self.kind {
            Kind::Text | Kind::List => self.description.to_owned(),
            Kind::Choice(words) => format!("Give one of {}.", words.join(", ")),
            Kind::Integer { min, max, .. } => format!("Give a whole number from {min} to {max}."),
        };
        ToolError::InvalidArgument(format!("The argument `{}` {problem}. {remedy}", self.name))
    }
}

/// The parameter's JSON Schema, flat as the strictest clients want it.
impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut schema = serializer.serialize_map(None)?;
        match self.kind {
            Kind::Text => schema.serialize_entry("type", "string")?,
            Kind::List => {
                schema.serialize_entry("type", "array")?;
                schema.serialize_entry("items", &json!({"type": "string"}))?;
            }
            Kind::Choice(words) => {
                schema.serialize_entry("type", "string")?;
                schema.serialize_entry("enum", words)?;
            }
            Kind::Integer { min, max, default } => {
                schema.serialize_entry("type", "integer")?;
                schema.serialize_entry("minimum", &min)?;
                if max != u32::MAX {
                    schema.serialize_entry("maximum", &max)?;
                }
                schema.serialize_entry("default", &default)?;
            }
        }
        if !self.description.is_empty() {
            schema.serialize_entry("description", self.description)?;
        }
        schema.end()
    }
}

/// The arguments of one call. `null` and `""` count as absent, and unknown ones are ignored.
pub struct Arguments<'a>(pub(crate) Members<'a>);

impl Arguments<'_> {
    /// A text argument, if it was given.
    pub fn text(&self, parameter: &Parameter) -> Result<Option<String>, ToolError> {
        let Some(raw) = self.0.get(parameter.name) else { return Ok(None) };
        let text: String = serde_json::from_str(raw.get()).map_err(|_| match kind_of(raw) {
            "a string" => parameter.refuse("holds half of a surrogate pair"),
            kind => parameter.refuse(format_args!("must be a string, not {kind}")),
        })?;
        if text.len() > parameter.max_bytes {
            return Err(parameter.refuse(format_args!("is over {} bytes", parameter.max_bytes)));
        }
        Ok(Some(text).filter(|text| !text.trim().is_empty()))
    }

    /// A text argument that must be given.
    pub fn required_text(&self, parameter: &Parameter) -> Result<String, ToolError> {
        self.text(parameter)?.ok_or_else(|| parameter.refuse("is missing or empty"))
    }

    /// A list argument, without its blank items. It is empty only where it is optional.
    pub fn list(&self, parameter: &Parameter) -> Result<Vec<String>, ToolError> {
        let array = |json: &str| {
            serde_json::from_str::<Vec<String>>(json)
                .map_err(|_| parameter.refuse("must be a list of strings"))
        };
        let mut items = match self.0.get(parameter.name).map(|raw| raw.get()) {
            Some(json) if json.len() > parameter.max_bytes => {
                return Err(parameter.refuse(format_args!("is over {} bytes", parameter.max_bytes)));
            }
            Some(json) if !json.starts_with('"') => array(json)?,
            // Some clients send an array as its JSON text.
            _ => self.text(parameter)?.map_or_else(Vec::new, |text| {
                array(&text).unwrap_or_else(|_| crate::typed_name::split_list(&text))
            }),
        };
        items.retain(|item| !item.trim().is_empty());
        if items.is_empty() && parameter.required {
            return Err(parameter.refuse("is missing or empty"));
        }
        Ok(items)
    }

    /// The word chosen, as the parameter spells it.
    ///
    /// # Panics
    ///
    /// If the parameter is not a [`Parameter::choice`].
    pub fn choice(&self, parameter: &Parameter) -> Result<&'static str, ToolError> {
        let Kind::Choice(words) = parameter.kind else {
            unreachable!("{parameter:?} is no choice")
        };
        let Some(given) = self.text(parameter)? else { return Ok(words[0]) };
        let word = words.iter().copied().find(|word| same(word, given.trim()));
        word.ok_or_else(|| parameter.refuse(format_args!("cannot be {}", excerpt(&given))))
    }

    /// A number, which may have come as a string.
    ///
    /// # Panics
    ///
    /// If the parameter is not a [`Parameter::integer`].
    pub fn integer(&self, parameter: &Parameter) -> Result<u32, ToolError> {
        let Kind::Integer { min, max, default } = parameter.kind else {
            unreachable!("{parameter:?} is no integer")
        };
        let given = self.0.get(parameter.name).map(|raw| raw.get());
        let digits = given.unwrap_or_default().trim_matches('"').trim();
        if digits.is_empty() {
            return Ok(default);
        }
        // Clients whose numbers are all floats send 50.0.
        let whole = digits.split_once('.').filter(|(_, rest)| rest.bytes().all(|it| it == b'0'));
        let number = whole.map_or(digits, |(whole, _)| whole).parse().ok();
        number
            .filter(|number| (min..=max).contains(number))
            .ok_or_else(|| parameter.refuse(format_args!("cannot be {}", excerpt(digits))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Parameter = Parameter::integer("limit", "", 1..=500, 50);
    const TABLES: Parameter = Parameter::list("tables", "");

    fn given(json: &str) -> Arguments<'_> {
        Arguments(serde_json::from_str(json).unwrap())
    }

    #[test]
    fn a_number_may_come_as_text_or_as_a_float() {
        for (json, want) in [("7", 7), ("\" 7\"", 7), ("7.0", 7), ("null", 50), ("\"\"", 50)] {
            assert_eq!(given(&format!("{{\"limit\":{json}}}")).integer(&LIMIT), Ok(want));
        }
        for json in ["0", "501", "-1", "7.5", "true", "[7]", "\"many\""] {
            assert!(given(&format!("{{\"limit\":{json}}}")).integer(&LIMIT).is_err(), "{json}");
        }
    }

    #[test]
    fn a_list_may_come_as_one_string() {
        for json in [r#"["a","b c"]"#, r#""a, b c,""#, r#""[\"a\",\"b c\"]""#] {
            let items = given(&format!("{{\"tables\":{json}}}")).list(&TABLES).unwrap();
            assert_eq!(items, ["a", "b c"], "{json}");
        }
    }
}
