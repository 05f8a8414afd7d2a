//! Turns a source or an artifact into a component or a plugin that can run.

use super::artifact::{Artifact, Id};
use super::history::History;
use super::{Journal, blocking, oci, trust};
use crate::Config;
use crate::config::component::{self, Source};
use crate::config::limits::Limits;
use crate::replies::Replies;
use crate::sandbox::{Component, Plugin, Sandbox};
use anyhow::Result;
use parking_lot::Mutex;
use std::any::{Any, TypeId};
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
    compiled: Arc<Mutex<Compiled>>,
}

type Compiled = HashMap<(Id, TypeId), Weak<dyn Any + Send + Sync>>;

/// A component or a plugin that has passed the keys, is compiled, and fits its world.
pub struct Trusted<C> {
    pub id: Id,
    pub component: Arc<C>,
}

impl<C> Clone for Trusted<C> {
    fn clone(&self) -> Self {
        Self { id: self.id, component: Arc::clone(&self.component) }
    }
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
            Source::Optional(path) => {
                blocking(move || match path.try_exists() {
                    Ok(false) => Ok(Artifact::absent()),
                    _ => Artifact::read(&path, max_bytes),
                })
                .await
            }
            Source::ByHand => Ok(Artifact::absent()),
            Source::Oci(reference) => oci::pull(&reference, max_bytes).await,
        }
    }

    pub async fn compile(self: &Arc<Self>, artifact: &Artifact) -> Result<Trusted<Component>> {
        self.compile_with(artifact, |sandbox, wasm| sandbox.compile(wasm)).await
    }

    pub async fn compile_plugin(
        self: &Arc<Self>,
        artifact: &Artifact,
        limits: &Limits,
    ) -> Result<Trusted<Plugin>> {
        let limits = limits.clone();
        self.compile_with(artifact, move |sandbox, wasm| sandbox.compile_plugin(wasm, &limits))
            .await
    }

    /// The only way to the compiler, so that nothing reaches it unverified.
    async fn compile_with<C: Send + Sync + 'static>(
        self: &Arc<Self>,
        artifact: &Artifact,
        compile: impl FnOnce(&Sandbox, &[u8]) -> Result<Arc<C>> + Send + 'static,
    ) -> Result<Trusted<C>> {
        let (loader, artifact) = (Arc::clone(self), artifact.clone());
        blocking(move || {
            let id = artifact.id;
            if id.is_content() {
                Artifact::check_size(artifact.wasm.len() as u64, loader.max_bytes)?;
            }
            trust::verify(&artifact, loader.settings.trusted_keys.as_deref())?;
            if let Some(component) = loader.in_use(id) {
                return Ok(Trusted { id, component });
            }
            let component = compile(&loader.sandbox, &artifact.wasm)?;
            let kept: Weak<C> = Arc::downgrade(&component);
            loader.compiled.lock().insert((id, TypeId::of::<C>()), kept);
            Ok(Trusted { id, component })
        })
        .await
    }

    /// The file of a component that a history names.
    pub async fn stored(&self, id: Id) -> Result<Artifact> {
        let (journal, max_bytes) = (Arc::clone(&self.journal), self.max_bytes);
        blocking(move || journal.folder.artifact(id, max_bytes)).await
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

    fn in_use<C: Send + Sync + 'static>(&self, id: Id) -> Option<Arc<C>> {
        let mut compiled = self.compiled.lock();
        compiled.retain(|_, component| component.strong_count() > 0);
        compiled.get(&(id, TypeId::of::<C>()))?.upgrade()?.downcast().ok()
    }
}
