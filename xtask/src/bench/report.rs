//! Figures as Markdown.

use anyhow::{Context, Result};
use std::fmt::{self, Display};
use std::time::Duration;

/// A Markdown table.
pub struct Table(Vec<String>);

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        Self(vec![headings.join(" | "), vec!["---"; headings.len()].join(" | ")])
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        self.0.push(cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|row| writeln!(out, "| {row} |"))
    }
}

/// A page with `text` between the two markers of the part `name`.
pub fn with_part(page: &str, name: &str, text: &str) -> Result<String> {
    let (open, close) = (format!("<!-- generated: {name} -->\n"), "<!-- end -->");
    let missing = || format!("the page has no place for {name}");
    let (before, rest) = page.split_once(&open).with_context(missing)?;
    let (_, after) = rest.split_once(close).with_context(missing)?;
    Ok(format!("{before}{open}{}\n{close}{after}", text.trim_end()))
}

/// Three digits, and a unit.
pub fn time(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms if ms < 10.0 => format!("{ms:.2} ms"),
        ms if ms < 100.0 => format!("{ms:.1} ms"),
        ms if ms < 1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1000.0),
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

/// With commas between the thousands.
pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// The sample that `share` of them do not exceed. There must be one.
pub fn percentile<T: Ord + Copy>(samples: &mut [T], share: f64) -> T {
    samples.sort_unstable();
    samples[((samples.len() as f64 * share).ceil() as usize).clamp(1, samples.len()) - 1]
}
