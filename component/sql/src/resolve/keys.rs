//! The keys of GROUP BY and ORDER BY, which see the select list by each engine's own rules.

use super::query::Body;
use super::scope::{Binding, Column, Scope};
use super::tree::{as_name, grouping_sets, without_brackets};
use super::{Resolver, start, typed};
use crate::dialect::{Aliases, SetOrder, listed};
use crate::plan::{Clause, ExprId, ExprKind, Output, QueryKind};
use sqlparser::ast::{Expr, Ident, Value};

impl Resolver<'_> {
    pub(super) fn group_by(&mut self, keys: &[Expr], scope: &Scope<'_>) {
        self.clause = Clause::GroupBy;
        let (mut pending, mut resolved) = (Vec::from_iter(keys.iter().rev()), Vec::new());
        while let Some(key) = pending.pop().map(without_brackets) {
            match (key, grouping_sets(key)) {
                (_, Some(inner)) => {
                    self.own().has_grouping_sets = true;
                    pending.extend(inner.into_iter().rev());
                }
                (Expr::Tuple(inner), _) => pending.extend(inner.iter().rev()),
                _ => resolved.push(self.group_key(key, scope)),
            }
        }
        self.own().group_by = Some(resolved);
    }

    fn group_key(&mut self, key: &Expr, scope: &Scope<'_>) -> ExprId {
        let found = self.by_position(key).unwrap_or_else(|| match key {
            Expr::Identifier(name) => {
                let aliases = &self.dialect.aliases;
                let selected = self.matching(scope.output, &self.dialect.fold(name));
                match selected.first().filter(|_| aliases.groups_by_alias_first) {
                    Some(alias) => self.leaf(alias.kind(), name.span.start),
                    None => self.expression(key, &scope.seeing(scope.output, aliases.group_key)),
                }
            }
            _ => self.expression(key, scope),
        });
        self.require_comparable(found)
    }

    pub(super) fn sort_key(&mut self, key: &Expr, body: &Body, outer: &Scope<'_>) -> ExprId {
        let aliases = &self.dialect.aliases;
        let bare = match key {
            Expr::Collate { expr, .. } if aliases.sorts_through_collate => expr,
            key => key,
        };
        if let Some(found) = self.by_position(without_brackets(bare)) {
            return self.require_comparable(found);
        }
        let name = as_name(bare);
        let is_compound = matches!(self.own().kind, QueryKind::Compound(_));
        if let Some(name) =
            name.as_ref().filter(|_| is_compound && aliases.set_order == SetOrder::Positions)
        {
            let message = format!(
                "This engine sorts a UNION only by position. Write the number of {}.",
                typed(name)
            );
            self.problems.error(start(name), message);
            return self.leaf(ExprKind::Unresolved, start(name));
        }
        if let Some([bare]) = name.as_deref()
            && let Some(selected) = self.selected(bare, body)
        {
            let found = self.leaf(selected.kind(), bare.span.start);
            return self.require_comparable(found);
        }
        if let Some(name) =
            name.as_ref().filter(|_| is_compound && aliases.set_order == SetOrder::AnyQuery)
        {
            self.require_selected(name);
        }
        let visible = if name.is_some() { Aliases::Fallback } else { aliases.sort_expression };
        let found = self.expression(key, &outer.with(&body.tables).seeing(&body.selected, visible));
        if is_compound && name.is_none() && aliases.set_order == SetOrder::Names {
            let message = "A set operation is sorted only by its columns. Select the expression in each of its queries.";
            self.problems.error(self.plan[found].at, message.to_owned());
        }
        self.require_comparable(found)
    }

    /// One of the queries of a set operation must select a name, be it under an alias.
    fn require_selected(&mut self, name: &[&Ident]) {
        let (QueryKind::Compound(parts), Some(last)) = (&self.plan[self.current].kind, name.last())
        else {
            return;
        };
        let wanted = self.dialect.fold(last);
        let is_named = |output: &Output| {
            let column = output.value.and_then(|it| self.plan.column(it));
            let mut names = column.iter().map(|it| &self.plan[*it].name).chain([&output.name]);
            names.any(|it| {
                self.dialect.same(it, &wanted) || it.is_empty() && last.quote_style.is_some()
            })
        };
        let mut queries = parts.iter().map(|it| &self.plan[*it]);
        let width: usize = queries.clone().map(|it| it.outputs.len()).sum();
        if !listed(self.dialect.system.pseudo_columns, &last.value)
            && self.problems.afford(width)
            && !queries.any(|it| it.is_open || it.outputs.iter().any(is_named))
        {
            let message = format!(
                "A set operation is sorted only by its columns. Select {} in it.",
                typed(name)
            );
            self.problems.error(start(name), message);
        }
    }

    /// The item of the select list that a name in ORDER BY stands for.
    fn selected<'b>(&mut self, name: &Ident, body: &'b Body) -> Option<&'b Column> {
        let selected = if self.afford(body.selected.len()) { &body.selected[..] } else { &[] };
        let found = self.matching(selected, &self.dialect.fold(name));
        let alias = found.iter().find(|it| matches!(it.binding, Binding::Alias(_)));
        let is_found = match self.dialect.aliases.sorts_by_aliases_only {
            true => body.has_star,
            // Where the select list has two columns of the name, FROM will have them too.
            false => found.iter().all(|it| it.binding == found[0].binding),
        };
        alias.or(found.first().filter(|_| is_found)).copied()
    }

    /// A whole number is a place in the select list.
    fn by_position(&mut self, key: &Expr) -> Option<ExprId> {
        let Expr::Value(literal) = key else { return None };
        let at = literal.span.start;
        let place = match &literal.value {
            Value::Number(digits, _) => usize::from(digits.parse::<u16>().ok()?),
            Value::SingleQuotedString(_) | Value::Null
                if self.dialect.aliases.refuses_constant_keys =>
            {
                let message = "A constant is no key to group or sort by. A name goes in double quotes, or in none.";
                self.problems.error(at, message.to_owned());
                return Some(self.leaf(ExprKind::Unresolved, at));
            }
            _ => return None,
        };
        let query = &self.plan[self.current];
        let output = query.outputs.get(place.wrapping_sub(1)).filter(|_| !query.is_open);
        if let Some(width) = query.width().filter(|_| output.is_none()) {
            self.problems
                .error(at, format!("The select list has no column {place}. Give 1 to {width}."));
        }
        Some(
            self.leaf(
                output.and_then(|it| it.value).map_or(ExprKind::Unresolved, ExprKind::Alias),
                at,
            ),
        )
    }

    fn require_comparable(&mut self, key: ExprId) -> ExprId {
        self.accept(self.plan[key].at, self.typer.rules.comparable(&self.plan[key].data_type));
        key
    }
}
