//! Writes annotations into a catalog.

use super::{Annotation, Fact};
use crate::engines::Result;
use ivd_catalog::model::{AnnotatedReference, Attribute, COLUMN, Caption, KeyColumn, Part, Table};
use ivd_catalog::names::Likeness;
use ivd_catalog::{Catalog, TableFinder};
use std::collections::HashMap;

pub struct Annotator<'a> {
    catalog: &'a mut Catalog,
    finder: TableFinder,
    /// What was said of each table that is not there, since a dictionary names one on many rows.
    unknown: HashMap<String, String>,
    /// The descriptions that changed, by table and column.
    described: HashMap<(String, Option<String>), Option<String>>,
}

impl<'a> Annotator<'a> {
    pub fn new(catalog: &'a mut Catalog) -> Result<Self> {
        let finder = TableFinder::new(&catalog.tables)?;
        Ok(Self { catalog, finder, unknown: HashMap::new(), described: HashMap::new() })
    }

    /// The error says what the catalog does not have.
    pub fn add(&mut self, annotation: &Annotation) -> Result<(), String> {
        let at = self.table(&annotation.table)?;
        let position =
            annotation.column.as_deref().map(|name| column(&self.catalog.tables[at], name));
        let position = position.transpose()?;
        let table = &mut self.catalog.tables[at];
        let column = position.map(|at| table.columns[at].name.clone());
        match &annotation.fact {
            Fact::Description(text) => {
                let text = Some(text.clone()).filter(|text| !text.is_empty());
                self.described.insert((table.name.clone(), column), text.clone());
                *position.map_or(&mut table.description, |at| &mut table.columns[at].description) =
                    text;
            }
            Fact::Caption { language, text } => {
                let (language, caption) = (language.clone(), Some(text.clone()));
                match table
                    .captions
                    .iter_mut()
                    .find(|it| it.column == column && it.language == language)
                {
                    Some(known) => known.caption = caption,
                    None => table.captions.push(Caption {
                        column,
                        language,
                        caption,
                        ..Caption::default()
                    }),
                }
                self.fill(Part::Localization);
            }
            Fact::Attribute { name, value, condition } => {
                let (name, value, filter) = (name.clone(), Some(value.clone()), condition.clone());
                table
                    .attributes
                    .retain(|it| (&it.column, &it.name, &it.filter) != (&column, &name, &filter));
                table.attributes.push(Attribute { column, name, value, filter, extra: Vec::new() });
                self.fill(Part::Attributes);
            }
            Fact::Reference { columns, target, referenced } => {
                let columns = if columns.is_empty() { column.as_slice() } else { columns };
                self.refer(at, columns, target, referenced)?;
            }
        }
        Ok(())
    }

    /// Search has a list of its own in `ivd` mode, which must show the new descriptions too.
    pub fn finish(self) {
        for object in self.catalog.objects.iter_mut().flatten() {
            let key = match &object.parent {
                Some(table) if object.kind == COLUMN => (table.clone(), Some(object.name.clone())),
                _ => (object.name.clone(), None),
            };
            if let Some(description) = self.described.get(&key) {
                object.description.clone_from(description);
            }
        }
    }

    fn refer(
        &mut self,
        from: usize,
        columns: &[String],
        target: &str,
        referenced: &[String],
    ) -> Result<(), String> {
        let dotted = target
            .rsplit_once('.')
            .filter(|_| referenced.is_empty() && self.finder.find(target).is_none());
        let (to, referenced) =
            match dotted.and_then(|(table, column)| Some((self.finder.find(table)?, column))) {
                Some((table, column)) => (table, vec![column.to_owned()]),
                None => (self.table(target)?, referenced.to_vec()),
            };
        if columns.is_empty() {
            return Err(format!("a reference to {target} needs a column to start from"));
        }
        if !referenced.is_empty() && referenced.len() != columns.len() {
            return Err(format!("a reference to {target} needs as many columns there as here"));
        }
        let positions = |table: usize, names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|name| column(&self.catalog.tables[table], name)).collect()
        };
        let (own, theirs) = (positions(from, columns)?, positions(to, &referenced)?);
        let target = &self.catalog.tables[to];
        let mut theirs = theirs
            .iter()
            .map(|at| target.columns[*at].name.clone())
            .collect::<Vec<_>>()
            .into_iter();
        let mut reference = AnnotatedReference { target: target.name.clone(), columns: Vec::new() };
        let table = &mut self.catalog.tables[from];
        for at in own {
            let column = &mut table.columns[at];
            if !column.ref_tables.contains(&reference.target) {
                column.ref_tables.push(reference.target.clone());
            }
            reference.columns.push(KeyColumn::new(&column.name, theirs.next()));
        }
        table.annotated_references.push(reference);
        self.fill(Part::RefTables);
        Ok(())
    }

    /// Annotations stand in for an `IVD$` source that is missing.
    fn fill(&mut self, part: Part) {
        self.catalog
            .gaps
            .iter_mut()
            .filter(|gap| gap.part == part)
            .for_each(|gap| gap.substituted = true);
    }

    fn table(&mut self, name: &str) -> Result<usize, String> {
        self.finder.find(name).ok_or_else(|| {
            let names = self.catalog.tables.iter().map(|table| table.name.as_str());
            let explain = || format!("there is no table {name}{}", nearest(name, names));
            self.unknown.entry(name.to_owned()).or_insert_with(explain).clone()
        })
    }
}

fn column(table: &Table, name: &str) -> Result<usize, String> {
    table.column_position(name).ok_or_else(|| {
        let names = table.columns.iter().map(|column| column.name.as_str());
        format!("{} has no column {name}{}", table.name, nearest(name, names))
    })
}

fn nearest<'a>(wanted: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> String {
    let nearest = Likeness::to(wanted).nearest(names.clone(), 1).pop().and_then(|at| names.nth(at));
    nearest.map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}
