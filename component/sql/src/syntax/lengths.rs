//! The length in bytes of the lexeme that a text starts with, or nothing where it has no end.

/// PostgreSQL's grammar has these by name. Its other operators are all alike.
pub const PLAIN_OPERATORS: &[&str] =
    &["+", "-", "*", "/", "%", "^", "<", ">", "=", "<=", ">=", "<>", "!=", "=>", "||"];

pub fn run(text: &str, goes_on: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !goes_on(letter)).unwrap_or(text.len())
}

pub fn is_name_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$') || !letter.is_ascii()
}

pub fn is_operator_part(letter: char) -> bool {
    "+-*/<>=~!@#%^&|?".contains(letter)
}

/// A doubled quote stands for one.
pub fn quoted(text: &str, has_escapes: bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        let is_quote = *bytes.get(at)? == bytes[0];
        if is_quote && bytes.get(at + 1) != Some(&bytes[0]) {
            return Some(at + 1);
        }
        at += 1 + usize::from(is_quote || (has_escapes && bytes[at] == b'\\'));
    }
}

/// `'{it's}'`, after Firebird's `q`.
pub fn delimited(text: &str) -> Option<usize> {
    let open = text[1..].chars().next()?;
    let close = "([{<".find(open).map_or(open, |at| [')', ']', '}', '>'][at]);
    let (start, end) = (1 + open.len_utf8(), format!("{close}'"));
    Some(start + text[start..].find(&end)? + end.len())
}

/// The `$tag$` that opens and closes a text.
pub fn dollar_tag(text: &str) -> Option<&str> {
    let end = 1 + run(&text[1..], |it| is_name_part(it) && it != '$');
    let is_parameter = text[1..].starts_with(|it: char| it.is_ascii_digit());
    (text[end..].starts_with('$') && !is_parameter).then(|| &text[..=end])
}

pub fn comment(text: &str, nests: bool) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"*/" => (depth, at) = (depth - 1, at + 2),
            b"/*" if nests => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

pub fn spaces_and_line_comments(text: &str) -> usize {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with("--") {
        rest = rest[run(rest, |it| it != '\n')..].trim_ascii_start();
    }
    text.len() - rest.len()
}

/// The base of a number that starts with `0x`, `0o` or `0b`.
pub fn radix(text: &str) -> Option<u32> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return None,
    };
    text[2..].trim_start_matches('_').starts_with(|it: char| it.is_digit(radix)).then_some(radix)
}

/// 0 where the text starts with none. An underscore may stand between digits.
pub fn number(text: &str) -> usize {
    let digits = |at: usize, radix| {
        let digits = &text[at..at + run(&text[at..], |it| it.is_digit(radix) || it == '_')];
        at + digits.trim_end_matches('_').len()
    };
    let has_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if let Some(radix) = radix(text) {
        return digits(2, radix);
    }
    let mut end = digits(0, 10);
    if text[end..].starts_with('.') && has_digit(end + 1) {
        end = digits(end + 1, 10);
    } else if text[end..].starts_with('.') && end > 0 {
        end += 1;
    }
    if end > 0 && text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = if has_digit(exponent) { digits(exponent, 10) } else { end };
    }
    end
}

/// One of PostgreSQL's, which is as long as it can be.
pub fn operator(text: &str) -> usize {
    /// The longest name that PostgreSQL takes.
    const MAX: usize = 63;
    let mut sign =
        &text[..text.bytes().take(MAX).take_while(|it| is_operator_part(char::from(*it))).count()];
    for comment in ["--", "/*"] {
        sign = sign.split(comment).next().unwrap_or(sign);
    }
    // Drivers take the `?` of `=?` for a parameter.
    match sign.split_once('?') {
        Some((before, _)) if PLAIN_OPERATORS.contains(&before) => before.len(),
        _ if sign.contains(['~', '!', '@', '#', '%', '^', '&', '|', '?']) => sign.len(),
        _ => sign.trim_end_matches(['+', '-']).len().max(1),
    }
}
