//! What the operator adds to a catalog: from TOML, from a spreadsheet, and from comments.

use crate::support::*;

const SHOP: &str = "
    CREATE TABLE musteri (no INTEGER PRIMARY KEY, kod TEXT);
    CREATE TABLE donem (firma INT, yil INT, PRIMARY KEY (firma, yil));
    CREATE TABLE siparis (alici INT, iskonto INT, f INT, y INT)";

const TOML: &str = r#"
    [table.SIPARIS]
    description = "Alınan siparişler; \"açık\" olanlar"
    caption = { tr = "Siparişler", en = "Orders" }

    [table.siparis.column.alici]
    ref_table = "MUSTERI"

    [table.siparis.column.iskonto]
    attributes.ui.visible = 1
    when."TUR = 'I'"."ui.visible" = 0
"#;

/// The same, as a data dictionary: a title, columns of its own, merged cells and empty rows.
const CSV: &str = "Veri sözlüğü;;;;;;;;;\r\n\r\n\
    Tablo;Kolon;Tip;Açıklama;Başlık (TR);caption_en;ref_table;attribute;value;when\r\n\
    SIPARIS;;;\"Alınan siparişler; \"\"açık\"\" olanlar\";Siparişler;Orders;;;;\r\n\
    ;alici ;INT;;;;MUSTERI;;;\r\n\
    ;;;;;;;;;\r\n\
    siparis;iskonto;INT;;;;;ui.visible;1;\r\n\
    siparis;iskonto;INT;;;;;ui.visible;0;TUR = 'I'\r\n";

fn annotated(name: &str, content: impl AsRef<[u8]>) -> Site {
    let keys = format!("annotations = '{name}'\nmax_age = 0\nmax_wait = '1m'");
    Site::new().file(name, content).sqlite("DB", SHOP).with(&keys)
}

fn describe(site: &Site) -> Value {
    serde_json::from_str(&site.run(&["call", DESCRIBE, "table=siparis"]).stdout).unwrap()
}

#[test]
fn toml_gives_references_attributes_captions_and_descriptions() {
    let server = annotated("a.toml", TOML).serve();
    let table = server.describe("siparis");
    assert_eq!(table["table"]["DESCRIPTION"], "Alınan siparişler; \"açık\" olanlar");
    assert_eq!(
        pick(&table["references_out"], &["COLUMN_NAME", "REFERENCED_TABLE"]),
        ["alici musteri"]
    );
    assert_eq!(
        pick(&table["localization"], &["LANGUAGE_CODE", "CAPTION"]),
        ["en Orders", "tr Siparişler"]
    );
    assert_eq!(
        pick(&table["attributes"], &["ATTRIBUTE_NAME", "ATTRIBUTE_VALUE", "FILTER_TEXT"]),
        ["ui.visible 1 null", "ui.visible 0 TUR = 'I'"]
    );
    assert_eq!(pick(&server.describe("musteri")["references_in"], &["TABLE_NAME"]), ["siparis"]);
    assert_eq!(
        server.result(SEARCH, json!({"text": "alinan", "scope": "DESCRIPTION"}))["total"]["byDescription"],
        1
    );
}

#[test]
fn a_csv_says_the_same_however_a_spreadsheet_saved_it() {
    let expected = describe(&annotated("a.toml", TOML));
    let with_tabs = CSV.replace(';', "\t").replace("ler\t \"", "ler; \"");
    let utf16: Vec<u8> =
        format!("\u{FEFF}{with_tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        CSV.into(),
        format!("\u{FEFF}sep=;\r\n{CSV}").into_bytes(),
        CSV.replace(';', ",").replace("ler, \"", "ler; \"").replace("\r\n", "\r").into_bytes(),
        encoding_rs::WINDOWS_1254.encode(CSV).0.into_owned(),
        utf16,
    ] {
        assert_eq!(
            describe(&annotated("a.csv", &bytes)),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_reference_may_have_several_columns_or_name_its_target_column() {
    let toml = "[[table.siparis.reference]]\ncolumns = ['f', 'y']\nref_table = 'donem'\n\
                [table.siparis.column.alici]\nref_table = 'musteri.kod'";
    let server = annotated("a.toml", toml).serve();
    let join = |tables| {
        server.result("ivd__join_path", json!({"tables": tables}))["paths"][0]["sql"].clone()
    };
    assert_has(join("siparis,donem"), &[".f", ".firma", ".y", ".yil"]);
    assert_has(join("siparis,musteri"), &[".alici", ".kod"]);
}

#[test]
fn tags_in_comments_count_and_leave_the_prose() {
    let comment = "Soru: satis@example.com, @ayse @caption.tr Sıra\n@ns.ref_table olcu_yok\n@ui.hidden 1 @when SIRA > 9\n@ns.ref_table ölçü";
    let script = format!(
        r#"{ERP} UPDATE "IVD$V_COLUMNS" SET DESCRIPTION = '{comment}' WHERE COLUMN_NAME = 'ADET'"#
    );
    let server = serve(&script);
    let table = server.describe("OZET");
    assert_eq!(table["columns"][0]["DESCRIPTION"], "Soru: satis@example.com, @ayse");
    assert_eq!(pick(&table["references_out"], &["REFERENCED_TABLE"]), ["ÖLÇÜ"]);
    assert_eq!(
        pick(&table["attributes"], &["ATTRIBUTE_NAME", "ATTRIBUTE_VALUE", "FILTER_TEXT"]),
        ["ui.hidden 1 SIRA > 9"]
    );
    assert_eq!(pick(&table["localization"], &["CAPTION"]), ["Sıra"]);
    assert_has(
        server.site.run(&["check"]).stdout,
        &["the comment of OZET.ADET", "no table olcu_yok"],
    );
}

#[test]
fn a_change_is_taken_up_and_a_broken_file_keeps_the_last_good_one() {
    let server = annotated("a.toml", "table.siparis.description = 'bir'").serve();
    let description = || server.describe("siparis")["table"]["DESCRIPTION"].clone();
    assert_eq!(description(), "bir");
    server.site.write("a.toml", "table.siparis.description = 'ikinci'");
    assert_eq!(description(), "ikinci");
    server.site.write("a.toml", "\ntable.siparis.description = 'üç");
    assert_eq!(description(), "ikinci");
    eventually("the warning", || server.process.log().contains("a.toml, line 2"));
    std::fs::remove_file(server.site.path("a.toml")).unwrap();
    assert_eq!(description(), "ikinci");
}

#[test]
fn a_file_that_is_rewritten_with_the_same_size_and_time_is_read() {
    for (name, text) in
        [("a.toml", "table.siparis.description = 'bir'"), ("a.csv", "table,comment\nsiparis,bir")]
    {
        let server = annotated(name, text).serve();
        let description = || server.describe("siparis")["table"]["DESCRIPTION"].clone();
        assert_eq!(description(), "bir");
        let file = std::fs::File::options().write(true).open(server.site.path(name)).unwrap();
        let time = file.metadata().unwrap().modified().unwrap();
        server.site.write(name, text.replace("bir", "iki"));
        file.set_modified(time).unwrap();
        assert_eq!(description(), "iki");
    }
}

#[test]
fn check_names_what_is_broken_or_matches_nothing() {
    for (file, content, problem) in [
        (
            "a.toml",
            "[table.sipars]\ndescription = 'x'",
            "line 1: there is no table sipars; did you mean siparis?",
        ),
        ("a.toml", "[table.siparis]\ndescripton = 'x'", "did you mean `description`?"),
        (
            "a.csv",
            "table,column,description\n\nsiparis,alicii,x",
            "line 3: siparis has no column alicii; did you mean alici?",
        ),
        (
            "a.csv",
            "table,column,description\nsiparis,f,\"open\nsiparis,y,x",
            "line 2: a quote is never closed",
        ),
        ("a.csv", "table,column,description\nsiparis,f,one, two", "line 2: the row has more cells"),
        ("a.csv", "table,column,descripton\nsiparis,f,x", "did you mean \"description\"?"),
        ("a.csv", "siparis,f,x", "no header"),
        ("a.csv", "table,column,about\nsiparis,f,x", "these headings are ignored: \"about\""),
        ("a.toml", "[term.x]\ntables = 'x_*'", "line 2: no table fits the pattern x_*"),
    ] {
        let check = annotated(file, content).run(&["check"]);
        assert!(!check.ok, "{check:?}");
        assert_has(check.stdout, &[problem]);
    }
}
