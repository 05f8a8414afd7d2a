//! What `/readyz` says of a server whose component faults.

use super::*;

fn ready(server: &Server) -> (u16, String) {
    let reply = probe(server, "/readyz").send("GET", "");
    (reply.status, reply.body)
}

#[test]
fn a_run_of_faults_makes_it_unready_until_an_answer_or_a_swap() {
    let server = watching(ADMIN).serve();
    let fault = |times| (0..times).for_each(|_| drop(server.error("traps_at_once", json!({}))));
    fault(4);
    assert_eq!(ready(&server), (200, "ok\n".to_owned()));
    fault(1);
    assert_eq!(ready(&server), (503, "only faults on /mcp; see the log\n".to_owned()));
    assert_eq!(probe(&server, "/healthz").send("GET", "").status, 200);
    serving(&server);
    assert_eq!(ready(&server).0, 200);

    fault(5);
    replace(&server.site, "tools.wasm", variant(2));
    eventually("the swap to end the run", || ready(&server).0 == 200);
}

#[test]
fn a_component_that_cannot_answer_shows_before_any_client_asks() {
    let broken = "[[endpoint]]\ninstructions = 'traps_at_once'";
    let alone = watching("probation = 0").config(ADMIN).config(broken).serve();
    assert_eq!(ready(&alone).0, 503);
    let beside_another = watching("probation = 0")
        .config(ADMIN)
        .config(broken)
        .config("[[endpoint]]\npath = '/b'")
        .serve();
    assert_eq!(ready(&beside_another), (200, "ok, but only faults on /mcp\n".to_owned()));
}
