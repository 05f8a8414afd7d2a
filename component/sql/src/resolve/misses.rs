//! Says why a name stands for no one column, and which may have been meant.

use super::scope::{Column, Item, Scope};
use super::{MAX_SUGGESTIONS, Resolver, start, typed};
use crate::Severity;
use crate::dialect::Aliases;
use crate::syntax::UNKNOWN;
use ivd_catalog::names::Likeness;
use sqlparser::ast::Ident;

/// Measuring how near two names are takes this many comparisons' time.
const STEPS_TO_MEASURE: usize = 300;

impl Resolver<'_> {
    /// Many write texts so on purpose, and only what may be a slip is told.
    pub(super) fn quoted_text(&mut self, ident: &Ident, scope: &Scope<'_>) {
        let columns = scope.levels().flat_map(|level| &level.tables.columns);
        let is_told = !self.problems.is_full(Severity::Warning);
        let nearest = if is_told { self.nearest_columns(ident, columns) } else { Vec::new() };
        if !self.expects_text || !nearest.is_empty() {
            let text = format!(
                "There is no column {}. SQLite takes it for a text, which is safer in single quotes.",
                typed(&[ident])
            );
            self.problems.add(Severity::Warning, ident.span.start, text, nearest);
        }
    }

    pub(super) fn ambiguous(&mut self, ident: &Ident, level: &Scope<'_>) {
        let items = level.tables.items.iter().map(|item| &**item);
        let holders = self.holders(items, &self.dialect.fold(ident));
        let severity = match self.dialect.names.takes_first_of_several {
            true => Severity::Warning,
            false => Severity::Error,
        };
        let text = format!("The column {} is ambiguous: FROM has several.", typed(&[ident]));
        self.problems.add(severity, ident.span.start, text, holders);
    }

    /// The column, qualified by each item that has it.
    fn holders<'s>(&self, items: impl Iterator<Item = &'s Item>, name: &str) -> Vec<String> {
        let spell = |item: &Item| {
            let column = self.matching(&item.columns, name).pop()?;
            (!column.is_secret && !item.name.is_empty() && !item.needs_qualifier).then(|| {
                format!("{}.{}", self.dialect.spell(&item.name), self.dialect.spell(&column.name))
            })
        };
        items.filter_map(spell).take(2 * MAX_SUGGESTIONS).collect()
    }

    pub(super) fn unknown_bare(&mut self, ident: &Ident, scope: &Scope<'_>) {
        let (name, at) = (typed(&[ident]), ident.span.start);
        let mut labels: Vec<&str> = scope.items().map(|it| it.label.as_str()).take(8).collect();
        labels.dedup();
        let mut text = match labels.as_slice() {
            [] => format!("There is no column {name}: no table is in sight here."),
            labels => format!("There is no column {name} in {}.", labels.join(", ")),
        };
        let mut severity = Severity::Error;
        let is_double_quoted = ident.quote_style == Some('"');
        if !self.matching(scope.output, &self.dialect.fold(ident)).is_empty() {
            text +=
                " This engine does not see the select list's aliases here: repeat the expression.";
        } else if is_double_quoted {
            text += " A text goes in single quotes.";
        }
        let sees_output = matches!(scope.aliases, Aliases::Fallback | Aliases::Preferred);
        let aliases = if sees_output { scope.output } else { &[] };
        if self.may_be_made_up(ident, aliases) {
            severity = Severity::Unchecked;
            text += " It may be the engine's name for an expression with no alias.";
        }
        let columns = scope.levels().flat_map(|level| &level.tables.columns).chain(aliases);
        let is_told = !self.problems.is_full(severity);
        let nearest = if is_told { self.nearest_columns(ident, columns) } else { Vec::new() };
        self.problems.add(severity, at, text, nearest);
    }

    pub(super) fn not_in(&mut self, item: &Item, ident: &Ident, scope: &Scope<'_>) {
        let mut offers = self.holders(scope.items(), &self.dialect.fold(ident));
        offers.extend(self.nearest_columns(ident, item.columns.iter()));
        let text = format!("There is no column {} in {}.", typed(&[ident]), item.label);
        self.problems.add(Severity::Error, ident.span.start, text, offers);
    }

    pub(super) fn unknown_qualifier(&mut self, qualifier: &[&Ident], scope: &Scope<'_>) {
        let Some(table) = qualifier.last().map(|last| self.dialect.fold(last)) else { return };
        if scope.items().any(|item| item.name == UNKNOWN) {
            let message = format!(
                "{} may be the name of a table function, which is not checked.",
                typed(qualifier)
            );
            return self.problems.unchecked(start(qualifier), message);
        }
        let hides = |it: &&Item| it.hidden_name.iter().any(|own| self.dialect.same(own, &table));
        let mut text = format!("No table or alias {} is in sight here.", typed(qualifier));
        let mut names: Vec<&str> = scope.items().filter(hides).map(|it| &*it.name).collect();
        if names.is_empty() {
            names = scope.items().map(|it| &*it.name).filter(|it| !it.is_empty()).collect();
        } else {
            text += " A table with an alias goes by that alone.";
        }
        let mut offers = self.nearest(&table, &names);
        if offers.is_empty() && names.len() <= MAX_SUGGESTIONS {
            offers = names.iter().map(|name| self.dialect.spell(name)).collect();
        }
        self.problems.add(Severity::Error, start(qualifier), text, offers);
    }

    fn nearest_columns<'c>(
        &mut self,
        ident: &Ident,
        columns: impl Iterator<Item = &'c Column>,
    ) -> Vec<String> {
        let shown = columns.filter(|column| !column.is_secret && !column.name.is_empty());
        self.nearest(&ident.value, &shown.map(|column| &*column.name).collect::<Vec<_>>())
    }

    fn nearest(&mut self, wanted: &str, names: &[&str]) -> Vec<String> {
        if self.problems.is_full(Severity::Error) || !self.afford(names.len() * STEPS_TO_MEASURE) {
            return Vec::new();
        }
        let places = Likeness::to(wanted).nearest(names.iter().copied(), MAX_SUGGESTIONS);
        let mut nearest: Vec<_> =
            places.into_iter().map(|at| self.dialect.spell(names[at])).collect();
        nearest.dedup();
        nearest
    }
}
