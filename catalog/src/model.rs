//! The catalog as an engine reads it: plain values, in any order.
//!
//! The WIT interface `catalog-model` documents each field that has the same name there.
#![allow(missing_docs, reason = "the WIT documents the fields, and they should not differ")]

use rkyv::{Archive, Deserialize, Serialize};

pub const TABLE: &str = "TABLE";
pub const VIEW: &str = "VIEW";
pub const COLUMN: &str = "COLUMN";
pub const PRIMARY_KEY: &str = "PRIMARY KEY";
pub const UNIQUE: &str = "UNIQUE";
pub const FOREIGN_KEY: &str = "FOREIGN KEY";
pub const CHECK: &str = "CHECK";
/// A table `NS_X` stores the rows of the view `X`.
pub const STORAGE_PREFIX: &str = "NS_";
/// The field of a catalog that is [`SCRIPT`] where no server gave it.
pub const SOURCE: &str = "source";
pub const SCRIPT: &str = "script";

/// A field of a constraint that is false where the engine does not check it.
pub const ENFORCED: &str = "ENFORCED";
/// A field of a constraint that is false where older rows may break it.
pub const VALIDATED: &str = "VALIDATED";
/// A field of an index that is true where it is switched off.
pub const INACTIVE: &str = "INACTIVE";
/// A field of a foreign key's last column that is true where it holds a range of time.
pub const PERIOD: &str = "PERIOD";
/// A field of an annotated reference's first column: the condition under which it holds.
pub const WHEN: &str = "WHEN";

// Every type here is ordered, so that rows which tie on their keys still sort one way.
macro_rules! model {
    ($($item:item)*) => {$(
        #[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $item
    )*};
}

model! {
    #[derive(Default)]
    pub struct Catalog {
        pub engine: String,
        pub dialect: String,
        pub version: Option<String>,
        pub default_schema: Option<String>,
        pub mode: Mode,
        pub gaps: Vec<Gap>,
        pub extra: Vec<Field>,
        pub tables: Vec<Table>,
        pub indexes: Vec<Index>,
        pub triggers: Vec<Trigger>,
        pub routines: Vec<Routine>,
        pub definitions: Vec<Definition>,
        /// What search goes through. With none, it is everything above.
        pub objects: Option<Vec<Object>>,
    }

    #[derive(Copy, Default)]
    pub enum Mode {
        Ivd,
        #[default]
        Native,
    }

    #[derive(Copy)]
    pub enum Part {
        Objects,
        Tables,
        Columns,
        Relations,
        RefTables,
        Attributes,
        Localization,
    }

    pub struct Gap {
        pub part: Part,
        pub source: String,
        pub reason: String,
        pub substituted: bool,
    }

    pub enum Value {
        Text(String),
        Number(String),
        Boolean(bool),
    }

    pub struct Field {
        pub name: String,
        pub value: Value,
    }

    #[derive(Default)]
    pub struct Table {
        pub name: String,
        pub schema: Option<String>,
        pub bare_name: String,
        pub kind: String,
        pub description: Option<String>,
        pub row_estimate: Option<u64>,
        pub note: Option<String>,
        /// A view's query.
        pub source: Option<String>,
        pub extra: Vec<Field>,
        /// In table order: the one list that the reader must sort.
        pub columns: Vec<Column>,
        pub constraints: Vec<Constraint>,
        pub annotated_references: Vec<AnnotatedReference>,
        pub attributes: Vec<Attribute>,
        pub captions: Vec<Caption>,
    }

    #[derive(Default)]
    pub struct Column {
        pub name: String,
        pub data_type: Option<String>,
        pub nullable: Option<bool>,
        pub default_value: Option<String>,
        pub description: Option<String>,
        pub generated: Option<String>,
        pub identity: Option<String>,
        pub enum_values: Vec<String>,
        /// What it declares as `ns.ref_table`. A column in two foreign keys has two.
        pub ref_tables: Vec<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct Constraint {
        /// Empty where the schema gives it no name.
        pub name: String,
        pub kind: String,
        pub columns: Vec<KeyColumn>,
        pub referenced_table: Option<String>,
        pub check_clause: Option<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct KeyColumn {
        pub name: String,
        pub referenced: Option<String>,
        pub extra: Vec<Field>,
    }

    /// A reference that the operator states, and no foreign key does.
    pub struct AnnotatedReference {
        pub target: String,
        pub columns: Vec<KeyColumn>,
    }

    #[derive(Default)]
    pub struct Attribute {
        pub column: Option<String>,
        pub name: String,
        pub filter: Option<String>,
        pub value: Option<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct Caption {
        pub column: Option<String>,
        pub language: Option<String>,
        pub caption: Option<String>,
        pub description: Option<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct Index {
        pub table: String,
        pub name: String,
        pub unique: bool,
        pub columns: Vec<String>,
        pub predicate: Option<String>,
        pub description: Option<String>,
        /// The engine made up its name, so search leaves it out.
        pub system: bool,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct Trigger {
        pub table: Option<String>,
        pub name: String,
        pub fires: String,
        pub enabled: bool,
        pub description: Option<String>,
        pub source: Option<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Default)]
    pub struct Routine {
        pub name: String,
        pub schema: Option<String>,
        pub kind: String,
        pub parameters: Vec<Parameter>,
        pub returns: Option<String>,
        pub selectable: bool,
        pub description: Option<String>,
        pub source: Option<String>,
        pub extra: Vec<Field>,
    }

    #[derive(Copy, Default)]
    pub enum Direction {
        #[default]
        Input,
        Output,
        Both,
    }

    #[derive(Default)]
    pub struct Parameter {
        pub name: Option<String>,
        pub direction: Direction,
        pub data_type: String,
        pub default_value: Option<String>,
        pub description: Option<String>,
    }

    #[derive(Default)]
    pub struct Definition {
        pub name: String,
        pub schema: Option<String>,
        pub kind: String,
        pub data_type: Option<String>,
        pub values: Vec<String>,
        pub description: Option<String>,
        pub extra: Vec<Field>,
    }

    /// A row of the list that search goes through.
    #[derive(Default)]
    pub struct Object {
        pub name: String,
        pub parent: Option<String>,
        pub kind: String,
        pub listing: Listing,
        /// Only for what neither is a table nor belongs to one.
        pub schema: Option<String>,
        pub description: Option<String>,
        pub extra: Vec<Field>,
    }

    /// Whether search shows an [`Object`].
    #[derive(Copy, Default)]
    #[rkyv(derive(PartialEq))]
    pub enum Listing {
        #[default]
        Listed,
        /// `IVD$OBJECTS` lacks it, so only its attributes or its storage twin can find it.
        Unlisted,
        /// Never: it is the system's.
        System,
    }
}

impl Catalog {
    /// What an object of `schema` is called: `schema.name` outside the default schema.
    pub fn qualify(&self, schema: Option<&str>, bare_name: &str) -> String {
        match schema.filter(|schema| Some(*schema) != self.default_schema.as_deref()) {
            Some(schema) => format!("{schema}.{bare_name}"),
            None => bare_name.to_owned(),
        }
    }

    /// An empty table, named as this catalog names it.
    pub fn new_table(&self, schema: Option<&str>, bare_name: &str, kind: &str) -> Table {
        Table {
            name: self.qualify(schema, bare_name),
            schema: schema.map(str::to_owned),
            bare_name: bare_name.to_owned(),
            kind: kind.to_owned(),
            ..Table::default()
        }
    }
}

impl Table {
    /// The position of the column that goes by `name`: exactly, or else alone in any case.
    pub fn column_position(&self, name: &str) -> Option<usize> {
        crate::names::position(self.columns.iter().map(|column| column.name.as_str()), name)
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) | Self::Number(text) => out.write_str(text),
            Self::Boolean(flag) => write!(out, "{flag}"),
        }
    }
}

impl KeyColumn {
    pub fn new(name: impl Into<String>, referenced: Option<String>) -> Self {
        Self { name: name.into(), referenced, extra: Vec::new() }
    }
}

/// Whether a table's kind is any sort of view.
pub fn is_view(kind: &str) -> bool {
    kind.ends_with(VIEW)
}
