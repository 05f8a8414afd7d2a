//! A kept reply is never one that the plugin in service would not give.

use super::*;
use crate::sandbox::were_kept;

#[test]
fn a_reply_is_kept_unless_the_plugin_met_a_clock_dice_the_log_or_a_fault() {
    let server = audited("").serve();
    for what in ["tells_the_time", "throws_dice"] {
        assert_ne!(server.text(AUDIT, deed(what)), server.text(AUDIT, deed(what)));
    }
    for what in ["logs", "panics", "refuses", "lists_tables"] {
        assert_eq!(server.call(AUDIT, deed(what)), server.call(AUDIT, deed(what)));
    }
    assert_eq!(were_kept(&server, 12), [[false; 11].as_slice(), &[true]].concat());
}

#[test]
fn no_reply_or_list_outlasts_a_swap_a_rollback_or_a_removal() {
    // On probation nothing of a plugin's is kept.
    let server = audited("component.probation = 0").config(ADMIN).serve();
    let answers = |words: Option<&str>, tools: &[&str]| {
        for _ in 0..2 {
            let reply = server.call(AUDIT, json!({}));
            assert_eq!(reply["result"]["content"][0]["text"].as_str(), words);
            assert_eq!(plugin_tools(&server), tools);
        }
    };
    answers(Some("v1"), &[AUDIT]);
    add(&server, "audit", with(json!({"tools": [AUDIT, OTHER], "says": "v2"})));
    answers(Some("v2"), &[AUDIT, OTHER]);
    assert_eq!(post(&server, "rollback?name=audit", "").0, 200);
    answers(Some("v1"), &[AUDIT]);
    assert_eq!(post(&server, "remove?name=audit", "").0, 200);
    answers(None, &[]);
    assert_eq!(were_kept(&server, 16)[..12], [[false, false, true, true]; 3].concat());
}

#[test]
fn no_reply_outlasts_a_snapshot_that_the_plugin_or_the_toolkit_read() {
    let server = audited("").with("max_age = 0\nmax_wait = '1m'").serve();
    let calls = ["lists_columns", "writes_sql", "calls_built_in"]
        .map(|what| json!({"do": what, "table": "customer", "tool": DESCRIBE}));
    let show_added = || calls.clone().map(|call| server.text(AUDIT, call).contains("added"));
    assert_eq!([show_added(), show_added()], [[false; 3]; 2]);
    server.site.execute("DB", "ALTER TABLE customer ADD added");
    assert_eq!(show_added(), [true; 3]);
    assert_eq!(were_kept(&server, 9), [[false; 3], [true; 3], [false; 3]].concat());
}
