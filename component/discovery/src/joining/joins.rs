//! Turns references into joins: between views, with a column on both sides of each equality.

use super::graph::Link;
use super::guesses::Guesser;
use super::outline::Outline;
use ivd_catalog::names::fold_accents;
use ivd_catalog::relationships::{self, Cardinality, RejectedGuess, Relationship};
use serde::{Deserialize, Serialize};

/// Parts of the names of columns that say who wrote a row.
const AUDIT_NAMES: &str = "addedby changedby createdby createduser createuid createuser creator \
    deletedby editedby enteredby insertedby insertuser lastuser modifiedby modifieduser modifyuser \
    updatedby updateduser updateuser writeuid degistiren ekleyen guncelleyen kaydeden olusturan";

/// One way in which a table refers to another.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Join {
    /// The table that refers.
    pub from: u32,
    /// The table that is referred to.
    pub to: u32,
    /// Each column of `from`, with its counterpart in `to`.
    pub columns: Vec<(String, String)>,
    /// Who says that it is right.
    pub origin: Origin,
    /// Whether the reference names no column of `to`, so that its key was taken.
    pub is_assumed: bool,
    /// Whether at most one row of `from` refers to each row of `to`.
    pub is_unique: bool,
    /// Whether a row of `from` may refer to nothing.
    pub is_nullable: bool,
    /// Whether it only says who wrote the row.
    pub is_audit: bool,
}

/// Who says that a join is right, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A foreign key.
    ForeignKey,
    /// The operator.
    Annotation,
    /// A column's `ns.ref_table`.
    RefTable,
    /// A view, a routine or a saved query.
    Sql,
    /// Names and types alone.
    Guess,
}

impl Join {
    pub(crate) fn link(&self) -> Link {
        Link {
            other: self.to,
            is_outgoing: true,
            is_audit: self.is_audit,
            is_guess: self.origin == Origin::Guess,
            is_repeated: false,
        }
    }
}

pub struct Joiner<'a> {
    pub outlines: &'a [Outline],
    pub guesser: Guesser<'a>,
}

impl Joiner<'_> {
    /// The stated joins from a table, and the guesses about its other columns.
    pub fn joins(
        &self,
        table: u32,
        stated: Vec<Relationship>,
        excluded: &[RejectedGuess],
    ) -> Vec<Join> {
        let outline = &self.outlines[table as usize];
        let mut joins: Vec<Join> = stated.iter().filter_map(|it| self.stated(it)).collect();
        for (at, column) in outline.columns.iter().enumerate() {
            if stated.iter().flat_map(Relationship::own_columns).any(|it| it == column.name) {
                continue;
            }
            let is_excluded = |to: u32| {
                excluded
                    .iter()
                    .any(|it| it.column == column.name && it.target.is_none_or(|it| it == to))
            };
            let targets =
                self.guesser.targets(table, at).into_iter().filter(|to| !is_excluded(to.table));
            joins.extend(
                targets.map(|to| self.join(table, to.table, &[(at, to.column)], Origin::Guess)),
            );
        }
        joins.sort_by_key(|join| join.columns.last().and_then(|(column, _)| outline.place(column)));
        joins
    }

    /// None where the target has no key to assume.
    fn stated(&self, stated: &Relationship) -> Option<Join> {
        let [from, to] = [stated.table, stated.target].map(|id| &self.outlines[id as usize]);
        let places = stated.columns.iter().map(|pair| {
            let referenced = match &pair.referenced {
                Some(name) => to.place(name),
                None => self.guesser.key(stated.target).or_else(|| to.place(&pair.column)),
            };
            Some((from.place(&pair.column)?, referenced?))
        });
        let places: Vec<_> = places.collect::<Option<_>>()?;
        let origin = match stated.origin {
            relationships::Origin::ForeignKey => Origin::ForeignKey,
            relationships::Origin::Annotation => Origin::Annotation,
            relationships::Origin::RefTable => Origin::RefTable,
            relationships::Origin::Sql => Origin::Sql,
            relationships::Origin::Guess => Origin::Guess,
        };
        // A key that declares its own table would join each row to itself.
        let is_idle = stated.table == stated.target && places.iter().all(|(a, b)| a == b);
        (!is_idle).then(|| Join {
            is_assumed: stated.key_assumed,
            is_unique: stated.cardinality == Cardinality::OneToOne,
            is_nullable: stated.optional,
            ..self.join(stated.table, stated.target, &places, origin)
        })
    }

    fn join(&self, table: u32, target: u32, places: &[(usize, usize)], origin: Origin) -> Join {
        let (from, to) = (&self.outlines[table as usize], &self.outlines[target as usize]);
        let own: Vec<usize> = places.iter().map(|(column, _)| *column).collect();
        let names = |&(column, other): &(usize, usize)| {
            (from.columns[column].name.clone(), to.columns[other].name.clone())
        };
        Join {
            from: table,
            to: target,
            columns: places.iter().map(names).collect(),
            origin,
            is_assumed: origin == Origin::Guess,
            is_unique: from.is_unique(&own),
            is_nullable: own
                .iter()
                .any(|at| from.columns[*at].is_nullable && !from.primary_key.contains(at)),
            is_audit: own.iter().any(|at| is_audit(&from.columns[*at].name)),
        }
    }
}

fn is_audit(column: &str) -> bool {
    let name = fold_accents(column).replace(['_', ' '], "");
    AUDIT_NAMES.split(' ').any(|part| name.contains(part))
}
