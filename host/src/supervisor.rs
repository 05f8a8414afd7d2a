//! What runs beside the requests of a server.

use crate::admin;
use crate::config::component::Source;
use crate::host::{Host, token_files, watch};
use crate::swap::{blocking, oci};
use anyhow::Result;
use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;
use tokio::task::JoinSet;
use tokio::time::timeout;

/// Keeps the watchers and the admin listener going, until it is dropped.
#[must_use]
#[derive(Debug)]
pub struct Supervisor {
    tasks: JoinSet<()>,
    _registration: Option<File>,
}

impl Host {
    /// Starts to follow the config's file, its tokens' files and its components, and opens the
    /// admin listener if the config has one.
    pub async fn supervise(&self) -> Result<Supervisor> {
        let admin = admin::open(self).await?;
        let mut supervisor = self.supervise_files();
        if let Some(admin) = admin {
            supervisor.tasks.spawn(admin);
        }
        Ok(supervisor)
    }

    /// As [`Self::supervise`], without the admin listener.
    pub(crate) fn supervise_files(&self) -> Supervisor {
        let folder = &self.journal().folder;
        folder.begin_saving();
        // No warning yet: a read-only folder matters only once there is a swap to remember.
        let registration =
            folder.register_server().inspect_err(|error| tracing::info!("{error:#}"));
        let mut tasks = JoinSet::new();
        tasks.spawn(follow_files(self.clone()));
        tasks.spawn(token_files::follow(self.clone()));
        tasks.spawn(poll_registries(self.clone()));
        Supervisor { tasks, _registration: registration.ok().flatten() }
    }
}

async fn follow_files(host: Host) {
    // Saves what the start found, so that the next has something to fall back on.
    let (journal, slot) = (Arc::clone(host.journal()), host.state().slots.first().cloned());
    let save =
        move || slot.map_or(Ok(()), |it| journal.folder.update(&it.config.name, None, |_| {}));
    let _ = blocking(save).await;
    watch::run(host).await;
}

async fn poll_registries(host: Host) {
    let mut changes = host.changes();
    // By slot and reference: the manifest that was last pulled, or why the registry failed.
    let mut known = HashMap::new();
    loop {
        let (tags, interval) = {
            let state = host.state();
            let tags =
                state.sources().await.into_iter().filter_map(|(slot, source)| match source {
                    Source::Oci(reference) if reference.digest().is_none() => {
                        Some((slot, reference))
                    }
                    _ => None,
                });
            (tags.collect::<Vec<_>>(), state.config.component.poll)
        };
        known.retain(|tag, _| tags.contains(tag));
        for tag in tags {
            let version = oci::version(&tag.1).await.map_err(|error| format!("{error:#}"));
            if known.get(&tag) == Some(&version) {
                continue;
            }
            match &version {
                Err(cause) => tracing::warn!(reference = %tag.1, cause, "cannot poll the registry"),
                // A download that broke off is tried again. A refused component is not.
                Ok(_) if host.refresh(tag.0.clone()).await.is_err() => continue,
                Ok(_) => {}
            }
            known.insert(tag, version);
        }
        // A reload may bring another interval.
        let _ = timeout(interval, changes.changed()).await;
    }
}
