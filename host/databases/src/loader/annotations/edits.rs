//! The changes that annotations make to a catalog, and how they are written into it.

use crate::engines::Result;
use ivd_catalog::meaning::{StandingFilter, Term};
use ivd_catalog::model::{
    AnnotatedReference, Attribute, COLUMN, Caption, Part, TABLE, Table, is_view,
};
use ivd_catalog::supplement::RejectedReference;
use ivd_catalog::{Catalog, Supplement, TableFinder};
use std::collections::BTreeMap;

/// A column's position, or none for the table itself.
pub type Owner = Option<usize>;

/// They borrow their text from the annotations.
pub struct Edits<'a> {
    /// By position.
    pub tables: Vec<TableEdits<'a>>,
    /// By name, without its case.
    pub terms: BTreeMap<String, Term>,
}

#[derive(Default)]
pub struct TableEdits<'a> {
    pub descriptions: BTreeMap<Owner, &'a str>,
    /// By owner and language.
    pub captions: BTreeMap<(Owner, Option<&'a str>), &'a str>,
    pub translated_descriptions: BTreeMap<(Owner, Option<&'a str>), &'a str>,
    /// By owner, name and condition.
    pub attributes: BTreeMap<(Owner, &'a str, Option<&'a str>), &'a str>,
    /// By their columns.
    pub references: BTreeMap<Vec<usize>, Vec<StatedReference>>,
    /// Each column, with the name of a table that it does not refer to.
    pub rejected: Vec<(usize, String)>,
    pub filters: Vec<String>,
}

pub struct StatedReference {
    pub reference: AnnotatedReference,
    /// How narrow the names of its annotation were.
    pub narrowness: (usize, usize),
    /// Whether its columns count as declaring `ns.ref_table`. An attribute that has a condition
    /// is shown as an attribute.
    pub is_declared: bool,
}

impl Edits<'_> {
    pub fn write(self, catalog: &mut Catalog, supplement: &mut Supplement) -> Result<()> {
        self.describe_objects(catalog)?;
        // Annotations stand in for an `IVD$` source that is missing.
        for gap in &mut catalog.gaps {
            gap.substituted |= self.tables.iter().any(|edits| edits.fill(gap.part));
        }
        for (table, edits) in catalog.tables.iter_mut().zip(self.tables) {
            edits.write(table, supplement);
        }
        supplement.terms.extend(self.terms.into_values());
        Ok(())
    }

    /// Search has a list of its own in `ivd` mode, which must show the new descriptions too.
    fn describe_objects(&self, catalog: &mut Catalog) -> Result<()> {
        let Some(objects) = &mut catalog.objects else { return Ok(()) };
        let (tables, finder) = (&catalog.tables, TableFinder::new(&catalog.tables)?);
        for object in objects {
            let parent = object.parent.as_ref().filter(|_| object.kind == COLUMN);
            let Some(at) = finder.find(parent.unwrap_or(&object.name)) else { continue };
            let (table, described) = (&tables[at], &self.tables[at].descriptions);
            let owner = match parent {
                _ if described.is_empty() => None,
                Some(_) => table.column_position(&object.name).map(Some),
                // A generator, a procedure or an index may bear a table's name.
                None if [TABLE, &table.kind].contains(&&*object.kind) => Some(None),
                None => is_view(&object.kind).then_some(None),
            };
            if let Some(text) = owner.and_then(|owner| described.get(&owner)) {
                object.description = description(text);
            }
        }
        Ok(())
    }
}

impl TableEdits<'_> {
    fn fill(&self, part: Part) -> bool {
        match part {
            Part::Localization => !self.captions.is_empty(),
            Part::Attributes => !self.attributes.is_empty(),
            Part::RefTables => self.references.values().flatten().any(|it| it.is_declared),
            _ => false,
        }
    }

    fn write(mut self, table: &mut Table, supplement: &mut Supplement) {
        self.write_captions(table);
        self.write_attributes(table);
        for (owner, text) in self.descriptions {
            *owner.map_or(&mut table.description, |at| &mut table.columns[at].description) =
                description(text);
        }
        for (columns, stated) in self.references {
            for StatedReference { reference, is_declared, .. } in stated {
                for at in columns.iter().filter(|_| is_declared) {
                    table.columns[*at].ref_tables.push(reference.target.clone());
                }
                table.annotated_references.push(reference);
            }
        }
        let rejected = |(at, target): (usize, String)| RejectedReference {
            table: table.name.clone(),
            column: table.columns[at].name.clone(),
            target: Some(target),
        };
        supplement.rejected_references.extend(self.rejected.into_iter().map(rejected));
        let filter = |condition| StandingFilter { table: table.name.clone(), condition };
        supplement.filters.extend(self.filters.into_iter().map(filter));
    }

    fn write_captions(&mut self, table: &mut Table) {
        if self.captions.is_empty() && self.translated_descriptions.is_empty() {
            return;
        }
        let mut rows: BTreeMap<_, Caption> = BTreeMap::new();
        for key @ (owner, language) in
            self.captions.keys().chain(self.translated_descriptions.keys())
        {
            let row = Caption {
                column: name_of(*owner, table),
                language: language.map(Into::into),
                caption: self.captions.get(key).map(|text| (*text).to_owned()),
                description: self.translated_descriptions.get(key).map(|text| (*text).to_owned()),
                extra: Vec::new(),
            };
            rows.insert((*owner, row.language.clone()), row);
        }
        // A row that is there keeps what is not said anew.
        let mut known = std::mem::take(&mut table.captions);
        for row in &mut known {
            let key = owner_named(&row.column, table).map(|owner| (owner, row.language.clone()));
            if let Some(new) = key.and_then(|key| rows.remove(&key)) {
                row.caption = new.caption.or(row.caption.take());
                row.description = new.description.or(row.description.take());
            }
        }
        table.captions = known.into_iter().chain(rows.into_values()).collect();
    }

    fn write_attributes(&self, table: &mut Table) {
        if self.attributes.is_empty() {
            return;
        }
        let mut rows = std::mem::take(&mut table.attributes);
        rows.retain(|row| {
            let key =
                owner_named(&row.column, table).map(|it| (it, &*row.name, row.filter.as_deref()));
            key.is_none_or(|key| !self.attributes.contains_key(&key))
        });
        rows.extend(self.attributes.iter().map(|((owner, name, condition), value)| Attribute {
            column: name_of(*owner, table),
            name: (*name).to_owned(),
            filter: condition.map(Into::into),
            value: Some((*value).to_owned()),
            extra: Vec::new(),
        }));
        table.attributes = rows;
    }
}

/// An empty one takes the comment away.
fn description(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

fn name_of(owner: Owner, table: &Table) -> Option<String> {
    owner.map(|at| table.columns[at].name.clone())
}

fn owner_named(column: &Option<String>, table: &Table) -> Option<Owner> {
    column.as_ref().map_or(Some(None), |name| table.column_position(name).map(Some))
}
