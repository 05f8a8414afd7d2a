//! The console's routes.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};

#[test]
fn the_console_is_served_only_where_it_is_on_and_under_a_strict_policy() {
    let config = "[[endpoint]]\nconsole = true\n[[endpoint]]\npath = '/plain'";
    let server = Site::new().config(config).serve();
    let get = |path| server.at(path).send("GET", "");
    let page = get("/mcp/console");
    assert_eq!((page.status, page.header("content-type")), (200, Some("text/html; charset=utf-8")));
    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
    assert_eq!(get("/mcp/console/").header("location"), Some("../console"));
    for path in ["/plain/console", "/plain/console/mcp", "/mcp/console/other.js", "/mcp/consoles"] {
        assert_eq!(get(path).status, 404, "{path}");
    }
    assert_eq!(ping(&server.at("/mcp/console")).status, 405);
}

#[test]
fn its_files_need_no_token_and_count_against_no_rate_limit() {
    for access in [two_tokens(), String::new()] {
        let config = "[[endpoint]]\nconsole = true\nrate_limit = {requests = 1, per = '1h'}";
        let server = Site::new().config(config).config(&access).serve();
        for path in ["/mcp/console", "/mcp/console/main.js", "/mcp/console/style.css"] {
            assert_eq!(server.at(path).send("GET", "").status, 200, "{path}");
        }
        let page = bearing(&server.at("/mcp/console/mcp"), ALICE);
        assert_eq!([ping(&page).status, ping(&page).status], [200, 429]);
    }
}

#[test]
fn a_token_works_as_a_password_for_the_console_alone() {
    let server =
        Site::new().config(&format!("[[endpoint]]\nconsole = true\n{}", two_tokens())).serve();
    let browser = |path, password: &str| {
        let pair = BASE64_STANDARD.encode(format!("anyone:{password}"));
        server.at(path).with_header("authorization", &format!("Basic {pair}"))
    };
    for stranger in [server.at("/mcp/console/mcp"), browser("/mcp/console/mcp", "wrong")] {
        let reply = ping(&stranger);
        assert_eq!(reply.status, 401);
        assert!(reply.header("www-authenticate").unwrap().starts_with("Bearer realm="));
    }
    assert_eq!(ping(&browser("/mcp/console/mcp", ALICE)).status, 200);
    assert_eq!(ping(&browser("/mcp", ALICE)).status, 401);
    let foreign = browser("/mcp/console/mcp", ALICE).with_header("origin", "https://other.test");
    assert_eq!(ping(&foreign).status, 403);
}
