//! Keeps replies, so that a repeated call needs no instance.
//!
//! A fresh instance knows only its message and what its imports answer. Most of those answers are
//! fixed by the endpoint's [`Environment`] and a snapshot. So a reply holds for as long as the
//! guest would be given the same snapshots, which is checked on each call, as the guest would do it.

mod key;

use crate::config::limits::Limits;
use crate::mcp::{ReplyKind, id_in_reply};
use crate::sandbox::{Component, Environment, Input, Message, Outcome, Reads, Reply};
use bytes::Bytes;
use http::{HeaderMap, Response, StatusCode};
use key::Key;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// What an entry costs beside its key, its reply and its tables.
const ENTRY_BYTES: usize = 768;

/// It only sizes the cache's own tables.
const TYPICAL_BYTES: u64 = 4096;

/// Those of one version of the config, for all its endpoints.
pub struct Replies {
    cache: Option<Cache<Vec<u8>, Arc<Kept>, ByBytes>>,
}

struct Kept {
    /// The key holds its address, which this keeps from being used again.
    _environment: Weak<Environment>,
    inputs: Vec<Input>,
    audience: Audience,
    headers: HeaderMap,
    body: Box<[u8]>,
    database: Option<String>,
    tables: Option<Arc<str>>,
}

/// Which of the messages with its key a reply answers.
enum Audience {
    /// All, as the component promised. The caller's id goes here in the body.
    AnyId(Range<usize>),
    /// Only those that are also the same in what the key leaves out.
    Exactly(Vec<u8>),
}

#[derive(Clone)]
struct ByBytes;

impl Replies {
    pub fn new(limits: &Limits) -> Self {
        let bytes = limits.kept_replies.as_u64();
        let cache = || Cache::with_weighter((bytes / TYPICAL_BYTES + 1) as usize, bytes, ByBytes);
        Self { cache: (bytes > 0).then(cache) }
    }

    /// What [`Component::answer`] would give.
    pub async fn answer(
        &self,
        component: &Component,
        environment: &Arc<Environment>,
        message: &Message,
    ) -> Outcome {
        let reads = Arc::<Reads>::default();
        let keyed = (self.cache.as_ref())
            .and_then(|cache| Some((cache, Key::of(component, environment, message)?)));
        if let Some((cache, key)) = &keyed
            && let Some(kept) = cache.get(&key.bytes)
            && let Some(outcome) = kept.answer(key, environment)
            && component.would_read(&kept.inputs, environment, &reads).await
        {
            return outcome;
        }
        // Boxed, to keep the future of a repeated call small.
        let outcome = Box::pin(component.answer_with(environment, message, &reads)).await;
        if let Some((cache, key)) = keyed {
            match Kept::new(&outcome, &reads, &key, environment) {
                Some(kept) => cache.insert(key.bytes, Arc::new(kept)),
                None => drop(cache.remove(&key.bytes)),
            }
        }
        outcome
    }
}

impl Kept {
    /// An error is never kept, since the next try may well go better.
    fn new(
        outcome: &Outcome,
        reads: &Reads,
        key: &Key<'_>,
        environment: &Arc<Environment>,
    ) -> Option<Self> {
        let Reply { response, kind, is_reusable } = outcome.reply.as_ref().ok()?;
        let is_result = *kind == ReplyKind::Ok && response.status() == StatusCode::OK;
        let (inputs, body) = (reads.inputs().filter(|_| is_result)?, response.body());
        let id = is_reusable.then(|| id_in_reply(body, key.id)).flatten();
        Some(Self {
            _environment: Arc::downgrade(environment),
            inputs,
            audience: id.map_or_else(|| Audience::Exactly(key.left_out()), Audience::AnyId),
            headers: response.headers().clone(),
            body: body[..].into(),
            database: outcome.database.clone(),
            tables: outcome.tables.clone(),
        })
    }

    fn answer(&self, key: &Key<'_>, environment: &Environment) -> Option<Outcome> {
        let body = match &self.audience {
            Audience::AnyId(id) => {
                [&self.body[..id.start], key.id.as_bytes(), &self.body[id.end..]].concat()
            }
            Audience::Exactly(rest) => (*rest == key.left_out()).then(|| self.body.to_vec())?,
        };
        if body.len() as u64 > environment.limits.reply.as_u64() {
            return None;
        }
        let mut response = Response::new(Bytes::from(body));
        *response.headers_mut() = self.headers.clone();
        let is_reusable = matches!(self.audience, Audience::AnyId(_));
        let reply = Ok(Reply { response, kind: ReplyKind::Ok, is_reusable });
        let (database, tables) = (self.database.clone(), self.tables.clone());
        Some(Outcome { reply, database, tables, was_kept: true })
    }
}

impl Weighter<Vec<u8>, Arc<Kept>> for ByBytes {
    fn weight(&self, key: &Vec<u8>, kept: &Arc<Kept>) -> u64 {
        let inputs = kept.inputs.iter().map(|input| match input {
            Input::Catalog { asked, database, .. } => {
                size_of::<Input>() + asked.as_ref().map_or(0, String::len) + database.len()
            }
            Input::DatabaseNames(names) => {
                names.iter().map(|name| size_of::<String>() + name.len()).sum()
            }
        });
        let rest = match &kept.audience {
            Audience::AnyId(_) => 0,
            Audience::Exactly(rest) => rest.capacity(),
        };
        let headers = kept.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
        let tables = kept.tables.as_deref().map_or(0, str::len);
        let parts = [ENTRY_BYTES, key.capacity(), kept.body.len(), rest, tables];
        inputs.chain(headers).chain(parts).sum::<usize>() as u64
    }
}
