//! `ivd-mcp pack`, and what it writes.

pub mod failures;
mod file;
mod parity;
pub mod runtime;
mod workers;

use crate::support::*;

pub const OUTPUT: &str = "packed.wasm";

/// Packs a site, and gives the file's bytes.
#[track_caller]
pub fn pack(site: &Site, arguments: &[&str]) -> Vec<u8> {
    let ran = site.run(&[&["pack", "--output", OUTPUT], arguments].concat());
    assert!(ran.ok, "{ran:?}");
    std::fs::read(site.path(OUTPUT)).unwrap()
}
