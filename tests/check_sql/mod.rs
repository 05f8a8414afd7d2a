//! `ivd__check_sql`

mod engines;
mod limits;
mod types;
mod warnings;

use crate::support::*;

const CHECK: &str = "ivd__check_sql";
const SHOP: &str = include_str!("cases/schema.sql");

fn check(endpoint: &Endpoint, sql: &str) -> Value {
    endpoint.result(CHECK, json!({"sql": sql}))
}

#[test]
fn a_verdict_lists_errors_first_each_with_its_place_and_the_nearest_names() {
    let server = serve(SHOP);
    let right = server.text(CHECK, json!({"sql": "SELECT name FROM client;"}));
    let columns = r#""columns":[{"COLUMN_NAME":"name","DATA_TYPE":"VARCHAR(40)"}]"#;
    assert_eq!(right, format!(r#"{{"database":"DB","ok":true,"problems":[],{columns}}}"#));

    let sql = "SELECT \"x\", c.nmae\nFROM client c, slae, sqlite_stat1";
    let verdict = check(&server, sql);
    assert_eq!(verdict["ok"], false);
    assert_eq!(
        pick(&verdict["problems"], &["SEVERITY", "LINE", "POSITION", "SUGGESTIONS"]),
        [r#"error 1 15 ["name"]"#, r#"error 2 16 ["sale"]"#, "unchecked 2 22 -"]
    );
}

#[test]
fn nothing_is_run() {
    let server = serve(&format!("{SHOP} INSERT INTO client (id) VALUES (1)"));
    let before = std::fs::read(server.site.path("DB.db")).unwrap();
    assert_eq!(check(&server, "DELETE FROM client; DROP TABLE sale")["ok"], true);
    assert_eq!(std::fs::read(server.site.path("DB.db")).unwrap(), before);
}

#[test]
fn a_netsim_catalog_is_read_view_first() {
    let server = serve(ERP);
    let told = |sql: &str| pick(&check(&server, sql)["problems"], &["SEVERITY", "SUGGESTIONS"]);
    assert_eq!(told("SELECT AD FROM NS_HESAP"), [r#"warning ["HESAP"]"#]);
    assert_eq!(told("SELECT 1 FROM NS_HESPA"), [r#"error ["HESAP"]"#]);
    assert_eq!(told("SELECT YETKI FROM HESAP"), ["error -"]);
    assert_eq!(told("SELECT YETKY FROM NS_HESAP"), ["error -", r#"warning ["HESAP"]"#]);
    assert_eq!(told("SELECT TOPLAM FROM SP_HESAP_OZETI"), ["unchecked -"]);
    assert!(told("SELECT 1 FROM NS_SAYAC CROSS JOIN NS_IZ").is_empty());

    let join = "SELECT 1 FROM SIPARIS s JOIN HESAP h ON h.HESAP_NO =";
    assert!(told(&format!("{join} s.HESAP_NO")).is_empty());
    assert_eq!(told(&format!("{join} s.SIPARIS_NO")), [r#"warning ["s.HESAP_NO = h.HESAP_NO"]"#]);
}

#[test]
fn a_join_on_half_of_a_composite_key_gets_a_warning() {
    let server = serve(&format!(
        "{SHOP} CREATE TABLE refund (s, i, FOREIGN KEY (s, i) REFERENCES sale_line)"
    ));
    let half = "SELECT 1 FROM refund JOIN sale_line ON s = sale_id";
    let verdict = check(&server, half);
    assert_eq!(verdict["ok"], true);
    assert_has(&verdict["problems"][0], &["only a part", "refund.i = sale_line.item_id"]);
    assert_eq!(check(&server, &format!("{half} WHERE item_id = i"))["problems"], json!([]));
}

#[test]
fn what_the_endpoint_hides_is_unknown_and_never_suggested() {
    let hiding = "[[endpoint]]\npath = '/mcp'\nexclude = ['item', 'client.city']";
    let server = Site::new().config(hiding).sqlite("DB", SHOP).serve();
    for sql in ["SELECT city FROM client", "SELECT ctiy FROM client", "SELECT 1 FROM itme"] {
        let problems = &check(&server, sql)["problems"];
        assert_eq!(pick(problems, &["SEVERITY", "SUGGESTIONS"]), ["error -"], "{sql}");
    }
}

#[test]
fn a_suggestion_is_quoted_so_that_it_can_be_pasted() {
    let server = serve("CREATE TABLE \"say \"\"hi\"\"\nnow\" (\"order\" INT)");
    let offer = |sql: &str| check(&server, sql)["problems"][0]["SUGGESTIONS"][0].clone();
    let table = offer("SELECT 1 FROM [say \"hi\" now]");
    let table = table.as_str().unwrap();
    let column = offer(&format!("SELECT ordr FROM {table}"));
    let mended = format!("SELECT {} FROM {table}", column.as_str().unwrap());
    assert_eq!(check(&server, &mended)["problems"], json!([]));
    server.site.execute("DB", &format!("CREATE TABLE proof AS {mended}"));
}

#[test]
fn other_engines_habits_are_errors_on_sqlite_and_their_keywords_are_names() {
    let server = serve("CREATE TABLE job (interval INT, name TEXT)");
    assert_eq!(check(&server, "SELECT interval FROM job")["problems"], json!([]));
    for sql in [
        "SELECT name FROM job FETCH FIRST 5 ROWS ONLY",
        "SELECT name::int FROM job",
        "SELECT 1 FROM job WHERE name ILIKE 'a'",
        "SELECT EXTRACT(year FROM name) FROM job",
        "SELECT * FROM public.jbo",
    ] {
        assert_eq!(check(&server, sql)["ok"], false, "{sql}");
    }
}

#[test]
fn a_ref_table_to_a_longer_key_needs_all_of_it() {
    let server = serve(
        r#"CREATE TABLE cari (firma INT, no INT, PRIMARY KEY (firma, no)); CREATE TABLE fis (firma INT, cari_no INT);
           CREATE TABLE "IVD$V_COLUMNS" AS SELECT 'fis' AS TABLE_NAME, 'cari_no' AS COLUMN_NAME, 'cari' AS NS_REF_TABLE"#,
    );
    let problems = |on| {
        check(&server, &format!("SELECT 1 FROM fis f JOIN cari c ON {on}"))["problems"].clone()
    };
    assert_eq!(problems("c.no = f.cari_no AND c.firma = f.firma"), json!([]));
    assert_has(problems("c.no = f.cari_no"), &["warning", "firma"]);
}
