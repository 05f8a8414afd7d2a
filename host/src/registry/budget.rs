//! Keeps the records of one registry within `[cache]`: those that were used longest ago lose their
//! connections and snapshots first.

use crate::cache::{self, Cache, Turns};
use crate::config::cache::Cache as Settings;
use ivd_catalog::Snapshot;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Once, Weak};
use std::time::Duration;
use tokio::sync::Notify;
use tokio::time::timeout;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// After this long with no call, the pages that calls have read go back to the system.
const REST: Duration = Duration::from_secs(2);
/// Whatever `cache.memory` says, this many snapshots stay, and so does any that was used within
/// `REST`. They would only be read again at once.
const ALWAYS_KEPT: usize = 2;

/// A listing logs in to this many databases at a time, since they may all be on one server.
const LOGINS_AT_ONCE: usize = 8;
const LOGIN_LEASE: Duration = Duration::from_millis(250);

pub struct Budget {
    pub settings: Settings,
    pub cache: Arc<Cache>,
    pub logins: Turns,
    holders: Mutex<Vec<Weak<dyn Holder>>>,
    grown: Arc<Notify>,
    sweeper: Once,
}

/// A record, as far as it takes up room.
pub trait Holder: Send + Sync {
    fn holding(&self) -> Holding;
    fn close_connection(self: Arc<Self>);
    /// It may refuse.
    fn drop_snapshot(&self);
}

pub struct Holding {
    pub idle: Duration,
    pub has_connection: bool,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Budget {
    pub fn new(settings: &Settings, folder: Option<&Path>) -> Arc<Self> {
        Arc::new(Self {
            settings: settings.clone(),
            cache: Arc::new(Cache::new(folder, settings.disk_size.as_u64())),
            logins: Turns::new(LOGINS_AT_ONCE, LOGIN_LEASE),
            holders: Mutex::default(),
            grown: Arc::default(),
            sweeper: Once::new(),
        })
    }

    pub fn watch(&self, holder: Weak<dyn Holder>) {
        self.holders.lock().push(holder);
    }

    /// Says that a holder has taken a connection or a snapshot.
    pub fn has_grown(self: &Arc<Self>) {
        self.sweeper.call_once(|| {
            tokio::spawn(keep_sweeping(Arc::downgrade(self), Arc::clone(&self.grown)));
        });
        self.grown.notify_one();
    }

    fn sweep(&self) {
        let holders: Vec<_> = {
            let mut holders = self.holders.lock();
            holders.retain(|holder| holder.strong_count() > 0);
            holders.iter().filter_map(Weak::upgrade).collect()
        };
        let mut holders: Vec<_> = holders.into_iter().map(|it| (it.holding(), it)).collect();
        holders.sort_by_key(|(holding, _)| holding.idle);
        let Settings { memory, connections, idle_time, .. } = &self.settings;

        let connected = holders.iter().filter(|(holding, _)| holding.has_connection);
        for (place, (holding, holder)) in (0..).zip(connected) {
            if place >= *connections || holding.idle > *idle_time {
                Arc::clone(holder).close_connection();
            }
        }

        // A snapshot that several hold counts once, for the one that used it last.
        let (mut bytes, mut stays) = (0, HashMap::new());
        for (Holding { idle, snapshot, .. }, holder) in &holders {
            let Some(snapshot) = snapshot else { continue };
            let is_needed = stays.len() < ALWAYS_KEPT || *idle < REST;
            let fits = *stays.entry(Arc::as_ptr(snapshot)).or_insert_with(|| {
                if (REST..REST * 3).contains(idle) {
                    cache::release_pages(snapshot);
                }
                bytes += cache::tidy(snapshot);
                is_needed || bytes <= memory.as_u64()
            });
            if !fits || idle > idle_time {
                holder.drop_snapshot();
            }
        }
    }
}

async fn keep_sweeping(budget: Weak<Budget>, grown: Arc<Notify>) {
    while let Some(budget) = budget.upgrade() {
        // Unmapping a large file takes milliseconds.
        let _ = tokio::task::spawn_blocking(move || budget.sweep()).await;
        let _ = timeout(SWEEP_INTERVAL, grown.notified()).await;
    }
}
