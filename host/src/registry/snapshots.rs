//! A snapshot, and the narrower copies of it that endpoints with patterns see.
//!
//! What an endpoint hides is not in its copy at all, so no query of any component can find it.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use ivd_catalog::{Snapshot, Visibility};
use ivd_databases::engines::{DatabaseError, Result};
use parking_lot::Mutex;
use std::sync::Arc;

/// One for each endpoint is plenty. Older ones are left from configs that were since reloaded.
const MAX_COPIES: usize = 256;

type Narrowed = Shared<BoxFuture<'static, Result<Arc<Snapshot>>>>;

pub struct Snapshots {
    whole: Arc<Snapshot>,
    narrowed: Mutex<Vec<(Vec<Visibility>, Narrowed)>>,
}

impl Snapshots {
    pub fn new(snapshot: Snapshot) -> Self {
        Self { whole: Arc::new(snapshot), narrowed: Mutex::default() }
    }

    /// What all of `visibilities` show. Each copy is built once, when it is first asked for.
    pub async fn get(&self, visibilities: Vec<&Visibility>) -> Result<Arc<Snapshot>> {
        if visibilities.is_empty() {
            return Ok(Arc::clone(&self.whole));
        }
        self.narrowed(visibilities).await
    }

    fn narrowed(&self, visibilities: Vec<&Visibility>) -> Narrowed {
        let mut narrowed = self.narrowed.lock();
        if let Some((_, copy)) =
            narrowed.iter().find(|(known, _)| known.iter().eq(visibilities.iter().copied()))
        {
            return copy.clone();
        }
        let visibilities: Vec<_> = visibilities.into_iter().cloned().collect();
        let (whole, patterns) = (Arc::clone(&self.whole), visibilities.clone());
        let work = tokio::task::spawn_blocking(move || {
            patterns.iter().try_fold(whole, |wider, it| Ok(Arc::new(it.apply(&wider)?)))
        });
        let crashed =
            |_| Err(DatabaseError::Query("its patterns could not be applied; see the log".into()));
        let copy = work.map(move |done| done.unwrap_or_else(crashed)).boxed().shared();
        if narrowed.len() == MAX_COPIES {
            drop(narrowed.remove(0));
        }
        narrowed.push((visibilities, copy.clone()));
        copy
    }
}
