//! An application's own dictionary: the labels, help, references and codes that it keeps in
//! tables. Each is a file of fixed queries, of which some are built in.

mod definition;
mod facts;
mod plan;

use super::annotations::{Reading, Source};
use crate::engines::{Connection, Result, Version};
use crate::options::DictionaryChoice;
use definition::Definition;
use ivd_catalog::{Catalog, TableFinder};
use ivd_settings::setting::{Setting, Surroundings};
use ivd_settings::{ConfigError, text_file};
pub use plan::{DictionaryPlan, DictionaryRows};
use toml::de::DeValue;

/// Each one's name, and its file.
const BUILT_IN: [(&str, &str); 3] = [
    ("odoo", include_str!("odoo.toml")),
    ("frappe", include_str!("frappe.toml")),
    ("idempiere", include_str!("idempiere.toml")),
];

/// The built-in dictionary whose tables a catalog has.
pub fn suggest(catalog: &Catalog) -> Option<&'static str> {
    let finder = TableFinder::new(&catalog.tables).ok()?;
    let fits = |it: Definition| it.required_tables().all(|name| finder.find(name).is_some());
    BUILT_IN.iter().find(|(_, text)| Definition::parse(text).is_ok_and(fits)).map(|(name, _)| *name)
}

impl Setting for DictionaryChoice {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let given = String::read(value, around)?;
        match BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim())) {
            Some((name, text)) => Ok(Self::BuiltIn { name, text }),
            None if given.to_lowercase().ends_with(".toml") => {
                Ok(Self::File(around.folder.join(given)))
            }
            None => {
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                Err(format!(
                    "must be {names}, or a .toml file of queries; a CSV goes in `annotations`"
                ))
            }
        }
    }
}

pub struct Dictionary {
    choice: DictionaryChoice,
    /// The digest of its text, or of why there was none.
    seen: Option<Version>,
    /// From the last text that was not broken.
    definition: Definition,
    /// The digest of that text.
    sound: Option<Version>,
    /// Of the latest text, by line.
    problems: Vec<(usize, String)>,
}

impl Dictionary {
    pub fn new(choice: DictionaryChoice) -> Self {
        Self {
            choice,
            seen: None,
            definition: Definition::default(),
            sound: None,
            problems: Vec::new(),
        }
    }

    pub fn version(&self) -> Version {
        Version::of(&(self.seen, self.sound))
    }

    /// Those that its queries name.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.definition.queries.iter().flat_map(|query| query.tables())
    }

    /// Reads its file again.
    pub fn refresh(&mut self) {
        let text = match &self.choice {
            DictionaryChoice::BuiltIn { text, .. } => Ok((*text).to_owned()),
            DictionaryChoice::File(path) => text_file::read(path, definition::MAX_BYTES as u64),
        };
        let text = text.map_err(|error| format!("the file cannot be read: {error:#}"));
        let digest = Version::of(&text);
        if self.seen.replace(digest) == Some(digest) {
            return;
        }
        let by_line =
            |error: ConfigError| error.problems().map(|(line, why)| (line, why.into())).collect();
        let parsed = text.map_err(|why| vec![(0, why)]);
        self.problems = match parsed.and_then(|text| Definition::parse(&text).map_err(by_line)) {
            Ok(definition) => {
                (self.definition, self.sound) = (definition, self.seen);
                Vec::new()
            }
            Err(problems) => problems,
        };
    }

    pub fn plan(&self, native: &Catalog, connection: &dyn Connection) -> Result<DictionaryPlan> {
        DictionaryPlan::new(&self.definition, native, connection)
    }

    pub fn annotations(&self, rows: DictionaryRows) -> Source {
        let problems = [self.problems.clone(), rows.problems].concat();
        let mut reading = Reading { problems, ..Reading::default() };
        for (line, rows) in rows.results {
            match facts::annotations(line, &rows) {
                Ok(annotations) => reading.annotations.extend(annotations),
                Err(why) => reading.problems.push((line, why)),
            }
        }
        let origin = match &self.choice {
            DictionaryChoice::BuiltIn { name, .. } => format!("the dictionary {name}"),
            DictionaryChoice::File(path) => path.display().to_string(),
        };
        Source { origin, reading, reports_misses: false }
    }
}
