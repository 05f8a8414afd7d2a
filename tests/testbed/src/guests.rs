//! Builds WebAssembly components, byte for byte the same on every machine.

use crate::process::{cargo, output, run};
use crate::{install, workspace};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The checked-in components are what this compiler makes of their source.
const RUST_VERSION: &str = "1.96.0";
const TARGET: &str = "wasm32-unknown-unknown";

/// As `tests/guests/plugin` has it.
const PLUGIN_SETTINGS_BYTES: usize = 512;

/// The pinned compiler: from rustup, which most people have, or else from conda-forge.
pub fn rustc() -> Result<PathBuf> {
    let folder = install::once("guest-rustc", RUST_VERSION, |folder| {
        let rustc = from_rustup().or_else(|_| from_conda())?;
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join("path"), rustc.to_string_lossy().as_bytes())?)
    })?;
    Ok(fs::read_to_string(folder.join("path"))?.into())
}

fn from_rustup() -> Result<PathBuf> {
    let install =
        ["toolchain", "install", RUST_VERSION, "--profile", "minimal", "--no-self-update"];
    output(Command::new("rustup").args(install).args(["--target", TARGET]))?;
    let which = ["which", "--toolchain", RUST_VERSION, "rustc"];
    Ok(output(Command::new("rustup").args(which))?.trim().into())
}

fn from_conda() -> Result<PathBuf> {
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let packages =
        ["rust".to_owned(), format!("rust-std-{}", host.trim()), format!("rust-std-{TARGET}")];
    let packages = packages.map(|name| format!("{name}={RUST_VERSION}"));
    let mut arguments = vec!["--no-deps"];
    arguments.extend(packages.iter().map(String::as_str));
    Ok(install::conda("guest-rust", &arguments)?.join("bin/rustc"))
}

/// Builds a package of the workspace as a component, and gives the file.
pub fn build(package: &str) -> Result<PathBuf> {
    build_with_profile(package, "guest")
}

/// As [`build`], with another Cargo profile.
pub fn build_with_profile(package: &str, profile: &str) -> Result<PathBuf> {
    let root = workspace();
    let target_dir = root.join("target/guests");
    fs::create_dir_all(&target_dir)?;
    let lock = fs::File::create(target_dir.join("build.lock"))?;
    lock.lock()?;
    let rustc = rustc()?;
    let mut cargo = cargo();
    cargo.args([
        "build",
        "--quiet",
        "--package",
        package,
        "--profile",
        profile,
        "--target",
        TARGET,
    ]);
    cargo.arg("--target-dir").arg(&target_dir);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags(&rustc)?.join("\x1f")).env("RUSTC", rustc);
    run(cargo.env_remove("LD_LIBRARY_PATH").env_remove("CARGO_INCREMENTAL"))?;

    let file = format!("{}.wasm", package.replace('-', "_"));
    let module = fs::read(target_dir.join(TARGET).join(profile).join(&file))?;
    let component =
        wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()?;
    let path = target_dir.join(file);
    // A server of another test may be reading the file.
    if fs::read(&path).ok().as_ref() != Some(&component) {
        fs::write(&path, component)?;
    }
    Ok(path)
}

/// Panic messages hold source paths, which must not depend on the machine.
fn flags(rustc: &Path) -> Result<Vec<String>> {
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let mut flags = Vec::new();
    let mut remap = |from: &Path, to: &str| {
        flags.push(format!("--remap-path-prefix={}={to}", from.display()));
    };
    for registry in fs::read_dir(cargo_home.context("no CARGO_HOME")?.join("registry/src"))? {
        remap(&registry?.path(), "/crates");
    }
    // With `rust-src` installed, the compiler would name its files by where they lie.
    let version = output(Command::new(rustc).arg("-vV").env_remove("LD_LIBRARY_PATH"))?;
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: "));
    let sysroot = rustc.ancestors().nth(2).context("no sysroot")?;
    remap(
        &sysroot.join("lib/rustlib/src/rust"),
        &format!("/rustc/{}", commit.context("no commit")?),
    );
    Ok(flags)
}

/// A component that behaves as `wasm` does, and has a digest of its own for each number.
pub fn variant(wasm: &[u8], number: u64) -> Vec<u8> {
    // A custom section of ten bytes: a name of one letter, and the number.
    [wasm, &[0, 10, 1, b'v'], &number.to_le_bytes()].concat()
}

/// The plugin of `tests/guests/plugin`, with these settings written into it.
pub fn plugin(settings: &Value) -> Result<Vec<u8>> {
    static BUILT: OnceLock<Vec<u8>> = OnceLock::new();
    let mut wasm = match BUILT.get() {
        Some(built) => built.clone(),
        None => {
            let built = fs::read(build("guest-plugin")?)?;
            BUILT.get_or_init(|| built).clone()
        }
    };
    let (blank, settings) = ([b'~'; PLUGIN_SETTINGS_BYTES], settings.to_string());
    ensure!(settings.len() <= blank.len(), "the plugin has no room for {settings}");
    let at = wasm.windows(blank.len()).position(|bytes| bytes == blank);
    let at = at.context("the plugin has no place for settings")?;
    wasm[at..at + settings.len()].copy_from_slice(settings.as_bytes());
    Ok(wasm)
}
