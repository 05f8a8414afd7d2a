//! Arguments that a tool may accept, made from its schema alone.

use ivd_wit::host::OpenCatalog;
use serde_json::{Map, Value, json};

/// Fills in what the schema requires, once for each kind of text that a catalog's tools are
/// likely to take: tables' names, a query, and the name of a resource that the component lists.
pub fn arguments(
    schema: &Value,
    catalog: Option<&OpenCatalog>,
    resource: Option<&str>,
) -> Vec<Value> {
    let table = |id| Some(catalog?.snapshot.table(id)?.name.as_str());
    let first = table(0).unwrap_or("table");
    let (tables, query) = ([first, table(1).unwrap_or(first)], format!("SELECT * FROM {first}"));

    let fill = |texts: [&str; 2]| {
        let (mut arguments, mut texts) = (Map::new(), texts.into_iter().cycle());
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let property = &schema["properties"][name];
            let value = match property["type"].as_str() {
                _ if property["enum"].is_array() => property["enum"][0].clone(),
                Some("array") => json!(tables),
                Some("integer" | "number") => property.get("minimum").cloned().unwrap_or(json!(1)),
                Some("boolean") => json!(false),
                Some("object") => json!({}),
                _ => json!(texts.next()),
            };
            arguments.insert(name.to_owned(), value);
        }
        Value::Object(arguments)
    };
    let mut samples = vec![fill(tables), fill([query.as_str(); 2])];
    samples.extend(resource.map(|name| fill([name; 2])));
    samples.dedup();
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_gets_each_kind_of_sample_whatever_its_name() {
        let schema = json!({"required": ["x", "n"], "properties": {"n": {"type": "integer"}}});
        let expected = ["table", "SELECT * FROM table", "guide"].map(|x| json!({"x": x, "n": 1}));
        assert_eq!(arguments(&schema, None, Some("guide")), expected);
        assert_eq!(arguments(&json!({}), None, Some("guide")), [json!({})]);
    }
}
