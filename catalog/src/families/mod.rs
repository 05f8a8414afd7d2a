//! Tables that are copies of one another: one for each firm, tenant, year or shard.
//!
//! The members of a *family* have nearly the same columns, and names that differ only in their
//! numbers or their schema. What a member has in those places is its *variant*.

mod axes;
mod copies;

use crate::SnapshotRef;
use axes::Axes;
use std::collections::HashMap;
use std::fmt;

/// What tells whether a table is a copy of another.
pub struct Shape<'a> {
    /// The table's id.
    pub table: u32,
    /// Its schema, where the engine has such.
    pub schema: Option<&'a str>,
    /// Its name without the schema.
    pub bare_name: &'a str,
    /// It tells apart narrow tables, whose columns may be alike by chance.
    pub description: Option<&'a str>,
    /// The names of its columns.
    pub columns: Vec<&'a str>,
}

/// Two or more copies of one table.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// Their name, with `*` where it varies: `GL_*_*_INVOICE`, `*.invoice`.
    pub pattern: String,
    /// Their ids, in order.
    pub members: Vec<u32>,
}

/// Whose copy a table is. It shows as its values with `_` between them: `001_01`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Each *axis* along which tables are copied, such as the firm, and the value on it.
    pub parts: Vec<(u32, String)>,
}

impl Variant {
    /// Whether rows of the two may belong together: `001` agrees with `001_01`, and not with
    /// `002_01`. A firm says nothing about a year.
    pub fn agrees(&self, other: &Self) -> bool {
        let differs = |(axis, value): &(u32, String)| {
            other.parts.iter().any(|it| it.0 == *axis && it.1 != *value)
        };
        !self.parts.iter().any(differs)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<&str> = self.parts.iter().map(|(_, value)| value.as_str()).collect();
        out.write_str(&values.join("_"))
    }
}

/// The families of one catalog.
#[derive(Debug, Default, PartialEq)]
pub struct Families {
    families: Vec<Family>,
    /// Each with its tables. A table that only one firm has is in no family, but has a variant.
    variants: Vec<(Variant, Vec<u32>)>,
    /// For each table, its places in those two lists.
    family_of: Vec<Option<u32>>,
    variant_of: Vec<Option<u32>>,
}

impl Families {
    /// Finds them, in linear time.
    pub fn find<'a>(tables: impl IntoIterator<Item = Shape<'a>>) -> Self {
        let tables: Vec<Shape<'_>> = tables.into_iter().collect();
        let groups = copies::group(&tables);
        let axes = Axes::learn(&groups);
        let (mut families, mut variants) = (Vec::new(), HashMap::<Variant, Vec<u32>>::new());
        for group in &groups {
            let slots = axes.slots(group);
            for name in group.iter().filter(|_| !slots.is_empty()) {
                variants.entry(slots.variant(name)).or_default().push(name.table);
            }
            if group.len() > 1 {
                let members = group.iter().map(|name| name.table).collect();
                families.push(Family { pattern: slots.pattern(&group[0]), members });
            }
        }
        let mut variants: Vec<_> = variants.into_iter().collect();
        variants.sort_unstable_by(|a, b| a.0.parts.cmp(&b.0.parts));
        Self::new(families, variants)
    }

    /// Puts together again what [`Self::all`] and [`Self::variants`] gave.
    pub fn new(families: Vec<Family>, variants: Vec<(Variant, Vec<u32>)>) -> Self {
        let family_of = places(families.iter().map(|family| &family.members));
        let variant_of = places(variants.iter().map(|(_, tables)| tables));
        Self { families, variants, family_of, variant_of }
    }

    /// In the order of their first members.
    pub fn all(&self) -> &[Family] {
        &self.families
    }

    /// Every variant, with the tables that have it.
    pub fn variants(&self) -> &[(Variant, Vec<u32>)] {
        &self.variants
    }

    /// The family that a table is in.
    pub fn of(&self, table: u32) -> Option<&Family> {
        Some(&self.families[(*self.family_of.get(table as usize)?)? as usize])
    }

    /// None for a table that all variants share.
    pub fn variant(&self, table: u32) -> Option<&Variant> {
        Some(&self.variants[(*self.variant_of.get(table as usize)?)? as usize].0)
    }

    /// Whether two tables' variants agree, as they do where either has none.
    pub fn agree(&self, a: u32, b: u32) -> bool {
        self.variant(a).zip(self.variant(b)).is_none_or(|(a, b)| a.agrees(b))
    }
}

/// For each id, the place of the list that has it.
fn places<'a>(lists: impl Iterator<Item = &'a Vec<u32>>) -> Vec<Option<u32>> {
    let mut places = Vec::new();
    for (place, list) in (0..).zip(lists) {
        for id in list.iter().map(|id| *id as usize) {
            places.resize(places.len().max(id + 1), None);
            places[id] = Some(place);
        }
    }
    places
}

impl SnapshotRef {
    /// Finds the families, with a pass over the catalog. With a prefix, storage is left out.
    pub fn families(&self, prefix: Option<&str>) -> Families {
        let prefix = self.prefix_in_use(prefix);
        let tables = (0..).zip(self.catalog.tables.iter());
        let shown = tables.filter(|(id, _)| self.view_of(*id, prefix).is_none());
        Families::find(shown.map(|(id, table)| Shape {
            table: id,
            schema: table.schema.as_deref(),
            bare_name: &table.bare_name,
            description: table.description.as_deref(),
            columns: table.columns.iter().map(|column| column.name.as_str()).collect(),
        }))
    }
}

#[cfg(test)]
mod tests;
