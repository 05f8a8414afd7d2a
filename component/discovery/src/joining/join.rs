//! One way to join two tables, and how it is stored.

use crate::bytes::{Reader, Write};
use ivd_catalog::relationships::{Cardinality, Origin};
use std::fmt;

/// One way in which a table refers to another, with a column on both sides of each equality.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    /// The table that refers.
    pub from: u32,
    /// The table that is referred to.
    pub to: u32,
    /// Each column of `from`, with its counterpart in `to`.
    pub columns: Vec<(String, String)>,
    /// Who says that it is right.
    pub origin: Origin,
    /// From `from` to `to`.
    pub cardinality: Cardinality,
    /// What `to` is to `from`.
    pub role: Role,
    /// Why it was guessed.
    pub reason: Option<Reason>,
    /// SQL over the columns of `from`, each in double quotes. Only the rows that meet it refer.
    pub condition: Option<String>,
    /// How many views, routines and saved queries join this way.
    pub uses: u32,
    /// Whether a row of `from` may have no counterpart.
    pub is_optional: bool,
    /// Whether its source names no column of `to`, so that the key was taken.
    pub is_assumed: bool,
    /// Whether it is a foreign key that the engine does not vouch for.
    pub is_unenforced: bool,
    /// Whether the last pair holds ranges, which join where they overlap.
    pub is_period: bool,
    /// Whether it is a guess that is weak, or no better than another about the same column.
    pub is_doubtful: bool,
}

/// What a table is to one that refers to it. Of several references, the first sort is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// What it is named for or keyed by, as an order is to its lines.
    Owner,
    /// Its column says no more than the table: `customer_id`.
    Plain,
    /// Its column names a part that the table plays: `bill_to_customer_id`.
    Qualified,
    /// It only says who wrote the row.
    Audit,
}

/// The evidence for a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// So many other tables declare it for a column of this name.
    Precedent(u32),
    /// The column bears the table's name.
    TableName,
    /// The column bears the name of the table's key.
    KeyName,
    /// One name is the other, shortened.
    Abbreviation,
    /// The two names mean the same.
    Synonym,
    /// The column's caption or description names the table.
    Caption,
    /// The column's name points to a parent.
    Parent,
    /// The column says who wrote the row.
    Author,
    /// Both tables have the column.
    SharedColumn,
    /// The columns have one name, but not one type.
    OtherType,
    /// The column is named like a key, and nothing else explains it.
    Unexplained,
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Precedent(1) => "another table declares it for a column of that name",
            Self::Precedent(tables) => {
                return write!(out, "{tables} other tables declare it for a column of that name");
            }
            Self::TableName => "the column bears the table's name",
            Self::KeyName => "the column bears the name of the table's key",
            Self::Abbreviation => "the names agree if one is an abbreviation",
            Self::Synonym => "the names mean the same",
            Self::Caption => "the column's caption or description names the table",
            Self::Parent => "the names point to a parent",
            Self::Author => "the column says who wrote the row",
            Self::SharedColumn => "both tables have this code column",
            Self::OtherType => "the names agree, but the types do not",
            Self::Unexplained => "the column is named like a key, and its target is not known",
        })
    }
}

/// Each value is stored as its place in one of these lists.
const ORIGINS: [Origin; 5] =
    [Origin::ForeignKey, Origin::Annotation, Origin::RefTable, Origin::Sql, Origin::Guess];
const CARDINALITIES: [Cardinality; 3] =
    [Cardinality::ManyToOne, Cardinality::OneToOne, Cardinality::ManyToMany];
pub(super) const ROLES: [Role; 4] = [Role::Owner, Role::Plain, Role::Qualified, Role::Audit];
/// A precedent comes after these, by its count.
const REASONS: [Option<Reason>; 11] = [
    None,
    Some(Reason::TableName),
    Some(Reason::KeyName),
    Some(Reason::Abbreviation),
    Some(Reason::Synonym),
    Some(Reason::Caption),
    Some(Reason::Parent),
    Some(Reason::Author),
    Some(Reason::SharedColumn),
    Some(Reason::OtherType),
    Some(Reason::Unexplained),
];

impl Join {
    /// A guess from many rows to one, of which nothing more is known.
    pub(super) fn guess(
        from: u32,
        to: u32,
        columns: Vec<(String, String)>,
        reason: Reason,
    ) -> Self {
        Self {
            from,
            to,
            columns,
            origin: Origin::Guess,
            cardinality: Cardinality::ManyToOne,
            role: Role::Plain,
            reason: Some(reason),
            condition: None,
            uses: 0,
            is_optional: true,
            is_assumed: false,
            is_unenforced: false,
            is_period: false,
            is_doubtful: false,
        }
    }

    /// Whether nothing but names and types suggests it.
    pub fn is_guess(&self) -> bool {
        self.origin == Origin::Guess
    }

    /// Whether both have the same equalities, read in either direction.
    pub(super) fn equates_like(&self, other: &Self) -> bool {
        let mirrored = || other.columns.iter().map(|(own, far)| (far, own));
        ((self.from, self.to) == (other.from, other.to) && self.columns == other.columns)
            || ((self.from, self.to) == (other.to, other.from)
                && self.columns.iter().map(|(own, far)| (own, far)).eq(mirrored()))
    }

    pub(super) fn write(&self, blob: &mut Vec<u8>) {
        let reason = match self.reason {
            Some(Reason::Precedent(tables)) => REASONS.len() as u32 + tables,
            reason => place(&REASONS, reason),
        };
        let flags = [
            self.is_optional,
            self.is_assumed,
            self.is_unenforced,
            self.is_period,
            self.is_doubtful,
        ];
        for number in [
            self.to,
            place(&ORIGINS, self.origin),
            place(&CARDINALITIES, self.cardinality),
            place(&ROLES, self.role),
            reason,
            self.uses,
            pack(flags),
            self.columns.len() as u32,
        ] {
            blob.number(number);
        }
        self.columns.iter().flat_map(|(own, far)| [own, far]).for_each(|name| blob.text(name));
        blob.text(self.condition.as_deref().unwrap_or_default());
    }

    /// The joins that [`Self::write`] put in one table's blob.
    pub(crate) fn read_all(from: u32, blob: &[u8]) -> Vec<Self> {
        let mut reader = Reader(blob);
        std::iter::from_fn(|| Self::read(from, &mut reader)).collect()
    }

    fn read(from: u32, reader: &mut Reader<'_>) -> Option<Self> {
        let [to, origin, cardinality, role, reason, uses, flags, width] =
            [(); 8].map(|()| reader.number());
        let mut name = || reader.text().map(str::to_owned);
        let columns = (0..width?).map(|_| name().zip(name())).collect::<Option<_>>()?;
        let [is_optional, is_assumed, is_unenforced, is_period, is_doubtful] = unpack(flags?);
        Some(Self {
            from,
            to: to?,
            columns,
            origin: ORIGINS[origin? as usize],
            cardinality: CARDINALITIES[cardinality? as usize],
            role: ROLES[role? as usize],
            reason: match reason?.checked_sub(REASONS.len() as u32) {
                Some(tables) => Some(Reason::Precedent(tables)),
                None => REASONS[reason? as usize],
            },
            condition: name().filter(|sql| !sql.is_empty()),
            uses: uses?,
            is_optional,
            is_assumed,
            is_unenforced,
            is_period,
            is_doubtful,
        })
    }
}

pub(super) fn place<T: PartialEq>(list: &[T], value: T) -> u32 {
    list.iter().position(|it| *it == value).unwrap_or_default() as u32
}

/// Flags as the bits of one number, the first lowest.
pub(super) fn pack<const N: usize>(flags: [bool; N]) -> u32 {
    flags.iter().rfold(0, |bits, flag| bits << 1 | u32::from(*flag))
}

pub(super) fn unpack<const N: usize>(bits: u32) -> [bool; N] {
    std::array::from_fn(|at| bits >> at & 1 == 1)
}
