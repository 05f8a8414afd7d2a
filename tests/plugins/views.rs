//! A plugin, its index and its toolkit see what the caller may see, and use the tools that it may.

use super::*;

const ROLES: &str = "[[endpoint]]
    token = [
        {name = 'ada', value = 'ada-0123456789abcdef'},
        {name = 'bo', value = 'bo-0123456789abcdef'},
        {name = 'cy', value = 'cy-0123456789abcdef'},
    ]
    [[endpoint.role]]\ncallers = ['ada']
    [[endpoint.role]]\ncallers = ['bo']\nexclude = ['customer.secret', 'order']
    [[endpoint.role]]\ncallers = ['cy']\ntools = ['ivd__audit', 'ivd__list_tables']";

fn caller(server: &Server, name: &str) -> Endpoint {
    server.with_header("authorization", &format!("Bearer {name}-0123456789abcdef"))
}

#[test]
fn no_way_of_reading_shows_a_role_what_only_another_may_see_even_after_a_restart() {
    let mut server = audited("cache.folder = 'cache'").config(ROLES).serve();
    for _ in 0..2 {
        let (ada, bo) = (caller(&server, "ada"), caller(&server, "bo"));
        for (what, hidden) in [
            ("lists_tables", "order"),
            ("reads_its_index", "order"),
            ("lists_columns", "secret"),
            ("writes_sql", "secret"),
            ("calls_built_in", "secret"),
            ("calls_built_in", "order"),
        ] {
            let call = json!({"do": what, "table": "customer", "tool": DESCRIBE});
            let shows = |caller: &Endpoint| caller.text(AUDIT, call.clone()).contains(hidden);
            assert_eq!([&ada, &bo, &ada, &bo].map(shows), [true, false, true, false], "{what}");
        }
        let nearly = json!({"do": "writes_sql", "table": "ordr"});
        let suggests = |caller| refusal(caller, AUDIT, nearly.clone()).contains("order");
        assert_eq!([&ada, &bo].map(suggests), [true, false]);
        server = restart(server);
    }
}

#[test]
fn a_tool_that_a_role_is_not_offered_is_out_of_its_plugins_reach_too() {
    let server = audited(ROLES).file("plugins/other.wasm", plugin(OTHER, "other")).serve();
    let (ada, cy) = (caller(&server, "ada"), caller(&server, "cy"));
    assert_eq!([&ada, &cy].map(plugin_tools), [&[AUDIT, OTHER][..], &[AUDIT]]);
    assert_eq!((&*says(&ada, OTHER), cy.error(OTHER, json!({})).0), ("other", -32602));

    assert_has(ada.text(AUDIT, deed("lists_built_in")), &[DESCRIBE]);
    assert_eq!(cy.text(AUDIT, deed("lists_built_in")), "ivd__list_tables");
    let through = |tool| json!({"do": "calls_built_in", "tool": tool, "table": "customer"});
    assert_has(ada.text(AUDIT, through(DESCRIBE)), &["secret"]);
    assert_has(refusal(&cy, AUDIT, through(DESCRIBE)), &[DESCRIBE, "not among the `tools`"]);
    assert_has(cy.text(AUDIT, through("ivd__list_tables")), &["customer"]);
}

#[test]
fn on_a_pinned_endpoint_a_plugin_cannot_open_another_database() {
    // Nothing checks this tool's `database`, so the plugin itself tries to open it.
    let schema = json!({"type": "object", "additionalProperties": true}).to_string();
    let wasm = with(json!({"tools": ["help_audit"], "schema": schema}));
    let site = audited("[[endpoint]]\n[[endpoint]]\npath = '/pinned'\ndatabase = 'DB'");
    let server =
        site.sqlite("SECOND", "CREATE TABLE lone (x)").file("plugins/audit.wasm", wasm).serve();
    let call = json!({"do": "lists_tables", "database": "SECOND"});
    assert_eq!(server.text("help_audit", call.clone()), "lone");
    let pinned = server.at("/pinned").call("help_audit", call);
    assert!(pinned["result"].is_object() && !pinned.to_string().contains("lone"), "{pinned}");
}
