//! Mermaid's notation for entities and relationships. Whatever a name holds stays text in it.

use crate::guides::shorten;
use crate::model::Column;
use ivd_catalog::condition;
use ivd_discovery::joining::{Cardinality, Join};
use std::fmt::Write;

pub struct Diagram(pub String);

impl Diagram {
    pub fn new() -> Self {
        Self("erDiagram\n".to_owned())
    }

    /// Each column comes with the keys that it is in: `PK`, `FK`.
    pub fn entity(&mut self, name: &str, columns: &[(&Column, Vec<&str>)]) {
        let _ = writeln!(self.0, "  {} {{", quoted(name));
        for (column, keys) in columns {
            let data_type = column.data_type.as_deref().and_then(|it| it.split(['(', ' ']).next());
            let name = word(&column.name);
            let _ = write!(self.0, "    {} {name}", word(data_type.unwrap_or("any")));
            if !keys.is_empty() {
                let _ = write!(self.0, " {}", keys.join(", "));
            }
            if name != column.name {
                let _ = write!(self.0, " {}", quoted(&column.name));
            }
            self.0.push('\n');
        }
        self.0.push_str("  }\n");
    }

    pub fn relationship(&mut self, from: &str, to: &str, join: &Join) {
        let columns: Vec<&str> = join.columns.iter().map(|(own, _)| own.as_str()).collect();
        let (line, guess) = if join.is_guess() { ("..", " (guess)") } else { ("--", "") };
        let when = join.condition.as_ref().map(|sql| condition::spell(sql, str::to_owned));
        let when = when.map_or_else(String::new, |sql| format!(" when {}", shorten(&sql)));
        let _ = writeln!(
            self.0,
            "  {} {}{line}{} {} : {}",
            quoted(from),
            if join.cardinality == Cardinality::OneToOne { "|o" } else { "}o" },
            match join.cardinality {
                Cardinality::ManyToMany => "o{",
                _ if join.is_optional => "o|",
                _ => "||",
            },
            quoted(to),
            quoted(&format!("{}{when}{guess}", columns.join(", "))),
        );
    }
}

/// Any text in quotes, with what could be syntax, Markdown or HTML as Mermaid's entity codes.
fn quoted(text: &str) -> String {
    // Mermaid takes any line that has `direction TB` in it for that statement.
    let keeps_spaces = !text.to_ascii_lowercase().contains("direction");
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            ' ' if keeps_spaces => quoted.push(letter),
            '_' | '.' | ',' | '-' | '(' | ')' => quoted.push(letter),
            _ if letter.is_alphanumeric() => quoted.push(letter),
            _ => quoted += &format!("#{};", u32::from(letter)),
        }
    }
    quoted + if text.is_empty() { " \"" } else { "\"" }
}

/// A column's name or type, which cannot be quoted, as near as one word of Mermaid's gets to it.
fn word(text: &str) -> String {
    let is_letter = |letter: char| {
        letter.is_ascii_alphabetic()
            || (letter.is_alphabetic() && ('\u{c0}'..='\u{ffff}').contains(&letter))
    };
    let keep =
        |letter: char| if is_letter(letter) || letter.is_ascii_digit() { letter } else { '_' };
    let word: String = text.chars().map(keep).collect();
    let head = word.split(|letter: char| !letter.is_ascii()).next().unwrap_or_default();
    let is_key = ["PK", "FK", "UK"].iter().any(|key| key.eq_ignore_ascii_case(head));
    if is_key || !word.starts_with(|letter| is_letter(letter) || letter == '_') {
        format!("_{word}")
    } else {
        word
    }
}
