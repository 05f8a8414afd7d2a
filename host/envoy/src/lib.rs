//! An Envoy dynamic module: an HTTP filter that answers the endpoints of an ivd-mcp config, and
//! lets every other request pass. `examples/envoy/module.yaml` loads it.
//!
//! Envoy's workers only copy a request in and its reply out. All else runs on our own threads.
//!
//! | Module | Its job |
//! |---|---|
//! | `abi` | Envoy's hooks and callbacks. No other module is unsafe. |
//! | `hosts` | One host for each config file, however many listeners name it. |
//! | `filter` | Takes one request to the host, and its reply back. |
//! | `body` | Carries the body from the worker to the host. |
//! | `wake` | Tells the worker that the reply is there. |
#![cfg(unix)]

mod abi;
mod body;
mod filter;
mod hosts;
mod wake;

/// Never Envoy's own. Its tcmalloc samples allocations by following frame pointers, and on one of
/// wasmtime's stacks those lead into a guard page, which ends the process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
