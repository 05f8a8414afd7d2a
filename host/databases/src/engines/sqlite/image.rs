//! A database as it is committed: the main file, with the pages of its write-ahead log on top.
//!
//! In WAL mode it takes no lock, so a checkpoint may change pages while they are read. It therefore
//! notes each page that it gives, and a second image tells whether they belonged together.

use super::file::MainFile;
use super::vfs::Content;
use super::wal::{self, WalIndex};
use crate::engines::Version;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// For a file whose header has none. SQLite then says what is wrong with it.
const USUAL_PAGE_SIZE: usize = 4096;

/// Where the first page counts commits, pages and free pages. Any write of a row may change these.
const COUNTERS: [std::ops::Range<usize>; 2] = [24..40, 92..100];

pub enum ImageError {
    Sqlite(rusqlite::Error),
    /// Of the log or the journal.
    Io(io::Error),
    /// A writer died in a transaction, and the main file has a part of it.
    HotJournal,
}

impl From<rusqlite::Error> for ImageError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<io::Error> for ImageError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// The pages that an answer came from, each with its digest. It is `None` where they disagree.
#[derive(Default, Serialize, Deserialize)]
pub struct ReadSet(HashMap<u32, Option<Version>>);

impl ReadSet {
    fn add(&mut self, page: u32, digest: Option<Version>) {
        self.0.entry(page).or_insert(digest).take_if(|known| Some(*known) != digest);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(page, digest)| self.add(page, digest));
    }
}

/// What was read from an [`Image`].
#[derive(Default)]
pub struct Trace {
    pub pages: ReadSet,
    /// Of the database, in bytes.
    pub size: u64,
    /// No writer could commit meanwhile.
    pub was_locked: bool,
    log_header: Option<wal::Header>,
    from_main_file: Vec<u32>,
}

pub struct Image<'a> {
    main: MainFile,
    log: Option<File>,
    index: &'a mut WalIndex,
    page_size: usize,
    deadline: Instant,
    trace: Trace,
}

impl<'a> Image<'a> {
    /// `path` has no symbolic link, since the other files lie beside the real one.
    pub fn open(
        path: &Path,
        may_lock: bool,
        index: &'a mut WalIndex,
        deadline: Instant,
    ) -> Result<Self, ImageError> {
        let main = MainFile::open(path)?;
        let mut header = [0; 20];
        let mut has_log = || -> Result<bool, ImageError> {
            main.read(0, &mut header)?;
            Ok(header[19] == 2 || companion(path, "-wal").exists())
        };
        // With a rollback journal, writers change the main file in place, and only a lock stops
        // them. They may have switched to WAL mode just before we got it.
        let was_locked = may_lock && !has_log()? && main.lock().map(|()| true)?;
        let was_locked = !has_log()? && was_locked;
        if has_journal(path)? && main.size()? > 0 && !(was_locked && main.is_reserved()?) {
            return Err(ImageError::HotJournal);
        }
        let page_size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 65536,
            size if size >= 512 && size.is_power_of_two() => size.into(),
            _ => USUAL_PAGE_SIZE,
        };
        let log = if main.size()? > 0 { open_if_any(&companion(path, "-wal"))? } else { None };
        match &log {
            Some(log) => index.refresh(log, page_size, deadline)?,
            None => *index = WalIndex::default(),
        }
        let size = index.page_count().map(|count| u64::from(count) * page_size as u64);
        let size = size.map_or_else(|| main.size(), Ok)?;
        let trace = Trace { size, was_locked, log_header: index.header(), ..Trace::default() };
        Ok(Self { main, log, index, page_size, deadline, trace })
    }

    /// Closes every file.
    pub fn finish(self) -> Trace {
        self.trace
    }

    /// Whether each of these pages is as it was.
    pub fn still_has(&mut self, pages: &ReadSet) -> io::Result<bool> {
        let mut buffer = vec![0; self.page_size];
        for (page, digest) in &pages.0 {
            if *digest != Some(self.page(*page, &mut buffer)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether what an earlier image gave was all of one moment.
    pub fn confirms(&mut self, earlier: &Trace) -> io::Result<bool> {
        // Until the log starts over, its frames stay, and a checkpoint writes only pages that it has.
        let is_same_log = earlier.log_header.is_some() && earlier.log_header == self.index.header();
        let is_untouched =
            is_same_log && !earlier.from_main_file.iter().any(|it| self.index.has(*it));
        Ok(is_untouched || self.still_has(&earlier.pages)?)
    }

    /// Reads one page, and gives its digest.
    fn page(&mut self, page: u32, buffer: &mut [u8]) -> io::Result<Version> {
        loop {
            let Some(log) = self.log.as_ref().filter(|_| self.index.has(page)) else {
                let offset = u64::from(page - 1) * self.page_size as u64;
                self.main.read(offset, buffer).map_err(io::Error::other)?;
                self.trace.from_main_file.push(page);
                break;
            };
            if self.index.read(log, page, buffer)? {
                break;
            }
            self.trace.log_header = None;
            *self.index = WalIndex::default();
            self.index.refresh(log, self.page_size, self.deadline)?;
        }
        let digest = match (page, COUNTERS) {
            (1, [a, b]) => {
                Version::of(&[&buffer[..a.start], &buffer[a.end..b.start], &buffer[b.end..]])
            }
            _ => Version::of(&buffer),
        };
        self.trace.pages.add(page, Some(digest));
        Ok(digest)
    }
}

impl Content for Image<'_> {
    fn size(&self) -> u64 {
        self.trace.size
    }

    fn read(&mut self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let mut page = vec![0; self.page_size];
        while !buffer.is_empty() {
            let number = u32::try_from(offset / page.len() as u64 + 1).map_err(io::Error::other)?;
            self.page(number, &mut page)?;
            let copied = (&page[(offset % page.len() as u64) as usize..]).read(buffer)?;
            (offset, buffer) = (offset + copied as u64, &mut buffer[copied..]);
        }
        Ok(())
    }
}

fn companion(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// SQLite locks neither the log nor the journal, so closing them drops no lock.
fn open_if_any(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// A commit deletes the journal, empties it, or zeroes its header.
fn has_journal(path: &Path) -> io::Result<bool> {
    let Some(mut journal) = open_if_any(&companion(path, "-journal"))? else { return Ok(false) };
    let mut first = [0];
    Ok(journal.read(&mut first)? == 1 && first != [0])
}
