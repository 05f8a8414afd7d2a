//! Common table expressions.

use super::scope::{Scope, Shape};
use super::{Resolver, STEPS_TO_COPY_A_COLUMN, typed};
use crate::plan::{Clause, Location, SourceKind};
use sqlparser::ast::With;
use sqlparser::tokenizer::Span;

pub struct Cte {
    pub name: String,
    /// As much as is known of it so far.
    pub shape: Shape,
    kind: SourceKind,
    span: Span,
    /// Where its name stands in some FROM.
    uses: Vec<Location>,
}

impl Resolver<'_> {
    pub(super) fn with(&mut self, with: &With, outer: &Scope<'_>) {
        self.clause = Clause::With;
        let first = self.ctes.len();
        self.afford(with.cte_tables.len().pow(2));
        let declare = |cte: &sqlparser::ast::Cte| Cte {
            name: self.dialect.fold(&cte.alias.name),
            shape: Shape::open(),
            kind: SourceKind::Other,
            span: Span::new(cte.alias.name.span.start, cte.closing_paren_token.0.span.end),
            uses: Vec::new(),
        };
        let mut declared = with.cte_tables.iter().map(declare).collect::<Vec<_>>().into_iter();
        let see_each_other = with.recursive || self.dialect.from.is_always_recursive;
        if see_each_other {
            self.ctes.extend(&mut declared);
        }
        for (place, cte) in (first..).zip(&with.cte_tables) {
            if see_each_other {
                self.ctes[place].shape = self.renamed(Shape::open(), &cte.alias);
            }
            let defines = see_each_other.then_some(place);
            let (query, _) = self.nested(|it| it.ordered(&cte.query, outer, defines));
            let shape = self.derived(query, Some(&cte.alias));
            self.ctes.extend(declared.next());
            (self.ctes[place].shape, self.ctes[place].kind) = (shape, SourceKind::Query(query));
            if self.ctes[first..place]
                .iter()
                .any(|it| self.dialect.same_table(&it.name, &self.ctes[place].name))
            {
                let message =
                    format!("WITH defines {} twice. Rename one.", typed(&[&cte.alias.name]));
                self.problems.error(cte.alias.name.span.start, message);
            }
        }
    }

    /// The innermost one of a name.
    pub(super) fn cte(&mut self, name: &str, at: Location) -> Option<(SourceKind, Shape)> {
        let place = self.ctes.iter().rposition(|cte| self.dialect.same(&cte.name, name))?;
        let steps = self.ctes[place].shape.fields.len() * STEPS_TO_COPY_A_COLUMN + self.ctes.len();
        if !self.afford(steps) {
            return Some((SourceKind::Other, Shape::open()));
        }
        let cte = &mut self.ctes[place];
        cte.uses.push(at);
        Some((cte.kind.clone(), cte.shape.clone()))
    }

    /// Whether the query that a CTE stands for reads that CTE.
    pub(super) fn is_recursive(&self, place: usize) -> bool {
        self.ctes[place].uses.iter().any(|at| *at > self.ctes[place].span.start)
    }

    /// Puts those after the first `kept` out of sight.
    pub(super) fn drop_ctes(&mut self, kept: usize) {
        let mut unread = Vec::new();
        for cte in self.ctes.drain(kept..).rev().filter(|_| self.dialect.from.skips_unused_ctes) {
            unread.push(cte.span);
            let is_unread =
                |at: &Location| unread.iter().any(|span| (span.start..span.end).contains(at));
            if !cte.uses.iter().all(is_unread) {
                unread.pop();
            }
        }
        unread.into_iter().for_each(|span| self.problems.excuse(span));
    }
}
