//! `help_index`, `help_get` and `help_search`: the guides.

use crate::guides::{Topic, shorten, topics};
use crate::{Arguments, Parameter, Tool, ToolError, to_json};
use ivd_catalog::names::{fold_accents, position};
use serde::Serialize;

/// Lists the topics.
pub const INDEX: Tool = Tool {
    name: "help_index",
    title: "List the guides",
    description: "Lists the guides to these tools and to this database's conventions.",
    parameters: &[],
    run: index,
};

/// Gives one topic.
pub const GET: Tool = Tool {
    name: "help_get",
    title: "Read a guide",
    description: "Returns one guide, as Markdown.",
    parameters: &[TOPIC],
    run: get,
};

/// Searches the topics.
pub const SEARCH: Tool = Tool {
    name: "help_search",
    title: "Search the guides",
    description: "Finds the guides that hold some words, with the lines that do.",
    parameters: &[TEXT],
    run: search,
};

const TOPIC: Parameter = Parameter::text("topic", "A topic from help_index.").required();
const TEXT: Parameter = Parameter::text("text", "The words to find.").required();

const LINES_PER_TOPIC: usize = 3;

/// Each costs a pass over every guide.
const MAX_WORDS: usize = 32;

#[derive(Serialize)]
struct Topics<'a> {
    topics: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    topic: &'a str,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn new(topic: &'a Topic) -> Self {
        Self { topic: &topic.name, title: topic.title(), summary: None, lines: Vec::new() }
    }
}

fn index(_: &Arguments<'_>) -> Result<String, ToolError> {
    let topics = topics();
    let entries = topics.iter().map(|it| Entry { summary: Some(it.summary()), ..Entry::new(it) });
    Ok(to_json(&Topics { topics: entries.collect() }))
}

fn get(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let typed = arguments.required_text(&TOPIC)?;
    let topics = topics();
    let names = topics.iter().map(|topic| &*topic.name);
    match position(names.clone(), typed.trim().trim_end_matches(".md")) {
        Some(at) => Ok(topics[at].markdown.to_string()),
        None => Err(ToolError::InvalidArgument(format!(
            "There is no topic {typed}. Give one of: {}.",
            names.collect::<Vec<_>>().join(", ")
        ))),
    }
}

fn search(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let text = fold_accents(&arguments.required_text(&TEXT)?);
    let words: Vec<&str> = text.split_whitespace().take(MAX_WORDS).collect();
    let score = |text: &str| {
        let folded = fold_accents(text);
        words.iter().filter(|word| folded.contains(**word)).count()
    };
    let topics = topics();
    let found = best(topics.iter(), |topic| score(&topic.markdown) + score(&topic.name));
    let entries = found.map(|topic| Entry {
        lines: best(topic.markdown.lines(), |line| score(line))
            .take(LINES_PER_TOPIC)
            .map(|line| shorten(line.trim()))
            .collect(),
        ..Entry::new(topic)
    });
    Ok(to_json(&Topics { topics: entries.collect() }))
}

/// The items that score at all, highest first.
fn best<T>(items: impl Iterator<Item = T>, score: impl Fn(&T) -> usize) -> std::vec::IntoIter<T> {
    let mut scored: Vec<_> = items.map(|it| (score(&it), it)).filter(|it| it.0 > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into_iter()
}
