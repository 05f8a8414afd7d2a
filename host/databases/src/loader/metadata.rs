//! What a database says of itself in rows: the `IVD$` views, and an application's dictionary.
//! They may change while its schema does not.

use super::dictionary::{Dictionary, DictionaryPlan, DictionaryRows};
use super::views::{VIEWS, ViewPlan, ViewRows};
use crate::engines::{Connection, Result, Version};
use crate::options::Options;
use ivd_catalog::Catalog;
use ivd_catalog::model::TABLE;
use ivd_catalog::names::fold_case;
use serde::{Deserialize, Serialize};

/// What says which rows are read.
#[derive(Clone, Copy)]
pub struct MetadataSource<'a> {
    pub options: &'a Options,
    pub dictionary: Option<&'a Dictionary>,
}

/// All of a catalog that a plan needs. This is kept rather than the plan, so that no SQL is ever
/// read from disk.
#[derive(Serialize, Deserialize)]
pub struct MetadataTables {
    default_schema: Option<String>,
    /// Each one's schema and bare name.
    names: Vec<(Option<String>, String)>,
}

pub struct MetadataPlan {
    views: Option<ViewPlan>,
    dictionary: Option<DictionaryPlan>,
}

#[derive(Default)]
pub struct MetadataRows {
    pub views: Option<ViewRows>,
    pub dictionary: Option<DictionaryRows>,
}

impl MetadataSource<'_> {
    /// Those that one of its names could mean.
    pub fn tables(self, native: &Catalog) -> MetadataTables {
        let named = self.dictionary.into_iter().flat_map(Dictionary::tables);
        let wanted: Vec<_> =
            named.map(fold_case).chain(VIEWS.iter().map(|it| fold_case(it.name))).collect();
        let tables = native.tables.iter().filter(|table| {
            let name = fold_case(&table.bare_name);
            wanted.iter().any(|it| it.ends_with(&name))
        });
        MetadataTables {
            default_schema: native.default_schema.clone(),
            names: tables.map(|it| (it.schema.clone(), it.bare_name.clone())).collect(),
        }
    }

    /// There is none where no row is to be read.
    pub fn plan(
        self,
        tables: &MetadataTables,
        connection: &dyn Connection,
    ) -> Result<Option<MetadataPlan>> {
        let empty = Catalog { default_schema: tables.default_schema.clone(), ..Catalog::default() };
        let tables = tables
            .names
            .iter()
            .map(|(schema, name)| empty.new_table(schema.as_deref(), name, TABLE));
        let native = Catalog { tables: tables.collect(), ..empty };
        let views = ViewPlan::new(self.options, &native, connection)?;
        let dictionary = self.dictionary.map(|it| it.plan(&native, connection)).transpose()?;
        Ok((views.is_some() || dictionary.is_some()).then_some(MetadataPlan { views, dictionary }))
    }
}

impl MetadataPlan {
    pub fn read(&self, connection: &mut dyn Connection) -> Result<MetadataRows> {
        Ok(MetadataRows {
            views: self.views.as_ref().map(|plan| plan.read(connection)).transpose()?,
            dictionary: self.dictionary.as_ref().map(|plan| plan.read(connection)).transpose()?,
        })
    }
}

impl MetadataRows {
    pub fn digest(&self) -> Version {
        let views = self.views.as_ref().map(ViewRows::digest);
        Version::of(&(views, self.dictionary.as_ref().map(DictionaryRows::digest)))
    }
}
