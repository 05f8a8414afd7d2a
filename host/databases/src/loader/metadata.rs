//! What a database says of itself in rows: the `IVD$` views, and an application's dictionary.
//! They may change while its schema does not.

use super::dictionary::{Dictionary, DictionaryPlan, DictionaryRows};
use super::views::{ViewPlan, ViewRows};
use crate::engines::{Connection, Result, Version};
use crate::options::Options;
use ivd_catalog::Catalog;

pub struct MetadataPlan {
    views: Option<ViewPlan>,
    dictionary: Option<DictionaryPlan>,
}

#[derive(Default)]
pub struct MetadataRows {
    pub views: Option<ViewRows>,
    pub dictionary: Option<DictionaryRows>,
}

impl MetadataPlan {
    /// There is none where no row is to be read.
    pub fn new(
        options: &Options,
        dictionary: Option<&Dictionary>,
        native: &Catalog,
        connection: &dyn Connection,
    ) -> Result<Option<Self>> {
        let views = ViewPlan::new(options, native, connection)?;
        let dictionary = dictionary.map(|it| it.plan(native, connection)).transpose()?;
        Ok((views.is_some() || dictionary.is_some()).then_some(Self { views, dictionary }))
    }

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
