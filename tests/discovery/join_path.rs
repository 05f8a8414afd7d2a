//! Which joins `ivd__join_path` chooses, and what it says of them.

use super::*;

fn path(server: &Endpoint, tables: &str) -> Value {
    server.result(JOIN, json!({"tables": tables}))["paths"][0].clone()
}

#[test]
fn a_link_table_is_added_and_rows_that_multiply_are_pointed_out() {
    let server = demo();
    let best = path(&server, "siparis, NS_STOK");
    assert_eq!(
        best["sql"],
        "FROM SIPARIS JOIN SIPARIS_SATIR ON SIPARIS_SATIR.SIPARIS_NO = SIPARIS.SIPARIS_NO \
         JOIN STOK ON SIPARIS_SATIR.STOK_NO = STOK.STOK_NO"
    );
    assert_eq!(
        pick(&best["joins"], &["table", "cardinality"]),
        ["SIPARIS_SATIR one-to-many", "STOK many-to-one"]
    );
    assert_eq!((&best["multiplies_rows"], &best["guessed"]), (&json!(true), &json!(false)));
    assert_has(&best["notes"], &["SIPARIS_SATIR multiplies rows"]);
    assert_eq!(path(&server, "FATURA_SATIR, CARI")["multiplies_rows"], false);
    let rivals = server.result(JOIN, json!({"tables": "FATURA, SIPARIS"}))["paths"].to_string();
    assert!(
        rivals.contains("JOIN CARI ON") && !rivals.contains("CARI_HAREKET"),
        "a detour: {rivals}"
    );
    assert_has(&path(&server, "TAHSILAT, CARI, FATURA")["notes"], &["only share CARI"]);
    assert_has(
        &path(&server, "MUHASEBE_FIS, DONEM")["sql"],
        &["MUHASEBE_FIS.FIRMA_NO = DONEM.FIRMA_NO AND MUHASEBE_FIS.YIL = DONEM.YIL"],
    );
    let declared = path(&server, "DEPO, PERSONEL");
    assert_eq!(
        declared["sql"],
        "FROM DEPO JOIN PERSONEL ON DEPO.SORUMLU_NO = PERSONEL.PERSONEL_NO"
    );
    assert_eq!(
        pick(&declared["joins"], &["origin", "key_assumed", "optional"]),
        ["ref_table true true"]
    );
}

#[test]
fn competing_references_are_each_offered_and_a_repeated_table_gets_an_alias() {
    let server = demo();
    let paths = server.result(JOIN, json!({"tables": ["SIPARIS", "CARI_ADRES"]}))["paths"].clone();
    assert_has(&paths[0], &["ON SIPARIS.FATURA_ADRES_NO", "Billing address", "References compete"]);
    assert_has(&paths[1], &["ON SIPARIS.SEVK_ADRES_NO", "Delivery address"]);
    assert_eq!(
        path(&server, "SIPARIS, CARI_ADRES, CARI_ADRES")["sql"],
        "FROM SIPARIS JOIN CARI_ADRES t1 ON SIPARIS.FATURA_ADRES_NO = t1.ADRES_NO \
         JOIN CARI_ADRES t2 ON SIPARIS.SEVK_ADRES_NO = t2.ADRES_NO"
    );
    assert_eq!(
        clauses(&server, json!("PERSONEL, PERSONEL")),
        [
            "FROM PERSONEL t1 JOIN PERSONEL t2 ON t1.YONETICI_NO = t2.PERSONEL_NO",
            "FROM PERSONEL t1 JOIN PERSONEL t2 ON t2.YONETICI_NO = t1.PERSONEL_NO"
        ]
    );
}

#[test]
fn a_hub_is_gone_through_only_where_it_is_named() {
    // One is known by its name, and the other by how many tables have it.
    for column in ["created_by", "o"] {
        let mut script = "CREATE TABLE usr (id INTEGER PRIMARY KEY);".to_owned();
        for (table, parent) in
            [("a", "a"), ("b", "a"), ("c", "b"), ("d", "c"), ("e", "d"), ("lone", "lone")]
        {
            script += &format!(
                "CREATE TABLE {table} (id INTEGER PRIMARY KEY, up REFERENCES {parent}, {column} REFERENCES usr);"
            );
        }
        let server = serve(&script);
        let paths = server.result(JOIN, json!({"tables": "a, e"}))["paths"].clone();
        assert_eq!(pick(&paths, &["tables"]), [r#"["a","b","c","d","e"]"#]);
        assert_eq!(path(&server, "usr, e")["tables"], json!(["usr", "e"]));
        assert_has(&path(&server, "usr, a, c")["sql"], &["b.up = a.id", "c.up = b.id"]);
        let apart = server.result(JOIN, json!({"tables": "a, lone"}));
        assert_eq!(apart["paths"], json!([]));
        assert_has(&apart["notes"], &["only share usr"]);
        assert_has(&path(&server, "a, lone, usr")["notes"], &["only share usr", "hub"]);
    }
}

#[test]
fn where_no_keys_are_declared_joins_are_guessed_and_labelled() {
    let server = serve(
        "CREATE TABLE dim_customer (customer_key INTEGER, name TEXT); CREATE TABLE dim_date (date_key INTEGER);
         CREATE TABLE products (id INTEGER); CREATE TABLE store (id INTEGER); CREATE TABLE other (id INTEGER);
         CREATE TABLE fact_sales (id INTEGER, customer_key INTEGER, ProductID BIGINT, order_date_key INTEGER,
           ship_date_key INTEGER, store_id TEXT)",
    );
    let best = path(&server, "dim_customer, products");
    assert_eq!(
        best["sql"],
        "FROM dim_customer JOIN fact_sales ON fact_sales.customer_key = dim_customer.customer_key \
         JOIN products ON fact_sales.ProductID = products.id"
    );
    assert_eq!(
        (pick(&best["joins"], &["origin"]), &best["guessed"]),
        (vec!["guess".to_owned(); 2], &json!(true))
    );
    assert_has(&best["notes"], &["products.id is a guess: the column bears the table's name"]);
    assert_eq!(clauses(&server, json!("fact_sales, dim_date")).len(), 2);
    // The types differ in one case, and in the other only `id` is alike.
    assert_eq!(clauses(&server, json!("fact_sales, store")), [""; 0]);
    assert_eq!(clauses(&server, json!("fact_sales, other")), [""; 0]);
}

#[test]
fn a_view_joins_by_its_storage_tables_keys_but_by_no_column_that_it_lacks() {
    let server = serve(ERP);
    // NS_SIPARIS.SEVK_NO refers to NS_HESAP too, but the view's column says otherwise.
    assert_eq!(
        clauses(&server, json!("NS_SIPARIS, NS_HESAP")),
        ["FROM SIPARIS JOIN HESAP ON SIPARIS.HESAP_NO = HESAP.HESAP_NO"]
    );
    for tables in ["HESAP, KALEM", "NS_IZ, HESAP"] {
        let result = server.result(JOIN, json!({"tables": tables}));
        assert!(result["found"] == true && !result.to_string().contains("YETKI"), "{result}");
    }
}

#[test]
fn unknown_unconnected_and_too_many_tables_get_a_clear_answer() {
    let server = serve(ERP);
    for (tables, note) in [
        ("HESAP, SIPRAIS", "The nearest names: SIPARIS"),
        ("HESAP, OZET", "from HESAP to OZET"),
        ("OZET, OZET", "OZET a second time"),
    ] {
        let result = server.result(JOIN, json!({"tables": tables}));
        assert_eq!((&result["found"], &result["paths"]), (&json!(false), &json!([])));
        assert_has(&result["notes"], &[note]);
    }
    for tables in [json!([]), json!(["HESAP"]), json!(vec!["HESAP"; 11]), json!([1, 2])] {
        let (code, message) = server.error(JOIN, json!({"tables": tables}));
        assert_eq!(code, -32602);
        assert_has(message, &["`tables`"]);
    }
}

#[test]
fn three_tables_join_by_their_own_references_and_by_no_detour() {
    let server = demo();
    assert_has(&path(&server, "SIPARIS,CARI,CARI_ADRES")["sql"], &["_ADRES_NO"]);
    let tables = json!({"tables": "FATURA,FATURA_SATIR,STOK,CARI"});
    let paths = server.result(JOIN, tables)["paths"].to_string();
    assert!(paths.contains("JOIN STOK ") && !paths.contains("STOK_TEDARIKCI"), "{paths}");
}

#[test]
fn a_guess_takes_the_key_of_the_same_name_and_knows_a_header_table() {
    let server = serve(
        "CREATE TABLE dim_account (account_id INT, account_key INT); CREATE TABLE fact_sum (account_key INT);
         CREATE TABLE bill_header (bill_id INT); CREATE TABLE bill_detail (bill_id INT, line INT)",
    );
    assert_has(&path(&server, "fact_sum,dim_account")["sql"], &["dim_account.account_key"]);
    let header = path(&server, "bill_header,bill_detail");
    assert_has(&header["sql"], &["bill_detail.bill_id = bill_header.bill_id"]);
}

#[test]
fn the_tables_that_can_be_reached_are_joined_and_the_other_gets_candidates() {
    let server = serve(
        "CREATE TABLE zone (id INT PRIMARY KEY); CREATE TABLE party (id INT PRIMARY KEY);
         CREATE TABLE sale (id INT PRIMARY KEY, buyer INT REFERENCES party, route_ref INT)",
    );
    let result = server.result(JOIN, json!({"tables": "zone, sale, party"}));
    assert_eq!((&result["found"], &result["unreached"]), (&json!(false), &json!(["zone"])));
    assert_eq!(result["paths"][0]["sql"], "FROM sale JOIN party ON sale.buyer = party.id");
    assert_eq!(pick(&result["candidates"], &["on"]), ["sale.route_ref = zone.id"]);
    assert_has(&result["notes"], &["from sale to zone", "weak guesses"]);
}

#[test]
fn a_unique_index_makes_a_join_one_to_one() {
    let server = serve(
        "CREATE TABLE usr (id INT PRIMARY KEY); CREATE TABLE card (id INT PRIMARY KEY, usr_id INT REFERENCES usr);
         CREATE TABLE seat (id INT PRIMARY KEY, usr_id INT REFERENCES usr, taken INT);
         CREATE UNIQUE INDEX i ON card (usr_id); CREATE UNIQUE INDEX j ON seat (usr_id) WHERE taken",
    );
    assert_eq!(path(&server, "usr, card")["joins"][0]["cardinality"], "one-to-one");
    assert_eq!(path(&server, "usr, seat")["joins"][0]["cardinality"], "one-to-many");
    let drawn = server.result(DIAGRAM, json!({"tables": "usr"}));
    assert_has(
        drawn["mermaid"].as_str().unwrap(),
        &[r#""card" |o--o| "usr""#, r#""seat" }o--o| "usr""#],
    );
}

#[test]
fn a_condition_is_part_of_the_join_and_standing_filters_come_with_it() {
    let annotations = "[table.bill]\nfilter = 'void = 0 or void is null'\n[table.entry.column]\n\
        source = { ref_table = 'bill', when = 'kind = 2' }\nslip_id.not_ref_table = 'slip'";
    let script =
        "CREATE TABLE bill (id INT PRIMARY KEY, void INT); CREATE TABLE slip (id INT PRIMARY KEY);
        CREATE TABLE entry (id INT PRIMARY KEY, kind INT, source INT, slip_id INT)";
    let site = Site::new().file("a.toml", annotations).sqlite("DB", script);
    let server = site.with("annotations = 'a.toml'").serve();
    let best = path(&server, "entry, bill");
    assert_eq!(best["sql"], "FROM entry JOIN bill ON entry.source = bill.id AND entry.kind = 2");
    assert_eq!(best["where"], "(bill.void = 0 OR bill.void IS NULL)");
    assert_eq!(clauses(&server, json!("entry, slip")), [""; 0]);
    assert_has(
        &server.result(DIAGRAM, json!({"tables": "bill"}))["mermaid"],
        &["source when kind"],
    );
}

#[test]
fn every_tool_follows_the_view_where_its_storage_table_disagrees() {
    let script = "CREATE TABLE DEPO (DEPO_NO INT PRIMARY KEY); CREATE TABLE SUBE (SUBE_NO INT PRIMARY KEY);
        CREATE TABLE NS_X (X_NO INT PRIMARY KEY, YER INT REFERENCES DEPO); CREATE VIEW X AS SELECT * FROM NS_X";
    let site = Site::new().file("a.csv", "table,column,ref_table\nX,YER,SUBE").sqlite("DB", script);
    let server = site.with("annotations = 'a.csv'").serve();
    assert_eq!(pick(&server.describe("X")["references_out"], &["REFERENCED_TABLE"]), ["SUBE"]);
    assert_eq!(clauses(&server, json!("X, SUBE")), ["FROM X JOIN SUBE ON X.YER = SUBE.SUBE_NO"]);
    assert_eq!(clauses(&server, json!("X, DEPO")), [""; 0]);
    assert_eq!(texts(&server.result(DIAGRAM, json!({"tables": "X"}))["tables"]), ["X", "SUBE"]);
    let sql = "SELECT 1 FROM X JOIN DEPO ON X.X_NO = DEPO.DEPO_NO";
    assert!(!server.result("ivd__check_sql", json!({"sql": sql})).to_string().contains("YER"));
}

#[test]
fn the_variant_is_chosen_by_name_and_never_crossed() {
    let firm = |firm: &str| {
        format!(
            "CREATE TABLE F_{firm}_BUYER (ID INT PRIMARY KEY, NAME TEXT, TOWN TEXT);
             CREATE TABLE F_{firm}_BILL (ID INT PRIMARY KEY, BUYERID INT, TOTAL INT);"
        )
    };
    let server = serve(&["001", "002"].map(firm).concat());
    let asked = json!({"tables": "F_001_BILL, F_001_BUYER", "variant": "002"});
    assert_eq!(
        server.result(JOIN, asked)["paths"][0]["sql"],
        "FROM F_002_BILL JOIN F_002_BUYER ON F_002_BILL.BUYERID = F_002_BUYER.ID"
    );
    let crossing = server.result(JOIN, json!({"tables": "F_001_BILL, F_002_BUYER"}));
    assert_eq!(crossing["paths"], json!([]));
    assert_has(&crossing["notes"], &["different variants", "Name F_001_BUYER instead"]);
    let (code, message) =
        server.error(JOIN, json!({"tables": "F_001_BILL, F_001_BUYER", "variant": "9"}));
    assert_eq!(code, -32602);
    assert_has(message, &["001, 002"]);
}
