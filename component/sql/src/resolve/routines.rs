//! Procedures and functions that stand in FROM.

use super::calls::Clauses;
use super::scope::{Relation, Scope, Shape};
use super::tables::Wanted;
use super::{Resolver, STEPS_TO_COPY_A_COLUMN, start, typed};
use crate::dialect::Routines;
use crate::plan::{ExprId, Location, SourceKind};
use crate::schema::Routine;
use crate::types::Callee;
use sqlparser::ast::{Expr, FunctionArg, Ident};

impl Resolver<'_> {
    /// Nothing where the name can be no routine's.
    pub(super) fn routine(
        &mut self,
        wanted: &Wanted<'_>,
        arguments: Option<&[FunctionArg]>,
        scope: &Scope<'_>,
    ) -> Option<Relation> {
        let style = self.dialect.from.routines;
        let mut procedures = match style {
            Routines::Procedures => self.schema.routines(&wanted.full_name()),
            _ => Vec::new(),
        };
        procedures.retain(|it| it.name == wanted.full_name() && it.kind != "FUNCTION");
        let is_listed = procedures.is_empty() && self.schema.lists_procedure(&wanted.name);
        if arguments.is_none() && procedures.is_empty() && !is_listed {
            return None;
        }
        let arguments = self.arguments(wanted.parts, arguments.unwrap_or_default(), scope);
        let kind = SourceKind::Function(arguments.values.clone());
        let relation = match (style, procedures.first()) {
            (_, Some(procedure)) => self.procedure(procedure, wanted, arguments.values.len()),
            _ if is_listed => {
                self.beyond_catalog(wanted, "is a procedure whose parameters the catalog lacks")
            }
            _ if wanted.name == crate::syntax::UNKNOWN => {
                Relation::new(&wanted.name, "a table function", start(wanted.parts), Shape::open())
            }
            (Routines::Functions, _) => {
                let (_, callee) = self.invoke(wanted.parts, arguments, Clauses::default());
                self.function_result(wanted.relation(Shape::open()), callee)
            }
            (Routines::VirtualTables, _) if self.dialect.system.has_table(None, &wanted.name) => {
                self.system_table(wanted)
            }
            (Routines::VirtualTables, _) => {
                self.beyond_catalog(wanted, "is no table or function that the catalog knows")
            }
            (Routines::Procedures, _)
                if self.dialect.system.has_table(None, &wanted.full_name()) =>
            {
                self.system_table(wanted)
            }
            (Routines::Procedures, _) => {
                let message = format!(
                    "There is no procedure {}. ivd__search_objects finds one by a part of its name.",
                    typed(wanted.parts)
                );
                self.problems.error(start(wanted.parts), message);
                wanted.missing()
            }
        };
        Some(Relation { kind, ..relation })
    }

    fn procedure(&mut self, routine: &Routine, wanted: &Wanted<'_>, given: usize) -> Relation {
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
        self.afford(routine.parameters.len() * STEPS_TO_COPY_A_COLUMN);
        let outputs = routine.parameters.iter().filter(|it| it.is_output);
        let columns = outputs.map(|it| {
            (it.name.as_deref().unwrap_or_default(), self.typer.rules.named(&it.data_type))
        });
        wanted.relation(Shape::of(columns))
    }

    /// A row is spread into its fields, and a single value is named after its function.
    fn function_result(&mut self, mut relation: Relation, mut callee: Callee) -> Relation {
        if callee.outputs.len() > 1 {
            let name = |(place, (name, data_type)): (usize, (String, _))| {
                (if name.is_empty() { format!("column{}", place + 1) } else { name }, data_type)
            };
            relation.shape = Shape::of(callee.outputs.into_iter().enumerate().map(name));
        } else if callee.is_scalar {
            let own = callee.outputs.pop().map(|it| it.0).filter(|name| !name.is_empty());
            relation.shape =
                Shape::of([(own.unwrap_or(relation.item.name.clone()), callee.data_type)]);
            relation.item.is_scalar = true;
        } else if let Some(fields) = self.typer.rules.fields(&callee.data_type) {
            relation.shape = Shape::of(fields);
        }
        self.afford(relation.shape.fields.len() * STEPS_TO_COPY_A_COLUMN);
        relation
    }

    /// With several arrays, it has the columns of each side by side.
    pub(super) fn unnest(&mut self, arrays: &[Expr], scope: &Scope<'_>) -> Relation {
        let (mut all, mut values) =
            (Relation::new("unnest", "unnest", Location::empty(), Shape::default()), Vec::new());
        for array in arrays {
            let value: ExprId = self.expression(array, scope);
            let mut name = Ident::new("unnest");
            name.span.start = self.plan[value].at;
            let (_, callee) = self.invoke(&[&name], vec![value].into(), Clauses::default());
            let one =
                self.function_result(Relation::new("unnest", "", all.at, Shape::open()), callee);
            all.item.is_scalar = one.item.is_scalar && arrays.len() == 1;
            all.shape.fields.extend(one.shape.fields);
            all.shape.is_open |= one.shape.is_open;
            values.push(value);
        }
        Relation { kind: SourceKind::Function(values), ..all }
    }
}
