//! Finds the committed pages in a write-ahead log, as SQLite does after a crash: by the checksums
//! of its frames. See <https://www.sqlite.org/fileformat2.html#the_write_ahead_log>.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::time::Instant;

/// The last bit says whether checksums read big-endian words.
const MAGIC: u32 = 0x377f_0682;
const FRAME_HEADER_BYTES: usize = 24;

/// It has new salts each time that a writer starts the log over.
pub type Header = [u8; 32];
type Checksum = [u32; 2];

/// It is kept between reads, so each frame is summed once.
#[derive(Default)]
pub struct WalIndex {
    header: Option<Header>,
    last_commit: Option<Commit>,
    /// Where each page's latest frame starts.
    frames: HashMap<u32, u64>,
}

#[derive(Clone, Copy)]
struct Commit {
    offset: u64,
    frame_header: [u8; FRAME_HEADER_BYTES],
}

impl WalIndex {
    /// None where there is no valid log.
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    /// The size of the database after the last commit.
    pub fn page_count(&self) -> Option<u32> {
        self.last_commit.map(|commit| word(&commit.frame_header, 1))
    }

    pub fn has(&self, page: u32) -> bool {
        self.frames.contains_key(&page)
    }

    /// Catches up with the log as it is now.
    pub fn refresh(&mut self, log: &File, page_size: usize, deadline: Instant) -> io::Result<()> {
        let mut header = read_header(log, page_size)?;
        loop {
            if header != self.header || !self.ends_as_it_did(log)? {
                *self = Self { header, ..Self::default() };
            }
            self.scan(log, page_size, deadline)?;
            // A log that started over meanwhile seemed to end too early.
            header = read_header(log, page_size)?;
            if header == self.header {
                return Ok(());
            }
        }
    }

    /// Reads a page that it [has](Self::has). False where the log has started over on top of it.
    pub fn read(&self, log: &File, page: u32, buffer: &mut [u8]) -> io::Result<bool> {
        let Some((offset, header)) = self.frames.get(&page).zip(self.header) else {
            return Ok(false);
        };
        let mut frame_header = [0; FRAME_HEADER_BYTES];
        // A writer writes a frame's header first, so an old one vouches for what was read before.
        Ok(read_at(log, offset + FRAME_HEADER_BYTES as u64, buffer)?
            && read_at(log, *offset, &mut frame_header)?
            && salts_agree(&frame_header, &header))
    }

    /// An earlier copy of the same log has the same header.
    fn ends_as_it_did(&self, log: &File) -> io::Result<bool> {
        let Some(commit) = self.last_commit else { return Ok(true) };
        let mut now = [0; FRAME_HEADER_BYTES];
        Ok(read_at(log, commit.offset, &mut now)? && now == commit.frame_header)
    }

    fn scan(&mut self, log: &File, page_size: usize, deadline: Instant) -> io::Result<()> {
        let Some(header) = self.header else { return Ok(()) };
        let mut frame = vec![0; FRAME_HEADER_BYTES + page_size];
        let (mut offset, mut sum) = match self.last_commit {
            Some(commit) => (commit.offset + frame.len() as u64, stored_sum(&commit.frame_header)),
            None => (header.len() as u64, stored_sum(&header)),
        };
        let mut uncommitted = Vec::new();
        while Instant::now() < deadline {
            let is_whole = read_at(log, offset, &mut frame)?;
            let Some((frame_header, page)) = frame.split_first_chunk().filter(|_| is_whole) else {
                return Ok(());
            };
            sum = checksum(checksum(sum, &frame_header[..8], &header), page, &header);
            if !salts_agree(frame_header, &header) || sum != stored_sum(frame_header) {
                return Ok(());
            }
            uncommitted.push((word(frame_header, 0), offset));
            if word(frame_header, 1) > 0 {
                self.frames.extend(uncommitted.drain(..));
                self.last_commit = Some(Commit { offset, frame_header: *frame_header });
            }
            offset += frame.len() as u64;
        }
        Err(ErrorKind::TimedOut.into())
    }
}

fn read_header(log: &File, page_size: usize) -> io::Result<Option<Header>> {
    let mut header = Header::default();
    let is_valid = read_at(log, 0, &mut header)?
        && word(&header, 0) & !1 == MAGIC
        && word(&header, 2) as usize == page_size
        && checksum([0, 0], &header[..24], &header) == stored_sum(&header);
    Ok(is_valid.then_some(header))
}

/// False where the file ends too soon.
fn read_at(mut log: &File, offset: u64, buffer: &mut [u8]) -> io::Result<bool> {
    log.seek(SeekFrom::Start(offset))?;
    match log.read_exact(buffer) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes(bytes.as_chunks().0[at])
}

fn salts_agree(frame_header: &[u8; FRAME_HEADER_BYTES], header: &Header) -> bool {
    frame_header[8..16] == header[16..24]
}

/// Both kinds of header end with it.
fn stored_sum(header: &[u8]) -> Checksum {
    let words = header.len() / 4;
    [word(header, words - 2), word(header, words - 1)]
}

fn checksum([mut first, mut second]: Checksum, bytes: &[u8], header: &Header) -> Checksum {
    let number = if header[3] & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
    for [a, b] in bytes.as_chunks().0.as_chunks().0 {
        first = first.wrapping_add(number(*a)).wrapping_add(second);
        second = second.wrapping_add(number(*b)).wrapping_add(first);
    }
    [first, second]
}
