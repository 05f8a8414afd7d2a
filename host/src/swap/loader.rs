//! Turns a source or an artifact into a component that can run.

use super::artifact::{Artifact, Id};
use super::history::History;
use super::{Journal, blocking, oci, trust};
use crate::Config;
use crate::config::component::{self, Source};
use crate::replies::Replies;
use crate::sandbox::{Component, Sandbox};
use anyhow::Result;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// What the slots share under one version of the config.
pub struct ComponentLoader {
    pub journal: Arc<Journal>,
    pub settings: component::Component,
    pub max_bytes: u64,
    pub replies: Replies,
    sandbox: Arc<Sandbox>,
    /// Those still in use, which need not be compiled or index a catalog again.
    compiled: Arc<Mutex<HashMap<Id, Weak<Component>>>>,
}

/// A component that has passed the keys, is compiled, and fits the world.
#[derive(Clone)]
pub struct TrustedComponent {
    pub id: Id,
    pub component: Arc<Component>,
}

impl ComponentLoader {
    /// Keeps the sandbox of `previous` where it suits the new limits.
    pub fn new(
        config: &Config,
        journal: &Arc<Journal>,
        previous: Option<&Self>,
    ) -> Result<Arc<Self>> {
        let (limits, endpoints) = (&config.limits, config.endpoints.len());
        let (sandbox, compiled) = match previous.filter(|it| it.sandbox.suits(limits, endpoints)) {
            Some(kept) => (Arc::clone(&kept.sandbox), Arc::clone(&kept.compiled)),
            None => (Sandbox::new(limits, endpoints)?, Arc::default()),
        };
        Ok(Arc::new(Self {
            journal: Arc::clone(journal),
            settings: config.component.clone(),
            max_bytes: limits.component_size.as_u64(),
            replies: Replies::new(limits),
            sandbox,
            compiled,
        }))
    }

    pub async fn fetch(&self, source: &Source) -> Result<Artifact> {
        let max_bytes = self.max_bytes;
        match source.clone() {
            Source::BuiltIn => Ok(Artifact::built_in()),
            Source::File(path) => blocking(move || Artifact::read(&path, max_bytes)).await,
            Source::Oci(reference) => oci::pull(&reference, max_bytes).await,
        }
    }

    /// The only way to the compiler, so that nothing reaches it unverified.
    pub async fn compile(self: &Arc<Self>, artifact: &Artifact) -> Result<TrustedComponent> {
        let (loader, artifact) = (Arc::clone(self), artifact.clone());
        blocking(move || {
            let id = artifact.id;
            if id != Id::BuiltIn {
                Artifact::check_size(artifact.wasm.len() as u64, loader.max_bytes)?;
            }
            trust::verify(&artifact, loader.settings.trusted_keys.as_deref())?;
            if let Some(component) = loader.in_use(id) {
                return Ok(TrustedComponent { id, component });
            }
            let component = loader.sandbox.compile(&artifact.wasm)?;
            loader.compiled.lock().insert(id, Arc::downgrade(&component));
            Ok(TrustedComponent { id, component })
        })
        .await
    }

    /// The file of a component that a history names.
    pub async fn stored(&self, id: Id) -> Result<Artifact> {
        let (journal, max_bytes) = (Arc::clone(&self.journal), self.max_bytes);
        blocking(move || journal.folder.artifact(id, max_bytes)).await
    }

    /// A component that a history names. It is verified again, since the keys may have changed.
    pub async fn load(self: &Arc<Self>, id: Id) -> Result<TrustedComponent> {
        self.compile(&self.stored(id).await?).await
    }

    /// Whether a component that a history names still passes the keys. It is not compiled.
    pub async fn trusts(self: &Arc<Self>, id: Id) -> bool {
        let Ok(artifact) = self.stored(id).await else { return false };
        let loader = Arc::clone(self);
        let verify = move || Ok(trust::verify(&artifact, loader.settings.trusted_keys.as_deref())?);
        blocking(verify).await.is_ok()
    }

    /// The latest component before the one in service that is still trusted.
    pub async fn last_trusted(self: &Arc<Self>, history: &History) -> Option<Id> {
        for entry in history.components.iter().rev().skip(1) {
            if self.trusts(entry.id).await {
                return Some(entry.id);
            }
        }
        None
    }

    fn in_use(&self, id: Id) -> Option<Arc<Component>> {
        let mut compiled = self.compiled.lock();
        compiled.retain(|_, component| component.strong_count() > 0);
        compiled.get(&id)?.upgrade()
    }
}
