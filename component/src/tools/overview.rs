//! `ivd__overview`: the map that an agent reads first.

use crate::error::excerpt;
use crate::model::{Part, Table};
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, index, to_json};
use ivd_discovery::{Index, Placed, Request};
use serde::Serialize;
use std::collections::BTreeMap;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__overview",
    title: "Map the database",
    description: "Start here. Gives the core tables by subject, and how the schema names keys, \
        tenants and deleted rows.",
    parameters: &[AREA, DATABASE],
    run,
};

const AREA: Parameter = Parameter::text("area", "Opens one subject: an area, a table or a word.");

const NEEDED: &[Part] = &[Part::Tables, Part::Columns];
const DRAWN_ON: &[Part] = &[Part::Tables, Part::Columns, Part::Relations, Part::RefTables];

const MAX_BYTES: usize = 8_000;
/// The most that the habits take of those, and the descriptions.
const HABIT_BYTES: usize = 2_000;
const DESCRIPTION_BYTES: usize = 2_500;
const MAX_DESCRIPTION_CHARS: usize = 60;
/// The tables of further areas are listed together.
const MAX_AREAS: usize = 40;
const OTHER: &str = "(other)";

#[derive(Serialize)]
struct Map<'a> {
    database: &'a str,
    dialect: &'a str,
    /// How many tables there are to show, with a family as one.
    total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    habits: Vec<String>,
    areas: Vec<Area>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    descriptions: BTreeMap<String, String>,
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Area {
    /// The name of its most central table.
    area: String,
    total: usize,
    tables: Vec<String>,
    #[serde(skip)]
    head: Option<u32>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let area = arguments.text(&AREA)?;
    let database = Database::open(arguments)?;
    database.require(NEEDED)?;

    let index = index::open(&database)?;
    let overview = index.overview();
    let (mut tables, mut habits) = (with_few_areas(&overview.tables), overview.habits);
    if let Some(area) = &area {
        tables = open(area, &database, &index, &overview.tables, tables)?;
        habits.clear();
    }
    let mut room = Room(HABIT_BYTES);
    habits.retain(|habit| room.take(habit));
    let more = match area {
        Some(_) => {
            "These are its most central tables. ivd__list_tables lists by a part of the name."
        }
        None => "These are the most central tables. Give area to see all of one subject.",
    };
    let mut map = Map {
        database: &database.summary.database,
        dialect: &database.summary.dialect,
        total: tables.len(),
        habits,
        areas: Vec::new(),
        descriptions: BTreeMap::new(),
        truncated: false,
        notes: [database.notes(DRAWN_ON), vec![more.to_owned()]].concat(),
    };
    map.fill(&database, &tables);
    map.notes.pop_if(|_| !map.truncated);
    Ok(to_json(&map))
}

/// Puts the tables of the lesser areas in none.
fn with_few_areas(tables: &[Placed]) -> Vec<Placed> {
    let heads = tables.iter().filter(|it| it.area == Some(it.table)).take(MAX_AREAS);
    let heads: Vec<u32> = heads.map(|it| it.table).collect();
    tables
        .iter()
        .map(|it| Placed { area: it.area.filter(|head| heads.contains(head)), ..*it })
        .collect()
}

/// The tables of the area that has the table of this name, or else the best table for these words.
fn open(
    area: &str,
    database: &Database,
    index: &Index<'_>,
    all: &[Placed],
    mapped: Vec<Placed>,
) -> Result<Vec<Placed>, ToolError> {
    if area.trim() == OTHER {
        return Ok(mapped.into_iter().filter(|it| it.area.is_none()).collect());
    }
    let by_words = || {
        let entities = &[area.to_owned()];
        let found = index.find(&Request { entities, limit: 1, ..Request::default() }).ok()?;
        Some(found.tables.first()?.table)
    };
    let table = database.find(area)?.map(|it| it.table.id).or_else(by_words).ok_or_else(|| {
        ToolError::InvalidArgument(format!(
            "No area or table is called {}. Leave `area` out to see the areas.",
            excerpt(area)
        ))
    })?;
    let families = index.families();
    let copies = families.of(table).map_or(std::slice::from_ref(&table), |it| &it.members);
    let own = all.iter().find(|it| copies.contains(&it.table));
    let is_near = |it: &&Placed| {
        own.is_some_and(|own| it.table == own.table || (it.area.is_some() && it.area == own.area))
    };
    Ok(all.iter().filter(is_near).copied().collect())
}

/// How many bytes are left.
struct Room(usize);

impl Room {
    /// Takes what a value and the comma after it need, if that is left.
    fn take(&mut self, value: &impl Serialize) -> bool {
        self.0.checked_sub(to_json(value).len() + 1).map(|left| self.0 = left).is_some()
    }
}

impl Map<'_> {
    /// Adds tables, the most central first, for as long as they fit.
    fn fill(&mut self, database: &Database, tables: &[Placed]) {
        let frame = to_json(self).len() + r#","descriptions":{}"#.len();
        let (mut room, mut description_room) =
            (Room(MAX_BYTES.saturating_sub(frame)), Room(DESCRIPTION_BYTES));
        for placed in tables {
            let Some(table) = database.catalog.table(placed.table) else { continue };
            if !self.add(&table.name, placed.area, tables, &mut room) {
                self.truncated = true;
                break;
            }
            let described =
                (description_room.0 > MAX_DESCRIPTION_CHARS).then(|| description(database, &table));
            let entry = described.flatten().map(|text| (table.name, text));
            self.descriptions.extend(entry.filter(|it| description_room.take(it) && room.take(it)));
        }
        self.areas.sort_by_key(|area| area.head.is_none());
    }

    fn add(&mut self, name: &str, head: Option<u32>, all: &[Placed], room: &mut Room) -> bool {
        if let Some(area) = self.areas.iter_mut().find(|area| area.head == head) {
            return room.take(&name).then(|| area.tables.push(name.to_owned())).is_some();
        }
        let area = Area {
            area: head.map_or(OTHER, |_| name).to_owned(),
            total: all.iter().filter(|it| it.area == head).count(),
            tables: vec![name.to_owned()],
            head,
        };
        room.take(&area).then(|| self.areas.push(area)).is_some()
    }
}

/// The start of a table's description, or else of its caption. A view takes its storage table's.
fn description(database: &Database, table: &Table) -> Option<String> {
    let subject = database.subject(table.clone());
    let text = [subject.table].into_iter().chain(subject.storage).find_map(|layer| {
        let captions = || database.catalog.captions(layer.id).into_iter();
        layer
            .description
            .or_else(|| captions().take_while(|it| it.column.is_none()).find_map(|it| it.caption))
    })?;
    Some(match text.char_indices().nth(MAX_DESCRIPTION_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    })
}
