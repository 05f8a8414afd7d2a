//! The host's side of `catalog-query` and `endpoint`.

use super::store::Guest;
use crate::registry::{OpenError, Visible};
use ivd_catalog::Blobs;
use ivd_wit::host::answers::{self, Answers};
use ivd_wit::host::query::{Catalog, Window};
use ivd_wit::host::{endpoint, model, query};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use wasmtime::Result;
use wasmtime::component::Resource;

/// `survey` reports a database that takes longer as not ready.
const SURVEY_PATIENCE: Duration = Duration::from_secs(3);

/// No engine allows names near this long. Without a bound, one call could keep a thread busy.
const MAX_TEXT_BYTES: usize = 4096;

/// What even an empty line costs of the log's limit.
const LOG_LINE_BYTES: usize = 100;

type Handle = Resource<Catalog>;

impl Guest {
    pub(super) fn lend(&mut self, visible: Arc<Visible>) -> Result<Handle> {
        Ok(Resource::new_own(self.table.push(visible)?.rep()))
    }

    fn visible(&self, handle: &Handle) -> Result<&Arc<Visible>> {
        Ok(self.table.get(&Resource::new_borrow(handle.rep()))?)
    }

    fn answers_from<'a>(&self, visible: &'a Visible) -> Answers<'a> {
        Answers { snapshot: &visible.snapshot, shows_source: self.environment.endpoint.show_source }
    }

    fn answers(&self, handle: &Handle) -> Result<Answers<'_>> {
        Ok(self.answers_from(self.visible(handle)?))
    }

    fn summarize(&self, visible: &Visible) -> model::Summary {
        let age = visible.stale.map(|age| age.as_secs_f32().ceil() as u32);
        self.answers_from(visible).summary(&visible.database, age)
    }

    async fn blobs(&mut self, handle: &Handle) -> Result<Result<Arc<Blobs>, String>> {
        wasmtime::ensure!(!self.is_preparing, "`prepare` read its own blobs");
        let blobs = self.component.blobs(&self.environment, self.visible(handle)?);
        Ok(match timeout_at(self.patience, blobs).await {
            Ok(blobs) => blobs.map_err(|fault| {
                format!("The catalog could not be indexed: the component {fault}.")
            }),
            Err(_) => {
                Err("The catalog is still being indexed. Try again in a few seconds.".to_owned())
            }
        })
    }
}

fn bounded(text: &str) -> Result<&str> {
    wasmtime::ensure!(
        text.len() <= MAX_TEXT_BYTES,
        "it passed a name of over {MAX_TEXT_BYTES} bytes"
    );
    Ok(text)
}

fn optional(text: &Option<String>) -> Result<Option<&str>> {
    text.as_deref().map(bounded).transpose()
}

fn wire_error(error: OpenError) -> query::Error {
    match error {
        OpenError::UnknownDatabase => query::Error::UnknownDatabase,
        OpenError::NoDatabase => query::Error::NoDatabase,
        OpenError::Unreachable(why) => query::Error::Unreachable(why),
        OpenError::QueryFailed(why) => query::Error::QueryFailed(why),
    }
}

impl model::Host for Guest {}

impl query::Host for Guest {
    async fn database_names(&mut self) -> Result<Vec<String>> {
        let records = self.environment.scope.known_records();
        let records = timeout_at(self.patience, records).await.unwrap_or_default();
        Ok(records.iter().map(|record| record.config().name.clone()).collect())
    }

    async fn survey(&mut self) -> Result<Vec<query::Database>> {
        let scope = &self.environment.scope;
        let deadline = self.patience.min(Instant::now() + SURVEY_PATIENCE);
        let records = timeout_at(self.patience, scope.records()).await.unwrap_or_default();
        let states =
            futures_util::future::join_all(records.iter().map(|it| scope.glance(it, deadline)))
                .await;
        let databases = records.iter().zip(states).map(|(record, state)| query::Database {
            name: record.config().name.clone(),
            engine: record.config().url.engine.name.to_owned(),
            state: state.map(|visible| self.summarize(&visible)).map_err(wire_error),
        });
        Ok(databases.collect())
    }
}

impl query::HostCatalog for Guest {
    async fn open(&mut self, database: Option<String>) -> Result<Result<Handle, query::Error>> {
        // Blobs are shared by every endpoint that has this view, and must hold nothing else.
        if self.is_preparing {
            return Ok(Err(query::Error::UnknownDatabase));
        }
        // A wait for MASTER has no deadline of its own, and must not count as the guest's fault.
        let opening = self.environment.scope.open(optional(&database)?, self.patience);
        let late = "The registry is still being read. Try again in a few seconds.";
        let opened = timeout_at(self.patience, opening).await;
        let fresh = match opened.unwrap_or_else(|_| Err(OpenError::Unreachable(late.to_owned()))) {
            Ok(fresh) => fresh,
            Err(error) => return Ok(Err(wire_error(error))),
        };
        let visible = match self.opened.iter().find(|known| known.database == fresh.database) {
            Some(known) => Arc::clone(known),
            None => {
                self.database.lock().get_or_insert_with(|| fresh.database.clone());
                Arc::clone(self.opened.push_mut(Arc::new(fresh)))
            }
        };
        self.lend(visible).map(Ok)
    }

    fn summary(&mut self, it: Handle) -> Result<model::Summary> {
        Ok(self.summarize(self.visible(&it)?))
    }

    fn lookup(&mut self, it: Handle, name: String) -> Result<Vec<model::Table>> {
        Ok(self.answers(&it)?.lookup(bounded(&name)?))
    }

    fn similar(&mut self, it: Handle, name: String, limit: u32) -> Result<Vec<model::Table>> {
        Ok(self.answers(&it)?.similar(bounded(&name)?, limit))
    }

    fn table(&mut self, it: Handle, id: u32) -> Result<Option<model::Table>> {
        Ok(self.answers(&it)?.table(id))
    }

    fn tables(
        &mut self,
        it: Handle,
        pattern: Option<String>,
        prefix: Option<String>,
        window: Window,
    ) -> Result<query::TablePage> {
        Ok(self.answers(&it)?.tables(optional(&pattern)?, optional(&prefix)?, window))
    }

    fn pair(&mut self, it: Handle, table: u32, prefix: String) -> Result<Option<query::Pair>> {
        Ok(self.answers(&it)?.pair(table, bounded(&prefix)?))
    }

    fn columns(&mut self, it: Handle, table: u32) -> Result<Vec<model::Column>> {
        Ok(self.answers(&it)?.columns(table))
    }

    fn constraints(&mut self, it: Handle, table: u32) -> Result<Vec<model::Constraint>> {
        Ok(self.answers(&it)?.constraints(table))
    }

    fn attributes(&mut self, it: Handle, table: u32) -> Result<Vec<model::Attribute>> {
        Ok(self.answers(&it)?.attributes(table))
    }

    fn captions(&mut self, it: Handle, table: u32) -> Result<Vec<model::Caption>> {
        Ok(self.answers(&it)?.captions(table))
    }

    fn ref_tables(
        &mut self,
        it: Handle,
        table: u32,
        prefix: Option<String>,
    ) -> Result<Vec<model::RefTable>> {
        Ok(self.answers(&it)?.ref_tables(table, optional(&prefix)?))
    }

    fn referrers(
        &mut self,
        it: Handle,
        table: u32,
        prefix: Option<String>,
        window: Window,
    ) -> Result<query::ReferrerPage> {
        Ok(self.answers(&it)?.referrers(table, optional(&prefix)?, window))
    }

    fn references(&mut self, it: Handle, table: u32) -> Result<Vec<model::Reference>> {
        Ok(self.answers(&it)?.references(table))
    }

    fn relationships(
        &mut self,
        it: Handle,
        table: u32,
        prefix: Option<String>,
    ) -> Result<Vec<model::Relationship>> {
        Ok(self.answers(&it)?.relationships(table, optional(&prefix)?))
    }

    fn unique_keys(
        &mut self,
        it: Handle,
        table: u32,
        prefix: Option<String>,
    ) -> Result<Vec<model::UniqueKey>> {
        Ok(self.answers(&it)?.unique_keys(table, optional(&prefix)?))
    }

    fn rejected_guesses(
        &mut self,
        it: Handle,
        table: u32,
        prefix: Option<String>,
    ) -> Result<Vec<model::RejectedGuess>> {
        Ok(self.answers(&it)?.rejected_guesses(table, optional(&prefix)?))
    }

    fn indexes(&mut self, it: Handle, table: u32) -> Result<Vec<model::Index>> {
        Ok(self.answers(&it)?.indexes(table))
    }

    fn triggers(&mut self, it: Handle, table: u32) -> Result<Vec<model::Trigger>> {
        Ok(self.answers(&it)?.triggers(table))
    }

    fn view_source(&mut self, it: Handle, table: u32) -> Result<Option<String>> {
        Ok(self.answers(&it)?.view_source(table))
    }

    fn objects(&mut self, it: Handle, name: String) -> Result<Vec<model::Object>> {
        Ok(self.answers(&it)?.objects(bounded(&name)?))
    }

    fn search(&mut self, it: Handle, query: query::SearchQuery) -> Result<query::HitPage> {
        bounded(&query.text)?;
        for text in [&query.storage_prefix, &query.kind, &query.schema] {
            optional(text)?;
        }
        Ok(self.answers(&it)?.search(&query))
    }

    async fn prepared(
        &mut self,
        it: Handle,
        keys: Vec<String>,
    ) -> Result<Result<Vec<Option<Vec<u8>>>, String>> {
        let blobs = match self.blobs(&it).await? {
            Ok(blobs) => blobs,
            Err(why) => return Ok(Err(why)),
        };
        self.check_copy(keys.iter().filter_map(|key| blobs.get(key)))?;
        Ok(Ok(answers::prepared(&blobs, &keys)))
    }

    async fn prepared_by_prefix(
        &mut self,
        it: Handle,
        prefix: String,
        limit: u32,
    ) -> Result<Result<Vec<query::Blob>, String>> {
        let blobs = match self.blobs(&it).await? {
            Ok(blobs) => blobs,
            Err(why) => return Ok(Err(why)),
        };
        self.check_copy(blobs.with_prefix(&prefix).take(limit as usize).map(|(_, bytes)| bytes))?;
        Ok(Ok(answers::prepared_by_prefix(&blobs, &prefix, limit)))
    }

    fn drop(&mut self, it: Handle) -> Result<()> {
        self.table.delete(Resource::<Arc<Visible>>::new_own(it.rep()))?;
        Ok(())
    }
}

impl Guest {
    /// Refuses to copy what the guest has no room for, before the host has allocated it.
    fn check_copy<'a>(&self, blobs: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let bytes: u64 = blobs.map(|blob| blob.len() as u64).sum();
        if bytes > self.environment.limits.memory.as_u64() {
            Err(super::Fault::Limit("memory").into())
        } else {
            Ok(())
        }
    }
}

impl endpoint::Host for Guest {
    fn is_stdio(&mut self) -> Result<bool> {
        Ok(self.is_stdio)
    }

    fn offers_tool(&mut self, name: String) -> Result<bool> {
        Ok(self.environment.endpoint.offers_tool(&name))
    }

    fn instructions(&mut self) -> Result<Option<String>> {
        Ok(self.environment.endpoint.instructions.clone())
    }

    fn structured_output(&mut self) -> Result<bool> {
        Ok(self.environment.endpoint.structured_output)
    }

    fn shows_source(&mut self) -> Result<bool> {
        Ok(self.environment.endpoint.show_source)
    }

    fn help_topics(&mut self) -> Result<Vec<endpoint::HelpTopic>> {
        Ok(self.environment.help.to_vec())
    }

    fn log(&mut self, level: endpoint::Level, message: String) -> Result<()> {
        let Some(left) = self.log_bytes_left else { return Ok(()) };
        let component = tracing::field::display(self.component.digest);
        self.log_bytes_left = left.checked_sub(message.len() + LOG_LINE_BYTES);
        // As a field it is quoted, so that a guest cannot forge a line.
        let text = message.as_str();
        match level {
            _ if self.log_bytes_left.is_none() => {
                tracing::warn!(
                    component,
                    "the component went over the limit `limits.log`; the rest is dropped"
                );
            }
            endpoint::Level::Debug => tracing::debug!(component, text, "the component says"),
            endpoint::Level::Info => tracing::info!(component, text, "the component says"),
            endpoint::Level::Warn => tracing::warn!(component, text, "the component says"),
            endpoint::Level::Error => tracing::error!(component, text, "the component says"),
        }
        Ok(())
    }
}
