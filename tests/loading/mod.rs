//! The loader by itself: what it reads again, and when.

mod partial;
mod saved;
mod secrets;

use ivd_catalog::Snapshot;
use ivd_databases::engines::DatabaseUrl;
use ivd_databases::loader::Loader;
use ivd_databases::options::{Database as Record, Options};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::runtime::{EnterGuard, Runtime};

/// Firebird's engine needs one.
fn runtime() -> EnterGuard<'static> {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.enter()
}

fn loader(url: &str, options: &Options) -> Loader {
    let url = DatabaseUrl::parse(url, Path::new("")).unwrap();
    let options = Options { connect_timeout: Duration::from_secs(100), ..options.clone() };
    Loader::new(Record { name: "DB".to_owned(), url, options }.into())
}

fn load(loader: &mut Loader) -> Snapshot {
    loader.revalidate().unwrap().unwrap().snapshot
}
