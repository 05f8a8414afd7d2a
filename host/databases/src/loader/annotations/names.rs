//! Finds the tables and columns that an annotation names.
//!
//! Text is a pattern only where nothing is really called that.

use super::pattern::{NameSearch, is_pattern};
use crate::engines::Result;
use ivd_catalog::TableFinder;
use ivd_catalog::model::Table;
use ivd_catalog::names::{Likeness, Pattern, fold_case};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

/// Each costs a pass over all names.
const MAX_SUGGESTIONS: usize = 100;
/// More tables than this are not each asked for a column.
const FEW_TABLES: usize = 32;

/// Tables and columns go by their positions.
pub struct Names<'a> {
    tables: &'a [Table],
    finder: TableFinder,
    /// For each table, by their names without case. None where two differ in case alone.
    columns: Vec<OnceCell<HashMap<String, Option<usize>>>>,
    /// Over bare names, and over those with their schema.
    table_search: [OnceCell<NameSearch>; 2],
    /// Over the distinct names of columns, with the tables that have each.
    column_search: OnceCell<(NameSearch, Vec<Vec<usize>>)>,
    tables_by_pattern: HashMap<String, Rc<[usize]>>,
    tables_by_column: HashMap<String, Rc<[usize]>>,
    /// The remedy for each missing table, since a dictionary names one on many rows.
    suggested: HashMap<String, String>,
}

impl<'a> Names<'a> {
    pub fn new(tables: &'a [Table]) -> Result<Self> {
        Ok(Self {
            tables,
            finder: TableFinder::new(tables)?,
            columns: vec![OnceCell::new(); tables.len()],
            table_search: Default::default(),
            column_search: OnceCell::new(),
            tables_by_pattern: HashMap::new(),
            tables_by_column: HashMap::new(),
            suggested: HashMap::new(),
        })
    }

    /// The one table of this name.
    pub(super) fn table(&self, name: &str) -> Option<usize> {
        self.finder.find(name)
    }

    /// The table of this name, or else those that fit it as a pattern, in order.
    pub fn tables(&mut self, name: &str) -> Rc<[usize]> {
        if let Some(known) = self.tables_by_pattern.get(name) {
            return Rc::clone(known);
        }
        let named = self.table(name);
        if named.is_some() || !is_pattern(name) {
            return named.as_slice().into();
        }
        let has_schema = name.contains('.');
        let spelling = |table: &Table| match table.schema.as_ref().filter(|_| has_schema) {
            Some(schema) => format!("{schema}.{}", table.bare_name),
            None => table.bare_name.clone(),
        };
        let search = self.table_search[usize::from(has_schema)]
            .get_or_init(|| NameSearch::new(self.tables.iter().map(spelling).collect()));
        let found: Rc<[usize]> = search.find(name).into();
        self.tables_by_pattern.insert(name.to_owned(), Rc::clone(&found));
        found
    }

    /// The one column of this name.
    pub(super) fn column(&self, table: usize, name: &str) -> Option<usize> {
        let own = &self.tables[table];
        let positions = self.columns[table].get_or_init(|| {
            let mut positions = HashMap::with_capacity(own.columns.len());
            for (at, column) in own.columns.iter().enumerate() {
                positions
                    .entry(fold_case(&column.name))
                    .and_modify(|it| *it = None)
                    .or_insert(Some(at));
            }
            positions
        });
        positions.get(&fold_case(name))?.or_else(|| own.column_position(name))
    }

    /// In each of some tables, the column of this name, or else those that fit it as a pattern.
    pub(super) fn columns(&mut self, tables: &[usize], name: &str) -> Vec<(usize, usize)> {
        let owners = (tables.len() > FEW_TABLES).then(|| self.tables_with(name));
        let tables: Vec<usize> = match owners.filter(|owners| owners.len() < tables.len()) {
            Some(owners) => {
                owners.iter().copied().filter(|at| tables.binary_search(at).is_ok()).collect()
            }
            None => tables.to_vec(),
        };
        let pattern = is_pattern(name).then(|| Pattern::new(name));
        let mut found = Vec::new();
        for table in tables {
            match (self.column(table, name), &pattern) {
                (Some(column), _) => found.push((table, column)),
                (None, Some(pattern)) => {
                    let columns = self.tables[table].columns.iter().zip(0..);
                    let fitting = columns.filter(|(column, _)| pattern.matches(&column.name));
                    found.extend(fitting.map(|(_, column)| (table, column)));
                }
                (None, None) => {}
            }
        }
        found
    }

    /// The tables that have a column which fits a name or pattern.
    fn tables_with(&mut self, column: &str) -> Rc<[usize]> {
        let (search, owners) = self.column_search.get_or_init(|| {
            let mut owners: HashMap<&str, Vec<usize>> = HashMap::new();
            for (at, table) in self.tables.iter().enumerate() {
                table.columns.iter().for_each(|it| owners.entry(&it.name).or_default().push(at));
            }
            let (names, owners) = owners.into_iter().map(|(name, at)| (name.into(), at)).unzip();
            (NameSearch::new(names), owners)
        });
        let find = || {
            let found = search.find(column).into_iter().flat_map(|name| &owners[name]);
            let mut tables: Vec<usize> = found.copied().collect();
            tables.sort_unstable();
            tables.dedup();
            tables.into()
        };
        Rc::clone(self.tables_by_column.entry(fold_case(column)).or_insert_with(find))
    }

    /// Says that nothing goes by a table's name or pattern.
    pub(super) fn no_table(&mut self, name: &str) -> String {
        if !self.suggested.contains_key(name) && self.suggested.len() < MAX_SUGGESTIONS {
            let names = self.tables.iter().map(|table| table.name.as_str());
            self.suggested.insert(name.to_owned(), remedy(name, names));
        }
        let remedy = self.suggested.get(name).map_or("", String::as_str);
        match is_pattern(name) {
            true => format!("no table fits the pattern {name}{remedy}"),
            false => format!("there is no table {name}{remedy}"),
        }
    }

    /// Says that a table, or the tables that were `named` by a pattern, lack a column.
    pub(super) fn no_column(&self, named: &str, table: usize, name: &str) -> String {
        let own = &self.tables[table];
        let owner = if is_pattern(named) { named } else { &own.name };
        let remedy = remedy(name, own.columns.iter().map(|column| column.name.as_str()));
        match is_pattern(name) {
            true => format!("no column of {owner} fits the pattern {name}{remedy}"),
            false => format!("{owner} has no column {name}{remedy}"),
        }
    }
}

fn remedy<'a>(wanted: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> String {
    let nearest = Likeness::to(wanted).nearest(names.clone(), 1).pop().and_then(|at| names.nth(at));
    match nearest {
        Some(name) if is_pattern(wanted) => format!("; correct it to fit a name such as {name}"),
        Some(name) => format!("; did you mean {name}?"),
        None if is_pattern(wanted) => {
            "; it must fit a whole name, with * for any run and ? for one letter".to_owned()
        }
        None => "; correct the name, or take the annotation out".to_owned(),
    }
}
