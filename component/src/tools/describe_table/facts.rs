//! Gathers what the catalog knows of one table or pair.

use crate::error::excerpt;
use crate::model::{Attribute, Caption, Column, Constraint, RefTable};
use crate::query::{Referrer, Window};
use crate::{Database, STORAGE_PREFIX, Subject};
use ivd_catalog::names::{mentions, position, same};

#[derive(Default)]
pub struct Facts {
    pub columns: Vec<Column>,
    pub own: Layer,
    /// Empty where the table is no pair.
    pub storage: Layer,
    /// The conditions that rows must meet to count, as the catalog keeps them.
    pub filters: Vec<String>,
    pub references_out: Vec<ReferenceOut>,
    pub references_in: Vec<Referrer>,
    pub references_in_total: u32,
}

pub struct ReferenceOut {
    pub declared: RefTable,
    /// Of the target's pair.
    pub view: Option<String>,
    /// It holds under any of these, or always where there is none. As the catalog keeps them.
    pub conditions: Vec<String>,
}

impl ReferenceOut {
    /// Its conditions as one piece of SQL.
    pub fn condition(&self, database: &Database) -> Option<String> {
        (!self.conditions.is_empty())
            .then(|| database.spell_condition(&self.conditions.join(" OR ")))
    }
}

/// What each half of a pair has of its own.
#[derive(Default)]
pub struct Layer {
    pub constraints: Vec<Constraint>,
    pub attributes: Vec<Attribute>,
    pub captions: Vec<Caption>,
}

impl Facts {
    pub fn read(database: &Database, subject: &Subject, referrers: Window) -> Self {
        let (catalog, id) = (&database.catalog, subject.table.id);
        let columns = catalog.columns(id);
        let storage = subject.storage.as_ref().map(|storage| {
            let mut layer = Layer::read(database, storage.id);
            layer.hide(&storage_only(catalog.columns(storage.id), &columns));
            layer
        });
        let conditional = catalog.conditional_relationships(id, Some(STORAGE_PREFIX));
        let reference = |declared: RefTable| {
            let view = declared.target.and_then(|target| database.view_of(target));
            let target = view.as_ref().map(|view| view.id).or(declared.target);
            let own = conditional.iter().filter(|it| {
                Some(it.target) == target
                    && it.columns.iter().any(|it| it.column == declared.column)
            });
            let conditions = own.filter_map(|it| it.condition.clone()).collect();
            ReferenceOut { declared, view: view.map(|view| view.name), conditions }
        };
        let incoming = catalog.referrers(id, Some(STORAGE_PREFIX), referrers);
        let outgoing = catalog.ref_tables(id, Some(STORAGE_PREFIX));
        Self {
            columns,
            own: Layer::read(database, id),
            storage: storage.unwrap_or_default(),
            filters: catalog.standing_filters(id, Some(STORAGE_PREFIX)),
            references_out: outgoing.into_iter().map(reference).collect(),
            references_in: incoming.referrers,
            references_in_total: incoming.total,
        }
    }

    /// Drops the captions of other languages. Where that leaves none, it says which there are.
    pub fn keep_language(&mut self, wanted: &str) -> Option<String> {
        // `tr` and `tr-TR` are one language, while `pt-BR` and `pt-PT` are two.
        let is_within = |long: &str, short: &str| {
            long.split(['-', '_']).next().is_some_and(|it| same(it, short))
        };
        let mut others: Vec<String> = Vec::new();
        for layer in [&mut self.own, &mut self.storage] {
            let is_other = |caption: &mut Caption| {
                let code = caption.language.as_deref().unwrap_or(wanted);
                !same(code, wanted) && !is_within(code, wanted) && !is_within(wanted, code)
            };
            for code in layer.captions.extract_if(.., is_other).filter_map(|it| it.language) {
                if !others.contains(&code) {
                    others.push(code);
                }
            }
        }
        (self.own.captions.is_empty() && self.storage.captions.is_empty() && !others.is_empty())
            .then(|| {
                format!(
                    "There are no captions in {}, only in: {}.",
                    excerpt(wanted),
                    others.join(", ")
                )
            })
    }
}

impl Layer {
    fn read(database: &Database, table: u32) -> Self {
        let mut constraints = database.catalog.constraints(table);
        constraints.iter_mut().for_each(|key| hide_storage_only_targets(database, key));
        Self {
            constraints,
            attributes: database.catalog.attributes(table),
            captions: database.catalog.captions(table),
        }
    }

    /// Drops every row that would show one of these columns.
    fn hide(&mut self, hidden: &[String]) {
        let shown = |column: &Option<String>| column.as_ref().is_none_or(|it| !hidden.contains(it));
        self.attributes.retain(|row| shown(&row.column));
        self.captions.retain(|row| shown(&row.column));
        self.constraints.retain_mut(|constraint| {
            let is_key = !constraint.columns.is_empty();
            constraint.columns.retain(|column| !hidden.contains(&column.name));
            let clause = constraint.check_clause.as_deref().unwrap_or_default();
            is_key != constraint.columns.is_empty() && !hidden.iter().any(|it| mentions(clause, it))
        });
    }
}

/// The names of the columns that only the storage table has.
pub fn storage_only(storage: Vec<Column>, view: &[Column]) -> Vec<String> {
    let in_view = |name: &str| position(view.iter().map(|it| it.name.as_str()), name).is_some();
    storage.into_iter().map(|column| column.name).filter(|name| !in_view(name)).collect()
}

/// A foreign key to a storage table may end at a column that its view does not have.
fn hide_storage_only_targets(database: &Database, key: &mut Constraint) {
    let Some(name) = &key.referenced_table else { return };
    let catalog = &database.catalog;
    let target = catalog.lookup(name).pop().map(|table| table.id);
    let pair = target.and_then(|target| catalog.pair(target, STORAGE_PREFIX));
    let Some(pair) = pair.filter(|pair| Some(pair.storage) == target) else { return };
    let hidden = storage_only(catalog.columns(pair.storage), &catalog.columns(pair.view));
    for column in &mut key.columns {
        column.referenced.take_if(|name| hidden.contains(name));
    }
}
