//! A large catalog for benchmarks, in SQL that every engine takes.

use std::fmt::Write;

/// Each table has this many.
pub const COLUMNS: usize = 25;

const AREAS: [&str; 20] = [
    "account", "asset", "bank", "budget", "campaign", "contract", "customer", "delivery",
    "employee", "invoice", "ledger", "machine", "order", "payment", "product", "project",
    "quality", "stock", "supplier", "ticket",
];
const ASPECTS: [&str; 10] =
    ["line", "type", "note", "plan", "rate", "group", "limit", "batch", "event", "audit"];
const FIELDS: [(&str, &str); 8] = [
    ("name", "VARCHAR(80) NOT NULL"),
    ("code", "VARCHAR(20)"),
    ("amount", "NUMERIC(18,2) DEFAULT 0"),
    ("date", "DATE"),
    ("count", "INTEGER DEFAULT 0 NOT NULL"),
    ("status", "SMALLINT"),
    ("remark", "VARCHAR(200)"),
    ("ratio", "NUMERIC(9,4)"),
];

/// The name of table number `at`, in lower case. No name is a part of another.
pub fn table_name(at: usize) -> String {
    format!("{}_{}_{at:05}", AREAS[at % AREAS.len()], ASPECTS[at / AREAS.len() % ASPECTS.len()])
}

fn column_of(table: usize, column: usize) -> (String, &'static str) {
    let (field, data_type) = FIELDS[column % FIELDS.len()];
    // Tables whose names differ only in their number get other columns, or they would be a family.
    let round = table / (AREAS.len() * ASPECTS.len());
    (format!("{}_{field}", AREAS[(table + round + column * 7) % AREAS.len()]), data_type)
}

/// The name of a column of table number `at`, from the third on.
pub fn column_name(at: usize, column: usize) -> String {
    column_of(at, column).0
}

/// The name of the last column of table number `at`.
pub fn last_column(at: usize) -> String {
    column_name(at, COLUMNS - 1)
}

/// The table that table number `at` refers to. They form a tree under number 0.
pub fn parent(at: usize) -> Option<usize> {
    at.checked_sub(1).map(|before| before / 4)
}

/// A `CREATE TABLE` for each table, without its semicolon, parents first.
pub fn statements(tables: usize) -> impl Iterator<Item = String> {
    (0..tables).map(|at| {
        let mut sql = format!(
            "CREATE TABLE {} (id INTEGER NOT NULL PRIMARY KEY, parent_id INTEGER",
            table_name(at)
        );
        for column in 2..COLUMNS {
            let (name, data_type) = column_of(at, column);
            let _ = write!(sql, ", {name} {data_type}");
        }
        if let Some(parent) = parent(at) {
            let _ = write!(sql, ", FOREIGN KEY (parent_id) REFERENCES {} (id)", table_name(parent));
        }
        sql + ")"
    })
}

/// Writes a new SQLite file with this many tables.
pub fn write_sqlite(file: &std::path::Path, tables: usize) -> anyhow::Result<()> {
    let script: String = statements(tables).map(|statement| statement + ";").collect();
    let script = format!("PRAGMA synchronous = OFF; BEGIN; {script} COMMIT");
    Ok(rusqlite::Connection::open(file)?.execute_batch(&script)?)
}
