//! What is made of a snapshot: once, when it is first asked for, and then ahead for the next one.

use super::block::{Block, Derivation, Derived, Id, Kind};
use super::key::Key;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use ivd_catalog::{Frozen, Snapshot};
use std::any::Any;
use std::sync::Arc;
use std::time::Duration;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

/// What nobody has asked for in this long is let go, and no reload waits for it.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(3600);

pub type Pending<T, E> = Shared<BoxFuture<'static, Result<Arc<Frozen<T>>, E>>>;

/// A pure function of a snapshot.
pub trait Recipe: Clone + Send + Sync + 'static {
    type Output: Kind;
    type Error: Clone + Send + Sync + 'static;

    /// All that the output depends on, beside the snapshot.
    fn key(&self) -> Key;

    fn make(
        self,
        from: Arc<Snapshot>,
    ) -> impl Future<Output = Result<Frozen<Self::Output>, Self::Error>> + Send;

    /// The error where `make` has panicked, or the runtime is shutting down.
    fn lost() -> Self::Error;

    /// False once nobody can ask for it, or where its failure is worth another try.
    fn is_wanted(&self, _failure: Option<&Self::Error>) -> bool {
        true
    }

    /// The one record that it is for, of those that may share the snapshot.
    fn database(&self) -> Option<&str> {
        None
    }
}

/// What `recipe` makes of a snapshot. A failure is kept too, since it would cost as much again.
pub fn derive<R: Recipe>(from: &Arc<Snapshot>, recipe: &R) -> Pending<R::Output, R::Error> {
    derive_as_of(from, recipe, Instant::now())
}

fn derive_as_of<R: Recipe>(
    from: &Arc<Snapshot>,
    recipe: &R,
    used: Instant,
) -> Pending<R::Output, R::Error> {
    let Some(block) = from.storage::<Block>() else { return start(from, recipe) };
    let (key, mut derived) = (recipe.key(), block.derived.lock());
    if let Some(known) = derived.get_mut(&key).filter(|known| known.work.is_wanted())
        && let Some(work) = (&*known.work as &dyn Any).downcast_ref::<Work<R>>()
    {
        let outcome = work.outcome.clone();
        known.used = known.used.max(used);
        return outcome;
    }
    let outcome = start(from, recipe);
    let work = Arc::new(Work { recipe: recipe.clone(), outcome: outcome.clone() });
    derived.insert(key, Derived { used, work });
    outcome
}

/// A task of its own, so that a caller who hangs up does not cancel it for the others.
fn start<R: Recipe>(from: &Arc<Snapshot>, recipe: &R) -> Pending<R::Output, R::Error> {
    let task = tokio::spawn(restore_or_make(Arc::clone(from), recipe.clone()));
    let outcome = task.map(|done| done.unwrap_or_else(|_| Err(R::lost()))).boxed().shared();
    // `peek` sees only an outcome that someone has waited for.
    tokio::spawn(outcome.clone().map(drop));
    outcome
}

async fn restore_or_make<R: Recipe>(
    from: Arc<Snapshot>,
    recipe: R,
) -> Result<Arc<Frozen<R::Output>>, R::Error> {
    let Some(source) = from.storage::<Block>() else {
        return recipe.make(Arc::clone(&from)).await.map(Arc::new);
    };
    let id = Id { root: source.id.root, key: source.id.key.then(recipe.key()) };
    let home = Arc::clone(&source.home);
    if let Ok(Some(restored)) = spawn_blocking(move || home.restore::<R::Output>(id)).await {
        return Ok(restored);
    }
    let _turn = source.home.turns.take().await;
    let made = recipe.make(Arc::clone(&from)).await;
    source.content.release_pages();
    let (made, home) = (made?, Arc::clone(&source.home));
    spawn_blocking(move || home.keep(id, made)).await.map_err(|_| R::lost())
}

/// Makes of `next` all that is in use of `last`, so that nobody waits once it takes its place.
pub async fn follow(last: &Snapshot, next: &Arc<Snapshot>, database: &Arc<str>) {
    let in_use = last.storage().map(in_use).unwrap_or_default();
    let repeat = |(work, used): (Arc<dyn Derivation>, Instant)| {
        work.repeat(Arc::clone(next), Arc::clone(database), used)
    };
    let repeats: Vec<_> = in_use.into_iter().map(repeat).collect();
    join_all(repeats).await;
}

/// Lets go of what is no longer in use, and gives the size of the snapshot with the rest.
pub fn tidy(snapshot: &Snapshot) -> u64 {
    let mut bytes = 0;
    if let Some(block) = snapshot.storage() {
        visit(block, &mut |block| bytes += block.content.bytes().len() as u64);
    }
    bytes
}

/// Leaves the mapped pages of a snapshot, and of all that is derived from it, to the system.
pub fn release_pages(snapshot: &Snapshot) {
    if let Some(block) = snapshot.storage() {
        visit(block, &mut |block| block.content.release_pages());
    }
}

fn visit(block: &Block, each: &mut dyn FnMut(&Block)) {
    each(block);
    for (work, _) in in_use(block) {
        if let Some(made) = work.block() {
            visit(made, each);
        }
    }
}

/// It drops the others.
fn in_use(block: &Block) -> Vec<(Arc<dyn Derivation>, Instant)> {
    let mut derived = block.derived.lock();
    derived.retain(|_, it| it.used.elapsed() < FORGOTTEN_AFTER && it.work.is_wanted());
    derived.values().map(|it| (Arc::clone(&it.work), it.used)).collect()
}

struct Work<R: Recipe> {
    recipe: R,
    outcome: Pending<R::Output, R::Error>,
}

impl<R: Recipe> Work<R> {
    fn failure(&self) -> Option<&R::Error> {
        self.outcome.peek()?.as_ref().err()
    }

    fn made(&self) -> Option<&Arc<Frozen<R::Output>>> {
        self.outcome.peek()?.as_ref().ok()
    }
}

impl<R: Recipe> Derivation for Work<R> {
    fn is_wanted(&self) -> bool {
        self.recipe.is_wanted(self.failure())
    }

    fn block(&self) -> Option<&Block> {
        self.made()?.storage()
    }

    fn repeat(
        self: Arc<Self>,
        next: Arc<Snapshot>,
        database: Arc<str>,
        used: Instant,
    ) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let is_anothers = self.recipe.database().is_some_and(|own| own != &*database);
            if is_anothers || self.failure().is_some() {
                return;
            }
            let Ok(made) = derive_as_of(&next, &self.recipe, used).await else { return };
            // A narrowed copy has indexes of its own.
            if let Some((last, next)) = self.made().and_then(as_snapshot).zip(as_snapshot(&made)) {
                follow(last, next, &database).await;
            }
        })
    }
}

fn as_snapshot<T: Kind>(made: &Arc<Frozen<T>>) -> Option<&Arc<Snapshot>> {
    (made as &dyn Any).downcast_ref()
}
