//! Reads the files that people edit, however their editor saved them.

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A file's bytes, up to a limit.
pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= max_bytes, "it is over the limit of {max_bytes} bytes");
    Ok(bytes)
}

/// A file in UTF-8, or in UTF-16 with a byte-order mark as Windows tools write it.
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    decode(&read_bytes(path, max_bytes)?, UTF_8)
}

/// Text in the encoding that its byte-order mark names, or else in `assumed`.
pub fn decode(bytes: &[u8], assumed: &'static Encoding) -> Result<String> {
    let (text, encoding, had_errors) = assumed.decode(bytes);
    if had_errors {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        bail!("line {} is not {}; save the file as UTF-8", line.unwrap_or(0) + 1, encoding.name());
    }
    ensure!(!text.contains('\0'), "it is binary, or UTF-16 without a mark; save it as UTF-8");
    Ok(text.into_owned())
}
