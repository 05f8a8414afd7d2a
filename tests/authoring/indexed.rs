//! A plugin that keeps an index. This is no module of the tests: it is a project's `src/lib.rs`.

mod ivd;

use ivd::catalog_query::{Blob, Catalog};
use ivd::{Tool, toolkit};
use serde_json::{Value, json};

impl ivd::exports::ivd::mcp::prepare::Guest for ivd::Plugin {
    fn prepare(catalog: &Catalog) -> Vec<Blob> {
        let tables = (0..catalog.summary().table_count).filter_map(|id| catalog.table(id));
        let width = |id| catalog.columns(id).len().to_string().into_bytes();
        tables.map(|table| Blob { key: table.name, bytes: width(table.id) }).collect()
    }
}

fn tools() -> Vec<Tool> {
    vec![Tool {
        name: "ivd__widths",
        description: "Counts the columns of each table.",
        parameters: json!({}),
        required: &[],
        run: widths,
    }]
}

/// It reads its own index on both sides of a call of the toolkit.
fn widths(arguments: &Value) -> Result<Value, String> {
    let catalog = ivd::open_catalog(arguments)?;
    let read = || -> Result<Value, String> {
        let blobs = catalog.prepared_by_prefix("", 100)?.into_iter();
        Ok(blobs.map(|it| (it.key, String::from_utf8_lossy(&it.bytes).into_owned())).collect())
    };
    let before = read()?;
    let found = toolkit::find_table(&catalog, "order").map(|it| it.name)?;
    Ok(json!({"before": before, "found": found, "after": read()?}))
}
