//! Runs `jco transpile`.

use super::Files;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::process::{Command, Stdio};

const PROGRAM: &str = if cfg!(windows) { "jco.cmd" } else { "jco" };

const MISSING: &str = "`--target workers` needs jco on the PATH, and Node.js; \
    get it with `npm install --global @bytecodealliance/jco`";

/// A function that makes an instance at once, and every core module in a file of its own, since
/// workerd compiles none from bytes.
const FLAGS: &str = "--name component --instantiation sync --no-nodejs-compat --no-typescript \
    --base64-cutoff 0 --quiet";

pub fn check() -> Result<()> {
    run(Command::new(PROGRAM).arg("--version")).context(MISSING)
}

/// `component.js`, and its modules.
pub fn transpile(wasm: &[u8]) -> Result<Files> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("packed.wasm"), wasm)?;
    let mut jco = Command::new(PROGRAM);
    jco.args(["transpile", "packed.wasm", "--out-dir", "out"]).args(FLAGS.split(' '));
    run(jco.current_dir(&folder)).context("jco cannot transpile it; use jco 1.35 or later")?;

    let out = folder.path().join("out");
    let script = fs::read_to_string(out.join("component.js")).context("jco wrote no script")?;
    // jco 1.35 compiles one module from bytes all the same, which only async components use.
    let script = script.replace("Module = new WebAssembly.Module(", "Module = void (");
    let mut files = Files::from([("component.js".to_owned(), script.into())]);
    for entry in fs::read_dir(out)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".wasm") {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(files)
}

fn run(command: &mut Command) -> Result<()> {
    let done = command.stdin(Stdio::null()).output()?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr).trim());
    Ok(())
}
