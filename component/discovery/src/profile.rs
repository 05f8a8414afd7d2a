//! What is kept of each table while the whole catalog is indexed.

use ivd_catalog::families::{Families, Shape};
use ivd_catalog::model::{Table, is_view};
use ivd_catalog::relationships::UniqueKey;
use std::cmp::Reverse;
use std::collections::HashMap;

/// A table, or a pair as one.
pub struct Profile {
    pub id: u32,
    pub name: String,
    pub schema: Option<String>,
    pub bare_name: String,
    pub description: Option<String>,
    pub columns: Vec<String>,
    pub primary_key: Vec<String>,
    /// Whether it is a view of other tables. The view of a pair is the table itself.
    pub is_derived: bool,
    pub rows: Option<u64>,
    /// How many views, routines and saved queries name it.
    pub uses: u32,
}

impl Profile {
    pub fn new(id: u32, table: Table, storage: Option<Table>, keys: Vec<UniqueKey>) -> Self {
        Self {
            id,
            name: table.name,
            schema: table.schema,
            bare_name: table.bare_name,
            is_derived: is_view(&table.kind) && storage.is_none(),
            rows: storage.as_ref().map_or(table.row_estimate, |it| it.row_estimate),
            description: table.description.or(storage.and_then(|it| it.description)),
            columns: table.columns.into_iter().map(|column| column.name).collect(),
            primary_key: keys
                .into_iter()
                .filter(|key| key.primary)
                .flat_map(|key| key.columns)
                .collect(),
            uses: 0,
        }
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape {
            table: self.id,
            schema: self.schema.as_deref(),
            bare_name: &self.bare_name,
            description: self.description.as_deref(),
            columns: self.columns.iter().map(String::as_str).collect(),
        }
    }
}

/// The tables of a catalog, with one member of each family, its *leader*, standing for all.
pub struct Profiles {
    /// By id. A storage table has none.
    tables: Vec<Option<Profile>>,
    leaders: Vec<u32>,
    pub families: Families,
}

impl Profiles {
    /// A family's leader is in the default schema, or else of the variant that has the most rows.
    pub fn new(tables: Vec<Option<Profile>>) -> Self {
        let families = Families::find(tables.iter().flatten().map(Profile::shape));
        let parts =
            |table: &Profile| families.variant(table.id).into_iter().flat_map(|it| &it.parts);
        let mut rows = HashMap::<&(u32, String), u128>::new();
        for table in tables.iter().flatten() {
            for part in parts(table) {
                *rows.entry(part).or_default() += u128::from(table.rows.unwrap_or(0));
            }
        }
        let precedence = |table: &&Profile| {
            let rows: Vec<u128> = parts(table).map(|part| rows[part]).collect();
            (table.name == table.bare_name, rows, Reverse(table.id))
        };
        let mut leaders: Vec<u32> = (0..tables.len() as u32).collect();
        for family in families.all() {
            let members = family.members.iter().filter_map(|id| tables[*id as usize].as_ref());
            let leader = members.max_by_key(precedence);
            for member in &family.members {
                leaders[*member as usize] = leader.map_or(*member, |it| it.id);
            }
        }
        Self { tables, leaders, families }
    }

    /// Every table's id is below this.
    pub fn ids(&self) -> usize {
        self.tables.len()
    }

    pub fn get(&self, table: u32) -> Option<&Profile> {
        self.tables[table as usize].as_ref()
    }

    pub fn leader(&self, table: u32) -> u32 {
        self.leaders[table as usize]
    }

    /// The leaders, and the tables that are in no family, by id.
    pub fn distinct(&self) -> impl Iterator<Item = &Profile> + Clone {
        self.tables.iter().flatten().filter(|it| self.leader(it.id) == it.id)
    }

    /// A table and its copies.
    pub fn copies<'a>(&'a self, table: &'a Profile) -> impl Iterator<Item = &'a Profile> {
        let family = self.families.of(table.id).map(|family| family.members.as_slice());
        family.unwrap_or(std::slice::from_ref(&table.id)).iter().filter_map(|id| self.get(*id))
    }
}
