//! The columns that a query gives, and what an alias makes of them.

use super::scope::{Binding, Column, Scope, Shape};
use super::tree::{as_name, field_name};
use super::{Resolver, STEPS_TO_COPY_A_COLUMN, parts, start, typed};
use crate::dialect::{Naming, RepeatedColumns};
use crate::plan::{ExprId, ExprKind, Field, Literal, Location, Output, QueryId, SubqueryUse};
use sqlparser::ast::{Expr, SelectItem, SelectItemQualifiedWildcardKind as Starred, TableAlias};

impl Resolver<'_> {
    /// Gives the present query the outputs of a select list, or of RETURNING.
    pub(super) fn output(&mut self, items: &[SelectItem], scope: &Scope<'_>) -> Vec<Column> {
        let mut selected = Vec::new();
        for item in items {
            let seen = scope.seeing(&selected, self.dialect.aliases.select_list);
            match item {
                SelectItem::UnnamedExpr(expr) => {
                    let value = self.expression(expr, &seen);
                    self.own().is_open |= self.plan.may_spread(value) && as_name(expr).is_none();
                    let column = self.plan.column(value).filter(|_| as_name(expr).is_some());
                    let binding = column.map_or(Binding::Alias(value), Binding::Column);
                    selected.push(
                        self.emit(Column::new(self.name_of(expr, value).into(), binding), value),
                    );
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    let value = self.expression(expr, &seen);
                    let column =
                        Column::new(self.dialect.fold(alias).into(), Binding::Alias(value));
                    selected.push(self.emit(column, value));
                }
                SelectItem::Wildcard(star) => {
                    self.star(star.wildcard_token.0.span.start, items.len(), scope, &mut selected)
                }
                SelectItem::QualifiedWildcard(Starred::ObjectName(name), _) => {
                    match self.item(&parts(name), scope) {
                        Some((item, is_only)) => {
                            self.expand(
                                &item.columns,
                                item.is_open || !is_only,
                                start(&parts(name)),
                                &mut selected,
                            );
                        }
                        None => self.own().is_open = true,
                    }
                }
                SelectItem::QualifiedWildcard(Starred::Expr(expr), _)
                | SelectItem::ExprWithAliases { expr, .. } => {
                    self.expression(expr, &seen);
                    self.own().is_open = true;
                }
            }
        }
        selected
    }

    fn emit(&mut self, column: Column, value: ExprId) -> Column {
        let (name, data_type) = (column.name.clone(), self.plan[value].data_type.clone());
        self.own().outputs.push(Output {
            name,
            value: Some(value),
            data_type,
            is_secret: column.is_secret,
        });
        column
    }

    fn star(&mut self, at: Location, items: usize, scope: &Scope<'_>, selected: &mut Vec<Column>) {
        if scope.tables.items.is_empty() {
            self.problems.error(at, "There is no table for * to stand for. Add a FROM.".to_owned());
        }
        if items > 1 && self.dialect.output.star_stands_alone {
            let message =
                "This engine takes a bare * only by itself. Put its table or alias before it.";
            self.problems.error(at, message.to_owned());
        }
        let is_open = scope.tables.is_open() || scope.tables.items.is_empty();
        self.expand(&scope.tables.columns, is_open, at, selected);
    }

    /// Selects all the columns that `*` gives.
    pub(super) fn expand(
        &mut self,
        columns: &[Column],
        is_open: bool,
        at: Location,
        selected: &mut Vec<Column>,
    ) {
        let is_affordable = self.afford(columns.len() * STEPS_TO_COPY_A_COLUMN);
        self.own().is_open |= is_open || !is_affordable;
        for column in columns.iter().take_while(|_| is_affordable).filter(|it| !it.is_invisible) {
            let value = self.leaf(column.kind(), at);
            selected.push(self.emit(column.clone(), value));
        }
    }

    /// What the engine calls an expression with no alias. Empty where that is not known.
    fn name_of(&self, mut expr: &Expr, mut value: ExprId) -> String {
        let naming = self.dialect.output.naming;
        // A cast or a CASE has a name only where what is inside it has none.
        let mut weak = None;
        loop {
            let node = &self.plan[value];
            let name = match (expr, &node.kind) {
                (Expr::Nested(inner) | Expr::Collate { expr: inner, .. }, _) => {
                    expr = inner;
                    continue;
                }
                (Expr::Identifier(name), _) => Some(name),
                (Expr::CompoundIdentifier(names), _) => names.last(),
                (_, ExprKind::Literal(Literal::Text(text))) if naming == Naming::Content => {
                    return text.clone();
                }
                _ if naming != Naming::Function => None,
                (Expr::Function(function), _) => parts(&function.name).pop(),
                (Expr::CompoundFieldAccess { root, access_chain }, _) => {
                    access_chain.iter().rev().find_map(field_name).or_else(|| as_name(root)?.pop())
                }
                (
                    Expr::Cast { expr: inner, .. } | Expr::Case { else_result: Some(inner), .. },
                    _,
                ) => {
                    weak = weak.or(Some(self.weak_name(value)));
                    (expr, value) = (inner, node.operands[node.operands.len() - 1]);
                    continue;
                }
                (Expr::Array(_), _) => return "array".to_owned(),
                (_, ExprKind::Tuple) => return "row".to_owned(),
                (_, ExprKind::Call(call)) => return call.name.to_string(),
                (_, ExprKind::Subquery(_, SubqueryUse::Exists { negated: false })) => {
                    return "exists".to_owned();
                }
                (_, ExprKind::Subquery(query, SubqueryUse::Value)) => {
                    return self.plan[*query]
                        .outputs
                        .first()
                        .map(|it| it.name.to_string())
                        .unwrap_or_default();
                }
                _ => return weak.unwrap_or(self.weak_name(value)).to_owned(),
            };
            let name = name.map(|it| self.dialect.fold(it));
            return name.filter(|it| !it.starts_with(crate::syntax::UNKNOWN)).unwrap_or_default();
        }
    }

    fn weak_name(&self, value: ExprId) -> &str {
        let node = &self.plan[value];
        match node.kind {
            ExprKind::Cast => node.data_type.definition.as_ref().map_or("", |it| &it.bare_name),
            ExprKind::Case { .. } => "case",
            // Versions differ on the first, and the second is of many sorts.
            ExprKind::Literal(Literal::Boolean(_)) | ExprKind::Other => "",
            _ => "?column?",
        }
    }

    /// A literal that has met no other type by now is a text.
    pub(super) fn settle_outputs(&mut self, query: QueryId) {
        for output in &mut self.plan[query].outputs {
            output.data_type = self.typer.settled(&output.data_type);
        }
    }

    pub(super) fn shape_of(&mut self, query: QueryId) -> Shape {
        if !self.afford(self.plan[query].outputs.len() * STEPS_TO_COPY_A_COLUMN) {
            return Shape::open();
        }
        let field = |output: &Output| Field {
            name: output.name.clone(),
            data_type: self.typer.settled(&output.data_type),
            nullable: output.value.and_then(|it| self.plan[it].nullable),
            is_secret: output.is_secret,
            ..Field::default()
        };
        Shape {
            fields: self.plan[query].outputs.iter().map(field).collect(),
            is_open: self.plan[query].is_open,
        }
    }

    /// The columns of a subquery in FROM or of a CTE, as the query around it sees them.
    pub(super) fn derived(&mut self, query: QueryId, alias: Option<&TableAlias>) -> Shape {
        let mut shape = self.shape_of(query);
        if let Some(alias) = alias {
            shape = self.renamed(shape, alias);
        }
        let rules = &self.dialect.output;
        let at = alias.map_or(self.plan[query].at, |alias| alias.name.span.start);
        let label = alias.map_or_else(|| "a subquery".to_owned(), |alias| typed(&[&alias.name]));
        if rules.needs_names && shape.fields.iter().any(|it| it.name.is_empty()) {
            self.problems.error(at, format!("A column of {label} has no name. Give it an alias."));
        }
        let width =
            if rules.repeated_columns == RepeatedColumns::Kept { 0 } else { shape.fields.len() };
        if !self.afford(width.saturating_mul(width) / 2) {
            return Shape::open();
        }
        for place in 0..width {
            let (earlier, name) = (&shape.fields[..place], &shape.fields[place].name);
            if !name.is_empty() && earlier.iter().any(|it| self.dialect.same(&it.name, name)) {
                if rules.repeated_columns == RepeatedColumns::Refused {
                    let name = crate::excerpt(name);
                    let message =
                        format!("Two columns of {label} are called {name}. Give one an alias.");
                    self.problems.error(at, message);
                }
                shape.fields[place].name = "".into();
            }
        }
        shape
    }

    /// Applies the names of `alias (a, b)`.
    pub(super) fn renamed(&mut self, mut shape: Shape, alias: &TableAlias) -> Shape {
        let (listed, at) = (alias.columns.len(), alias.name.span.start);
        let may_be_fewer = self.dialect.output.renames_in_part;
        if let Some(width) = shape.width()
            && listed > 0
            && (listed > width || (listed < width && !may_be_fewer))
        {
            let name = typed(&[&alias.name]);
            self.problems.error(
                at,
                format!("{name} has {width} columns and {listed} names. Name each once."),
            );
        }
        if shape.is_open && listed > 0 {
            // It is not known which columns are the first.
            shape.fields.clear();
        }
        shape.fields.resize(listed.max(shape.fields.len()), Field::default());
        for (field, column) in shape.fields.iter_mut().zip(&alias.columns) {
            (field.name, field.is_secret) = (self.dialect.fold(&column.name).into(), false);
            if let Some(name) = &column.data_type {
                field.data_type = self.accept(at, self.typer.rules.written(name));
            }
        }
        // With types, the list is that of a function's whole record.
        let is_whole = !may_be_fewer || alias.columns.iter().any(|it| it.data_type.is_some());
        shape.is_open &= listed == 0 || !is_whole;
        shape
    }
}
