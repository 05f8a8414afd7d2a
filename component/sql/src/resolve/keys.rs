//! The keys of GROUP BY and ORDER BY, which see the select list by each engine's own rules.

use super::query::Body;
use super::scope::{Scope, Shape};
use super::{Checker, typed};
use crate::dialect::{Aliases, SetOrder};
use sqlparser::ast::{Expr, Value};

impl Checker<'_> {
    pub(super) fn group_key(&mut self, key: &Expr, output: &Shape, scope: &Scope<'_>) {
        self.place_in(output, key);
        // A bare name may be an alias on every engine, and so may one in ROLLUP and its like.
        let aliases = match key {
            Expr::Identifier(_) => self.dialect.aliases.group_key,
            Expr::Nested(_) | Expr::Tuple(_) => Aliases::Fallback,
            Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_) => Aliases::Fallback,
            _ => scope.aliases,
        };
        self.expression(key, &scope.seeing(scope.output, aliases));
    }

    pub(super) fn sort_key(&mut self, key: &Expr, body: &Body, outer: &Scope<'_>) {
        self.place_in(&body.output, key);
        let name = super::expressions::as_name(match key {
            Expr::Collate { expr, .. } if self.dialect.aliases.sorts_through_collate => expr,
            key => key,
        });
        if let Some(name) = name
            .as_ref()
            .filter(|_| body.is_compound && self.dialect.aliases.set_order == SetOrder::Positions)
        {
            let message = format!(
                "Firebird sorts a UNION only by position. Write the number of {}.",
                typed(name)
            );
            return self.problems.error(super::start(name), message);
        }
        if let Some([bare]) = name.as_deref()
            && self.afford(body.output.columns.len())
        {
            let found = self.matching(&body.output.columns, &self.dialect.fold(bare));
            let is_found = match found.as_slice() {
                [] => false,
                _ if found.iter().any(|column| column.id == 0) => true,
                _ if self.dialect.aliases.sorts_by_aliases_only => {
                    body.is_compound || body.has_star
                }
                // Where the select list has two columns of the name, FROM will have them too.
                [first, others @ ..] => others.iter().all(|other| other.id == first.id),
            };
            if is_found {
                return;
            }
        }
        let aliases = match name {
            None => self.dialect.aliases.sort_expression,
            Some(_) => Aliases::Fallback,
        };
        self.expression(key, &outer.with(&body.tables).seeing(&body.output.columns, aliases));
    }

    /// A number in ORDER BY or GROUP BY is a place in the select list.
    fn place_in(&mut self, output: &Shape, key: &Expr) {
        if let Expr::Value(literal) = key
            && let Value::Number(digits, _) = &literal.value
            && let (Ok(place), Some(width)) = (digits.parse::<u16>(), output.width())
            && !(1..=width).contains(&place.into())
        {
            let message = format!("The select list has no column {place}. Give 1 to {width}.");
            self.problems.error(literal.span.start, message);
        }
    }
}
