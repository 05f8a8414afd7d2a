//! A running `ivd-mcp`, and the ways to ask it. A request that fails on the wire panics.
#![allow(clippy::panic, reason = "a failed request is a failed test")]

use crate::process::{Daemon, TIMEOUT};
use anyhow::Result;
use serde_json::{Value, json};
use std::ops::Deref;
use std::path::Path;
use std::process::Command;
use ureq::http::{HeaderMap, Request};

/// A server process. It dereferences to its endpoint `/mcp`.
pub struct Server {
    /// The process, for signals and its log.
    pub process: Daemon,
    /// Such as `http://127.0.0.1:40123`.
    pub origin: String,
    mcp: Endpoint,
}

impl Server {
    /// Starts a command that logs `listening on ORIGIN`, and waits for that.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let mut process = Daemon::start(command, log)?;
        let origin = process.wait_until(|log| {
            let rest = log.split_once("listening on ")?.1;
            Some(rest[..rest.find(|it: char| it.is_whitespace() || it == '"')?].to_owned())
        })?;
        Ok(Self::of(process, origin))
    }

    /// A process that is known to listen at `origin`.
    pub fn of(process: Daemon, origin: String) -> Self {
        Self { process, mcp: Endpoint::new(format!("{origin}/mcp")), origin }
    }

    /// Another of its paths.
    pub fn at(&self, path: &str) -> Endpoint {
        Endpoint::new(format!("{}{path}", self.origin))
    }
}

impl Deref for Server {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.mcp
    }
}

/// A URL that speaks MCP.
#[derive(Clone)]
pub struct Endpoint {
    /// With its path.
    pub url: String,
    headers: Vec<(String, String)>,
    agent: ureq::Agent,
}

/// An HTTP response.
#[derive(Debug)]
pub struct HttpReply {
    /// Its status code.
    pub status: u16,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body.
    pub body: String,
}

impl HttpReply {
    /// The body, parsed.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// One header.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

impl Endpoint {
    /// A client that keeps its connections open.
    pub fn new(url: impl Into<String>) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let config = config.max_redirects(0).timeout_global(Some(TIMEOUT));
        Self { url: url.into(), headers: Vec::new(), agent: config.build().into() }
    }

    /// The same endpoint, with one more header on each request.
    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut endpoint = self.clone();
        endpoint.headers.push((name.to_owned(), value.to_owned()));
        endpoint
    }

    /// Sends any request, and gives a failure on the wire as an error.
    pub fn try_send(&self, method: &str, body: impl AsRef<[u8]>) -> Result<HttpReply> {
        let mut request = Request::builder().method(method).uri(&self.url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let response = match body.as_ref() {
            [] if method != "POST" => self.agent.run(request.body(())?),
            bytes => self.agent.run(request.body(bytes)?),
        };
        let (head, mut body) = response?.into_parts();
        let body = body.with_config().limit(u64::MAX).read_to_string()?;
        Ok(HttpReply { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// Sends any request.
    pub fn send(&self, method: &str, body: impl AsRef<[u8]>) -> HttpReply {
        self.try_send(method, body).unwrap_or_else(|error| panic!("{method} {}: {error}", self.url))
    }

    /// The body of a JSON-RPC request.
    pub fn message(method: &str, params: Value) -> String {
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
    }

    /// The body of a `tools/call`.
    pub fn tool_message(tool: &str, arguments: Value) -> String {
        Self::message("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    fn exchange(&self, message: String) -> Value {
        let reply = self.send("POST", message);
        assert_eq!(reply.status, 200, "{reply:?}");
        reply.json()
    }

    /// The whole JSON-RPC response, which must come with status 200.
    pub fn rpc(&self, method: &str, params: Value) -> Value {
        self.exchange(Self::message(method, params))
    }

    /// The whole JSON-RPC response to a `tools/call`.
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.exchange(Self::tool_message(tool, arguments))
    }

    /// The text of a call that must succeed.
    pub fn text(&self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        let text = reply["result"]["content"][0]["text"].as_str();
        let text = text.filter(|_| reply["result"]["isError"] != true);
        text.unwrap_or_else(|| panic!("{tool} failed: {reply}")).to_owned()
    }

    /// That text, parsed.
    pub fn result(&self, tool: &str, arguments: Value) -> Value {
        let text = self.text(tool, arguments);
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{tool} gave no JSON: {text}"))
    }

    /// The code and message of a call that must end in a JSON-RPC error.
    pub fn error(&self, tool: &str, arguments: Value) -> (i64, String) {
        let reply = self.call(tool, arguments);
        match (reply["error"]["code"].as_i64(), reply["error"]["message"].as_str()) {
            (Some(code), Some(message)) => (code, message.to_owned()),
            _ => panic!("{tool} gave no error: {reply}"),
        }
    }

    /// The result of `ivd__describe_table`.
    pub fn describe(&self, table: &str) -> Value {
        self.result("ivd__describe_table", json!({"table": table}))
    }
}
