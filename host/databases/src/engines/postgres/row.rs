//! A row whose text need not be UTF-8: an `SQL_ASCII` database keeps whatever bytes it was given.

use crate::engines::Result;
use encoding_rs::{Encoding, UTF_8};
use std::error::Error;
use std::fmt::Display;
use tokio_postgres::row::RowIndex;
use tokio_postgres::types::{FromSql, Type};

#[derive(Clone)]
pub struct Row {
    pub row: tokio_postgres::Row,
    /// Of text that is not UTF-8.
    pub charset: &'static Encoding,
}

impl Row {
    pub fn try_get<I: RowIndex + Display, T: Cell>(&self, column: I) -> Result<T> {
        Ok(T::decode(self.row.try_get(column)?, self.charset))
    }
}

/// The encoding that one of PostgreSQL's names means, such as `WIN1254` or `LATIN5`.
pub fn encoding(charset: &str) -> &'static Encoding {
    let name = charset.to_ascii_lowercase().replace('_', "-");
    let label = match (name.strip_prefix("win"), name.strip_prefix("koi8")) {
        (Some("866"), _) => "cp866".to_owned(),
        (Some(number), _) if number.parse::<u16>().is_ok() => format!("windows-{number}"),
        (_, Some(letter @ ("r" | "u"))) => format!("koi8-{letter}"),
        _ => name.replace("latin9", "l9"),
    };
    Encoding::for_label_no_replacement(label.as_bytes()).unwrap_or(UTF_8)
}

/// What a column can be read as.
pub trait Cell {
    type Wire<'a>: FromSql<'a>;

    fn decode(wire: Self::Wire<'_>, charset: &'static Encoding) -> Self;
}

pub struct RawText<'a>(&'a [u8]);

impl<'a> FromSql<'a> for RawText<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        Ok(Self(raw))
    }

    fn accepts(data_type: &Type) -> bool {
        <&str as FromSql<'_>>::accepts(data_type)
    }
}

impl Cell for String {
    type Wire<'a> = RawText<'a>;

    fn decode(RawText(bytes): RawText<'_>, charset: &'static Encoding) -> Self {
        str::from_utf8(bytes)
            .map_or_else(|_| charset.decode_without_bom_handling(bytes).0.into(), Into::into)
    }
}

impl<T: Cell> Cell for Option<T> {
    type Wire<'a> = Option<T::Wire<'a>>;

    fn decode(wire: Self::Wire<'_>, charset: &'static Encoding) -> Self {
        wire.map(|it| T::decode(it, charset))
    }
}

impl<T: Cell> Cell for Vec<T> {
    type Wire<'a> = Vec<T::Wire<'a>>;

    fn decode(wire: Self::Wire<'_>, charset: &'static Encoding) -> Self {
        wire.into_iter().map(|it| T::decode(it, charset)).collect()
    }
}

macro_rules! plain_cells {
    ($($plain:ty),+) => {$(
        impl Cell for $plain {
            type Wire<'a> = Self;

            fn decode(wire: Self, _: &'static Encoding) -> Self {
                wire
            }
        }
    )+};
}
plain_cells!(bool, i8, i16, i32, i64, u32);
