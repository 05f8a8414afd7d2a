//! SQLite, from the library that is compiled in.

mod ddl;
mod native;

use super::{Connection, DatabaseError, Engine, Result, Rows, Target, Version};
use ivd_catalog::Catalog;
use ivd_catalog::model::Value;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags};
use std::time::{Duration, Instant};

pub const ENGINE: Engine = Engine {
    name: "sqlite",
    schemes: &["sqlite", "sqlite3", "file"],
    check_url: |_| Ok(()),
    connect: |target| Ok(Box::new(Sqlite::open(target)?)),
};

/// A writer's commit takes milliseconds. A lock that outlasts this is being held.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

struct Sqlite {
    target: Target,
    link: rusqlite::Connection,
    /// The file as it was when `link` was last known to be right about it.
    file: FileVersion,
    /// The schema's digest, and the counter that it was taken at.
    schema: Option<(i64, Version)>,
}

#[derive(Clone, Copy, PartialEq)]
struct FileVersion {
    identity: Version,
    content: Version,
}

impl Sqlite {
    fn open(target: &Target) -> Result<Self> {
        let path = &target.url.database;
        let file = file_version(path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let open = || {
            let link = rusqlite::Connection::open_with_flags(path, flags)?;
            link.busy_timeout(LOCK_TIMEOUT.min(target.query_timeout))?;
            link.pragma_update(None, "query_only", true)?;
            Ok(link)
        };
        let link = open().map_err(|error| explain(path, &error))?;
        Ok(Self { target: target.clone(), link, file, schema: None })
    }

    /// Runs queries under the timeout.
    fn ask<T>(
        &mut self,
        ask: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let deadline = Instant::now() + self.target.query_timeout;
        self.link
            .progress_handler(10_000, Some(move || Instant::now() > deadline))
            .and_then(|()| ask(&self.link))
            .map_err(|error| explain(&self.target.url.database, &error))
    }

    fn counter(&mut self, pragma: &str) -> Result<i64> {
        self.ask(|link| link.pragma_query_value(None, pragma, |row| row.get(0)))
    }

    fn schema_digest(&mut self) -> Result<Version> {
        Ok(Version::of(&self.rows("SELECT rootpage, sql FROM sqlite_schema")?))
    }

    /// A file that was replaced may have the counters of the old one, which SQLite would trust.
    /// A new connection must parse the whole schema, so a write to rows alone does not get one.
    fn follow_file(&mut self) -> Result<()> {
        let file = file_version(&self.target.url.database)?;
        if file == self.file {
            return Ok(());
        }
        if let Some((_, known)) = self.schema.filter(|_| file.identity == self.file.identity) {
            // Drops the cached pages.
            self.ask(|link| link.execute_batch("PRAGMA shrink_memory"))?;
            if self.schema_digest()? == known {
                self.file = file;
                return Ok(());
            }
        }
        *self = Self::open(&self.target)?;
        Ok(())
    }
}

impl Connection for Sqlite {
    fn native_catalog(&mut self) -> Result<Catalog> {
        // One transaction, so that every table is from the same moment.
        self.ask(|link| native::read(&*link.unchecked_transaction()?))
    }

    fn schema_version(&mut self) -> Result<Version> {
        self.follow_file()?;
        let counter = self.counter("schema_version")?;
        let digest = match self.schema {
            Some((known, digest)) if known == counter => digest,
            _ => self.schema_digest()?,
        };
        self.schema = Some((counter, digest));
        Ok(digest)
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        Ok(Some(Version::of(&(
            self.file.identity,
            self.file.content,
            self.counter("data_version")?,
        ))))
    }

    fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.ask(|link| {
            let mut statement = link.prepare(sql)?;
            let mut rows = Rows::new(statement.column_names().map(Into::into).collect());
            let width = rows.columns.len();
            let cells =
                |row: &rusqlite::Row<'_>| (0..width).map(|at| row.get_ref(at).map(value)).collect();
            for row in statement.query_map([], cells)? {
                if let Err(too_many) = rows.push(row?) {
                    return Ok(Err(too_many));
                }
            }
            Ok(Ok(rows))
        })?
    }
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

fn file_version(path: &str) -> Result<FileVersion> {
    let unreachable = DatabaseError::Unreachable;
    let file = std::fs::metadata(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => {
            unreachable(format!("the file {path} does not exist; check its path"))
        }
        _ => unreachable(format!("the file {path} cannot be read: {error}")),
    })?;
    if !file.is_file() {
        return Err(unreachable(format!(
            "{path} is not a file; give the path of the database itself"
        )));
    }
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&file);
    // Windows lets no other file take the place of one that SQLite has open.
    #[cfg(not(unix))]
    let inode = ();
    Ok(FileVersion {
        identity: Version::of(&(inode, file.created().ok())),
        content: Version::of(&(file.len(), file.modified().ok())),
    })
}

fn explain(path: &str, error: &rusqlite::Error) -> DatabaseError {
    let unreachable =
        |problem: &str| DatabaseError::Unreachable(format!("the file {path} {problem}"));
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => DatabaseError::Busy(format!(
            "the file {path} is locked by another program; try again when that has committed"
        )),
        Some(ErrorCode::NotADatabase) => {
            unreachable("is no SQLite database, or is encrypted; check its path")
        }
        Some(ErrorCode::DatabaseCorrupt) => {
            unreachable(&format!("is damaged ({error}); restore it, or try `.recover` in sqlite3"))
        }
        Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::SystemIoFailure) => {
            unreachable(&format!(
                "cannot be opened ({error}); check the rights on it and its folder"
            ))
        }
        Some(ErrorCode::OperationInterrupted) => {
            DatabaseError::Busy(format!("a query on {path} took too long; raise `query_timeout`"))
        }
        _ => DatabaseError::Query(error.to_string()),
    }
}
