//! A database's main file, opened through SQLite's own layer for the operating system.
//!
//! Closing any descriptor of a file drops all of the process's POSIX locks on it. SQLite knows of
//! the locks of its other connections, as in an application that embeds us, and closes later.
#![allow(unsafe_code, reason = "rusqlite has no wrapper for a connection's file")]

use rusqlite::{Connection, Error, OpenFlags, Result, ffi};
use std::ffi::c_int;
use std::path::Path;
use std::ptr;

/// Dropping it ends its lock.
pub struct MainFile {
    file: *mut ffi::sqlite3_file,
    methods: ffi::sqlite3_io_methods,
    /// It owns `file`. It runs no statement, since the first would make `-wal` and `-shm` files.
    _owner: Connection,
}

impl MainFile {
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let owner = Connection::open_with_flags(path, flags)?;
        let mut file: *mut ffi::sqlite3_file = ptr::null_mut();
        // SAFETY: this control writes one pointer, which is good until the connection closes.
        let methods = unsafe {
            let (control, answer) = (ffi::SQLITE_FCNTL_FILE_POINTER, (&raw mut file).cast());
            ffi::sqlite3_file_control(owner.handle(), c"main".as_ptr(), control, answer);
            file.as_ref().and_then(|file| file.pMethods.as_ref()).copied()
        };
        let methods = methods.ok_or_else(|| failure(ffi::SQLITE_CANTOPEN))?;
        Ok(Self { file, methods, _owner: owner })
    }

    /// Fills all of `buffer`, which is a page at most, with zeros past the end.
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let (length, buffer) = (buffer.len() as c_int, buffer.as_mut_ptr().cast());
        // SAFETY: the file is open, and the buffer has this length.
        let code =
            self.methods.xRead.map(|it| unsafe { it(self.file, buffer, length, offset as i64) });
        if code == Some(ffi::SQLITE_IOERR_SHORT_READ) { Ok(()) } else { check(code) }
    }

    pub fn size(&self) -> Result<u64> {
        let mut size = 0;
        // SAFETY: the file is open.
        check(self.methods.xFileSize.map(|it| unsafe { it(self.file, &mut size) }))?;
        Ok(size as u64)
    }

    /// Takes a reader's lock, or fails at once.
    pub fn lock(&self) -> Result<()> {
        // SAFETY: the file is open.
        check(self.methods.xLock.map(|it| unsafe { it(self.file, ffi::SQLITE_LOCK_SHARED) }))
    }

    /// Whether a living writer has a transaction open.
    pub fn is_reserved(&self) -> Result<bool> {
        let mut answer = 0;
        // SAFETY: the file is open.
        check(self.methods.xCheckReservedLock.map(|it| unsafe { it(self.file, &mut answer) }))?;
        Ok(answer != 0)
    }
}

fn check(code: Option<c_int>) -> Result<()> {
    match code.unwrap_or(ffi::SQLITE_MISUSE) {
        ffi::SQLITE_OK => Ok(()),
        code => Err(failure(code)),
    }
}

fn failure(code: c_int) -> Error {
    Error::SqliteFailure(ffi::Error::new(code), None)
}
