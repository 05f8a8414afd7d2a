//! Applications' own dictionaries, and dbt's manifest.

mod applications;
mod dbt;
mod own_file;

use crate::engines::kit::*;
use crate::support::*;

/// All that is said of a table's meaning, a line for each thing.
fn meaning(server: &Endpoint, table: &str) -> Vec<String> {
    let table = server.describe(table);
    let own = table["table"]["DESCRIPTION"].as_str().map(|text| format!("- {text}"));
    let mut columns = pick(&table["columns"], &["COLUMN_NAME", "DESCRIPTION"]);
    columns.retain(|line| !line.ends_with(" -"));
    let mut references = pick(&table["references_out"], &["COLUMN_NAME", "REFERENCED_TABLE"]);
    references.iter_mut().for_each(|line| line.insert_str(0, "-> "));
    let captions =
        pick(&table["localization"], &["COLUMN_NAME", "LANGUAGE_CODE", "CAPTION", "DESCRIPTION"]);
    let attributes =
        pick(&table["attributes"], &["COLUMN_NAME", "ATTRIBUTE_NAME", "ATTRIBUTE_VALUE"]);
    [own.into_iter().collect(), columns, references, captions, attributes].concat()
}

/// The best way to join two tables, as text to search.
fn join(server: &Endpoint, tables: [&str; 2]) -> String {
    server.text("ivd__join_path", json!({"tables": tables}))
}
