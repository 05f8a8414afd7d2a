//! Keeps the library loaded for good.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Envoy closes a module with its last listener, but our threads and wasmtime's signal
    // handlers would go on to run its code.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
