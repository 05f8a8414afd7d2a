//! What is kept of a database between calls and between runs, and what is let go.

mod budget;
mod mishaps;
mod reloads;
mod starts;

use crate::support::*;
use ivd_testbed::generated;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

const FIND: &str = "ivd__find_tables";
const LOADED: &str = "loaded the catalog";
const INDEXED: &str = "indexed the catalog";

/// A site whose snapshots no other test sees. Keys of `[cache]` may follow.
fn own_cache() -> Site {
    Site::new().config("[cache]\nfolder = 'cache'")
}

/// Enough tables for a snapshot and an index that are mapped, and `item` among them.
fn large_schema() -> String {
    let tables = generated::statements(100).map(|statement| statement + ";");
    tables.chain(["CREATE TABLE item (id INTEGER);".to_owned()]).collect()
}

fn start(site: &Site) -> Server {
    site.start(&mut site.command(&["serve"]))
}

fn count(server: &Server, line: &str) -> usize {
    server.process.log().matches(line).count()
}

/// A `call` that reads both the snapshot and the index.
fn find_item(site: &Site) -> Command {
    site.command(&["call", FIND, "question=item", "--log", "info"])
}

/// Runs a command that must find `item`.
#[track_caller]
fn answered(command: &mut Command) -> Ran {
    let ran = Ran::from(command.output().unwrap());
    assert!(ran.ok && ran.stdout.contains("\"item\""), "{ran:?}");
    ran
}

/// Whether it had neither to load nor to index.
fn was_cached(ran: &Ran) -> bool {
    !ran.stderr.contains(LOADED) && !ran.stderr.contains(INDEXED)
}

/// Makes it look as if the file was last used this many minutes ago.
fn age(file: &Path, minutes: u64) {
    let then = SystemTime::now() - Duration::from_secs(minutes * 60);
    std::fs::File::open(file).unwrap().set_modified(then).unwrap();
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The user's own folder in the cache.
fn folder(site: &Site) -> PathBuf {
    entries(site.path("cache")).pop().unwrap()
}

/// The cached files whose names end so.
fn files(site: &Site, ending: &str) -> Vec<PathBuf> {
    let all = entries(site.path("cache")).into_iter().flat_map(entries);
    all.filter(|file| file.to_str().unwrap().ends_with(ending)).collect()
}
