//! What a call asks to be told of each table.

use super::sections::{SECTIONS, Section, Sections};
use crate::{Arguments, Parameter, ToolError};

pub const TABLE: Parameter = Parameter::text("table", "The name of a table or view.").required();
pub const TABLES: Parameter =
    Parameter::list("tables", "More tables, up to 10 in all.").max_bytes(4_000);
pub const COLUMNS: Parameter =
    Parameter::list("columns", "Only these, by name or word. Keys always come.").max_bytes(4_000);
pub const FORMAT: Parameter = Parameter::choice("format", "ddl is far shorter.", &["json", "ddl"]);
pub const LANGUAGE: Parameter = Parameter::text("language", "Only captions in this, such as tr.");
pub const OFFSET: Parameter = Parameter::integer(
    "offset",
    "Rows to skip: of references_in, or of the only section.",
    0..=u32::MAX,
    0,
);

/// Each is compared with every column's name, description and captions.
const MAX_COLUMN_WORDS: usize = 100;
/// A hub table has thousands.
const REFERRERS_PER_PAGE: u32 = 200;
/// Whoever picks columns wants a short answer.
const REFERRERS_BESIDE_COLUMNS: u32 = 20;

pub struct Request {
    pub is_ddl: bool,
    pub sections: Sections,
    /// Names or words, as typed. With none, every column is wanted.
    pub columns: Vec<String>,
    pub language: Option<String>,
    pub offset: u32,
}

impl Request {
    pub fn read(arguments: &Arguments<'_>) -> Result<Self, ToolError> {
        let columns = arguments.list(&COLUMNS)?;
        if columns.len() > MAX_COLUMN_WORDS {
            return Err(COLUMNS.refuse(format_args!("has over {MAX_COLUMN_WORDS} items")));
        }
        let (is_ddl, sections) =
            (arguments.choice(&FORMAT)? == "ddl", Sections::chosen(arguments)?);
        if is_ddl && sections.need_index() {
            return Err(SECTIONS.refuse("cannot hold inferred or family where format is ddl"));
        }
        Ok(Self {
            is_ddl,
            sections,
            columns,
            language: arguments.text(&LANGUAGE)?,
            offset: arguments.integer(&OFFSET)?,
        })
    }

    pub fn skipped(&self, section: Section) -> u32 {
        if self.sections.is_paged(section) { self.offset } else { 0 }
    }

    pub fn referrers_per_page(&self) -> u32 {
        if self.columns.is_empty() { REFERRERS_PER_PAGE } else { REFERRERS_BESIDE_COLUMNS }
    }
}
