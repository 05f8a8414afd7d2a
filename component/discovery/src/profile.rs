//! What is kept of each table while the whole catalog is indexed.

use ivd_catalog::families::Shape;
use ivd_catalog::model::Table;

/// A table, or a pair as one.
pub struct Profile {
    pub id: u32,
    pub schema: Option<String>,
    pub bare_name: String,
    pub description: Option<String>,
    pub columns: Vec<String>,
}

impl Profile {
    pub fn new(id: u32, table: Table, storage: Option<Table>) -> Self {
        Self {
            id,
            schema: table.schema,
            bare_name: table.bare_name,
            description: table.description.or(storage.and_then(|it| it.description)),
            columns: table.columns.into_iter().map(|column| column.name).collect(),
        }
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape {
            table: self.id,
            schema: self.schema.as_deref(),
            bare_name: &self.bare_name,
            description: self.description.as_deref(),
            columns: self.columns.iter().map(String::as_str).collect(),
        }
    }
}
