//! MySQL's and MariaDB's probe: after a change of rights or settings, and on replicas.

use super::kit::*;
use crate::support::*;
use ivd_testbed::databases::DatabaseServer;
use ivd_testbed::databases::mysql::replicated;
use std::sync::Arc;

on!(brands [mariadb mysql]:
    a_change_of_rights_or_roles_shows_at_the_next_call,
    a_new_sql_mode_shows_at_the_next_call,
    slow_ddl_shows_as_it_ends_on_a_server_that_is_never_at_rest,
    a_replica_shows_slow_ddl_as_it_ends_and_neither_side_reloads_at_rest,
);

fn a_change_of_rights_or_roles_shows_at_the_next_call(brand: &'static Brand) {
    let (database, other) = (brand.database().unwrap(), brand.database().unwrap());
    let (own, other) = (&database.name, &other.name);
    let (user, role) = (format!("{own}_user"), format!("{own}_role"));
    run(
        &database,
        &format!(
            "CREATE TABLE x_own (a INT); CREATE TABLE {other}.x_other (a INT);
             CREATE TRIGGER x_trigger BEFORE INSERT ON x_own FOR EACH ROW SET NEW.a = 1;
             CREATE USER {user} IDENTIFIED BY 'secret'; CREATE ROLE {role};
             CREATE TABLE {other}.kept (a INT); GRANT REFERENCES ON {other}.kept TO {user};
             GRANT REFERENCES ON {own}.* TO {user};
             GRANT TRIGGER ON {own}.* TO {role}; GRANT {role} TO {user};"
        ),
    );
    let url = database.url_as(&format!("{user}:secret"));
    let server = site(&url).with(&format!("schemas = ['{own}', '{other}']")).serve();
    let seen = || {
        let found = search(&server, "x_").concat();
        ["x_own", "x_other", "x_trigger"].map(|name| found.contains(name))
    };
    let to = if brand.engine == "mysql" { "TO" } else { "FOR" };
    assert_eq!(seen(), [true, false, false]);
    for (change, expected) in [
        (format!("GRANT TRIGGER ON {own}.* TO {user}"), [true, false, true]),
        (format!("REVOKE TRIGGER ON {own}.* FROM {user}"), [true, false, false]),
        (format!("GRANT REFERENCES ON *.* TO {user}"), [true, true, false]),
        (format!("REVOKE REFERENCES ON *.* FROM {user}"), [true, false, false]),
        (format!("SET DEFAULT ROLE {role} {to} {user}"), [true, false, true]),
        (format!("GRANT REFERENCES ON {other}.* TO {role}"), [true, true, true]),
        (format!("REVOKE TRIGGER ON {own}.* FROM {role}"), [true, true, false]),
        (format!("REVOKE {role} FROM {user}"), [true, false, false]),
    ] {
        run(&database, &change);
        assert_eq!(seen(), expected, "{change}");
    }
    let refusal = || server.error(DESCRIBE, json!({"table": "x_own"})).1;
    run(&database, &format!("REVOKE REFERENCES ON {own}.* FROM {user}"));
    assert_has(refusal(), &["grant REFERENCES"]);
    run(&database, &format!("GRANT REFERENCES ON {own}.* TO {user}"));
    assert_eq!(seen(), [true, false, false]);
    run(&database, &format!("DROP USER {user}"));
    assert_has(refusal(), &["refused the user"]);
}

fn a_new_sql_mode_shows_at_the_next_call(brand: &'static Brand) {
    let database = brand.start(None).unwrap().new_database().unwrap();
    run(&database, "CREATE TABLE t (a INT)");
    let mode = "SELECT 't' TABLE_NAME, 'TABLE' TABLE_TYPE, @@sql_mode DESCRIPTION";
    let server = site(&database.url()).with(&format!("queries.tables = \"{mode}\"")).serve();
    let is_ansi = || server.describe("t")["table"].to_string().contains("ANSI_QUOTES");
    assert!(!is_ansi());
    run(&database, "SET GLOBAL sql_mode = 'ANSI'");
    assert!(is_ansi());
}

fn slow_ddl_shows_as_it_ends_on_a_server_that_is_never_at_rest(brand: &'static Brand) {
    let database = brand.start(None).unwrap().new_database().unwrap();
    let server = site(&database.url()).serve();
    let is_found = || server.describe("late")["found"] == true;
    std::thread::scope(|scope| {
        // Each statement runs until its lock is let go.
        let [busy, slow] = ["busy", "slow"]
            .map(|name| database.hold(&format!("DO GET_LOCK('{name}', 0);")).unwrap());
        scope.spawn(|| run(&database, "DO GET_LOCK('busy', 600)"));
        let creating = scope
            .spawn(|| run(&database, "CREATE TABLE late AS SELECT GET_LOCK('slow', 600) AS a"));
        eventually("both to run", || {
            database.execute("SHOW PROCESSLIST").unwrap().matches("GET_LOCK").count() == 2
        });
        // Long enough for the probe to take all that was written for committed. A load may have to
        // wait for the new table meanwhile.
        for _ in 0..3 {
            server.call(DESCRIBE, json!({"table": "late"}));
            std::thread::sleep(std::time::Duration::from_millis(600));
        }
        drop(slow);
        creating.join().unwrap();
        assert!(is_found());
        drop(busy);
    });
}

fn a_replica_shows_slow_ddl_as_it_ends_and_neither_side_reloads_at_rest(brand: &'static Brand) {
    let variants: [&[&str]; 2] = match brand.engine {
        "mariadb" => [&[], &["--slave-parallel-threads=2", "--event-scheduler=ON"]],
        _ => [&[], &["--gtid-mode=OFF"]],
    };
    for options in variants {
        let [source, replica] = replicated(brand, options).unwrap();
        source
            .administer(
                "CREATE DATABASE d; CREATE TABLE d.t (a INT PRIMARY KEY, b INT);
                 CREATE USER reader IDENTIFIED BY 'secret'; GRANT REFERENCES ON d.* TO reader;",
            )
            .unwrap();
        let on_replica = |sql: &str, text: &str| {
            eventually(text, || replica.administer(sql).is_ok_and(|said| said.contains(text)));
        };
        on_replica("SHOW GRANTS FOR reader", "REFERENCES");
        let [at_source, at_replica] = [&source, &replica].map(serve_with_log);

        // It holds up the ALTER, as many rows would.
        let lock = replica.database("d").hold("LOCK TABLES t READ;").unwrap();
        source.administer("ALTER TABLE d.t DROP b, ALGORITHM = COPY").unwrap();
        on_replica("SHOW PROCESSLIST", "Waiting for table metadata lock");
        for _ in 0..3 {
            assert_eq!(column_names(&at_replica, "t"), ["a", "b"]);
        }
        drop(lock);
        eventually("the ALTER to end", || {
            replica.administer("SHOW PROCESSLIST").is_ok_and(|said| !said.contains("ALTER"))
        });
        eventually("the column to go", || column_names(&at_replica, "t") == ["a"]);

        for server in [&at_source, &at_replica] {
            let loads = || server.process.log().matches("reading the catalog").count();
            eventually("ten calls with no load", || {
                let before = loads();
                (0..10).all(|_| column_names(server, "t") == ["a"]) && loads() == before
            });
            assert!(loads() > 0);
        }
    }
}

/// For an account with the least grants.
fn serve_with_log(server: &Arc<DatabaseServer>) -> Served {
    let site = site(&server.database("d").url_as("reader:secret"));
    let server = site.start(site.command(&["serve"]).env("IVD_MCP_LOG", "ivd_mcp=debug"));
    let served = Served { server, site };
    assert_eq!(column_names(&served, "t"), ["a", "b"]);
    served
}
