//! A plan as SQL, with what a reader must know before using it.

use crate::Database;
use crate::dialect::table_name;
use crate::guides::shorten;
use crate::model::Table;
use ivd_catalog::names::same;
use ivd_discovery::joining::{Graph, Join, Joined, Origin, Plan, Way};
use ivd_sql::Spelling;
use serde::Serialize;

#[derive(Serialize)]
pub struct Path {
    sql: String,
    tables: Vec<String>,
    joins: Vec<Step>,
    multiplies_rows: bool,
    guessed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Step {
    table: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alias: Option<String>,
    origin: Origin,
    /// From the earlier table to this one.
    cardinality: &'static str,
    /// Whether an inner join may lose rows of the earlier table.
    optional: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    key_assumed: bool,
    /// What the referring column is for, where another competes with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

/// A table in one place of the clause.
struct Source {
    table: Table,
    alias: Option<String>,
}

pub struct Writer<'a> {
    pub database: &'a Database,
    pub graph: &'a Graph,
    pub spelling: Spelling,
    pub wanted: &'a [u32],
}

impl Writer<'_> {
    pub fn path(&self, plan: &Plan) -> Option<Path> {
        let sources = sources(
            plan.tables().map(|id| self.database.catalog.table(id)).collect::<Option<_>>()?,
        );
        let mut sql = format!("FROM {}", self.declaration(&sources[0]));
        let (mut joins, mut notes) = (Vec::new(), Vec::new());
        for (joined, new) in plan.joined.iter().zip(&sources[1..]) {
            let (way, earlier) = (joined.ways.first()?, &sources[joined.to]);
            sql += &format!(
                " JOIN {} ON {}",
                self.declaration(new),
                self.condition(way, earlier, new)
            );
            joins.push(self.step(joined, new));
            notes.extend(self.step_notes(joined, earlier, new));
        }
        notes.extend(self.shared_parents(plan, &sources));
        let ways = || plan.joined.iter().map(|joined| &joined.ways[0]);
        Some(Path {
            sql,
            tables: sources.into_iter().map(|source| source.table.name).collect(),
            joins,
            multiplies_rows: ways().any(multiplies),
            guessed: ways().any(|way| way.join.origin == Origin::Guess),
            notes,
        })
    }

    fn declaration(&self, source: &Source) -> String {
        let name = table_name(self.spelling, &source.table);
        source.alias.as_ref().map_or(name.clone(), |alias| format!("{name} {alias}"))
    }

    fn column(&self, source: &Source, column: &str) -> String {
        let bare_name = || self.spelling.quote(&source.table.bare_name).into_owned();
        format!(
            "{}.{}",
            source.alias.clone().unwrap_or_else(bare_name),
            self.spelling.quote(column)
        )
    }

    /// The referring side comes first.
    fn condition(&self, way: &Way, earlier: &Source, new: &Source) -> String {
        let (from, to) = if way.is_forward { (earlier, new) } else { (new, earlier) };
        let equality = |(own, other): &(String, String)| {
            format!("{} = {}", self.column(from, own), self.column(to, other))
        };
        way.join.columns.iter().map(equality).collect::<Vec<_>>().join(" AND ")
    }

    fn step(&self, joined: &Joined, new: &Source) -> Step {
        let Way { join, is_forward } = &joined.ways[0];
        Step {
            table: new.table.name.clone(),
            alias: new.alias.clone(),
            origin: join.origin,
            cardinality: match (join.is_unique, is_forward) {
                (true, _) => "one-to-one",
                (false, true) => "many-to-one",
                (false, false) => "one-to-many",
            },
            optional: join.is_nullable || !is_forward,
            key_assumed: join.is_assumed && join.origin != Origin::Guess,
            description: (joined.ways.len() > 1).then(|| self.description(join)).flatten(),
        }
    }

    fn description(&self, join: &Join) -> Option<String> {
        let (catalog, (name, _)) = (&self.database.catalog, join.columns.last()?);
        let subject = self.database.subject(catalog.table(join.from)?);
        let mut layers = [subject.table].into_iter().chain(subject.storage);
        let text = layers.find_map(|layer| {
            let column = catalog.columns(layer.id).into_iter().find(|it| same(&it.name, name));
            let captions = catalog.captions(layer.id).into_iter();
            let mut captions =
                captions.filter(|it| it.column.as_ref().is_some_and(|it| same(it, name)));
            column?.description.or_else(|| captions.find_map(|it| it.caption))
        });
        Some(shorten(&text?).to_owned())
    }

    fn step_notes(&self, joined: &Joined, earlier: &Source, new: &Source) -> Vec<String> {
        let (way, mut notes) = (&joined.ways[0], Vec::new());
        if way.join.origin == Origin::Guess {
            let condition = self.condition(way, earlier, new);
            notes
                .push(format!("{condition} is a guess from names and types: nothing declares it."));
        }
        if multiplies(way) {
            let (earlier, new) = (earlier.label(), new.label());
            notes.push(format!("Joining {new} multiplies rows: each row of {earlier} repeats for each of its rows there."));
        }
        if joined.ways.len() > 1 {
            let others = joined.ways[1..].iter().take(super::MAX_PATHS);
            let others: Vec<_> = others.map(|way| self.condition(way, earlier, new)).collect();
            notes.push(format!(
                "References compete. {} also joins on: {}.",
                new.label(),
                others.join("; ")
            ));
        }
        notes
    }

    /// Warns of each table that two others refer to, which pairs every row of one with the other's.
    fn shared_parents(&self, plan: &Plan, sources: &[Source]) -> Vec<String> {
        let warning = |(place, parent): (usize, &Source)| {
            let children = plan.joined.iter().zip(1..).filter_map(|(joined, own)| {
                let way = &joined.ways[0];
                let (from, to) = if way.is_forward { (joined.to, own) } else { (own, joined.to) };
                (to == place && !way.join.is_unique).then(|| sources[from].label())
            });
            let children: Vec<&str> = children.collect();
            let is_hub =
                self.graph.is_hub(parent.table.id) && !self.wanted.contains(&parent.table.id);
            let remedy = match is_hub {
                true => "It is a hub that many tables refer to, so this join may mean nothing.",
                false => "Aggregate each apart before you add up.",
            };
            let (names, parent) = (children.join(" and "), parent.label());
            (children.len() > 1)
                .then(|| format!("{names} only share {parent}, so their rows pair up. {remedy}"))
        };
        sources.iter().enumerate().filter_map(warning).collect()
    }
}

fn multiplies(way: &Way) -> bool {
    !way.is_forward && !way.join.is_unique
}

impl Source {
    fn label(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.table.name)
    }
}

/// Gives an alias to each table whose bare name is in the clause twice.
fn sources(tables: Vec<Table>) -> Vec<Source> {
    let count = |name: &str| tables.iter().filter(|table| same(&table.bare_name, name)).count();
    let mut aliases = (1..).map(|number| format!("t{number}")).filter(|alias| count(alias) == 0);
    let source = |table: &Table| Source {
        table: table.clone(),
        alias: (count(&table.bare_name) > 1).then(|| aliases.next()).flatten(),
    };
    tables.iter().map(source).collect()
}
