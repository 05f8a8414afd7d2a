//! Where swaps are recorded, counted and announced.

use super::StateFolder;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use tokio::sync::{mpsc, watch};

/// What the slots of a host share, and no reload replaces.
pub struct Journal {
    pub folder: StateFolder,
    /// Wakes after each swap, rollback and reload.
    pub changes: watch::Sender<()>,
    /// Asks the host to record the rollback of a component that has failed its probation.
    pub probation_failed: mpsc::Sender<()>,
    pub swaps: AtomicU64,
    pub refusals: AtomicU64,
    pub rollbacks: AtomicU64,
    /// Grows just after each change of what is in service.
    pub generation: Arc<AtomicU64>,
    /// By plugin, and by the fault's label.
    pub plugin_faults: Mutex<BTreeMap<(String, &'static str), u64>>,
}

impl Journal {
    pub fn new(folder: StateFolder, probation_failed: mpsc::Sender<()>) -> Arc<Self> {
        let (changes, swaps, refusals, rollbacks, generation, plugin_faults) = Default::default();
        Arc::new(Self {
            folder,
            changes,
            probation_failed,
            swaps,
            refusals,
            rollbacks,
            generation,
            plugin_faults,
        })
    }

    pub fn begin_generation(&self) {
        self.generation.fetch_add(1, Ordering::SeqCst);
    }

    pub fn count_plugin_fault(&self, plugin: &str, fault: &'static str) {
        *self.plugin_faults.lock().entry((plugin.to_owned(), fault)).or_default() += 1;
    }
}
