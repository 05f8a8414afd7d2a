//! An application that owns a SQLite file cannot tell that it is served. Here it never waits for a
//! lock, so one of ours would fail it.

use super::kit::*;
use crate::support::*;
use rusqlite::Connection;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

fn application(site: &Site, file: &str, script: &str) -> Connection {
    fs::create_dir_all(site.path("data")).unwrap();
    let link = Connection::open(site.path("data").join(file)).unwrap();
    link.busy_timeout(Duration::ZERO).unwrap();
    link.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL").unwrap();
    link.execute_batch(script).unwrap();
    link
}

fn files(site: &Site) -> Vec<String> {
    let entries = fs::read_dir(site.path("data")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn own_tables(file: &Path) -> String {
    let sql = "SELECT group_concat(name, ' ') FROM sqlite_schema";
    Connection::open(file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

fn served_tables(server: &Endpoint) -> Vec<String> {
    let found = server.result(SEARCH, json!({"database": "DB", "text": "t_", "limit": 500}));
    assert_eq!(found.get("notes"), None);
    pick(&found["byName"], &["OBJECT_NAME"])
}

fn checkpoint_is_held_off(link: &Connection) -> bool {
    link.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_closed_database_is_read_without_a_change_to_its_folder() {
    let site = Site::new();
    drop(application(&site, "a.db", "CREATE TABLE t_1 (x)"));
    let set_mode = |mode| fs::set_permissions(site.path("data"), fs::Permissions::from_mode(mode));
    // Root may write there anyway, but the folder's time would tell.
    let changed = || fs::metadata(site.path("data")).unwrap().modified().unwrap();
    let before = changed();
    set_mode(0o555).unwrap();
    for url in ["data/a.db", "file:data/a.db?immutable=1", "sqlite:///./data/a.db"] {
        assert_has(site.run(&["check", url]).stdout, &["1 table", "No errors"]);
    }
    set_mode(0o755).unwrap();
    assert_eq!((changed(), files(&site)), (before, vec!["a.db".to_owned()]));
}

#[test]
fn the_application_writes_checkpoints_copies_and_replaces_as_if_alone() {
    let server = site("sqlite:data/a.db").serve();
    let (site, path) = (&server.site, |file: &str| server.site.path("data").join(file));
    let link = application(site, "a.db", "CREATE TABLE t_1 (x)");
    assert_eq!(served_tables(&server), ["t_1"]);

    assert!(!checkpoint_is_held_off(&link));
    // So small a cache spills the open transaction into the log.
    let spill = "PRAGMA cache_size = 1; BEGIN; CREATE TABLE t_2 AS SELECT zeroblob(999999) AS x";
    link.execute_batch(spill).unwrap();
    assert_eq!(served_tables(&server), ["t_1"]);
    link.execute_batch("ROLLBACK; CREATE TABLE t_3 (x)").unwrap();
    assert_eq!(served_tables(&server), ["t_1", "t_3"]);

    drop(link);
    assert_eq!(files(site), ["a.db"]);
    fs::copy(path("a.db"), path("backup.db")).unwrap();
    assert_eq!(own_tables(&path("backup.db")), "t_1 t_3");

    drop(application(site, "new.db", "CREATE TABLE t_new (x)"));
    fs::rename(path("new.db"), path("a.db")).unwrap();
    assert_eq!(served_tables(&server), ["t_new"]);
    assert_eq!(own_tables(&path("a.db")), "t_new");
    fs::copy(path("backup.db"), path("a.db")).unwrap();
    assert_eq!(served_tables(&server), ["t_1", "t_3"]);

    let link = application(site, "a.db", "PRAGMA locking_mode = EXCLUSIVE; DROP TABLE t_1");
    assert_eq!(served_tables(&server), ["t_3"]);
    link.execute_batch("PRAGMA journal_mode = DELETE; CREATE TABLE t_4 (x)").unwrap();
    drop(link);
    assert_eq!(served_tables(&server), ["t_3", "t_4"]);
}

#[test]
fn the_log_of_a_crashed_application_is_read_to_its_last_whole_commit_and_left_alone() {
    let site = Site::new();
    drop(application(
        &site,
        "a.db",
        "PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM",
    ));
    let _link = application(&site, "a.db", "CREATE TABLE t_1 (x); CREATE TABLE t_2 (x)");
    let mut log = fs::read(site.path("data/a.db-wal")).unwrap();
    *log.last_mut().unwrap() ^= 1;
    site.write("crashed/b.db", fs::read(site.path("data/a.db")).unwrap());
    site.write("crashed/b.db-wal", &log);
    std::os::unix::fs::symlink("crashed/b.db", site.path("link.db")).unwrap();

    let server = site.record("DB", "sqlite:link.db").serve();
    assert_eq!(served_tables(&server), ["t_1"]);
    assert_eq!(fs::read(server.site.path("crashed/b.db-wal")).unwrap(), log);
    assert!(!server.site.path("crashed/b.db-shm").exists());
}

#[test]
fn no_answer_is_torn_or_old_while_the_application_is_busy() {
    let server = site("sqlite:data/a.db").serve();
    let site = &server.site;
    drop(application(site, "a.db", "CREATE TABLE bulk (x)"));
    let committed = std::sync::atomic::AtomicUsize::new(0);
    let order = std::sync::atomic::Ordering::SeqCst;
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            // Long names spread each pair of tables over several pages.
            let column = "c".repeat(3000);
            for round in 0..15 {
                let link = application(site, "a.db", "PRAGMA wal_autocheckpoint = 20");
                for number in round * 8..(round + 1) * 8 {
                    link.execute_batch(&format!(
                        "BEGIN; CREATE TABLE t_a{number} ({column}); INSERT INTO bulk VALUES (zeroblob(20000));
                         CREATE TABLE t_b{number} ({column}); COMMIT"
                    ))
                    .unwrap();
                    committed.store(number + 1, order);
                    assert!(number % 5 > 0 || !checkpoint_is_held_off(&link));
                    std::thread::sleep(Duration::from_millis(5));
                }
                drop(link);
                assert_eq!(files(site), ["a.db"]);
            }
        });
        while !writer.is_finished() {
            let at_least = committed.load(order);
            let found = server.result(SEARCH, json!({"text": "t_", "limit": 500}));
            let names = pick(&found["byName"], &["OBJECT_NAME"]);
            let count = |prefix| names.iter().filter(|name| name.starts_with(prefix)).count();
            assert_eq!(count("t_a"), count("t_b"));
            assert!(count("t_a") >= at_least || found.get("notes").is_some(), "{found}");
        }
    });
    assert_eq!(served_tables(&server).len(), 240);
}

#[test]
fn half_of_a_transaction_is_never_read_or_rolled_back() {
    let site = Site::new();
    let script = "PRAGMA journal_mode = DELETE; CREATE TABLE t_1 (x); PRAGMA cache_size = 1;
                  BEGIN; DROP TABLE t_1; CREATE TABLE t_2 AS SELECT zeroblob(999999) AS x";
    let _link = application(&site, "a.db", script);
    for suffix in ["", "-journal"] {
        fs::copy(site.path(&format!("data/a.db{suffix}")), site.path(&format!("b.db{suffix}")))
            .unwrap();
    }
    let server = site.record("DB", "sqlite:b.db").with("query_timeout = '500ms'").serve();
    assert_has(
        server.error(DESCRIBE, json!({"table": "t_1"})).1,
        &["half of a transaction", "sqlite3"],
    );
    assert!(server.site.path("b.db-journal").exists());
    assert_eq!(own_tables(&server.site.path("b.db")), "t_1");
    assert_eq!(served_tables(&server), ["t_1"]);
}

#[test]
fn an_application_that_embeds_the_reader_keeps_its_locks() {
    for mode in ["WAL", "DELETE"] {
        let database = ivd_testbed::databases::sqlite::database().unwrap();
        run(&*database, &format!("PRAGMA journal_mode = {mode}; CREATE TABLE t (x);"));
        let url =
            ivd_databases::engines::DatabaseUrl::parse(&database.url(), Path::new("")).unwrap();
        let link = Connection::open(&url.database).unwrap();
        link.execute_batch("BEGIN IMMEDIATE; INSERT INTO t VALUES (1)").unwrap();

        let limit = Duration::from_secs(60);
        let target = ivd_databases::engines::Target {
            url,
            schemas: Vec::new(),
            connect_timeout: limit,
            query_timeout: limit,
        };
        let catalog = (target.url.engine.connect)(&target).unwrap().native_catalog().unwrap();
        assert_eq!(catalog.tables.len(), 1);
        for script in
            ["INSERT INTO t VALUES (2);", "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"]
        {
            let refusal = database.execute(&format!(".timeout 0\n{script}")).unwrap_err();
            assert_has(refusal, &["locked"]);
        }
    }
}
