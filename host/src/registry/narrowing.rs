//! The narrower copy of a snapshot that an endpoint with patterns sees.
//!
//! What an endpoint hides is not in its copy at all, so no query of any component can find it. A
//! copy goes by its patterns, so new patterns never get the copy of older ones.

use crate::cache::{Key, Recipe};
use ivd_catalog::{Indexed, Snapshot, Visibility};
use ivd_databases::engines::{DatabaseError, Result};
use std::sync::Arc;

#[derive(Clone)]
pub struct Narrowing {
    key: Key,
    /// The copy has what all of them show.
    visibilities: Arc<(Visibility, Vec<Visibility>)>,
}

impl Narrowing {
    /// None where there is nothing to hide.
    pub fn new<'a>(mut visibilities: impl Iterator<Item = &'a Visibility>) -> Option<Self> {
        let visibilities = (visibilities.next()?.clone(), visibilities.cloned().collect());
        let key = Key::of(&[format!("{visibilities:?}").as_bytes()]);
        Some(Self { key, visibilities: Arc::new(visibilities) })
    }
}

impl Recipe for Narrowing {
    type Output = Indexed;
    type Error = DatabaseError;

    fn key(&self) -> Key {
        self.key
    }

    async fn make(self, whole: Arc<Snapshot>) -> Result<Snapshot> {
        let narrow = move || -> Result<Snapshot> {
            let (first, rest) = &*self.visibilities;
            Ok(rest.iter().try_fold(first.apply(&whole)?, |wider, it| it.apply(&wider))?)
        };
        tokio::task::spawn_blocking(narrow).await.unwrap_or_else(|_| Err(Self::lost()))
    }

    fn lost() -> DatabaseError {
        DatabaseError::Query("its patterns could not be applied; see the log".into())
    }
}
