//! Calls whose right answers are known.

use super::{STEADY_TOOL, SWAPPED_TOOL, Soak, TABLES, VERSION_TOOL};
use crate::bench::load::Call;
use crate::bench::tools::calls_about;
use anyhow::{Context, Result, ensure};
use ivd_testbed::Server;
use ivd_testbed::generated::{last_column, table_name};
use serde_json::{Value, json};
use std::sync::atomic::Ordering::SeqCst;

/// Calls about tables that never change, each with its first answer.
pub struct Script(Vec<(Call, Value)>);

impl Script {
    pub fn record(server: &Server) -> Result<Self> {
        let record = |call: Call| Ok((call.clone(), result(&call.send(server)?.parse()?)?.0));
        let calls =
            |at| calls_about(at).map(of_one_area(at)).into_iter().chain(plugin_calls_about(at));
        (5..TABLES).step_by(13).flat_map(calls).map(record).collect::<Result<_>>().map(Self)
    }

    /// Of eleven turns, one asks for the table that changes, and one for the plugin's version.
    pub fn call(&self, soak: &Soak, turn: u64) -> Result<()> {
        match turn % 11 {
            0 => ask_for_the_change(soak, turn),
            1 => ask_for_the_version(soak, turn),
            _ => {
                let (call, expected) = &self.0[turn as usize % self.0.len()];
                let Some((answer, _)) = ask(soak, turn, call)? else { return Ok(()) };
                let message = call.message(1);
                ensure!(
                    answer == *expected,
                    "a wrong answer to {message}:\n{answer}\nand not\n{expected}"
                );
                Ok(())
            }
        }
    }
}

/// A whole overview fills its budget, so a note on its age takes the place of some tables.
fn of_one_area(at: usize) -> impl Fn(Call) -> Call {
    move |mut call| {
        if call.tool == "ivd__overview" {
            (call.arguments, call.expected) = (json!({"area": table_name(at)}), table_name(at));
        }
        call
    }
}

fn plugin_calls_about(at: usize) -> [Call; 4] {
    let call = |(tool, deed)| Call {
        tool,
        arguments: json!({"do": deed, "table": table_name(at)}),
        expected: if deed == "reads_its_index" { table_name(at) } else { last_column(at) },
    };
    [
        (STEADY_TOOL, "writes_sql"),
        (STEADY_TOOL, "reads_its_index"),
        (SWAPPED_TOOL, "writes_sql"),
        (SWAPPED_TOOL, "lists_columns"),
    ]
    .map(call)
}

fn ask_for_the_change(soak: &Soak, turn: u64) -> Result<()> {
    let (arguments, settled) = (json!({"table": "changing"}), soak.settled_change.load(SeqCst));
    let call = Call { tool: "ivd__describe_table", arguments, expected: String::new() };
    let Some((answer, is_stale)) = ask(soak, turn, &call)? else { return Ok(()) };
    let column = answer["columns"][0]["COLUMN_NAME"].as_str();
    let column = column.and_then(|name| name.strip_prefix("change_"));
    let shown: u64 = column.context("the changing table is lost")?.parse()?;
    ensure!(shown >= settled || is_stale, "change {settled} is missing, with no note: {answer}");
    Ok(())
}

fn ask_for_the_version(soak: &Soak, turn: u64) -> Result<()> {
    let settled = soak.settled_plugin.load(SeqCst);
    let call = Call { tool: VERSION_TOOL, arguments: json!({}), expected: String::new() };
    let Some((answer, _)) = ask(soak, turn, &call)? else { return Ok(()) };
    ensure!(answer.as_u64() >= Some(settled), "plugin {answer} answers after plugin {settled}");
    Ok(())
}

/// Gives the [`result`], or none where the failure is excused. One turn in seven goes to the
/// server that is restarted.
fn ask(soak: &Soak, turn: u64, call: &Call) -> Result<Option<(Value, bool)>> {
    let mut has_reply = false;
    let answered = soak.database_downtime.excusing(|| {
        let reply = match turn.is_multiple_of(7) {
            true => soak.servers.ask_restarted(&call.message(1))?,
            false => Some(call.send_unchecked(&soak.servers.lasting)?),
        };
        has_reply = true;
        let Some(reply) = reply else { return Ok(None) };
        ensure!(!reply.contains("does not connect"), "{} failed: {reply}", call.tool);
        result(&reply.parse()?).map(Some)
    });
    let answered = answered?.flatten();
    ensure!(has_reply, "a request got no reply");
    if answered.is_none() {
        soak.excused_failures.fetch_add(1, SeqCst);
    }
    Ok(answered)
}

/// The tool's result without the note on its age, and whether it had one.
fn result(reply: &Value) -> Result<(Value, bool)> {
    let text = reply["result"]["content"][0]["text"]
        .as_str()
        .filter(|_| reply["result"]["isError"] != true);
    let text = text.with_context(|| format!("a call failed: {reply}"))?;
    let mut result: Value = text.parse().unwrap_or_else(|_| json!({"text": text}));
    // `ivd__list_databases` gives the age in a key.
    if let Some(Value::Object(database)) = result.pointer_mut("/databases/0") {
        database.shift_remove("stale_seconds");
    }
    let Some(Value::Array(mut notes)) = result.as_object_mut().and_then(|it| it.remove("notes"))
    else {
        return Ok((result, false));
    };
    let is_stale = notes.extract_if(.., |note| note.to_string().contains(" s old")).count() > 0;
    if !notes.is_empty() {
        result["notes"] = notes.into();
    }
    Ok((result, is_stale))
}
