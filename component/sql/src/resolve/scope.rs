//! What names can stand for at one place in a statement.

use crate::dialect::Aliases;
use crate::plan::{ColumnRef, ExprId, ExprKind, Field, Location, SourceId, SourceKind, Type};
use std::rc::Rc;

/// A name for a value.
#[derive(Clone)]
pub struct Column {
    /// Folded. Empty for an expression whose name the engine makes up.
    pub name: Rc<str>,
    pub binding: Binding,
    /// Only a storage table has it, so it is never suggested.
    pub is_secret: bool,
    /// `*` leaves it out.
    pub is_invisible: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Column(ColumnRef),
    Alias(ExprId),
}

impl Column {
    pub fn new(name: Rc<str>, binding: Binding) -> Self {
        Self { name, binding, is_secret: false, is_invisible: false }
    }

    pub fn kind(&self) -> ExprKind {
        match self.binding {
            Binding::Column(column) => ExprKind::Column(column),
            Binding::Alias(value) => ExprKind::Alias(value),
        }
    }
}

/// The columns of a table or a result.
#[derive(Clone, Default)]
pub struct Shape {
    pub fields: Vec<Field>,
    /// It may have more columns than these.
    pub is_open: bool,
}

impl Shape {
    pub fn open() -> Self {
        Self { fields: Vec::new(), is_open: true }
    }

    pub fn of<Name: Into<Rc<str>>>(columns: impl IntoIterator<Item = (Name, Type)>) -> Self {
        let field = |(name, data_type): (Name, _)| Field {
            name: name.into(),
            data_type,
            ..Field::default()
        };
        Self { fields: columns.into_iter().map(field).collect(), is_open: false }
    }

    pub fn width(&self) -> Option<usize> {
        (!self.is_open).then_some(self.fields.len())
    }
}

/// What a name in FROM stands for, before it has its alias.
pub struct Relation {
    pub kind: SourceKind,
    pub at: Location,
    pub shape: Shape,
    pub item: Item,
}

impl Relation {
    /// One that is no table of the catalog.
    pub fn new(name: &str, label: &str, at: Location, shape: Shape) -> Self {
        let item = Item { name: name.to_owned(), label: label.to_owned(), ..Item::default() };
        Self { kind: SourceKind::Other, at, shape, item }
    }
}

/// One item of a FROM clause, as names see it.
#[derive(Clone, Default)]
pub struct Item {
    /// Absent for the alias of a join.
    pub source: Option<SourceId>,
    /// What qualifies its columns, folded: its alias, or else its own name.
    pub name: String,
    /// The table's own name, where it has an alias.
    pub hidden_name: Option<String>,
    /// What messages call it.
    pub label: String,
    pub columns: Vec<Column>,
    /// It may have more columns than those.
    pub is_open: bool,
    /// It has the engine's pseudo-columns.
    pub is_stored: bool,
    /// Its absence has been told, so nothing is said of its columns.
    pub is_missing: bool,
    /// Only a qualified name reaches it, as with `excluded` and `old`.
    pub needs_qualifier: bool,
    /// No column has a type, as in a full-text table, whose hidden columns no catalog lists.
    pub is_untyped: bool,
    /// It is a function that gives one value, which its name stands for.
    pub is_scalar: bool,
}

/// All that a FROM clause brings into sight.
#[derive(Clone, Default)]
pub struct Tables {
    pub items: Vec<Rc<Item>>,
    /// What they read, also where the alias of a join hides it.
    pub sources: Vec<SourceId>,
    /// What `*` gives and a bare name finds. A column of USING is here once.
    pub columns: Vec<Column>,
    /// The engine has rules of its own for choosing here, so no name is called ambiguous.
    pub is_lenient: bool,
}

impl Tables {
    pub fn of(item: Item) -> Self {
        let columns = if item.needs_qualifier { Vec::new() } else { item.columns.clone() };
        let sources = Vec::from_iter(item.source);
        Self { items: vec![Rc::new(item)], sources, columns, is_lenient: false }
    }

    pub fn append(&mut self, other: Self) {
        self.items.extend(other.items);
        self.sources.extend(other.sources);
        self.columns.extend(other.columns);
    }

    pub fn is_open(&self) -> bool {
        self.items.iter().any(|item| item.is_open)
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub tables: &'a Tables,
    /// The select list, as far as it is known.
    pub output: &'a [Column],
    pub aliases: Aliases,
    pub outer: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    pub fn empty(tables: &'a Tables) -> Self {
        Self { tables, output: &[], aliases: Aliases::Nowhere, outer: None }
    }

    /// A scope inside this one.
    pub fn with(&'a self, tables: &'a Tables) -> Self {
        Self { outer: Some(self), ..Self::empty(tables) }
    }

    pub fn seeing(self, output: &'a [Column], aliases: Aliases) -> Self {
        Self { output, aliases, ..self }
    }

    /// This scope, and then those around it.
    pub fn levels(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        self.levels().flat_map(|level| level.tables.items.iter().map(|item| &**item))
    }

    /// How many names a search may have to compare.
    pub fn size(&self) -> usize {
        let columns: usize = self.items().map(|item| 1 + item.columns.len()).sum();
        columns + self.levels().map(|level| level.output.len()).sum::<usize>()
    }
}
