//! The passes that find what an engine refuses in a statement as a whole.

mod dependence;
mod grouping;
mod ordering;
mod placement;
mod rows;

use crate::plan::{ColumnRef, Plan};
use crate::{Dialect, Problems, Schema, excerpt};

pub fn check(plan: &Plan, dialect: &Dialect, schema: &dyn Schema, problems: &mut Problems) {
    if !dialect.judges_structure {
        return;
    }
    rows::check(plan, dialect, problems);
    placement::check(plan, dialect, problems);
    grouping::check(plan, dialect, schema, problems);
    ordering::check(plan, dialect, problems);
}

/// A column as SQL spells it, for a message.
fn spell(plan: &Plan, dialect: &Dialect, column: ColumnRef) -> String {
    let (source, field) = (&plan[column.source], &plan[column]);
    if field.is_secret || field.name.is_empty() {
        return "A column of *".to_owned();
    }
    let qualifier = Some(source.name.as_str()).filter(|name| !name.is_empty());
    excerpt(&dialect.spelling.qualified(qualifier, &field.name))
}
