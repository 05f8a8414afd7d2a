//! The columns that a query gives, and what an alias makes of them.

use super::expressions::as_name;
use super::scope::{Column, Scope, Shape};
use super::{Checker, STEPS_TO_COPY_A_COLUMN, parts, typed};
use crate::dialect::{Naming, RepeatedColumns};
use sqlparser::ast::{Expr, Ident, SelectItem, SelectItemQualifiedWildcardKind, TableAlias, Value};
use sqlparser::tokenizer::Location;

impl Checker<'_> {
    /// Checks a select list, or that of RETURNING.
    pub(super) fn output(&mut self, items: &[SelectItem], scope: &Scope<'_>) -> Shape {
        let aliases = self.dialect.aliases.select_list;
        let mut output = Shape::default();
        for item in items {
            let scope = scope.seeing(&output.columns, aliases);
            let more = match item {
                SelectItem::UnnamedExpr(expr) => {
                    let column = self.expression(expr, &scope);
                    let column = column.unwrap_or_else(|| Column::named(&self.name_of(expr)));
                    Shape { columns: vec![column], is_open: false }
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    self.expression(expr, &scope);
                    Shape::of([self.dialect.fold(alias).as_str()].into_iter())
                }
                SelectItem::Wildcard(star) => {
                    self.star(star.wildcard_token.0.span.start, items.len(), &scope)
                }
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    _,
                ) => self.star_of(&parts(name), &scope),
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(expr), _)
                | SelectItem::ExprWithAliases { expr, .. } => {
                    self.expression(expr, &scope);
                    Shape::open()
                }
            };
            output.columns.extend(more.columns);
            output.is_open |= more.is_open;
        }
        output
    }

    fn star(&mut self, at: Location, items: usize, scope: &Scope<'_>) -> Shape {
        if scope.tables.sources.is_empty() {
            self.problems.error(at, "There is no table for * to stand for. Add a FROM.".to_owned());
            return Shape::open();
        }
        if items > 1 && self.dialect.output.star_stands_alone {
            let message =
                "Firebird takes a bare * only by itself. Put its table or alias before it.";
            self.problems.error(at, message.to_owned());
        }
        self.copy(&scope.tables.columns, scope.tables.is_open())
    }

    /// `table.*`
    pub(super) fn star_of(&mut self, qualifier: &[&Ident], scope: &Scope<'_>) -> Shape {
        let name = qualifier.last().map(|last| self.dialect.fold(last)).unwrap_or_default();
        let named: Vec<_> =
            scope.sources().filter(|it| self.dialect.same_table(&it.name, &name)).collect();
        match named.first() {
            Some(source) => {
                self.copy(&source.shape.columns, source.shape.is_open || named.len() > 1)
            }
            None => {
                self.unknown_qualifier(qualifier, scope);
                Shape::open()
            }
        }
    }

    pub(super) fn copy(&mut self, columns: &[Column], is_open: bool) -> Shape {
        match self.afford(columns.len() * STEPS_TO_COPY_A_COLUMN) {
            true => Shape { columns: columns.to_vec(), is_open },
            false => Shape::open(),
        }
    }

    /// What the engine calls an expression with no alias. Empty where that is not known.
    fn name_of(&self, expr: &Expr) -> String {
        if let Some(last) = as_name(expr).and_then(|mut name| name.pop()) {
            return self.dialect.fold(last);
        }
        let naming = self.dialect.output.naming;
        match expr {
            Expr::Collate { expr, .. } => self.name_of_inner(expr),
            Expr::Cast { expr, .. } if naming == Naming::Function => self.name_of_inner(expr),
            Expr::Function(function) if naming == Naming::Function => {
                parts(&function.name).pop().map(|name| self.dialect.fold(name)).unwrap_or_default()
            }
            Expr::BinaryOp { .. } | Expr::Value(_) if naming == Naming::Function => {
                "?column?".into()
            }
            Expr::Value(literal) => match &literal.value {
                Value::SingleQuotedString(text) if naming == Naming::Content => text.clone(),
                _ => String::new(),
            },
            _ => String::new(),
        }
    }

    fn name_of_inner(&self, expr: &Expr) -> String {
        let has_name = as_name(expr).is_some() || matches!(expr, Expr::Function(_));
        if has_name { self.name_of(expr) } else { String::new() }
    }

    /// The columns of a subquery in FROM or of a CTE, as the query around it sees them.
    pub(super) fn derived(&mut self, output: Shape, alias: Option<&TableAlias>) -> Shape {
        let mut shape = match alias {
            Some(alias) => self.renamed(output, alias),
            None => output,
        };
        let at = alias.map_or(Location::empty(), |alias| alias.name.span.start);
        let label = alias.map_or_else(|| "a subquery".to_owned(), |alias| typed(&[&alias.name]));
        if self.dialect.output.needs_names && shape.columns.iter().any(|it| it.name.is_empty()) {
            let message =
                format!("A column of {label} has no name. Firebird needs an alias for it.");
            self.problems.error(at, message);
        }
        let width = shape.columns.len();
        if !self.afford(width.saturating_mul(width) / 2) {
            return Shape::open();
        }
        for place in 0..width {
            let (earlier, name) = (&shape.columns[..place], &shape.columns[place].name);
            if !name.is_empty()
                && self.dialect.output.repeated_columns != RepeatedColumns::Kept
                && !self.matching(earlier, name).is_empty()
            {
                if self.dialect.output.repeated_columns == RepeatedColumns::Refused {
                    let name = crate::excerpt(name);
                    let message =
                        format!("Two columns of {label} are called {name}. Give one an alias.");
                    self.problems.error(at, message);
                }
                shape.columns[place].name = "".into();
            }
            shape.columns[place].origin = None;
        }
        shape
    }

    /// Applies the names of `alias (a, b)`.
    pub(super) fn renamed(&mut self, mut shape: Shape, alias: &TableAlias) -> Shape {
        let listed = alias.columns.len();
        let may_be_fewer = self.dialect.output.renames_in_part;
        if let Some(width) = shape.width()
            && listed > 0
            && (listed > width || (listed < width && !may_be_fewer))
        {
            let name = typed(&[&alias.name]);
            let message = format!("{name} has {width} columns and {listed} names. Name each once.");
            self.problems.error(alias.name.span.start, message);
        }
        for (place, column) in alias.columns.iter().enumerate() {
            let column = Column::named(&self.dialect.fold(&column.name));
            match shape.columns.get_mut(place) {
                Some(old) => *old = column,
                None => shape.columns.push(column),
            }
        }
        // With types, the list is that of a function's whole record.
        let is_whole = !may_be_fewer || alias.columns.iter().any(|it| it.data_type.is_some());
        shape.is_open &= listed == 0 || !is_whole;
        shape
    }
}
