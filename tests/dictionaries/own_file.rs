use super::*;

on!(every engine: a_users_own_dictionary_is_read_and_its_rows_are_followed);

const SCHEMA: &str = "
    CREATE TABLE card (id INTEGER NOT NULL PRIMARY KEY);
    CREATE TABLE slip (id INTEGER NOT NULL PRIMARY KEY, kind INTEGER, other INTEGER, void INTEGER);
    CREATE TABLE app_codes (tbl CHAR(20), col CHAR(20), num INTEGER, txt VARCHAR(20));
    COMMIT;
    INSERT INTO app_codes VALUES ('slip', 'kind', 10, 'Refund');
    INSERT INTO app_codes VALUES ('slip', 'kind', 9, 'Loan');
    INSERT INTO app_codes VALUES ('dropped', 'kind', 1, 'Of no table');";

const CODES: &str = "[[query]]
sql = 'SELECT tbl AS table_name, col AS column_name, num AS code, txt AS code_label FROM {{app_codes}}'
";

fn a_users_own_dictionary_is_read_and_its_rows_are_followed(new: NewDatabase) {
    let database = new().unwrap();
    run(
        &*database,
        &SCHEMA.replace("COMMIT;", if database.engine() == "firebird" { "COMMIT;" } else { "" }),
    );
    let server =
        site(&database.url()).with("dictionary = 'app.toml'").file("app.toml", CODES).serve();
    let codes = || meaning(&server, "slip").concat().to_lowercase();
    assert_eq!(codes(), "kind ns.values 9=loan|10=refund");
    run(&*database, "UPDATE app_codes SET txt = 'Credit' WHERE num = 9;");
    assert_eq!(codes(), "kind ns.values 9=credit|10=refund");
    assert!(server.site.run(&["check"]).ok);
}

fn sqlite_site(dictionary: &str) -> Site {
    let site = Site::new().sqlite("DB", &SCHEMA.replace("COMMIT;", "")).with(ALWAYS_FRESH);
    site.with("dictionary = 'app.toml'").file("app.toml", dictionary)
}

fn query(columns: &str) -> String {
    format!("[[query]]\nsql = \"SELECT {columns}\"\n")
}

#[test]
fn a_changed_file_is_read_and_a_broken_one_leaves_the_last_in_service() {
    let server = sqlite_site(&query("'slip' AS table_name, 'First' AS description")).serve();
    assert_eq!(meaning(&server, "slip"), ["- First"]);
    server.site.write("app.toml", query("'slip' AS table_name, 'Other' AS description"));
    assert_eq!(meaning(&server, "slip"), ["- Other"]);
    server.site.write("app.toml", "[[query]\n");
    assert_eq!(meaning(&server, "slip"), ["- Other"]);
}

#[test]
fn an_annotation_file_overrides_it_and_an_endpoint_hides_what_it_says() {
    let dictionary = query(
        "'slip' AS table_name, 'other' AS column_name, 'From the application' AS description, \
         'card' AS referenced_table",
    );
    let site = sqlite_site(&dictionary).with("annotations = 'own.csv'");
    let site = site.file("own.csv", "table,column,description\nslip,other,Ours\n");
    let endpoints = "[[endpoint]]\npath = '/mcp'\n[[endpoint]]\npath = '/less'\nexclude = ['card']";
    let server = site.config(endpoints).serve();
    assert_eq!(meaning(&server, "slip"), ["other Ours", "-> other card"]);
    assert_eq!(meaning(&server.at("/less"), "slip"), ["other Ours"]);
}

#[test]
fn each_mistake_in_it_is_named_by_check_and_spoils_no_other_query() {
    let slip = "'slip' AS table_name";
    for (mistake, message) in [
        (
            query(&format!("{slip}, 'x' AS captoin")),
            "line 4: the query gives the unknown column captoin; did you mean `CAPTION`?",
        ),
        (query("'x' AS caption"), "line 4: the query must give TABLE_NAME"),
        (query("nope FROM {{app_codes}}"), "line 4: the query failed"),
        (query("1 FROM {{nowhere}}"), "it reads nowhere, which the catalog lacks"),
        (query(&format!("{slip}, 'viod = 0' AS standing_filter")), "slip has no column viod"),
        (
            "[[query]]\nsql = 'DELETE FROM {{app_codes}} RETURNING tbl AS table_name'".to_owned(),
            "line 4: the query failed",
        ),
    ] {
        let site = sqlite_site(&format!("{CODES}{mistake}"));
        let checked = site.run(&["check"]);
        assert!(!checked.ok);
        assert_has(checked.stdout, &["app.toml", message]);
        assert_has(site.run(&["call", DESCRIBE, "table=slip"]).stdout, &["Refund"]);
    }
    let elsewhere = sqlite_site(&query("'slips' AS table_name, 'x' AS caption")).run(&["check"]);
    assert_has(elsewhere.stdout, &["nothing in it fits this catalog", "did you mean slip?"]);
}
