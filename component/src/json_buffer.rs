//! Where JSON is written to.
//!
//! A serialiser writes a few bytes at a time. In WebAssembly each copy of unknown length is a call
//! into the host, so this one copies short parts itself.

use std::io::{self, Write};

const FIRST_BYTES: usize = 1024;

#[derive(Default)]
pub struct JsonBuffer {
    /// Zeros follow what is written.
    bytes: Vec<u8>,
    written: usize,
}

impl JsonBuffer {
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.truncate(self.written);
        self.bytes
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.bytes.resize((2 * needed).max(FIRST_BYTES), 0);
    }
}

impl Write for JsonBuffer {
    fn write(&mut self, part: &[u8]) -> io::Result<usize> {
        self.write_all(part).map(|()| part.len())
    }

    #[inline]
    fn write_all(&mut self, part: &[u8]) -> io::Result<()> {
        let end = self.written + part.len();
        if end > self.bytes.len() {
            self.grow(end);
        }
        let place = &mut self.bytes[self.written..end];
        match part.len() {
            1 => place[0] = part[0],
            2..4 => copy_both_ends::<2>(place, part),
            4..8 => copy_both_ends::<4>(place, part),
            8..=16 => copy_both_ends::<8>(place, part),
            _ => place.copy_from_slice(part),
        }
        self.written = end;
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// That is all of a part of `N` to twice `N` bytes.
#[inline]
fn copy_both_ends<const N: usize>(place: &mut [u8], part: &[u8]) {
    let tail = part.len() - N;
    place[..N].copy_from_slice(&part[..N]);
    place[tail..tail + N].copy_from_slice(&part[tail..tail + N]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_every_length_come_out_as_they_went_in() {
        let parts: Vec<Vec<u8>> = (0..100).map(|length| (1..=length).collect()).collect();
        let mut buffer = JsonBuffer::default();
        parts.iter().for_each(|part| buffer.write_all(part).expect("it has room"));
        assert_eq!(buffer.into_bytes(), parts.concat());
    }
}
