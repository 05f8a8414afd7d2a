//! Runs any `SELECT` in three queries at most, however many BLOBs it gives.
//!
//! The protocol takes three round trips to fetch one BLOB. So the query is wrapped in others that
//! turn them into VARCHAR: one for the rows whose BLOBs are all short, and one for the rest, in
//! pieces. A first one learns which columns those are.

use super::blobs::{DescribedQuery, PIECE_CHARS, SHORT_BYTES, Unconverted};
use super::charsets::Decoder;
use super::errors;
use super::session::Transaction;
use crate::engines::{DatabaseError, Result, Rows};
use ivd_catalog::model::Value;
use rsfbclient_core::{Column, SqlType, ibase};
use rsfbclient_rust::RawValue;

/// Firebird recurses no deeper.
const MAX_PIECES: i64 = 1024;

type Cells = Vec<Option<Value>>;

/// One row of a query of ours.
pub struct Row<'a> {
    columns: &'a [String],
    cells: Cells,
}

impl Row<'_> {
    fn cell(&self, column: &str) -> Option<&Value> {
        self.cells[self.columns.iter().position(|name| name == column)?].as_ref()
    }

    /// As it is, unless it is blank.
    pub fn text(&self, column: &str) -> Option<String> {
        self.cell(column).map(Value::to_string).filter(|text| !text.trim().is_empty())
    }

    /// Text that is never null.
    pub fn name(&self, column: &str) -> String {
        self.cell(column).map(Value::to_string).unwrap_or_default()
    }

    pub fn number(&self, column: &str) -> Option<i64> {
        let Value::Number(number) = self.cell(column)? else { return None };
        number.parse().ok()
    }

    pub fn flag(&self, column: &str) -> bool {
        self.number(column).is_some_and(|number| number != 0)
    }
}

impl Transaction<'_> {
    /// What `read` makes of each row of a query on the system tables.
    pub fn select<T>(&mut self, sql: &str, read: impl FnMut(Row<'_>) -> T) -> Result<Vec<T>> {
        let query = self.describe(sql)?;
        // Their BLOBs are UTF-8 already, and converting them would take most of a load's time.
        self.read_as(&query, Unconverted::Blobs, read)
    }

    /// The rows of a query that is not ours.
    pub fn rows(&mut self, sql: &str) -> Result<Rows> {
        let sql = sql.trim_end_matches(|it: char| it == ';' || it.is_whitespace());
        match self.describe(sql) {
            Ok(query) => {
                let rows = self.cells(&query)?;
                Ok(Rows { columns: query.names, rows })
            }
            // It cannot be wrapped, as with a column that has no name. Or it is wrong, and then
            // the server's words should be about the text that the operator wrote.
            Err(DatabaseError::Query(_)) => self.rows_unwrapped(sql),
            Err(error) => Err(error),
        }
    }

    fn rows_unwrapped(&mut self, sql: &str) -> Result<Rows> {
        let fetched = self.fetch(sql)?;
        let mut rows = Rows::new(fetched.first().map(|row| names(row)).unwrap_or_default());
        for row in fetched {
            let cells = row.into_iter().map(|cell| value(&raw(cell.value), self.decoder()));
            rows.push(cells.collect())?;
        }
        Ok(rows)
    }

    /// The driver tells a query's columns only with a row, so this asks for one of nulls.
    fn describe<'a>(&mut self, sql: &'a str) -> Result<DescribedQuery<'a>> {
        let nulls = format!(
            "SELECT nothing.* FROM RDB$DATABASE
             LEFT JOIN (SELECT FIRST 0 * FROM (\n{sql}\n) given) nothing ON 1 = 1"
        );
        let row = self.fetch(&nulls)?.pop().unwrap_or_default();
        Ok(DescribedQuery {
            sql,
            names: names(&row),
            types: row.iter().map(|it| it.raw_type).collect(),
        })
    }

    fn cells(&mut self, query: &DescribedQuery<'_>) -> Result<Vec<Cells>> {
        let read = &|row: Row<'_>| row.cells;
        let mut outcome = self.read_as(query, Unconverted::Nothing, read);
        for unconverted in [Unconverted::Blobs, Unconverted::All] {
            if outcome.as_ref().is_err_and(errors::is_about_encoding) {
                outcome = self.read_as(query, unconverted, read);
            }
        }
        outcome
    }

    fn read_as<T>(
        &mut self,
        query: &DescribedQuery<'_>,
        unconverted: Unconverted,
        mut read: impl FnMut(Row<'_>) -> T,
    ) -> Result<Vec<T>> {
        let mut read = |cells| read(Row { columns: &query.names, cells });
        // A row with a long BLOB keeps its place, as `None`.
        let (mut rows, mut longest) = (Vec::new(), 0);
        self.stream(&query.short_rows(unconverted), |row, decoder| {
            let [RawValue::Integer(length), cells @ ..] = row else { return };
            longest = longest.max(*length);
            rows.push((*length <= SHORT_BYTES).then(|| read(query.cells(cells, decoder))));
        })?;
        let pieces = (longest + PIECE_CHARS - 1) / PIECE_CHARS;
        if pieces > MAX_PIECES {
            let limit = MAX_PIECES * PIECE_CHARS;
            return Err(DatabaseError::Query(format!(
                "it has a BLOB of over {limit} bytes; shorten it or leave it out"
            )));
        }
        let mut long_rows: Vec<Vec<RawValue>> = Vec::new();
        if longest > SHORT_BYTES {
            self.stream(&query.long_rows(unconverted, pieces), |row, _| {
                match (row, long_rows.last_mut()) {
                    ([RawValue::Integer(1..), cells @ ..], Some(whole)) => {
                        query.append(whole, cells)
                    }
                    _ => long_rows.push(row[1..].to_vec()),
                }
            })?;
        }
        let mut long_rows = long_rows.into_iter().map(|it| read(query.cells(&it, self.decoder())));
        Ok(rows.into_iter().filter_map(|row| row.or_else(|| long_rows.next())).collect())
    }
}

impl DescribedQuery<'_> {
    fn append(&self, whole: &mut [RawValue], pieces: &[RawValue]) {
        for at in self.blobs() {
            if let (RawValue::Text(text), RawValue::Text(piece)) = (&mut whole[at], &pieces[at]) {
                let mut longer = Vec::from(std::mem::take(text));
                longer.extend_from_slice(piece);
                *text = longer.into();
            }
        }
    }

    fn cells(&self, row: &[RawValue], decoder: &mut Decoder) -> Cells {
        let cell = |(cell, kind): (&RawValue, &u32)| match cell {
            RawValue::Text(text) if *kind == ibase::SQL_BLOB => {
                Some(Value::Text(decoder.decode(text)))
            }
            _ => value(cell, decoder),
        };
        row.iter().zip(&self.types).map(cell).collect()
    }
}

fn names(row: &[Column]) -> Vec<String> {
    row.iter().map(|column| column.name.to_string()).collect()
}

fn raw(value: SqlType) -> RawValue {
    match value {
        SqlType::Null => RawValue::Null,
        SqlType::Text(chars) => RawValue::Text(chars.chars().map(|it| it as u8).collect()),
        SqlType::Binary(bytes) => RawValue::Text(bytes.into()),
        SqlType::Integer(number) => RawValue::Integer(number),
        SqlType::Int128(number) => RawValue::Int128(number),
        SqlType::Floating(number) => RawValue::Floating(number),
        SqlType::Boolean(flag) => RawValue::Boolean(flag),
        SqlType::Timestamp(time) => RawValue::Timestamp(time),
    }
}

fn value(cell: &RawValue, decoder: &mut Decoder) -> Option<Value> {
    Some(match cell {
        RawValue::Null => return None,
        // The driver does not tell CHAR from VARCHAR, and Firebird ignores such spaces in both.
        RawValue::Text(text) => {
            let end = text.iter().rposition(|byte| *byte != b' ').map_or(0, |last| last + 1);
            Value::Text(decoder.decode(&text[..end]))
        }
        RawValue::Integer(number) => Value::Number(number.to_string()),
        RawValue::Int128(number) => Value::Number(number.to_string()),
        RawValue::Floating(number) if number.is_finite() => Value::Number(number.to_string()),
        RawValue::Floating(number) => Value::Text(number.to_string()),
        RawValue::Boolean(flag) => Value::Boolean(*flag),
        RawValue::Timestamp(time) => Value::Text(time.to_string()),
    })
}
