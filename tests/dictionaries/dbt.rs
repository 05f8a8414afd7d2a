use super::*;
use ivd_testbed::databases::postgres;
use ivd_testbed::{install, process, workspace};
use std::process::Command;

/// Builds the fixture's project in a database, and gives the manifest that dbt wrote.
fn run_dbt(database: &ServedDatabase) -> String {
    let installed = install::pip("dbt", &["dbt-core==1.10.23", "dbt-postgres==1.9.1"]).unwrap();
    let (project, output) = (workspace().join("tests/fixtures/dbt"), tempfile::tempdir().unwrap());
    let mut dbt = Command::new(installed.join("bin/dbt"));
    dbt.args(["build", "--exclude", "unbuilt", "--no-version-check"]).current_dir(project);
    dbt.env("DBT_TARGET_PATH", output.path()).env("DBT_LOG_PATH", output.path());
    dbt.env("SHOP_PORT", database.server.port().to_string()).env("SHOP_DATABASE", &database.name);
    process::output(dbt.env("DO_NOT_TRACK", "1")).unwrap();
    std::fs::read_to_string(output.path().join("manifest.json")).unwrap()
}

#[test]
fn a_manifest_gives_descriptions_references_and_values() {
    let database = postgres::BRAND.database().unwrap();
    let sources = "CREATE SCHEMA raw; CREATE TABLE raw.firms (id integer);
                   CREATE TABLE raw.crm_person (id integer, country text, firm integer);";
    run(&database, sources);
    let manifest = run_dbt(&database);
    let site = site(&database.url()).with("annotations = 'manifest.json'");
    let server = site.file("manifest.json", &manifest).serve();
    assert_eq!(
        meaning(&server, "sales_order"),
        [
            "- Müşteri siparişleri.",
            "Buyer Who ordered.",
            "-> Buyer customers",
            "-> payer customers",
            "-> payer raw.firms",
            r"status ns.values open|paid\|closed",
            "priority ns.values 1|2",
        ]
    );
    assert_eq!(
        meaning(&server, "customers"),
        ["- One row for each customer.", "-> referrer customers"]
    );
    assert_eq!(meaning(&server, "countries"), ["- ISO 3166 countries."]);
    assert_eq!(
        meaning(&server, "raw.crm_person"),
        ["- People, as the CRM exports them.", "-> country countries", "-> firm raw.firms"]
    );
    assert_has(join(&server, ["sales_order", "raw.firms"]), &["payer_kind = 'firm'"]);
    let to_country = join(&server, ["raw.crm_person", "countries"]);
    assert!(to_country.contains("code") && !to_country.contains("100"), "{to_country}");
    assert!(server.site.run(&["check"]).ok);

    for (changed, message) in [
        (
            manifest.replace("/manifest/v12.json", "/manifest/v13.json"),
            "a dbt manifest of version v13",
        ),
        (manifest.replace("/manifest/v12.json", "/run-results/v6.json"), "give its manifest.json"),
        (
            manifest.replace(r#""schema": ""#, r#""schema": "dev_"#),
            "nothing in it fits this catalog",
        ),
        ("{}".to_owned(), "must be the target/manifest.json that dbt writes"),
    ] {
        server.site.write("manifest.json", changed);
        let checked = server.site.run(&["check"]);
        assert!(!checked.ok);
        assert_has(checked.stdout, &[message]);
        assert!(server.site.run(&["call", DESCRIBE, "table=countries"]).ok);
    }
}
