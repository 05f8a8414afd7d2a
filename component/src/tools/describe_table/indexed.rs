//! Gathers the sections that only the index knows: what nobody declared.

use super::sections::{Section, Sections};
use crate::relationships::origin_name;
use crate::{Database, ToolError, index};
use ivd_discovery::Index;
use ivd_discovery::joining::{Join, Origin};
use serde::Serialize;

#[derive(Default)]
pub struct Indexed {
    pub inferred: Vec<Inferred>,
    pub family: Vec<Member>,
}

/// A reference from or to the table that was learned from SQL, or guessed.
#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Inferred {
    table_name: String,
    columns: Vec<String>,
    referenced_table: String,
    referenced_columns: Vec<String>,
    origin: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_weak: bool,
}

/// One of the table's copies, or the table itself.
#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Member {
    table_name: String,
    pattern: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    variant: Option<String>,
}

impl Indexed {
    /// Waits until the snapshot is indexed.
    pub fn read(database: &Database, table: u32, sections: Sections) -> Result<Self, ToolError> {
        let (index, mut indexed) = (index::open(database)?, Self::default());
        if sections.has(Section::Inferred) {
            indexed.inferred = inferred(database, &index, table);
        }
        if sections.has(Section::Family) {
            indexed.family = family(database, &index, table);
        }
        Ok(indexed)
    }
}

/// The table's own come first.
fn inferred(database: &Database, index: &Index<'_>, table: u32) -> Vec<Inferred> {
    let row = |join: Join| {
        let (columns, referenced_columns) = join.columns.into_iter().unzip();
        Some(Inferred {
            table_name: database.catalog.table(join.from)?.name,
            columns,
            referenced_table: database.catalog.table(join.to)?.name,
            referenced_columns,
            origin: origin_name(join.origin),
            reason: join.reason.map(|reason| reason.to_string()),
            is_weak: join.is_doubtful,
        })
    };
    let is_inferred = |join: &Join| matches!(join.origin, Origin::Sql | Origin::Guess);
    index.joins_around(table).filter(is_inferred).filter_map(row).collect()
}

fn family(database: &Database, index: &Index<'_>, table: u32) -> Vec<Member> {
    let families = index.families();
    let Some(family) = families.of(table) else { return Vec::new() };
    let member = |id: &u32| {
        Some(Member {
            table_name: database.catalog.table(*id)?.name,
            pattern: family.pattern.clone(),
            variant: families.variant(*id).map(ToString::to_string),
        })
    };
    family.members.iter().filter_map(member).collect()
}
