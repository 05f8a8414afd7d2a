//! The tools of this plugin.

mod ivd;

use ivd::{Tool, toolkit};
use serde_json::{Value, json};

fn tools() -> Vec<Tool> {
    vec![Tool {
        name: "ivd__my_plugin_select",
        description: "Writes a SELECT of a table's columns, and the joins to what it refers to.",
        parameters: json!({"table": {"type": "string", "description": "A table or view."}}),
        required: &["table"],
        run: select,
    }]
}

fn select(arguments: &Value) -> Result<Value, String> {
    let catalog = ivd::open_catalog(arguments)?;
    let table = toolkit::find_table(&catalog, arguments["table"].as_str().unwrap_or_default())?;
    let columns = catalog.columns(table.id);
    let names: Vec<_> = columns.iter().map(|it| toolkit::quote(&catalog, &it.name)).collect();
    let from = |table| toolkit::quote_table(&catalog, table);

    let mut joins = toolkit::joins(&catalog, table.id)?;
    joins.retain(|join| join.outgoing && join.guess.is_none() && join.other.id != table.id);
    let joins = joins.iter().map(|it| format!("JOIN {} ON {}", from(&it.other), it.condition));
    Ok(json!({
        "select": format!("SELECT {} FROM {}", names.join(", "), from(&table)),
        "joins": joins.collect::<Vec<_>>(),
    }))
}
