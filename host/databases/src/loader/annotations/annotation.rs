//! What every source of annotations gives, before it is matched with a catalog.

use ivd_catalog::codes::{self, Code};

/// One thing that is said of a table or column. Either name may be a pattern.
pub struct Annotation {
    /// Zero where the source has no lines.
    pub line: usize,
    pub table: String,
    pub column: Option<String>,
    pub fact: Fact,
}

pub enum Fact {
    Description(String),
    Caption {
        language: Option<String>,
        text: String,
    },
    /// The description that goes with a caption in one language.
    TranslatedDescription {
        language: String,
        text: String,
    },
    Attribute {
        name: String,
        value: String,
        condition: Option<String>,
    },
    /// A list of codes as someone typed it. It becomes an attribute if it has no slip.
    Values {
        text: String,
        condition: Option<String>,
    },
    /// With no `columns` it is from the annotation's own, and with none `referenced` to the key.
    Reference {
        columns: Vec<String>,
        target: String,
        referenced: Vec<String>,
        condition: Option<String>,
    },
    /// The column does not refer to this table, whatever its name suggests.
    NoReference(String),
    /// A condition that the table's rows must meet to count.
    Filter(String),
}

/// A business word, with its tables as they were typed.
pub struct TermEntry {
    pub line: usize,
    pub name: String,
    pub synonyms: Vec<String>,
    pub definition: Option<String>,
    pub tables: Vec<String>,
}

/// All that one source says.
#[derive(Default)]
pub struct Reading {
    pub annotations: Vec<Annotation>,
    pub terms: Vec<TermEntry>,
    /// What is wrong with it and does not stop the rest from counting, by line.
    pub problems: Vec<(usize, String)>,
}

/// A reading, and where it came from.
pub struct Source {
    /// What a problem names as its place, such as a file's path.
    pub origin: String,
    pub reading: Reading,
    /// Whether each name that fits nothing is a problem. An application's own dictionary lists
    /// many fields that are no columns, and dbt lists models that have not been built.
    pub reports_misses: bool,
}

pub(super) const REF_TABLE: &str = "ns.ref_table";

impl Fact {
    /// `ns.ref_table` is a reference, wherever it is written.
    pub fn attribute(name: &str, value: &str, condition: Option<&str>) -> Self {
        if name.eq_ignore_ascii_case(REF_TABLE) && condition.is_none() {
            return Self::reference(value, None);
        }
        Self::Attribute {
            name: name.into(),
            value: value.into(),
            condition: condition.map(Into::into),
        }
    }

    /// From the annotation's column to `TABLE` or `TABLE.COLUMN`.
    pub fn reference(target: &str, condition: Option<&str>) -> Self {
        Self::Reference {
            columns: Vec::new(),
            target: target.into(),
            referenced: Vec::new(),
            condition: condition.map(Into::into),
        }
    }

    pub fn codes(codes: &[Code]) -> Self {
        Self::attribute(codes::ATTRIBUTE, &codes::format(codes), None)
    }
}

impl Source {
    /// A problem, with its place before it.
    pub fn at(&self, line: usize, why: &str) -> String {
        match line {
            0 => format!("{}: {why}", self.origin),
            _ => format!("{}, line {line}: {why}", self.origin),
        }
    }
}
