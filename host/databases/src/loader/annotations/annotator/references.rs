//! References that annotations state, and guesses that they strike out.

use super::super::annotation::{Annotation, Fact};
use super::super::edits::{Owner, StatedReference};
use super::super::pattern::is_pattern;
use super::super::targets::Targets;
use super::{Annotator, Miss, narrowness_of};
use ivd_catalog::model::{AnnotatedReference, Field, KeyColumn, Value};
use ivd_catalog::relationships::WHEN;

/// A reference as it was written.
pub struct Wanted<'a> {
    pub annotation: &'a Annotation,
    /// With none, it is from the annotation's own column.
    pub columns: &'a [String],
    /// `TABLE` or `TABLE.COLUMN`.
    pub target: &'a str,
    /// With none, it is to the key.
    pub referenced: &'a [String],
    pub condition: Option<&'a str>,
}

impl<'a> Annotator<'_, 'a> {
    pub(super) fn refer(
        &mut self,
        from: usize,
        owner: Owner,
        wanted: &Wanted<'a>,
    ) -> Result<(), Miss> {
        let (target, referenced) = self.split_target(wanted);
        let own = self.own_columns(from, owner, wanted)?;
        if !referenced.is_empty() && referenced.len() != own.len() {
            let why = format!("a reference to {target} needs as many columns there as here");
            return Err(Miss::Other(why));
        }
        let condition = wanted.condition.map(|text| self.condition(from, text)).transpose()?;
        let tables = &self.catalog.tables;
        for to in self.targets_of(from, wanted.annotation, target)? {
            let theirs = |name: &&str| match self.names.column(to, name) {
                Some(at) => Ok(tables[to].columns[at].name.clone()),
                None => Err(Miss::Other(self.names.no_column(&tables[to].name, to, name))),
            };
            let mut theirs =
                referenced.iter().map(theirs).collect::<Result<Vec<_>, _>>()?.into_iter();
            let pair = |at: &usize| KeyColumn::new(&tables[from].columns[*at].name, theirs.next());
            let mut columns: Vec<_> = own.iter().map(pair).collect();
            let when = |sql| Field { name: WHEN.to_owned(), value: Value::Text(sql) };
            columns[0].extra.extend(condition.clone().map(when));
            let stated = StatedReference {
                reference: AnnotatedReference { target: tables[to].name.clone(), columns },
                narrowness: narrowness_of(wanted.annotation),
                is_declared: matches!(wanted.annotation.fact, Fact::Reference { .. }),
            };
            let known = self.edits.tables[from].references.entry(own.clone()).or_default();
            known.retain(|it| {
                it.narrowness >= stated.narrowness || it.reference.condition().is_some()
            });
            known.push(stated);
        }
        Ok(())
    }

    pub(super) fn reject(
        &mut self,
        from: usize,
        owner: Owner,
        wanted: &Wanted<'a>,
    ) -> Result<(), Miss> {
        let (target, _) = self.split_target(wanted);
        let column = self.own_columns(from, owner, wanted)?[0];
        for to in self.targets_of(from, wanted.annotation, target)? {
            let (name, edits) = (&self.catalog.tables[to].name, &mut self.edits.tables[from]);
            edits.rejected.push((column, name.clone()));
            // It is also the way to make an exception to a pattern.
            if let Some(known) = edits.references.get_mut([column].as_slice()) {
                let narrowness = narrowness_of(wanted.annotation);
                known.retain(|it| it.narrowness >= narrowness || it.reference.target != *name);
            }
        }
        Ok(())
    }

    fn own_columns(
        &self,
        table: usize,
        owner: Owner,
        wanted: &Wanted<'_>,
    ) -> Result<Vec<usize>, Miss> {
        let named = |name: &String| {
            self.names.column(table, name).ok_or_else(|| Miss::Column(name.clone()))
        };
        match (wanted.columns, owner) {
            ([], Some(column)) => Ok(vec![column]),
            ([], None) => {
                let target = wanted.target;
                Err(Miss::Other(format!("a reference to {target} needs a column to start from")))
            }
            (names, _) => names.iter().map(named).collect(),
        }
    }

    /// The table and its columns. The whole text is tried as a table first.
    fn split_target(&mut self, wanted: &Wanted<'a>) -> (&'a str, Vec<&'a str>) {
        let Wanted { target, referenced, .. } = *wanted;
        let mut is_table = |name: &str| !self.names.tables(name).is_empty();
        match target.rsplit_once('.').filter(|_| referenced.is_empty()) {
            Some((table, column)) if !is_table(target) && is_table(table) => (table, vec![column]),
            _ => (target, referenced.iter().map(String::as_str).collect()),
        }
    }

    /// The tables that a target's name means for one referring table.
    fn targets_of(
        &mut self,
        from: usize,
        annotation: &Annotation,
        name: &'a str,
    ) -> Result<Vec<usize>, Miss> {
        let tables = &self.catalog.tables;
        // Under a pattern, each tenant refers to its own schema.
        let schema = tables[from].schema.as_ref().filter(|_| is_pattern(&annotation.table));
        let neighbour = schema.and_then(|schema| self.names.table(&format!("{schema}.{name}")));
        if let Some(named) = neighbour.or_else(|| self.names.table(name)) {
            return Ok(vec![named]);
        }
        let fitting = self.names.tables(name);
        if fitting.is_empty() {
            return Err(Miss::Other(self.names.no_table(name)));
        }
        let targets =
            self.targets.entry(name).or_insert_with(|| Targets::new(name, &fitting, tables));
        let found = targets.of(&tables[from], &annotation.table, &self.catalog.default_schema);
        if found.is_empty() {
            return Err(Miss::Other(format!(
                "none of the tables that fit {name} is of the same firm or schema as {}; name the \
                 target exactly, or narrow the pattern",
                tables[from].name
            )));
        }
        self.pattern_matches += found.len() - 1;
        Ok(found)
    }
}
