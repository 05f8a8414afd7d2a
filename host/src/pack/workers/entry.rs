//! The two files that a runtime is pointed at.

use super::Files;
use crate::Config;
use crate::config::endpoint::Endpoint;
use crate::sandbox::Digest;
use ivd_protocol::MAX_MESSAGE_BYTES;
use serde_json::json;

pub const WORKER: &str = "worker.js";

/// The first line of the worker, by which a later `pack` knows the folder as its own.
pub const MARK: &str = "// Written by `ivd-mcp pack`, which replaces it.";

/// Fixes how workerd behaves, whatever its version.
const COMPATIBILITY_DATE: &str = "2026-01-01";

/// `import source` gives a compiled module on both runtimes, where a plain import does not.
pub fn worker(files: &Files, digest: Digest, config: &Config, endpoint: &Endpoint) -> String {
    let (mut imports, mut modules) = (String::new(), String::new());
    for (number, name) in files.keys().filter(|name| name.ends_with(".wasm")).enumerate() {
        imports += &format!("import source module{number} from \"./{name}\";\n");
        modules += &format!("  \"{name}\": module{number},\n");
    }
    let settings = json!({
        "path": format!("{}{}", config.http.path_prefix, endpoint.path),
        "allowedOrigins": config.http.allowed_origins,
        "digest": digest.to_string(),
        "limits": {
            "bodyBytes": MAX_MESSAGE_BYTES,
            "bodyMilliseconds": config.limits.client_time.as_millis() as u64,
            "replyBytes": config.limits.reply.as_u64(),
        },
    });
    format!(
        r#"{MARK}
//
//   IVD_MCP_TOKEN=... workerd serve config.capnp
//   IVD_MCP_TOKEN=... deno serve --allow-env --host 127.0.0.1 --port 8787 {WORKER}

import {{ instantiate }} from "./component.js";
import {{ serve }} from "./serve.js";
{imports}
const modules = {{
{modules}}};

const settings = {settings:#};

export default serve((imports) => instantiate((name) => modules[name], imports), settings);
"#
    )
}

pub fn workerd_config(files: &Files) -> String {
    let module = |name: &str| {
        let kind = if name.ends_with(".wasm") { "wasm" } else { "esModule" };
        format!("    (name = \"{name}\", {kind} = embed \"{name}\"),\n")
    };
    // The first is the one that workerd runs.
    let names = [WORKER].into_iter().chain(files.keys().map(String::as_str));
    let modules: String = names.map(module).collect();
    format!(
        r#"# IVD_MCP_TOKEN=... workerd serve config.capnp [--socket-addr http=HOST:PORT]

using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "ivd-mcp", worker = .worker), (name = "nowhere", network = (allow = []))],
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "ivd-mcp")],
);

const worker :Workerd.Worker = (
  compatibilityDate = "{COMPATIBILITY_DATE}",
  globalOutbound = "nowhere",
  bindings = [
    (name = "IVD_MCP_TOKEN", fromEnvironment = "IVD_MCP_TOKEN"),
    (name = "IVD_MCP_ANONYMOUS", fromEnvironment = "IVD_MCP_ANONYMOUS"),
  ],
  modules = [
{modules}  ],
);
"#
    )
}
