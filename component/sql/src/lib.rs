//! Checks SQL against a catalog, by the rules of one engine, and runs nothing.
//!
//! `syntax` makes statements of the text, and `resolve` follows their names through a [`Schema`].
//! All that differs between engines is in a [`Dialect`]. Only what the engine is sure to refuse is
//! an error, and what cannot be judged is unchecked. The crate knows neither MCP nor WIT.

pub mod dialect;
mod problems;
mod resolve;
pub mod schema;
mod snapshot;
mod syntax;
#[cfg(test)]
mod tests;

pub use dialect::{Dialect, Server, Spelling};
pub use problems::{Problem, Problems, Severity, excerpt};
pub use schema::Schema;
pub use snapshot::SnapshotSchema;

/// Finds the problems of one or more statements. With no dialect, all is unchecked.
pub fn check(sql: &str, dialect: Option<&Dialect>, schema: &dyn Schema) -> Problems {
    let mut problems = Problems::default();
    let Some(dialect) = dialect else {
        problems.close("This component does not know the database's SQL dialect.");
        return problems;
    };
    let statements = syntax::parse(sql, dialect, &mut problems);
    resolve::check(&statements, dialect, schema, problems)
}
