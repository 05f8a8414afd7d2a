//! A stream of bytes with a short look ahead. It holds on only to what a statement keeps.

use std::io::{self, Read};

const BUFFER_BYTES: usize = 64 * 1024;
/// Enough for a few keywords, or a terminator on its line.
const LOOKAHEAD: usize = 256;

pub struct Input<R> {
    reader: R,
    buffer: Vec<u8>,
    at: usize,
    is_at_end: bool,
    pub error: Option<io::Error>,
    /// Counted from 1.
    pub line: usize,
    /// What has been passed, while it is wanted and no longer than `max_kept`.
    pub kept: Option<Vec<u8>>,
    max_kept: usize,
}

impl<R: Read> Input<R> {
    pub fn new(reader: R, max_kept: usize) -> Self {
        let buffer = Vec::with_capacity(BUFFER_BYTES + LOOKAHEAD);
        Self { reader, buffer, at: 0, is_at_end: false, error: None, line: 1, kept: None, max_kept }
    }

    /// What comes next: at least [`LOOKAHEAD`] bytes, unless the input ends sooner.
    pub fn ahead(&mut self) -> &[u8] {
        if self.buffer.len() - self.at < LOOKAHEAD && !self.is_at_end {
            self.buffer.drain(..std::mem::take(&mut self.at));
            let read = self.reader.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut self.buffer);
            self.is_at_end = !matches!(read, Ok(BUFFER_BYTES));
            self.error = read.err();
        }
        &self.buffer[self.at..]
    }

    /// The next [`LOOKAHEAD`] bytes, so that what is found there does not depend on the buffer.
    pub fn peek(&mut self) -> &[u8] {
        let ahead = self.ahead();
        &ahead[..ahead.len().min(LOOKAHEAD)]
    }

    pub fn pass(&mut self, count: usize) {
        let bytes = &self.buffer[self.at..(self.at + count).min(self.buffer.len())];
        self.line += bytes.iter().filter(|byte| **byte == b'\n').count();
        self.at += bytes.len();
        self.kept.take_if(|kept| kept.len() + bytes.len() > self.max_kept);
        if let Some(kept) = &mut self.kept {
            kept.extend_from_slice(bytes);
        }
    }

    /// Passes bytes that count as a space.
    pub fn blank(&mut self, count: usize) {
        let kept = self.kept.take();
        self.pass(count);
        self.kept = kept;
        self.kept.iter_mut().for_each(|kept| kept.push(b' '));
    }

    /// Passes all before the next of two bytes, and gives that. There is none at the end.
    pub fn pass_until(&mut self, one: u8, other: u8) -> Option<u8> {
        loop {
            let ahead = self.ahead();
            let found = memchr::memchr2(one, other, ahead).map(|at| (at, ahead[at]));
            let length = ahead.len();
            self.pass(found.map_or(length, |(at, _)| at));
            if found.is_some() || length == 0 {
                return found.map(|(_, byte)| byte);
            }
        }
    }

    /// Passes all up to the end of `text`, and says whether that was found.
    pub fn pass_through(&mut self, text: &[u8]) -> bool {
        while self.pass_until(text[0], text[0]).is_some() {
            let is_found = self.peek().starts_with(text);
            self.pass(if is_found { text.len() } else { 1 });
            if is_found {
                return true;
            }
        }
        false
    }

    /// Passes the rest of the line, but not its end.
    pub fn pass_line(&mut self) {
        self.pass_until(b'\n', b'\r');
    }
}
