//! Turns a component's file into machine code, and keeps that in a cache on disk.

use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use wasmtime::component::Component;
use wasmtime::{Cache, CacheConfig, Config, Engine};

pub struct Compiler {
    config: Config,
}

impl Compiler {
    /// For engines with this `config`.
    pub fn new(mut config: Config) -> Self {
        config.cache(compile_cache());
        Self { config }
    }

    /// It compiles on an engine and on threads that end with the work. Both hold on to their
    /// scratch memory, which is some 20 MB for each core.
    #[allow(unsafe_code, reason = "machine code is loaded unchecked")]
    pub fn compile(&self, engine: &Engine, wasm: &[u8]) -> Result<Component> {
        let threads = rayon::ThreadPoolBuilder::new().build()?;
        let code =
            threads.install(|| Component::new(&Engine::new(&self.config)?, wasm)?.serialize())?;
        // SAFETY: these bytes come straight from `serialize`.
        Ok(unsafe { Component::deserialize(engine, code) }?)
    }
}

/// Where things that can be made or fetched again are kept.
pub fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("IVD_MCP_CACHE") {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(dirs::cache_dir()?.join("ivd-mcp")),
    }
}

/// Keyed by content. It holds only what this host compiled, since loading machine code is trust.
fn compile_cache() -> Option<Cache> {
    let folder = cache_folder()?.join("compiled");
    let open = || {
        let mut config = CacheConfig::new();
        // Recompressing would take seconds of a core from the requests.
        config.with_optimized_compression_usage_counter_threshold(u64::MAX).with_directory(&folder);
        let cache = Cache::new(config)?;
        // Wasmtime would fail to write in silence, and compile again at every start.
        tempfile::tempfile_in(&folder)?;
        remove_unfinished(&folder.join("modules"));
        anyhow::Ok(cache)
    };
    open()
        .inspect_err(|error| tracing::warn!(%error, "no compile cache; set IVD_MCP_CACHE to a writable folder"))
        .ok()
}

/// Wasmtime never saves an entry whose temporary file a killed process has left. A process that
/// is writing one just now only loses that entry.
fn remove_unfinished(modules: &Path) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for file in entries(modules).flat_map(|version| entries(&version.path())) {
        if file.file_name().to_string_lossy().contains(".wip-atomic-write-") {
            let _ = fs::remove_file(file.path());
        }
    }
}
