//! SQLite, from the library that is compiled in.

mod ddl;
mod file;
mod functions;
mod image;
mod native;
mod reader;
mod vfs;
mod wal;

use super::{Connection, Engine, Result, Rows, Target, Version};
use image::ReadSet;
use ivd_catalog::model::Value;
use ivd_catalog::{Catalog, Supplement};
use reader::Reader;
use rusqlite::types::ValueRef;

pub const ENGINE: Engine = Engine {
    name: "sqlite",
    schemes: &["sqlite", "sqlite3", "file", "spatialite"],
    check_url: |_| Ok(Vec::new()),
    connect: |target| Ok(Box::new(Sqlite::open(target)?)),
};

/// Its probes compare the pages that the last answers came from. Counters and times would miss a
/// file that was replaced by one like it.
struct Sqlite {
    reader: Reader,
    /// The schema's digest, and its pages.
    schema: Option<(Version, ReadSet)>,
    /// What queries have read since `data_changes` last grew.
    data: ReadSet,
    data_changes: u64,
}

impl Sqlite {
    fn open(target: &Target) -> Result<Self> {
        let reader = Reader::new(target)?;
        Ok(Self { reader, schema: None, data: ReadSet::default(), data_changes: 0 })
    }
}

impl Connection for Sqlite {
    fn native_catalog(&mut self) -> Result<Catalog> {
        self.reader.ask(native::read)?.0
    }

    fn supplement(&mut self, _: &Catalog) -> Result<Supplement> {
        let mut supplement = Supplement::default();
        supplement.type_system.signatures =
            functions::read().map_err(|error| super::DatabaseError::Query(error.to_string()))?;
        Ok(supplement)
    }

    fn schema_version(&mut self) -> Result<Version> {
        if let Some((digest, pages)) = &self.schema
            && self.reader.still_has(pages)?
        {
            return Ok(*digest);
        }
        // With the counter, a change that was undone after a load had seen it shows too.
        let sql = "SELECT rootpage, sql FROM sqlite_schema
                   UNION ALL SELECT schema_version, NULL FROM pragma_schema_version";
        let (rows, pages) = self.reader.ask(|link| query(link, sql))?;
        let digest = Version::of(&rows??);
        self.schema = Some((digest, pages));
        Ok(digest)
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        if !self.reader.still_has(&self.data)? {
            self.data = ReadSet::default();
            self.data_changes += 1;
        }
        Ok(Some(Version::of(&self.data_changes)))
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        let (rows, pages) = self.reader.ask(|link| query(link, sql))?;
        self.data.merge(pages);
        rows?
    }
}

fn query(link: &rusqlite::Connection, sql: &str) -> rusqlite::Result<Result<Rows>> {
    let mut statement = link.prepare(sql)?;
    let mut rows = Rows::new(statement.column_names().map(Into::into).collect());
    let width = rows.columns.len();
    let cells = |row: &rusqlite::Row<'_>| (0..width).map(|at| row.get_ref(at).map(value)).collect();
    for row in statement.query_map([], cells)? {
        if let Err(too_many) = rows.push(row?) {
            return Ok(Err(too_many));
        }
    }
    Ok(Ok(rows))
}

fn value(cell: ValueRef<'_>) -> Option<Value> {
    Some(match cell {
        ValueRef::Null => return None,
        ValueRef::Integer(number) => Value::Number(number.to_string()),
        ValueRef::Real(number) if number.is_finite() => Value::Number(number.to_string()),
        ValueRef::Real(number) => Value::Text(number.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Value::Text(String::from_utf8_lossy(bytes).into())
        }
    })
}
