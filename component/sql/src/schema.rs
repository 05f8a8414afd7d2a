//! What a check asks of a catalog.
#![allow(missing_docs, reason = "a field with no comment is as in the catalog's model")]

/// The catalog of one database. A table goes by its place in the snapshot.
pub trait Schema {
    /// The tables that go by a name: exactly, or else in any case.
    fn tables(&self, name: &str) -> Vec<Table>;

    /// The tables with the nearest names, views first.
    fn nearest_tables(&self, name: &str) -> Vec<Table>;

    /// The view that stands in front of a storage table.
    fn view_over(&self, table: u32) -> Option<Table>;

    /// In table order.
    fn columns(&self, table: u32) -> Vec<Column>;

    /// The routines that go by a name, as in [`Self::tables`].
    fn routines(&self, name: &str) -> Vec<Routine>;

    /// PostgreSQL and MariaDB let a query read one.
    fn has_sequence(&self, name: &str) -> bool;

    /// Whether the catalog lists a procedure that [`Self::routines`] knows nothing of.
    fn lists_procedure(&self, name: &str) -> bool;

    /// The keys of a table, or of both halves of its pair.
    fn keys(&self, table: u32) -> Option<Keys>;
}

#[derive(Clone, Debug)]
pub struct Table {
    pub id: u32,
    pub name: String,
    pub schema: Option<String>,
    pub bare_name: String,
}

pub struct Column {
    pub name: String,
    pub data_type: Option<String>,
    pub is_generated: bool,
}

pub struct Routine {
    pub name: String,
    pub kind: String,
    pub parameters: Vec<Parameter>,
    pub returns: Option<String>,
    pub selectable: bool,
}

pub struct Parameter {
    pub name: Option<String>,
    pub is_input: bool,
    pub is_output: bool,
    pub has_default: bool,
}

pub struct Keys {
    /// The view, for a pair.
    pub table: Table,
    pub primary: Vec<String>,
    pub references: Vec<Reference>,
}

/// A declared reference.
pub struct Reference {
    /// The view, for a pair.
    pub target: Table,
    /// Each referring column, and its counterpart where that is known.
    pub columns: Vec<(String, Option<String>)>,
}
