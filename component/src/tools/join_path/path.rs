//! A plan as SQL, with what a reader must know before using it.

use crate::dialect::table_name;
use crate::guides::shorten;
use crate::model::Table;
use crate::relationships::origin_name;
use crate::{Database, STORAGE_PREFIX};
use ivd_catalog::condition;
use ivd_catalog::names::same;
use ivd_discovery::joining::{Cardinality, Graph, Join, Joined, Plan, Way};
use ivd_sql::Spelling;
use serde::Serialize;

#[derive(Serialize)]
pub struct Path {
    sql: String,
    /// The standing filters of its tables.
    #[serde(rename = "where", skip_serializing_if = "String::is_empty")]
    filters: String,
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
    origin: &'static str,
    /// Why it was guessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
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

/// A pair of columns that might join two tables.
#[derive(Serialize)]
pub struct Candidate {
    on: String,
    reason: String,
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
        let filters = self.filters(&sources);
        if !filters.is_empty() {
            notes.push(format!(
                "Rows count only where {filters}. Put that in WHERE, or in the ON of a LEFT JOIN."
            ));
        }
        let ways = || plan.joined.iter().map(|joined| &joined.ways[0]);
        Some(Path {
            sql,
            filters,
            tables: sources.into_iter().map(|source| source.table.name).collect(),
            joins,
            multiplies_rows: ways().any(multiplies),
            guessed: ways().any(|way| way.join.is_guess()),
            notes,
        })
    }

    pub fn candidate(&self, join: &Join) -> Option<Candidate> {
        Some(Candidate { on: self.sole_condition(join)?, reason: join.reason?.to_string() })
    }

    /// What follows `ON` in a clause that has only this join.
    pub fn sole_condition(&self, join: &Join) -> Option<String> {
        let tables = [join.from, join.to].into_iter().map(|id| self.database.catalog.table(id));
        let sources = sources(tables.collect::<Option<_>>()?);
        Some(self.on(join, &sources[0], &sources[1]))
    }

    fn filters(&self, sources: &[Source]) -> String {
        let filters = sources.iter().flat_map(|source| {
            let own = self.database.catalog.standing_filters(source.table.id, Some(STORAGE_PREFIX));
            own.into_iter().map(move |sql| self.qualified(&sql, source))
        });
        filters.collect::<Vec<_>>().join(" AND ")
    }

    /// A condition on one table's rows, as it can follow `AND` in this clause.
    fn qualified(&self, sql: &str, source: &Source) -> String {
        condition::conjunct(condition::spell(sql, |column| self.column(source, column)))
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

    fn condition(&self, way: &Way, earlier: &Source, new: &Source) -> String {
        let (from, to) = if way.is_forward { (earlier, new) } else { (new, earlier) };
        self.on(&way.join, from, to)
    }

    /// The referring side comes first.
    fn on(&self, join: &Join, from: &Source, to: &Source) -> String {
        let comparisons = join.columns.iter().zip(1..).map(|((own, other), number)| {
            let operator = if join.is_period && number == join.columns.len() { "&&" } else { "=" };
            format!("{} {operator} {}", self.column(from, own), self.column(to, other))
        });
        let when = join.condition.iter().map(|sql| self.qualified(sql, from));
        comparisons.chain(when).collect::<Vec<_>>().join(" AND ")
    }

    fn step(&self, joined: &Joined, new: &Source) -> Step {
        let Way { join, is_forward } = &joined.ways[0];
        Step {
            table: new.table.name.clone(),
            alias: new.alias.clone(),
            origin: origin_name(join.origin),
            reason: join.reason.map(|reason| reason.to_string()),
            cardinality: match (join.cardinality, is_forward) {
                (Cardinality::OneToOne, _) => "one-to-one",
                (Cardinality::ManyToOne, true) => "many-to-one",
                (Cardinality::ManyToOne, false) => "one-to-many",
                (Cardinality::ManyToMany, _) => "many-to-many",
            },
            optional: join.is_optional || !is_forward,
            key_assumed: join.is_assumed,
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
        let condition = || self.condition(way, earlier, new);
        if let Some(reason) = way.join.reason {
            let doubt = if way.join.is_doubtful { " It is a weak one, so check it." } else { "" };
            notes.push(format!("{} is a guess: {reason}.{doubt}", condition()));
        }
        if way.join.is_unenforced {
            notes.push(format!(
                "The database does not enforce {}, so rows may break it.",
                condition()
            ));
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
                (to == place && way.join.cardinality == Cardinality::ManyToOne)
                    .then(|| sources[from].label())
            });
            let children: Vec<&str> = children.collect();
            let remedy = match self.graph.is_hub(parent.table.id) {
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
    match way.join.cardinality {
        Cardinality::OneToOne => false,
        Cardinality::ManyToOne => !way.is_forward,
        Cardinality::ManyToMany => true,
    }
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
