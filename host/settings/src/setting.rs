//! The types that a config value can have.

use crate::variables;
use bytesize::ByteSize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;
use toml::de::DeValue;

/// Longer than this, a time would overflow a clock before it meant anything.
const MAX_DURATION: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// How the values of one file are taken.
pub struct Surroundings<'a> {
    /// Paths are relative to it.
    pub folder: &'a Path,
    pub expands_variables: bool,
}

/// A value of the config. The error says what it should have been, and does not repeat it.
pub trait Setting: Sized {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String>;

    /// Its JSON Schema. The `title` is what the manual calls the type.
    fn schema() -> Value {
        json!({"title": "text", "type": "string"})
    }
}

fn expected(what: &str, value: &DeValue<'_>) -> String {
    let article = if value.type_str().starts_with(['a', 'i']) { "an" } else { "a" };
    format!("must be {what}, not {article} {}", value.type_str())
}

impl Setting for String {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let text = value.as_str().ok_or_else(|| expected("text in quotes", value))?;
        if around.expands_variables {
            variables::expand(text, around.folder)
        } else {
            Ok(text.into())
        }
    }
}

impl Setting for bool {
    fn schema() -> Value {
        json!({"title": "boolean", "type": "boolean"})
    }

    fn read(value: &DeValue<'_>, _: &Surroundings<'_>) -> Result<Self, String> {
        value.as_bool().ok_or_else(|| expected("true or false", value))
    }
}

impl Setting for u32 {
    fn schema() -> Value {
        json!({"title": "number", "type": ["integer", "string"], "minimum": 0})
    }

    /// Text counts too, so that a variable can give it.
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        if value.is_str() {
            return String::read(value, around)?
                .parse()
                .map_err(|_| "must be a whole number".into());
        }
        let digits = value.as_integer().ok_or_else(|| expected("a whole number", value))?;
        Self::from_str_radix(digits.as_str(), digits.radix())
            .map_err(|_| format!("must be from 0 to {}", Self::MAX))
    }
}

impl Setting for Duration {
    fn schema() -> Value {
        json!({"title": "time", "anyOf": [{"type": "string"}, {"const": 0}]})
    }

    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        if u32::read(value, around) == Ok(0) {
            return Ok(Self::ZERO);
        }
        let what = "a time with its unit, such as \"500ms\" or \"2s\"";
        let text =
            if value.is_str() { String::read(value, around)? } else { Err(expected(what, value))? };
        let time = humantime::parse_duration(text.trim()).map_err(|_| format!("must be {what}"))?;
        if time > MAX_DURATION { Err("must be a year at most".into()) } else { Ok(time) }
    }
}

impl Setting for ByteSize {
    fn schema() -> Value {
        json!({"title": "size", "type": ["string", "integer"]})
    }

    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let what = "a size, such as \"64 MiB\"";
        match value {
            DeValue::Integer(_) => Ok(Self(u32::read(value, around)?.into())),
            DeValue::String(_) => {
                String::read(value, around)?.parse().map_err(|_| format!("must be {what}"))
            }
            _ => Err(expected(what, value)),
        }
    }
}

impl Setting for PathBuf {
    fn schema() -> Value {
        json!({"title": "path", "type": "string"})
    }

    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        Ok(around.folder.join(String::read(value, around)?))
    }
}

/// One value counts as a list of one.
impl<T: Setting> Setting for Vec<T> {
    fn schema() -> Value {
        let title = format!("{} list", T::schema()["title"].as_str().unwrap_or_default());
        json!({"title": title, "anyOf": [T::schema(), {"type": "array", "items": T::schema()}]})
    }

    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        match value.as_array() {
            Some(items) => items.iter().map(|item| T::read(item.get_ref(), around)).collect(),
            None => Ok(vec![T::read(value, around)?]),
        }
    }
}
