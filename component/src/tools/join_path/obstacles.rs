//! Says why tables could not be joined, and what to try.

use crate::Database;
use ivd_discovery::joining::{Connection, MAX_JOINS, Obstacle};

/// Adds the names of the tables that are left out to `unreached`, and a note on each obstacle.
pub fn explain(
    database: &Database,
    first_named: u32,
    connection: &Connection,
    unreached: &mut Vec<String>,
    notes: &mut Vec<String>,
) {
    let name = |id: &u32| database.catalog.table(*id).map(|it| it.name).unwrap_or_default();
    let names = |ids: &[u32]| ids.iter().map(name).collect::<Vec<_>>().join(", ");
    let joined = connection.plans.first().and_then(|plan| plan.tables().next());
    let first = name(&joined.unwrap_or(first_named));
    for obstacle in &connection.obstacles {
        notes.push(match obstacle {
            Obstacle::Unreached { table, shared, between } => {
                let table = unreached.push_mut(name(table));
                let mut note = format!("No references lead from {first} to {table}.");
                if !between.is_empty() {
                    let between = names(between);
                    note += &format!(" They may connect through one of {between}: name it too.");
                }
                if !shared.is_empty() {
                    note += &format!(
                        " They only share {}, which pairs unrelated rows. Name such a table too if \
                         you mean to join through it.",
                        names(shared)
                    );
                }
                note
            }
            Obstacle::OtherVariant { table, earlier, copy } => {
                let remedy = match copy {
                    Some(copy) => format!("Name {} instead.", name(copy)),
                    None => "Query each apart, and combine them with UNION ALL.".to_owned(),
                };
                format!(
                    "{} and {} belong to different variants, such as firms or periods, so their \
                     rows do not join. {remedy}",
                    name(earlier),
                    unreached.push_mut(name(table))
                )
            }
            Obstacle::NoSecondRole(table) => {
                format!("No reference joins {} a second time. Name it once.", name(table))
            }
            Obstacle::TooFar => {
                format!("These tables are over {MAX_JOINS} joins apart. Name nearer ones.")
            }
        });
    }
    if !connection.arbitrary_copies.is_empty() {
        notes.push(format!(
            "{} could be of another variant, such as a firm or a period. Give `variant` to choose.",
            names(&connection.arbitrary_copies)
        ));
    }
    if connection.obstacles.iter().any(|it| matches!(it, Obstacle::Unreached { .. })) {
        notes.push(String::from(match connection.candidates.is_empty() {
            true => "No names suggest a join. Compare their columns with ivd__describe_table.",
            false => {
                "candidates has the likeliest column pairs. They are weak guesses: check them \
                 with ivd__describe_table, or ask the user."
            }
        }));
    }
}
