//! Each page's commands, in order.

use super::page::Page;
use super::terminal::{ORIGIN, SHOP, Terminal};
use crate::support::*;
use ivd_testbed::process::free_port;

const ADMIN_ORIGIN: &str = "http://127.0.0.1:8788";
const ADMIN_TOKEN: &str = "the-token-of-the-admin";

/// These start from an empty folder, and have a test each.
const WALKS: [&str; 3] = ["README.md", "docs/getting-started.md", "docs/hizli-baslangic.md"];

/// The example component, for a page that has its reader build it.
fn with_example(site: Site, page: &Page) -> Site {
    if page.commands().iter().any(|line| line.contains("custom.wasm")) {
        let built = ivd_testbed::guests::build("custom-tool").unwrap();
        site.write("custom.wasm", std::fs::read(built).unwrap());
    }
    site
}

fn walk(name: &str) -> Terminal {
    let mut terminal = Terminal::new(Site::new());
    terminal.follow(&Page::named(name));
    terminal
}

#[test]
fn the_readme_leads_to_a_checked_query_and_a_server_of_ones_own_database() {
    let (terminal, page) = (walk(WALKS[0]), Page::named(WALKS[0]));
    let session = page.blocks("console").concat();
    let shown = session.lines().filter(|line| !line.starts_with('$'));
    let shown: Vec<_> = shown.flat_map(|line| line.trim_end_matches(", …").split(", ")).collect();
    assert_has(&terminal.screen, &shown);
    assert_eq!(terminal.server().describe("invoice")["found"], true);
}

#[test]
fn getting_started_leads_to_ones_own_database_a_dictionary_and_a_plugin() {
    let terminal = walk(WALKS[1]);
    let of_plugin = "SELECT id, customer_id, due FROM invoice";
    assert_has(&terminal.screen, &["FROM invoice JOIN", "Did you mean name?", of_plugin]);
    assert_eq!(terminal.server().at("/mcp/console").send("GET", "").status, 200);
}

#[test]
fn the_turkish_quick_start_leads_to_ones_own_database() {
    let terminal = walk(WALKS[2]);
    assert_has(&terminal.screen, &["NS_CARI", "FROM FATURA"]);
    assert_eq!(terminal.server().describe("invoice")["found"], true);
}

#[test]
fn the_commands_of_every_other_page_run() {
    let mut screens = String::new();
    for page in Page::all().iter().filter(|page| !WALKS.contains(&page.name().as_str())) {
        let mut terminal = prepared_for(page);
        terminal.follow(page);
        screens += &terminal.screen;
    }
    assert_has(screens, &["added   ivd__undocumented_columns", "Packed erp", "inputSchema"]);
}

/// A folder with the files that the pages name, and a server where the page speaks of one.
fn prepared_for(page: &Page) -> Terminal {
    let script = page.commands().join("\n");
    let endpoints = "[[endpoint]]\npath = '/mcp'\n[[endpoint]]\npath = '/sales'";
    let site = Site::new().config(endpoints).sqlite("shop", SHOP).sqlite("erp", SHOP);
    let admin =
        script.contains(ADMIN_ORIGIN).then(|| format!("127.0.0.1:{}", free_port().unwrap()));
    let site = match &admin {
        Some(at) => site.config(&format!("[admin]\nlisten = '{at}'\ntoken = '{ADMIN_TOKEN}'")),
        None => site,
    };

    let mut terminal = Terminal::new(with_example(site, page));
    terminal.run("export IVD_MCP_KEY_PASSWORD=secret");
    if script.contains("tools.wasm") {
        terminal.run("ivd-mcp component export tools.wasm");
        terminal.run("ivd-mcp component keygen first.key --no-password");
        terminal.run("ivd-mcp component sign tools.wasm --key first.key");
    }
    if let Some(at) = &admin {
        terminal.run(&format!("export ADMIN_TOKEN={ADMIN_TOKEN}"));
        terminal.substitute(ADMIN_ORIGIN, &format!("http://{at}"));
    }
    if admin.is_some() || script.contains(ORIGIN) {
        terminal.run("ivd-mcp serve --config ivd.toml");
    }
    terminal
}
