//! Holds a call's arguments to a plugin's JSON Schema, as leniently as the built-in tools do.
//!
//! It knows `type`, `enum`, `required`, `default`, `properties`, `additionalProperties`, `items`,
//! and the bounds on numbers, lengths and items. Other keywords are the plugin's to check.

use crate::error::excerpt;
use crate::typed_name::split_list;
use ivd_catalog::names::same;
use serde_json::{Map, Value};

/// Up to here a float holds every whole number.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// The arguments as the plugin gets them. The error is a sentence for the caller.
pub fn check(schema: &Value, arguments: Map<String, Value>) -> Result<Map<String, Value>, String> {
    object("", schema, arguments)
}

/// `null` and `""` count as absent. Unknown keys are dropped, unless the schema asks for them.
fn object(
    path: &str,
    schema: &Value,
    mut given: Map<String, Value>,
) -> Result<Map<String, Value>, String> {
    let path_to = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    given.retain(|_, it| !it.is_null() && it.as_str().is_none_or(|text| !text.trim().is_empty()));
    let properties = schema["properties"].as_object();
    let mut checked = Map::new();
    for (name, property) in properties.into_iter().flatten() {
        let value = given.remove(name).map(|it| value(&path_to(name), property, it)).transpose()?;
        let value = value.or_else(|| property.get("default").cloned());
        checked.extend(value.map(|value| (name.clone(), value)));
    }
    let others = &schema["additionalProperties"];
    if *others == true || others.is_object() || (properties.is_none() && others.is_null()) {
        for (name, other) in given {
            let other = value(&path_to(&name), others, other)?;
            checked.insert(name, other);
        }
    }
    let mut required = schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str);
    match required.find(|name| !checked.contains_key(*name)) {
        Some(name) => {
            Err(refuse(&path_to(name), &schema["properties"][name], "is missing or empty"))
        }
        None => Ok(checked),
    }
}

fn value(path: &str, schema: &Value, given: Value) -> Result<Value, String> {
    let refusal = |problem: String| refuse(path, schema, &problem);
    let given = typed(schema, given).and_then(|it| in_bounds(schema, chosen(schema, it)?));
    Ok(match given.map_err(refusal)? {
        Value::Object(members) => Value::Object(object(path, schema, members)?),
        Value::Array(items) => {
            let item = |(at, item)| value(&format!("{path}[{at}]"), &schema["items"], item);
            Value::Array(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}

/// Any value may come as text, as it does from a command line and from some clients.
fn typed(schema: &Value, given: Value) -> Result<Value, String> {
    let types: Vec<&str> = match &schema["type"] {
        Value::String(one) => vec![one.as_str()],
        Value::Array(some) => some.iter().filter_map(Value::as_str).collect(),
        _ => return Ok(given),
    };
    let fitting = |value: Value| match value {
        Value::Number(number) if !types.contains(&"number") => match number.as_f64() {
            _ if !types.contains(&"integer") => Err(Value::Number(number)),
            _ if !number.is_f64() => Ok(Value::Number(number)),
            // Clients whose numbers are all floats send 50.0.
            Some(float) if float.fract() == 0.0 && float.abs() <= MAX_EXACT => {
                Ok((float as i64).into())
            }
            _ => Err(Value::Number(number)),
        },
        value if types.contains(&type_of(&value)) => Ok(value),
        value => Err(value),
    };
    let given = match fitting(given) {
        Ok(value) => return Ok(value),
        Err(given) => given,
    };
    let from_text = given.as_str().and_then(|text| {
        let parsed = serde_json::from_str(text).ok().and_then(|value| fitting(value).ok());
        parsed.or_else(|| fitting(split_list(text).into()).ok())
    });
    from_text
        .ok_or_else(|| format!("must be of the type {}, not {}", types.join(" or "), shown(&given)))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// A word may come in any case.
fn chosen(schema: &Value, given: Value) -> Result<Value, String> {
    let Some(choices) = schema["enum"].as_array().filter(|all| !all.contains(&given)) else {
        return Ok(given);
    };
    let is_meant = |choice: &&Value| {
        choice.as_str().zip(given.as_str()).is_some_and(|(word, text)| same(word, text.trim()))
    };
    choices.iter().find(is_meant).cloned().ok_or_else(|| {
        let choices: Vec<_> = choices.iter().map(shown).collect();
        format!("must be one of {}, not {}", choices.join(", "), shown(&given))
    })
}

fn in_bounds(schema: &Value, given: Value) -> Result<Value, String> {
    let (size, least, most, unit) = match &given {
        Value::Number(number) => (number.as_f64().unwrap_or_default(), "minimum", "maximum", ""),
        Value::String(text) => {
            (text.chars().count() as f64, "minLength", "maxLength", " characters")
        }
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
        _ => return Ok(given),
    };
    let is_number = given.is_number();
    let bound = |keyword: &str| schema[keyword].as_f64();
    let broken = [
        (least, "at least", bound(least).is_some_and(|it| size < it)),
        (most, "at most", bound(most).is_some_and(|it| size > it)),
        (
            "exclusiveMinimum",
            "over",
            is_number && bound("exclusiveMinimum").is_some_and(|it| size <= it),
        ),
        (
            "exclusiveMaximum",
            "under",
            is_number && bound("exclusiveMaximum").is_some_and(|it| size >= it),
        ),
    ];
    let verb = if is_number { "be" } else { "have" };
    match broken.into_iter().find(|(.., is_broken)| *is_broken) {
        Some((keyword, words, _)) => Err(format!("must {verb} {words} {}{unit}", schema[keyword])),
        None => Ok(given),
    }
}

fn shown(value: &Value) -> String {
    excerpt(&value.to_string())
}

fn refuse(path: &str, schema: &Value, problem: &str) -> String {
    let remedy = schema["description"].as_str().unwrap_or("tools/list has the tool's schema.");
    format!("The argument `{path:.200}` {problem}. {remedy}")
}
