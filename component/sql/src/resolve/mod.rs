//! Follows each name in a statement to what it stands for, and gives each expression its type.
//!
//! A mistake is told once: what it leaves unknown becomes an open [`scope::Shape`], in which
//! every name passes, or a value with no type, which fits everywhere.

mod aggregates;
mod calls;
mod columns;
mod comparisons;
mod ctes;
mod expressions;
mod forms;
mod from;
mod inserts;
mod joins;
mod keys;
mod misses;
mod nodes;
mod output;
mod query;
mod routines;
mod scope;
mod sets;
mod tables;
mod tree;
mod writes;

use crate::plan::{Clause, Location, Plan, Query, QueryId};
use crate::schema::Schema;
use crate::types::{Checked, Typer};
use crate::{Dialect, Problems, Severity};
use scope::{Scope, Tables};
use sqlparser::ast::{self, Ident};
use tree::{parts, start, typed};

/// A few CTEs that each select `*, *` from the last would otherwise take all of the memory.
const STEPS_TO_COPY_A_COLUMN: usize = 500;

const MAX_SUGGESTIONS: usize = 3;

struct Resolver<'a> {
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    typer: &'a Typer<'a>,
    problems: &'a mut Problems,
    plan: Plan,
    /// The query that is being resolved, and the clause.
    current: QueryId,
    clause: Clause,
    /// The common table expressions in sight, innermost last.
    ctes: Vec<ctes::Cte>,
    /// The names that the WINDOW clauses in sight define.
    windows: Vec<String>,
    /// The next name is compared with a column, so a text is likely there.
    expects_text: bool,
}

pub fn resolve(
    statement: &ast::Query,
    dialect: &Dialect,
    schema: &dyn Schema,
    typer: &Typer<'_>,
    problems: &mut Problems,
) -> Plan {
    let (plan, current, ctes, windows, expects_text) = Default::default();
    let clause = Clause::Select;
    let mut resolver = Resolver {
        dialect,
        schema,
        typer,
        problems,
        plan,
        current,
        clause,
        ctes,
        windows,
        expects_text,
    };
    let root = resolver.query(statement, &Scope::empty(&Tables::default()));
    resolver.settle_outputs(root);
    aggregates::assign(&mut resolver.plan, dialect);
    resolver.plan
}

impl Resolver<'_> {
    fn afford(&mut self, steps: usize) -> bool {
        self.problems.afford(steps)
    }

    /// The query that is being resolved.
    fn own(&mut self) -> &mut Query {
        &mut self.plan[self.current]
    }

    /// Resolves a new query, which stands in the present clause.
    fn nested<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> (QueryId, T) {
        let (id, around) = (QueryId(self.plan.queries.len()), (self.current, self.clause));
        self.plan.queries.push(Query::new(Some(around).filter(|_| id.0 > 0)));
        self.current = id;
        let resolved = resolve(self);
        (self.current, self.clause) = around;
        (id, resolved)
    }

    /// Tells a refusal, and goes on with nothing known.
    fn accept<T: Default>(&mut self, at: Location, checked: Checked<T>) -> T {
        checked.unwrap_or_else(|refusal| {
            self.problems.add(refusal.severity, at, refusal.message, refusal.offers);
            T::default()
        })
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
