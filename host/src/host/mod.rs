//! Puts a config's parts together, and keeps them up to date.

mod plugins;
mod state;
mod swaps;
pub(crate) mod token_files;
pub(crate) mod watch;

use crate::Config;
use crate::registry::Registry;
use crate::sandbox::{Digest, cache_folder};
use crate::swap::{Journal, Purpose, StateFolder, blocking};
use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use tokio::sync::mpsc;
use watch::Stamp;

pub use crate::swap::report::{
    ComponentStatus, Event, EventKind, PluginList, PluginStatus, Status, SwapReport, ToolChange,
};
use state::Pending;
pub(crate) use state::State;
pub use swaps::SwapOptions;

/// A running ivd-mcp, without a listener. Clones share it.
#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    state: ArcSwap<State>,
    journal: Arc<Journal>,
    /// Held for each swap, rollback and reload. No request ever waits for it.
    change_lock: tokio::sync::Mutex<()>,
    draining: AtomicBool,
    /// The config's file, as it was when it was last read.
    config_stamp: Mutex<Stamp>,
    reloads: Reloads,
}

#[derive(Default)]
pub(crate) struct Reloads {
    pub applied: AtomicU64,
    pub refused: AtomicU64,
}

impl Host {
    /// Compiles the components. It connects to no database before that is asked for, unless a
    /// component has changed since the last run and must be tried.
    pub async fn start(config: Config) -> Result<Self> {
        Self::open(config, Purpose::Start).await
    }

    /// As [`Self::start`], but the default databases are read while the components load.
    #[cfg(feature = "cli")]
    pub(crate) async fn start_warm(config: Config) -> Result<Self> {
        let registry = registry_of(&config, None);
        config.endpoints.iter().for_each(|endpoint| registry.warm(endpoint));
        Self::open_on(registry, config, Purpose::Start).await
    }

    pub(crate) async fn open(config: Config, purpose: Purpose) -> Result<Self> {
        Self::open_on(registry_of(&config, None), config, purpose).await
    }

    async fn open_on(registry: Arc<Registry>, config: Config, purpose: Purpose) -> Result<Self> {
        let config_stamp = Stamp::of(config.file.as_slice()).into();
        let (probation_failed, failures) = mpsc::channel(1);
        let journal = Journal::new(StateFolder::open(state_folder(&config))?, probation_failed);
        let (state, pending) = State::new(config, registry, &journal, None, purpose).await?;
        // A refusal is in the log, and what was last in service answers.
        let _ = pending.commit().await;
        if purpose == Purpose::Start {
            // A probation that the restart broke off must cover the first request too.
            state.follow_history().await;
        }
        state.warn_of_unserved_plugins();
        let (state, (change_lock, draining, reloads)) =
            (ArcSwap::from_pointee(state), Default::default());
        let shared =
            Arc::new(Shared { state, journal, change_lock, draining, config_stamp, reloads });
        tokio::spawn(record_rollbacks(Arc::downgrade(&shared), failures));
        Ok(Self(shared))
    }

    /// Reads the config and its components again. Requests in flight end as they began.
    ///
    /// Where that fails, the old config stays in service, less any keys, callers and tables that
    /// the new one takes away.
    pub async fn reload(&self) -> Result<()> {
        self.exclusively(|host, old| async move {
            old.follow_history().await;
            let next = host.next_state(&old).await;
            let Reloads { applied, refused } = &host.0.reloads;
            if next.is_ok() { applied } else { refused }.fetch_add(1, Ordering::Relaxed);
            let (state, pending) = next.context(
                "the old config stays in service, less any access that the new one takes away",
            )?;
            let outcome = host.put_in_service(state, pending).await;
            warn_of_fixed_keys(&old.config, &host.state().config);
            tracing::info!("reloaded the config");
            outcome.context("only the config is reloaded")
        })
        .await
    }

    /// For a reload that nobody waits for.
    pub(crate) async fn reload_or_log(&self) {
        if let Err(error) = self.reload().await {
            tracing::error!(cause = format!("{error:#}"), "the reload failed");
        }
    }

    /// Before it fails, it puts in service what the edit takes away.
    async fn next_state(&self, old: &Arc<State>) -> Result<(State, Pending)> {
        let (host, before) = (self.clone(), Arc::clone(old));
        let read = blocking(move || {
            *host.0.config_stamp.lock() = Stamp::of(before.config.file.as_slice());
            before.config.reread()
        });
        let (edited, problems) = read.await?;
        let narrowed = old.config.less_withdrawn(&edited, problems.is_none());
        let state_for = |config: Config, purpose| {
            let registry = registry_of(&config, Some(&old.registry));
            State::new(config, registry, &self.0.journal, Some(old), purpose)
        };
        let error = match problems {
            Some(problems) => problems.into(),
            None => match state_for(edited, Purpose::Reload).await {
                Ok(next) => return Ok(next),
                Err(error) => error,
            },
        };
        let (state, pending) = state_for(narrowed, Purpose::Withdraw).await?;
        self.put_in_service(state, pending).await?;
        Err(error)
    }

    /// The error says why a component was refused. The state is in service all the same.
    async fn put_in_service(&self, state: State, pending: Pending) -> Result<()> {
        let state = Arc::new(state);
        self.0.state.store(Arc::clone(&state));
        let outcome = pending.commit().await;
        state.warn_of_unserved_plugins();
        state.follow_history().await;
        state.warm();
        self.0.journal.changes.send_replace(());
        outcome
    }

    /// Runs a change when no other is running, and to its end even if the caller leaves.
    async fn exclusively<T: Send + 'static, Change: Future<Output = Result<T>> + Send>(
        &self,
        change: impl FnOnce(Self, Arc<State>) -> Change + Send + 'static,
    ) -> Result<T> {
        let host = self.clone();
        let task = tokio::spawn(async move {
            let _guard = host.0.change_lock.lock().await;
            change(host.clone(), host.state()).await
        });
        task.await?
    }

    /// Makes `/readyz` fail from now on. Requests are still answered.
    pub fn begin_drain(&self) {
        self.0.draining.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.0.draining.load(Ordering::Relaxed)
    }

    /// Wakes after each swap, rollback and reload.
    pub(crate) fn changes(&self) -> tokio::sync::watch::Receiver<()> {
        self.0.journal.changes.subscribe()
    }

    pub(crate) fn state(&self) -> Arc<State> {
        self.0.state.load_full()
    }

    pub(crate) fn journal(&self) -> &Arc<Journal> {
        &self.0.journal
    }

    pub(crate) fn reloads(&self) -> &Reloads {
        &self.0.reloads
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Host").finish_non_exhaustive()
    }
}

fn registry_of(config: &Config, previous: Option<&Registry>) -> Arc<Registry> {
    Arc::new(Registry::with_cache(config, previous, cache_folder().as_deref()))
}

fn state_folder(config: &Config) -> Option<PathBuf> {
    let component = &config.component;
    let beside_config = || Some(config.file.as_ref()?.with_extension("state"));
    let folder = component.state.clone().or_else(beside_config)?;
    // Servers follow their folder, so an experiment with `--component` must not share theirs.
    Some(match component.is_overridden {
        true => {
            folder.join(format!("with-{}", Digest::of(component.source.to_string().as_bytes())))
        }
        false => folder,
    })
}

fn warn_of_fixed_keys(old: &Config, new: &Config) {
    let admin = |config: &Config| config.admin.as_ref().map(|admin| admin.listen.clone());
    let keys = [
        ("admin.listen", admin(old) != admin(new)),
        ("component.state", state_folder(old) != state_folder(new)),
    ];
    for (key, _) in keys.iter().filter(|(_, has_changed)| *has_changed) {
        tracing::warn!("`{key}` has changed, which takes a restart");
    }
}

/// A request only marks a component as failed, so that it never waits for the lock or a disk.
async fn record_rollbacks(host: Weak<Shared>, mut failures: mpsc::Receiver<()>) {
    while failures.recv().await.is_some()
        && let Some(shared) = host.upgrade()
    {
        Host(shared).follow_history().await;
    }
}
