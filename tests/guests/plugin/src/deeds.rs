//! What the plugin can be asked to do, well or badly.

use crate::ivd::mcp::catalog_query::{Catalog, Window};
use crate::ivd::mcp::{endpoint, toolkit};
use crate::text;
use serde_json::{Value, json};
use std::hint::black_box;
use wasip2::clocks::monotonic_clock;

pub const INDEX: &str = "index";

pub fn run(deed: &str, arguments: &Value) -> Result<String, String> {
    let open = || Catalog::open(arguments["database"].as_str()).map_err(|it| it.to_string());
    let table = text(&arguments["table"]);
    Ok(match deed {
        "echoes" => arguments.to_string(),
        "lists_tables" => table_names(&open()?),
        "lists_columns" => columns(&open()?, table)?,
        "writes_sql" => select(&open()?, table)?,
        "lists_built_in" => toolkit::built_in_tools().join(" "),
        "calls_built_in" => {
            toolkit::call_built_in(&open()?, text(&arguments["tool"]), &arguments.to_string())?
        }
        "reads_its_index" => {
            let blobs = open()?.prepared(&[INDEX.to_owned()])?.into_iter().flatten();
            String::from_utf8_lossy(&blobs.flatten().collect::<Vec<_>>()).into_owned()
        }
        "tells_the_time" => monotonic_clock::now().to_string(),
        "throws_dice" => wasip2::random::random::get_random_u64().to_string(),
        "logs" => {
            endpoint::log(endpoint::Level::Info, "a word from the plugin");
            "logged".to_owned()
        }
        "takes_8_mib" => black_box(Vec::<u8>::with_capacity(8 << 20)).capacity().to_string(),
        "refuses" => return Err("Ask for another table.".to_owned()),
        "answers_no_text" => " \n".to_owned(),
        "answers_200_kb" => "word ".repeat(40_000),
        "answers_2_mb" => "word ".repeat(400_000),
        "spins" => loop {
            black_box(());
        },
        "sleeps" => loop {
            monotonic_clock::subscribe_duration(3_600_000_000_000).block();
        },
        "eats_memory" => loop {
            black_box(Vec::<u8>::with_capacity(1 << 20)).leak();
        },
        "panics" => black_box(None).expect("the well is dry"),
        _ => return Err(format!("There is no deed {deed}.")),
    })
}

pub fn table_names(catalog: &Catalog) -> String {
    let page = catalog.tables(None, None, Window { offset: 0, limit: 10_000 });
    page.tables.into_iter().map(|table| table.name).collect::<Vec<_>>().join(" ")
}

fn columns(catalog: &Catalog, name: &str) -> Result<String, String> {
    let table = catalog.lookup(name).pop().ok_or("There is no such table.")?;
    let names: Vec<_> = catalog.columns(table.id).into_iter().map(|it| it.name).collect();
    Ok(json!(names).to_string())
}

/// As the tool of a new project does.
fn select(catalog: &Catalog, name: &str) -> Result<String, String> {
    let table = toolkit::find_table(catalog, name)?;
    let columns = catalog.columns(table.id);
    let names: Vec<_> = columns.iter().map(|it| toolkit::quote(catalog, &it.name)).collect();
    let from = |table| toolkit::quote_table(catalog, table);
    let mut sql = format!("SELECT {} FROM {}", names.join(", "), from(&table));
    let joins = toolkit::joins(catalog, table.id)?;
    for join in joins.iter().filter(|it| it.outgoing) {
        sql += &format!(" JOIN {} ON {}", from(&join.other), join.condition);
    }
    Ok(sql)
}
