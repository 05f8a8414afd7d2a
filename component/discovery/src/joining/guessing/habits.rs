//! What a schema's names and stated references teach about its other columns.

use super::abbreviations::Abbreviations;
use super::captions::Captions;
use super::column_name::ColumnName;
use super::key_names::KeyNames;
use super::precedents::{Precedents, Stated};
use super::schema::Schema;
use crate::joining::join::Role;
use crate::language::singular;

pub struct Habits<'a> {
    pub(super) schema: &'a Schema<'a>,
    /// For each table, the columns that are stated to refer to something, and their targets.
    pub(super) stated: Vec<Vec<(usize, u32)>>,
    pub(super) precedents: Precedents,
    pub(super) captions: Captions,
    pub(super) abbreviations: Abbreviations<'a>,
    pub(super) key_names: KeyNames,
    /// Whether references often bear a table's name and no mark: `artist` for `artist_id`.
    pub(super) omits_marks: bool,
}

impl<'a> Habits<'a> {
    pub fn learn(schema: &'a Schema<'a>, references: &[Stated]) -> Self {
        let mut stated = vec![Vec::new(); schema.outlines.len()];
        for it in references {
            stated[it.table as usize].extend(it.columns.iter().map(|(own, _)| (*own, it.target)));
        }
        Self {
            schema,
            stated,
            precedents: Precedents::learn(schema, references),
            captions: Captions::new(schema),
            abbreviations: Abbreviations::new(schema),
            key_names: KeyNames::new(schema),
            omits_marks: omits_marks(schema),
        }
    }

    /// What `target` is to a table that refers to it by these columns.
    pub fn role(&self, table: u32, columns: &[usize], target: u32) -> Role {
        let schema = self.schema;
        let mut names = columns.iter().map(|at| &schema.columns(table)[*at]);
        let is_in_key = columns.iter().all(|at| schema.outline(table).primary_key.contains(at));
        let is_in_name = schema.names.of(table).spoken().contains(schema.subject(target));
        match () {
            () if names.clone().any(|name| name.is_audit) => Role::Audit,
            () if !names.any(|name| self.is_plain(name, target)) => Role::Qualified,
            () if is_in_key || is_in_name => Role::Owner,
            () => Role::Plain,
        }
    }

    /// Whether a column says no more than which table it refers to.
    fn is_plain(&self, name: &ColumnName, target: u32) -> bool {
        let (stem, table) = (name.glued(), self.schema.names.of(target));
        let key = self.schema.key(target).map(|at| &self.schema.columns(target)[at]);
        let precedent = self.precedents.of(&stem, name.mark_text());
        let is_usual = precedent.is_some_and(|it| it.target == target && it.count > 2);
        let names_it = singular(&table.words.concat()).ends_with(&stem)
            || table.subject.starts_with(&stem)
            || key.is_some_and(|key| key.glued() == stem)
            || (is_usual && name.stem.len() == 1);
        // `site_no` comes after `site_id`.
        let is_weaker =
            !name.is_strongly_marked() && key.is_some_and(ColumnName::is_strongly_marked);
        names_it && (!is_weaker || self.omits_marks)
    }
}

/// Counts the columns that bear a table's name and could hold its primary key.
fn omits_marks(schema: &Schema<'_>) -> bool {
    let (mut marked, mut unmarked) = (0, 0);
    for &table in &schema.tables {
        for (field, name) in schema.outline(table).columns.iter().zip(schema.columns(table)) {
            let could_refer = |target: u32| {
                let to = schema.outline(target);
                let key = to.primary_key.last().map(|at| to.columns[*at].key_type);
                target != table && key.is_some_and(|key| key.compares_with(field.key_type))
            };
            if schema.names.called(&name.glued(), table).any(could_refer) {
                *if name.mark.is_some() { &mut marked } else { &mut unmarked } += 1;
            }
        }
    }
    unmarked > 2 && 4 * unmarked > marked
}
