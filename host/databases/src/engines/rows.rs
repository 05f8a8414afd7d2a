//! The result of a query whose columns we do not know beforehand.

use super::{DatabaseError, Result, Version};
use ivd_catalog::model::Value;

/// Ten times the columns of the largest catalog that we test: more is no catalog query.
pub const MAX_ROWS: usize = 5_000_000;

#[derive(Debug, Default, Hash)]
pub struct Rows {
    pub columns: Vec<String>,
    /// A null is `None`. A `Value::Number` must be a valid JSON number.
    pub rows: Vec<Vec<Option<Value>>>,
}

impl Rows {
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns, rows: Vec::new() }
    }

    pub fn push(&mut self, row: Vec<Option<Value>>) -> Result<()> {
        if self.rows.len() == MAX_ROWS {
            return Err(DatabaseError::Query(format!(
                "it gives over {MAX_ROWS} rows; narrow the query"
            )));
        }
        self.rows.push(row);
        Ok(())
    }

    /// It does not depend on the order of the rows, which few queries ask for.
    pub fn digest(&self) -> Version {
        Version::of(&(&self.columns, Version::of_set(&self.rows)))
    }

    /// Where a column is, in any case.
    pub fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name.trim().eq_ignore_ascii_case(column))
    }
}
