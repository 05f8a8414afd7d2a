//! Two servers on one config, state folder and cache. The first runs throughout, so that a leak
//! shows. The second is restarted again and again.

use super::downtime::Downtime;
use crate::bench::Bench;
use anyhow::{Result, anyhow, ensure};
use ivd_testbed::{Endpoint, Server, process};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard};

pub struct Replicas {
    pub lasting: Server,
    restarted: Mutex<Server>,
    /// Where that listens now. Callers must not wait for a restart.
    endpoint: Mutex<Endpoint>,
    downtime: Downtime,
    launcher: Launcher,
}

struct Launcher {
    binary: PathBuf,
    config: PathBuf,
    cache: PathBuf,
}

impl Replicas {
    pub fn start(bench: &Bench, config: &str) -> Result<Self> {
        let (binary, cache) = (bench.binary.clone(), bench.path("cache"));
        let launcher = Launcher { binary, config: bench.path("ivd.toml"), cache };
        std::fs::write(&launcher.config, config)?;
        let (lasting, restarted) = (launcher.start("lasting")?, launcher.start("restarted")?);
        let endpoint = Mutex::new(Endpoint::new(&restarted.url));
        let (restarted, downtime) = (Mutex::new(restarted), Downtime::default());
        Ok(Self { lasting, restarted, endpoint, downtime, launcher })
    }

    /// Ends the second with this signal, and starts it again.
    pub fn restart(&self, signal: &str) -> Result<()> {
        let mut server = lock(&self.restarted)?;
        self.downtime.during(|| {
            server.process.signal(signal)?;
            let status = server.process.wait()?;
            ensure!(signal == "KILL" || status.success(), "the server ended with {status}");
            *server = self.launcher.start("restarted")?;
            *lock(&self.endpoint)? = Endpoint::new(&server.url);
            Ok(())
        })
    }

    /// There is no reply if the second is down, or goes down meanwhile.
    pub fn ask_restarted(&self, message: &str) -> Result<Option<String>> {
        let ask = || {
            ensure!(!self.downtime.is_on(), "it is down");
            let endpoint = lock(&self.endpoint)?.clone();
            Ok(endpoint.try_send("POST", message)?.body)
        };
        self.downtime.excusing(ask)
    }

    /// Waits until something holds of both.
    pub fn wait_for(&self, what: &str, holds: impl Fn(&Endpoint) -> bool) -> Result<()> {
        process::wait_for(what, || holds(&self.lasting).then_some(()))?;
        process::wait_for(what, || holds(&*lock(&self.restarted).ok()?).then_some(()))
    }
}

impl Launcher {
    fn start(&self, name: &str) -> Result<Server> {
        let mut command = Command::new(&self.binary);
        command.args(["serve", "--listen", "127.0.0.1:0", "--config"]).arg(&self.config);
        let log = self.config.with_extension(format!("{name}.log"));
        Server::start(command.env("IVD_MCP_CACHE", &self.cache), &log)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    mutex.lock().map_err(|_| anyhow!("a thread panicked"))
}
