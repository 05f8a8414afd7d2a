//! A catalog with its indexes.

use crate::block::Block;
use crate::codes::{self, CodeList};
use crate::declarations::{self, Declarations};
use crate::drafts::CatalogDraft;
use crate::mentions::Mentions;
use crate::name_index::NameIndex;
use crate::names::{Likeness, Pattern};
use crate::parts::PARTITION;
use crate::search_index::SearchIndex;
use crate::supplement::ArchivedSupplement;
use crate::texts::Texts;
use crate::written_columns::WrittenColumns;
use crate::{
    Catalog, Frozen, Page, Supplement, TableFinder, TooLarge, Window, archived, objects, order,
};
use rkyv::rancor::{Panic, ResultExt};
use rkyv::{Archive, Serialize};

/// Somewhat under twice the least that each takes, so that the block seldom has to grow and can
/// shrink in place.
const ROOM_PER_TABLE: usize = 800;
const ROOM_PER_COLUMN: usize = 260;

/// An indexed catalog in one block of bytes. Equal catalogs give equal bytes.
pub type Snapshot = Frozen<Indexed>;

/// A [`Snapshot`], read in place. Tables go by their position in name order.
pub type SnapshotRef = ArchivedIndexed;

/// What a [`Snapshot`] holds.
#[derive(Archive, Serialize)]
pub struct Indexed {
    pub(crate) catalog: CatalogDraft,
    supplement: Supplement,
    pub(crate) table_names: NameIndex,
    pub(crate) declared: Vec<Declarations>,
    pub(crate) learned_mentions: Mentions,
    /// By table.
    pub(crate) codes: Vec<Vec<CodeList>>,
    pub(crate) search: SearchIndex,
    /// Over routines, triggers, indexes and definitions, numbered in that order.
    object_names: NameIndex,
    column_count: u32,
}

/// Something that has a name, and is neither table nor column.
pub enum NamedObject<'a> {
    /// A procedure or function.
    Routine(&'a archived::Routine),
    /// A trigger.
    Trigger(&'a archived::Trigger),
    /// An index.
    Index(&'a archived::Index),
    /// An enum, a domain, a sequence.
    Definition(&'a archived::Definition),
}

impl Snapshot {
    /// Sorts and indexes a catalog.
    pub fn build(catalog: Catalog) -> Result<Self, TooLarge> {
        Self::build_with(catalog, Supplement::default())
    }

    /// Sorts and indexes a catalog, with what else is known of its database.
    pub fn build_with(mut catalog: Catalog, mut supplement: Supplement) -> Result<Self, TooLarge> {
        order::sort(&mut catalog);
        supplement.sort();
        let finder = TableFinder::new(&catalog.tables)?;
        let codes = codes::index(&catalog);
        let declared = declarations::index(&catalog.tables, &finder);
        let column_count: usize = catalog.tables.iter().map(|table| table.columns.len()).sum();

        // Columns are most of a catalog, so they are written and freed before more is built.
        let room = catalog.tables.len() * ROOM_PER_TABLE + column_count * ROOM_PER_COLUMN;
        let (mut block, mut texts) = (Block::with_capacity(room), Texts::default());
        let columns = catalog.tables.iter_mut().map(|table| {
            WrittenColumns::write(std::mem::take(&mut table.columns), &mut texts, &mut block)
        });
        let columns = columns.collect::<Result<Vec<_>, _>>()?;

        let ranked = objects::rank(&mut catalog, &columns, &finder, &mut texts);
        let search =
            SearchIndex::write(&ranked.rows, &catalog.tables, &codes, &mut texts, &mut block)?;
        let object_names = (catalog.routines.iter().map(|it| (&*it.name, it.schema.as_deref())))
            .chain(catalog.triggers.iter().map(|it| (&*it.name, None)))
            .chain(catalog.indexes.iter().map(|it| (&*it.name, None)))
            .chain(catalog.definitions.iter().map(|it| (&*it.name, it.schema.as_deref())));
        let indexed = Indexed {
            table_names: NameIndex::of_tables(&catalog.tables),
            declared,
            learned_mentions: Mentions::new(&supplement.learned_joins, &finder),
            codes,
            search,
            object_names: NameIndex::new(object_names),
            column_count: column_count as u32,
            catalog: CatalogDraft::write(catalog, columns, ranked, texts, &mut block)?,
            supplement,
        };
        block.finish(&indexed)
    }
}

impl SnapshotRef {
    /// The catalog, sorted.
    pub fn catalog(&self) -> &archived::Catalog {
        &self.catalog
    }

    /// A copy of the catalog, to change and build again. Its `objects` are filled in.
    pub fn thaw(&self) -> Catalog {
        rkyv::deserialize::<Catalog, Panic>(&self.catalog).always_ok()
    }

    /// What else is known of the database.
    pub fn supplement(&self) -> &ArchivedSupplement {
        &self.supplement
    }

    /// A copy of the supplement, to change and build again.
    pub fn thaw_supplement(&self) -> Supplement {
        rkyv::deserialize::<Supplement, Panic>(&self.supplement).always_ok()
    }

    /// Each table that people's SQL names, with how many views, routines and queries do so.
    pub fn table_uses(&self) -> Vec<(u32, u32)> {
        let uses = self.supplement.table_uses.iter();
        uses.filter_map(|it| Some((*self.lookup(&it.table).first()?, it.uses.to_native())))
            .collect()
    }

    /// How many tables and views there are.
    pub fn table_count(&self) -> u32 {
        self.catalog.tables.len() as u32
    }

    /// How many columns they have in all.
    pub fn column_count(&self) -> u32 {
        self.column_count.to_native()
    }

    /// One table.
    pub fn table(&self, id: u32) -> Option<&archived::Table> {
        self.catalog.tables.get(id as usize)
    }

    /// The tables that go by a name. Exact matches hide those in another case. A partition's name
    /// means its table.
    pub fn lookup(&self, name: &str) -> Vec<u32> {
        let tables = self.table_names.lookup(name);
        if tables.iter().any(|id| self.table(*id).is_some_and(|table| table.name == name)) {
            return tables;
        }
        let partitioned = self.partitioned_by(name, !tables.is_empty());
        if partitioned.is_empty() { tables } else { partitioned }
    }

    /// The owners of the partitions that go by a name, or only of one that has exactly that name.
    fn partitioned_by(&self, name: &str, exactly: bool) -> Vec<u32> {
        let owners = self.objects(name).into_iter().filter_map(|object| match object {
            NamedObject::Definition(it)
                if it.kind == PARTITION && (!exactly || it.name == name) =>
            {
                it.owner()
            }
            _ => None,
        });
        let mut ids: Vec<_> = owners.flat_map(|owner| self.table_names.lookup(owner)).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The tables with the nearest names, nearest first.
    pub fn similar(&self, name: &str, limit: usize) -> Vec<u32> {
        let qualified = name.contains('.');
        let tables = self.catalog.tables.iter();
        let names = tables.map(|it| if qualified { it.name.as_str() } else { &it.bare_name });
        Likeness::to(name).nearest(names, limit).into_iter().map(|at| at as u32).collect()
    }

    /// The tables whose full or bare names fit a pattern. With a prefix, storage is left out.
    pub fn tables(&self, pattern: Option<&str>, prefix: Option<&str>, window: Window) -> Page<u32> {
        let pattern = pattern.map(Pattern::new);
        let prefix = self.prefix_in_use(prefix);
        let fits = |table: &archived::Table| {
            pattern.as_ref().is_none_or(|pattern| {
                pattern.matches(&table.name)
                    || (table.name != table.bare_name && pattern.matches(&table.bare_name))
            })
        };
        let ids: Vec<u32> = (0..)
            .zip(self.catalog.tables.iter())
            .filter(|(id, table)| fits(table) && self.view_of(*id, prefix).is_none())
            .map(|(id, _)| id)
            .collect();
        window.page(&ids, |id| *id)
    }

    /// A table's indexes, by name.
    pub fn indexes(&self, table: u32) -> &[archived::Index] {
        self.rows_of(table, &self.catalog.indexes, |row| Some(&row.table))
    }

    /// A table's triggers, by name.
    pub fn triggers(&self, table: u32) -> &[archived::Trigger] {
        self.rows_of(table, &self.catalog.triggers, |row| row.table.as_deref())
    }

    /// The routines, triggers, indexes and definitions that go by a name.
    pub fn objects(&self, name: &str) -> Vec<NamedObject<'_>> {
        let catalog = &self.catalog;
        let object = |id: u32| {
            (catalog.routines.iter().map(NamedObject::Routine))
                .chain(catalog.triggers.iter().map(NamedObject::Trigger))
                .chain(catalog.indexes.iter().map(NamedObject::Index))
                .chain(catalog.definitions.iter().map(NamedObject::Definition))
                .nth(id as usize)
        };
        self.object_names.lookup(name).into_iter().filter_map(object).collect()
    }

    pub(crate) fn rows_of<'a, Row>(
        &self,
        table: u32,
        sorted: &'a [Row],
        owner: fn(&Row) -> Option<&str>,
    ) -> &'a [Row] {
        let Some(name) = self.table(table).map(|table| table.name.as_str()) else { return &[] };
        let start = sorted.partition_point(|row| owner(row) < Some(name));
        &sorted[start..sorted.partition_point(|row| owner(row) <= Some(name))]
    }
}
