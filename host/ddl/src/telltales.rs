//! Tells a script of another dialect by what only that engine's tools write.

use crate::dialect::{DIALECTS, Dialect};
use crate::tokens::{Cursor, Kind};

/// A table's storage clauses come late, and are found in a narrow table too.
const MAX_TOKENS: usize = 200;
/// By then the script has shown what it is.
const MAX_STATEMENTS: usize = 500;

/// How many statements bore the signs of each of [`DIALECTS`].
#[derive(Default)]
pub struct Telltales {
    counts: [usize; DIALECTS.len()],
    statements: usize,
}

impl Telltales {
    pub fn note(&mut self, statement: Cursor<'_>) {
        self.statements += 1;
        if self.statements > MAX_STATEMENTS {
            return;
        }
        let mut shape = String::from(" ");
        for token in statement.tokens.iter().take(MAX_TOKENS) {
            let written = statement.with(std::slice::from_ref(token)).text();
            let is_quoted = matches!(token.kind, Kind::QuotedName | Kind::Literal);
            shape.extend(written.chars().take(if is_quoted { 1 } else { 32 }));
            shape.push(' ');
        }
        shape.make_ascii_uppercase();
        for (count, dialect) in self.counts.iter_mut().zip(&DIALECTS) {
            let mut signs = dialect.telltales.split('|');
            *count += usize::from(signs.any(|sign| shape.contains(&format!(" {sign} "))));
        }
    }

    /// The dialect with more signs than the one that was given.
    pub fn other_than(&self, given: &Dialect) -> Option<&'static Dialect> {
        let counted = || DIALECTS.iter().zip(self.counts);
        let (likeliest, most) = counted().max_by_key(|(_, count)| *count)?;
        counted().any(|(it, count)| it.name == given.name && count < most).then_some(likeliest)
    }
}
