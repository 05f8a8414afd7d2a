//! The `IVD$` views: which there are, and how their rows are fetched.

use crate::engines::{Connection, DatabaseError, Result, Rows, Version};
use crate::options::{CatalogMode, Options};
use ivd_catalog::model::Part;
use ivd_catalog::{Catalog, TableFinder};

pub struct View {
    pub part: Part,
    pub name: &'static str,
    /// In `[database.queries]`.
    pub key: &'static str,
    /// A view that lacks one of these is of no use.
    pub columns: &'static [&'static str],
}

/// Netsim documents only their names' prefix, `NS_REF_TABLE` and `FILTER_TEXT`. The rest is assumed.
#[rustfmt::skip]
pub const VIEWS: [View; 6] = [
    View { part: Part::Objects, name: "IVD$OBJECTS", key: "objects",
        columns: &["OBJECT_TYPE", "OBJECT_NAME", "PARENT_NAME", "DESCRIPTION", "SYSTEM_FLAG"] },
    View { part: Part::Tables, name: "IVD$V_TABLES", key: "tables",
        columns: &["TABLE_NAME", "TABLE_TYPE", "DESCRIPTION"] },
    View { part: Part::Columns, name: "IVD$V_COLUMNS", key: "columns",
        columns: &["TABLE_NAME", "COLUMN_NAME", "ORDINAL_POSITION", "DATA_TYPE", "IS_NULLABLE", "DEFAULT_VALUE", "DESCRIPTION"] },
    View { part: Part::Relations, name: "IVD$V_RELATIONS", key: "relations",
        columns: &["TABLE_NAME", "CONSTRAINT_NAME", "CONSTRAINT_TYPE", "COLUMN_NAME", "ORDINAL_POSITION", "REFERENCED_TABLE", "REFERENCED_COLUMN"] },
    View { part: Part::Attributes, name: "IVD$V_ATTRIBUTES", key: "attributes",
        columns: &["TABLE_NAME", "COLUMN_NAME", "ATTRIBUTE_NAME", "ATTRIBUTE_VALUE", "FILTER_TEXT"] },
    View { part: Part::Localization, name: "IVD$V_LOCALIZATION", key: "localization",
        columns: &["TABLE_NAME", "COLUMN_NAME", "LANGUAGE_CODE", "CAPTION", "DESCRIPTION"] },
];

/// The query for each of [`VIEWS`] that exists, or that the operator has replaced.
pub struct ViewPlan([Option<String>; 6]);

/// The rows of each of [`VIEWS`], or what is wrong with it.
pub struct ViewRows(pub [Result<Rows, String>; 6]);

impl ViewPlan {
    /// There is none where the database is to be read natively.
    pub fn new(
        options: &Options,
        native: &Catalog,
        connection: &dyn Connection,
    ) -> Result<Option<Self>> {
        let finder = TableFinder::new(&native.tables)?;
        let find = |view: &View| finder.find(view.name).map(|at| &native.tables[at]);
        let marks_ivd = |view: &&View| matches!(view.part, Part::Objects | Part::Columns);
        let is_ivd = match options.catalog {
            CatalogMode::Auto => {
                !options.queries.is_empty()
                    || VIEWS.iter().filter(marks_ivd).any(|it| find(it).is_some())
            }
            mode => mode == CatalogMode::Ivd,
        };
        let query = |view: &View| {
            let all_of = |table| format!("SELECT * FROM {}", connection.quote_table(table));
            options.queries.get(view.key).cloned().or_else(|| find(view).map(all_of))
        };
        Ok(is_ivd.then(|| Self(VIEWS.each_ref().map(query))))
    }

    pub fn read(&self, connection: &mut dyn Connection) -> Result<ViewRows> {
        let mut all = ViewRows(std::array::from_fn(|_| Err("does not exist".to_owned())));
        for (rows, sql) in all.0.iter_mut().zip(&self.0) {
            let Some(sql) = sql else { continue };
            *rows = match connection.rows(sql) {
                Err(DatabaseError::Query(why)) => Err(format!("cannot be read ({why})")),
                other => Ok(other?),
            };
        }
        Ok(all)
    }
}

impl ViewRows {
    pub fn digest(&self) -> Version {
        Version::of(&self.0.each_ref().map(|rows| rows.as_ref().map(Rows::digest)))
    }
}
