//! What a check finds.

use serde::Serialize;
use sqlparser::tokenizer::{Location, Span};

/// The work that one check may take, in comparisons of two names.
const MAX_STEPS: usize = 20_000_000;
pub(crate) const STEPS_TO_ASK_THE_CATALOG: usize = 10_000;

/// Whoever has more mends these first, and asks again.
const MAX_OF_A_SEVERITY: usize = 20;
const MAX_NOTES: usize = 20;

/// How sure a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The engine will refuse it.
    Error,
    /// It may run, but is likely not what was meant.
    Warning,
    /// The catalog or the parser cannot tell.
    Unchecked,
}

/// One finding, at its place in the text.
#[derive(Debug, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Problem {
    /// How sure it is.
    pub severity: Severity,
    /// Its cause and its remedy.
    pub message: String,
    /// From 1, or 0 where it is not known.
    #[serde(skip_serializing_if = "is_unknown")]
    pub line: u64,
    /// In characters of its line, from 1.
    #[serde(skip_serializing_if = "is_unknown")]
    pub position: u64,
    /// As SQL spells them, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<String>,
}

impl Problem {
    fn excuse(&mut self, span: Span) {
        let at = Location::new(self.line, self.position);
        if self.severity == Severity::Error && (span.start..span.end).contains(&at) {
            self.severity = Severity::Warning;
            self.message += " The engine lets it pass, since nothing reads this CTE.";
        }
    }
}

fn is_unknown(place: &u64) -> bool {
    *place == 0
}

/// All that one check has found.
#[derive(Default)]
pub struct Problems {
    found: Vec<Problem>,
    notes: Vec<String>,
    overflowed: bool,
    closed: bool,
    steps: usize,
    /// The parts of the text that the engine does not look at.
    unread: Vec<Span>,
}

impl Problems {
    pub(crate) fn error(&mut self, at: Location, message: String) {
        self.add(Severity::Error, at, message, Vec::new());
    }

    pub(crate) fn unchecked(&mut self, at: Location, message: String) {
        self.add(Severity::Unchecked, at, message, Vec::new());
    }

    /// A mistake that is made twice is told once.
    pub(crate) fn add(
        &mut self,
        severity: Severity,
        at: Location,
        text: String,
        offers: Vec<String>,
    ) {
        let message = match offers.as_slice() {
            [] => text,
            names => format!("{text} Did you mean {}?", names.join(" or ")),
        };
        if self.closed || self.found.iter().any(|known| known.message == message) {
            return;
        }
        if self.is_full(severity) {
            self.overflowed = true;
            return;
        }
        let (line, position) = (at.line, at.column);
        let mut problem = Problem { severity, message, line, position, suggestions: offers };
        self.unread.iter().for_each(|span| problem.excuse(*span));
        self.found.push(problem);
    }

    /// Makes warnings of the errors in a CTE that the engine skips, also of those yet to be found.
    pub(crate) fn excuse(&mut self, span: Span) {
        self.found.iter_mut().for_each(|problem| problem.excuse(span));
        self.unread.push(span);
    }

    /// Counts work that is about to be done, and says whether to do it.
    pub(crate) fn afford(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS && !self.closed {
            self.close(
                "The SQL has too many tables and columns to check them all. Check it in parts.",
            );
        }
        self.steps <= MAX_STEPS
    }

    /// Says why the check ends here, and takes nothing more.
    pub(crate) fn close(&mut self, why: &str) {
        self.unchecked(Location::empty(), why.to_owned());
        self.closed = true;
    }

    pub(crate) fn is_full(&self, severity: Severity) -> bool {
        self.found.iter().filter(|it| it.severity == severity).count() >= MAX_OF_A_SEVERITY
    }

    /// Whether the engine will refuse the SQL.
    pub fn has_error(&self) -> bool {
        self.found.iter().any(|problem| problem.severity == Severity::Error)
    }

    /// Says something that is no problem.
    pub(crate) fn note(&mut self, text: String) {
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    /// What else there is to say, as that some problems are left out.
    pub fn notes(&self) -> Vec<String> {
        let overflow = self.overflowed.then(|| {
            format!(
                "Only the first {MAX_OF_A_SEVERITY} problems of each severity are listed. Mend \
                 them, and check again."
            )
        });
        self.notes.iter().cloned().chain(overflow).collect()
    }

    /// Errors first, and then in the order of the text.
    pub fn sorted(self) -> Vec<Problem> {
        let key = |problem: &Problem| (problem.severity, problem.line, problem.position);
        let mut sorted: Vec<Problem> = Vec::new();
        for problem in self.found {
            sorted.insert(sorted.partition_point(|it| key(it) <= key(&problem)), problem);
        }
        sorted
    }
}

/// The start of a caller's text, for an error that repeats it.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
