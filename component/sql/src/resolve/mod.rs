//! Follows each name in a statement to what it stands for.
//!
//! A mistake is told once: what it leaves unknown becomes an open [`scope::Shape`], in which
//! every name passes.

mod columns;
mod expressions;
mod from;
mod joins;
mod keys;
mod output;
mod query;
mod routines;
mod scope;
mod tables;
mod writes;

use crate::schema::{Schema, Table};
use crate::{Dialect, Problems, Severity, excerpt};
use scope::{Origin, Scope, Shape, Tables};
use sqlparser::ast::{Ident, ObjectName, Query};
use sqlparser::tokenizer::Location;

/// The work that one call may take, in comparisons of two names. A few CTEs that each select
/// `*, *` from the last would otherwise take all of the guest's time and memory.
const MAX_STEPS: usize = 20_000_000;
const STEPS_TO_COPY_A_COLUMN: usize = 100;
const STEPS_TO_ASK_THE_CATALOG: usize = 10_000;

const MAX_SUGGESTIONS: usize = 3;

struct Checker<'a> {
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    problems: Problems,
    /// The common table expressions in sight, innermost last.
    ctes: Vec<(String, Shape)>,
    /// Of the statement so far.
    equalities: Vec<joins::Equality>,
    /// What the statement calls each mention of a table.
    qualifiers: Vec<(Origin, String)>,
    last_id: u32,
    steps: usize,
}

pub fn check(
    statements: &[Query],
    dialect: &Dialect,
    schema: &dyn Schema,
    problems: Problems,
) -> Problems {
    let (ctes, equalities, qualifiers, last_id, steps) = Default::default();
    let mut checker =
        Checker { dialect, schema, problems, ctes, equalities, qualifiers, last_id, steps };
    for statement in statements {
        checker.query(statement, &Scope::empty(&Tables::default()));
        checker.judge_joins();
    }
    checker.problems
}

impl Checker<'_> {
    /// Counts work that is about to be done, and says whether to do it.
    fn afford(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            let why =
                "The SQL has too many tables and columns to check them all. Check it in parts.";
            self.problems.close(why);
        }
        self.steps <= MAX_STEPS
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn spell_table(&self, table: &Table) -> String {
        let schema = table.schema.as_deref().filter(|_| table.name != table.bare_name);
        self.dialect.spelling.qualified(schema, &table.bare_name)
    }

    /// Warns of a name that was found, but that the engine reads as a keyword.
    fn mind_reserved(&mut self, name: &Ident) {
        if name.quote_style.is_none() && self.dialect.spelling.is_reserved(&name.value) {
            let text = format!("{} is a reserved word in some or all versions.", name.value);
            let quoted = self.dialect.spell(&self.dialect.fold(name));
            self.problems.add(Severity::Warning, name.span.start, text, vec![quoted]);
        }
    }
}

fn parts(name: &ObjectName) -> Vec<&Ident> {
    name.0.iter().filter_map(|part| part.as_ident()).collect()
}

fn start(name: &[&Ident]) -> Location {
    name.first().map_or(Location::empty(), |first| first.span.start)
}

/// A name as it was typed, for a message.
fn typed(name: &[&Ident]) -> String {
    let part = |part: &&Ident| match part.quote_style {
        Some('[') => format!("[{}]", part.value),
        Some(quote) => format!("{quote}{}{quote}", part.value),
        None => part.value.clone(),
    };
    excerpt(&name.iter().map(part).collect::<Vec<_>>().join("."))
}
