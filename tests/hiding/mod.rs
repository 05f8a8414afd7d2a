//! What an endpoint's patterns hide is in no answer.

mod arbitrary;
mod names;

use crate::support::*;

/// Each hidden name holds `gizli` or `maas`, and is used wherever a name can be.
const FIRM: &str = "
    CREATE TABLE NS_GIZLI_BORDRO (id INTEGER PRIMARY KEY, kisi INT REFERENCES personel, net INT);
    CREATE VIEW GIZLI_BORDRO AS SELECT * FROM NS_GIZLI_BORDRO;
    CREATE TABLE personel (
      id INTEGER PRIMARY KEY, ad TEXT, maas INT UNIQUE, son INT REFERENCES NS_GIZLI_BORDRO, yillik INT AS (maas * 12),
      CONSTRAINT maas_pozitif CHECK (maas > 0), CONSTRAINT ad_dolu CHECK (ad <> ''));
    CREATE TABLE izin (kisi INT REFERENCES personel, dilim INT CONSTRAINT fk_maas REFERENCES personel (maas));
    CREATE INDEX by_pay ON personel (ad, maas);
    CREATE INDEX well_paid ON personel (ad) WHERE maas > 9;
    CREATE VIEW ozet AS SELECT count(*) AS adet FROM gizli_bordro;
    CREATE TRIGGER yeni AFTER INSERT ON personel BEGIN INSERT INTO NS_GIZLI_BORDRO (net) VALUES (NEW.maas); END";

const ANNOTATIONS: &str = "
    [table.personel.column.maas]\ncaption.en = 'Maas in English'\nattributes.ui.width = 9
    [table.personel.column.ad]\nwhen.'maas > 0'.ui.required = 1
    [table.izin.column.kisi]\nref_table = 'GIZLI_BORDRO'";

/// Asks every tool about everything, in words that hold no hidden name themselves.
fn everything_said(endpoint: &Endpoint) -> String {
    let names = "personel izin ozet yeni by_pay well_paid GIZL_BORDRO BORDRO a i";
    said_about(endpoint, &names.split(' ').collect::<Vec<_>>())
}

/// What every tool, completion and prompt says of each name, in lower case. The first is a table's.
fn said_about(endpoint: &Endpoint, names: &[&str]) -> String {
    let tools = pick(&endpoint.rpc("tools/list", json!({}))["result"]["tools"], &["name"]);
    let mut said = Vec::new();
    for name in names {
        let arguments = json!({
            "table": name, "object": name, "name": name, "text": name, "question": name, "scope": "ALL",
            "limit": 50, "tables": [name, names[0]], "sql": format!("SELECT maa FROM {name}"), "topic": "start",
        });
        said.extend(
            tools
                .iter()
                .filter(|tool| tool.starts_with("ivd__"))
                .map(|tool| endpoint.call(tool, arguments.clone())),
        );
        said.push(endpoint.call(DESCRIBE, json!({"table": name, "format": "ddl"})));
        said.push(endpoint.call(DESCRIBE, json!({"table": name, "sections": "all"})));
    }
    for template in
        endpoint.rpc("resources/templates/list", json!({}))["result"]["resourceTemplates"]
            .as_array()
            .unwrap()
    {
        let reference = json!({"type": "ref/resource", "uri": template["uriTemplate"]});
        said.push(endpoint.rpc(
            "completion/complete",
            json!({"ref": reference, "argument": {"name": "table", "value": ""}}),
        ));
    }
    for prompt in pick(&endpoint.rpc("prompts/list", json!({}))["result"]["prompts"], &["name"]) {
        let (reference, arguments) = (
            json!({"type": "ref/prompt", "name": prompt}),
            json!({"table": names[0], "question": "ad"}),
        );
        let column = json!({"ref": reference, "argument": {"name": "column", "value": ""}, "context": {"arguments": arguments}});
        said.push(endpoint.rpc("completion/complete", column));
        said.push(endpoint.rpc("prompts/get", json!({"name": prompt, "arguments": arguments})));
    }
    said.push(endpoint.rpc("resources/list", json!({})));
    json!(said).to_string().to_lowercase()
}

#[track_caller]
fn assert_lacks(said: &str, hidden: &[&str]) {
    for name in hidden {
        let before = |at: usize| said.floor_char_boundary(at.saturating_sub(300));
        assert_eq!(said.find(name).map(|at| &said[before(at)..at + name.len()]), None);
    }
}

/// The bytes of an endpoint's packed file, as text in lower case.
fn packed(site: &Site, endpoint: &str) -> String {
    let ran = site.run(&["pack", "--endpoint", endpoint, "--output", "packed.wasm"]);
    assert!(ran.ok, "{ran:?}");
    String::from_utf8_lossy(&std::fs::read(site.path("packed.wasm")).unwrap()).to_ascii_lowercase()
}

fn firm(patterns: &str) -> Served {
    let endpoints = format!(
        "[[endpoint]]\nshow_source = true\n{patterns}\n[[endpoint]]\npath = '/all'\nshow_source = true"
    );
    Site::new()
        .config(&endpoints)
        .file("a.toml", ANNOTATIONS)
        .sqlite("DB", FIRM)
        .with("annotations = 'a.toml'")
        .serve()
}

#[test]
fn no_answer_holds_a_hidden_name() {
    let server = firm("exclude = ['gizli*', 'PERSONEL.MAAS']");
    assert_has(
        everything_said(&server.at("/all")),
        &["gizli_bordro", "maas_pozitif", "new.maas", "maas * 12"],
    );
    let said = everything_said(&server);
    assert_has(&said, &["ad_dolu", "yillik"]);
    assert_lacks(&said, &["gizli", "maas"]);
}

#[test]
fn a_hidden_table_looks_like_one_that_never_was() {
    let server = firm("exclude = 'GIZLI_BORDRO'");
    for name in ["GIZLI_BORDRO", "NS_GIZLI_BORDRO"] {
        assert_eq!(server.describe(name)["found"], false);
    }
    assert_eq!(server.result(SEARCH, json!({"text": "net"}))["total"]["byName"], 0);
    assert_eq!(
        pick(&server.describe("personel")["references_in"], &["TABLE_NAME", "COLUMN_NAME"]),
        ["izin kisi", "izin dilim"]
    );
}

#[test]
fn include_shows_only_what_it_names_and_exclude_wins() {
    let server = firm("include = ['personel.?d', 'izin', 'ozet']\nexclude = 'ozet'");
    assert_eq!(pick(&server.describe("personel")["columns"], &["COLUMN_NAME"]), ["id", "ad"]);
    assert_eq!(
        ["izin", "ozet", "GIZLI_BORDRO"].map(|name| server.describe(name)["found"].clone()),
        [true, false, false]
    );
}

#[test]
fn nothing_hidden_passes_through_the_ivd_views() {
    let change = r#"
        ALTER TABLE "IVD$V_RELATIONS" ADD KOSUL DEFAULT 'SIPARIS.TOPLAM > 0';
        ALTER TABLE "IVD$OBJECTS" ADD KAYNAK DEFAULT 'UPDATE OZET SET ADET = 1';
        INSERT INTO "IVD$V_ATTRIBUTES" VALUES ('KALEM', 'SIRA', 'ns.lookup', 'SIPARIS.TOPLAM', NULL);
        INSERT INTO "IVD$OBJECTS" VALUES ('PARAMETER', 'TOPLAM', 'SP_HESAP_OZETI', NULL, 0, NULL)"#;
    let endpoints = r#"endpoint = [
        { path = "/all" },
        { path = "/mcp", exclude = ["OZET", '"SIPARIS".[TOPLAM]'] },
        { path = "/few", include = ["KALEM", "KALME"] },
    ]"#;
    let server = Site::new().config(endpoints).sqlite("DB", &format!("{ERP}{change}")).serve();
    let said = |path| {
        let endpoint = server.at(path);
        endpoint.describe("KALEM").to_string()
            + &endpoint.text(SEARCH, json!({"text": "A", "scope": "ALL"}))
    };
    assert_has(
        said("/all"),
        &["TOPLAM > 0", "UPDATE OZET", "ns.lookup", "PARAMETER", "SP_HESAP_OZETI"],
    );
    assert!(
        !said("/mcp").contains("TOPLAM") && !said("/mcp").contains("UPDATE OZET"),
        "{}",
        said("/mcp")
    );
    assert!(!said("/few").contains("SP_HESAP_OZETI"));
    let checked = server.site.run(&["check"]).stdout;
    assert!(
        checked.contains("\"KALME\" matches nothing")
            && checked.matches("matches nothing").count() == 1,
        "{checked}"
    );
}
