//! Gives the plugin a heap from the start, as the project that `plugin new` writes does.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-cdylib=--initial-heap=262144");
    }
}
