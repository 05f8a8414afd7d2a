//! The queries that wrap another, to give its BLOBs as VARCHAR.

use rsfbclient_core::ibase;

/// The server copies a VARCHAR at its full width for every row, so this is kept small.
pub const SHORT_BYTES: i64 = 400;
/// As many as a VARCHAR holds in UTF8, rounded down.
pub const PIECE_CHARS: i64 = 8000;

/// Which text the server is not asked to convert. It refuses to where a BLOB in NONE is no UTF-8,
/// and where a byte has no meaning in its character set.
#[derive(Clone, Copy, PartialEq)]
pub enum Unconverted {
    Nothing,
    Blobs,
    All,
}

/// A query and its columns.
pub struct DescribedQuery<'a> {
    pub sql: &'a str,
    pub names: Vec<String>,
    pub types: Vec<u32>,
}

impl DescribedQuery<'_> {
    pub fn blobs(&self) -> impl Iterator<Item = usize> {
        (0..self.types.len()).filter(|at| self.types[*at] == ibase::SQL_BLOB)
    }

    /// The length in bytes of a row's longest BLOB.
    fn longest(&self) -> String {
        let lengths = self.blobs().map(|at| format!(", COALESCE(OCTET_LENGTH(c{at}), 0)"));
        format!("CAST(MAXVALUE(0{}) AS INTEGER)", lengths.collect::<String>())
    }

    /// The query's columns, called `c0`, `c1`…, each as the driver can fetch it.
    fn wrapped(
        &self,
        unconverted: Unconverted,
        width: i64,
        part: impl Fn(&str) -> String,
    ) -> String {
        let names: Vec<_> = (0..self.types.len()).map(|at| format!("c{at}")).collect();
        let blob_type = match unconverted {
            Unconverted::Nothing => format!("VARCHAR({width}) CHARACTER SET UTF8"),
            _ => format!("VARCHAR({}) CHARACTER SET NONE", width * 4),
        };
        let columns = names.iter().zip(&self.types).map(|(name, kind)| match *kind {
            ibase::SQL_BLOB => format!("CAST({} AS {blob_type})", part(name)),
            ibase::SQL_VARYING if unconverted == Unconverted::All => {
                format!("CAST({name} AS VARCHAR(32765) CHARACTER SET NONE)")
            }
            // The driver would make a timestamp of a date or a time.
            ibase::SQL_TIMESTAMP => format!("CAST({name} AS VARCHAR(32))"),
            _ => name.clone(),
        });
        let columns = columns.collect::<Vec<_>>().join(", ");
        format!("{columns} FROM (\n{}\n) given ({})", self.sql, names.join(", "))
    }

    /// Every row, after the length of its longest BLOB, and with the long ones left out.
    pub fn short_rows(&self, unconverted: Unconverted) -> String {
        let if_short = |it: &str| format!("IIF(OCTET_LENGTH({it}) <= {SHORT_BYTES}, {it}, NULL)");
        format!("SELECT {}, {}", self.longest(), self.wrapped(unconverted, SHORT_BYTES, if_short))
    }

    /// A row for each piece, in order, which starts with the piece's offset.
    pub fn long_rows(&self, unconverted: Unconverted, pieces: i64) -> String {
        let piece = |it: &str| format!("SUBSTRING({it} FROM piece_start + 1 FOR {PIECE_CHARS})");
        let (rest, longest) = (self.wrapped(unconverted, PIECE_CHARS, piece), self.longest());
        let last_start = (pieces - 1) * PIECE_CHARS;
        format!(
            "SELECT piece_start, {rest}
             LEFT JOIN (WITH RECURSIVE starts (piece_start) AS (
                 SELECT 0 FROM RDB$DATABASE UNION ALL
                 SELECT CAST(piece_start + {PIECE_CHARS} AS INTEGER) FROM starts
                 WHERE piece_start < {last_start}
             ) SELECT piece_start FROM starts) pieces ON piece_start < {longest}
             WHERE {longest} > {SHORT_BYTES}"
        )
    }
}
