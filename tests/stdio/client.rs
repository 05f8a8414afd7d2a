//! The other end of the pipes.

use crate::support::*;
use ivd_testbed::process::{TIMEOUT, wait_for};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

pub struct Client {
    process: Child,
    lines: Receiver<String>,
}

impl Client {
    pub fn start(site: &Site) -> Self {
        Self::of(&mut site.command(&["stdio"]))
    }

    pub fn of(command: &mut Command) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { process, lines }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.process.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn request(&mut self, id: impl Into<Value>, method: &str, params: Value) {
        let message =
            json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params});
        self.write(format!("{message}\n"));
    }

    pub fn cancel(&mut self, id: impl Into<Value>) {
        let params = json!({"requestId": id.into()});
        let message =
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
        self.write(format!("{message}\n"));
    }

    /// The next line, which must be JSON.
    pub fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(TIMEOUT).unwrap()).unwrap()
    }

    /// Sends a request, whose reply must be the next line.
    pub fn rpc(&mut self, method: &str, params: Value) -> Value {
        self.request("asked", method, params);
        let reply = self.next();
        assert_eq!(reply["id"], "asked", "{reply}");
        reply
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        pick(&self.rpc("tools/list", json!({}))["result"]["tools"], &["name"])
    }

    /// Ends the input, and gives all that came before the process ended well.
    pub fn finish(mut self) -> Vec<Value> {
        drop(self.process.stdin.take());
        let status = wait_for("the process to end", || self.process.try_wait().unwrap()).unwrap();
        assert!(status.success(), "{status}");
        self.lines.iter().map(|line| serde_json::from_str(&line).unwrap()).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
