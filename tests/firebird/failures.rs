use super::*;
use ivd_testbed::databases::firebird::PASSWORD;
use std::io::{Read, Write};
use std::net::TcpListener;

/// What `check` says of a record that must fail.
fn complaint(url: &str, keys: &str) -> String {
    let ran = Site::new().record("DB", url).with(keys).run(&["check"]);
    let said = ran.stdout + &ran.stderr;
    assert!(!ran.ok && !said.contains(PASSWORD), "{said}");
    said
}

fn url_at(port: u16) -> String {
    format!("firebird://READER:{PASSWORD}@127.0.0.1:{port}/erp")
}

#[test]
fn each_mistake_in_a_url_has_its_own_message() {
    for version in [Version::V3, Version::V5] {
        let url = create(version, "UTF8", "").url();
        for (url, message) in [
            (
                url.replace(PASSWORD, &format!("{PASSWORD}x")),
                "refused the user SYSDBA or its password",
            ),
            (url.replace("SYSDBA", "NOBODY"), "refused the user NOBODY or its password"),
            (url.replace(".fdb", ".none"), "cannot open the database"),
            (url.replace(&format!("SYSDBA:{PASSWORD}@"), ""), "lacks a login"),
            (format!("{url}?charset=WIN9999"), "unknown `charset`"),
            (format!("{url}?sslmode=require"), "may concern security"),
        ] {
            assert_has(complaint(&url, FRESH), &[message]);
        }
    }
}

#[test]
fn a_password_may_hold_what_urls_reserve() {
    let database = create(Version::V3, "UTF8", "CREATE USER ODD PASSWORD 'a@b#c%d/e';");
    let url = database.url_for("odd").replace(PASSWORD, "a@b#c%d/e");
    assert_eq!(serve_url(&url).describe("T")["found"], false);
}

#[test]
fn a_port_with_no_firebird_behind_it_is_told_apart() {
    let greetings: [(&[u8], _); 3] = [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "is no Firebird server"),
        // As Firebird 2.5 accepts, to be sent the password next.
        (&[0, 0, 0, 3, 255, 255, 128, 12, 0, 0, 0, 1, 0, 0, 0, 5], "needs Firebird 3"),
        (b"", "did not answer within 1s"),
    ];
    for (greeting, message) in greetings {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url_at(listener.local_addr().unwrap().port());
        let stand_in = std::thread::spawn(move || {
            let (mut socket, _) = listener.accept().unwrap();
            socket.write_all(greeting).unwrap();
            let _ = socket.read_to_end(&mut Vec::new());
        });
        let keys = if greeting.is_empty() { "connect_timeout = '1s'" } else { FRESH };
        assert_has(complaint(&url, keys), &[message]);
        stand_in.join().unwrap();
        assert_has(complaint(&url, FRESH), &["refused the connection"]);
    }
}

#[test]
fn a_silent_server_is_hung_up_on_and_holds_no_thread() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = url_at(listener.local_addr().unwrap().port());
    let server = Site::new().record("DB", &url).with("connect_timeout = '300ms'").serve();
    // A record's loader is locked while the driver runs, so each new connection shows that the
    // last thread has come back.
    for _ in 0..3 {
        let (code, message) = server.error(DESCRIBE, json!({"table": "T"}));
        assert_eq!(code, -32603);
        assert_has(message, &["within 300ms"]);
        assert!(listener.accept().unwrap().0.read_to_end(&mut Vec::new()).is_ok());
    }
}

#[test]
fn a_server_that_freezes_and_thaws_is_an_error_in_between() {
    let firebird = Server::private(Version::V3, "").unwrap();
    let database = firebird.create("UTF8", 3).unwrap();
    let keys = "max_age = 0\nmax_wait = '60s'\nconnect_timeout = '3s'";
    let server = Site::new().record("DB", &database.url()).with(keys).serve();
    let answers = || server.call(DESCRIBE, json!({"table": "T"}))["error"].is_null();
    eventually("an answer", answers);
    firebird.signal("STOP").unwrap();
    assert_has(server.error(DESCRIBE, json!({"table": "T"})).1, &["did not answer within 3s"]);
    firebird.signal("CONT").unwrap();
    eventually("an answer again", answers);
}

#[test]
fn a_query_with_no_end_is_stopped_on_the_server_too() {
    let script = "SET TERM ^;
        CREATE PROCEDURE SPIN RETURNS (N INTEGER) AS BEGIN WHILE (TRUE) DO N = 1; SUSPEND; END^
        SET TERM ;^";
    let database = create(Version::V3, "UTF8", script);
    let keys = "query_timeout = '2s'\nqueries.objects = 'SELECT * FROM SPIN'";
    assert_has(complaint(&database.url(), keys), &["took over 2s", "query_timeout"]);
    let running =
        "SELECT 'alive' FROM MON$STATEMENTS WHERE MON$SQL_TEXT CONTAINING 'FROM ' || 'SPIN'";
    eventually("the query to end", || !database.execute(running).unwrap().contains("alive"));
}

#[test]
fn an_operators_query_cannot_write() {
    let script = "CREATE TABLE T (A INTEGER); SET TERM ^;
        CREATE PROCEDURE P RETURNS (N INTEGER) AS BEGIN INSERT INTO T VALUES (4711); SUSPEND; END^
        SET TERM ;^";
    let database = create(Version::V3, "UTF8", script);
    for (query, message) in
        [("INSERT INTO T VALUES (4711)", "no SELECT"), ("SELECT * FROM P", "read-only")]
    {
        let keys = format!("{FRESH}\ncatalog = 'ivd'\nqueries.objects = '{query}'");
        assert_has(complaint(&database.url(), &keys), &[message]);
    }
    assert!(!database.execute("SELECT A FROM T").unwrap().contains("4711"));
}
