//! The host's side of the resource `catalog`, which is the same for every role.

use super::Fault;
use super::reads::Depth;
use super::store::{Guest, Role};
use ivd_catalog::Blobs;
use ivd_wit::host::answers::{self, Answers};
use ivd_wit::host::query::Window;
use ivd_wit::host::{OpenCatalog, model, query};
use std::sync::Arc;
use tokio::runtime::{Handle as Runtime, RuntimeFlavor};
use wasmtime::Result;
use wasmtime::component::Resource;

/// No engine allows names near this long. Without a bound, one call could keep a thread busy.
const MAX_TEXT_BYTES: usize = 64 * 1024;

/// A pass over a smaller snapshot ends within a tick.
const SMALL_SNAPSHOT_BYTES: usize = 1 << 20;

type Handle = Resource<OpenCatalog>;

/// Defines imports that the methods of [`Answers`] with the same names answer. After the arrow
/// comes the kind of reading, with that method's arguments.
macro_rules! from_snapshot {
    ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty => $how:ident($($pass:expr),*);)*) => {$(
        fn $name(&mut self, catalog: Handle, $($arg: $type),*) -> Result<$result> {
            reading!(self, &catalog, $name, $how($($pass),*))
        }
    )*};
}

/// `define` and `list` are a [`Guest::read`] of one table, which the log is to name.
macro_rules! reading {
    ($guest:ident, $catalog:expr, $name:ident, define($table:expr $(, $pass:expr)*)) => {
        $guest.read_table($catalog, $table, Depth::Definition, |it| it.$name($table $(, $pass)*))
    };
    ($guest:ident, $catalog:expr, $name:ident, list($table:expr)) => {
        $guest.read_table($catalog, $table, Depth::Entry, |it| it.$name($table))
    };
    ($guest:ident, $catalog:expr, $name:ident, $how:ident($($pass:expr),*)) => {
        $guest.$how($catalog, |it| it.$name($($pass),*))
    };
}

impl<R: Role> query::HostCatalog for Guest<R> {
    from_snapshot! {
        lookup(name: String) -> Vec<model::Table> => read(cut(&name));
        similar(name: String, limit: u32) -> Vec<model::Table> => scan(cut(&name), limit);
        table(id: u32) -> Option<model::Table> => list(id);
        tables(pattern: Option<String>, prefix: Option<String>, window: Window) -> query::TablePage
            => scan(cut_some(&pattern), cut_some(&prefix), window);
        pair(table: u32, prefix: String) -> Option<query::Pair> => read(table, cut(&prefix));
        columns(table: u32) -> Vec<model::Column> => define(table);
        constraints(table: u32) -> Vec<model::Constraint> => define(table);
        attributes(table: u32) -> Vec<model::Attribute> => define(table);
        codes(table: u32, prefix: Option<String>) -> Vec<model::CodeList>
            => define(table, cut_some(&prefix));
        standing_filters(table: u32, prefix: Option<String>) -> Vec<String>
            => define(table, cut_some(&prefix));
        data_types(name: String) -> Vec<model::DataType> => read(cut(&name));
        signatures(name: String) -> Vec<model::Signature> => read(cut(&name));
        similar_functions(name: String, limit: u32) -> Vec<String> => scan(cut(&name), limit);
        conditional_relationships(table: u32, prefix: Option<String>) -> Vec<model::Relationship>
            => define(table, cut_some(&prefix));
        terms() -> Vec<model::Term> => scan();
        captions(table: u32) -> Vec<model::Caption> => define(table);
        ref_tables(table: u32, prefix: Option<String>) -> Vec<model::RefTable>
            => define(table, cut_some(&prefix));
        referrers(table: u32, prefix: Option<String>, window: Window) -> query::ReferrerPage
            => define(table, cut_some(&prefix), window);
        references(table: u32) -> Vec<model::Reference> => define(table);
        relationships(table: u32, prefix: Option<String>) -> Vec<model::Relationship>
            => define(table, cut_some(&prefix));
        unique_keys(table: u32, prefix: Option<String>) -> Vec<model::UniqueKey>
            => define(table, cut_some(&prefix));
        rejected_guesses(table: u32, prefix: Option<String>) -> Vec<model::RejectedGuess>
            => define(table, cut_some(&prefix));
        table_uses() -> Vec<model::TableUse> => scan();
        saved_queries() -> Vec<model::SavedQuery> => scan();
        indexes(table: u32) -> Vec<model::Index> => define(table);
        triggers(table: u32) -> Vec<model::Trigger> => define(table);
        view_source(table: u32) -> Option<String> => define(table);
        objects(name: String) -> Vec<model::Object> => read(cut(&name));
        search(query: query::SearchQuery) -> query::HitPage => scan(&cut_search(query));
    }

    async fn open(&mut self, database: Option<String>) -> Result<Result<Handle, query::Error>> {
        let (asked, reads) = (cut_some(&database), self.role.reads().cloned());
        let open = self.role.open(asked);
        let opened = match reads {
            Some(reads) => reads.open(asked, open).await,
            None => open.await,
        };
        Ok(match opened {
            Ok(catalog) => Ok(self.table.push(catalog)?),
            Err(error) => Err(error),
        })
    }

    fn summary(&mut self, catalog: Handle) -> Result<model::Summary> {
        Ok(summary_of(self.table.get(&catalog)?))
    }

    async fn prepared(
        &mut self,
        catalog: Handle,
        keys: Vec<String>,
    ) -> Result<Result<Vec<Option<Vec<u8>>>, String>> {
        let blobs = self.blobs(&catalog).await?;
        if let Ok(blobs) = &blobs {
            self.check_copy(keys.iter().filter_map(|key| blobs.get(key)))?;
        }
        Ok(blobs.map(|blobs| answers::prepared(&blobs, &keys)))
    }

    async fn prepared_by_prefix(
        &mut self,
        catalog: Handle,
        prefix: String,
        limit: u32,
    ) -> Result<Result<Vec<query::Blob>, String>> {
        let blobs = self.blobs(&catalog).await?;
        if let Ok(blobs) = &blobs {
            self.check_copy(blobs.with_prefix(&prefix).take(limit as usize).map(|blob| blob.1))?;
        }
        Ok(blobs.map(|blobs| answers::prepared_by_prefix(&blobs, &prefix, limit)))
    }

    fn drop(&mut self, catalog: Handle) -> Result<()> {
        self.table.delete(catalog)?;
        Ok(())
    }
}

impl<R> model::Host for Guest<R> {}

impl<R: Role> Guest<R> {
    async fn blobs(&mut self, catalog: &Handle) -> Result<Result<Arc<Blobs>, String>> {
        let blobs = self.role.blobs(self.table.get(catalog)?).await?;
        Ok(blobs.inspect_err(|_| self.vary()))
    }

    fn read_table<T>(
        &self,
        catalog: &Handle,
        table: u32,
        depth: Depth,
        answer: impl FnOnce(Answers<'_>) -> T,
    ) -> Result<T> {
        if let Some(reads) = self.role.reads() {
            reads.table(self.table.get(catalog)?, table, depth);
        }
        self.read(catalog, answer)
    }

    /// For an answer that an index gives, or the rows of one table.
    fn read<T>(&self, catalog: &Handle, answer: impl FnOnce(Answers<'_>) -> T) -> Result<T> {
        Ok(answer(answers_of(self.table.get(catalog)?)))
    }

    /// For an answer that may take a pass over the whole catalog. Meanwhile, another thread takes
    /// over this one's other requests.
    fn scan<T>(&self, catalog: &Handle, answer: impl FnOnce(Answers<'_>) -> T) -> Result<T> {
        let is_large = self.table.get(catalog)?.snapshot.bytes().len() > SMALL_SNAPSHOT_BYTES;
        match is_large && Runtime::current().runtime_flavor() == RuntimeFlavor::MultiThread {
            true => tokio::task::block_in_place(|| self.read(catalog, answer)),
            false => self.read(catalog, answer),
        }
    }

    /// Refuses to copy what the guest has no room for, before the host has allocated it.
    fn check_copy<'a>(&self, blobs: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let (limit, key) = self.memory_limit;
        let bytes: u64 = blobs.map(|blob| blob.len() as u64).sum();
        if bytes > limit { Err(Fault::Limit(key)) } else { Ok(()) }
    }
}

fn answers_of(catalog: &OpenCatalog) -> Answers<'_> {
    Answers { snapshot: &catalog.snapshot, shows_source: catalog.shows_source }
}

pub fn summary_of(catalog: &OpenCatalog) -> model::Summary {
    let age = catalog.stale.map(|age| age.as_secs_f32().ceil() as u32);
    answers_of(catalog).summary(&catalog.database, age)
}

/// The start of a guest's text. One that is too long for a name then matches nothing.
fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

fn cut_some(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(cut)
}

fn cut_search(mut query: query::SearchQuery) -> query::SearchQuery {
    let filters = [&mut query.storage_prefix, &mut query.kind, &mut query.schema];
    for text in filters.into_iter().flatten().chain([&mut query.text]) {
        text.truncate(cut(text).len());
    }
    query
}
