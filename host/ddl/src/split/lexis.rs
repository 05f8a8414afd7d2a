//! Passes over comments and quoted text, where no word or terminator counts.

use super::input::Input;
use crate::dialect::Lexis;
use std::io::Read;

/// A `#` is a part of names in SQL Server and Oracle, and starts a comment only before one.
pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'@') || !byte.is_ascii()
}

/// The length of these keywords at the start of `bytes`, with any white space between them.
pub fn phrase_at(bytes: &[u8], phrase: &str) -> Option<usize> {
    let mut rest = bytes;
    for word in phrase.split(' ') {
        let (head, tail) = rest.trim_ascii_start().split_at_checked(word.len())?;
        let is_keyword = word.starts_with(char::is_alphabetic);
        let goes_on = is_keyword && tail.first().copied().is_some_and(is_in_word);
        if goes_on || !head.eq_ignore_ascii_case(word.as_bytes()) {
            return None;
        }
        rest = tail;
    }
    Some(bytes.len() - rest.len())
}

impl Lexis {
    /// Passes a comment, if one starts here, and says whether it was closed.
    pub(super) fn pass_comment(&self, input: &mut Input<impl Read>) -> Option<bool> {
        match input.peek() {
            [b'/', b'*', ..] => return Some(self.pass_block_comment(input)),
            [b'-', b'-', next, ..] if self.has_mysql_comments && next.is_ascii_digit() => {
                return None;
            }
            [b'-', b'-', ..] => {}
            [b'#', ..] if self.has_mysql_comments => {}
            _ => return None,
        }
        input.pass_line();
        Some(true)
    }

    fn pass_block_comment(&self, input: &mut Input<impl Read>) -> bool {
        let mut depth = 1;
        input.pass(2);
        while depth > 0 && input.pass_until(b'*', b'/').is_some() {
            let step = match input.peek() {
                [b'*', b'/', ..] => -1,
                [b'/', b'*', ..] if self.nests_comments => 1,
                _ => 0,
            };
            depth += step;
            input.pass(if step == 0 { 1 } else { 2 });
        }
        depth == 0
    }

    /// Passes a literal or a quoted name, if one starts here, and says whether it was closed.
    pub(super) fn pass_quoted(&self, input: &mut Input<impl Read>) -> Option<bool> {
        let (opening, closing, has_escapes) = match *input.peek() {
            [quote @ (b'\'' | b'"'), ..] => (1, quote, self.has_backslash_escapes),
            [b'E' | b'e', b'\'', ..] if self.has_dollar_quotes => (2, b'\'', true),
            [b'Q' | b'q', b'\'', open, ..] if self.has_q_quotes => {
                let pair = b"[({<".iter().position(|it| *it == open);
                input.pass(3);
                return Some(input.pass_through(&[pair.map_or(open, |at| b"])}>"[at]), b'\'']));
            }
            [b'$', ref rest @ ..] if self.has_dollar_quotes => {
                let length = rest.iter().position(|it| *it == b'$' || !is_in_word(*it))?;
                if rest[length] != b'$' || rest[0].is_ascii_digit() {
                    return None;
                }
                let tag = [b"$", &rest[..=length]].concat();
                input.pass(tag.len());
                return Some(input.pass_through(&tag));
            }
            [first, ..] => (1, self.name_quotes.filter(|(open, _)| *open == first)?.1, false),
            [] => return None,
        };
        input.pass(opening);
        while let Some(found) = input.pass_until(closing, if has_escapes { b'\\' } else { closing })
        {
            let is_closed = found == closing && input.peek().get(1) != Some(&closing);
            input.pass(if is_closed { 1 } else { 2 });
            if is_closed {
                return Some(true);
            }
        }
        Some(false)
    }
}
