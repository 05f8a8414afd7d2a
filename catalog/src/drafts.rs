//! Stand-ins for the model while a snapshot is written. Each is archived as the type that it is
//! named after, but its texts and long lists are in the block already.

use crate::TooLarge;
use crate::block::{Block, List};
use crate::model::{
    ArchivedCatalog, ArchivedColumn, ArchivedField, ArchivedObject, ArchivedTable, Catalog,
    CatalogResolver, Listing, Table, TableResolver,
};
use crate::objects::Ranked;
use crate::texts::{Text, Texts};
use crate::written_columns::WrittenColumns;
use rkyv::munge::munge;
use rkyv::rancor::Fallible;
use rkyv::{Archive, Place, Serialize};

#[derive(Archive, Serialize)]
#[rkyv(as = ArchivedObject)]
struct ObjectDraft {
    name: Text,
    parent: Option<Text>,
    kind: Text,
    listing: Listing,
    schema: Option<Text>,
    description: Option<Text>,
    extra: List<ArchivedField>,
}

struct TableDraft {
    rest: Table,
    columns: List<ArchivedColumn>,
}

pub(crate) struct CatalogDraft {
    rest: Catalog,
    tables: List<ArchivedTable>,
    objects: List<ArchivedObject>,
}

impl CatalogDraft {
    /// Writes a catalog's tables, whose `columns` are written, and its objects.
    pub(crate) fn write(
        mut catalog: Catalog,
        columns: Vec<WrittenColumns>,
        objects: Ranked,
        mut texts: Texts,
        block: &mut Block,
    ) -> Result<Self, TooLarge> {
        let tables = std::mem::take(&mut catalog.tables).into_iter().zip(columns);
        let tables = tables.map(|(rest, columns)| TableDraft { rest, columns: columns.list });
        let tables = block.add_slice(&tables.collect::<Vec<_>>())?;

        texts.write(block);
        let extras = objects.extras.iter().map(|fields| block.add_slice(fields));
        let extras = extras.collect::<Result<Vec<_>, _>>()?;
        let text = |id| texts.written(id);
        let objects = block.add_each(objects.rows.iter().map(|row| ObjectDraft {
            name: text(row.name),
            parent: row.parent.map(text),
            kind: text(row.kind),
            listing: row.listing,
            schema: row.schema.map(text),
            description: row.description.map(text),
            extra: extras[row.extra as usize],
        }))?;
        Ok(Self { rest: catalog, tables, objects })
    }
}

impl Archive for TableDraft {
    type Archived = ArchivedTable;
    type Resolver = TableResolver;

    #[allow(unsafe_code, reason = "`munge!` is safe, though it expands to an unsafe block")]
    fn resolve(&self, resolver: Self::Resolver, out: Place<ArchivedTable>) {
        self.rest.resolve(resolver, out);
        munge!(let ArchivedTable { columns, .. } = out);
        self.columns.resolve((), columns);
    }
}

impl<S: Fallible + ?Sized> Serialize<S> for TableDraft
where
    Table: Serialize<S, Resolver = TableResolver>,
{
    fn serialize(&self, output: &mut S) -> Result<Self::Resolver, S::Error> {
        self.rest.serialize(output)
    }
}

impl Archive for CatalogDraft {
    type Archived = ArchivedCatalog;
    type Resolver = CatalogResolver;

    #[allow(unsafe_code, reason = "`munge!` is safe, though it expands to an unsafe block")]
    fn resolve(&self, resolver: Self::Resolver, out: Place<ArchivedCatalog>) {
        self.rest.resolve(resolver, out);
        munge!(let ArchivedCatalog { tables, objects, .. } = out);
        self.tables.resolve((), tables);
        Some(self.objects).resolve(Some(()), objects);
    }
}

impl<S: Fallible + ?Sized> Serialize<S> for CatalogDraft
where
    Catalog: Serialize<S, Resolver = CatalogResolver>,
{
    fn serialize(&self, output: &mut S) -> Result<Self::Resolver, S::Error> {
        self.rest.serialize(output)
    }
}
