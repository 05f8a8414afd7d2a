//! Turns references into joins: between views, with a column on both sides of each equality.

use super::graph::Link;
use super::guesses::Guesser;
use super::outline::Outline;
use crate::Reference;
use ivd_catalog::names::fold_accents;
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

    fn covers(&self, other: &Self) -> bool {
        let has =
            |(column, _): &(String, String)| self.columns.iter().any(|(own, _)| own == column);
        self.to == other.to
            && match other.is_assumed {
                true => other.columns.iter().all(has),
                false => self.columns == other.columns,
            }
    }
}

pub struct Joiner<'a> {
    pub outlines: &'a [Outline],
    /// For each id, that of its view, or else itself.
    pub shown_as: &'a [u32],
    pub guesser: Guesser<'a>,
}

/// The places of a column and of its counterpart.
type Places = Vec<(usize, usize)>;

impl Joiner<'_> {
    /// The joins from a table, given its references and its storage table's.
    pub fn joins(&self, table: u32, references: Vec<Reference>) -> Vec<Join> {
        let outline = &self.outlines[table as usize];
        let places = |reference: &Reference| -> Vec<usize> {
            reference.columns.iter().filter_map(|pair| outline.place(&pair.name)).collect()
        };
        let all: Vec<usize> = references.iter().flat_map(places).collect();
        // Where a view's column and its storage column disagree, the view is right.
        let is_overruled = |stored: &Reference| {
            let own =
                references.iter().filter(|it| it.table == table && places(it) == places(stored));
            let mut targets = own.map(|it| self.target(it)).peekable();
            targets.peek().is_some() && targets.all(|to| to != self.target(stored))
        };
        let mut found: Vec<Join> = references
            .iter()
            .filter(|it| it.table == table || !is_overruled(it))
            .filter_map(|it| self.declared(table, it))
            .collect();
        for column in (0..outline.columns.len()).filter(|column| !all.contains(column)) {
            let targets = self.guesser.targets(table, column).into_iter();
            found.extend(
                targets.map(|to| self.join(table, to.table, &[(column, to.column)], Origin::Guess)),
            );
        }
        found.sort_by_key(|join| (join.origin, std::cmp::Reverse(join.columns.len())));
        let mut joins: Vec<Join> = Vec::new();
        for join in found {
            if !joins.iter().any(|known| known.covers(&join)) {
                joins.push(join);
            }
        }
        joins.sort_by_key(|join| join.columns.last().and_then(|(column, _)| outline.place(column)));
        joins
    }

    fn target(&self, reference: &Reference) -> Option<u32> {
        self.shown_as.get(reference.target? as usize).copied()
    }

    /// None where a column on either side is not shown, or the target has no key to assume.
    fn declared(&self, table: u32, reference: &Reference) -> Option<Join> {
        let target = self.target(reference)?;
        let (from, to) = (&self.outlines[table as usize], &self.outlines[target as usize]);
        let columns: Vec<usize> =
            reference.columns.iter().map(|it| from.place(&it.name)).collect::<Option<_>>()?;
        let named: Option<Vec<&String>> =
            reference.columns.iter().map(|it| it.referenced.as_ref()).collect();
        let places: Places = match &named {
            Some(names) => columns
                .iter()
                .zip(names)
                .map(|(at, name)| Some((*at, to.place(name)?)))
                .collect::<Option<_>>()?,
            None => self.assumed(from, &columns, target)?,
        };
        // A key that declares its own table would join each row to itself.
        let is_idle = table == target && places.iter().all(|(column, other)| column == other);
        (!is_idle).then(|| Join {
            is_assumed: named.is_none(),
            ..self.join(table, target, &places, reference.origin)
        })
    }

    /// Pairs columns with the target's key.
    fn assumed(&self, from: &Outline, columns: &[usize], target: u32) -> Option<Places> {
        let to = &self.outlines[target as usize];
        let namesake = |column: usize| to.place(&from.columns[column].name);
        match (columns, &to.primary_key[..]) {
            (_, key) if key.len() == columns.len() => {
                Some(columns.iter().copied().zip(key.iter().copied()).collect())
            }
            (&[column], []) => {
                Some(vec![(column, self.guesser.key(target).or_else(|| namesake(column))?)])
            }
            // One column declares for a key of several, such as a company's and a number. The rest
            // must be there under their own names, or the join would match rows of other companies.
            (&[column], key) => {
                let counterpart = |part: usize| from.place(&to.columns[part].name);
                let own_part = namesake(column)
                    .filter(|part| key.contains(part))
                    .or_else(|| key.iter().copied().find(|part| counterpart(*part).is_none()))
                    .or(key.last().copied())?;
                key.iter()
                    .map(|&part| {
                        Some((if part == own_part { column } else { counterpart(part)? }, part))
                    })
                    .collect()
            }
            _ => None,
        }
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
