//! This host runs the component that version 0.1 came with. The fixture must never be changed.

use crate::support::*;

#[test]
fn every_tool_of_the_released_component_answers_and_it_passes_the_trial() {
    let released = ivd_testbed::workspace().join("tests/fixtures/compat/builtin-0.1.0.wasm");
    let site = Site::new().sqlite("ERP", ERP);
    let server = site.start(site.command(&["serve"]).env("IVD_MCP_COMPONENT", &released));
    let calls = [
        ("help_index", json!({}), "view-first"),
        ("help_get", json!({"topic": "start"}), "ivd__describe_table"),
        ("help_search", json!({"text": "storage"}), "view-first"),
        ("ivd__list_databases", json!({}), r#""connects":true"#),
        ("ivd__list_tables", json!({"pattern": "sip"}), "SIPARIS"),
        ("ivd__find_tables", json!({"question": "hesap"}), "HESAP"),
        (SEARCH, json!({"text": "kalem", "scope": "ALL"}), "KALEM"),
        (DESCRIBE, json!({"table": "NS_HESAP"}), r#""storage_table":"NS_HESAP""#),
        (EFFECTIVE, json!({"object": "HESAP.AD"}), "ATTRIBUTE_VALUE"),
        ("ivd__describe_object", json!({"name": "HESAP"}), r#""found":true"#),
        ("ivd__join_path", json!({"tables": ["SIPARIS", "HESAP"]}), "JOIN"),
        ("ivd__diagram", json!({"tables": ["SIPARIS"]}), "HESAP"),
        ("ivd__check_sql", json!({"sql": "SELECT AD FROM HESAPP"}), r#"["HESAP"]"#),
    ];
    let listed = pick(&server.rpc("tools/list", json!({}))["result"]["tools"], &["name"]);
    assert_eq!(listed, calls.each_ref().map(|(tool, ..)| *tool));
    for (tool, arguments, part) in calls {
        assert_has(server.text(tool, arguments), &[part]);
    }
    // It traps where the host refuses a long name.
    let long = json!({"sql": format!("SELECT 1 FROM {}", "a".repeat(4097))});
    assert_eq!(server.result("ivd__check_sql", long)["ok"], false);

    let mut check = site.command(&["component", "check", released.to_str().unwrap()]);
    let ran = Ran::from(check.env("IVD_MCP_COMPONENT", &released).output().unwrap());
    assert!(ran.ok && !ran.stdout.contains("not tried"), "{ran:?}");
}
