//! What `check` prints of one database.

use ivd_databases::engines::DatabaseUrl;
use std::fmt::{self, Display, Write};

const ERROR: &str = "error";

pub struct Report {
    title: String,
    lines: Vec<(&'static str, String)>,
}

impl Report {
    pub fn new(name: &str, url: &DatabaseUrl) -> Self {
        let mut report = Self { title: format!("{name}  {url}"), lines: Vec::new() };
        url.warnings.iter().for_each(|warning| report.warning(format_args!("the URL {warning}")));
        report
    }

    pub fn line(&mut self, label: &'static str, text: impl Display) {
        self.lines.push((label, text.to_string()));
    }

    /// Calls work, but tell less than they could.
    pub fn warning(&mut self, text: impl Display) {
        self.line("warning", text);
    }

    /// Calls fail, or something that the operator wrote has no effect.
    pub fn error(&mut self, text: impl Display) {
        self.line(ERROR, text);
    }

    pub fn errors(&self) -> usize {
        self.lines.iter().filter(|(label, _)| *label == ERROR).count()
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_line(out, &self.title)?;
        self.lines
            .iter()
            .try_for_each(|(label, text)| write_line(out, &format!("  {label:9}{text}")))
    }
}

/// A name from a catalog must not forge a line, or steer the terminal.
fn write_line(out: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    for letter in text.chars() {
        match letter.is_control() {
            true => write!(out, "{}", letter.escape_default())?,
            false => out.write_char(letter)?,
        }
    }
    out.write_char('\n')
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
