//! One row of an `IVD$` view or a dictionary, whatever types the query gave its columns.

use super::views::View;
use crate::engines::Rows;
use ivd_catalog::model::{Field, Value};
use std::rc::Rc;

pub struct ViewRow<'a> {
    rows: &'a Rows,
    cells: &'a [Option<Value>],
    /// The positions of the columns that we do not know.
    unknown: Rc<[usize]>,
}

/// `optional` is a column that we know, though the view need not have it.
pub fn view_rows<'a>(view: &View, rows: &'a Rows, optional: Option<&str>) -> Vec<ViewRow<'a>> {
    let known = view.columns.iter().copied().chain(optional).filter_map(|name| rows.position(name));
    let known: Vec<usize> = known.collect();
    let unknown: Rc<[usize]> = (0..rows.columns.len()).filter(|at| !known.contains(at)).collect();
    rows.rows.iter().map(|cells| ViewRow { rows, cells, unknown: Rc::clone(&unknown) }).collect()
}

/// For a query whose columns are all known.
pub fn known_rows(rows: &Rows) -> Vec<ViewRow<'_>> {
    let unknown: Rc<[usize]> = Rc::new([]);
    rows.rows.iter().map(|cells| ViewRow { rows, cells, unknown: Rc::clone(&unknown) }).collect()
}

impl<'a> ViewRow<'a> {
    /// Orders rows that tie on their keys.
    pub fn cells(&self) -> &'a [Option<Value>] {
        self.cells
    }

    fn raw(&self, column: &str) -> Option<&str> {
        Some(match self.cells.get(self.rows.position(column)?)?.as_ref()? {
            Value::Text(text) | Value::Number(text) => text,
            Value::Boolean(true) => "true",
            Value::Boolean(false) => "false",
        })
    }

    /// As it is.
    pub fn text(&self, column: &str) -> Option<String> {
        self.raw(column).map(str::to_owned)
    }

    /// As it is, unless it is blank.
    pub fn prose(&self, column: &str) -> Option<String> {
        self.text(column).filter(|text| !text.trim().is_empty())
    }

    /// Without CHAR padding. An empty one is null.
    pub fn name(&self, column: &str) -> Option<String> {
        self.raw(column).map(str::trim_end).filter(|name| !name.is_empty()).map(str::to_owned)
    }

    /// A keyword, in upper case.
    pub fn word(&self, column: &str) -> Option<String> {
        self.name(column).map(|word| word.trim_start().to_ascii_uppercase())
    }

    pub fn number(&self, column: &str) -> Option<i64> {
        self.raw(column)?.trim().split('.').next()?.parse().ok()
    }

    /// 1/0, YES/NO, Y/N or a boolean.
    pub fn flag(&self, column: &str) -> Option<bool> {
        match self.word(column)?.as_str() {
            "YES" | "Y" | "TRUE" | "T" => Some(true),
            "NO" | "N" | "FALSE" | "F" => Some(false),
            _ => self.number(column).map(|number| number != 0),
        }
    }

    /// The columns that we do not know, to pass through.
    pub fn extra(&self) -> Vec<Field> {
        let field = |at: &usize| {
            let value = match self.cells.get(*at)?.clone()? {
                Value::Text(text) => Value::Text(text.trim_end_matches(' ').to_owned()),
                other => other,
            };
            Some(Field { name: self.rows.columns[*at].trim().to_owned(), value })
        };
        self.unknown.iter().filter_map(field).collect()
    }
}
