//! Whether a database connects, found out without loading it.

use super::revalidation::{Attempt, Revalidation, blocking};
use super::state::still_loading;
use crate::cache::Turns;
use crate::config::database::Options;
use ivd_databases::engines::Result;
use parking_lot::Mutex;
use std::sync::Arc;
use tokio::time::{Instant, timeout_at};

#[derive(Clone, Default)]
pub struct LoginCheck(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    last: Option<Attempt>,
    running: Option<Revalidation>,
    has_had_a_turn: bool,
}

impl LoginCheck {
    /// The outcome of `log_in`, which blocks; or at `deadline` that of an earlier one. None where
    /// it has never had its turn.
    pub async fn run(
        &self,
        log_in: impl FnOnce() -> Result<()> + Send + 'static,
        turns: &Turns,
        options: &Options,
        deadline: Instant,
    ) -> Option<Result<()>> {
        let awaited = {
            let mut state = self.0.lock();
            let is_known = state.last.as_ref().is_some_and(|it| it.holds(options, Instant::now()));
            let will_hang = state.last.as_ref().is_some_and(Attempt::hung);
            let start = || self.start(log_in, turns.clone());
            let running = (!is_known).then(|| state.running.get_or_insert_with(start).clone());
            running.filter(|_| !will_hang)
        };
        if let Some(running) = awaited {
            let _ = timeout_at(deadline, running.done).await;
        }
        let state = self.0.lock();
        match &state.last {
            Some(last) => Some(last.failure.clone().map_or(Ok(()), Err)),
            None => state.has_had_a_turn.then(|| Err(still_loading())),
        }
    }

    /// A revalidation has found out more lately.
    pub fn forget(&self) {
        let mut state = self.0.lock();
        state.last = None;
        state.has_had_a_turn &= state.running.is_some();
    }

    fn start(
        &self,
        log_in: impl FnOnce() -> Result<()> + Send + 'static,
        turns: Turns,
    ) -> Revalidation {
        let state = Arc::clone(&self.0);
        Revalidation::spawn(|_| async move {
            let _turn = turns.take().await;
            state.lock().has_had_a_turn = true;
            let began = Instant::now();
            let outcome = blocking(log_in).await;
            let mut state = state.lock();
            (state.last, state.running) = (Some(Attempt::ended(began, &outcome, true)), None);
        })
    }
}
