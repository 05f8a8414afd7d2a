//! The host as a library inside other servers, and the manifests that deploy it.

mod client;
mod envoy;
mod manifests;
mod pingora;

use crate::support::*;
pub use envoy::inside_envoy;
use ivd_testbed::process;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Builds in this run's target folder, and gives the folder that has the result.
fn build(mut cargo: Command) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    // Some build scripts watch what Cargo sets for a test, and would have all above them rebuilt.
    for (name, _) in std::env::vars_os() {
        let is_ours =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        if name.to_str().is_some_and(is_ours) {
            cargo.env_remove(name);
        }
    }
    process::output(cargo.arg("--target-dir").arg(target)).unwrap();
    target.join("debug")
}

/// An example, with the site's config as its first argument and the tests' compile cache.
fn example(program: &Path, site: &Site) -> Command {
    let mut command = Command::new(program);
    command.envs(ivd_mcp().get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.arg(site.path("ivd.toml"));
    command
}

#[test]
fn the_axum_example_serves_mcp_beside_its_own_routes_in_under_30_lines() {
    assert!(include_str!("../../examples/axum.rs").lines().count() < 30);
    let mut cargo = process::cargo();
    // With the whole workspace's features, as in CI, all that it needs is built already.
    cargo.args(["build", "--workspace", "--example", "axum"]);
    std::sync::LazyLock::force(&envoy::SEARCH_PATH);
    let site = Site::new().sqlite("DB", ERP);
    let app = site.start(example(&build(cargo).join("examples/axum"), &site).arg("127.0.0.1:0"));

    assert_eq!(app.describe("HESAP")["storage_table"], "NS_HESAP");
    assert_eq!(app.send("GET", "").status, 405);
    assert_eq!(app.at("/").send("GET", "").body, "The rest of the app");
}
