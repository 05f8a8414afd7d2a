//! Checks SQL against a catalog, by the rules of one engine, and runs nothing.
//!
//! `syntax` makes statements of the text. `resolve` follows their names through a [`Schema`], asks
//! `types` for each expression's type, and gives a [`Plan`]. `checks` then reads that for what the
//! engine refuses, and `warnings` for what runs and is wrong.
//!
//! All that differs between engines is in a [`Dialect`]. Only what the engine is sure to refuse is
//! an error, and what cannot be judged is unchecked. The crate knows neither MCP nor WIT.

mod checks;
pub mod dialect;
pub mod plan;
mod problems;
mod resolve;
pub mod schema;
mod snapshot;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod warnings;

pub use dialect::{Dialect, Server, Spelling};
pub use plan::Plan;
pub use problems::{Problem, Problems, Severity, excerpt};
pub use schema::Schema;
pub use snapshot::SnapshotSchema;

/// What is known of some SQL.
pub struct Analysis {
    /// One for each statement that could be read, also where it has errors.
    pub plans: Vec<Plan>,
    /// Those of all the statements.
    pub problems: Problems,
}

/// Resolves one or more statements, and finds only the problems of their names and types.
pub fn analyze(sql: &str, dialect: &Dialect, schema: &dyn Schema) -> Analysis {
    let mut problems = Problems::default();
    let typer = types::Typer::new(dialect, schema);
    let statements = syntax::parse(sql, dialect, &mut problems).into_iter();
    let plans = statements.map(|it| resolve::resolve(&it, dialect, schema, &typer, &mut problems));
    Analysis { plans: plans.collect(), problems }
}

/// Resolves one or more statements, and finds all their problems. With no dialect, all is unchecked.
pub fn check(sql: &str, dialect: Option<&Dialect>, schema: &dyn Schema) -> Analysis {
    let Some(dialect) = dialect else {
        let mut problems = Problems::default();
        problems.close("This component does not know the database's SQL dialect.");
        return Analysis { plans: Vec::new(), problems };
    };
    let Analysis { plans, mut problems } = analyze(sql, dialect, schema);
    for plan in &plans {
        checks::check(plan, dialect, schema, &mut problems);
        warnings::check(plan, dialect, schema, &mut problems);
    }
    Analysis { plans, problems }
}
