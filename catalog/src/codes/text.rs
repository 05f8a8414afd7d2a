//! Codes as one text: `1=Loan|2=Refund`. A backslash takes the meaning off the sign after it.

use super::Code;

/// What people put between codes, the surest first.
const SEPARATORS: [char; 4] = ['|', '\n', ';', ','];

/// Reads a list. Any text is one, and a code needs no label.
pub fn parse(text: &str) -> Vec<Code> {
    let divided_by = |separator| {
        let mut entries = split(text, separator);
        let is_divided = entries.len() > 1;
        entries.retain(|entry| !entry.trim().is_empty());
        // In `1=Loan, short`, the comma belongs to the label.
        let labelled = entries.iter().filter(|entry| split(entry, '=').len() > 1).count();
        let is_sure = matches!(separator, '|' | '\n') || labelled == 0 || labelled == entries.len();
        (is_divided && is_sure).then_some(entries)
    };
    let entries = SEPARATORS.into_iter().find_map(divided_by).unwrap_or_else(|| vec![text]);
    let code = |entry: &str| {
        let value = split(entry, '=')[0];
        let label = entry.get(value.len() + 1..).map(plain).filter(|label| !label.is_empty());
        Code { value: plain(value), label }
    };
    entries.into_iter().filter(|entry| !entry.trim().is_empty()).map(code).collect()
}

/// Writes a list so that [`parse`] gives it back.
pub fn format(codes: &[Code]) -> String {
    let escape = |text: &str| text.replace('\\', r"\\").replace('|', r"\|");
    let entry = |Code { value, label }: &Code| {
        let value = escape(value).replace('=', r"\=");
        match label {
            Some(label) => format!("{value}={}", escape(label)),
            None if value.is_empty() => "=".to_owned(),
            None => value,
        }
    };
    let text = codes.iter().map(entry).collect::<Vec<_>>().join("|");
    // A lone code has no bar to outrank the other separators in it.
    if codes.len() == 1 && text.contains(&SEPARATORS[1..]) { text + "|" } else { text }
}

/// Splits at each `separator` that has no backslash before it.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut is_escaped = false;
    let is_separator = |letter| {
        let found = letter == separator && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        found
    };
    text.split(is_separator).collect()
}

fn plain(text: &str) -> String {
    let (mut plain, mut letters) = (String::new(), text.trim().chars().peekable());
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && r"\|=;,".contains(*next));
        plain.push(escaped.unwrap_or(letter));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(value: &str, label: Option<&str>) -> Code {
        Code { value: value.into(), label: label.map(Into::into) }
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_divided() {
        let expected = [code("1", Some("Loan")), code("2", Some("Refund"))];
        for text in
            ["1=Loan|2=Refund", "1 = Loan; 2 = Refund;", "1=Loan, 2=Refund", "1=Loan\r\n2=Refund"]
        {
            assert_eq!(parse(text), expected, "{text}");
        }
        assert_eq!(parse("a, b"), [code("a", None), code("b", None)]);
        assert_eq!(parse(" "), []);
    }

    #[test]
    fn a_label_keeps_its_commas_and_other_signs() {
        assert_eq!(parse("1=Loan, short"), [code("1", Some("Loan, short"))]);
        assert_eq!(parse(r"1=a=b; c|2=C:\tmp")[1], code("2", Some(r"C:\tmp")));
    }

    #[test]
    fn what_is_written_reads_back() {
        let odd = [
            code("a|b=c", Some(r"x\|y")),
            code("", None),
            code("a,b", None),
            code("1", Some("x;2=y")),
        ];
        assert_eq!(parse(&format(&odd)), odd);
        for one in odd.chunks(1) {
            assert_eq!(parse(&format(one)), one);
        }
    }
}
