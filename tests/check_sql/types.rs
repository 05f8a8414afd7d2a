//! What a check takes from the server beyond its tables: types, functions and settings.

use super::{SHOP, check};
use crate::support::*;
use ivd_testbed::databases::{Database, mysql, postgres};

fn serve_with(database: &dyn Database, script: &str, config: &str) -> Served {
    database.execute(&format!("{SHOP} {script}")).unwrap();
    Site::new().config(config).record("DB", &database.url()).with("max_age = '0s'").serve()
}

fn messages(server: &Endpoint, sql: &str) -> String {
    pick(&check(server, sql)["problems"], &["SEVERITY", "MESSAGE"]).join("\n")
}

#[test]
fn the_output_columns_have_the_names_and_types_that_postgresql_gives_them() {
    let database = postgres::database().unwrap();
    let server = serve_with(&*database, "", "");
    let sql = "SELECT c.name, count(*), sum(s.total) AS total, avg(s.id), max(sold) - min(sold), \
        'a' AS letter, array_agg(s.id), 1::bigint, now() - max(sold) AS ago \
        FROM client c JOIN sale s ON s.client_id = c.id GROUP BY c.id";
    let described = database.execute(&format!(
        "CREATE TEMP VIEW it AS {sql};
         SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute
         WHERE attrelid = 'it'::regclass ORDER BY attnum;"
    ));
    let columns = pick(&check(&server, sql)["columns"], &["COLUMN_NAME", "DATA_TYPE"]);
    assert_eq!(columns.join("\n"), described.unwrap().trim());
    assert_eq!(keys(&check(&server, "SELECT nope FROM client")), ["database", "ok", "problems"]);
}

#[test]
fn an_error_says_how_the_engine_would_have_it() {
    let database = postgres::database().unwrap();
    let server = serve_with(&*database, "CREATE TYPE mood AS ENUM ('sad', 'glad');", "");
    for (sql, told) in [
        ("SELECT year(sold) FROM sale", "Write EXTRACT(YEAR FROM x)."),
        ("SELECT lenght(name) FROM client", "Did you mean length"),
        ("SELECT round(id::float, 1) FROM sale", "It takes (numeric, integer)."),
        ("SELECT 'Glad'::mood", "which has 'sad', 'glad'. Did you mean 'glad'?"),
    ] {
        assert_has(messages(&server, sql), &["error", told]);
    }
}

#[test]
fn a_new_extension_counts_at_the_next_call() {
    let database = postgres::database().unwrap();
    let server = serve_with(&*database, "", "");
    let sql = "SELECT levenshtein(name, city) FROM client";
    assert_has(messages(&server, sql), &["no function levenshtein"]);
    database.execute("CREATE EXTENSION fuzzystrmatch;").unwrap();
    eventually("the function is known", || messages(&server, sql).is_empty());
}

#[test]
fn a_hidden_type_or_function_is_unknown_and_never_suggested() {
    let database = postgres::database().unwrap();
    let script = "CREATE TYPE pay_grade AS ENUM ('junior', 'senior');
        CREATE DOMAIN level AS pay_grade;
        CREATE FUNCTION pay_of(id int) RETURNS int LANGUAGE sql AS 'SELECT 1';
        CREATE FUNCTION raises(pay_grade, int) RETURNS int LANGUAGE sql AS 'SELECT 1';
        CREATE OPERATOR + (leftarg = pay_grade, rightarg = int, function = raises);
        CREATE TYPE mood AS ENUM ('sad');";
    let server = serve_with(&*database, script, "[[endpoint]]\npath = '/mcp'\nexclude = ['pay_*']");
    for sql in
        ["SELECT 'x'::pay_grade", "SELECT 'x'::level", "SELECT pay_of(1)", "SELECT pay_off(1)"]
    {
        let told = messages(&server, sql);
        assert_has(&told, &["error There is no"]);
        assert!(!told.contains("junior") && !told.contains("mean pay_of"), "{told}");
    }
    assert_eq!(messages(&server, "SELECT 'sad'::mood, 1 + 1"), "");
}

#[test]
fn mysqls_mode_decides_on_quotes_and_groups() {
    let own = mysql::BRAND.start_with(&["--sql-mode=ANSI_QUOTES"]).unwrap();
    let server = serve_with(&own.new_database().unwrap(), "", "");
    assert_has(messages(&server, "SELECT \"nmae\" FROM client"), &["error", "Did you mean name?"]);
    assert_eq!(messages(&server, "SELECT \"name\", count(*) FROM client GROUP BY city"), "");
}

#[test]
fn a_name_of_thousands_of_letters_is_unknown() {
    let database = postgres::database().unwrap();
    let name = "x".repeat(4_097);
    for server in [serve(SHOP), serve_with(&*database, "", "")] {
        assert_has(
            messages(&server, &format!("SELECT 1 FROM {name}")),
            &["error There is no table"],
        );
        assert_has(
            messages(&server, &format!("SELECT {name}(1)")),
            &["error There is no function"],
        );
    }
}
