//! A record of the registry: which database, and how it is read.

use crate::engines::{DatabaseUrl, Target};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Database {
    pub name: String,
    pub url: DatabaseUrl,
    pub options: Options,
}

/// How a record is read. `[master]` gives one set of these to all of its records.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub catalog: CatalogMode,
    pub schemas: Vec<String>,
    /// With none, it follows what revalidation costs.
    pub max_age: Option<Duration>,
    pub max_wait: Duration,
    pub serve_stale: bool,
    pub connect_timeout: Duration,
    pub query_timeout: Duration,
    pub annotations: Vec<PathBuf>,
    pub annotations_encoding: Option<&'static encoding_rs::Encoding>,
    pub dictionary: Option<DictionaryChoice>,
    /// Folders or files of queries to learn from.
    pub saved_sql: Vec<PathBuf>,
    /// The operator's own SQL, by the key of the `IVD$` view that it replaces.
    pub queries: BTreeMap<&'static str, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CatalogMode {
    Auto,
    Ivd,
    Native,
}

/// The queries that read an application's own dictionary.
#[derive(Clone, Debug, PartialEq)]
pub enum DictionaryChoice {
    BuiltIn { name: &'static str, text: &'static str },
    File(PathBuf),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            catalog: CatalogMode::Auto,
            schemas: Vec::new(),
            max_age: None,
            max_wait: Duration::from_secs(1),
            serve_stale: false,
            connect_timeout: Duration::from_secs(5),
            query_timeout: Duration::from_secs(60),
            annotations: Vec::new(),
            annotations_encoding: None,
            dictionary: None,
            saved_sql: Vec::new(),
            queries: BTreeMap::new(),
        }
    }
}

impl Options {
    /// Those that shape a snapshot.
    pub(crate) fn identity(&self) -> String {
        let Self {
            catalog,
            schemas,
            annotations,
            annotations_encoding,
            dictionary,
            saved_sql,
            queries,
            max_age: _,
            max_wait: _,
            serve_stale: _,
            connect_timeout: _,
            query_timeout: _,
        } = self;
        let files = (annotations, annotations_encoding, dictionary, saved_sql);
        format!("{catalog:?} {schemas:?} {files:?} {queries:?}")
    }
}

impl Database {
    /// Equal for two records that give one snapshot. It holds no password.
    pub fn identity(&self) -> String {
        format!("{} {}", self.url.identity(), self.options.identity())
    }

    pub fn target(&self) -> Target {
        Target {
            url: self.url.clone(),
            schemas: self.options.schemas.clone(),
            connect_timeout: self.options.connect_timeout,
            query_timeout: self.options.query_timeout,
        }
    }
}
