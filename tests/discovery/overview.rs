//! `ivd__overview`.

use super::*;

fn tables_of(overview: &Value) -> Vec<&str> {
    overview["areas"].as_array().unwrap().iter().flat_map(|area| texts(&area["tables"])).collect()
}

#[test]
fn a_small_catalog_is_mapped_whole_and_by_its_views() {
    let server = demo();
    let overview = server.result(OVERVIEW, json!({}));
    let tables = tables_of(&overview);
    assert_eq!(overview["total"], tables.len());
    assert_eq!(overview["total"], server.result("ivd__list_tables", json!({}))["total"]);
    assert_eq!(overview["truncated"], false);
    assert!(tables.contains(&"CARI") && !tables.contains(&"NS_CARI"), "{tables:?}");
    assert!(overview["descriptions"]["CARI"].is_string(), "{overview}");
}

#[test]
fn an_area_opens_by_a_table_or_by_a_word() {
    let server = demo();
    for area in ["FATURA", "fatura_satir", "invoices"] {
        let overview = server.result(OVERVIEW, json!({"area": area}));
        let tables = tables_of(&overview);
        assert!(tables.contains(&"FATURA") && tables.contains(&"FATURA_SATIR"), "{tables:?}");
        assert_eq!(overview["areas"].as_array().unwrap().len(), 1);
    }
    let (code, message) = server.error(OVERVIEW, json!({"area": "volcano"}));
    assert_eq!(code, -32602);
    assert_has(message, &["volcano", "Leave `area` out"]);
}

#[test]
fn a_large_catalog_is_cut_to_8000_bytes_with_its_core_first() {
    let table = |at: usize| {
        let (name, parent) = (format!("ş\"\"{}_{at}", "x".repeat(at % 90)), at % 3);
        format!("CREATE TABLE \"{name}\" (c{at}, p REFERENCES zz{parent});")
    };
    let core = |at: usize| format!("CREATE TABLE zz{at} (k{at} INTEGER PRIMARY KEY);");
    let server = serve(&(0..600).map(table).chain((0..3).map(core)).collect::<String>());
    for (arguments, first) in [(json!({}), "zz"), (json!({"area": "ş\"_0"}), "ş")] {
        let text = server.text(OVERVIEW, arguments);
        assert!((7_000..=8_000).contains(&text.len()), "{} bytes", text.len());
        let overview: Value = serde_json::from_str(&text).unwrap();
        assert!(tables_of(&overview)[0].starts_with(first), "{overview}");
        assert_eq!(overview["truncated"], true);
        assert_has(&overview["notes"], &["most central"]);
    }
}

#[test]
fn an_empty_catalog_has_an_empty_map() {
    let overview = serve("").result(OVERVIEW, json!({}));
    assert_eq!((&overview["total"], &overview["areas"]), (&json!(0), &json!([])));
}
