//! Keeps a cell text in a spreadsheet, which would run `=1+1` and turn `001` into 1.

use std::borrow::Cow;

const MARK: char = '\'';
const MONTHS: [&str; 13] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec"];

/// Puts an apostrophe before text that a spreadsheet would take for something else.
pub fn protect(text: &str) -> Cow<'_, str> {
    if needs_mark(text) { format!("{MARK}{text}").into() } else { text.into() }
}

/// The inverse of [`protect`].
pub fn unprotect(cell: &str) -> &str {
    cell.strip_prefix(MARK).filter(|text| needs_mark(text)).unwrap_or(cell)
}

fn needs_mark(text: &str) -> bool {
    // Text that looks marked is marked again, or it would lose its own apostrophe.
    let text = text.trim_start_matches(MARK).trim_start().to_ascii_lowercase();
    let has_digit = text.contains(|it: char| it.is_ascii_digit());
    let letters = text.trim_matches(|it: char| !it.is_alphabetic());
    text.starts_with(['=', '+', '-', '@'])
        || matches!(&*text, "true" | "false")
        || (has_digit && (matches!(letters, "" | "e") || MONTHS.contains(&letters)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_numbers_and_dates_are_marked_and_read_back() {
        for text in ["=1+1", " +x", "-1=None", "@x", "001", "1E5", "1-2", "MAR1", "True", "'=x"] {
            assert_eq!(protect(text), format!("'{text}"));
            assert_eq!(unprotect(&protect(text)), text);
        }
        for text in ["orders", "1=Loan", "'a' = kind", "LG_001_ITEMS", ""] {
            assert_eq!((&*protect(text), unprotect(text)), (text, text));
        }
    }
}
