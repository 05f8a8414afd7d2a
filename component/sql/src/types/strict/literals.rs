//! Quoted literals that cannot be read as the type that they meet.
//!
//! The engine reads many forms, some by its settings. Only what none of them allows is refused.

use super::{Definition, Strict, is_untyped};
use crate::dialect::listed;
use crate::excerpt;
use crate::types::{Checked, Operand, Refusal};
use ivd_catalog::names::Likeness;
use ivd_catalog::types::{DataType, ENUM};

const MAX_LISTED_LABELS: usize = 20;

const MOMENTS: &str = "now today tomorrow yesterday epoch infinity allballs";

const UNITS: &str = "ago infinity cent century centuries dec decs decade decades mil mils millennia \
    yr yrs year years mon mons month months week weeks day days hr hrs hour hours min mins \
    minute minutes sec secs second seconds ms msec msecs msecond mseconds us usec usecs usecond useconds";

impl Strict<'_> {
    pub(super) fn check_literal(&self, value: Operand<'_>, target: &Definition) -> Checked<()> {
        let Some(text) = value.text.filter(|_| value.definition().is_some_and(|it| is_untyped(it)))
        else {
            return Ok(());
        };
        let target = self.base(target);
        if target.kind == ENUM {
            return check_label(text, &target);
        }
        let trimmed = text.trim();
        let fits = |bits: u32| {
            integer(trimmed).is_some_and(|it| (-1 << (bits - 1)..1 << (bits - 1)).contains(&it))
        };
        let (is_valid, example) = match target.name.as_str() {
            "smallint" => (fits(16), "a whole number up to 32767"),
            "integer" => (fits(32), "a whole number up to 2147483647"),
            "bigint" => (fits(64), "a whole number"),
            "numeric" | "real" | "double precision" => {
                (is_number(trimmed), "a number, such as 1.5")
            }
            "boolean" => (is_boolean(trimmed), "TRUE or FALSE"),
            "uuid" => (is_uuid(trimmed), "32 hexadecimal digits"),
            "date" | "timestamp without time zone" | "timestamp with time zone" => {
                (may_be_date(trimmed), "a whole date, such as '2024-01-31'")
            }
            "time without time zone" | "time with time zone" => {
                (has_digit_or_moment(trimmed), "a time, such as '14:30'")
            }
            "interval" => (may_be_interval(trimmed), "a number and a unit, such as '3 months'"),
            "json" | "jsonb" => (
                serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
                "JSON, with double quotes around a text",
            ),
            name if name.ends_with("[]") => (trimmed.starts_with(['{', '[']), "ARRAY[…] or '{…}'"),
            _ => return Ok(()),
        };
        match is_valid {
            true => Ok(()),
            false => {
                Err(format!("'{}' is no value of {}. Write {example}.", excerpt(text), target.name)
                    .into())
            }
        }
    }
}

fn check_label(text: &str, target: &DataType) -> Checked<()> {
    let labels = &target.labels;
    if labels.iter().any(|label| label == text) {
        return Ok(());
    }
    let quote = |label: &String| format!("'{}'", label.replace('\'', "''"));
    let mut shown: Vec<_> = labels.iter().take(MAX_LISTED_LABELS).map(quote).collect();
    shown.extend((labels.len() > MAX_LISTED_LABELS).then(|| "…".to_owned()));
    let message = format!(
        "'{}' is no value of {}, which has {}.",
        excerpt(text),
        target.name,
        shown.join(", ")
    );
    let nearest = Likeness::to(text).nearest(labels.iter().map(String::as_str), 1);
    Err(Refusal {
        offers: nearest.into_iter().map(|at| quote(&labels[at])).collect(),
        ..message.into()
    })
}

/// A whole number, also with `_` between its digits, or with `0x`, `0o` or `0b` before them.
pub fn integer(text: &str) -> Option<i128> {
    let digits =
        text.strip_prefix(['+', '-']).unwrap_or(text).replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    let size = i128::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') { size.checked_neg() } else { Some(size) }
}

fn is_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']).to_ascii_lowercase();
    text.replace('_', "").parse::<f64>().is_ok()
        || ["0x", "0o", "0b"].iter().any(|it| unsigned.starts_with(it))
}

fn is_boolean(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    !text.is_empty()
        && ["true", "false", "yes", "no", "on", "off", "1", "0"]
            .iter()
            .any(|it| it.starts_with(&text))
}

fn is_uuid(text: &str) -> bool {
    let digits = text.replace(['{', '}', '-'], "");
    digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty())
}

fn has_digit_or_moment(text: &str) -> bool {
    text.contains(|it: char| it.is_ascii_digit()) || words(text).any(|word| listed(MOMENTS, word))
}

fn may_be_date(text: &str) -> bool {
    let numbers: Vec<_> =
        text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let has_words = words(text).next().is_some();
    let [year, month, day] = match numbers[..] {
        // The last four digits are the month and the day, whatever the length of the year.
        [only] if !has_words && only.len() >= 6 => {
            let (year, rest) = only.split_at(only.len() - 4);
            [year, &rest[..2], &rest[2..]]
        }
        [_] if !has_words => return false,
        // Three digits are a day of the year.
        [year, month] if !has_words && year.len() <= 4 => return month.len() > 2,
        [year, month, day, ..]
            if year.len() == 4
                && month.len() <= 2
                && text.starts_with(&format!("{year}-{month}-{day}")) =>
        {
            [year, month, day]
        }
        _ => return has_digit_or_moment(text),
    };
    let is_short = year.len() == 2;
    let [year, month, day] = [year, month, day].map(|it| it.parse::<u32>().unwrap_or(0));
    // A year before Christ has other leap years.
    let is_leap = has_words || year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (year > 0 || is_short) && (1..=12).contains(&month) && (1..=days).contains(&day)
}

fn may_be_interval(text: &str) -> bool {
    let is_unit = |word: &str| {
        let lower = word.to_ascii_lowercase();
        word.len() == 1
            || listed(UNITS, word)
            || ["microsecon", "millennium", "millisecon"].iter().any(|it| lower.starts_with(it))
    };
    // The first form is that of ISO 8601.
    text.starts_with('P') || has_digit_or_moment(text) && words(text).all(is_unit)
}
