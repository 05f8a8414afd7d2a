//! The encoding of blobs: numbers of as few bytes as they need, and text behind its length.

/// Appends to a blob.
pub trait Write {
    fn number(&mut self, number: u32);
    fn text(&mut self, text: &str);
    /// A small number that is not negative, to within a hundredth.
    fn fraction(&mut self, fraction: f32) {
        self.number((fraction * 127.0).round() as u32);
    }
    /// Items behind their count.
    fn list<Item>(&mut self, items: &[Item], write: impl Fn(&mut Self, &Item)) {
        self.number(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }
}

impl Write for Vec<u8> {
    fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u32);
        self.extend(text.as_bytes());
    }
}

/// Reads a blob in place. Each method gives `None` at its end.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn number(&mut self) -> Option<u32> {
        let last = self.0.iter().position(|byte| *byte < 0x80)?;
        let bytes = self.0.split_off(..=last)?;
        Some(bytes.iter().rfold(0, |number, byte| number << 7 | u32::from(byte & 0x7f)))
    }

    pub fn fraction(&mut self) -> Option<f32> {
        Some(self.number()? as f32 / 127.0)
    }

    /// Bytes behind their length.
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    /// Items behind their count.
    pub fn list<Item>(&mut self, read: impl Fn(&mut Self) -> Option<Item>) -> Vec<Item> {
        (0..self.number().unwrap_or(0)).map_while(|_| read(self)).collect()
    }

    /// Pairs of a number and a fraction, up to the end.
    pub fn pairs(mut self) -> impl Iterator<Item = (u32, f32)> {
        std::iter::from_fn(move || Some((self.number()?, self.fraction()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read() {
        let mut blob = Vec::new();
        [0, 127, 128, u32::MAX].into_iter().for_each(|number| blob.number(number));
        blob.text("şube");
        let mut reader = Reader(&blob);
        assert_eq!([(); 4].map(|()| reader.number().unwrap()), [0, 127, 128, u32::MAX]);
        assert_eq!((reader.text(), reader.number()), (Some("şube"), None));
    }
}
