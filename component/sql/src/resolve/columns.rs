//! Finds the column that a name stands for, or says why there is none.

use super::scope::{Column, Scope, Source};
use super::{Checker, MAX_SUGGESTIONS, STEPS_TO_ASK_THE_CATALOG, start, typed};
use crate::dialect::{Aliases, Naming, RepeatedNames, listed};
use crate::problems::Severity;
use ivd_catalog::names::Likeness;
use sqlparser::ast::Ident;

/// Measuring how near two names are takes this many comparisons' time.
const STEPS_TO_MEASURE: usize = 300;

impl Checker<'_> {
    /// Gives the column where it is one of a table in sight.
    pub(super) fn column(&mut self, name: &[&Ident], scope: &Scope<'_>) -> Option<Column> {
        if !self.afford(scope.size()) {
            return None;
        }
        match name {
            [] => None,
            [bare] => self.bare_column(bare, scope),
            [qualifier @ .., last] => self.qualified_column(qualifier, last, scope),
        }
    }

    pub(super) fn matching<'c>(&self, columns: &'c [Column], name: &str) -> Vec<&'c Column> {
        columns.iter().filter(|column| self.dialect.same(&column.name, name)).collect()
    }

    fn bare_column(&mut self, ident: &Ident, scope: &Scope<'_>) -> Option<Column> {
        let name = self.dialect.fold(ident);
        for (distance, level) in scope.levels().enumerate() {
            let is_alias = match level.aliases {
                Aliases::Nowhere => false,
                Aliases::Nested if distance == 0 => false,
                _ => !self.matching(level.output, &name).is_empty(),
            };
            match self.matching(&level.tables.columns, &name).as_slice() {
                [] if is_alias => return None,
                [] => {}
                [only] => {
                    self.mind_reserved(ident);
                    return Some((*only).clone());
                }
                _ if level.tables.is_lenient => return None,
                _ if is_alias && level.aliases == Aliases::Preferred => return None,
                _ => {
                    self.ambiguous(ident, level);
                    return None;
                }
            }
            let mut sources = level.tables.sources.iter().filter(|it| !it.needs_qualifier);
            if sources.any(|source| self.may_have(source, ident)) {
                return None;
            }
        }
        let is_value = ident.quote_style.is_none()
            && (listed(self.dialect.system.value_words, &name)
                || listed("DEFAULT", &name)
                || name.starts_with(['@', '$', '?']));
        let is_row = self.dialect.system.row_functions.is_some()
            && scope.sources().any(|source| source.name == name);
        if !is_value && !is_row {
            self.unknown_bare(ident, scope);
        }
        None
    }

    fn qualified_column(
        &mut self,
        qualifier: &[&Ident],
        ident: &Ident,
        scope: &Scope<'_>,
    ) -> Option<Column> {
        let (table, name) = (self.dialect.fold(qualifier.last()?), self.dialect.fold(ident));
        let mut nearest = None;
        for level in scope.levels() {
            let sources = level.tables.sources.iter();
            let named: Vec<_> =
                sources.filter(|it| self.dialect.same_table(&it.name, &table)).collect();
            let found: Vec<_> =
                named.iter().flat_map(|it| self.matching(&it.shape.columns, &name)).collect();
            match found.as_slice() {
                [] if named.iter().any(|source| self.may_have(source, ident)) => return None,
                [] => nearest = nearest.or(named.first().copied()),
                [only] => {
                    if self.dialect.names.reserves_after_dot {
                        self.mind_reserved(ident);
                    }
                    return Some((*only).clone());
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
            Some(_) if self.is_row_function(&name) => {}
            Some(source) => self.not_in(source, ident, scope),
            None if qualifier[0].value.starts_with('@') => {}
            None => self.unknown_qualifier(qualifier, scope),
        }
        None
    }

    fn is_row_function(&mut self, name: &str) -> bool {
        let Some(built_in) = self.dialect.system.row_functions else { return false };
        self.afford(STEPS_TO_ASK_THE_CATALOG)
            && (listed(built_in, name) || !self.schema.routines(name).is_empty())
    }

    /// Whether a source may have a column that it does not list. Says so where that is a guess.
    pub(super) fn may_have(&mut self, source: &Source, ident: &Ident) -> bool {
        let name = &ident.value;
        if source.is_missing
            || (source.is_stored && listed(self.dialect.system.pseudo_columns, name))
        {
            return true;
        }
        let may_be_made_up = self.may_be_made_up(ident, &source.shape.columns);
        let own_name = source.hidden_name.as_ref().unwrap_or(&source.name);
        let may_be_hidden =
            source.is_untyped
                && self.dialect.system.full_text_columns.is_some_and(|hidden| {
                    listed(hidden, name) || self.dialect.same(own_name, name)
                });
        let may = source.shape.is_open || may_be_made_up || may_be_hidden;
        if may {
            let message = format!("Not all columns of {} are known to the catalog.", source.label);
            self.problems.unchecked(ident.span.start, message);
        }
        may
    }

    /// Whether a name may be the one that the engine gives to an expression with no alias.
    fn may_be_made_up(&self, ident: &Ident, columns: &[Column]) -> bool {
        // A name that is an expression's text needs quotes.
        (self.dialect.output.naming == Naming::Function || ident.quote_style.is_some())
            && columns.iter().any(|column| column.name.is_empty())
    }

    fn ambiguous(&mut self, ident: &Ident, level: &Scope<'_>) {
        let sources = level.tables.sources.iter().map(|source| &**source);
        let holders = self.holders(sources, &self.dialect.fold(ident));
        let severity = match self.dialect.names.takes_first_of_several {
            true => Severity::Warning,
            false => Severity::Error,
        };
        let text = format!("The column {} is ambiguous: FROM has several.", typed(&[ident]));
        self.problems.add(severity, ident.span.start, text, holders);
    }

    /// The column, qualified by each source that has it.
    fn holders<'s>(&self, sources: impl Iterator<Item = &'s Source>, name: &str) -> Vec<String> {
        let spell = |source: &Source| {
            let column = self.matching(&source.shape.columns, name).pop()?;
            (!column.is_secret && !source.name.is_empty() && !source.needs_qualifier).then(|| {
                format!("{}.{}", self.dialect.spell(&source.name), self.dialect.spell(&column.name))
            })
        };
        sources.filter_map(spell).take(2 * MAX_SUGGESTIONS).collect()
    }

    fn unknown_bare(&mut self, ident: &Ident, scope: &Scope<'_>) {
        let (name, at) = (typed(&[ident]), ident.span.start);
        let mut labels: Vec<&str> = scope.sources().map(|it| it.label.as_str()).take(8).collect();
        labels.dedup();
        let mut text = match labels.as_slice() {
            [] => format!("There is no column {name}: no table is in sight here."),
            labels => format!("There is no column {name} in {}.", labels.join(", ")),
        };
        let mut severity = Severity::Error;
        let is_double_quoted = ident.quote_style == Some('"');
        if is_double_quoted && self.dialect.names.quoted_may_be_text {
            severity = Severity::Warning;
            text += " SQLite takes it for a text, which is safer in single quotes.";
        } else if !self.matching(scope.output, &self.dialect.fold(ident)).is_empty() {
            text +=
                " This engine does not see the select list's aliases here: repeat the expression.";
        } else if is_double_quoted {
            text += " A text goes in single quotes.";
        }
        let sees_output = matches!(scope.aliases, Aliases::Fallback | Aliases::Preferred);
        let aliases = if sees_output { scope.output } else { &[] };
        if severity == Severity::Error && self.may_be_made_up(ident, aliases) {
            severity = Severity::Unchecked;
            text += " It may be the engine's name for an expression with no alias.";
        }
        let columns = scope.levels().flat_map(|level| &level.tables.columns).chain(aliases);
        let is_told = !self.problems.is_full(severity);
        let nearest = if is_told { self.nearest_columns(ident, columns) } else { Vec::new() };
        self.problems.add(severity, at, text, nearest);
    }

    pub(super) fn not_in(&mut self, source: &Source, ident: &Ident, scope: &Scope<'_>) {
        let mut offers = self.holders(scope.sources(), &self.dialect.fold(ident));
        offers.extend(self.nearest_columns(ident, source.shape.columns.iter()));
        let text = format!("There is no column {} in {}.", typed(&[ident]), source.label);
        self.problems.add(Severity::Error, ident.span.start, text, offers);
    }

    pub(super) fn unknown_qualifier(&mut self, qualifier: &[&Ident], scope: &Scope<'_>) {
        let Some(table) = qualifier.last().map(|last| self.dialect.fold(last)) else { return };
        let hides = |it: &&Source| it.hidden_name.iter().any(|own| self.dialect.same(own, &table));
        let mut text = format!("No table or alias {} is in sight here.", typed(qualifier));
        let mut names: Vec<&str> = scope.sources().filter(hides).map(|it| &*it.name).collect();
        if names.is_empty() {
            names = scope.sources().map(|it| &*it.name).filter(|it| !it.is_empty()).collect();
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
