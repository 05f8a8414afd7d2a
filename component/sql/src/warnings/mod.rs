//! The passes that find what runs, and is likely not what was meant.
//!
//! A warning that is often idle gets ignored. So each pass speaks only on evidence from the
//! catalog, is silent where the query shows that its author knows, and says how to mend it.

mod codes;
mod conditions;
mod cross_joins;
mod determined;
mod families;
mod fan_out;
mod joins;
mod nulls;
mod standing_filters;
#[cfg(test)]
mod tests;

use crate::plan::{ColumnRef, Location, Plan, SourceId, SourceKind};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::schema::Table;
use crate::{Dialect, Problems, Schema, Severity};
use conditions::Conditions;
use ivd_catalog::relationships::Relationship;
use std::collections::HashMap;
use std::rc::Rc;

const MAX_SUGGESTIONS: usize = 3;

pub fn check(plan: &Plan, dialect: &Dialect, schema: &dyn Schema, problems: &mut Problems) {
    let (relationships, keys) = Default::default();
    let review = &mut Review { plan, dialect, schema, problems, relationships, keys };
    let conditions: Vec<_> = plan.each_query().map(|(id, _)| Conditions::of(plan, id)).collect();
    let undeclared = joins::check(review);
    families::check(review, &undeclared);
    cross_joins::check(review, &conditions);
    fan_out::check(review, &conditions);
    nulls::check(review);
    codes::check(review);
    standing_filters::check(review);
}

/// What the passes share.
struct Review<'a> {
    plan: &'a Plan,
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    problems: &'a mut Problems,
    relationships: HashMap<u32, Rc<[Relationship]>>,
    keys: HashMap<SourceId, Rc<[Vec<usize>]>>,
}

impl<'a> Review<'a> {
    fn warn(&mut self, at: Location, text: String, mut offers: Vec<String>) {
        offers.truncate(MAX_SUGGESTIONS);
        self.problems.add(Severity::Warning, at, text, offers);
    }

    /// The catalog, while the work limit allows a question.
    fn catalog(&mut self) -> Option<&'a dyn Schema> {
        self.problems.afford(STEPS_TO_ASK_THE_CATALOG).then_some(self.schema)
    }

    fn table(&self, source: SourceId) -> Option<&'a Table> {
        match &self.plan[source].kind {
            SourceKind::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The id by which relationships name a table: that of the view, for a pair.
    fn shown_id(&self, table: &Table) -> u32 {
        self.schema.view_over(table.id).map_or(table.id, |view| view.id)
    }

    fn relationships(&mut self, table: u32) -> Rc<[Relationship]> {
        if !self.relationships.contains_key(&table) {
            let found = self.catalog().map(|it| it.relationships(table)).unwrap_or_default();
            self.relationships.insert(table, found.into());
        }
        self.relationships[&table].clone()
    }

    /// As in [`Plan::unique_keys`].
    fn keys(&mut self, source: SourceId) -> Rc<[Vec<usize>]> {
        if !self.keys.contains_key(&source) {
            let found = self.catalog().map(|it| self.plan.unique_keys(source, it));
            self.keys.insert(source, found.unwrap_or_default().into());
        }
        self.keys[&source].clone()
    }

    /// The ways in which one source's table refers to another's.
    fn references(&mut self, from: SourceId, to: SourceId) -> Vec<Relationship> {
        let Some((from, to)) = self.table(from).zip(self.table(to)) else { return Vec::new() };
        let target = self.shown_id(to);
        self.relationships(from.id).iter().filter(|it| it.target == target).cloned().collect()
    }

    /// What a message calls a source.
    fn title(&self, source: SourceId) -> &'a str {
        let own = Some(self.plan[source].name.as_str()).filter(|it| !it.is_empty());
        self.table(source).map(|it| it.name.as_str()).or(own).unwrap_or("the subquery")
    }

    /// A column as the query would write it.
    fn spell(&self, source: SourceId, column: &str) -> String {
        let qualifier = Some(self.plan[source].name.as_str()).filter(|it| !it.is_empty());
        self.dialect.spelling.qualified(qualifier, column)
    }

    fn spell_column(&self, column: ColumnRef) -> String {
        self.spell(column.source, &self.plan[column].name)
    }

    /// The condition that joins two sources by a relationship.
    fn spell_join(&self, from: SourceId, to: SourceId, by: &Relationship) -> Option<String> {
        let equalities = by.columns.iter().map(|pair| {
            let far = self.spell(to, pair.referenced.as_ref()?);
            Some(format!("{} = {far}", self.spell(from, &pair.column)))
        });
        Some(equalities.collect::<Option<Vec<_>>>().filter(|_| !by.period)?.join(" AND "))
    }
}
