//! Procedures and functions that stand in FROM.

use super::scope::{Shape, Source};
use super::tables::Wanted;
use super::{Checker, STEPS_TO_COPY_A_COLUMN, start, typed};
use crate::dialect::Routines;
use crate::schema::Routine;
use sqlparser::ast::FunctionArg;

impl Checker<'_> {
    /// Nothing where the name can be no routine's.
    pub(super) fn routine(
        &mut self,
        wanted: &Wanted<'_>,
        arguments: Option<&[FunctionArg]>,
    ) -> Option<Source> {
        let calls_procedures = self.dialect.from.routines == Routines::Procedures;
        if arguments.is_none() && !calls_procedures && !self.schema.lists_procedure(&wanted.name) {
            return None;
        }
        let mut routines = self.schema.routines(&wanted.full_name());
        if calls_procedures {
            routines.retain(|it| it.name == wanted.full_name() && it.kind != "FUNCTION");
        }
        Some(match routines.as_slice() {
            [routine] if calls_procedures => {
                self.procedure(routine, wanted, arguments.map_or(0, <[_]>::len))
            }
            [routine] => wanted.source(self.result_of(routine)),
            [] if self.schema.lists_procedure(&wanted.name) => {
                self.beyond_catalog(wanted, "is a procedure whose parameters the catalog lacks")
            }
            [] if calls_procedures && arguments.is_none() => return None,
            [] if calls_procedures => {
                let message = format!(
                    "There is no procedure {}. ivd__search_objects finds one by a part of its name.",
                    typed(wanted.parts)
                );
                self.problems.error(start(wanted.parts), message);
                wanted.missing()
            }
            [] if self.dialect.from.routines == Routines::VirtualTables
                && !self.dialect.system.has_table(None, &wanted.name) =>
            {
                self.beyond_catalog(wanted, "is no table or function that the catalog knows")
            }
            // One of the engine's own, or one with overloads.
            _ => wanted.source(Shape::open()),
        })
    }

    fn procedure(&mut self, routine: &Routine, wanted: &Wanted<'_>, given: usize) -> Source {
        let (name, at) = (&routine.name, start(wanted.parts));
        if !routine.selectable {
            let message = format!("The procedure {name} is not selectable. Use EXECUTE PROCEDURE.");
            self.problems.error(at, message);
            return wanted.missing();
        }
        let inputs = routine.parameters.iter().filter(|it| it.is_input);
        let needed = inputs.clone().filter(|input| !input.has_default).count();
        if !(needed..=inputs.clone().count()).contains(&given) {
            let names: Vec<_> = inputs.filter_map(|input| input.name.as_deref()).collect();
            let message = format!(
                "The procedure {name} takes ({}), of which it needs {needed}, and is given {given}.",
                names.join(", ")
            );
            self.problems.error(at, message);
        }
        wanted.source(self.result_of(routine))
    }

    fn result_of(&mut self, routine: &Routine) -> Shape {
        let outputs = routine.parameters.iter().filter(|it| it.is_output);
        let mut shape = Shape::of(outputs.map(|output| output.name.as_deref().unwrap_or_default()));
        let row_type = routine.returns.as_deref().map(|it| it.trim_start_matches("SETOF "));
        if shape.columns.is_empty()
            && let Some(name) = row_type.map(|name| name.replace('"', ""))
            && let [table] = self.schema.tables(&name).as_slice()
        {
            shape = Shape::of(self.schema.columns(table.id).iter().map(|it| it.name.as_str()));
        }
        self.afford(shape.columns.len() * STEPS_TO_COPY_A_COLUMN);
        // A single output of a composite type is spread into its fields.
        shape.is_open =
            self.dialect.from.routines == Routines::Functions && shape.columns.len() < 2;
        shape
    }
}
