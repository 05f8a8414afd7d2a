//! The tools that lead from a question to the tables and their joins.

mod diagram;
mod engines;
mod find_tables;
mod join_path;
mod listing;
mod overview;

use crate::support::*;

const FIND: &str = "ivd__find_tables";
const OVERVIEW: &str = "ivd__overview";
const JOIN: &str = "ivd__join_path";
const DIAGRAM: &str = "ivd__diagram";

/// Names that would end a string, a line or a block in SQL or in Mermaid.
const ODD_NAMES: &str = "
    CREATE TABLE \"a\"\"b\n}\" (\"PK\" INTEGER PRIMARY KEY, \"x\"\" y\" TEXT, \"1 %% ~a~\" \"odd type(1, 2)\", \"fkç\", \"\");
    CREATE TABLE \"direction TB\" (\"order\" INTEGER REFERENCES \"a\"\"b\n}\", \"style x:#f;\" INTEGER PRIMARY KEY);
    CREATE TABLE \"<img src=x>`%%{init: {}}%%\\\" (\"direction LR\" INTEGER REFERENCES \"direction TB\");
    CREATE TABLE \"end\" (\"class\" INTEGER REFERENCES \"direction TB\", \"表\" TEXT, \"😀\" TEXT);";

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// The clause of each path, best first.
fn clauses(server: &Endpoint, tables: Value) -> Vec<String> {
    pick(&server.result(JOIN, json!({"tables": tables}))["paths"], &["sql"])
}
