//! An issuer's public keys, kept up with as it rotates them.

use super::discovery;
use crate::config::access::KeySource;
use anyhow::{Context, Result, ensure};
use arc_swap::ArcSwapOption;
use ivd_settings::text_file;
use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{Mutex, OwnedMutexGuard};

/// Older keys are read again before use, so that one which was withdrawn stops counting.
const FRESH: Duration = Duration::from_secs(5 * 60);

/// How long the last keys serve while the issuer cannot be reached.
const USABLE: Duration = Duration::from_secs(24 * 60 * 60);

/// Between two readings, however many tokens name a key that we lack.
pub const PAUSE: Duration = Duration::from_secs(5);

/// For discovery and the keys together.
const READ_TIME: Duration = Duration::from_secs(10);

const NO_KEY: &str = "has no public RSA, EC or Ed25519 key for signatures";

pub struct Keys {
    source: KeySource,
    held: ArcSwapOption<KeySet>,
    /// When the last reading ended. Whoever reads holds the lock.
    last_reading: Arc<Mutex<Option<Instant>>>,
}

pub struct KeySet {
    keys: Vec<Key>,
    read_at: Instant,
}

struct Key {
    id: Option<String>,
    algorithm: Option<KeyAlgorithm>,
    public: DecodingKey,
}

impl Keys {
    /// A file is read now. An issuer is not asked before a token comes, so it may be down.
    pub fn open(source: &KeySource, previous: Option<&Arc<Self>>) -> Result<Arc<Self>> {
        let held = match (source, previous) {
            (KeySource::File(path), _) => {
                let held = read_file(path)?;
                ensure!(!held.keys.is_empty(), "the `jwks_file` {} {NO_KEY}", path.display());
                Some(held)
            }
            (_, Some(previous)) if previous.source == *source => return Ok(Arc::clone(previous)),
            _ => None,
        };
        let (source, held) = (source.clone(), ArcSwapOption::from_pointee(held));
        Ok(Arc::new(Self { source, held, last_reading: Arc::default() }))
    }

    /// The keys, read again first if they are old or none has this id.
    pub async fn with_id(self: &Arc<Self>, id: Option<&str>) -> Option<Arc<KeySet>> {
        let lock = || Arc::clone(&self.last_reading);
        let guard = match self.usable().filter(|held| held.named(id).next().is_some()) {
            Some(held) if held.read_at.elapsed() < FRESH => return Some(held),
            // One caller waits for a slow issuer, and the rest go on with what is held.
            Some(_) => lock().try_lock_owned().ok(),
            None => Some(lock().lock_owned().await),
        };
        if let Some(guard) = guard.filter(|last| last.is_none_or(|last| last.elapsed() >= PAUSE)) {
            // A task, since a caller who hangs up must not cancel it for the others.
            let _ = tokio::spawn(Arc::clone(self).read_again(guard)).await;
        }
        self.usable()
    }

    fn usable(&self) -> Option<Arc<KeySet>> {
        self.held.load_full().filter(|held| held.read_at.elapsed() < USABLE)
    }

    async fn read_again(self: Arc<Self>, mut last_reading: OwnedMutexGuard<Option<Instant>>) {
        let keys = tokio::time::timeout(READ_TIME, read(self.source.clone())).await;
        match keys.with_context(|| format!("no answer in {READ_TIME:?}")).flatten() {
            Ok(keys) => self.held.store(Some(Arc::new(keys))),
            Err(error) => {
                tracing::warn!(cause = format!("{error:#}"), "cannot read the OAuth issuer's keys");
            }
        }
        *last_reading = Some(Instant::now());
    }
}

async fn read(source: KeySource) -> Result<KeySet> {
    let url = match source {
        KeySource::File(path) => {
            return tokio::task::spawn_blocking(move || read_file(&path)).await?;
        }
        KeySource::Url(url) => url,
        KeySource::Discovery(issuer) => discovery::keys_url(&issuer).await?,
    };
    let set =
        KeySet::parse(&discovery::download(&url).await?).with_context(|| format!("at {url}"))?;
    // An operator empties a file to withdraw its last key. An issuer that does so is broken.
    ensure!(!set.keys.is_empty(), "{url} {NO_KEY}");
    Ok(set)
}

fn read_file(path: &Path) -> Result<KeySet> {
    text_file::read(path, discovery::MAX_DOCUMENT_BYTES as u64)
        .and_then(|text| KeySet::parse(text.as_bytes()))
        .with_context(|| format!("cannot use the `jwks_file` {}", path.display()))
}

impl KeySet {
    /// Keys that we cannot use are passed over, as RFC 7517 asks.
    fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            keys: Vec<serde_json::Value>,
        }
        // Serde's own error would quote the text, which may be a private key given by mistake.
        let document: Option<Document> = serde_json::from_slice(json).ok();
        let document = document.context(r#"it is not a key set, which is {"keys": […]}"#)?;
        let keys = document.keys.into_iter().filter_map(Key::parse).collect();
        Ok(Self { keys, read_at: Instant::now() })
    }

    fn named(&self, id: Option<&str>) -> impl Iterator<Item = &Key> {
        self.keys
            .iter()
            .filter(move |key| id.is_none() || key.id.is_none() || key.id.as_deref() == id)
    }

    /// Those that may have signed a token with this header.
    pub fn candidates(
        &self,
        id: Option<&str>,
        algorithm: Algorithm,
    ) -> impl Iterator<Item = &DecodingKey> {
        self.named(id)
            .filter(move |key| key.algorithm.is_none_or(|only| only == algorithm.into()))
            .map(|key| &key.public)
            .filter(move |key| key.family() == algorithm.family())
    }
}

impl Key {
    fn parse(json: serde_json::Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(json).ok()?;
        // Whoever can read a shared secret in a key set could sign with it.
        let public =
            DecodingKey::from_jwk(&jwk).ok().filter(|it| it.family() != AlgorithmFamily::Hmac)?;
        let signs = jwk.common.public_key_use.is_none_or(|it| it == PublicKeyUse::Signature);
        signs.then_some(Self { id: jwk.common.key_id, algorithm: jwk.common.key_algorithm, public })
    }
}
