//! One plugin in each language, side by side on one server.

use super::projects::{FIRST, INDEXED, JAVASCRIPT, PYTHON, RUST};
use super::{COMPILER, SHOP, select_of_order};
use crate::support::*;
use crate::swap::under_load;
use rmcp::ServiceExt;
use rmcp::transport::StreamableHttpClientTransport;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, Weak};

pub const LANGUAGES: [&str; 3] = ["rust", "javascript", "python"];

const SECRET: &str = "the-secret-itself";

/// It has a plugin of each language in its folder.
pub fn site() -> Site {
    let site = Site::new().config("plugins = 'plugins'").sqlite("SHOP", SHOP);
    for (language, wasm) in LANGUAGES.iter().zip([&RUST, &JAVASCRIPT, &PYTHON]) {
        site.write(&format!("plugins/{language}.wasm"), &**wasm);
    }
    site
}

/// Tests that run at the same time share it.
fn server() -> Arc<Served> {
    static RUNNING: Mutex<Weak<Served>> = Mutex::new(Weak::new());
    let mut running = RUNNING.lock().unwrap();
    running.upgrade().unwrap_or_else(|| {
        let site = site();
        let mut serve = site.command(&["serve"]);
        let server = site.start(serve.env("IVD_MCP_COMPILER", COMPILER).env("SECRET", SECRET));
        let served = Arc::new(Served { server, site });
        *running = Arc::downgrade(&served);
        served
    })
}

#[test]
fn the_official_client_calls_a_plugin_of_each_language_and_the_built_in_tools() {
    let server = server();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = ().serve(StreamableHttpClientTransport::from_uri(&*server.url)).await.unwrap();
        let listed = client.list_all_tools().await.unwrap();
        let call = async |name: &str, table: &str| {
            assert!(listed.iter().any(|tool| tool.name == name), "{name} is not listed");
            let call = json!({"name": name, "arguments": {"table": table}});
            let result = client.call_tool(serde_json::from_value(call).unwrap()).await.unwrap();
            let text = json!(result)["content"][0]["text"].as_str().unwrap().to_owned();
            if result.is_error == Some(true) { Err(text) } else { Ok(text) }
        };
        for tool in LANGUAGES.map(|language| format!("ivd__{language}_select")) {
            let text = call(&tool, "ORDER").await.unwrap();
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), select_of_order(), "{tool}");
            assert_has(call(&tool, "custmer").await.unwrap_err(), &["custmer", "customer"]);
        }
        assert_eq!(call("ivd__width", "order").await.unwrap(), "3");
        assert_has(call(DESCRIBE, "order").await.unwrap(), &["net total"]);
        assert_has(call("help_index", "").await.unwrap(), &["view-first"]);
    });
}

#[test]
fn each_is_swapped_and_rolled_back_under_load_and_no_request_is_lost() {
    const SECOND: &str = "the later edition";
    let server = server();
    let editions = || LANGUAGES.map(|it| server.text(&format!("help_{it}"), json!({})));
    let every_tool = || {
        for tool in LANGUAGES.map(|language| format!("ivd__{language}_select")) {
            assert_eq!(server.result(&tool, json!({"table": "order"})), select_of_order());
        }
        assert_eq!(server.describe("order")["found"], true);
        // The compiler needs most of two cores.
        std::thread::sleep(std::time::Duration::from_millis(50));
    };
    let plugin = |arguments: &[&str]| {
        let mut command = server.site.command(&[&["plugin"], arguments].concat());
        let ran = Ran::from(command.env("IVD_MCP_COMPILER", COMPILER).output().unwrap());
        assert!(ran.ok, "{ran:?}");
    };
    under_load(2, every_tool, || {
        for (language, wasm) in LANGUAGES.into_iter().zip([&RUST, &JAVASCRIPT, &PYTHON]) {
            server.site.write("next.wasm", replaced(wasm, FIRST, SECOND));
            plugin(&["add", "next.wasm", "--name", language]);
            assert_eq!(editions(), LANGUAGES.map(|it| if it == language { SECOND } else { FIRST }));
            plugin(&["rollback", language]);
            assert_eq!(editions(), [FIRST; 3]);
        }
    });
}

/// The same as another build with a text of that length would be.
fn replaced(wasm: &[u8], from: &str, to: &str) -> Vec<u8> {
    let (mut copy, first) = (wasm.to_vec(), from.as_bytes()[0]);
    for at in (0..wasm.len()).filter(|at| wasm[*at] == first) {
        if wasm[at..].starts_with(from.as_bytes()) {
            copy[at..at + from.len()].copy_from_slice(to.as_bytes());
        }
    }
    copy
}

#[test]
fn stock_runtimes_find_no_file_socket_or_environment_and_say_so_in_their_own_words() {
    let server = server();
    server.site.write("secret.txt", SECRET);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (file, address) = (server.site.path("secret.txt"), listener.local_addr().unwrap());
    for (language, what, target, words) in [
        ("rust", "file", json!(file), "operation not supported"),
        ("rust", "socket", json!(address), "operation not supported"),
        ("rust", "environment", json!("SECRET"), "NotPresent"),
        // The engine stops at `import()` with no word of its own.
        ("javascript", "file", json!(file), "`import()`"),
        ("javascript", "socket", json!(address), "TypeError: a plugin has no network"),
        ("javascript", "environment", json!("SECRET"), "process is not defined"),
        ("python", "file", json!(file), "FileNotFoundError"),
        ("python", "socket", json!(address), "PermissionError"),
        ("python", "environment", json!("SECRET"), "KeyError"),
    ] {
        let arguments = json!({"what": what, "target": target});
        let (_, message) = server.error(&format!("help_{language}"), arguments);
        assert_has(&message, &[&format!("plugin {language}"), words]);
        assert!(!message.contains(SECRET), "{message}");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!server.process.log().contains(SECRET));
}

#[test]
fn a_plugins_own_index_is_kept_apart_from_the_components() {
    let site = Site::new().config("plugins = 'plugins'").sqlite("SHOP", SHOP);
    let served = site.file("plugins/indexed.wasm", &INDEXED[1]).serve();
    let (result, widths) =
        (served.result("ivd__widths", json!({})), json!({"customer": "2", "order": "3"}));
    assert_eq!([&result["before"], &result["after"]], [&widths; 2]);
    assert_eq!(result["found"], served.text("ivd__find_tables", json!({"question": "orders"})));
}
