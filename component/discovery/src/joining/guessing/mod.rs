//! Guesses references from the schema's own habits, for the columns that declare none.
//!
//! A [`Schema`] has every name taken apart, and [`Habits`] are what those names and the stated
//! references teach. With both, each column gathers `evidence`: tables that it might mean, each
//! with a score. `choice` weighs them against each other, and marks a close or weak one as doubtful.

mod abbreviations;
mod captions;
mod choice;
mod column_name;
mod counterparts;
mod evidence;
mod habits;
mod key_names;
mod precedents;
mod schema;
mod table_names;

pub use choice::{Guess, guess_all};
pub use column_name::ColumnName;
pub use habits::Habits;
pub use precedents::Stated;
pub use schema::Schema;
