//! Lets SQLite read a database from our own code. It takes that for a file on read-only media, so
//! it neither locks nor looks for any other file.
#![allow(unsafe_code, reason = "a VFS is a table of C functions, and rusqlite has no wrapper")]

use rusqlite::{Connection, OpenFlags, ffi};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;
use std::{io, ptr, slice};

const NAME: &CStr = c"ivd-mcp-image";

/// The bytes of a database.
pub trait Content {
    fn size(&self) -> u64;

    /// Fills all of `buffer`, with zeros past the end.
    fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

thread_local! {
    /// Points at a `&mut dyn Content` while [`connect`] runs on this thread.
    static CONTENT: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Runs `work` on a connection to `content`. The file `name` is never opened.
pub fn connect<T>(
    name: &std::path::Path,
    mut content: &mut dyn Content,
    work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    struct Lent(*mut c_void);
    impl Drop for Lent {
        fn drop(&mut self) {
            CONTENT.set(self.0);
        }
    }
    register();
    let _lent = Lent(CONTENT.replace((&raw mut content).cast()));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags_and_vfs(name, flags, NAME)?;
    work(&mut connection)
}

/// A failure to register shows when a connection is opened.
fn register() {
    static REGISTERED: Once = Once::new();
    // SAFETY: SQLite's own VFS lives as long as the process, and so does the leaked copy.
    REGISTERED.call_once(|| unsafe {
        let Some(system) = ffi::sqlite3_vfs_find(ptr::null()).as_ref() else { return };
        let ours = ffi::sqlite3_vfs {
            pNext: ptr::null_mut(),
            zName: NAME.as_ptr(),
            xOpen: Some(open),
            xDelete: Some(delete),
            ..*system
        };
        ffi::sqlite3_vfs_register(Box::leak(Box::new(ours)), 0);
    });
}

fn with_content(work: impl FnOnce(&mut dyn Content) -> c_int) -> c_int {
    // SAFETY: `connect` holds the only borrow, and clears the pointer before that ends.
    let content = unsafe { CONTENT.get().cast::<&mut dyn Content>().as_mut() };
    content.map_or(ffi::SQLITE_MISUSE, |content| work(*content))
}

type File = *mut ffi::sqlite3_file;

/// Without the methods of later versions, there is no shared memory and no mapping.
static METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(succeed),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(ignore),
    xFileSize: Some(size),
    xLock: Some(ignore),
    xUnlock: Some(ignore),
    xCheckReservedLock: Some(is_reserved),
    xFileControl: Some(control),
    xSectorSize: None,
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: None,
    xShmLock: None,
    xShmBarrier: None,
    xShmUnmap: None,
    xFetch: None,
    xUnfetch: None,
};

unsafe extern "C" fn open(
    _: *mut ffi::sqlite3_vfs,
    name: ffi::sqlite3_filename,
    file: File,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has room for a file of the system's VFS, whose size ours copies.
    unsafe {
        (*file).pMethods = ptr::null();
        if name.is_null() {
            // A large sort spills into a nameless file in the temporary folder.
            let system = ffi::sqlite3_vfs_find(ptr::null());
            let open = system.as_ref().and_then(|system| system.xOpen);
            return open.map_or(ffi::SQLITE_CANTOPEN, |it| it(system, name, file, flags, granted));
        }
        if flags & ffi::SQLITE_OPEN_MAIN_DB == 0 {
            return ffi::SQLITE_CANTOPEN;
        }
        (*file).pMethods = &METHODS;
        if let Some(granted) = granted.as_mut() {
            *granted = ffi::SQLITE_OPEN_READONLY;
        }
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn read(_: File, buffer: *mut c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: SQLite lends `length` bytes, which are initialised before they become a slice.
    let buffer = unsafe {
        buffer.cast::<u8>().write_bytes(0, length as usize);
        slice::from_raw_parts_mut(buffer.cast(), length as usize)
    };
    let outcome = |read: io::Result<()>| read.map_or(ffi::SQLITE_IOERR_READ, |()| ffi::SQLITE_OK);
    with_content(|content| outcome(content.read(offset as u64, buffer)))
}

unsafe extern "C" fn size(_: File, size: *mut i64) -> c_int {
    with_content(|content| {
        // SAFETY: SQLite gives a place for the answer.
        unsafe { *size = content.size() as i64 };
        ffi::SQLITE_OK
    })
}

unsafe extern "C" fn is_reserved(_: File, answer: *mut c_int) -> c_int {
    // SAFETY: SQLite gives a place for the answer.
    unsafe { *answer = 0 };
    ffi::SQLITE_OK
}

extern "C" fn characteristics(_: File) -> c_int {
    ffi::SQLITE_IOCAP_IMMUTABLE
}

extern "C" fn control(_: File, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn succeed(_: File) -> c_int {
    ffi::SQLITE_OK
}

extern "C" fn ignore(_: File, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

extern "C" fn write(_: File, _: *const c_void, _: c_int, _: i64) -> c_int {
    ffi::SQLITE_READONLY
}

extern "C" fn truncate(_: File, _: i64) -> c_int {
    ffi::SQLITE_READONLY
}

extern "C" fn delete(_: *mut ffi::sqlite3_vfs, _: *const c_char, _: c_int) -> c_int {
    ffi::SQLITE_READONLY
}
