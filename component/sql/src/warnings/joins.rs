//! Compares the equalities between two tables with the references that the catalog declares.
//!
//! Any two columns may be compared, so this gives only warnings. It is silent on two tables
//! where one equality between them agrees with the keys.

use crate::plan::{ColumnRef, Comparison, ExprKind, Location, Plan, SourceKind};
use crate::problems::STEPS_TO_ASK_THE_CATALOG;
use crate::schema::Table;
use crate::{Dialect, Problems, Schema, Severity};
use ivd_catalog::names::same;
use std::rc::Rc;

const MAX_SUGGESTIONS: usize = 3;

/// No real statement has more, and each is compared with all the others.
const MAX_EQUALITIES: usize = 500;

/// How many columns to go through, from key to key, for one that two columns both lead to.
const MAX_REACH: usize = 8;

struct Keys {
    /// The view, for a pair.
    table: Table,
    primary: Vec<String>,
    references: Vec<Reference>,
}

struct Reference {
    target: Table,
    /// Each referring column, and its counterpart where that is known.
    columns: Vec<(String, Option<String>)>,
}

struct Judge<'a> {
    dialect: &'a Dialect,
    schema: &'a dyn Schema,
    problems: &'a mut Problems,
}

/// One column of an equality.
#[derive(Clone, Copy)]
struct Side<'a> {
    keys: &'a Keys,
    qualifier: &'a str,
    column: &'a str,
}

impl<'a> Side<'a> {
    fn references(self) -> impl Iterator<Item = &'a Reference> {
        self.keys
            .references
            .iter()
            .filter(move |reference| reference.counterpart(self.column).is_some())
    }

    fn refers(self) -> bool {
        self.references().next().is_some()
    }

    fn is_key(self) -> bool {
        self.refers() || self.keys.primary.iter().any(|key| same(key, self.column))
    }
}

impl Reference {
    fn counterpart(&self, column: &str) -> Option<Option<&str>> {
        self.columns.iter().find(|(own, _)| same(own, column)).map(|(_, far)| far.as_deref())
    }

    /// Whether it says that `column` holds the values of `far`, or may mean that.
    fn leads(&self, column: &str, far: Side<'_>) -> bool {
        self.target.id == far.keys.table.id
            && self.counterpart(column).is_some_and(|it| it.is_none_or(|it| same(it, far.column)))
    }
}

/// The keys that have been asked for, by the id that they were asked with.
type Known = Vec<(u32, Rc<Keys>)>;

pub fn check(plan: &Plan, dialect: &Dialect, schema: &dyn Schema, problems: &mut Problems) {
    let table = |column: &ColumnRef| match &plan[column.source].kind {
        SourceKind::Table(table) if !plan[*column].is_secret => Some(table.id),
        _ => None,
    };
    let terms = plan.queries.iter().flat_map(|it| it.conditions()).flat_map(|it| plan.within(it));
    let equalities = terms.filter_map(|(_, expr)| {
        let (ExprKind::Compare(Comparison::Equal), [a, b]) = (&expr.kind, &expr.operands[..])
        else {
            return None;
        };
        let [a, b] = [plan.column(*a)?, plan.column(*b)?];
        (a.source != b.source && table(&a).and(table(&b)).is_some())
            .then_some(([a.min(b), a.max(b)], expr.at))
    });
    let mut rest: Vec<_> = equalities.take(MAX_EQUALITIES).collect();
    let (mut judge, mut known) = (Judge { dialect, schema, problems }, Known::new());
    while let Some((pair, at)) = rest.first().copied() {
        let sources = |pair: [ColumnRef; 2]| pair.map(|it| it.source);
        let between: Vec<_> = rest.extract_if(.., |it| sources(it.0) == sources(pair)).collect();
        let [Some(a), Some(b)] = pair.map(|it| judge.keys(table(&it)?, &mut known)) else {
            continue;
        };
        let [a_name, b_name] = pair.map(|it| dialect.spell(&plan[it.source].name));
        let sides = between.iter().map(|([left, right], _)| {
            [
                Side { keys: &a, qualifier: &a_name, column: &plan[*left].name },
                Side { keys: &b, qualifier: &b_name, column: &plan[*right].name },
            ]
        });
        judge.judge(&sides.collect::<Vec<_>>(), at, &mut known);
    }
}

impl Judge<'_> {
    fn keys(&mut self, id: u32, known: &mut Known) -> Option<Rc<Keys>> {
        if let Some((_, keys)) = known.iter().find(|it| it.0 == id) {
            return Some(keys.clone());
        }
        let schema = self.problems.afford(STEPS_TO_ASK_THE_CATALOG).then_some(self.schema)?;
        let references = schema.relationships(id).into_iter().filter_map(|it| {
            let columns = it.columns.into_iter().map(|it| (it.column, it.referenced)).collect();
            Some(Reference { target: schema.table(it.target)?, columns })
        });
        let keys = Rc::new(Keys {
            table: schema.view_over(id).or_else(|| schema.table(id))?,
            primary: schema
                .unique_keys(id)
                .into_iter()
                .filter(|it| it.primary)
                .flat_map(|it| it.columns)
                .collect(),
            references: references.collect(),
        });
        self.problems.afford(keys.references.len() * STEPS_TO_ASK_THE_CATALOG / 2);
        known.push((id, keys.clone()));
        Some(keys)
    }

    /// `equalities` are all those between two mentions of tables.
    fn judge(&mut self, equalities: &[[Side<'_>; 2]], at: Location, known: &mut Known) {
        let [a, b] = equalities[0].map(|side| side.keys);
        let (mut declared, mut partial) = (Vec::new(), None);
        for (near, own, other) in [(0, a, b), (1, b, a)] {
            let qualifiers = [near, 1 - near].map(|side| equalities[0][side].qualifier);
            for reference in
                own.references.iter().filter(|reference| reference.target.id == other.table.id)
            {
                let is_used = |(column, _): &&(String, _)| {
                    let uses = |it: &[Side<'_>; 2]| {
                        same(it[near].column, column) && reference.leads(column, it[1 - near])
                    };
                    equalities.iter().any(uses)
                };
                match reference.columns.iter().filter(is_used).count() {
                    all if all == reference.columns.len() => return,
                    0 => declared.extend(self.spell_reference(qualifiers, reference)),
                    _ => partial = self.spell_reference(qualifiers, reference),
                }
            }
        }
        let (a_name, b_name) = (&a.table.name, &b.table.name);
        if let Some(whole) = partial.filter(|_| a.table.id != b.table.id) {
            let text = format!("{a_name} and {b_name} are joined on only a part of their key.");
            return self.problems.add(Severity::Warning, at, text, vec![whole]);
        }
        if equalities.iter().any(|[left, right]| self.share_a_key(*left, *right, known)) {
            return;
        }
        let contradicts = |[left, right]: &&[Side<'_>; 2]| match (left.refers(), right.refers()) {
            _ if !declared.is_empty() => left.is_key() || right.is_key(),
            (true, true) => true,
            (false, false) => false,
            // One name on both sides suggests a reference that nobody declared.
            _ => left.is_key() && right.is_key() && !same(left.column, right.column),
        };
        let Some([left, right]) = equalities.iter().find(contradicts) else { return };
        let mut text = format!(
            "The join {a_name}.{} = {b_name}.{} contradicts the declared references.",
            left.column, right.column
        );
        for side in [left, right] {
            if let Some(reference) = side.references().next() {
                let (table, target) = (&side.keys.table.name, &reference.target.name);
                text += &format!(" {table}.{} refers to {target}.", side.column);
            }
        }
        if declared.is_empty() {
            text += " ivd__join_path finds how the two tables connect.";
        }
        declared.dedup();
        declared.truncate(MAX_SUGGESTIONS);
        self.problems.add(Severity::Warning, at, text, declared);
    }

    /// Whether two columns are one, or lead to one, as the customer of an order and of an invoice do.
    fn share_a_key(&mut self, left: Side<'_>, right: Side<'_>, known: &mut Known) -> bool {
        let [left, right] = [left, right].map(|side| self.reach(side, known));
        let meet = |a: &Option<String>, b: &Option<String>| {
            a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| same(a, b))
        };
        left.iter().any(|a| right.iter().any(|b| a.0 == b.0 && meet(&a.1, &b.1)))
    }

    /// A column, and those whose values it holds. One with no name may be any of its table.
    fn reach(&mut self, from: Side<'_>, known: &mut Known) -> Vec<(u32, Option<String>)> {
        let mut reached = vec![(from.keys.table.id, Some(from.column.to_owned()))];
        for place in 0..MAX_REACH {
            let Some((table, column)) = reached.get(place).cloned() else { break };
            let (Some(column), Some(keys)) = (column, self.keys(table, known)) else { continue };
            reached.extend(keys.references.iter().filter_map(|reference| {
                Some((reference.target.id, reference.counterpart(&column)?.map(str::to_owned)))
            }));
        }
        reached
    }

    fn spell_reference(&self, [near, far]: [&str; 2], reference: &Reference) -> Option<String> {
        let equality = |(column, referenced): &(String, Option<String>)| {
            let [column, referenced] =
                [column, referenced.as_ref()?].map(|it| self.dialect.spell(it));
            Some(format!("{near}.{column} = {far}.{referenced}"))
        };
        Some(reference.columns.iter().map(equality).collect::<Option<Vec<_>>>()?.join(" AND "))
    }
}
