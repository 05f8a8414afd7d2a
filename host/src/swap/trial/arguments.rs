//! Arguments that a tool is likely to accept.

use ivd_wit::host::OpenCatalog;
use serde_json::{Map, Value, json};

/// Fills in what the schema requires. Most tools want a table, or words to find one by.
pub fn guess(schema: &Value, catalog: Option<&OpenCatalog>) -> Value {
    let table = |id| Some(catalog?.snapshot.table(id)?.name.as_str());
    let first = table(0).unwrap_or("table");
    let second = table(1).unwrap_or(first);

    let mut arguments = Map::new();
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let property = &schema["properties"][name];
        let value = match (name, property["type"].as_str()) {
            _ if property["enum"].is_array() => property["enum"][0].clone(),
            (_, Some("array")) => json!([first, second]),
            (_, Some("integer" | "number")) => property.get("minimum").cloned().unwrap_or(json!(1)),
            (_, Some("boolean")) => json!(false),
            (_, Some("object")) => json!({}),
            ("sql", _) => json!(format!("SELECT * FROM {first}")),
            ("topic", _) => json!("start"),
            ("to", _) => json!(second),
            _ => json!(first),
        };
        arguments.insert(name.to_owned(), value);
    }
    arguments.extend(catalog.map(|it| ("database".to_owned(), json!(it.database))));
    arguments.into()
}
