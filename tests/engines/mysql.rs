//! Where `information_schema` misleads, and MySQL and MariaDB differ.

use super::kit::*;
use crate::support::*;

on!(brands [mariadb mysql]:
    defaults_are_sql_on_both,
    unsigned_enum_and_set_are_as_declared,
    expressions_keep_their_quotes_and_letters,
    tables_that_differ_only_in_case_stay_apart,
    a_broken_view_has_a_note_and_spoils_nothing,
    routines_and_triggers_are_read,
    an_invisible_column_is_marked,
    a_unique_index_on_a_prefix_is_a_key_and_gives_its_length,
);

fn served(brand: &'static Brand, script: &str) -> Served {
    let database = brand.database().unwrap();
    database.execute(script).unwrap();
    site(&database.url()).serve()
}

fn defaults_are_sql_on_both(brand: &'static Brand) {
    let server = served(
        brand,
        r"CREATE TABLE tag (a VARCHAR(9), b VARCHAR(9) DEFAULT 'NULL', c VARCHAR(9) DEFAULT 'x',
            d VARCHAR(9) DEFAULT '', e VARCHAR(9) DEFAULT 'a\\b''\n', f VARCHAR(9) DEFAULT '7', g INT DEFAULT -7,
            h BIT(3) DEFAULT b'101', i DATE DEFAULT '2020-01-02', j INT DEFAULT (1 + 2), k INT DEFAULT NULL,
            l VARCHAR(20) DEFAULT 'CURRENT_TIMESTAMP', m DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3));",
    );
    assert_eq!(
        folded(&server.describe("tag")["columns"], &["DEFAULT_VALUE"]).join(" "),
        r"- 'null' 'x' '' 'a\\b''\n' '7' -7 b'101' '2020-01-02' (1 + 2) - 'current_timestamp' current_timestamp(3)"
    );
}

fn unsigned_enum_and_set_are_as_declared(brand: &'static Brand) {
    let server = served(
        brand,
        r"CREATE TABLE t (a DECIMAL(5,2) UNSIGNED, e ENUM('it''s', 'a,b)', 'ğ', 'x\\y', '') DEFAULT 'ğ', s SET('r', 'w'));
          INSERT INTO t (a) VALUES (1), (2); ANALYZE TABLE t;",
    );
    let table = all_of(&server, "t");
    assert_eq!(
        pick(&table["columns"], &["DATA_TYPE", "DEFAULT_VALUE"]),
        ["decimal(5,2) unsigned -", r"enum('it''s','a,b)','ğ','x\\y','') 'ğ'", "set('r','w') -"]
    );
    assert_eq!(table["enum_values"][0]["VALUES"], json!(["it's", "a,b)", "ğ", r"x\y", ""]));
    assert_eq!(table["enum_values"][1]["VALUES"], json!(["r", "w"]));
    assert_eq!(table["row_estimate"], 2);
}

fn expressions_keep_their_quotes_and_letters(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE t (`şu` VARCHAR(9), g VARCHAR(20) AS (concat(`şu`, 'ğ''')), CHECK (`şu` <> 'İ)'));",
    );
    let table = all_of(&server, "t");
    let plain = |sql: &Value| sql.as_str().unwrap().replace("_utf8mb4", "");
    assert_eq!(plain(&table["generated_columns"][0]["EXPRESSION"]), r"concat(`şu`,'ğ\'')");
    assert_eq!(plain(&table["relations"][0]["CHECK_CLAUSE"]), "`şu` <> 'İ)'");
}

fn tables_that_differ_only_in_case_stay_apart(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE tag (a INT PRIMARY KEY); CREATE TABLE TAG (b INT, c INT UNIQUE);",
    );
    let keys =
        |name| pick(&server.describe(name)["relations"], &["CONSTRAINT_TYPE", "COLUMN_NAME"]);
    assert_eq!([column_names(&server, "tag"), keys("tag")], [["a"], ["PRIMARY KEY a"]]);
    assert_eq!(keys("TAG"), ["UNIQUE c"]);
}

fn a_broken_view_has_a_note_and_spoils_nothing(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE gone (a INT); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone;
         CREATE VIEW sound AS SELECT 1 AS one;",
    );
    let broken = server.describe("broken");
    assert_eq!(broken["table"], json!({"TABLE_NAME": "broken", "TABLE_TYPE": "VIEW"}));
    assert_has(&broken["notes"], &["invalid table"]);
    assert_eq!(all_of(&server, "sound")["source"], "select 1 AS `one`");
}

fn routines_and_triggers_are_read(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE t (a CHAR(1)); CREATE TRIGGER on_t BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 'x';
         CREATE FUNCTION twin(n DATE) RETURNS CHAR(2) DETERMINISTIC RETURN 'ok';
         CREATE PROCEDURE twin(z DATE, OUT y VARCHAR(3), INOUT x DECIMAL(3,1)) COMMENT 'Sets y' SET y = 'x';",
    );
    let twins = objects(&server, "twin");
    assert_eq!(
        pick(&twins, &["OBJECT_TYPE", "RETURNS", "DESCRIPTION", "SOURCE"]),
        ["FUNCTION char(2) - RETURN 'ok'", "PROCEDURE - Sets y SET y = 'x'"]
    );
    let keys = ["PARAMETER_NAME", "DIRECTION", "DATA_TYPE"];
    assert_eq!(pick(&twins[0]["PARAMETERS"], &keys), ["n IN date"]);
    assert_eq!(
        pick(&twins[1]["PARAMETERS"], &keys),
        ["z IN date", "y OUT varchar(3)", "x INOUT decimal(3,1)"]
    );
    assert_eq!(
        pick(&objects(&server, "on_t"), &["PARENT_NAME", "FIRES", "SOURCE"]),
        ["t BEFORE INSERT SET NEW.a = 'x'"]
    );
}

fn an_invisible_column_is_marked(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY INVISIBLE, memo INT INVISIBLE, qty INT);",
    );
    let columns = &server.describe("item")["columns"];
    assert_eq!(pick(columns, &["COLUMN_NAME", "INVISIBLE"]), ["id true", "memo true", "qty -"]);
}

fn a_unique_index_on_a_prefix_is_a_key_and_gives_its_length(brand: &'static Brand) {
    let server = served(
        brand,
        "CREATE TABLE t (a INT, b TEXT, g POINT NOT NULL, UNIQUE KEY ix (a, b(9)), SPATIAL KEY place (g));",
    );
    assert_eq!(key(&server.describe("t"), "UNIQUE"), ["a", "b"]);
    let indexes =
        pick(&all_of(&server, "t")["indexes"], &["INDEX_NAME", "IS_UNIQUE", "PREFIX_LENGTHS"]);
    assert_eq!(indexes, ["ix true b(9)", "place false -"]);
}

#[test]
fn mysqls_check_that_is_not_enforced_says_so() {
    let server = served(
        &ivd_testbed::databases::mysql::BRAND,
        "CREATE TABLE t (a INT, CONSTRAINT held CHECK (a > 0), CONSTRAINT lax CHECK (a < 9) NOT ENFORCED);",
    );
    let checks = pick(&server.describe("t")["relations"], &["CONSTRAINT_NAME", "ENFORCED"]);
    assert_eq!(checks, ["held -", "lax false"]);
}

#[test]
fn mariadbs_sequences_are_no_tables_but_its_versioned_tables_are() {
    let server = served(
        &ivd_testbed::databases::mariadb::BRAND,
        "CREATE SEQUENCE stock_no; CREATE TABLE stock (id INT PRIMARY KEY) WITH SYSTEM VERSIONING;",
    );
    assert_eq!(search(&server, "stock"), ["TABLE stock", "SEQUENCE stock_no"]);
    assert_eq!(key(&server.describe("stock"), "PRIMARY KEY"), ["id"]);
}

#[test]
fn mysqls_unique_index_on_an_expression_is_no_constraint() {
    let server = served(
        &ivd_testbed::databases::mysql::BRAND,
        "CREATE TABLE t (a INT, b CHAR(3), UNIQUE KEY ix (a, (lower(b))));",
    );
    assert_eq!(server.describe("t")["relations"], json!([]));
    assert_eq!(objects(&server, "ix")[0]["COLUMNS"], json!(["a", "lower(`b`)"]));
}
