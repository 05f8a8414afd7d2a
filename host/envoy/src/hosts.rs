//! The hosts in this process, and the threads that they run on.

use anyhow::{Context, Result, ensure};
use ivd_mcp::Config;
use ivd_mcp::cli::embedded::Embedded;
use ivd_mcp::cli::memory;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Weak};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    memory::return_when_free();
    Builder::new_multi_thread().thread_name("ivd-mcp").enable_all().build()
});

/// Envoy makes a listener's successor before it drops the listener, so a reload finds the host
/// here, with its catalogs, its components and its admin port.
static HOSTS: Mutex<BTreeMap<PathBuf, Weak<Embedded>>> = Mutex::new(BTreeMap::new());

/// The host of the file that a filter's config names. It stops with its last filter.
///
/// With `is_validating`, as under `envoy --mode validate`, a broken file is an error. Otherwise
/// that must not cost Envoy its other routes, so the host waits for the file to be mended.
pub fn open(filter_config: &[u8], is_validating: bool) -> Result<Arc<Embedded>> {
    let text = std::str::from_utf8(filter_config).unwrap_or_default().trim();
    ensure!(
        !text.is_empty() && !text.starts_with('{') && !text.contains('\n'),
        "`filter_config` must be a google.protobuf.StringValue with the path of ivd.toml"
    );
    let file = std::path::absolute(text)?;
    let runtime = RUNTIME.as_ref().context("cannot start threads")?.handle();
    if is_validating {
        Config::load(&file)?;
        return Ok(Arc::new(Embedded::unstarted(&file, runtime)));
    }
    let mut hosts = HOSTS.lock();
    hosts.retain(|_, host| host.strong_count() > 0);
    Ok(hosts.get(&file).and_then(Weak::upgrade).unwrap_or_else(|| {
        let host = Arc::new(Embedded::start(&file, runtime));
        hosts.insert(file, Arc::downgrade(&host));
        host
    }))
}
