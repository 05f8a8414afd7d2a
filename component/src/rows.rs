//! The rows of results, with Netsim's keys. A null is left out, unless the key says otherwise.

use crate::model::{Attribute, Caption, Column, Constraint, Field, Table, Value};
use serde::Serialize;
use serde::ser::{Error, SerializeMap, Serializer};
use serde_json::value::RawValue;

/// A result that would be larger is cut at a row. Clients refuse or cut one of many more tokens.
pub const MAX_RESULT_BYTES: usize = 100_000;

/// A JSON object that borrows its values, with its keys in the order given.
pub struct Row<'a, const KEYS: usize> {
    pub cells: [(&'static str, Cell<'a>); KEYS],
    /// Follows the cells.
    pub extra: &'a [Field],
}

/// The value of one key.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Absent,
    Null,
    Text(&'a str),
    Flag(bool),
    Texts(&'a [String]),
}

impl<'a> Cell<'a> {
    /// Keeps the key where there is no value.
    pub fn or_null(text: Option<&'a str>) -> Self {
        text.map_or(Self::Null, Self::Text)
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<Option<&'a String>> for Cell<'a> {
    fn from(text: Option<&'a String>) -> Self {
        text.map_or(Self::Absent, Self::from)
    }
}

impl<'a> From<&'a Option<String>> for Cell<'a> {
    fn from(text: &'a Option<String>) -> Self {
        text.as_ref().into()
    }
}

impl<'a> From<&'a Vec<String>> for Cell<'a> {
    fn from(texts: &'a Vec<String>) -> Self {
        if texts.is_empty() { Self::Absent } else { Self::Texts(texts) }
    }
}

impl From<Option<bool>> for Cell<'_> {
    fn from(flag: Option<bool>) -> Self {
        flag.map_or(Self::Absent, Self::Flag)
    }
}

/// `row!{ "KEY" => value, …; extra }`
macro_rules! row {
    ($($key:literal => $value:expr),+ $(,)?) => { row!($($key => $value),+; &[]) };
    ($($key:literal => $value:expr),+; $extra:expr) => {
        $crate::rows::Row { cells: [$(($key, $crate::rows::Cell::from($value))),+], extra: $extra }
    };
}
pub(crate) use row;

impl<'a, const KEYS: usize> Row<'a, KEYS> {
    /// The same row, as the type of one with more keys.
    pub fn padded<const MORE: usize>(self) -> Row<'a, MORE> {
        let cell = |at: usize| self.cells.get(at).copied().unwrap_or(("", Cell::Absent));
        Row { cells: std::array::from_fn(cell), extra: self.extra }
    }
}

impl<const KEYS: usize> Serialize for Row<'_, KEYS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, cell) in &self.cells {
            match cell {
                Cell::Absent => {}
                Cell::Null => map.serialize_entry(key, &())?,
                Cell::Text(text) => map.serialize_entry(key, text)?,
                Cell::Flag(flag) => map.serialize_entry(key, flag)?,
                Cell::Texts(texts) => map.serialize_entry(key, texts)?,
            }
        }
        let is_new = |field: &&Field| self.cells.iter().all(|(key, _)| *key != field.name);
        for Field { name, value } in self.extra.iter().filter(is_new) {
            match value {
                Value::Text(text) => map.serialize_entry(name, text)?,
                Value::Boolean(flag) => map.serialize_entry(name, flag)?,
                Value::Number(digits) => {
                    let number: &RawValue =
                        serde_json::from_str(digits).map_err(S::Error::custom)?;
                    map.serialize_entry(name, number)?;
                }
            }
        }
        map.end()
    }
}

/// The value of a further field that is true or false.
pub fn flag(fields: &[Field], name: &str) -> Option<bool> {
    fields.iter().find_map(|field| match field.value {
        Value::Boolean(flag) if field.name == name => Some(flag),
        _ => None,
    })
}

/// The value of a further field that is text.
pub fn text<'a>(fields: &'a [Field], name: &str) -> Option<&'a str> {
    fields.iter().find_map(|field| match &field.value {
        Value::Text(text) if field.name == name => Some(text.as_str()),
        _ => None,
    })
}

pub fn table(table: &Table) -> Row<'_, 3> {
    row! {
        "TABLE_NAME" => &table.name,
        "TABLE_TYPE" => &table.kind,
        "DESCRIPTION" => &table.description;
        &table.extra
    }
}

pub fn column(column: &Column) -> Row<'_, 5> {
    row! {
        "COLUMN_NAME" => &column.name,
        "DATA_TYPE" => &column.data_type,
        "IS_NULLABLE" => column.nullable,
        "DEFAULT_VALUE" => &column.default_value,
        "DESCRIPTION" => &column.description;
        &column.extra
    }
}

/// A row for each column of each key, and one for a check.
pub fn relations(constraints: &[Constraint]) -> Vec<Row<'_, 6>> {
    let mut rows = Vec::new();
    for constraint in constraints {
        let whole = constraint.columns.is_empty().then_some(None);
        rows.extend(constraint.columns.iter().map(Some).chain(whole).map(|column| {
            row! {
                "CONSTRAINT_NAME" => &constraint.name,
                "CONSTRAINT_TYPE" => &constraint.kind,
                "COLUMN_NAME" => column.map(|column| &column.name),
                "REFERENCED_TABLE" => &constraint.referenced_table,
                "REFERENCED_COLUMN" => column.and_then(|column| column.referenced.as_ref()),
                "CHECK_CLAUSE" => &constraint.check_clause;
                column.map_or(&constraint.extra, |column| &column.extra)
            }
        }));
    }
    rows
}

/// `table` is given where the rows of several tables are listed together.
pub fn attribute<'a>(table: Option<&'a String>, attribute: &'a Attribute) -> Row<'a, 5> {
    row! {
        "TABLE_NAME" => table,
        "COLUMN_NAME" => &attribute.column,
        "ATTRIBUTE_NAME" => &attribute.name,
        "ATTRIBUTE_VALUE" => &attribute.value,
        "FILTER_TEXT" => Cell::or_null(attribute.filter.as_deref());
        &attribute.extra
    }
}

pub fn caption(caption: &Caption) -> Row<'_, 4> {
    row! {
        "COLUMN_NAME" => &caption.column,
        "LANGUAGE_CODE" => &caption.language,
        "CAPTION" => &caption.caption,
        "DESCRIPTION" => &caption.description;
        &caption.extra
    }
}
