//! Cuts a script for `psql` into its statements.

use anyhow::{Context, Result};
use regex_lite::Regex;
use std::path::Path;
use std::sync::LazyLock;

/// What may hide a semicolon, and what ends a statement.
const MARKS: &str = r#"(?is)--[^\n]*|/\*.*?\*/|\be'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|\$(?:[a-z_]\w*)?\$|from stdin[^\n]*;\n.*?\n?\\\.|\\[^\n]*|;"#;

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a constant")
}

/// Without their comments, `psql`'s own commands and the rows of COPY.
pub fn statements(file: &Path) -> Result<Vec<String>> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(MARKS));
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    let (mut rest, mut statement, mut all) =
        (text.trim_start_matches('\u{feff}'), String::new(), Vec::new());
    while let Some(mark) = MARK.find(rest) {
        statement += &rest[..mark.start()];
        let mut end = mark.end();
        match mark.as_str().as_bytes()[0] {
            b'-' | b'/' => statement.push(' '),
            b';' | b'\\' | b'f' | b'F' => all.push(std::mem::take(&mut statement)),
            first => {
                if first == b'$' {
                    end += rest[end..].find(mark.as_str()).map_or(0, |at| at + mark.len());
                }
                statement += &rest[mark.start()..end];
            }
        }
        rest = &rest[end..];
    }
    all.push(statement + rest);
    Ok(all.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect())
}
