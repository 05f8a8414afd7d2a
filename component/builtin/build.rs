//! Gives the component a heap from the start.
//!
//! An instance lives for one request, and most need a few dozen kilobytes. If it had to grow its
//! memory for them, the host would change that memory's mapping twice for each request.

const HEAP_BYTES: usize = 512 * 1024;

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-cdylib=--initial-heap={HEAP_BYTES}");
    }
}
