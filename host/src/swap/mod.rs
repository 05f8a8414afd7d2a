//! Which component and which plugins are in service, and how others take their places.
//!
//! An `artifact` comes from a file, from `oci` or from an operator. The `loader` checks its
//! signature and compiles it, `names` sees that its tools are its own, and the `trial` asks it what
//! clients will. Then `change` puts it in its `slot`, on `probation`, and the `state_folder` keeps
//! the `history` for the next start. `component` and `plugin` hold what differs between the two.

mod artifact;
mod change;
mod component;
mod history;
mod journal;
mod loader;
mod names;
pub mod oci;
mod pending;
mod plugin;
mod plugin_set;
mod probation;
pub mod report;
mod slot;
mod state_folder;
pub mod trial;
mod trust;

#[cfg(feature = "cli")]
pub use crate::sandbox::BUILT_IN;
pub use artifact::write_atomically;
pub use artifact::{Artifact, signature_path};
pub use change::Hand;
pub use journal::Journal;
pub use loader::ComponentLoader;
pub use pending::{PendingSlot, Purpose};
pub use plugin_set::PluginSet;
pub use slot::{SHARED, Slot, SlotConfig};
pub use state_folder::StateFolder;

/// Runs what reads files or computes for long, away from the threads that answer requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    match tokio::task::spawn_blocking(work).await {
        // The runtime is stopping, and drops the caller next. That is no failure to report.
        Err(error) if error.is_cancelled() => std::future::pending().await,
        outcome => outcome?,
    }
}
