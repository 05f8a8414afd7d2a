//! Turns a component's file into machine code for one engine.

use super::Digest;
use super::code_cache::CodeCache;
use anyhow::{Result, anyhow};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

pub struct Compiler {
    /// What runs its code.
    pub engine: Engine,
    config: Config,
    cache: Option<Arc<CodeCache>>,
    /// Stands for all that shapes the code, beside the component.
    fingerprint: u64,
}

impl Compiler {
    /// `config` is the engine's, less its pool.
    pub fn new(engine: Engine, config: Config, cache: Option<Arc<CodeCache>>) -> Self {
        let mut hasher = DefaultHasher::new();
        (engine.precompile_compatibility_hash(), env!("CARGO_PKG_VERSION")).hash(&mut hasher);
        Self { engine, config, cache, fingerprint: hasher.finish() }
    }

    pub fn cached(&self, digest: Digest) -> Option<Component> {
        self.cache.as_ref()?.load(&self.engine, &self.entry(digest))
    }

    pub fn remove_cached(&self, digest: Digest) {
        if let Some(cache) = &self.cache {
            cache.remove(&self.entry(digest));
        }
    }

    /// As [`Self::compile`], but of the processes that share a cache, one does it for all.
    pub fn compile_once(&self, digest: Digest, wasm: &[u8]) -> Result<Component> {
        let _turn = self.cache.as_ref().map(|cache| cache.lock(&self.entry(digest)));
        self.cached(digest).map_or_else(|| self.compile(digest, wasm), Ok)
    }

    /// It compiles on an engine and on threads that end with the work. Both hold on to their
    /// scratch memory, which is some 20 MB for each core.
    #[allow(unsafe_code, reason = "machine code is loaded unchecked")]
    pub fn compile(&self, digest: Digest, wasm: &[u8]) -> Result<Component> {
        let threads = rayon::ThreadPoolBuilder::new().build()?;
        let compile = || threads.install(|| Engine::new(&self.config)?.precompile_component(wasm));
        let code = catch_unwind(AssertUnwindSafe(compile))
            .map_err(|_| anyhow!("the compiler crashed on it"))??;
        if let Some(cache) = &self.cache {
            cache.save(&self.entry(digest), &code);
        }
        match self.cached(digest) {
            // Of a mapped file, only the pages that run are ever resident.
            Some(mapped) => Ok(mapped),
            // SAFETY: these bytes come straight from `precompile_component`.
            None => Ok(unsafe { Component::deserialize(&self.engine, code) }?),
        }
    }

    fn entry(&self, digest: Digest) -> String {
        format!("{}-{:016x}", hex::encode(digest.0), self.fingerprint)
    }
}
