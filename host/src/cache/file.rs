//! The format of a cached file, and the ways to hold its content in memory.
//!
//! A file is a header and then its content. The header has [`MAGIC`], the SHA-256 of the file's
//! name, and the content's length and CRC-32, both in little-endian order.

use memmap2::Mmap;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// Its last byte is the version of the format.
const MAGIC: &[u8; 8] = b"ivd-mcp1";
const HEADER_BYTES: usize = MAGIC.len() + 32 + 8 + 4;
const CHECKSUM_AT: usize = HEADER_BYTES - 4;

/// Less than this is not worth a file and a mapping of its own.
const MIN_MAPPED_BYTES: u64 = 64 << 10;

pub enum Content {
    Heap(Box<[u8]>),
    /// Of a copy that has no name. The cached file itself is never mapped: whoever cut it short
    /// would crash this process, and whoever wrote to it would change bytes that were checked.
    Mapped(Mmap),
}

impl Content {
    /// Moves bytes off the heap into a file in `folder`, where that has room.
    pub fn spill(bytes: Box<[u8]>, folder: &Path) -> Self {
        map_copy(&mut &*bytes, bytes.len() as u64, folder).unwrap_or(Self::Heap(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }

    /// Leaves its pages to the system, which brings back each one when it is next read.
    #[allow(unsafe_code, reason = "in other kinds of mapping, this advice erases the content")]
    pub fn release_pages(&self) {
        #[cfg(unix)]
        if let Self::Mapped(map) = self {
            // SAFETY: the mapping is shared and read-only, so its pages come back as they were.
            let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }
}

pub fn write(file: &mut File, name: &str, content: &[u8]) -> io::Result<()> {
    file.write_all(&header(name, content.len() as u64, crc32fast::hash(content)))?;
    file.write_all(content)
}

/// The error is of the kind `InvalidData` where the file is damaged, or is another's.
pub fn read(mut file: File, name: &str, folder: &Path) -> io::Result<Content> {
    let damaged = || io::Error::new(io::ErrorKind::InvalidData, "it is damaged or foreign");
    let length = file.metadata()?.len().checked_sub(HEADER_BYTES as u64).ok_or_else(damaged)?;
    let mut found = [0; HEADER_BYTES];
    file.read_exact(&mut found)?;
    if found[..CHECKSUM_AT] != header(name, length, 0)[..CHECKSUM_AT] {
        return Err(damaged());
    }
    let content = match map_copy(&mut file, length, folder) {
        Some(mapped) => mapped,
        None => {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(length as usize)?;
            file.seek(SeekFrom::Start(HEADER_BYTES as u64))?;
            file.take(length).read_to_end(&mut bytes)?;
            Content::Heap(bytes.into())
        }
    };
    let bytes = content.bytes();
    if found[..] != header(name, bytes.len() as u64, crc32fast::hash(bytes))[..] {
        return Err(damaged());
    }
    content.release_pages();
    Ok(content)
}

fn header(name: &str, length: u64, checksum: u32) -> Vec<u8> {
    [&MAGIC[..], &Sha256::digest(name)[..], &length.to_le_bytes(), &checksum.to_le_bytes()].concat()
}

/// None where it is small, or where the folder is full or read-only.
#[allow(unsafe_code, reason = "a mapping is safe only while its file stays as it is")]
fn map_copy(source: &mut impl Read, length: u64, folder: &Path) -> Option<Content> {
    if length < MIN_MAPPED_BYTES {
        return None;
    }
    let mut copy = tempfile::tempfile_in(folder).ok()?;
    io::copy(source, &mut copy).ok().filter(|copied| *copied == length)?;
    // SAFETY: no path leads to the copy, and its one descriptor is closed here.
    unsafe { Mmap::map(&copy) }.ok().map(Content::Mapped)
}
