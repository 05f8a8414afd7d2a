//! Installs programs into folders of their own, once, and without root.

use crate::process::output;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where programs are installed.
pub fn tools_dir() -> PathBuf {
    std::env::var_os("IVD_TOOLS_DIR")
        .map_or_else(|| crate::workspace().join("target/tools"), Into::into)
}

/// The folder `name`, which `fill` has filled for this `recipe`. Other processes wait their turn.
pub fn once(name: &str, recipe: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let tools = tools_dir();
    fs::create_dir_all(&tools)?;
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;
    let (folder, stamp) = (tools.join(name), tools.join(format!("{name}.recipe")));
    if fs::read_to_string(&stamp).ok().as_deref() != Some(recipe) || !folder.exists() {
        eprintln!("installing {name}");
        let _ = fs::remove_file(&stamp);
        let _ = fs::remove_dir_all(&folder);
        fill(&folder).with_context(|| format!("cannot install {name}"))?;
        fs::write(stamp, recipe)?;
    }
    Ok(folder)
}

/// A conda-forge environment. `arguments` are package specs, and flags for `micromamba create`.
pub fn conda(name: &str, arguments: &[&str]) -> Result<PathBuf> {
    once(name, &arguments.join(" "), |folder| {
        let mut create = Command::new("micromamba");
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        output(create.arg("--prefix").arg(folder).args(arguments))
            .context("this needs micromamba on the PATH: see https://mamba.readthedocs.io")?;
        Ok(())
    })
}

/// Debian packages and what this machine lacks for them, unpacked. None of their scripts run.
///
/// What they need of their own source package comes too, even where the machine has it: a program
/// looks for its data and helpers beside itself.
pub fn debian(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, &packages.join(" "), |folder| {
        let archives = tempfile::tempdir()?;
        fs::create_dir(archives.path().join("partial"))?;
        let lists = tools_dir().join("apt-lists");
        fs::create_dir_all(lists.join("partial"))?;
        let lock = File::create(tools_dir().join("apt-lists.lock"))?;
        lock.lock()?;
        let apt = || {
            let mut apt = Command::new("apt-get");
            apt.args(["-qq", "-o", "Debug::NoLocking=1", "-o", "Dir::Cache::pkgcache="]);
            apt.args(["-o", "Dir::Cache::srcpkgcache=", "-o"]);
            apt.arg(format!("Dir::State::Lists={}", lists.display()));
            apt.arg("-o").arg(format!("Dir::Cache::archives={}", archives.path().display()));
            apt
        };
        output(apt().arg("update")).context("this needs Debian's apt-get")?;
        let download =
            ["install", "--yes", "--download-only", "--reinstall", "--no-install-recommends"];
        // As on a machine with nothing installed.
        let bare_apt = || {
            let mut apt = apt();
            apt.args(["-o", "Dir::State::status=/dev/null"]).current_dir(archives.path());
            apt
        };
        let needed = output(bare_apt().args(download).arg("--print-uris").args(packages))?;
        output(apt().args(download).args(packages))?;
        output(bare_apt().arg("download").args(of_the_same_sources(packages, &needed)))?;
        fs::create_dir_all(folder)?;
        for entry in fs::read_dir(archives.path())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "deb") {
                output(Command::new("dpkg").arg("-x").arg(&path).arg(folder))?;
            }
        }
        Ok(())
    })
}

/// Those of the packages in apt's list of URIs that lie in the same folders as `packages`. An
/// archive has a folder for each source package.
fn of_the_same_sources<'a>(packages: &[&str], uris: &'a str) -> Vec<&'a str> {
    let folder_and_name = |line: &'a str| {
        let (uri, file) = line.split_once(' ')?;
        Some((uri.rsplit_once('/')?.0, file.split_once('_')?.0))
    };
    let all: Vec<_> = uris.lines().filter_map(folder_and_name).collect();
    let is_wanted = |folder| all.iter().any(|it| it.0 == folder && packages.contains(&it.1));
    all.iter().filter(|(folder, _)| is_wanted(*folder)).map(|(_, name)| *name).collect()
}

/// Where the shared libraries are, in a folder that [`debian`] gave.
pub fn debian_libraries(root: &Path) -> PathBuf {
    root.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH))
}

/// A command that finds a current `node` and `npm` first on its PATH.
pub fn with_node(program: impl AsRef<std::ffi::OsStr>) -> Result<Command> {
    let node = conda("node", &["nodejs=24"])?.join("bin");
    let rest = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(program);
    command
        .env("PATH", std::env::join_paths([node].into_iter().chain(std::env::split_paths(&rest)))?);
    Ok(command)
}

/// npm packages, in the `node_modules` of the folder returned.
pub fn npm(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, &packages.join(" "), |folder| {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("package.json"), r#"{"private": true, "type": "module"}"#)?;
        let mut npm = with_node("npm")?;
        output(
            npm.args(["install", "--no-audit", "--no-fund"]).args(packages).current_dir(folder),
        )?;
        Ok(())
    })
}

/// PyPI packages, in the virtual environment returned.
pub fn pip(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, &packages.join(" "), |folder| {
        output(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        output(Command::new(folder.join("bin/pip")).args(["install", "--quiet"]).args(packages))?;
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_that_the_machine_has_is_unpacked_with_the_rest_of_its_source() {
        let root = debian("apt", &["apt"]).unwrap();
        assert!(root.join("usr/bin/apt-get").exists());
        let libraries = fs::read_dir(debian_libraries(&root)).unwrap();
        let names: Vec<_> = libraries.map(|it| it.unwrap().file_name()).collect();
        let has = |start| names.iter().any(|name| name.to_string_lossy().starts_with(start));
        assert!(has("libapt-pkg.so") && !has("libc.so"), "{names:?}");
    }
}
