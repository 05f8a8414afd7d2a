//! What names can stand for at one place in a statement.

use crate::dialect::Aliases;
use std::rc::Rc;

#[derive(Clone)]
pub struct Column {
    /// Folded. Empty for an expression whose name the engine makes up.
    pub name: Rc<str>,
    /// The same for two columns only if they are one. 0 for an expression.
    pub id: u32,
    /// Where it is read straight from a table of the catalog.
    pub origin: Option<Origin>,
    /// Only a storage table has it, so it is never suggested.
    pub is_secret: bool,
    /// An INSERT gives it no value.
    pub is_generated: bool,
}

impl Column {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), id: 0, origin: None, is_secret: false, is_generated: false }
    }
}

/// One mention of a table. A self-join has two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub mention: u32,
    pub table: u32,
}

/// The columns of a table or a result.
#[derive(Clone, Default)]
pub struct Shape {
    pub columns: Vec<Column>,
    /// It may have more columns than these.
    pub is_open: bool,
}

impl Shape {
    pub fn open() -> Self {
        Self { columns: Vec::new(), is_open: true }
    }

    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self { columns: names.map(Column::named).collect(), is_open: false }
    }

    pub fn width(&self) -> Option<usize> {
        (!self.is_open).then_some(self.columns.len())
    }
}

/// One item of a FROM clause.
#[derive(Clone, Default)]
pub struct Source {
    /// What qualifies its columns, folded: its alias, or else its own name.
    pub name: String,
    /// The table's own name, where it has an alias.
    pub hidden_name: Option<String>,
    /// What messages call it.
    pub label: String,
    pub shape: Shape,
    /// It has the engine's pseudo-columns.
    pub is_stored: bool,
    /// Its absence has been told, so nothing is said of its columns.
    pub is_missing: bool,
    /// Only a qualified name reaches it, as with `excluded` and `old`.
    pub needs_qualifier: bool,
    /// No column has a type, as in a full-text table, whose hidden columns no catalog lists.
    pub is_untyped: bool,
}

/// All that a FROM clause brings into sight.
#[derive(Clone, Default)]
pub struct Tables {
    pub sources: Vec<Rc<Source>>,
    /// What `*` gives and a bare name finds. A column of USING is here once.
    pub columns: Vec<Column>,
    /// The engine has rules of its own for choosing here, so no name is called ambiguous.
    pub is_lenient: bool,
}

impl Tables {
    pub fn of(source: Source) -> Self {
        let columns =
            if source.needs_qualifier { Vec::new() } else { source.shape.columns.clone() };
        Self { sources: vec![Rc::new(source)], columns, is_lenient: false }
    }

    pub fn append(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.columns.extend(other.columns);
    }

    pub fn is_open(&self) -> bool {
        self.sources.iter().any(|source| source.shape.is_open)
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

    pub fn sources(&self) -> impl Iterator<Item = &'a Source> {
        self.levels().flat_map(|level| level.tables.sources.iter().map(|source| &**source))
    }

    /// How many names a search may have to compare.
    pub fn size(&self) -> usize {
        let columns: usize = self.sources().map(|source| 1 + source.shape.columns.len()).sum();
        columns + self.levels().map(|level| level.output.len()).sum::<usize>()
    }
}
