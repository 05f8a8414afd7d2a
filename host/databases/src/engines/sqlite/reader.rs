//! Runs queries on a database so that its application cannot tell.
//!
//! An ordinary reader of a WAL database makes `-wal` and `-shm` files, holds off checkpoints, and
//! keeps the last writer from removing its log. This one only reads bytes, and has nothing open
//! between two queries.

use super::image::{Image, ImageError, ReadSet};
use super::vfs::{self, Content};
use super::wal::WalIndex;
use crate::engines::{DatabaseError, Result, Target};
use rusqlite::ErrorCode;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A writer's commit takes milliseconds. One that is in the way for longer will stay so.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(5);

pub struct Reader {
    path: String,
    may_lock: bool,
    query_timeout: Duration,
    index: WalIndex,
}

impl Reader {
    pub fn new(target: &Target) -> Result<Self> {
        let forbids_locks = |(name, value): &(String, String)| {
            ["immutable", "nolock"].contains(&name.as_str())
                && ["1", "true", "yes", "on"].contains(&value.to_ascii_lowercase().as_str())
        };
        real_path(&target.url.database)?;
        Ok(Self {
            path: target.url.database.clone(),
            may_lock: !target.url.parameters.iter().any(forbids_locks),
            query_timeout: target.query_timeout,
            index: WalIndex::default(),
        })
    }

    /// Runs `work` on one moment of the database, and gives the pages that it read, also where it
    /// failed. It is run again where a writer got in between.
    pub fn ask<T>(
        &mut self,
        mut work: impl FnMut(&rusqlite::Connection) -> rusqlite::Result<T>,
    ) -> Result<(Result<T>, ReadSet)> {
        let answer = self.persist(|reader, path, deadline| {
            let mut image = Image::open(path, reader.may_lock, &mut reader.index, deadline)?;
            let answer = vfs::connect(path, &mut image, |link| {
                link.progress_handler(10_000, Some(move || Instant::now() > deadline))?;
                link.pragma_update(None, "query_only", true)?;
                work(link)
            });
            let trace = image.finish();
            let code = answer.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
            let is_sound = trace.was_locked || code == Some(ErrorCode::OperationInterrupted) || {
                let mut later = Image::open(path, reader.may_lock, &mut reader.index, deadline)?;
                // A database that grew while it was opened looks cut short.
                let may_have_grown =
                    code == Some(ErrorCode::DatabaseCorrupt) && later.size() != trace.size;
                !may_have_grown && later.confirms(&trace)?
            };
            Ok(is_sound.then_some((answer, trace.pages)))
        });
        answer.map(|(answer, pages)| (answer.map_err(|it| explain(&self.path, it.into())), pages))
    }

    /// Whether these pages are as they were, so that what was read from them is still right.
    pub fn still_has(&mut self, pages: &ReadSet) -> Result<bool> {
        self.persist(|reader, path, deadline| {
            let mut image = Image::open(path, reader.may_lock, &mut reader.index, deadline)?;
            Ok(Some(image.still_has(pages)?))
        })
    }

    /// Tries until there is an answer, or a writer has been in the way for too long.
    fn persist<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self, &Path, Instant) -> Result<Option<T>, ImageError>,
    ) -> Result<T> {
        let deadline = Instant::now() + self.query_timeout;
        let mut first_failure = None;
        loop {
            let error = match attempt(self, &real_path(&self.path)?, deadline) {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => DatabaseError::Busy(format!(
                    "the file {} changed each time that it was read; try again",
                    self.path
                )),
                Err(error) => explain(&self.path, error),
            };
            let limit =
                deadline.min(*first_failure.get_or_insert_with(Instant::now) + LOCK_TIMEOUT);
            if !matches!(error, DatabaseError::Busy(_)) || Instant::now() > limit {
                return Err(error);
            }
            std::thread::sleep(PAUSE);
        }
    }
}

fn real_path(path: &str) -> Result<PathBuf> {
    let problem = match std::fs::canonicalize(path) {
        Ok(real) if real.is_file() => return Ok(real),
        Ok(_) => format!("{path} is not a file; give the path of the database itself"),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            format!("the file {path} does not exist; check its path")
        }
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            return Err(DatabaseError::Refused(format!("the file {path} cannot be read: {error}")));
        }
        Err(error) => format!("the file {path} cannot be read: {error}"),
    };
    Err(DatabaseError::Unreachable(problem))
}

fn explain(path: &str, error: ImageError) -> DatabaseError {
    let busy = |problem: &str| DatabaseError::Busy(format!("the file {path} {problem}"));
    let unreachable =
        |problem: &str| DatabaseError::Unreachable(format!("the file {path} {problem}"));
    let too_slow = || busy("took too long to read; raise `query_timeout`");
    let error = match error {
        ImageError::Sqlite(error) => error,
        ImageError::HotJournal => {
            return busy(
                "holds half of a transaction; if its writer has died, open it once with its \
                 application or sqlite3 to roll that back, and do not delete its -journal file",
            );
        }
        ImageError::Io(error) if error.kind() == ErrorKind::TimedOut => return too_slow(),
        ImageError::Io(error) => {
            return unreachable(&format!(
                "cannot be read ({error}); check the rights on its -wal or -journal file"
            ));
        }
    };
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            busy("is locked by another program; try again when that has committed")
        }
        Some(ErrorCode::NotADatabase) => {
            unreachable("is no SQLite database, or is encrypted; check its path")
        }
        Some(ErrorCode::DatabaseCorrupt) => {
            unreachable(&format!("is damaged ({error}); restore it, or try `.recover` in sqlite3"))
        }
        Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            DatabaseError::Refused(format!(
                "the file {path} cannot be opened ({error}); check the rights on it and its folder"
            ))
        }
        Some(ErrorCode::SystemIoFailure) => {
            unreachable(&format!("cannot be read ({error}); check its disk, and the rights on it"))
        }
        Some(ErrorCode::OperationInterrupted) => too_slow(),
        _ => DatabaseError::Query(error.to_string()),
    }
}
