//! What a probe answers.

use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};

/// A digest of some state. It means the same in every process of one build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version(u64);

impl Version {
    pub fn of(state: &impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        state.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Of items in any order.
    pub fn of_set(items: impl IntoIterator<Item = impl Hash>) -> Self {
        Self(items.into_iter().fold(0, |sum, item| sum.wrapping_add(Self::of(&item).0)))
    }

    /// Equal to no other, for where a probe cannot be sure.
    pub fn unique() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

impl From<Version> for u64 {
    fn from(version: Version) -> Self {
        version.0
    }
}
