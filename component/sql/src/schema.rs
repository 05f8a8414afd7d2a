//! What a check asks of a catalog.
#![allow(missing_docs, reason = "a field with no comment is as in the catalog's model")]

use ivd_catalog::codes::CodeList;
use ivd_catalog::families::Families;
use ivd_catalog::relationships::{Relationship, UniqueKey};
use ivd_catalog::types::{DataType, Signature};

/// The field of a column that is true where `*` leaves it out.
pub const INVISIBLE: &str = "INVISIBLE";

/// The catalog of one database. A table goes by its place in the snapshot.
pub trait Schema {
    fn table(&self, id: u32) -> Option<Table>;

    /// The tables that go by a name: exactly, or else in any case. A partition gives its parent.
    fn tables(&self, name: &str) -> Vec<Table>;

    /// The tables with the nearest names, views first.
    fn nearest_tables(&self, name: &str) -> Vec<Table>;

    /// The view that stands in front of a storage table.
    fn view_over(&self, table: u32) -> Option<Table>;

    /// In table order.
    fn columns(&self, table: u32) -> Vec<Column>;

    /// The stated ways in which a table, or its pair, refers to others.
    fn relationships(&self, table: u32) -> Vec<Relationship>;

    /// Those of a table or its pair, the primary key first.
    fn unique_keys(&self, table: u32) -> Vec<UniqueKey>;

    /// The ways in which only names suggest that a table refers to `target`.
    fn guesses(&self, table: u32, target: u32) -> Vec<Relationship>;

    /// The tables that are copies of one another.
    fn families(&self) -> Families;

    /// Of the columns of a table or its pair.
    fn codes(&self, table: u32) -> Vec<CodeList>;

    /// Of a table or its pair, in the form that [`ivd_catalog::condition`] reads.
    fn standing_filters(&self, table: u32) -> Vec<String>;

    /// The routines that go by a name, as in [`Self::tables`].
    fn routines(&self, name: &str) -> Vec<Routine>;

    /// Likewise the sequences, partitions and other named things.
    fn definitions(&self, name: &str) -> Vec<Definition>;

    /// Whether the catalog lists a procedure that [`Self::routines`] knows nothing of.
    fn lists_procedure(&self, name: &str) -> bool;

    /// The server's types whose name, or bare name, is exactly this.
    fn data_types(&self, name: &str) -> Vec<DataType>;

    /// The server's functions or operators of exactly this name, apart from its routines.
    fn signatures(&self, name: &str) -> Vec<Signature>;

    /// The few names of signatures and routines that are nearest to one.
    fn nearest_functions(&self, name: &str) -> Vec<String>;
}

#[derive(Clone, Debug)]
pub struct Table {
    pub id: u32,
    pub name: String,
    pub schema: Option<String>,
    pub bare_name: String,
    pub is_view: bool,
    /// It could be read only in part, so it may have more columns.
    pub is_partial: bool,
}

pub struct Column {
    pub name: String,
    pub data_type: Option<String>,
    pub nullable: Option<bool>,
    pub identity: Option<String>,
    pub is_generated: bool,
    pub is_invisible: bool,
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
    pub data_type: String,
    pub is_input: bool,
    pub is_output: bool,
    pub has_default: bool,
}

pub struct Definition {
    pub name: String,
    pub kind: String,
    pub values: Vec<String>,
}
