//! Spells the types that `RDB$FIELDS` holds as numbers.

use super::select::Row;
use super::session::Transaction;
use crate::engines::Result;
use std::collections::HashMap;

const OCTETS: i64 = 1;

/// What [`Types::spell`] reads, from a row of `RDB$FIELDS` called `f`.
const COLUMNS: &str = "f.RDB$FIELD_TYPE, f.RDB$FIELD_SUB_TYPE, f.RDB$FIELD_SCALE,
    f.RDB$FIELD_PRECISION, f.RDB$FIELD_LENGTH, f.RDB$CHARACTER_LENGTH, f.RDB$CHARACTER_SET_ID,
    IIF(f.RDB$DIMENSIONS > 0, TRIM(TRAILING FROM f.RDB$FIELD_NAME), NULL) AS ARRAY_FIELD";

pub struct Types {
    /// By character set.
    bytes_per_character: HashMap<i64, i64>,
    /// By field: each such as `1:5`.
    bounds: HashMap<String, Vec<String>>,
}

/// Puts the columns of a type where a query says `{type}`.
pub fn with_type(sql: &str) -> String {
    sql.replace("{type}", COLUMNS)
}

impl Types {
    pub fn read(transaction: &mut Transaction<'_>) -> Result<Self> {
        let sql = "SELECT RDB$CHARACTER_SET_ID, RDB$BYTES_PER_CHARACTER FROM RDB$CHARACTER_SETS";
        let widths = transaction.select(sql, |row| {
            row.number("RDB$CHARACTER_SET_ID").zip(row.number("RDB$BYTES_PER_CHARACTER"))
        })?;
        let sql = "SELECT * FROM RDB$FIELD_DIMENSIONS ORDER BY RDB$DIMENSION";
        let mut bounds: HashMap<_, Vec<_>> = HashMap::new();
        for (field, range) in transaction.select(sql, |row| {
            let range = format!("{}:{}", row.name("RDB$LOWER_BOUND"), row.name("RDB$UPPER_BOUND"));
            (row.name("RDB$FIELD_NAME"), range)
        })? {
            bounds.entry(field).or_default().push(range);
        }
        Ok(Self { bytes_per_character: widths.into_iter().flatten().collect(), bounds })
    }

    /// The type beneath any domain, as DDL spells it.
    pub fn spell(&self, row: &Row<'_>) -> Option<String> {
        let sub_type = row.number("RDB$FIELD_SUB_TYPE").unwrap_or_default();
        let scale = -row.number("RDB$FIELD_SCALE").unwrap_or_default();
        // Dialect 1, and expressions in views, keep no precision.
        let exact = |plain: &str, most_digits: i64| {
            let digits = row.number("RDB$FIELD_PRECISION").filter(|it| *it > 0);
            let word = match sub_type {
                2 => "DECIMAL",
                1 => "NUMERIC",
                _ if scale > 0 => "NUMERIC",
                _ => return plain.to_owned(),
            };
            format!("{word}({},{scale})", digits.unwrap_or(most_digits))
        };
        let element = match row.number("RDB$FIELD_TYPE")? {
            7 => exact("SMALLINT", 4),
            8 => exact("INTEGER", 9),
            16 => exact("BIGINT", 18),
            26 => exact("INT128", 38),
            27 if scale > 0 => exact("", 15),
            27 | 11 => "DOUBLE PRECISION".to_owned(),
            10 => "FLOAT".to_owned(),
            24 => "DECFLOAT(16)".to_owned(),
            25 => "DECFLOAT(34)".to_owned(),
            12 => "DATE".to_owned(),
            13 => "TIME".to_owned(),
            35 => "TIMESTAMP".to_owned(),
            28 => "TIME WITH TIME ZONE".to_owned(),
            29 => "TIMESTAMP WITH TIME ZONE".to_owned(),
            23 => "BOOLEAN".to_owned(),
            14 => self.string(row, "CHAR", "BINARY"),
            37 => self.string(row, "VARCHAR", "VARBINARY"),
            40 => self.string(row, "CSTRING", "CSTRING"),
            261 if sub_type == 0 => "BLOB SUB_TYPE BINARY".to_owned(),
            261 if sub_type == 1 => "BLOB SUB_TYPE TEXT".to_owned(),
            261 => format!("BLOB SUB_TYPE {sub_type}"),
            _ => return None,
        };
        Some(match row.text("ARRAY_FIELD").and_then(|field| self.bounds.get(&field)) {
            Some(bounds) => format!("{element}[{}]", bounds.join(",")),
            None => element,
        })
    }

    fn string(&self, row: &Row<'_>, word: &str, binary_word: &str) -> String {
        let charset = row.number("RDB$CHARACTER_SET_ID").unwrap_or_default();
        let length = row.number("RDB$CHARACTER_LENGTH").filter(|it| *it > 0).unwrap_or_else(|| {
            let width = self.bytes_per_character.get(&charset).map_or(1, |it| *it.max(&1));
            row.number("RDB$FIELD_LENGTH").unwrap_or_default() / width
        });
        match (charset, row.number("RDB$FIELD_SUB_TYPE")) {
            (OCTETS, Some(1)) => format!("{binary_word}({length})"),
            // The one character set that changes what a value is.
            (OCTETS, _) => format!("{word}({length}) CHARACTER SET OCTETS"),
            _ => format!("{word}({length})"),
        }
    }
}
