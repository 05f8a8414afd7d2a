//! On one endpoint, a tool's name has one owner.

use super::*;

#[test]
fn two_that_claim_one_name_are_refused_with_both_named() {
    let both = ["the plugins audit and copy both have the tool ivd__audit on /mcp"];
    let server = audited(ADMIN).serve();
    assert_has(post(&server, "add?name=copy", plugin(AUDIT, "v2")).1, &both);

    // The one in service keeps the name, also where the other is read first.
    replace(&server.site, "plugins/a-copy.wasm", plugin(AUDIT, "v2"));
    logged(&server, &["the plugins audit and a-copy both"]);
    assert_eq!(says(&restart(server), AUDIT), "v1");

    let site = audited("[[plugin]]\nname = 'copy'\npath = 'copy.wasm'");
    let ran = site.file("copy.wasm", plugin(AUDIT, "v2")).run(&["serve"]);
    assert!(!ran.ok);
    assert_has(ran.stderr, &both);
}

#[test]
fn each_endpoint_chooses_its_plugins_and_so_can_keep_namesakes_apart() {
    let endpoints = "[[endpoint]]\nplugins = ['audit', 'other']
        [[endpoint]]\npath = '/next'\nplugins = ['next']\n[[endpoint]]\npath = '/none'\nplugins = []";
    let site = audited(endpoints).file("plugins/next.wasm", plugin(AUDIT, "v2"));
    let server = site.file("plugins/other.wasm", plugin(OTHER, "other")).serve();
    let [all, next, none] = ["/mcp", "/next", "/none"].map(|path| server.at(path));
    assert_eq!([&all, &next, &none].map(plugin_tools), [&[AUDIT, OTHER][..], &[AUDIT], &[]]);
    assert_eq!([says(&all, AUDIT), says(&next, AUDIT)], ["v1", "v2"]);
    assert_eq!([next.error(OTHER, json!({})).0, none.error(AUDIT, json!({})).0], [-32602; 2]);
    assert_eq!(status(&server.site, "next")["endpoints"], json!(["/next"]));
}

#[test]
fn a_built_in_tool_is_replaced_only_when_asked_and_is_back_once_the_plugin_goes() {
    let config = format!("{ADMIN}\n[[plugin]]\nname = 'mine'\nreplaces = ['{DESCRIBE}']");
    let server = Site::new().config(&config).sqlite("DB", SHOP).serve();
    let (before, original) = (listing(&server), server.describe("customer"));
    let unasked = post(&server, "add?name=theirs", plugin(DESCRIBE, "mine")).1;
    assert_has(unasked, &["the plugin theirs has the tool ivd__describe_table", "replaces = "]);

    add(&server, "mine", plugin(DESCRIBE, "mine"));
    assert_eq!(pick(&listing(&server).into(), &["name"]), pick(&before.clone().into(), &["name"]));
    assert_eq!(plugin_tools(&server), [DESCRIBE]);
    assert_eq!(server.text(DESCRIBE, json!({"table": "customer"})), "mine");
    let inner = json!({"do": "calls_built_in", "tool": DESCRIBE, "table": "customer"});
    assert_eq!(server.result(DESCRIBE, inner), original);

    assert_eq!(post(&server, "remove?name=mine", "").0, 200);
    assert_eq!((listing(&server), server.describe("customer")), (before, original));
}

#[test]
fn a_component_that_takes_no_plugins_says_so_and_they_are_back_after_it() {
    let server = audited(ADMIN).serve();
    let swap = admin(&server, "/component/swap").send("POST", std::fs::read(faulty()).unwrap());
    assert_has(&swap.json()["notes"], &["the plugin audit is not served"]);
    assert_has(post(&server, "add?name=other", plugin(OTHER, "other")).1, &["not take plugins"]);
    assert_eq!(admin(&server, "/component/rollback").send("POST", "").status, 200);
    assert_eq!(says(&server, AUDIT), "v1");
}
