//! What one row of a data dictionary says.

use super::super::annotation::{Fact, TermEntry};
use super::cell::unprotect;
use super::headings::{Heading, Headings};
use ::csv::StringRecord;
use ivd_catalog::names::fold_accents;

const YES: [&str; 7] = ["yes", "y", "true", "1", "evet", "e", "dogru"];
const NO: [&str; 7] = ["no", "n", "false", "0", "hayir", "h", "yanlis"];

pub struct Row<'a> {
    headings: &'a Headings,
    cells: &'a StringRecord,
    /// Only a sheet that `ivd-mcp annotate` wrote has apostrophes that are no part of their cells.
    is_protected: bool,
}

impl<'a> Row<'a> {
    pub fn new(headings: &'a Headings, cells: &'a StringRecord) -> Self {
        let is_protected = [Heading::Confirmed, Heading::Filter].iter().any(|it| headings.has(it));
        Self { headings, cells, is_protected }
    }

    pub fn cell(&self, heading: &Heading) -> Option<&'a str> {
        let text = self.cells.get(self.headings.position(heading)?)?.trim();
        Some(if self.is_protected { unprotect(text) } else { text }).filter(|it| !it.is_empty())
    }

    pub fn table(&self) -> Option<String> {
        let name = self.cell(&Heading::Table)?;
        Some(
            self.cell(&Heading::Schema)
                .map_or_else(|| name.to_owned(), |it| format!("{it}.{name}")),
        )
    }

    /// What it says of its table or column.
    pub fn facts(&self) -> Result<Vec<Fact>, &'static str> {
        if self.cells.iter().skip(self.headings.meanings.len()).any(|text| !text.trim().is_empty())
        {
            return Err(
                "the row has more cells than the header; quote text that holds the delimiter",
            );
        }
        let cell = |heading| self.cell(&heading);
        let mut facts = Vec::from_iter(self.description().map(|it| Fact::Description(it.into())));
        for heading in self.headings.meanings.iter().flatten() {
            if let Heading::Caption(language) = heading
                && let Some(text) = self.cell(heading)
            {
                let language = language.as_deref().or(cell(Heading::Language)).map(Into::into);
                facts.push(Fact::Caption { language, text: text.into() });
            }
        }
        // The condition is the attribute's, where the row has one.
        let mut condition = cell(Heading::Condition);
        match (cell(Heading::Attribute), cell(Heading::Value)) {
            (Some(name), value) => {
                facts.push(Fact::attribute(name, value.unwrap_or_default(), condition.take()))
            }
            (None, None) => {}
            (None, Some(_)) => {
                return Err("the row has a value, but no attribute; put codes under values");
            }
        }
        let before = facts.len();
        facts.extend(self.references(condition)?);
        let values =
            |text: &str| Fact::Values { text: text.into(), condition: condition.map(Into::into) };
        facts.extend(cell(Heading::Values).map(values));
        if condition.is_some() && facts.len() == before {
            return Err("the row has a condition, but no attribute, ref_table or values; put a \
                        condition on a table's rows under filter");
        }
        facts.extend(cell(Heading::Filter).map(|text| Fact::Filter(text.into())));
        Ok(facts)
    }

    /// The term that it defines. `table` is the row's own, where it has one.
    pub fn term(&self, line: usize, table: Option<&String>) -> Option<TermEntry> {
        let list = |heading| {
            let items = self.cell(&heading).unwrap_or_default().split(['|', ',', ';', '\n']);
            items.map(str::trim).filter(|item| !item.is_empty()).map(String::from)
        };
        Some(TermEntry {
            line,
            name: self.cell(&Heading::Term)?.into(),
            synonyms: list(Heading::Synonyms).collect(),
            definition: self
                .cell(&Heading::Definition)
                .or(self.cell(&Heading::Description))
                .map(Into::into),
            tables: table.cloned().into_iter().chain(list(Heading::Tables)).collect(),
        })
    }

    /// On a term's row, a definition is the term's, and so is a description that has no other owner.
    fn description(&self) -> Option<&'a str> {
        let has = |heading| self.cell(&heading).is_some();
        match self.headings.has(&Heading::Description) {
            true if has(Heading::Term) && !has(Heading::Table) && !has(Heading::Column) => None,
            true => self.cell(&Heading::Description),
            false if has(Heading::Term) && !has(Heading::Column) => None,
            false => self.cell(&Heading::Definition),
        }
    }

    /// Its `ref_table`, and what it says of a guess.
    fn references(&self, condition: Option<&str>) -> Result<Vec<Fact>, &'static str> {
        let cell = |heading| self.cell(&heading);
        let mut facts = match (cell(Heading::RefTable), cell(Heading::RefColumn)) {
            (Some(target), column) => vec![Fact::Reference {
                columns: Vec::new(),
                target: target.into(),
                referenced: Vec::from_iter(column.map(Into::into)),
                condition: condition.map(Into::into),
            }],
            (None, None) => Vec::new(),
            (None, Some(_)) => return Err("the row has a ref_column, but no ref_table"),
        };
        let Some((guess, answer)) = cell(Heading::Guess).zip(cell(Heading::Confirmed)) else {
            return Ok(facts);
        };
        facts.push(match fold_accents(answer).as_str() {
            answer if YES.contains(&answer) => Fact::reference(guess, condition),
            answer if NO.contains(&answer) => Fact::NoReference(guess.into()),
            _ => return Err("confirmed must be yes, no or empty"),
        });
        Ok(facts)
    }
}
