//! `ivd-mcp plugin new`, and the projects that it writes.

mod compatibility;
mod languages;
mod packed;
pub mod projects;
mod scaffold;

use crate::support::*;

/// Optimising JavaScript's and Python's runtimes would take this unoptimised build minutes.
const COMPILER: &str = "winch";

const SHOP: &str = r#"
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE "order" (id INTEGER PRIMARY KEY, customer_id REFERENCES customer, "net total")"#;

/// The Rust project as version 0.1 wrote and built it. Its tool is `ivd__reports_select`.
pub const RELEASED: &[u8] = include_bytes!("../fixtures/compat/scaffold-1.wasm");

/// What a new project's tool gives for the table `order` of [`SHOP`].
fn select_of_order() -> Value {
    json!({
        "select": r#"SELECT id, customer_id, "net total" FROM "order""#,
        "joins": [r#"JOIN customer ON "order".customer_id = customer.id"#],
    })
}
