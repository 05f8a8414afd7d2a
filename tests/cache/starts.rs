//! A start takes what the last run has left, once the database has vouched for it.

use super::*;
use crate::engines::kit::{self, NewDatabase, on, run};
use ivd_testbed::databases::postgres::BRAND as POSTGRES;
use std::os::unix::fs::PermissionsExt;

on!(every engine: a_second_start_loads_only_what_has_changed_since);

fn a_second_start_loads_only_what_has_changed_since(new: NewDatabase) {
    let database = new().unwrap();
    run(&*database, "CREATE TABLE \"item\" (\"id\" INTEGER);");
    let site = own_cache().record("DB", &database.url());
    let first = answered(&mut find_item(&site));
    assert_has(&first.stderr, &[LOADED, INDEXED]);
    let second = answered(&mut find_item(&site));
    assert!(was_cached(&second), "{second:?}");
    assert_eq!(first.stdout, second.stdout);

    run(&*database, "ALTER TABLE \"item\" ADD \"price\" INTEGER;");
    assert_has(site.run(&["call", DESCRIBE, "table=item"]).stdout, &["price"]);
}

#[test]
fn serve_and_stdio_take_the_narrowed_copy_and_index_that_call_has_left() {
    let site =
        own_cache().config("[[endpoint]]\nexclude = ['bank*']").sqlite("DB", &large_schema());
    let called = answered(&mut find_item(&site)).stdout;
    assert_eq!(files(&site, ".snapshot").len(), 2);

    let server = start(&site);
    assert_eq!(server.text(FIND, json!({"question": "item"})), called.trim());
    assert_eq!((count(&server, LOADED), count(&server, INDEXED)), (0, 0));

    site.write("asked", Endpoint::tool_message(FIND, json!({"question": "item"})) + "\n");
    let asked = std::fs::File::open(site.path("asked")).unwrap();
    let stdio = Ran::from(site.command(&["stdio"]).stdin(asked).output().unwrap());
    assert!(stdio.stdout.contains("item") && was_cached(&stdio), "{stdio:?}");
}

#[test]
fn what_was_edited_between_two_starts_shows_in_the_second() {
    let schema = "CREATE TABLE item (id); CREATE TABLE payroll (id)";
    let site = own_cache()
        .file("notes.csv", "table,column,description\nitem,id,Before\n")
        .sqlite("DB", schema)
        .with("annotations = 'notes.csv'");
    let described = |site: &Site, table: &str| site.run(&["call", DESCRIBE, table]).stdout;
    assert_has(described(&site, "table=item"), &["Before"]);
    site.write("notes.csv", "table,column,description\nitem,id,Behind\n");
    assert_has(described(&site, "table=item"), &["Behind"]);

    let site = site.config("[[endpoint]]\nexclude = ['item']");
    assert_has(described(&site, "table=payroll"), &["\"found\":true"]);
    let config = std::fs::read_to_string(site.path("ivd.toml")).unwrap();
    site.write("ivd.toml", config.replace("['item']", "['payroll']"));
    assert_has(described(&site, "table=payroll"), &["\"found\":false"]);
}

#[test]
fn no_role_finds_on_disk_what_only_another_may_see_or_what_it_once_saw() {
    let roles = "[[endpoint]]
        token = [{name = 'a', value = '0123456789abcdef0123'}, {name = 'b', value = 'abcdef01234567890123'}]
        role = [{name = 'wide', callers = 'a', exclude = 'unused'}, {name = 'narrow', callers = 'b', exclude = ['zq*', 'item.zq*']}]";
    let schema = "CREATE TABLE item (id INTEGER PRIMARY KEY, zq_price);
                  CREATE TABLE zq_item_cost (item_id REFERENCES item)";
    let site = own_cache().config(roles).sqlite("DB", schema);
    let sees_marks = |role: &str| {
        let found = answered(find_item(&site).args(["--role", role]));
        let described =
            answered(&mut site.command(&["call", DESCRIBE, "table=item", "--role", role]));
        ([&found, &described].map(|it| it.stdout.contains("zq_")), was_cached(&found))
    };
    for is_second_round in [false, true] {
        assert_eq!(sees_marks("wide"), ([true; 2], is_second_round));
        assert_eq!(sees_marks("narrow"), ([false; 2], is_second_round));
    }
    let config = std::fs::read_to_string(site.path("ivd.toml")).unwrap();
    site.write("ivd.toml", config.replace("'unused'", "['item.zq_price', 'zq_item_cost']"));
    assert_eq!(sees_marks("wide").0, [false; 2]);
}

#[test]
fn a_server_keeps_the_age_on_disk_up_to_date() {
    let site = own_cache().sqlite("DB", "CREATE TABLE item (id)").with(kit::ALWAYS_FRESH);
    let server = site.serve();
    server.describe("item");
    let head = || std::fs::read(&files(&server.site, ".head")[0]).unwrap();
    let first = head();
    eventually("a later time", || server.describe("item")["found"] == true && head() != first);
    assert_eq!(count(&server, LOADED), 1);
}

#[test]
fn an_outage_is_served_with_its_true_age_but_never_to_a_refused_login() {
    let database = POSTGRES.start(None).unwrap().new_database().unwrap();
    run(
        &database,
        "CREATE TABLE item (id INTEGER); CREATE ROLE reader LOGIN PASSWORD 'right-one';",
    );
    let site = own_cache().record("DB", "${URL}").with("serve_stale = ${STALE}");
    let config = std::fs::read_to_string(site.path("ivd.toml")).unwrap();
    let call = |login: &str, serves_stale: &str| {
        let url = database.url_as(login);
        site.write("ivd.toml", config.replace("${URL}", &url).replace("${STALE}", serves_stale));
        site.run(&["call", DESCRIBE, "table=item"])
    };
    let assert_nothing = |ran: Ran| assert!(!ran.ok && ran.stdout.is_empty(), "{ran:?}");
    assert!(call("reader:right-one", "true").ok);
    let before = std::time::Instant::now();
    assert!(call("owner:owner-secret", "true").ok);
    assert_nothing(call("reader:wrong-one", "true"));

    database.server.kill();
    std::thread::sleep(Duration::from_secs(2));
    let stale = call("owner:owner-secret", "true").stdout;
    let age = stale.split_once(" s old").unwrap().0.rsplit(' ').next().unwrap();
    assert!((2..=before.elapsed().as_secs() + 1).contains(&age.parse().unwrap()), "{stale}");
    assert_nothing(call("owner:owner-secret", "false"));
    assert_nothing(call("reader:wrong-one", "true"));
    assert_nothing(call("stranger:right-one", "true"));
}

#[test]
fn a_login_that_is_refused_later_loses_what_it_was_served() {
    let database = POSTGRES.database().unwrap();
    let role = format!("{}_reader", database.name);
    run(&database, &format!("CREATE TABLE item (id INT); CREATE ROLE {role} LOGIN PASSWORD 'pw';"));
    let site = own_cache().record("DB", &database.url_as(&format!("{role}:pw")));
    let server = site.with(kit::ALWAYS_FRESH).with("serve_stale = true").serve();
    assert_eq!(server.describe("item")["found"], true);
    run(&database, &format!("ALTER ROLE {role} NOLOGIN;"));
    assert_eq!(server.error(DESCRIBE, json!({"table": "item"})).0, -32603);
}

#[test]
fn the_files_are_private_and_neither_they_nor_their_names_depend_on_the_password() {
    let database = POSTGRES.database().unwrap();
    let role = format!("{}_reader", database.name);
    run(&database, &format!("CREATE TABLE item (id INTEGER); CREATE ROLE {role} LOGIN;"));
    let [first, second] = ["first-password", "second-password"].map(|password| {
        run(&database, &format!("ALTER ROLE {role} PASSWORD '{password}';"));
        let site = own_cache().record("DB", &database.url_as(&format!("{role}:{password}")));
        answered(&mut find_item(&site));
        let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode(&folder(&site)), 0o700);
        let mut names = Vec::new();
        for file in files(&site, "") {
            assert_eq!(mode(&file), 0o600);
            assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(password));
            names.push(file.file_name().unwrap().to_owned());
        }
        names.sort();
        names
    });
    assert_eq!((first.len(), &first), (4, &second));
}

#[test]
fn a_key_turns_it_off() {
    let site = own_cache().config("snapshots = false").sqlite("DB", &large_schema());
    answered(&mut find_item(&site));
    assert_has(answered(&mut find_item(&site)).stderr, &[LOADED, INDEXED]);
    assert!(!site.path("cache").exists());
}

#[test]
fn files_that_were_not_used_for_a_month_go_at_the_next_write() {
    let site = own_cache().sqlite("DB", "CREATE TABLE item (id)");
    answered(&mut find_item(&site));
    let old = files(&site, "");
    let site = site.sqlite("A", "CREATE TABLE item (a)").sqlite("B", "CREATE TABLE item (b)");
    for (database, days, left) in [("A", 29, old.len()), ("B", 31, 0)] {
        old.iter().for_each(|file| age(file, days * 24 * 60));
        answered(find_item(&site).arg(format!("database={database}")));
        assert_eq!(old.iter().filter(|file| file.exists()).count(), left);
    }
}

#[test]
fn the_folder_stays_within_its_size_and_holds_no_snapshot_that_was_replaced() {
    let site = own_cache().config("disk_size = '1 MiB'").sqlite("DB", &large_schema());
    for step in 0..3 {
        site.execute("DB", &format!("CREATE TABLE step_{step} (id)"));
        answered(&mut find_item(&site));
        assert_eq!((files(&site, ".snapshot").len(), files(&site, ".index").len()), (1, 1));
    }
    let site = (0..6).fold(site, |site, number| {
        site.sqlite(
            &format!("D{number}"),
            &format!("{} CREATE TABLE t{number} (a)", large_schema()),
        )
    });
    for number in 0..6 {
        answered(find_item(&site).arg(format!("database=D{number}")));
    }
    let bytes: u64 = files(&site, "").iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(bytes <= 1 << 20 && files(&site, ".snapshot").len() < 7, "{bytes}");
    assert!(was_cached(&answered(find_item(&site).arg("database=D5"))));
}
