//! A loader's state as bytes, so that another process can start with a probe and no load.

use super::Loader;
use super::probe::Seen;
use crate::engines::{Ledger, Version};
use serde::{Deserialize, Serialize};

/// What the loader knows of its last snapshot. It holds digests and names, and no SQL or secret.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub seen: Option<Seen>,
    pub ledger: Ledger,
    /// The digest of the last [`super::Loaded`].
    pub published: Option<Version>,
}

/// The database's identity, the [`State`], and what the engine's probes remember.
type Saved<S> = (Version, S, Option<String>);

impl Loader {
    /// Bytes to keep with the last snapshot, for this build alone. There are none before the first
    /// load, or after one that failed.
    pub fn save(&self) -> Option<Vec<u8>> {
        self.state.seen.as_ref()?;
        let saved: Saved<&State> = (self.identity(), &self.state, self.connection.memory());
        serde_json::to_vec(&saved).ok()
    }

    /// Goes on from what [`Self::save`] gave, unless that is damaged or of another database.
    pub fn restore(&mut self, bytes: &[u8]) -> bool {
        match serde_json::from_slice::<Saved<State>>(bytes) {
            Ok((identity, state, memory)) if identity == self.identity() => {
                self.state = state;
                self.connection.recall(memory);
                true
            }
            _ => false,
        }
    }

    /// Changes when what was saved before would cost the next start a load.
    pub fn revision(&self) -> u64 {
        let seen =
            self.state.seen.as_ref().map(|seen| {
                (seen.inputs, seen.schema, seen.metadata.as_ref().map(|rows| rows.digest))
            });
        Version::of(&(seen, self.state.published)).into()
    }

    /// For a caller that has lost the last snapshot: the next load gives one, changed or not.
    pub fn forget(&mut self) {
        self.state = State::default();
    }
}
