//! The provider's side of `catalog-query`.

use crate::{Provider, contents};
use ivd_catalog::archived::Text;
use ivd_catalog::names::same;
use ivd_catalog::packed::ArchivedDatabase;
use ivd_wit::provider::answers::{self, Answers};
use ivd_wit::provider::query::{GuestCatalog, Window};
use ivd_wit::provider::{model, query};

pub struct Opened(&'static ArchivedDatabase);

impl Opened {
    fn answers(&self) -> Answers<'static> {
        Answers { snapshot: self.0.snapshot(), shows_source: contents().shows_source }
    }
}

impl query::Guest for Provider {
    type Catalog = Opened;

    fn database_names() -> Vec<String> {
        contents().databases.iter().map(|database| database.name.owned()).collect()
    }

    fn survey() -> Vec<query::Database> {
        let surveyed = |database: &'static ArchivedDatabase| query::Database {
            name: database.name.owned(),
            engine: database.engine.owned(),
            state: Ok(Opened(database).summary()),
        };
        contents().databases.iter().map(surveyed).collect()
    }
}

impl GuestCatalog for Opened {
    fn open(name: Option<String>) -> Result<query::Catalog, query::Error> {
        let databases = &contents().databases;
        let found = match name {
            Some(name) => databases.iter().find(|database| same(&database.name, name.trim())),
            None => databases.get(contents().default_database.to_native() as usize),
        };
        Ok(query::Catalog::new(Self(found.ok_or(query::Error::UnknownDatabase)?)))
    }

    fn summary(&self) -> model::Summary {
        self.answers().summary(&self.0.name, None)
    }

    fn lookup(&self, name: String) -> Vec<model::Table> {
        self.answers().lookup(&name)
    }

    fn similar(&self, name: String, limit: u32) -> Vec<model::Table> {
        self.answers().similar(&name, limit)
    }

    fn table(&self, id: u32) -> Option<model::Table> {
        self.answers().table(id)
    }

    fn tables(
        &self,
        pattern: Option<String>,
        prefix: Option<String>,
        window: Window,
    ) -> query::TablePage {
        self.answers().tables(pattern.as_deref(), prefix.as_deref(), window)
    }

    fn pair(&self, table: u32, prefix: String) -> Option<query::Pair> {
        self.answers().pair(table, &prefix)
    }

    fn columns(&self, table: u32) -> Vec<model::Column> {
        self.answers().columns(table)
    }

    fn constraints(&self, table: u32) -> Vec<model::Constraint> {
        self.answers().constraints(table)
    }

    fn attributes(&self, table: u32) -> Vec<model::Attribute> {
        self.answers().attributes(table)
    }

    fn codes(&self, table: u32, prefix: Option<String>) -> Vec<model::CodeList> {
        self.answers().codes(table, prefix.as_deref())
    }

    fn standing_filters(&self, table: u32, prefix: Option<String>) -> Vec<String> {
        self.answers().standing_filters(table, prefix.as_deref())
    }

    fn data_types(&self, name: String) -> Vec<model::DataType> {
        self.answers().data_types(&name)
    }

    fn signatures(&self, name: String) -> Vec<model::Signature> {
        self.answers().signatures(&name)
    }

    fn similar_functions(&self, name: String, limit: u32) -> Vec<String> {
        self.answers().similar_functions(&name, limit)
    }

    fn conditional_relationships(
        &self,
        table: u32,
        prefix: Option<String>,
    ) -> Vec<model::Relationship> {
        self.answers().conditional_relationships(table, prefix.as_deref())
    }

    fn terms(&self) -> Vec<model::Term> {
        self.answers().terms()
    }

    fn captions(&self, table: u32) -> Vec<model::Caption> {
        self.answers().captions(table)
    }

    fn ref_tables(&self, table: u32, prefix: Option<String>) -> Vec<model::RefTable> {
        self.answers().ref_tables(table, prefix.as_deref())
    }

    fn referrers(&self, table: u32, prefix: Option<String>, window: Window) -> query::ReferrerPage {
        self.answers().referrers(table, prefix.as_deref(), window)
    }

    fn references(&self, table: u32) -> Vec<model::Reference> {
        self.answers().references(table)
    }

    fn relationships(&self, table: u32, prefix: Option<String>) -> Vec<model::Relationship> {
        self.answers().relationships(table, prefix.as_deref())
    }

    fn unique_keys(&self, table: u32, prefix: Option<String>) -> Vec<model::UniqueKey> {
        self.answers().unique_keys(table, prefix.as_deref())
    }

    fn rejected_guesses(&self, table: u32, prefix: Option<String>) -> Vec<model::RejectedGuess> {
        self.answers().rejected_guesses(table, prefix.as_deref())
    }

    fn table_uses(&self) -> Vec<model::TableUse> {
        self.answers().table_uses()
    }

    fn saved_queries(&self) -> Vec<model::SavedQuery> {
        self.answers().saved_queries()
    }

    fn indexes(&self, table: u32) -> Vec<model::Index> {
        self.answers().indexes(table)
    }

    fn triggers(&self, table: u32) -> Vec<model::Trigger> {
        self.answers().triggers(table)
    }

    fn view_source(&self, table: u32) -> Option<String> {
        self.answers().view_source(table)
    }

    fn objects(&self, name: String) -> Vec<model::Object> {
        self.answers().objects(&name)
    }

    fn search(&self, query: query::SearchQuery) -> query::HitPage {
        self.answers().search(&query)
    }

    fn prepared(&self, keys: Vec<String>) -> Result<Vec<Option<Vec<u8>>>, String> {
        Ok(answers::prepared(self.0.blobs(), &keys))
    }

    fn prepared_by_prefix(&self, prefix: String, limit: u32) -> Result<Vec<query::Blob>, String> {
        Ok(answers::prepared_by_prefix(self.0.blobs(), &prefix, limit))
    }
}
