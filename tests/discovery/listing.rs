//! `ivd__list_databases` and `ivd__list_tables`.

use crate::support::*;

const DATABASES: &str = "ivd__list_databases";
const TABLES: &str = "ivd__list_tables";

#[test]
fn each_record_is_listed_with_its_size_or_with_why_it_does_not_connect() {
    let server = Site::new()
        .config("[[endpoint]]\npath = '/mcp'\n[[endpoint]]\npath = '/one'\ndatabase = 'SHOP'")
        .record("GONE", "sqlite:gone.db")
        .sqlite("SHOP", "CREATE TABLE a (x, y); CREATE TABLE b (z)")
        .serve();
    let listed =
        |endpoint: &Endpoint, arguments| endpoint.result(DATABASES, arguments)["databases"].clone();
    server.describe("a");
    let all = listed(&server, json!({}));
    assert_eq!(
        pick(&all, &["name", "engine", "connects", "dialect", "tables", "columns"]),
        ["GONE sqlite false - - -", "SHOP sqlite true sqlite 2 3"]
    );
    assert_has(&all[0]["error"], &["gone.db"]);
    assert_eq!(pick(&listed(&server.at("/one"), json!({})), &["name"]), ["SHOP"]);
    assert_eq!(pick(&listed(&server, json!({"database": "shop"})), &["name"]), ["SHOP"]);
    let refusal = server.at("/one").error(DATABASES, json!({"database": "GONE"}));
    assert_eq!(refusal, (-32602, "database bulunamadi: GONE".to_owned()));
}

#[test]
fn tables_come_in_pages_and_by_pattern_without_their_storage() {
    let server = serve(ERP);
    let names = |arguments| pick(&server.result(TABLES, arguments)["tables"], &["TABLE_NAME"]);
    let all = ["HESAP", "IZ", "KALEM", "NS_IZ", "NS_SAYAC", "OZET", "SIPARIS", "ÖLÇÜ"];
    assert_eq!(names(json!({})), all);
    assert_eq!(names(json!({"limit": 3, "offset": 3})), all[3..6]);
    assert_eq!(names(json!({"pattern": "sa"})), ["HESAP", "NS_SAYAC"]);
    assert_eq!(names(json!({"pattern": "ns_%"})), ["NS_IZ", "NS_SAYAC"]);
    assert_eq!(names(json!({"pattern": "?z"})), ["IZ"]);

    let page = server.result(TABLES, json!({"limit": 3}));
    assert_eq!((&page["total"], &page["truncated"]), (&json!(8), &json!(true)));
    assert_has(&page["notes"], &["offset 3"]);
    let stored = server.result(TABLES, json!({"pattern": "siparis"}));
    assert_eq!(stored["tables"][0]["DESCRIPTION"], "Alınan siparişler");
    assert_eq!(server.error(TABLES, json!({"limit": 0})).0, -32602);
}
