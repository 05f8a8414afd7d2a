//! `ivd__find_tables`. The questions and the tables that they need are model-labelled.

use super::*;

/// No comments, no keys, and few whole words.
const CRYPTIC: &str = "
    CREATE TABLE STK_HRK (STK_KOD, MIK, TRH); CREATE TABLE STKKART (STK_KOD, STK_ADI);
    CREATE TABLE CARHAR (CAR_KOD, BORC, ALACAK); CREATE TABLE CUSTADDR (CUSTNO, STREET);
    CREATE TABLE PURCHORDHDR (VENDNO, ORDDATE); CREATE TABLE EMPSAL (EMPNO, AMT);
    CREATE TABLE SIPARISDETAYLARI (MIKTARI); CREATE TABLE TBLFATUIRS (TUTAR);
    CREATE TABLE GYROSCP_CALIB (DRIFT); CREATE TABLE T001 (BUKRS); CREATE TABLE T002 (SPRAS);";

fn found(server: &Endpoint, question: &str, limit: usize) -> Vec<String> {
    let result = server.result(FIND, json!({"question": question, "limit": limit}));
    pick(&result["tables"], &["TABLE_NAME"])
}

#[track_caller]
fn assert_finds(server: &Endpoint, limit: usize, cases: &[(&str, &str)]) {
    let missed = cases.iter().filter_map(|(question, wanted)| {
        let found = found(server, question, limit);
        let has_all = wanted.split(' ').all(|name| found.iter().any(|it| it == name));
        (!has_all).then(|| format!("{question}: {found:?}"))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_question_in_either_language_finds_its_tables() {
    let server = demo();
    assert_finds(
        &server,
        5,
        &[
            ("Which customers have overdue invoices?", "CARI FATURA"),
            ("Quantity of each product in each warehouse", "STOK STOK_HAREKET DEPO"),
            ("Salaries of employees per branch", "PERSONEL SUBE"),
            ("Vadesi geçmiş faturaları olan müşteriler", "CARI FATURA"),
            ("İstanbul'daki müşterilerimizin adresleri", "CARI CARI_ADRES"),
            ("subelere gore calisanlarin maaslari", "PERSONEL SUBE"),
            ("Hangi siparişte hangi ürünler var?", "SIPARIS SIPARIS_SATIR STOK"),
        ],
    );
    assert_finds(
        &server,
        1,
        &[
            ("faturalar", "FATURA"),
            ("fatrualar", "FATURA"),
            ("warehuoses", "DEPO"),
            ("STOK_HAREKET", "STOK_HAREKET"),
            ("NS_CARI_HAREKET", "CARI_HAREKET"),
            ("chart of accounts", "HESAP_PLANI"),
            ("yevmiye", "MUHASEBE_FIS"),
            ("nakit", "TAHSILAT"),
        ],
    );
}

#[test]
fn abbreviated_and_glued_names_are_found_by_whole_words() {
    assert_finds(
        &serve(CRYPTIC),
        1,
        &[
            ("stok hareketleri", "STK_HRK"),
            ("inventory movements", "STK_HRK"),
            ("cari hareketleri", "CARHAR"),
            ("customer addresses", "CUSTADDR"),
            ("müşterilerin adresleri", "CUSTADDR"),
            ("purchase orders by supplier", "PURCHORDHDR"),
            ("çalışanların maaşları", "EMPSAL"),
            ("order details", "SIPARISDETAYLARI"),
            ("invoices", "TBLFATUIRS"),
            ("gyroscope calibration", "GYROSCP_CALIB"),
            ("what is in T002", "T002"),
        ],
    );
}

#[test]
fn a_link_table_comes_with_the_two_that_it_links_and_a_hub_brings_nobody() {
    let mut script = "CREATE TABLE usr (id INTEGER PRIMARY KEY);".to_owned();
    for table in ["aa", "bb", "cc", "dd", "student", "course"] {
        script += &format!("CREATE TABLE {table} (id INTEGER PRIMARY KEY, o REFERENCES usr);");
    }
    let server =
        serve(&format!("{script} CREATE TABLE zz (p REFERENCES student, q REFERENCES course)"));
    assert_finds(&server, 3, &[("students of each course", "student course zz")]);
}

#[test]
fn a_result_names_views_and_the_columns_that_matched() {
    let server = serve(ERP);
    let result = server.result(FIND, json!({"question": "vergi levhası"}));
    assert_eq!(keys(&result)[..3], ["database", "question", "tables"]);
    assert_eq!(pick(&result["tables"], &["TABLE_NAME", "MATCHED_COLUMNS"])[0], r#"HESAP ["AD"]"#);
    assert_eq!(result["tables"][0]["OTHER_COLUMNS"], json!(["HESAP_NO", "ANA_NO"]));
    assert!(!result.to_string().contains("NS_HESAP"), "{result}");
    // Only the storage table has the column YETKI.
    assert_eq!(found(&server, "yetki güvenliği", 10), [""; 0]);
}

#[test]
fn what_an_endpoint_hides_is_neither_found_nor_joined_through() {
    let server = Site::new()
        .config("[[endpoint]]\npath = '/mcp'\n[[endpoint]]\npath = '/few'\nexclude = ['payroll', 'staff.salary']")
        .sqlite("DB", "CREATE TABLE staff (id INTEGER PRIMARY KEY, salary); CREATE TABLE bank (id INTEGER PRIMARY KEY);
            CREATE TABLE payroll (s REFERENCES staff, b REFERENCES bank)")
        .serve();
    assert_finds(&server, 2, &[("salary payroll", "staff payroll")]);
    assert_eq!(clauses(&server, json!("staff, bank")).len(), 1);
    let few = server.at("/few");
    assert_eq!(found(&few, "salary payroll", 10), [""; 0]);
    assert_eq!(clauses(&few, json!("staff, bank")), [""; 0]);
    assert_eq!(
        few.result(DIAGRAM, json!({"tables": "staff", "depth": 3}))["tables"],
        json!(["staff"])
    );
}

#[test]
fn the_index_follows_a_change_of_the_schema() {
    let server = Site::new().sqlite("DB", "").with("max_age = '0s'").serve();
    assert_eq!(found(&server, "invoices", 10), [""; 0]);
    server.site.execute("DB", "CREATE TABLE invoice (id)");
    eventually("the new table", || found(&server, "invoices", 10) == ["invoice"]);
}

#[test]
fn an_empty_huge_or_meaningless_question_gets_a_clear_answer() {
    let server = serve(ERP);
    for (question, cause) in
        [(" ".to_owned(), "missing or empty"), ("hesap ".repeat(400), "over 2000 bytes")]
    {
        let (code, message) = server.error(FIND, json!({"question": question}));
        assert_eq!(code, -32602);
        assert_has(message, &["`question`", cause]);
    }
    for question in ["?!", "what is the", "qqqq \u{0} 😀 \u{301} 表 ǅ½", &"z".repeat(2000)] {
        assert_has(&server.result(FIND, json!({"question": question}))["notes"], &["No table has"]);
    }
    let long: String = (0..99).map(|number| format!("hesap{number} ")).collect();
    assert_has(&server.result(FIND, json!({"question": long}))["notes"], &["first 32 words"]);
}

#[test]
fn a_question_about_sales_finds_the_invoices() {
    let server = demo();
    for question in ["sales last month", "bu ayki satışlar", "who bought the most"] {
        assert!(found(&server, question, 5).contains(&"FATURA".to_owned()), "{question}");
    }
}

#[test]
fn the_result_says_which_table_stands_for_each_entity_and_ends_with_more_names() {
    let entities = ["client|customer", "invoice line", "", "volcano"];
    let result =
        demo().result(FIND, json!({"question": "sales", "entities": entities, "limit": 3}));
    let first = |at: usize| &result["entities"][at]["tables"][0];
    assert_eq!(
        [first(0), first(1), first(2)],
        [&json!("CARI"), &json!("FATURA_SATIR"), &Value::Null]
    );
    assert_has(&result["notes"], &["has no tables"]);
    assert_eq!(keys(&result).last(), Some(&"more_tables"));
    assert!(texts(&result["more_tables"]).contains(&"STOK"), "{result}");
}

#[test]
fn too_many_entities_are_refused_and_too_long_a_one_is_cut() {
    let server = serve(ERP);
    let (code, message) = server.error(FIND, json!({"question": "x", "entities": vec!["a"; 100]}));
    assert_eq!(code, -32602);
    assert_has(message, &["`entities` has 100 items", "at most 12"]);
    let long = json!({"question": "x", "entities": ["hesap|".repeat(99), "|", "?"]});
    assert_has(&server.result(FIND, long)["notes"], &["first 6 names"]);
}

#[test]
fn a_family_is_one_row_whose_variant_the_caller_can_choose() {
    let tenant = |at| {
        format!(
            "CREATE TABLE t{at:02}_invoice (id, total); CREATE TABLE t{at:02}_client (id, name);"
        )
    };
    let server = serve(&(1..=20).map(tenant).collect::<String>());
    let rows = |variant: &str| {
        let result = server
            .result(FIND, json!({"question": "invoice totals by client", "variant": variant}));
        let mut rows = pick(&result["tables"], &["TABLE_NAME", "PATTERN", "MORE_VARIANTS"]);
        rows.sort();
        rows
    };
    assert_eq!(rows(""), ["t01_client t*_client 8", "t01_invoice t*_invoice 8"]);
    assert_eq!(rows("17"), ["t17_client t*_client 8", "t17_invoice t*_invoice 8"]);
    let (code, message) = server.error(FIND, json!({"question": "invoice", "variant": "99"}));
    assert_eq!(code, -32602);
    assert_has(message, &["variant 99", "20, such as 01, 02"]);
}
