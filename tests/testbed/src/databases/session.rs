//! Programs that run for as long as we keep their input open.

use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

/// A program that runs until this is dropped, or our process ends.
pub struct Session(Child);

impl Session {
    fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    /// Gives a client a script, and waits until that prints the line `held`.
    pub(super) fn hold(client: &mut Command, script: &str) -> Result<Self> {
        let mut session = Self::start(client)?;
        session.send(script)?;
        let lines = BufReader::new(session.0.stdout.as_mut().context("no output")?).lines();
        ensure!(lines.map_while(Result::ok).any(|line| line.trim() == "held"), "{script} failed");
        Ok(session)
    }

    /// Gives it more input, and does not wait for the outcome.
    pub fn send(&mut self, script: &str) -> Result<()> {
        Ok(writeln!(self.0.stdin.as_ref().context("no input")?, "{script}")?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// A temporary folder, and a shell that removes it. Unlike a `TempDir`, this works in a static.
pub(super) fn scratch_folder() -> Result<(PathBuf, Session)> {
    let folder = tempfile::Builder::new().prefix("ivd-database-").tempdir()?.keep();
    let mut sweeper = Command::new("sh");
    sweeper.args(["-c", r#"read _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }"#]).arg(&folder);
    Ok((folder, Session::start(sweeper.process_group(0).stderr(Stdio::null()))?))
}
