//! `ivd__find_tables`: the tables that a question is about.

use super::list_tables::Heading;
use crate::model::{Part, Table};
use crate::{Arguments, DATABASE, Database, Parameter, Tool, ToolError, index, to_json};
use ivd_discovery::{
    Found, HintKind, Index, MAX_ALTERNATIVES, MAX_NAME_WORDS, MAX_WORDS, Ranked, Request,
};
use serde::Serialize;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__find_tables",
    title: "Find tables",
    description: "Ranks the tables that a question needs, link tables too, with their columns. \
        It does far better with entities.",
    parameters: &[QUESTION, ENTITIES, VARIANT, LIMIT, DATABASE],
    run,
};

const QUESTION: Parameter =
    Parameter::text("question", "In plain words.").required().max_bytes(2_000);
const ENTITIES: Parameter = Parameter::list(
    "entities",
    "Each kind of record that it needs, with other names for it: [\"customer|partner\", \
     \"invoice line\"].",
)
.max_bytes(4_000);
const VARIANT: Parameter = Parameter::text("variant", "Of repeated tables: one of VARIANTS.");
const LIMIT: Parameter = Parameter::integer("limit", "", 1..=50, 10);

const NEEDED: &[Part] = &[Part::Tables, Part::Columns];
const OPTIONAL: &[Part] = &[Part::Relations, Part::RefTables, Part::Attributes, Part::Localization];

const MAX_ENTITIES: usize = 12;
const MAX_MATCHED_COLUMNS: usize = 8;
/// The best tables show their other columns too, which often saves a call to describe each.
const TABLES_IN_FULL: usize = 5;
const MAX_OTHER_COLUMNS: usize = 24;
const MAX_NEIGHBOURS: usize = 5;
const MAX_VARIANTS: usize = 12;

#[derive(Serialize)]
struct Answer<'a> {
    database: &'a str,
    question: &'a str,
    tables: Vec<Row<'a>>,
    dialect: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entities: Vec<Entity<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    terms: Vec<Term<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    examples: Vec<Example<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    more_tables: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Row<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    /// Of 100, which is the first table's.
    score: u32,
    matched_columns: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_columns: Vec<String>,
    /// How many columns are in neither list.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_columns: Option<usize>,
    /// The tables of this result that it refers to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<&'a str>,
    #[serde(flatten)]
    family: Option<Family<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Family<'a> {
    pattern: &'a str,
    /// The table's own first.
    variants: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    more_variants: Option<usize>,
}

#[derive(Serialize)]
struct Entity<'a> {
    entity: &'a str,
    /// The one that most likely stands for it, and then its close rivals.
    tables: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guessed: bool,
}

#[derive(Serialize)]
struct Term<'a> {
    term: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<&'a str>,
    tables: Vec<String>,
}

#[derive(Serialize)]
struct Example<'a> {
    question: &'a str,
    tables: Vec<String>,
    /// Only where the endpoint shows source.
    #[serde(skip_serializing_if = "Option::is_none")]
    sql: Option<&'a str>,
}

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let (question, entities) = (arguments.required_text(&QUESTION)?, entities(arguments)?);
    let (variant, limit) = (arguments.text(&VARIANT)?, arguments.integer(&LIMIT)? as usize);
    let database = Database::open(arguments)?;
    database.require(NEEDED)?;

    let index = index::open(&database)?;
    let request =
        Request { question: &question, entities: &entities, variant: variant.as_deref(), limit };
    let found = index.find(&request).map_err(|unknown| {
        index::unknown_variant(request.variant.unwrap_or_default(), &unknown.0)
    })?;
    let table = |id: &u32| database.catalog.table(*id);
    let names = |ids: &[u32]| ids.iter().filter_map(table).map(|it| it.name).collect::<Vec<_>>();
    let tables: Vec<(Table, &Ranked)> =
        found.tables.iter().filter_map(|it| Some((table(&it.table)?, it))).collect();
    let entities = entities.iter().zip(&found.entities).map(|(entity, it)| Entity {
        entity,
        tables: names(&it.tables),
        guessed: it.is_guess,
    });
    let hints = |kind| {
        let hints = found.hints.iter().filter(move |hint| hint.kind == kind);
        hints.map(|hint| (hint.titles[0].as_str(), hint.text.as_deref(), names(&hint.tables)))
    };
    let terms =
        hints(HintKind::Term).map(|(term, definition, tables)| Term { term, definition, tables });
    let examples =
        hints(HintKind::Example).map(|(question, sql, tables)| Example { question, tables, sql });
    Ok(to_json(&Answer {
        database: &database.summary.database,
        question: &question,
        tables: (0..tables.len()).map(|at| row(&database, &index, &tables, at)).collect(),
        dialect: &database.summary.dialect,
        entities: entities.collect(),
        terms: terms.collect(),
        examples: examples.collect(),
        notes: [database.notes(&[NEEDED, OPTIONAL].concat()), notes(&request, &found)].concat(),
        more_tables: names(&found.runners_up),
    }))
}

fn entities(arguments: &Arguments<'_>) -> Result<Vec<String>, ToolError> {
    let entities = arguments.list(&ENTITIES)?;
    if entities.len() > MAX_ENTITIES {
        let count = entities.len();
        return Err(ENTITIES.refuse(format_args!("has {count} items, of at most {MAX_ENTITIES}")));
    }
    Ok(entities)
}

fn notes(request: &Request<'_>, found: &Found) -> Vec<String> {
    let mut notes = Vec::new();
    if found.is_question_cut {
        notes.push(format!("Only the first {MAX_WORDS} words that carry meaning were used."));
    }
    if found.is_entity_cut {
        notes.push(format!(
            "Only the first {MAX_ALTERNATIVES} names of an entity were used, and the first \
             {MAX_NAME_WORDS} words of each."
        ));
    }
    if found.tables.is_empty() {
        notes.push(
            "No table has a word of this question. See ivd__overview for the names in use, and \
             give those that fit as entities."
                .to_owned(),
        );
    } else if found.entities.iter().any(|it| it.is_guess || it.tables.is_empty()) {
        notes.push(
            "No table is called like an entity that is guessed or has no tables. It may be a \
             column, or have another name in ivd__overview."
                .to_owned(),
        );
    }
    if request.variant.is_none() && found.tables.iter().any(|table| table.family.is_some()) {
        notes.push(
            "A table with a PATTERN is one of several copies, as for each firm or year, and is the \
             first of its VARIANTS. Give variant for another, and tell the user which you took."
                .to_owned(),
        );
    }
    notes
}

fn row<'a>(
    database: &Database,
    index: &Index<'_>,
    tables: &'a [(Table, &Ranked)],
    at: usize,
) -> Row<'a> {
    let (table, ranked) = &tables[at];
    let is_referred = |other: &&Table| {
        let mut edges = index.graph.edges(table.id);
        edges.any(|edge| edge.other == other.id && edge.is_outgoing && !edge.is_guess)
    };
    let referred = tables.iter().map(|(other, _)| other).filter(is_referred);
    let columns = database.catalog.columns(table.id);
    let matched = &ranked.columns[..ranked.columns.len().min(MAX_MATCHED_COLUMNS)];
    let room = if at < TABLES_IN_FULL { MAX_OTHER_COLUMNS } else { 0 };
    let others: Vec<usize> =
        (0..columns.len()).filter(|at| !matched.contains(at)).take(room).collect();
    let names = |places: &[usize]| {
        places.iter().filter_map(|at| Some(columns.get(*at)?.name.clone())).collect()
    };
    let beyond = |all: usize, shown: usize| all.checked_sub(shown).filter(|more| *more > 0);
    Row {
        heading: Heading::of(database, table),
        score: (100.0 * ranked.score / tables[0].1.score).ceil().min(100.0) as u32,
        matched_columns: names(matched),
        other_columns: names(&others),
        more_columns: beyond(columns.len(), matched.len() + others.len()),
        references: referred.take(MAX_NEIGHBOURS).map(|other| other.name.as_str()).collect(),
        family: ranked.family.as_ref().map(|(pattern, variants)| Family {
            pattern,
            variants: &variants[..variants.len().min(MAX_VARIANTS)],
            more_variants: beyond(variants.len(), MAX_VARIANTS),
        }),
    }
}
