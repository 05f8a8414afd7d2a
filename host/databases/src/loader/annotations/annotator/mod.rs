//! Matches annotations with a catalog, and gathers the edits that they ask for.

mod references;

use super::annotation::{Annotation, Fact, REF_TABLE, Source, TermEntry};
use super::condition::Condition;
use super::edits::{Edits, Owner};
use super::names::Names;
use super::pattern::{is_pattern, narrowness};
use super::targets::Targets;
use crate::engines::Result;
use ivd_catalog::meaning::Term;
use ivd_catalog::names::fold_case;
use ivd_catalog::{Catalog, codes};
use references::Wanted;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A few lines of `*` could otherwise fill any memory.
const MAX_PATTERN_MATCHES: usize = 5_000_000;
/// As many as one call of `catalog-query` gives.
const MAX_TERMS: usize = 10_000;

/// `'c` is the catalog's lifetime, and `'a` the annotations'.
pub struct Annotator<'c, 'a> {
    catalog: &'c Catalog,
    names: Names<'c>,
    conditions: HashMap<&'a str, Result<Condition, String>>,
    targets: HashMap<&'a str, Targets>,
    pattern_matches: usize,
    edits: Edits<'a>,
}

/// Why an annotation does not apply to one table.
enum Miss {
    /// Under a pattern this is no problem, so long as another table has the column.
    Column(String),
    ColumnOfCondition(String),
    Condition(String),
    Other(String),
}

/// Why an annotation applies to no table, by the part of it that is at fault.
enum Failure {
    Name(String),
    Condition(String),
}

impl<'c, 'a> Annotator<'c, 'a> {
    pub fn new(catalog: &'c Catalog) -> Result<Self> {
        let tables = catalog.tables.iter().map(|_| Default::default()).collect();
        Ok(Self {
            catalog,
            names: Names::new(&catalog.tables)?,
            conditions: HashMap::new(),
            targets: HashMap::new(),
            pattern_matches: 0,
            edits: Edits { tables, terms: BTreeMap::new() },
        })
    }

    /// Takes in one source, and gives what fits nothing, by line. Wherever in the source they
    /// stand, a name overrides a pattern, and a narrow pattern a wide one.
    pub fn add(&mut self, source: &'a Source) -> Vec<(usize, String)> {
        let reading = &source.reading;
        let mut annotations: Vec<_> = reading.annotations.iter().collect();
        annotations.sort_by_cached_key(|annotation| narrowness_of(annotation));
        let (mut problems, mut excused) = (Vec::new(), Vec::new());
        for annotation in annotations {
            match self.annotate(annotation) {
                Ok(()) => {}
                Err(Failure::Name(why)) if !source.reports_misses => excused.push(why),
                Err(Failure::Name(why) | Failure::Condition(why)) => {
                    problems.push((annotation.line, why))
                }
            }
        }
        if let Some(why) = excused.first().filter(|_| excused.len() == reading.annotations.len()) {
            problems.push((0, format!("nothing in it fits this catalog; for one, {why}")));
        }
        for entry in &reading.terms {
            problems.extend(self.define(entry).into_iter().map(|why| (entry.line, why)));
        }
        problems
    }

    pub fn finish(self) -> Edits<'a> {
        self.edits
    }

    fn annotate(&mut self, annotation: &'a Annotation) -> Result<(), Failure> {
        let (mut is_used, mut misses) = (false, Vec::new());
        for (table, owner) in self.owners(annotation).map_err(Failure::Name)? {
            match self.state(annotation, table, owner) {
                Ok(()) => is_used = true,
                Err(miss) => misses.push((table, miss)),
            }
        }
        let counts = |(_, miss): &(usize, Miss)| !is_used || matches!(miss, Miss::Other(_));
        let Some((table, miss)) = misses.into_iter().find(counts) else { return Ok(()) };
        let lacks = |column: &str| self.names.no_column(&annotation.table, table, column);
        Err(match miss {
            Miss::Column(name) => Failure::Name(lacks(&name)),
            Miss::ColumnOfCondition(name) => {
                Failure::Condition(format!("in the condition: {}", lacks(&name)))
            }
            Miss::Condition(why) => Failure::Condition(format!("the condition {why}")),
            Miss::Other(why) => Failure::Name(why),
        })
    }

    /// Each table that an annotation is about, with the column if it names one.
    fn owners(&mut self, annotation: &Annotation) -> Result<Vec<(usize, Owner)>, String> {
        let tables = self.names.tables(&annotation.table);
        let Some(first) = tables.first() else {
            return Err(self.names.no_table(&annotation.table));
        };
        let column = annotation.column.as_deref();
        let is_wide = is_pattern(&annotation.table) || column.is_some_and(is_pattern);
        if is_wide && self.pattern_matches > MAX_PATTERN_MATCHES {
            return Err(too_many_matches());
        }
        let owners: Vec<_> = match column {
            None => tables.iter().map(|table| (*table, None)).collect(),
            Some(name) => match self.names.columns(&tables, name) {
                found if found.is_empty() => {
                    return Err(self.names.no_column(&annotation.table, *first, name));
                }
                found => found.into_iter().map(|(table, column)| (table, Some(column))).collect(),
            },
        };
        self.pattern_matches += if is_wide { owners.len() } else { 0 };
        Ok(owners)
    }

    fn state(
        &mut self,
        annotation: &'a Annotation,
        table: usize,
        owner: Owner,
    ) -> Result<(), Miss> {
        let edits = &mut self.edits.tables[table];
        let wanted = |target, condition: &'a Option<String>| Wanted {
            annotation,
            columns: &[],
            target,
            referenced: &[],
            condition: condition.as_deref(),
        };
        match &annotation.fact {
            Fact::Description(text) => _ = edits.descriptions.insert(owner, text),
            Fact::Caption { language, text } => {
                edits.captions.insert((owner, language.as_deref()), text);
            }
            Fact::TranslatedDescription { language, text } => {
                edits.translated_descriptions.insert((owner, Some(language)), text);
            }
            Fact::Attribute { name, value, condition } => {
                edits.attributes.insert((owner, name, condition.as_deref()), value);
                // An attribute's condition need not be SQL. Where it is, there is a join as well.
                if name.eq_ignore_ascii_case(REF_TABLE) {
                    _ = self.refer(table, owner, &wanted(value, condition));
                }
            }
            Fact::Values { text, condition } => {
                check_values(text, owner).map_err(Miss::Other)?;
                edits.attributes.insert((owner, codes::ATTRIBUTE, condition.as_deref()), text);
            }
            Fact::Reference { columns, target, referenced, condition } => {
                self.refer(
                    table,
                    owner,
                    &Wanted { columns, referenced, ..wanted(target, condition) },
                )?;
            }
            Fact::NoReference(target) => self.reject(table, owner, &wanted(target, &None))?,
            Fact::Filter(text) => {
                let condition = self.condition(table, text)?;
                self.edits.tables[table].filters.push(condition);
            }
        }
        Ok(())
    }

    /// A condition as the catalog keeps it.
    fn condition(&mut self, table: usize, text: &'a str) -> Result<String, Miss> {
        let parse = || Condition::parse(text, &self.catalog.dialect);
        let parsed = self.conditions.entry(text).or_insert_with(parse).as_ref();
        let parsed = parsed.map_err(|why| Miss::Condition(why.clone()))?;
        let columns = &self.catalog.tables[table].columns;
        let spelling = |name: &str| Some(columns[self.names.column(table, name)?].name.as_str());
        parsed.bind(spelling).map_err(Miss::ColumnOfCondition)
    }

    /// Adds a term, or adds to one of the same name, and gives what is wrong with it.
    fn define(&mut self, entry: &TermEntry) -> Vec<String> {
        let key = fold_case(&entry.name);
        if self.edits.terms.len() >= MAX_TERMS && !self.edits.terms.contains_key(&key) {
            return vec![format!("there are over {MAX_TERMS} terms; keep those that agents need")];
        }
        let term = self.edits.terms.entry(key).or_insert_with(|| Term {
            name: entry.name.clone(),
            synonyms: Vec::new(),
            definition: None,
            tables: Vec::new(),
        });
        term.definition = entry.definition.clone().or(term.definition.take());
        term.synonyms.extend_from_slice(&entry.synonyms);
        let mut problems = Vec::new();
        for name in &entry.tables {
            let found = self.names.tables(name);
            self.pattern_matches += found.len();
            match found.is_empty() {
                true => problems.push(self.names.no_table(name)),
                false if self.pattern_matches > MAX_PATTERN_MATCHES => {
                    problems.push(too_many_matches())
                }
                false => {
                    term.tables.extend(found.iter().map(|at| self.catalog.tables[*at].name.clone()))
                }
            }
        }
        for list in [&mut term.synonyms, &mut term.tables] {
            let mut seen = HashSet::new();
            list.retain(|item| seen.insert(item.clone()));
        }
        problems
    }
}

/// The column decides first: `*`.`KIND` says more of that column than `ORDERS`.`*` does.
fn narrowness_of(annotation: &Annotation) -> (usize, usize) {
    (annotation.column.as_deref().map_or(usize::MAX, narrowness), narrowness(&annotation.table))
}

fn too_many_matches() -> String {
    format!("patterns fit over {MAX_PATTERN_MATCHES} tables and columns in all; narrow them")
}

/// Any text reads as some list, so a slip would go unseen.
fn check_values(text: &str, owner: Owner) -> Result<(), String> {
    let codes = codes::parse(text);
    let mut seen = HashSet::new();
    // `1: Loan` or `1 - Loan`
    let has_other_sign = |code: &codes::Code| {
        let parts = code.value.split_once(':').or(code.value.split_once(" - "));
        let is_number = |text: &str| text.trim().parse::<i64>().is_ok();
        code.label.is_none()
            && parts.is_some_and(|(value, label)| {
                is_number(value) && label.trim().starts_with(char::is_alphabetic)
            })
    };
    let is_undivided =
        matches!(&*codes, [one] if one.label.as_ref().is_some_and(|it| it.contains('=')));
    if owner.is_none() {
        Err("values belong to a column; name one".into())
    } else if is_undivided || codes.iter().any(has_other_sign) {
        Err("the values cannot be told apart; write them as 1=Loan|2=Refund".into())
    } else if let Some(twice) = codes.iter().find(|code| !seen.insert(&code.value)) {
        Err(format!("the value {} is listed twice; keep one", twice.value))
    } else {
        Ok(())
    }
}
