//! The types of expressions, and what an engine refuses because of them.
//!
//! `strict` has the rules of an engine that takes types and overloads from its own catalog, and
//! `converting` those of engines that convert nearly any value to any other. Where an operand's
//! type is not known, nothing is refused because of it.

mod calls;
mod converting;
mod listed;
mod strict;

pub use calls::{CallSite, Callee};

use crate::dialect::Typing;
use crate::plan::{Expr, ExprKind, Literal, Type};
use crate::{Dialect, Schema, Severity};
use converting::Converting;
use ivd_catalog::types::{DataType, Signature};
use sqlparser::ast;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use strict::Strict;

/// What the rules need to know of a value.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub data_type: &'a Type,
    /// Where it is a quoted literal, which may take the type that it meets.
    pub text: Option<&'a str>,
}

impl<'a> From<&'a Expr> for Operand<'a> {
    fn from(expr: &'a Expr) -> Self {
        let text = match &expr.kind {
            ExprKind::Literal(Literal::Text(text)) => Some(text.as_str()),
            _ => None,
        };
        Self { data_type: &expr.data_type, text }
    }
}

impl<'a> From<&'a Type> for Operand<'a> {
    fn from(data_type: &'a Type) -> Self {
        Self { data_type, text: None }
    }
}

impl<'a> Operand<'a> {
    fn definition(self) -> Option<&'a Rc<DataType>> {
        self.data_type.definition.as_ref()
    }

    /// What messages call its type.
    fn type_name(self) -> &'a str {
        self.definition().map_or("unknown", |it| &it.name)
    }
}

/// Why an expression has no type.
pub struct Refusal {
    pub severity: Severity,
    pub message: String,
    pub offers: Vec<String>,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { severity: Severity::Error, message, offers: Vec::new() }
    }
}

pub type Checked<T = Type> = Result<T, Refusal>;

/// The rules that differ between the two sorts of engine.
pub trait TypeRules {
    /// A type as the catalog spells it.
    fn named(&self, spelled: &str) -> Type;

    /// A type as SQL names it.
    fn written(&self, name: &ast::DataType) -> Checked;

    fn literal(&self, literal: &Literal) -> Type;

    /// The type of a condition.
    fn boolean(&self) -> Type;

    /// `place` is the word before it, such as WHERE.
    fn condition(&self, value: Operand<'_>, place: &str) -> Checked<()>;

    fn cast(&self, value: Operand<'_>, target: &Type) -> Checked<()>;

    /// What only a plain comparison of a column with a quoted literal is refused for.
    fn compare_column(&self, column: &Type, text: &str) -> Checked<()>;

    /// Whether the engine makes such a cast by itself where it needs one.
    fn is_implicit(&self, from: &Type, to: &Type) -> bool;

    /// A column of a recursive CTE, by the types that its first query, its last and all of them give.
    fn recursion(&self, first: &Type, last: &Type, all: &Type) -> Checked<()>;

    /// Storing a value in a column.
    fn assign(&self, value: Operand<'_>, column: &str, target: &Type) -> Checked<()>;

    /// With one operand or two.
    fn operator(&self, symbol: &str, operands: &[Operand<'_>]) -> Checked;

    /// The type that several values share, as the branches of a CASE do. `place` names that.
    fn common(&self, values: &[Operand<'_>], place: &str) -> Checked;

    /// Chooses among the overloads of a function, of which there is at least one.
    fn overload(&self, site: &CallSite<'_>, overloads: &[Signature]) -> Checked<Callee>;

    /// The type of an array's elements, or an error for what is no array.
    fn element(&self, array: &Type) -> Checked;

    fn array_of(&self, element: &Type) -> Type;

    /// The fields of a row, where they are known.
    fn fields(&self, row: &Type) -> Option<Vec<(String, Type)>>;

    /// Whether values can be told equal, as GROUP BY and DISTINCT need.
    fn comparable(&self, value: &Type) -> Checked<()>;
}

/// Answers each question once, since a statement asks the same few again and again.
struct Memo<T>(RefCell<BTreeMap<String, T>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: &str, answer: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let answer = answer();
        self.0.borrow_mut().insert(key.to_owned(), answer.clone());
        answer
    }
}

/// The types and functions of one database.
pub struct Typer<'a> {
    pub rules: Box<dyn TypeRules + 'a>,
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    functions: Memo<Rc<calls::Overloads>>,
}

impl<'a> Typer<'a> {
    pub fn new(dialect: &'a Dialect, schema: &'a dyn Schema) -> Self {
        let rules: Box<dyn TypeRules> = match &dialect.typing {
            Typing::Strict => Box::new(Strict::new(dialect, schema)),
            Typing::Converting(rules) => Box::new(Converting::new(rules)),
        };
        Self { rules, dialect, schema, functions: Memo::new() }
    }

    /// What a literal with no type of its own becomes where it meets no other.
    pub fn settled(&self, data_type: &Type) -> Type {
        match data_type.definition.as_ref().is_some_and(|it| strict::is_untyped(it)) {
            true => self.rules.named("text"),
            false => data_type.clone(),
        }
    }
}
