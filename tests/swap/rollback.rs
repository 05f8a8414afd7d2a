//! Rollbacks, and what a restart remembers.

use super::*;

fn trap(endpoint: &Endpoint) -> ivd_testbed::HttpReply {
    endpoint.send("POST", Endpoint::tool_message("help_index", json!({"fault": POISON})))
}

/// A server on which [`poisoned`] has passed its trial, and taken the first variant's place.
fn on_probation(config: &str) -> Served {
    let server = watching(config).serve();
    replace(&server.site, "tools.wasm", poisoned());
    await_log(&server, "swapped the component");
    assert_eq!(serving(&server), id(&poisoned()));
    server
}

#[track_caller]
fn assert_answered_by_the_previous(reply: ivd_testbed::HttpReply) {
    assert_eq!(reply.json()["result"]["content"][0]["text"], "hello");
    assert_eq!(reply.header("x-ivd-component"), Some(&*id(&variant(1))));
}

#[test]
fn one_that_passes_the_trial_and_then_traps_is_rolled_back_and_fails_no_caller() {
    let server = on_probation(ADMIN);
    for _ in 0..3 {
        assert_eq!(serving(&server), id(&poisoned()));
        assert_answered_by_the_previous(trap(&server));
    }
    assert_eq!(serving(&server), id(&variant(1)));
    await_log(&server, "rolled back");
    assert_has(
        admin(&server, "/metrics").send("GET", "").body,
        &[r#"faults_total{endpoint="/mcp",fault="trap"} 3"#, r#"{outcome="rolled_back"} 1"#],
    );

    // The file still holds it: neither a new time, a reload nor a restart brings it back.
    replace(&server.site, "tools.wasm", poisoned());
    assert_eq!(admin(&server, "/reload").send("POST", "").status, 200);
    assert_eq!(serving(&server), id(&variant(1)));
    let server = restart(server);
    assert_eq!(serving(&server), id(&variant(1)));
    let history = &status(&server.site)["history"];
    assert_eq!(pick(history, &["kind"]), ["started", "swapped", "rolled_back"]);
    assert_has(&history[2]["reason"], &["it failed 3 of", "crashed"]);

    replace(&server.site, "tools.wasm", variant(2));
    await_serving(&server, &variant(2));
}

#[test]
fn a_request_that_fails_both_components_unseats_neither() {
    let server = on_probation("");
    for _ in 0..5 {
        assert_eq!(server.error("help_index", json!({"fault": "never_answers"})).0, -32603);
    }
    assert_eq!(serving(&server), id(&poisoned()));
}

#[test]
fn a_fault_on_what_the_previous_component_lacks_is_told_as_a_fault() {
    let server = Site::new().config(ADMIN).sqlite("DB", SHOP).serve();
    assert_eq!(admin(&server, "/component/swap").send("POST", variant(1)).status, 200);
    for method in ["tools/call", "prompts/get"] {
        let params = json!({"name": "ivd__new", "arguments": {"fault": "traps_at_once"}});
        let reply = server.send("POST", Endpoint::message(method, params));
        assert_eq!(reply.header("x-ivd-component"), Some(&*id(&variant(1))));
        assert_has(reply.body, &["-32603", "crashed"]);
        crate::access::logged(&server, &[method, r#"outcome="fault""#]);
    }
}

#[test]
fn a_tool_that_went_with_a_rolled_back_component_is_not_called_unknown() {
    let server = Site::new().config(ADMIN).sqlite("DB", SHOP).serve();
    let (before, new) = (serving(&server), with_text(poisoned(), "help_index", "help_novel"));
    assert_eq!(admin(&server, "/component/swap").send("POST", new).status, 200);
    let call = |server: &Server| server.error("help_novel", json!({"fault": POISON})).1;
    (0..3).for_each(|_| assert_has(call(&server), &["crashed"]));
    assert_eq!(serving(&server), before);
    assert_has(call(&server), &["kept failing, and was rolled back"]);
    await_log(&server, "rolled back");
    assert_has(call(&restart(server)), &["kept failing, and was rolled back"]);
}

#[test]
fn without_a_probation_a_fault_is_an_error_and_no_more() {
    let server = on_probation("probation = 0");
    for _ in 0..5 {
        assert_eq!(trap(&server).json()["error"]["code"], -32603);
    }
    assert_eq!(serving(&server), id(&poisoned()));
}

#[test]
fn a_probation_goes_on_after_a_restart_and_a_reload() {
    let server = restart(on_probation(&format!("rollback_faults = 2\n{ADMIN}")));
    for _ in 0..2 {
        assert_eq!(admin(&server, "/reload").send("POST", "").status, 200);
        assert_eq!(serving(&server), id(&poisoned()));
        assert_answered_by_the_previous(trap(&server));
    }
    assert_eq!(serving(&server), id(&variant(1)));
}

#[test]
fn a_kill_at_any_moment_of_a_swap_leaves_the_old_choice_or_the_new() {
    let mut server = watching(ADMIN).serve();
    for round in 0..8 {
        let swap = admin(&server, "/component/swap");
        let acknowledged = std::thread::scope(|scope| {
            let swaps = scope.spawn(|| {
                let is_done = |number: &u8| {
                    swap.try_send("POST", variant(number % 3)).is_ok_and(|it| it.status == 200)
                };
                (2..=u8::MAX).take_while(is_done).last()
            });
            eventually("two swaps", || server.process.log().matches("swapped the").count() >= 2);
            std::thread::sleep(std::time::Duration::from_millis(3 * round));
            server.process.signal("KILL").unwrap();
            swaps.join().unwrap().unwrap()
        });
        server = restart(server);
        let allowed = [0, 1].map(|later| id(&variant((acknowledged % 3 + later) % 3)));
        assert!(allowed.contains(&serving(&server)), "{}", server.process.log());
        assert!(!server.process.log().contains("cannot use"), "{}", server.process.log());
    }
}

#[test]
fn a_damaged_or_newer_state_folder_is_named_and_left_as_it_is() {
    for (history, why) in [("{", "EOF"), (r#"{"format": 99, "slots": 0}"#, "a newer ivd-mcp")] {
        let site = watching("").file("ivd.state/history.json", history);
        assert_has(site.run(&["serve"]).stderr, &["history.json", "remove it", why]);
        assert_eq!(std::fs::read_to_string(site.path("ivd.state/history.json")).unwrap(), history);
    }
}

#[test]
fn swaps_and_rollbacks_work_where_no_state_can_be_written() {
    let server = watching(&format!("state = 'DB.db/state'\n{ADMIN}")).serve();
    for number in [2, 3] {
        let report = admin(&server, "/component/swap").send("POST", variant(number)).json();
        assert_has(&report["notes"], &["a restart will forget", "component.state"]);
    }
    for number in [2, 1] {
        assert_eq!(admin(&server, "/component/rollback").send("POST", "").status, 200);
        assert_eq!(serving(&server), id(&variant(number)));
    }
}

/// The fixture is what version 0.1 wrote. It must never be changed to make this pass.
#[test]
fn a_state_folder_of_format_1_still_gives_its_choice_and_its_history() {
    let server = crate::compatibility::copy_of("swap-1").serve();

    let before = status(&server.site);
    let kinds = ["started", "swapped", "swapped", "rolled_back", "refused"];
    assert_eq!(pick(&before["history"], &["kind"]), kinds);
    assert_eq!(before["history"][1]["component"], serving(&server));
    assert_eq!(server.text("help_index", json!({})), "hello");
    component(&server.site, &["rollback"]);
    assert_eq!(status(&server.site)["origin"], "built-in");
    assert_has(server.text("help_index", json!({})), &["start"]);
}
