//! What happens to the servers while they are being called.

use super::{SWAPPED_TOOL, Soak, VERSION_TOOL};
use anyhow::Result;
use ivd_testbed::databases::Database;
use ivd_testbed::{Endpoint, guests};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::io::Write;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

pub const MAX_AGE: Duration = Duration::from_secs(2);

/// Few enough that most swaps find the compile cache warm.
const VARIANTS: u64 = 5;

pub fn swap(soak: &Soak, turn: u64) -> Result<()> {
    let original = soak.component.with_extension("original");
    if turn == 1 {
        std::fs::copy(&soak.component, &original)?;
    }
    let wasm = guests::variant(&std::fs::read(original)?, turn % VARIANTS);
    let id = hex::encode(&Sha256::digest(&wasm)[..6]);
    std::fs::write(&soak.component, wasm)?;
    soak.servers.wait_for("the swap", |server| {
        let reply = server.try_send("POST", Endpoint::message("ping", json!({})));
        reply.is_ok_and(|reply| reply.header("x-ivd-component") == Some(&id))
    })
}

/// Each version is a new file, and answers with its number.
pub fn plugin(version: u64) -> Result<Vec<u8>> {
    guests::plugin(&json!({"tools": [SWAPPED_TOOL, VERSION_TOOL], "says": version.to_string()}))
}

pub fn swap_plugin(soak: &Soak, turn: u64) -> Result<()> {
    std::fs::write(&soak.swapped_plugin, plugin(turn)?)?;
    soak.servers.wait_for("the plugin's swap", |server| {
        let reply = server.try_send("POST", Endpoint::tool_message(VERSION_TOOL, json!({})));
        reply.is_ok_and(|reply| reply.body.contains(&format!(r#""text":"{turn}""#)))
    })?;
    soak.settled_plugin.store(turn, SeqCst);
    Ok(())
}

pub fn restart_server(soak: &Soak, turn: u64) -> Result<()> {
    soak.servers.restart(if turn.is_multiple_of(2) { "TERM" } else { "KILL" })
}

pub fn change_schema(soak: &Soak, turn: u64) -> Result<()> {
    let replace = format!(
        "BEGIN; DROP TABLE changing; CREATE TABLE changing (change_{turn} INT); COMMIT; CHECKPOINT"
    );
    let changed = soak.database_downtime.excusing(|| soak.database.execute(&replace))?;
    if changed.is_some() && soak.pause(MAX_AGE) {
        soak.settled_change.store(turn, SeqCst);
    }
    Ok(())
}

pub fn restart_database(soak: &Soak, _: u64) -> Result<()> {
    soak.database_downtime.during(|| {
        soak.database.server.kill();
        soak.pause(2 * MAX_AGE);
        soak.database.server.restart()
    })
}

/// Leaves in the headers, in the body, or before the reply.
pub fn hang_up(soak: &Soak, turn: u64) -> Result<()> {
    let body =
        Endpoint::tool_message("ivd__find_tables", json!({"question": "invoices of a customer"}));
    let request = format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let sent = [20, request.len() - 20, request.len()][turn as usize % 3];
    let mut socket =
        std::net::TcpStream::connect(soak.servers.lasting.origin.trim_start_matches("http://"))?;
    Ok(socket.write_all(&request.as_bytes()[..sent])?)
}
