//! Takes what is hidden out of standing filters, conditional references and terms.

use super::hidden::Hidden;
use super::mentions::Syntax;
use crate::condition;
use crate::meaning::{StandingFilter, Term};
use crate::model::{AnnotatedReference, Table};

impl Hidden<'_> {
    pub(super) fn shows_filter(&self, filter: &StandingFilter) -> bool {
        self.shows_table(&filter.table) && self.shows_condition(&filter.table, &filter.condition)
    }

    fn shows_condition(&self, table: &str, sql: &str) -> bool {
        condition::columns(sql).all(|column| self.shows_column(table, &column))
            && !self.is_in(sql, Syntax::Condition, self.context(Some(table)))
    }

    /// Takes a term's hidden tables out, and says whether the rest may be shown.
    pub(super) fn narrow_term(&self, term: &mut Term) -> bool {
        let (count, had_tables) = (term.tables.len(), !term.tables.is_empty());
        term.tables.retain(|table| self.shows_table(table));
        // Its definition may name the columns of the tables that went.
        let names_columns = |text: &String| {
            term.tables.len() < count && self.is_in(text, Syntax::Condition, self.context(None))
        };
        let leaks = |text: &String| match had_tables {
            true => term.tables.iter().any(|table| self.leaks(table, text)),
            false => self.is_in(text, Syntax::Text, self.context(None)),
        };
        let mut texts = std::iter::once(&term.name).chain(&term.synonyms).chain(&term.definition);
        had_tables != term.tables.is_empty() && !texts.any(|it| leaks(it) || names_columns(it))
    }

    /// A reference whose condition cannot be shown goes whole, or it would seem to hold always.
    pub(super) fn remove_hidden_conditions(&self, table: &mut Table) {
        let Table { name, columns, annotated_references, .. } = table;
        let is_hidden = |it: &mut AnnotatedReference| {
            it.condition().is_some_and(|condition| {
                !self.shows_condition(name, condition)
                    || !self.shows_key(name, Some(&it.target), &it.columns)
            })
        };
        let gone: Vec<_> = annotated_references.extract_if(.., is_hidden).collect();
        for column in columns.iter_mut().filter(|_| !gone.is_empty()) {
            let any_states = |references: &[AnnotatedReference], target: &String| {
                let mut to_target = references.iter().filter(|it| it.target == *target);
                to_target.any(|it| it.columns.iter().any(|own| own.name == column.name))
            };
            (column.ref_tables)
                .retain(|to| !any_states(&gone, to) || any_states(annotated_references, to));
        }
    }
}
