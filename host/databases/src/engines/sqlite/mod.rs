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
use serde::{Deserialize, Serialize};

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
    pages: Pages,
}

#[derive(Serialize, Deserialize)]
struct Pages {
    /// The schema's digest, and its pages.
    schema: Option<(Version, ReadSet)>,
    /// What queries have read since `data_version` was last replaced.
    data: ReadSet,
    data_version: Version,
}

impl Sqlite {
    fn open(target: &Target) -> Result<Self> {
        let pages =
            Pages { schema: None, data: ReadSet::default(), data_version: Version::unique() };
        Ok(Self { reader: Reader::new(target)?, pages })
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
        if let Some((digest, pages)) = &self.pages.schema
            && self.reader.still_has(pages)?
        {
            return Ok(*digest);
        }
        let (digest, pages) = self.reader.ask(schema_digest)?;
        let digest = digest??;
        self.pages.schema = Some((digest, pages));
        Ok(digest)
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        if !self.reader.still_has(&self.pages.data)? {
            (self.pages.data, self.pages.data_version) = (ReadSet::default(), Version::unique());
        }
        Ok(Some(self.pages.data_version))
    }

    fn memory(&self) -> Option<String> {
        serde_json::to_string(&self.pages).ok()
    }

    fn recall(&mut self, memory: &str) {
        if let Ok(pages) = serde_json::from_str(memory) {
            self.pages = pages;
        }
    }

    fn check(&mut self) -> Result<()> {
        self.reader.ask(|link| link.pragma_query(None, "schema_version", |_| Ok(())))?.0
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        let (rows, pages) = self.reader.ask(|link| query(link, sql))?;
        self.pages.data.merge(pages);
        rows?
    }
}

fn schema_digest(link: &rusqlite::Connection) -> rusqlite::Result<Result<Version>> {
    // With the counter, a change that was undone after a load had seen it shows too.
    let mut sql = "SELECT rootpage, sql FROM sqlite_schema
                   UNION ALL SELECT schema_version, NULL FROM pragma_schema_version"
        .to_owned();
    // The row estimates, or a snapshot on disk would keep its own for ever.
    if link.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'")?.exists([])? {
        sql += " UNION ALL SELECT tbl, stat FROM sqlite_stat1";
    }
    Ok(query(link, &sql)?.map(|rows| Version::of(&rows)))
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
