//! Finds the column that a name stands for.

use super::scope::{Column, Item, Scope};
use super::{Resolver, start, typed};
use crate::dialect::{Aliases, Naming, RepeatedNames, listed};
use crate::plan::{ExprId, ExprKind, Literal};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::syntax::UNKNOWN;
use sqlparser::ast::Ident;

impl Resolver<'_> {
    pub(super) fn name(&mut self, name: &[&Ident], scope: &Scope<'_>) -> ExprId {
        let kind = self.column(name, scope);
        self.leaf(kind, start(name))
    }

    /// What a name in an expression stands for.
    pub(super) fn column(&mut self, name: &[&Ident], scope: &Scope<'_>) -> ExprKind {
        let found = match name {
            _ if !self.afford(scope.size()) => None,
            [] => None,
            [bare] => self.bare_column(bare, scope),
            [qualifier @ .., last] => self.qualified_column(qualifier, last, scope),
        };
        found.unwrap_or(ExprKind::Unresolved)
    }

    /// The table that `table.*` names, and whether it is the only one of that name.
    pub(super) fn item<'s>(
        &mut self,
        qualifier: &[&Ident],
        scope: &Scope<'s>,
    ) -> Option<(&'s Item, bool)> {
        let name = qualifier.last().map(|last| self.dialect.fold(last)).unwrap_or_default();
        self.afford(scope.size());
        for level in scope.levels() {
            let mut named =
                level.tables.items.iter().filter(|it| self.dialect.same_table(&it.name, &name));
            if let Some(first) = named.next() {
                return Some((first, named.next().is_none()));
            }
        }
        self.unknown_qualifier(qualifier, scope);
        None
    }

    pub(super) fn matching<'c>(&self, columns: &'c [Column], name: &str) -> Vec<&'c Column> {
        columns.iter().filter(|column| self.dialect.same(&column.name, name)).collect()
    }

    fn bare_column(&mut self, ident: &Ident, scope: &Scope<'_>) -> Option<ExprKind> {
        let name = self.dialect.fold(ident);
        let is_word = |words: &str| ident.quote_style.is_none() && listed(words, &name);
        if name == UNKNOWN {
            return None;
        }
        if is_word("DEFAULT") {
            return Some(ExprKind::Default);
        }
        if ident.quote_style.is_none() && name.starts_with(['@', '$', '?']) {
            return Some(ExprKind::Parameter);
        }
        for (distance, level) in scope.levels().enumerate() {
            let alias = match level.aliases {
                Aliases::Nowhere => None,
                Aliases::Nested if distance == 0 => None,
                _ => self.matching(level.output, &name).first().map(|it| it.kind()),
            };
            match self.matching(&level.tables.columns, &name).as_slice() {
                // A table whose columns are not all known may have the name too.
                [] if alias.is_some() => return alias.filter(|_| !level.tables.is_open()),
                [] => {}
                [only] => {
                    self.mind_reserved(ident);
                    return Some(only.kind());
                }
                _ if level.tables.is_lenient => return None,
                _ if alias.is_some() && level.aliases == Aliases::Preferred => return alias,
                _ => {
                    self.ambiguous(ident, level);
                    return None;
                }
            }
            let mut items = level.tables.items.iter().filter(|it| !it.needs_qualifier);
            if !is_word(self.dialect.system.value_words)
                && items.any(|item| self.may_have(item, ident))
            {
                return None;
            }
        }
        if is_word(self.dialect.system.value_words) {
            return Some(ExprKind::Parameter);
        }
        let is_row =
            |item: &&Item| self.dialect.system.row_functions.is_some() && item.name == name;
        match scope.items().find(is_row) {
            Some(item) if item.is_scalar && item.columns.len() == 1 => Some(item.columns[0].kind()),
            Some(item) => item.source.map(ExprKind::Row),
            None if ident.quote_style == Some('"') && self.dialect.names.quoted_may_be_text => {
                self.quoted_text(ident, scope);
                Some(ExprKind::Literal(Literal::Text(ident.value.clone())))
            }
            None if self.is_member(&[], ident, scope) => None,
            None => {
                self.unknown_bare(ident, scope);
                None
            }
        }
    }

    fn qualified_column(
        &mut self,
        qualifier: &[&Ident],
        ident: &Ident,
        scope: &Scope<'_>,
    ) -> Option<ExprKind> {
        let (table, name) = (self.dialect.fold(qualifier.last()?), self.dialect.fold(ident));
        let mut nearest = None;
        for level in scope.levels() {
            let items = level.tables.items.iter();
            let named: Vec<_> =
                items.filter(|it| self.dialect.same_table(&it.name, &table)).collect();
            let found: Vec<_> =
                named.iter().flat_map(|it| self.matching(&it.columns, &name)).collect();
            match found.as_slice() {
                [] if named.iter().any(|item| self.may_have(item, ident)) => return None,
                [] => nearest = nearest.or(named.first().copied()),
                [only] => {
                    if self.dialect.names.reserves_after_dot {
                        self.mind_reserved(ident);
                    }
                    return Some(only.kind());
                }
                // With its schema, a name tells two tables of one name apart.
                _ if level.tables.is_lenient || qualifier.len() > 1 => return None,
                _ if self.dialect.from.repeated_names == RepeatedNames::AliasesRefused => {
                    return None;
                }
                _ => {
                    let whole = typed(&[qualifier, &[ident]].concat());
                    let message = format!("{whole} is ambiguous. Give each its own alias.");
                    self.problems.error(start(qualifier), message);
                    return None;
                }
            }
            if nearest.is_some() && !self.dialect.from.qualifier_goes_outward {
                break;
            }
        }
        match nearest {
            Some(item) if self.is_row_function(&name, item) => {}
            Some(item) => self.not_in(item, ident, scope),
            None if qualifier[0].value.starts_with('@') => return Some(ExprKind::Parameter),
            None if self.is_member(qualifier, ident, scope) => {}
            None => self.unknown_qualifier(qualifier, scope),
        }
        None
    }

    /// Whether a name that is no column's may be an attribute of a column, a sequence's next value,
    /// or a function that is called with no brackets.
    fn is_member(&mut self, qualifier: &[&Ident], ident: &Ident, scope: &Scope<'_>) -> bool {
        if !self.dialect.names.has_members || !self.afford(STEPS_TO_ASK_THE_CATALOG) {
            return false;
        }
        let name = self.dialect.fold(ident);
        let Some(owner) = qualifier.last().map(|it| self.dialect.fold(it)) else {
            return !self.schema.routines(&name).is_empty();
        };
        qualifier.len() > 1
            && scope
                .items()
                .any(|it| self.dialect.same_table(&it.name, &self.dialect.fold(qualifier[0])))
            || scope.levels().any(|level| !self.matching(&level.tables.columns, &owner).is_empty())
            || listed("NEXTVAL CURRVAL", &name)
            || self.dialect.system.has_table(None, &owner)
            || !self.schema.definitions(&owner).is_empty()
    }

    fn is_row_function(&mut self, name: &str, item: &Item) -> bool {
        let Some(built_in) = self.dialect.system.row_functions else { return false };
        self.afford(STEPS_TO_ASK_THE_CATALOG)
            && (listed(built_in, name)
                || item.is_scalar && !self.schema.signatures(name).is_empty()
                || !self.schema.routines(name).is_empty())
    }

    /// Whether an item may have a column that it does not list. Says so where that is a guess.
    pub(super) fn may_have(&mut self, item: &Item, ident: &Ident) -> bool {
        let name = &ident.value;
        if item.is_missing || (item.is_stored && listed(self.dialect.system.pseudo_columns, name)) {
            return true;
        }
        let may_be_made_up = self.may_be_made_up(ident, &item.columns);
        let own_name = item.hidden_name.as_ref().unwrap_or(&item.name);
        let may_be_hidden =
            item.is_untyped
                && self.dialect.system.full_text_columns.is_some_and(|hidden| {
                    listed(hidden, name) || self.dialect.same(own_name, name)
                });
        let may = item.is_open || may_be_made_up || may_be_hidden;
        if may {
            let message = format!("Not all columns of {} are known to the catalog.", item.label);
            self.problems.unchecked(ident.span.start, message);
        }
        may
    }

    /// Whether a name may be the one that the engine gives to an expression with no alias.
    pub(super) fn may_be_made_up(&self, ident: &Ident, columns: &[Column]) -> bool {
        // A name that is an expression's text needs quotes.
        (self.dialect.output.naming == Naming::Function || ident.quote_style.is_some())
            && columns.iter().any(|column| column.name.is_empty())
    }
}
