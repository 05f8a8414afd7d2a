//! Child processes: those that run to their end, and servers that must not outlive us.

use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// Generous, since a busy machine must not fail a test.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// Runs a command to its end, and gives its standard output. A failure carries all that it wrote.
pub fn output(command: &mut Command) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let stdout = String::from_utf8_lossy(&done.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&done.stderr);
    ensure!(done.status.success(), "{command:?} failed with {}:\n{stdout}{stderr}", done.status);
    Ok(stdout)
}

/// Runs a command to its end, with its output on ours.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

/// The Cargo that started us, in the root of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(crate::workspace());
    cargo
}

/// A loopback port that was free a moment ago, for servers that cannot be given port 0.
pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Tries until there is an answer.
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return Ok(answer);
        }
        ensure!(start.elapsed() < TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep(
            (start.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(100)),
        );
    }
}

/// A server. It is killed when this is dropped, or when our own process ends in any way.
pub struct Daemon {
    child: Child,
    log: PathBuf,
    /// A shell that kills the server's process group once this pipe closes. Statics are never
    /// dropped, so nothing in this process could.
    watchdog: (Child, Option<ChildStdin>),
}

impl Daemon {
    /// Starts a server, with its output in the file `log`.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        use std::os::unix::process::CommandExt;
        let file = File::create(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
        let mut watchdog = Command::new("sh")
            .args(["-c", &format!("read _; kill -KILL -{}", child.id())])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let pipe = watchdog.stdin.take();
        Ok(Self { child, log: log.to_owned(), watchdog: (watchdog, pipe) })
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has written.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Waits until `ready`, which is given the log, has an answer. Fails if the server exits.
    pub fn wait_until<T>(&mut self, mut ready: impl FnMut(&str) -> Option<T>) -> Result<T> {
        let outcome = wait_for("a server to be ready", || match ready(&self.log()) {
            Some(answer) => Some(Some(answer)),
            None => matches!(self.child.try_wait(), Ok(Some(_))).then_some(None),
        });
        match outcome {
            Ok(Some(answer)) => Ok(answer),
            _ => bail!("the server did not get ready:\n{}", self.log()),
        }
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) -> Result<()> {
        run(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]))
    }

    /// Waits for it to exit by itself.
    pub fn wait(&mut self) -> Result<ExitStatus> {
        wait_for("a server to exit", || self.child.try_wait().ok().flatten())
    }

    /// Its resident memory, in bytes.
    pub fn resident_bytes(&self) -> Result<u64> {
        self.status_bytes("VmRSS:")
    }

    /// The most resident memory that it has had, in bytes.
    pub fn peak_bytes(&self) -> Result<u64> {
        self.status_bytes("VmHWM:")
    }

    fn status_bytes(&self, label: &str) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix(label));
        let line = line.with_context(|| format!("no {label} in the process's status"))?;
        Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.watchdog.1.take();
        let _ = self.watchdog.0.wait();
        let _ = self.child.wait();
    }
}
