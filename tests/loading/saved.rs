//! A loader that goes on from another's saved state, as after a restart.

use super::*;
use crate::engines::kit::*;
use crate::support::*;
use ivd_databases::engines::DatabaseError;
use ivd_databases::options::DictionaryChoice;
use ivd_testbed::databases::firebird::{Server as Firebird, Version};
use ivd_testbed::databases::postgres::BRAND as POSTGRES;
use ivd_testbed::databases::sqlite;

const TABLE: &str = "CREATE TABLE item (id INTEGER);";

fn finds_a_change(url: &str, options: &Options, saved: &[u8]) -> bool {
    let mut next = loader(url, options);
    assert!(next.restore(saved));
    next.probe().unwrap().is_some()
}

/// The state after a load, once a new loader trusts it. MySQL vouches for none while others work.
fn settled(url: &str, options: &Options) -> Vec<u8> {
    let mut saved = Vec::new();
    eventually("a state that holds", || {
        let mut first = loader(url, options);
        load(&mut first);
        saved = first.save().unwrap();
        !finds_a_change(url, options, &saved)
    });
    saved
}

fn follows_its_database(database: &dyn Database) {
    let (_runtime, url) = (runtime(), database.url());
    run(database, "CREATE TABLE labels (txt VARCHAR(9)); INSERT INTO labels VALUES ('Old');");
    let query =
        "SELECT 'labels' AS TABLE_NAME, 'TABLE' AS TABLE_TYPE, txt AS DESCRIPTION FROM labels";
    let options = Options { queries: [("tables", query.to_owned())].into(), ..Options::default() };
    for change in ["UPDATE labels SET txt = 'New';", TABLE] {
        let saved = settled(&url, &options);
        let text = String::from_utf8_lossy(&saved);
        assert!(!text.contains("SELECT") && !text.contains("secret"), "{text}");
        run(database, change);
        assert!(finds_a_change(&url, &options, &saved), "{change}");
    }
    let mut idle = loader(&url, &options);
    eventually("a closed connection to cost no load", || {
        idle.revalidate().unwrap();
        idle.disconnect();
        idle.probe().unwrap().is_none()
    });
    idle.forget();
    assert!(idle.revalidate().unwrap().is_some());
}

#[test]
fn a_saved_state_follows_sqlite() {
    let database = sqlite::database().unwrap();
    follows_its_database(&*database);
    let saved = settled(&database.url(), &Options::default());
    run(&*database, "ANALYZE;");
    assert!(finds_a_change(&database.url(), &Options::default(), &saved));
}

#[test]
fn a_saved_state_follows_firebird_and_tells_copies_of_a_file_apart() {
    let (_runtime, server) = (runtime(), Firebird::private(Version::V5, "").unwrap());
    let (database, options) = (server.create("UTF8", 3).unwrap(), Options::default());
    follows_its_database(&database);
    let put_back = |bytes: &[u8]| {
        server.kill();
        std::fs::write(database.file(), bytes).unwrap();
        server.restart().unwrap();
    };
    server.kill();
    let copy = std::fs::read(database.file()).unwrap();
    put_back(&copy);
    run(&database, "CREATE TABLE t (one INTEGER);");
    let saved = settled(&database.url(), &options);
    put_back(&copy);
    run(&database, "CREATE TABLE t (other INTEGER);");
    assert!(finds_a_change(&database.url(), &options, &saved));
    assert!(matches!(
        loader(&database.url_for("NOBODY"), &options).ping(),
        Err(DatabaseError::Refused(_))
    ));
}

on!(brands [postgres mariadb mysql]: a_saved_state_follows_its_server_and_not_a_restarted_one);

fn a_saved_state_follows_its_server_and_not_a_restarted_one(brand: &'static Brand) {
    let (database, options) =
        (brand.start(None).unwrap().new_database().unwrap(), Options::default());
    follows_its_database(&database);
    let ping = |url: &str| loader(url, &options).ping();
    assert_eq!(ping(&database.url()), Ok(()));
    for url in [database.url_as("owner:wrong"), format!("{}_not", database.url())] {
        assert!(matches!(ping(&url), Err(DatabaseError::Refused(_))), "{url}");
    }
    let saved = settled(&database.url(), &options);
    database.server.kill();
    eventually("the server to be gone", || {
        matches!(ping(&database.url()), Err(DatabaseError::Unreachable(_)))
    });
    // MySQL tells when it started in whole seconds.
    std::thread::sleep(Duration::from_secs(1));
    database.server.restart().unwrap();
    assert!(finds_a_change(&database.url(), &options, &saved));
}

mod rights {
    use super::*;

    on!(brands [mariadb mysql]: a_saved_state_does_not_outlast_a_grant);

    fn a_saved_state_does_not_outlast_a_grant(brand: &'static Brand) {
        let database = brand.start(None).unwrap().new_database().unwrap();
        let grant = "CREATE ROLE wide; GRANT REFERENCES ON other TO wide; CREATE USER reader IDENTIFIED BY 'x';
                     GRANT REFERENCES ON item TO reader; GRANT wide TO reader;";
        run(&database, &format!("{TABLE} CREATE TABLE other (a INT); {grant}"));
        let (url, options) = (database.url_as("reader:x"), Options::default());
        let saved = settled(&url, &options);
        let to = if brand.engine == "mysql" { "TO" } else { "FOR" };
        run(&database, &format!("SET DEFAULT ROLE wide {to} reader;"));
        assert!(finds_a_change(&url, &options, &saved));
    }
}

#[test]
fn postgresqls_rows_cost_no_load_until_their_estimate_has_doubled() {
    let (database, options) = (POSTGRES.database().unwrap(), Options::default());
    let fill = |rows| format!("INSERT INTO item SELECT generate_series(1, {rows}); ANALYZE item;");
    run(&database, &format!("{TABLE} {}", fill(8)));
    let saved = settled(&database.url(), &options);
    run(&database, &format!("{} CREATE TEMPORARY TABLE scratch (a int);", fill(1)));
    assert!(!finds_a_change(&database.url(), &options, &saved));
    run(&database, &fill(9));
    assert!(finds_a_change(&database.url(), &options, &saved));
}

#[test]
fn what_was_loaded_around_a_lock_is_not_trusted_later() {
    let (database, options) = (POSTGRES.database().unwrap(), Options::default());
    run(&database, "CREATE TABLE busy (a int CHECK (a > 0));");
    let lock = database.hold("BEGIN; LOCK TABLE busy;").unwrap();
    let mut first = loader(&database.url(), &options);
    assert!(load(&mut first).thaw().tables[0].note.is_some());
    drop(lock);
    assert!(finds_a_change(&database.url(), &options, &first.save().unwrap()));
}

#[test]
fn a_saved_state_follows_every_file_and_fits_no_other_record() {
    let site = Site::new().file("notes.csv", "").file("own.toml", "").file("sql/a.sql", "");
    let site = site.file("schema.sql", TABLE);
    let url = format!("schema:{}?dialect=postgresql", site.path("schema.sql").display());
    let options = Options {
        annotations: vec![site.path("notes.csv")],
        dictionary: Some(DictionaryChoice::File(site.path("own.toml"))),
        saved_sql: vec![site.path("sql")],
        ..Options::default()
    };
    for file in ["notes.csv", "own.toml", "sql/a.sql", "schema.sql"] {
        let saved = settled(&url, &options);
        assert!(!loader(&url, &Options::default()).restore(&saved));
        assert!(!loader(&url.replace("postgresql", "mysql"), &options).restore(&saved));
        assert!(!loader(&url, &options).restore(&saved[..saved.len() / 2]));
        site.write(file, "\n");
        assert!(finds_a_change(&url, &options, &saved), "{file}");
    }
}
