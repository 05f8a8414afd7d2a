//! Types as PostgreSQL resolves them: see "Type Conversion" in its manual.

mod coercion;
mod functions;
mod literals;
mod names;
mod operators;
mod overloads;
mod polymorphism;

use super::{CallSite, Callee, Checked, Memo, Operand, TypeRules};
use crate::plan::{Literal, Type};
use crate::{Dialect, Schema, excerpt};
use coercion::Context;
use ivd_catalog::types::{COMPOSITE, DOMAIN, DataType, Signature};
use sqlparser::ast;
use std::rc::Rc;

/// The categories that the rules name.
const ARRAY: char = 'A';
const ROW: char = 'C';
const STRING: char = 'S';

/// A type of the catalog, or an array of one.
type Definition = Rc<DataType>;

pub struct Strict<'a> {
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    definitions: Memo<Option<Definition>>,
    spellings: Memo<Type>,
    operators: Memo<Rc<[Signature]>>,
}

/// Whether it is the type of a quoted literal or a NULL, which takes that of what it meets.
pub fn is_untyped(definition: &DataType) -> bool {
    definition.name == "unknown"
}

fn typed(definition: Definition) -> Type {
    Type { spelled: Some(definition.name.as_str().into()), definition: Some(definition) }
}

impl<'a> Strict<'a> {
    pub fn new(dialect: &'a Dialect, schema: &'a dyn Schema) -> Self {
        let (definitions, spellings, operators) = (Memo::new(), Memo::new(), Memo::new());
        Self { dialect, schema, definitions, spellings, operators }
    }

    /// A catalog that was made by hand may have no types.
    fn has_types(&self) -> bool {
        self.definition("unknown").is_some()
    }

    /// The type beneath any domains.
    fn base(&self, definition: &Definition) -> Definition {
        let beneath =
            |it: &Definition| self.definition(it.base.as_ref().filter(|_| it.kind == DOMAIN)?);
        // PostgreSQL has no cycle of domains, and this bounds one all the same.
        let layers = std::iter::successors(Some(definition.clone()), beneath).take(100);
        layers.last().unwrap_or_else(|| definition.clone())
    }

    /// What an array or a range holds.
    fn inner(&self, definition: &Definition) -> Option<Definition> {
        self.definition(self.base(definition).base.as_ref()?)
    }

    /// Whether a value may become one of a type. A literal must also read as one.
    fn convert(&self, value: Operand<'_>, target: &Type, context: Context) -> Checked<bool> {
        let (Some(from), Some(to)) = (value.definition(), &target.definition) else {
            return Ok(true);
        };
        self.check_literal(value, to)?;
        Ok(self.coerces(from, to, context))
    }
}

impl TypeRules for Strict<'_> {
    fn named(&self, spelled: &str) -> Type {
        self.spellings.get(spelled, || self.read_type(spelled))
    }

    fn written(&self, name: &ast::DataType) -> Checked {
        self.find_type(name)
    }

    fn literal(&self, literal: &Literal) -> Type {
        self.named(match literal {
            Literal::Null | Literal::Text(_) => "unknown",
            Literal::Boolean(_) => "boolean",
            Literal::Number(digits) => match literals::integer(digits) {
                Some(value) if i32::try_from(value).is_ok() => "integer",
                Some(value) if i64::try_from(value).is_ok() => "bigint",
                _ => "numeric",
            },
        })
    }

    fn boolean(&self) -> Type {
        self.named("boolean")
    }

    fn condition(&self, value: Operand<'_>, place: &str) -> Checked<()> {
        if self.convert(value, &self.boolean(), Context::Assignment)? {
            return Ok(());
        }
        let found = value.type_name();
        Err(format!("{place} needs a boolean, and is given {found}. Compare it with something.")
            .into())
    }

    fn cast(&self, value: Operand<'_>, target: &Type) -> Checked<()> {
        if self.convert(value, target, Context::Explicit)? {
            return Ok(());
        }
        let (from, to) = (value.type_name(), Operand::from(target).type_name());
        Err(format!("There is no cast from {from} to {to}. Go through text, or use a function.")
            .into())
    }

    fn is_implicit(&self, from: &Type, to: &Type) -> bool {
        let known = from.definition.as_ref().zip(to.definition.as_ref());
        known.is_none_or(|(from, to)| self.coerces(from, to, Context::Implicit))
    }

    fn recursion(&self, first: &Type, last: &Type, all: &Type) -> Checked<()> {
        let [Some(own), Some(_), Some(common)] =
            [first, last, all].map(|it| it.definition.as_ref())
        else {
            return Ok(());
        };
        let has_length = |it: &Type| it.spelled.as_ref().is_some_and(|it| it.contains('('));
        if own.name == common.name && (!has_length(first) || has_length(last)) {
            return Ok(());
        }
        let (from, to) = (first.spelled.as_deref().unwrap_or_default(), &common.name);
        Err(format!("A column of the recursive query starts as {from}, and becomes {to}. Cast it to {to} in the first query.").into())
    }

    fn compare_column(&self, _: &Type, _: &str) -> Checked<()> {
        Ok(())
    }

    fn assign(&self, value: Operand<'_>, column: &str, target: &Type) -> Checked<()> {
        if self.convert(value, target, Context::Assignment)? {
            return Ok(());
        }
        let (from, to) = (value.type_name(), Operand::from(target).type_name());
        Err(format!("{} is of type {to}, and is given {from}. Cast the value.", excerpt(column))
            .into())
    }

    fn operator(&self, symbol: &str, operands: &[Operand<'_>]) -> Checked {
        self.find_operator(symbol, operands)
    }

    fn common(&self, values: &[Operand<'_>], place: &str) -> Checked {
        let types: Option<Vec<_>> = values.iter().map(|it| it.definition().cloned()).collect();
        let Some(types) = types.filter(|types| !types.is_empty()) else {
            return Ok(Type::default());
        };
        let common = self.common_type(&types).map_err(|[a, b]| {
            format!("{place} cannot mix {} and {}. Cast one to the other's type.", a.name, b.name)
        })?;
        values.iter().try_for_each(|value| self.check_literal(*value, &common))?;
        let first = values[0].data_type;
        let is_alike = values.iter().all(|it| it.data_type.spelled == first.spelled);
        Ok(if is_alike && !is_untyped(&types[0]) { first.clone() } else { typed(common) })
    }

    fn overload(&self, site: &CallSite<'_>, overloads: &[Signature]) -> Checked<Callee> {
        self.find_function(site, overloads)
    }

    fn element(&self, array: &Type) -> Checked {
        let Some(array) = array.definition.as_ref().filter(|it| !is_untyped(it)) else {
            return Ok(Type::default());
        };
        match self.inner(array) {
            Some(element) => Ok(typed(element)),
            // These have subscripts of their own.
            None if self.base(array).category == 'U' => Ok(Type::default()),
            None if self.base(array).category == ARRAY => Ok(Type::default()),
            None => Err(format!("An array is needed here, and this is {}.", array.name).into()),
        }
    }

    fn array_of(&self, element: &Type) -> Type {
        match &element.definition {
            Some(it) if it.name.ends_with("[]") => element.clone(),
            Some(it) if it.category != ARRAY => self.named(&format!("{}[]", it.name)),
            _ => Type::default(),
        }
    }

    fn fields(&self, row: &Type) -> Option<Vec<(String, Type)>> {
        if let Some(definition) = &row.definition {
            let row = Some(self.base(definition)).filter(|it| it.category == ROW)?;
            return Some(
                row.members.iter().map(|it| (it.name.clone(), self.named(&it.data_type))).collect(),
            );
        }
        let name = row.spelled.as_ref()?.replace('"', "");
        let table = self.schema.tables(&name).into_iter().find(|it| it.name == name)?;
        let columns = self.schema.columns(table.id).into_iter();
        Some(columns.map(|it| (it.name, self.named(&it.data_type.unwrap_or_default()))).collect())
    }

    fn comparable(&self, value: &Type) -> Checked<()> {
        let is_doubtful = |it: &&Definition| {
            !it.user_defined && it.kind != COMPOSITE && matches!(it.category, 'U' | 'G')
        };
        match value.definition.as_ref().filter(is_doubtful) {
            Some(it) if self.operator("=", &[value.into(); 2]).is_err() => {
                let other = if it.name == "json" { "jsonb" } else { "text" };
                Err(format!(
                    "Values of {} cannot be grouped, sorted or told apart. Cast them to {other}.",
                    it.name
                )
                .into())
            }
            _ => Ok(()),
        }
    }
}
