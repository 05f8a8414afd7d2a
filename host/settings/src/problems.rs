//! What is wrong with a file that people edit.

use std::fmt;

/// Every problem of one file, each with its line. It never quotes a line, which may hold a secret.
#[derive(Debug)]
pub struct ConfigError {
    file: String,
    /// Sorted by line.
    problems: Vec<(usize, String)>,
}

impl ConfigError {
    #[doc(hidden)]
    pub fn new(file: &str, mut problems: Vec<(usize, String)>) -> Self {
        problems.sort_by_key(|(line, _)| *line);
        Self { file: file.to_owned(), problems }
    }

    /// Each problem's line, counted from 1, and its message.
    pub fn problems(&self) -> impl Iterator<Item = (usize, &str)> {
        self.problems.iter().map(|(line, message)| (*line, message.as_str()))
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.problems.len() {
            1 => write!(out, "{} has a problem:", self.file)?,
            count => write!(out, "{} has {count} problems:", self.file)?,
        }
        self.problems().try_for_each(|(line, message)| write!(out, "\n  line {line}: {message}"))
    }
}

impl std::error::Error for ConfigError {}

/// `; did you mean X?`, or else the whole choice.
pub fn suggest<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), &name.to_lowercase());
    let nearest = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(name) if likeness(name) > 0.8 => format!("; did you mean `{name}`?"),
        Some(_) => format!("; use one of {}", known.collect::<Vec<_>>().join(", ")),
        None => String::new(),
    }
}
