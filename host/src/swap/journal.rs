//! Where swaps are recorded, counted and announced.

use super::StateFolder;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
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
}

impl Journal {
    pub fn new(folder: StateFolder, probation_failed: mpsc::Sender<()>) -> Arc<Self> {
        let (changes, swaps, refusals, rollbacks) = Default::default();
        Arc::new(Self { folder, changes, probation_failed, swaps, refusals, rollbacks })
    }
}
