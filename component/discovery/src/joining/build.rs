//! Puts the catalog's relationships and the guesses together, and writes them to the index.

use super::graph::{Edge, Graph, Node};
use super::guessing::{Guess, Habits, Schema, Stated, guess_all};
use super::join::{Join, Reason, Role};
use super::key_columns::KeyColumn;
use super::outline::Outline;
use super::variants::Copies;
use crate::key::{Key, Written};
use crate::source::Source;
use ivd_catalog::families::Families;
use ivd_catalog::relationships::{Cardinality, Origin, Relationship};
use std::collections::BTreeSet;

/// Writes each table's joins and key columns, and gives the graph, and the joins by id.
pub fn write(
    catalog: &impl Source,
    storage_prefix: &str,
    outlines: &[Outline],
    families: &Families,
    written: &mut Written,
) -> (Graph, Vec<Vec<Join>>) {
    let tables = || (0..).zip(outlines).filter(|(_, it)| !it.columns.is_empty()).map(|it| it.0);
    let mut copies = Copies::new(families, outlines);
    let schema = Schema::read(outlines, tables().filter(|id| copies.model(*id) == *id).collect());

    let mut stated: Vec<Vec<Join>> = vec![Vec::new(); outlines.len()];
    for id in tables() {
        let relationships = catalog.relationships(id, storage_prefix).into_iter();
        stated[id as usize] =
            relationships.filter_map(|it| complete(it, &schema, &copies)).collect();
    }
    let all_stated = stated.iter().flatten();
    let taught: BTreeSet<Stated> =
        all_stated.filter_map(|it| between_models(it, &schema, &copies)).collect();
    let habits = Habits::learn(&schema, &Vec::from_iter(taught));
    let guesses = guess_all(&habits);

    let mut all_joins = vec![Vec::new(); outlines.len()];
    let mut nodes: Vec<Node> = outlines.iter().map(|_| Node::default()).collect();
    for id in tables() {
        let (outline, model) = (&outlines[id as usize], copies.model(id));
        let excluded = catalog.excluded_guesses(id, storage_prefix);
        let mut joins = stated[id as usize].clone();
        for guess in &guesses[model as usize] {
            let column = &outlines[model as usize].columns[guess.column].name;
            let is_excluded = |to: u32| {
                let mut own = excluded.iter().filter(|it| it.column == *column);
                own.any(|it| it.target.is_none_or(|target| target == to))
            };
            let targets = copies.targets(id, guess.target).into_iter();
            let made = targets.filter(|to| !is_excluded(*to));
            let made = made.filter_map(|to| apply(guess, model, [id, to], outlines));
            joins.extend(made.filter(|join| !is_settled(join, column, &stated)));
        }
        for join in &mut joins {
            join.role = role(join, &habits, &copies, outlines);
        }
        joins.sort_by_cached_key(|join| outline.position(&join.columns.last()?.0));

        let key_columns = KeyColumn::of(&schema, model, outline, &joins, &excluded);
        nodes[id as usize] = Node {
            outgoing: joins.iter().map(Edge::of).collect(),
            columns: outline.columns.len(),
            is_derived: outline.is_derived,
            crosses_variants: false,
        };
        let (mut join_blob, mut column_blob) = (Vec::new(), Vec::new());
        joins.iter().for_each(|join| join.write(&mut join_blob));
        key_columns.iter().for_each(|column| column.write(&mut column_blob));
        let blobs = [(Key::Joins(id), join_blob), (Key::JoinColumns(id), column_blob)];
        written.extend(blobs.into_iter().filter(|(_, blob)| !blob.is_empty()));
        all_joins[id as usize] = joins;
    }
    for join in stated.iter().flatten().filter(|join| !families.agree(join.from, join.to)) {
        [join.from, join.to].into_iter().for_each(|id| nodes[id as usize].crosses_variants = true);
    }
    // One tenant's users are a hub among that tenant's tables.
    let (all, models) = (tables().count(), schema.tables.len());
    let copies_of = |id| families.of(id).map_or(1, |family| family.members.len());
    (Graph::build(&nodes, |id| (all / copies_of(id)).max(models)), all_joins)
}

/// Gives each column its counterpart. None where the target has no key to assume.
fn complete(stated: Relationship, schema: &Schema<'_>, copies: &Copies<'_>) -> Option<Join> {
    let to = &schema.outlines[stated.target as usize];
    let model = copies.model(stated.target);
    let key = schema.key(model).map(|at| schema.outlines[model as usize].columns[at].name.as_str());
    let columns = stated.columns.into_iter().map(|pair| {
        let assumed = || key.and_then(|key| to.position(key)).or_else(|| to.position(&pair.column));
        let referenced = pair.referenced.or_else(|| Some(to.columns[assumed()?].name.clone()))?;
        Some((pair.column, referenced))
    });
    let columns: Vec<(String, String)> = columns.collect::<Option<_>>()?;
    // A key that declares its own table would join each row to itself.
    let is_idle = stated.table == stated.target && columns.iter().all(|(own, far)| own == far);
    (!is_idle).then_some(Join {
        from: stated.table,
        to: stated.target,
        columns,
        origin: stated.origin,
        cardinality: stated.cardinality,
        role: Role::Plain,
        reason: None,
        condition: stated.condition,
        uses: stated.uses,
        is_optional: stated.optional,
        is_assumed: stated.key_assumed,
        is_unenforced: stated.origin == Origin::ForeignKey && !stated.enforced,
        is_period: stated.period,
        is_doubtful: false,
    })
}

/// A stated join as one between the models of two families, so that it teaches for every copy.
fn between_models(join: &Join, schema: &Schema<'_>, copies: &Copies<'_>) -> Option<Stated> {
    let [table, target] = [join.from, join.to].map(|id| copies.model(id));
    let [from, to] = [table, target].map(|id| &schema.outlines[id as usize]);
    let columns = join.columns.iter().map(|(own, far)| from.position(own).zip(to.position(far)));
    let is_reference = join.cardinality != Cardinality::ManyToMany && join.condition.is_none();
    let columns = columns.collect::<Option<_>>().filter(|_| is_reference)?;
    Some(Stated { table, target, columns })
}

/// A guess about `model`, for one of its copies. None where that, or its target, lacks a column.
fn apply(guess: &Guess, model: u32, [from, to]: [u32; 2], outlines: &[Outline]) -> Option<Join> {
    let outline = |id: u32| &outlines[id as usize];
    let find = |id, model, at: usize| outline(id).position(&outline(model).columns[at].name);
    let pairs = guess.columns.iter();
    let pairs = pairs.map(|(own, far)| find(from, model, *own).zip(find(to, guess.target, *far)));
    let (own, far): (Vec<usize>, Vec<usize>) = pairs.collect::<Option<_>>()?;
    let name = |id, at: &usize| outline(id).columns[*at].name.clone();
    let columns = own.iter().zip(&far).map(|(own, far)| (name(from, own), name(to, far)));
    Some(Join {
        cardinality: match outline(from).is_unique(&own) {
            true => Cardinality::OneToOne,
            false => Cardinality::ManyToOne,
        },
        is_optional: own.iter().any(|at| outline(from).columns[*at].is_nullable),
        is_doubtful: guess.is_doubtful,
        ..Join::guess(from, to, columns.collect(), guess.reason)
    })
}

/// Whether somebody has said what a guess says, or what else its column refers to.
fn is_settled(guess: &Join, column: &str, stated: &[Vec<Join>]) -> bool {
    // That people join two referring columns does not say what they refer to.
    let explains = |join: &Join| {
        (join.cardinality != Cardinality::ManyToMany || join.origin != Origin::Sql)
            && join.columns.iter().any(|(own, _)| own == column)
    };
    let [own, theirs] = [guess.from, guess.to].map(|id| &stated[id as usize]);
    own.iter().any(explains) || own.iter().chain(theirs).any(|join| join.equates_like(guess))
}

fn role(join: &Join, habits: &Habits<'_>, copies: &Copies<'_>, outlines: &[Outline]) -> Role {
    let (from, to) = (copies.model(join.from), copies.model(join.to));
    let columns = join.columns.iter().filter_map(|(own, _)| outlines[from as usize].position(own));
    match habits.role(from, &columns.collect::<Vec<_>>(), to) {
        role if join.is_doubtful => role.max(Role::Qualified),
        _ if join.reason == Some(Reason::Parent) && from != to => Role::Owner,
        role => role,
    }
}
