//! Tags in comments: `@ns.ref_table CUSTOMERS`, `@caption.tr Müşteri`, `@ui.hidden 1 @when KIND = 2`.

use super::annotation::{Annotation, Fact, Reading, Source};
use ivd_catalog::Catalog;

const WHEN: &str = "when";

/// Each comment that has tags: those, and the comment without them.
pub fn read(catalog: &Catalog) -> Vec<Source> {
    let mut sources = Vec::new();
    for table in &catalog.tables {
        let columns = table.columns.iter().map(|column| (Some(&column.name), &column.description));
        for (column, comment) in [(None, &table.description)].into_iter().chain(columns) {
            let Some(comment) = comment.as_ref().filter(|text| text.contains('@')) else {
                continue;
            };
            let annotation = |fact| Annotation {
                line: 0,
                table: table.name.clone(),
                column: column.cloned(),
                fact,
            };
            let annotations = facts(comment).into_iter().map(annotation).collect();
            let place = column.map(|column| format!(".{column}")).unwrap_or_default();
            sources.push(Source {
                origin: format!("the comment of {}{place}", table.name),
                reading: Reading { annotations, ..Reading::default() },
                reports_misses: true,
            });
        }
    }
    sources
}

fn facts(comment: &str) -> Vec<Fact> {
    let (mut facts, mut prose) = (Vec::new(), Vec::new());
    for line in comment.lines() {
        let (text, tags) = split(line);
        if tags.is_empty() || !text.trim().is_empty() {
            prose.push(text.trim_end());
        }
        let mut tags = tags.into_iter().peekable();
        while let Some((name, value)) = tags.next() {
            let condition = tags.next_if(|(name, _)| *name == WHEN).map(|(_, condition)| condition);
            facts.push(match name.strip_prefix("caption.") {
                Some(language) => {
                    Fact::Caption { language: Some(language.into()), text: value.into() }
                }
                None => Fact::attribute(name, value, condition),
            });
        }
    }
    if !facts.is_empty() {
        facts.push(Fact::Description(prose.join("\n").trim().to_owned()));
    }
    facts
}

/// A line's text, and then each tag's name and value. A tag starts a word, has a dot in its name
/// and a value after it, so that an e-mail address or a `@mention` stays prose.
fn split(line: &str) -> (&str, Vec<(&str, &str)>) {
    let mut found: Vec<(usize, &str)> = Vec::new();
    let starts_word = |at: usize| !line[..at].ends_with(|it: char| !it.is_whitespace());
    for (at, _) in line.match_indices('@').filter(|(at, _)| starts_word(*at)) {
        let Some((name, _)) = line[at + 1..].split_once(char::is_whitespace) else { break };
        let is_part = |part: &str| {
            !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
        };
        let is_name = name.contains('.') && name.split('.').all(is_part);
        let is_condition = name == WHEN && found.last().is_some_and(|(_, last)| *last != WHEN);
        if is_name || is_condition {
            found.push((at, name));
        }
    }
    let start = |number: usize| found.get(number).map_or(line.len(), |(at, _)| *at);
    let tag = |(number, (at, name)): (usize, &(usize, &str))| {
        let (name, value) = line[at + 1..start(number + 1)].split_at(name.len());
        (name, value.trim())
    };
    (&line[..start(0)], found.iter().enumerate().map(tag).collect())
}
