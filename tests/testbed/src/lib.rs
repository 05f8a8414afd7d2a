//! Installs, builds and runs what the tests and benchmarks need.
//!
//! Programs go under `target/tools`, or `$IVD_TOOLS_DIR`, and never into the system. Servers run
//! on loopback from temporary folders, and end with the process that started them.

pub mod databases;
pub mod envoy;
pub mod generated;
pub mod guests;
pub mod install;
pub mod process;
mod server;

pub use server::{Endpoint, HttpReply, Server};
use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("this crate is two folders down").to_owned()
}
