//! The catalog that a call is about, read by the view-first rule.

use crate::model::{Column, Gap, Part, Summary, Table};
use crate::query::{Catalog, Error, Hit, SearchField, SearchQuery, Window};
use crate::{Arguments, Parameter, ToolError, typed_name};
use ivd_catalog::names;

/// A table `NS_X` stores the rows of the view `X`.
pub const STORAGE_PREFIX: &str = ivd_catalog::model::STORAGE_PREFIX;

/// The parameter that every `ivd__*` tool has.
pub const DATABASE: Parameter = Parameter::text("database", "Omit for the default.");

const SUGGESTIONS: usize = 5;

/// One snapshot of one database.
pub struct Database {
    /// The host's handle, for every other question.
    pub catalog: Catalog,
    /// What the snapshot is, and what it lacks.
    pub summary: Summary,
}

/// What a table's name stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// What SQL should use: `X`, for either name of a pair.
    pub table: Table,
    /// `NS_X`, for a pair.
    pub storage: Option<Table>,
    /// Whether the name was that of `NS_X`.
    pub named_storage: bool,
}

impl Database {
    /// Opens the database that the [`DATABASE`] argument chooses.
    pub fn open(arguments: &Arguments<'_>) -> Result<Self, ToolError> {
        Self::named(arguments.text(&DATABASE)?.as_deref())
    }

    /// Opens a record by name, or the default one.
    pub fn named(name: Option<&str>) -> Result<Self, ToolError> {
        let catalog = Catalog::open(name).map_err(|error| match error {
            // Netsim's words, which its clients match on.
            Error::UnknownDatabase => {
                ToolError::InvalidArgument(format!("database bulunamadi: {}", name.unwrap_or("")))
            }
            Error::NoDatabase => ToolError::Unavailable(
                "No database is registered. The server's operator must give it a URL, or add a \
                 [[database]] to its config."
                    .to_owned(),
            ),
            Error::Unreachable(why) => ToolError::Unavailable(why),
            Error::QueryFailed(why) => ToolError::QueryFailed(why),
        })?;
        Ok(Self { summary: catalog.summary(), catalog })
    }

    /// Finds a table by a name as typed. Several matches are an error that lists them.
    pub fn find(&self, typed: &str) -> Result<Option<Subject>, ToolError> {
        let found = typed_name::find(typed, |name| self.catalog.lookup(name));
        Ok(one_of(found, typed, |table| &table.name)?.map(|table| self.subject(table)))
    }

    /// Puts a table's view first, where it has one.
    pub fn subject(&self, table: Table) -> Subject {
        let pair = self.catalog.pair(table.id, STORAGE_PREFIX);
        let other_id =
            pair.map(|pair| if pair.view == table.id { pair.storage } else { pair.view });
        let named_storage = pair.is_some_and(|pair| pair.storage == table.id);
        match other_id.and_then(|id| self.catalog.table(id)) {
            Some(view) if named_storage => {
                Subject { table: view, storage: Some(table), named_storage }
            }
            storage => Subject { table, storage, named_storage },
        }
    }

    /// The view of the pair that a table is either half of.
    pub fn view_of(&self, table: u32) -> Option<Table> {
        self.catalog.table(self.catalog.pair(table, STORAGE_PREFIX)?.view)
    }

    /// The names nearest to one that matches no table, views first.
    pub fn suggestions(&self, typed: &str) -> Vec<String> {
        let mut names = Vec::new();
        // Twice as many, since both halves of a pair may be near.
        for table in self.catalog.similar(&typed_name::plain(typed), 2 * SUGGESTIONS as u32) {
            let name = self.view_of(table.id).unwrap_or(table).name;
            if !names.contains(&name) && names.len() < SUGGESTIONS {
                names.push(name);
            }
        }
        names
    }

    /// The first objects whose names hold a text.
    pub(crate) fn search_names(&self, text: &str, kind: Option<&str>, limit: u32) -> Vec<Hit> {
        let query = SearchQuery {
            text: text.to_owned(),
            field: SearchField::Name,
            storage_prefix: Some(STORAGE_PREFIX.to_owned()),
            kind: kind.map(str::to_owned),
            schema: None,
            window: Window { offset: 0, limit },
        };
        self.catalog.search(&query).hits
    }

    /// Says that a table does not exist, and what to try.
    pub fn no_such_table(&self, typed: &str) -> String {
        let nearest = match self.suggestions(typed).as_slice() {
            [] => String::new(),
            names => format!(" The nearest names: {}.", names.join(", ")),
        };
        format!(
            "There is no table or view {typed}.{nearest} ivd__search_objects finds one by a part \
             of its name or description."
        )
    }

    /// Why a part of the catalog is empty, if nothing could be read for it.
    pub fn missing(&self, part: Part) -> Option<&Gap> {
        self.summary.gaps.iter().find(|gap| gap.part == part && !gap.substituted)
    }

    /// Fails where a part that a tool cannot do without is missing.
    pub fn require(&self, parts: &[Part]) -> Result<(), ToolError> {
        let Some(gap) = parts.iter().find_map(|part| self.missing(*part)) else { return Ok(()) };
        Err(ToolError::QueryFailed(format!(
            "The catalog of {} cannot answer this: {} {}. The server's operator can run \
             `ivd-mcp check` to see how to mend it.",
            self.summary.database, gap.source, gap.reason
        )))
    }

    /// What a reader should know of a result that draws on these parts: their gaps, and the
    /// snapshot's age where it is stale.
    pub fn notes(&self, parts: &[Part]) -> Vec<String> {
        let gaps = self.summary.gaps.iter().filter(|gap| parts.contains(&gap.part));
        let mut notes: Vec<String> = gaps.map(gap_note).collect();
        notes.extend(self.summary.stale_seconds.map(|age| {
            format!("The database could not be checked for changes just now: this answer is {age} s old.")
        }));
        notes
    }
}

/// Finds a column by a name as typed. Several matches are an error that lists them.
pub(crate) fn find_column<'a>(
    columns: &'a [Column],
    typed: &str,
) -> Result<Option<&'a Column>, ToolError> {
    let names = columns.iter().map(|column| column.name.as_str());
    let found = typed_name::find(typed, |name| names::matches(names.clone(), name));
    one_of(found.into_iter().map(|at| &columns[at]).collect(), typed, |column| &column.name)
}

fn one_of<T>(mut found: Vec<T>, typed: &str, name: fn(&T) -> &str) -> Result<Option<T>, ToolError> {
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let names: Vec<&str> = found.iter().map(name).collect();
    Err(ToolError::InvalidArgument(format!(
        "{typed} could be any of: {}. Give one of these exactly.",
        names.join(", ")
    )))
}

fn gap_note(gap: &Gap) -> String {
    let part = match gap.part {
        Part::Objects => "the objects to search",
        Part::Tables => "tables",
        Part::Columns => "columns",
        Part::Relations => "constraints",
        Part::RefTables => "references",
        Part::Attributes => "attributes",
        Part::Localization => "captions",
    };
    let outcome = match gap.part {
        _ if !gap.substituted => "are unknown",
        Part::RefTables | Part::Attributes | Part::Localization => "come from annotations alone",
        _ => "come from the engine's own catalog",
    };
    format!("{} {}, so {part} {outcome}.", gap.source, gap.reason)
}

impl Subject {
    /// Tells a reader which name of a pair to use.
    pub fn storage_note(&self) -> Option<String> {
        let (view, storage) = (&self.table.name, &self.storage.as_ref()?.name);
        Some(format!(
            "Use {view} in SQL. {storage} is the storage and security layer behind it, with the \
             same columns; its keys, attributes and captions hold for {view} too."
        ))
    }
}
