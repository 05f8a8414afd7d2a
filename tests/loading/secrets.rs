//! A password or URL in a file is read again.

use crate::engines::kit::*;
use crate::support::*;
use ivd_testbed::databases::postgres::BRAND as POSTGRES;

on!(brands [postgres mariadb mysql]: a_rotated_password_needs_no_restart_in_either_order);

fn a_rotated_password_needs_no_restart_in_either_order(brand: &'static Brand) {
    let database = brand.database().unwrap();
    let (user, is_mysql) = (format!("{}_user", database.name), is_mysql(&database));
    let word = if is_mysql { "IDENTIFIED BY" } else { "PASSWORD" };
    run(
        &database,
        &format!(
            "CREATE TABLE item (id INT); CREATE TABLE records (name TEXT, url TEXT);
             CREATE USER {user} {word} 'first-secret';
             GRANT SELECT ON item TO {user}; GRANT SELECT ON records TO {user};"
        ),
    );
    let set_password =
        |password: &str| run(&database, &format!("ALTER USER {user} {word} '{password}';"));
    let hang_up = || match is_mysql {
        true => {
            let sql =
                format!("SELECT ID FROM information_schema.PROCESSLIST WHERE USER = '{user}'");
            for id in database.execute(&sql).unwrap().lines() {
                // It may have ended by itself.
                let _ = database.execute(&format!("KILL {id}"));
            }
        }
        false => run(
            &database,
            &format!(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '{user}';"
            ),
        ),
    };
    let url = database.url_as(&format!("{user}:${{file:password}}"));
    let master =
        format!("[master]\nurl = '{url}'\nquery = 'SELECT * FROM records'\n{ALWAYS_FRESH}");
    let server = site(&url).config(&master).file("password", "first-secret\n").serve();
    let call =
        |name: &str| server.call(DESCRIBE, json!({"database": name, "table": "item"})).to_string();
    assert_has(call("DB"), &["COLUMN_NAME"]);

    // The file first: the open connection serves meanwhile.
    server.site.write("password", "second-secret\n");
    assert_has(call("DB"), &["COLUMN_NAME"]);
    set_password("second-secret");
    hang_up();
    assert_has(call("DB"), &["COLUMN_NAME"]);

    // The server first.
    set_password("third-secret");
    hang_up();
    assert_has(call("DB"), &["refused the user"]);
    server.site.write("password", "third-secret\n");
    assert_has(call("DB"), &["COLUMN_NAME"]);
    run(&database, &format!("INSERT INTO records VALUES ('LISTED', '{}');", database.url()));
    assert_has(call("LISTED"), &["COLUMN_NAME"]);

    std::fs::remove_file(server.site.path("password")).unwrap();
    hang_up();
    assert_has(call("DB"), &["COLUMN_NAME"]);
    let log = server.process.log();
    assert_has(&log, &["cannot read the file password"]);
    assert!(!log.contains("-secret"), "{log}");
}

#[test]
fn a_url_in_a_file_may_come_to_name_another_database() {
    let [old, new] = ["old", "new"].map(|column| {
        let database = POSTGRES.database().unwrap();
        run(&database, &format!("CREATE TABLE item ({column}_id INT);"));
        database
    });
    let server = site("${file:url}").file("url", old.url()).serve();
    assert_eq!(column_names(&server, "item"), ["old_id"]);
    server.site.write("url", "postgres://half:written@host:none/");
    assert_eq!(column_names(&server, "item"), ["old_id"]);
    server.site.write("url", new.url());
    assert_eq!(column_names(&server, "item"), ["new_id"]);
}

#[test]
fn the_last_snapshot_of_one_database_never_stands_in_for_another() {
    let site = site("${file:url}").with("serve_stale = true").file("url", "sqlite:old.db");
    site.execute("old", "CREATE TABLE item (old_id)");
    let server = site.serve();
    assert_eq!(column_names(&server, "item"), ["old_id"]);
    server.site.write("url", "sqlite:new.db");
    assert_has(server.error(DESCRIBE, json!({"table": "item"})).1, &["new.db does not exist"]);
    server.site.execute("new", "CREATE TABLE item (new_id)");
    assert_eq!(column_names(&server, "item"), ["new_id"]);
}
